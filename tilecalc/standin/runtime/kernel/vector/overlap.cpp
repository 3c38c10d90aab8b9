#include "kernel/vector/overlap.h"

#include <array>
#include <vector>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"

namespace tilecalc {
namespace {

enum class Overlap : uint8_t { Allowed, WithinRepeat, ReadAfterWrite };

// Calls `visit(place, block)` for each active block of a repeat. Places count blocks from the UB's start.
template <typename Visit>
void for_each_block(const Layout& layout, const Lanes& lanes, int64_t repeat, Visit visit) {
    const LaneBits active = lanes.of_repeat(repeat);
    const int64_t width = layout.lanes_per_block();
    for (int64_t lane = 0; lane < lanes.per_repeat; lane += width) {
        if (((active >> lane) & leading_lanes(width)) == 0) continue;
        visit((layout.tensor().address + layout.offset(repeat, lane)) / kBlockBytes, lane / width);
    }
}

Overlap walk_repeats(const Lanes& lanes, const Layout& dst, const Layout& src, bool accumulates) {
    struct Write {
        int64_t turn = 0;
        int64_t block = 0;
    };
    // Turns number the repeats of all calls, so the table never needs clearing.
    static std::vector<Write> writes(limits().physical_ub_bytes / kBlockBytes + 1);
    static int64_t turn = 0;
    const int64_t first_turn = turn + 1;
    Overlap found = Overlap::Allowed;
    for (int64_t repeat = 0; repeat < lanes.repeats() && found != Overlap::ReadAfterWrite; ++repeat) {
        ++turn;
        for_each_block(src, lanes, repeat, [&](int64_t place, int64_t) {
            if (writes[place].turn >= first_turn && !accumulates) found = Overlap::ReadAfterWrite;
        });
        for_each_block(dst, lanes, repeat, [&](int64_t place, int64_t block) { writes[place] = {turn, block}; });
        // A conversion may narrow in place, or widen from the upper half, and both overlap in part.
        if (found != Overlap::Allowed || dst.bits() != src.bits()) continue;
        for_each_block(src, lanes, repeat, [&](int64_t place, int64_t block) {
            if (writes[place].turn == turn && writes[place].block != block) found = Overlap::WithinRepeat;
        });
    }
    return found;
}

// A loop makes the same few calls again and again, and a walk takes long.
Overlap overlap_of(const Lanes& lanes, const Layout& dst, const Layout& src, bool accumulates) {
    using Call = std::array<int64_t, 14>;
    static std::array<std::pair<Call, Overlap>, 61> walked;
    const Call call = {lanes.per_repeat,
                       lanes.masked_repeats,
                       static_cast<int64_t>(lanes.mask),
                       static_cast<int64_t>(lanes.mask >> 64),
                       lanes.tail,
                       dst.tensor().address,
                       dst.bits(),
                       dst.block_step(),
                       dst.repeat_step(),
                       src.tensor().address,
                       src.bits(),
                       src.block_step(),
                       src.repeat_step(),
                       accumulates ? 1 : 0};
    auto& [known, overlap] =
        walked[static_cast<uint64_t>(3 * dst.tensor().address + src.tensor().address + lanes.tail) % walked.size()];
    if (known != call) overlap = walk_repeats(lanes, dst, src, accumulates);
    known = call;
    return overlap;
}

}  // namespace

bool check_overlap(const Instruction& call, const Lanes& lanes, const Layout& dst, const Layout& src, const char* role,
                   bool accumulates) {
    const int64_t to = dst.tensor().address;
    const int64_t from = src.tensor().address;
    const int64_t dst_bytes = dst.reach(lanes);
    const int64_t src_bytes = src.reach(lanes);
    if (lie_apart(dst.tensor(), dst_bytes, src.tensor(), src_bytes)) return true;
    if (to == from && dst.bits() <= src.bits() && dst.dense(lanes) && src.dense(lanes)) return true;
    const bool in_place = to == from && dst.bits() == src.bits() && dst.block_step() == src.block_step() &&
                          dst.repeat_step() == src.repeat_step();
    if (in_place && dst.repeat_step() >= dst.reach({lanes.per_repeat, 1, lanes.mask, 0})) return true;
    // An operand outside the UB has its own finding.
    if (!is_in_ub(to, dst_bytes) || !is_in_ub(from, src_bytes)) return false;

    const Overlap overlap = overlap_of(lanes, dst, src, accumulates);
    if (overlap == Overlap::Allowed) return false;
    // Results of another width make no sense as sources.
    const bool garbles = dst.bits() != src.bits();
    if (Finding* finding = report(Code::OperandOverlap, call.site(), garbles ? Severity::Error : Severity::Warning)) {
        finding->message =
            overlap == Overlap::WithinRepeat
                ? text("Within a repeat of ", call.name(), ", dst and ", role, " overlap in part.")
                : text("A repeat of ", call.name(), " reads ", role, " where an earlier repeat wrote dst.");
        finding->message += text(" dst starts at UB byte ", to, ", and ", role, " at ", from, ".");
        finding->help = garbles ? "The results overwrite sources that are still needed. Give dst a buffer of its own."
                                : "The device promises no result for this. Give dst a buffer of its own.";
    }
    return false;
}

void check_sources_survive(const Instruction& call, const Local& dst, const Span& results, const Local& src,
                           const Span& sources, const char* role, int64_t first_repeat) {
    if (results.empty() || lie_apart(dst, results.end(), src, sources.end())) return;
    for (int64_t piece = first_repeat == 0 ? 1 : 0; piece < sources.count; ++piece) {
        // From the start of the first repeat's results.
        const int64_t start = src.address + sources.offset + piece * sources.stride - dst.address - results.offset;
        const bool is_later = start >= results.bytes;
        if (is_later && results.stride == 0) continue;
        const int64_t writer = is_later ? (start - results.bytes) / results.stride + 1 : 0;
        if (writer >= first_repeat + piece || writer * results.stride >= start + sources.bytes) continue;
        if (Finding* finding = report(Code::OperandOverlap, call.site(), Severity::Error)) {
            finding->message = text("Repeat ", first_repeat + piece, " of ", call.name(), " reads ", role,
                                    " where repeat ", writer, " wrote its results. dst starts at UB byte ", dst.address,
                                    ", and ", role, " at ", src.address, ".");
            finding->help = "The results overwrite sources that are still needed. Give dst a buffer of its own.";
        }
        return;
    }
}

void check_sources_survive(const Instruction& call, const Local& dst, const Span& results, const Layout& src,
                           const Lanes& lanes, const char* role) {
    if (lanes.repeats() < 2 || lie_apart(dst, results.end(), src.tensor(), src.reach(lanes))) return;
    const int64_t in_a_row = src.block_step() == kBlockBytes ? lanes.per_repeat : src.lanes_per_block();
    lanes.for_each_stretch([&](int64_t first_repeat, int64_t repeats, LaneBits active) {
        for (int64_t lane = 0; lane < lanes.per_repeat; lane += in_a_row) {
            for_each_run(active & leading_lanes(in_a_row) << lane, [&](int64_t first, int64_t count) {
                const Span sources = {src.offset(first_repeat, first), src.bytes_of(count), repeats, src.repeat_step()};
                check_sources_survive(call, dst, results, src.tensor(), sources, role, first_repeat);
            });
        }
    });
}

void forbid_overlap(const Instruction& call, const Local& dst, int64_t dst_bytes, const Local& src, int64_t src_bytes,
                    const char* role) {
    if (lie_apart(dst, dst_bytes, src, src_bytes)) return;
    if (Finding* finding = report(Code::OperandOverlap, call.site(), Severity::Warning)) {
        finding->message = text(call.name(), " allows no overlap of dst and ", role, ". They are UB bytes ",
                                range_text(dst.address, dst.address + dst_bytes), " and ",
                                range_text(src.address, src.address + src_bytes), ".");
        finding->help = "The device promises no result for this. Give dst a buffer of its own.";
    }
}

}  // namespace tilecalc
