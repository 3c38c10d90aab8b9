#include "kernel/checks/read_set.h"

#include <algorithm>

namespace tilecalc {
namespace {

// These bound its memory at about 100 MB, and its time at a few tenths of a second.
constexpr int64_t kMostFollowedElements = int64_t{1} << 35;
constexpr size_t kMostPartlyReadPages = size_t{1} << 17;
constexpr int64_t kMostFurtherRuns = int64_t{1} << 25;

// Adds `next` to `span` if one span then holds each byte as often as the two did.
bool join_exactly(Span& span, const Span& next) {
    const int64_t shift = next.offset - span.offset;
    if (shift == span.bytes && span.count == next.count && (span.count == 1 || span.stride == next.stride)) {
        span.bytes += next.bytes;
    } else {
        const int64_t stride = span.count > 1 ? span.stride : next.count > 1 ? next.stride : shift;
        if (span.bytes != next.bytes || stride <= 0 || shift != span.count * stride) return false;
        if (next.count > 1 && next.stride != stride) return false;
        span.count += next.count;
        span.stride = stride;
    }
    if (span.count > 1 && span.stride == span.bytes) span = {span.offset, span.bytes * span.count};
    return true;
}

// Summed with a sign over the ends of all runs, it cancels wherever one run ends and another starts.
uint64_t end_hash(int64_t byte) {
    uint64_t number = static_cast<uint64_t>(byte) * 0x9E3779B97F4A7C15ULL;
    number = (number ^ (number >> 32)) * 0xBF58476D1CE4E5B9ULL;
    return number ^ (number >> 29);
}

}  // namespace

ReadSet::ReadSet(int64_t tensor_bytes, int64_t element_bytes, int64_t per_byte)
    : tensor_bytes_(tensor_bytes),
      element_shift_(__builtin_ctzll(element_bytes)),
      per_byte_(per_byte),
      size_(tensor_bytes >> element_shift_),
      has_given_up_(size_ > kMostFollowedElements) {}

// An inner loop has ended, so its span may now continue that of the loop around it.
bool ReadSet::join_last_two() {
    if (waiting_count_ < 2 || !join_exactly(waiting_[waiting_count_ - 2], waiting_[waiting_count_ - 1])) return false;
    --waiting_count_;
    return true;
}

void ReadSet::add_apart(const Span& span) {
    if (has_given_up_) return;
    while (!join_exactly(waiting_[waiting_count_ - 1], span)) {
        if (join_last_two()) continue;
        if (waiting_count_ == waiting_.size()) {
            mark(waiting_[0]);
            std::copy(waiting_.begin() + 1, waiting_.end(), waiting_.begin());
            --waiting_count_;
        }
        waiting_[waiting_count_++] = span;
        return;
    }
}

void ReadSet::mark(const Span& span) {
    further_runs_ += span.count - 1;
    has_given_up_ |= further_runs_ > kMostFurtherRuns;
    if (states_.empty() && !has_given_up_) states_.resize(size_ / kPageElements + 1);
    for (int64_t run = 0; run < span.count && !has_given_up_; ++run) {
        const int64_t offset = span.offset + run * span.stride;
        const int64_t first_byte = std::max<int64_t>(offset, 0);
        const int64_t end_byte = std::min(offset + span.bytes, tensor_bytes_);
        if (first_byte >= end_byte) continue;
        loaded_bytes_ += end_byte - first_byte;
        ends_hash_ += end_hash(end_byte) - end_hash(first_byte);
        const int64_t start = first_byte >> element_shift_;
        const int64_t stop = ((end_byte - 1) >> element_shift_) + 1;
        for (int64_t page = start / kPageElements; page * kPageElements < stop; ++page) {
            const int64_t base = page * kPageElements;
            if (states_[page] != kWhole)
                mark_in_page(page, std::max<int64_t>(start - base, 0), std::min(stop - base, kPageElements));
        }
    }
}

void ReadSet::mark_in_page(int64_t page, int64_t start, int64_t stop) {
    int32_t& state = states_[page];
    if (stop - start < kPageElements) {
        if (state == kUnread && free_pages_.empty()) {
            pages_.emplace_back();
            state = static_cast<int32_t>(pages_.size());
            has_given_up_ |= pages_.size() >= kMostPartlyReadPages;
        } else if (state == kUnread) {
            state = free_pages_.back();
            free_pages_.pop_back();
            pages_[state - 1] = {};
        }
        Page& marks = pages_[state - 1];
        for (int64_t at = start / kWordBits; at * kWordBits < stop; ++at) {
            if (~marks.words[at] == 0) continue;
            const int64_t before = std::max<int64_t>(start - at * kWordBits, 0);
            const int64_t after = std::max<int64_t>((at + 1) * kWordBits - stop, 0);
            marks.words[at] |= (~uint64_t{0} << before) & (~uint64_t{0} >> after);
            marks.whole_words += ~marks.words[at] == 0 ? 1 : 0;
        }
        if (marks.whole_words < kPageWords) return;
    }
    if (state != kUnread) free_pages_.push_back(state);
    state = kWhole;
}

uint64_t ReadSet::word(int64_t index) const {
    const int32_t state = states_[index / kPageWords];
    return state == kUnread ? 0 : state == kWhole ? ~uint64_t{0} : pages_[state - 1].words[index % kPageWords];
}

int64_t ReadSet::find(int64_t start, bool is_read) const {
    for (int64_t at = start; at < size_;) {
        if (states_[at / kPageElements] == (is_read ? kUnread : kWhole)) {
            at += kPageElements - at % kPageElements;
            continue;
        }
        const uint64_t wanted = (is_read ? word(at / kWordBits) : ~word(at / kWordBits)) >> (at % kWordBits);
        if (wanted != 0) return std::min(at + __builtin_ctzll(wanted), size_);
        at += kWordBits - at % kWordBits;
    }
    return size_;
}

std::optional<protocol::ReadElements> ReadSet::finish() {
    while (join_last_two()) {
    }
    for (size_t at = 0; at < waiting_count_; ++at) {
        if (!waiting_[at].empty()) mark(waiting_[at]);
    }
    if (has_given_up_) return std::nullopt;
    if (loaded_bytes_ == 0) return protocol::ReadElements{0, 0, 0, size_ * per_byte_, true};
    int64_t distinct = 0;
    for (const int32_t state : states_) {
        if (state == kWhole) distinct += kPageElements;
        if (state <= kUnread) continue;
        for (const uint64_t marks : pages_[state - 1].words) distinct += __builtin_popcountll(marks);
    }
    const int64_t unread = find(0, false);
    const auto passes = static_cast<uint64_t>(loaded_bytes_ / tensor_bytes_);
    const bool is_even =
        loaded_bytes_ % tensor_bytes_ == 0 && ends_hash_ == passes * (end_hash(tensor_bytes_) - end_hash(0));
    return protocol::ReadElements{distinct * per_byte_, (loaded_bytes_ >> element_shift_) * per_byte_,
                                  unread * per_byte_, find(unread, true) * per_byte_, is_even};
}

}  // namespace tilecalc
