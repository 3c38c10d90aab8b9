// Sort, Concat and Extract, which work on records of a score and an index.
#include "tilecalc/kernel/library/sort.h"

#include <cmath>
#include <cstring>

#include "kernel/core/ub.h"
#include "kernel/library/call.h"

namespace tilecalc::library {
namespace {

constexpr int64_t kIndexOffsetBytes = 4;

// The chip takes the number of repeats in 8 bits.
int64_t scores_in(int32_t repeats) { return static_cast<uint8_t>(repeats) * kSortGroup; }

void check_sort_repeats(Call& call, int32_t repeats) {
    if (repeats == static_cast<uint8_t>(repeats)) return;
    call.refuse(text(call.instruction().name(), " takes 0 to 255 repeats, not ", repeats, "."),
                "Sort smaller pieces, and merge them with MrgSort.");
}

}  // namespace

void concat(DType dtype, Site site) { require_dtype("Concat", dtype, site); }

void sort(const Local& dst, const Local& scores, const Local& indices, bool sorts_all, const Room& room,
          int32_t repeats, Site site) {
    const int64_t count = scores_in(repeats);
    const int64_t record_elements = divide_up(kSortRecordBytes, dst.element_bytes);
    Call call("Sort", scores.dtype, count, site);
    check_sort_repeats(call, repeats);
    const Operand& records = call.result(dst, {count * record_elements}, "dst");
    const Operand& x = call.source(scores, {count}, "concat");
    const Operand& labels = call.source(indices, {count}, "index");
    // Sort never asks for its temporary's length, so SetSize takes no room from it.
    Room whole = room;
    if (is_buffer(room.tensor.buffer)) {
        const Buffer& buffer = buffer_at(room.tensor.buffer);
        whole.tensor.bytes = buffer.address + buffer.bytes - room.tensor.address;
    }
    if (sorts_all && repeats > 1) call.temporary(whole, exactly(count * kSortRecordBytes));
    if (!call.start()) return;

    // NaN counts as the largest, which keeps the order total.
    std::vector<std::pair<double, int64_t>> order(count);
    for (int64_t at = 0; at < count; ++at) order[at] = {std::isnan(x[at]) ? -HUGE_VAL : -x[at], at};
    const int64_t group = sorts_all ? count : kSortGroup;
    for (int64_t first = 0; first < count; first += group)
        std::sort(order.begin() + first, order.begin() + first + group);
    for (int64_t at = 0; at < count; ++at) {
        uint8_t* record = records.bytes_at(at * record_elements);
        std::memset(record, 0, kSortRecordBytes);
        std::memcpy(record, x.bytes_at(order[at].second), scores.element_bytes);
        std::memcpy(record + kIndexOffsetBytes, labels.bytes_at(order[at].second), indices.element_bytes);
    }
}

void extract(const Local& scores, const Local& indices, const Local& sorted, int32_t repeats, Site site) {
    const int64_t count = scores_in(repeats);
    const int64_t record_elements = divide_up(kSortRecordBytes, sorted.element_bytes);
    Call call("Extract", sorted.dtype, count * record_elements, site);
    check_sort_repeats(call, repeats);
    const Operand& values = call.result(scores, {count}, "dstValue");
    const Operand& labels = call.result(indices, {count}, "dstIndex");
    const Operand& records = call.source(sorted, {count * record_elements}, "sorted");
    if (!call.start()) return;

    for (int64_t at = 0; at < count; ++at) {
        const uint8_t* record = records.bytes_at(at * record_elements);
        std::memcpy(values.bytes_at(at), record, scores.element_bytes);
        std::memcpy(labels.bytes_at(at), record + kIndexOffsetBytes, indices.element_bytes);
    }
}

}  // namespace tilecalc::library
