#include "kernel/checks/order/polling.h"

#include <algorithm>

namespace tilecalc::order {
namespace {

// Each takes about 300 B of memory.
constexpr int64_t kMostFollowedWrites = 1'000'000;
// No loop is noticed after fewer rounds, so these reads are then its own.
constexpr size_t kLatestReads = 8;

bool is_news(const Knowledge& known, int64_t core, const Clock& complete) {
    const auto is_later = [&](Lane lane) { return complete[lane] > known.step(core, lane); };
    return std::any_of(std::begin(kAllLanes), std::end(kAllLanes), is_later);
}

}  // namespace

bool Polling::polls_at(Site site) const {
    return std::find(polling_sites_.begin(), polling_sites_.end(), site) != polling_sites_.end();
}

void Polling::note_loop(int64_t core) {
    has_polled_ = true;
    for (const Site site : latest_reads_[core]) {
        if (!polls_at(site)) polling_sites_.push_back(site);
    }
}

void Polling::note_write(const Access& write, const std::shared_ptr<const Stretch>& stretch, const Clock& complete) {
    const Span span = normalised(write.span);
    is_followed_ = ++write_count_ < kMostFollowedWrites;
    longest_write_bytes_ = std::max(longest_write_bytes_, span.end() - span.offset);
    writes_.insert_or_assign({write.memory, span.offset, span.end(), stretch->core}, Write{span, stretch, complete});
}

std::optional<Knowledge> Polling::note_read(const Access& read, Site site, const Stretch& stretch) {
    std::vector<Site>& latest = latest_reads_[stretch.core];
    if (latest.size() == kLatestReads) latest.erase(latest.begin());
    latest.push_back(site);
    const Span span = normalised(read.span);
    std::optional<Knowledge> known;
    const auto stop = writes_.lower_bound({read.memory, span.end(), INT64_MIN, 0});
    for (auto each = writes_.lower_bound({read.memory, span.offset - longest_write_bytes_, INT64_MIN, 0}); each != stop;
         ++each) {
        const Write& write = each->second;
        const int64_t writer = write.stretch->core;
        if (writer == stretch.core || !is_news(stretch.learned.perhaps, writer, write.complete) ||
            !first_overlap(write.span, span))
            continue;
        if (!known) known = stretch.learned.perhaps;
        known->add(write.stretch->learned.perhaps);
        known->add(writer, write.complete);
    }
    return known;
}

}  // namespace tilecalc::order
