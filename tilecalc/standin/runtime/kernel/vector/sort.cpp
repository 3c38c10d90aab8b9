#include "tilecalc/kernel/vector/sort.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/vector/overlap.h"

namespace tilecalc {
namespace {

constexpr int64_t kRecordBytes = sizeof(uint64_t);
constexpr int64_t kSortedAtOnce = kRepeatBytes / kRecordBytes;
constexpr int kLists = AscendC::MRG_SORT_ELEMENT_LEN;

using Counts = std::array<int64_t, kLists>;

struct LastMerge {
    Counts taken = {};
    bool stops_at_first_end = false;
};

PerCore<LastMerge> last_merge;

// Scores descend. A NaN counts as the largest, so that the order is total.
bool comes_before(DType dtype, uint64_t record, uint64_t other) {
    const auto score = [=](uint64_t bits) {
        return dtype == DType::Half ? HalfFormat::widen(static_cast<uint16_t>(bits))
                                    : bit_cast<float>(static_cast<uint32_t>(bits));
    };
    const float a = score(record);
    const float b = score(other);
    return a > b || (a != a && b == b);
}

// Appends to `merged`, and gives how many records it took from each list. Of equal scores the earlier list goes first.
Counts merge(DType dtype, const std::array<const uint8_t*, kLists>& lists, const Counts& lengths, int64_t skipped,
             bool stops_at_first_end, std::vector<uint64_t>& merged) {
    Counts taken{};
    const auto head = [&](int list) { return element<uint64_t>(lists[list], skipped + taken[list]); };
    for (;;) {
        int best = -1;
        for (int list = 0; list < kLists; ++list) {
            if (taken[list] < lengths[list] && (best < 0 || comes_before(dtype, head(list), head(best)))) best = list;
        }
        if (best < 0) return taken;
        merged.push_back(head(best));
        if (++taken[best] == lengths[best] && stops_at_first_end) return taken;
    }
}

Counts list_lengths(const AscendC::MrgSort4Info& params, Site site) {
    const int64_t most = rule("MrgSort").number("most_records");
    Counts lengths{};
    for (int list = 0; list < kLists; ++list) {
        if ((params.validBit >> list & 1) != 0) lengths[list] = params.elementLengths[list];
    }
    const int64_t longest = *std::max_element(lengths.begin(), lengths.end());
    if (longest <= most && (params.validBit == 3 || params.validBit == 7 || params.validBit == 15)) return lengths;
    if (Finding* finding = report(Code::VectorLimit, site, Severity::Warning)) {
        finding->message =
            text("MrgSort is given validBit ", params.validBit, " and a list of ", counted(longest, "record"), ".");
        finding->help =
            text("The device promises a result for validBit 3, 7 or 15, and at most ", most, " records in a list.");
    }
    return lengths;
}

void check_repeated_merge(const Local* lists, const Counts& lengths, bool stops_at_first_end, Site site) {
    bool repeats = !stops_at_first_end;
    for (int list = 1; list < kLists; ++list) {
        repeats = repeats && lengths[list] == lengths[0] &&
                  lists[list].address == lists[0].address + list * lengths[0] * kRecordBytes;
    }
    if (repeats) return;
    report_broken_rule(site, "MrgSort has more than one repeat, but not the lists that repeats need.",
                       "Give it four lists of one length that follow each other, and no ifExhaustedSuspension.");
}

}  // namespace

void vector_sort(int64_t repeats, Local dst, Local scores, Local indices, Site site) {
    if (!require_dtype("Sort32", dst.dtype, site)) return;
    const int64_t count = repeats_in_range("Sort32", repeats, site) * kSortedAtOnce;
    if (count == 0) return;
    const int64_t width = scores.element_bytes;
    Instruction call("Sort32", PIPE_V, site);
    const uint8_t* values = call.reads(scores, {0, count * width}, "src0");
    const uint8_t* places = call.reads(indices, {0, count * indices.element_bytes}, "src1");
    uint8_t* to = call.writes(dst, {0, count * kRecordBytes}, "dst");
    const auto pieces = [&](int64_t element_bytes) {
        return Span{0, kSortedAtOnce * element_bytes, count / kSortedAtOnce, kSortedAtOnce * element_bytes};
    };
    check_sources_survive(call, dst, pieces(kRecordBytes), scores, pieces(width), "src0");
    check_sources_survive(call, dst, pieces(kRecordBytes), indices, pieces(indices.element_bytes), "src1");
    if (!call.computes()) return;
    for (int64_t first = 0; first < count; first += kSortedAtOnce) {
        std::array<uint64_t, kSortedAtOnce> records;
        for (int64_t i = 0; i < kSortedAtOnce; ++i) {
            uint64_t record = uint64_t{element<uint32_t>(places, first + i)} << 32;
            std::memcpy(&record, values + (first + i) * width, width);
            int64_t place = i;
            for (; place > 0 && comes_before(dst.dtype, record, records[place - 1]); --place)
                records[place] = records[place - 1];
            records[place] = record;
        }
        std::memcpy(to + first * kRecordBytes, records.data(), kRepeatBytes);
    }
}

void vector_merge(Local dst, const Local* lists, const AscendC::MrgSort4Info& params, Site site) {
    constexpr const char* kRoles[kLists] = {"src1", "src2", "src3", "src4"};
    if (!require_dtype("MrgSort", dst.dtype, site)) return;
    const Counts lengths = list_lengths(params, site);
    const int64_t total = lengths[0] + lengths[1] + lengths[2] + lengths[3];
    const bool stops = params.ifExhaustedSuspension;
    const int64_t repeats = stops ? std::min<int64_t>(params.repeatTimes, 1) : params.repeatTimes;
    *last_merge = {{}, stops};
    if (params.repeatTimes > 1) check_repeated_merge(lists, lengths, stops, site);
    if (total == 0 || repeats == 0) return;

    Instruction call("MrgSort", PIPE_V, site);
    std::array<const uint8_t*, kLists> starts{};
    int64_t shortest = total;
    for (int list = 0; list < kLists; ++list) {
        if (lengths[list] == 0) continue;
        const Span span = repeated(0, lengths[list] * kRecordBytes, repeats, total * kRecordBytes);
        starts[list] = call.reads(lists[list], span, kRoles[list], kRecordBytes);
        shortest = std::min(shortest, lengths[list]);
    }
    last_merge->taken = lengths;
    std::vector<uint64_t> merged;
    for (int64_t repeat = 0; repeat < repeats && call.computes(); ++repeat) {
        last_merge->taken = merge(dst.dtype, starts, lengths, repeat * total, stops, merged);
    }
    // Without values, all that is known of a merge that stops is that it empties one list.
    const int64_t count = call.computes() ? static_cast<int64_t>(merged.size()) : stops ? shortest : repeats * total;
    if (stops && !holds_values()) {
        for (int list = 1; list < kLists; ++list) last_merge->taken[list] = make_up_count(lengths[list]);
    }
    uint8_t* to = call.writes(dst, {0, count * kRecordBytes}, "dst");
    for (int list = 0; list < kLists; ++list) {
        if (lengths[list] > 0)
            forbid_overlap(call, dst, count * kRecordBytes, lists[list], lengths[list] * kRecordBytes, kRoles[list]);
    }
    if (call.computes()) std::memcpy(to, merged.data(), count * kRecordBytes);
}

uint16_t merged_from(int list, Site site) {
    rule("GetMrgSortResult", site);
    if (!last_merge->stops_at_first_end) {
        report_broken_rule(site, "GetMrgSortResult does not follow a MrgSort with ifExhaustedSuspension.",
                           "Set ifExhaustedSuspension. Without it, a merge takes all of each list.");
    }
    return static_cast<uint16_t>(last_merge->taken[list]);
}

}  // namespace tilecalc
