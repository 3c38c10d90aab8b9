#include "kernel/core/nests.h"

#include <algorithm>
#include <utility>

#include "kernel/core/data_cache.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/transfer.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/work.h"

namespace tilecalc {
namespace {

// A copy that fits the UB has far fewer, unless it moves the same bytes again and again.
constexpr double kMostTurns = 1 << 24;

double turns_of(const CopyAxes& axes) {
    double turns = 1;
    for (const CopyAxis& axis : axes) turns *= static_cast<double>(axis.count);
    return turns;
}

// The bytes of one side, in as few spans as loops allow. Observers then see a transposed tile as they see a plain one.
class Footprint {
public:
    Footprint(int64_t bytes, const CopyAxes& axes, int64_t CopyAxis::*side) : first_{0, bytes} {
        CopyAxes rising = axes;
        std::sort(rising.begin(), rising.end(), [=](const auto& a, const auto& b) { return a.*side < b.*side; });
        size_t kept = 0;
        for (const CopyAxis& axis : rising) {
            const int64_t stride = axis.*side;
            if (axis.count == 1) continue;
            reach_ += static_cast<double>(axis.count - 1) * static_cast<double>(stride);
            if (stride <= first_.bytes) {
                overlaps_ |= stride < first_.bytes;
                first_.bytes += (axis.count - 1) * stride;
            } else if (kept > 0 && stride == outer_[kept - 1].count * outer_[kept - 1].ub_stride) {
                outer_[kept - 1].count *= axis.count;
            } else {
                outer_[kept++] = {axis.count, stride};
            }
        }
        reach_ += static_cast<double>(bytes);
        overlaps_ |= turns_of(axes) * static_cast<double>(bytes) > reach_;
        CopyAxis& longest =
            *std::max_element(outer_.begin(), outer_.end(), [](auto& a, auto& b) { return a.count < b.count; });
        first_.count = longest.count;
        first_.stride = longest.ub_stride;
        longest = {};
    }

    // Past the last byte.
    int64_t reach() const { return static_cast<int64_t>(std::min(reach_, 0x1p60)); }
    // Loops that interleave may overlap without this being true.
    bool overlaps() const { return overlaps_; }

    template <typename Visit>
    void for_each_span(Visit visit) const {
        for_each_turn(outer_, [&](int64_t offset, int64_t) {
            visit(Span{offset, first_.bytes, first_.count, first_.stride});
        });
    }

private:
    Span first_;
    CopyAxes outer_;
    double reach_ = 0;
    bool overlaps_ = false;
};

void check_destination(const Instruction& call, const Footprint& destination) {
    if (!destination.overlaps()) return;
    if (Finding* finding = report(Code::OperandOverlap, call.site(), Severity::Warning)) {
        finding->message = text("The loops of this ", call.name(), " write some bytes of dst more than once.");
        finding->help = "The device promises no result for those bytes. Check the strides of the destination.";
    }
}

bool has_too_many_turns(const Instruction& call, const CopyAxes& axes) {
    if (turns_of(axes) <= kMostTurns) return false;
    if (!has_finding(Code::BufferOverrun) && !has_finding(Code::UbOverflow))
        not_modelled(call.site(), "a copy whose loops have more than 2^24 turns");
    return true;
}

// Gives all the bytes from the first run to the last, as one access.
GmAccess declare_in_gm(Instruction& call, const uint8_t* address, int64_t bytes, const CopyAxes& axes, bool writes) {
    const Footprint footprint(bytes, axes, &CopyAxis::gm_stride);
    if (writes) check_destination(call, footprint);
    GmAccess whole = {-1, {0, 0}};
    footprint.for_each_span([&](const Span& span) {
        const GmAccess part = access_gm(call, address, span, writes, writes && stores_atomically());
        if (span.offset == 0) whole = {part.memory, {part.span.offset, footprint.reach()}, part.table};
    });
    return whole;
}

// Runs that touch on both sides are moved as one.
void join_runs(int64_t& bytes, CopyAxes& axes) {
    for (CopyAxis& axis : axes) {
        if (axis.ub_stride == bytes && axis.gm_stride == bytes) bytes *= std::exchange(axis.count, 1);
    }
    std::stable_partition(axes.begin(), axes.end(), [](const CopyAxis& axis) { return axis.count > 1; });
    work_done += static_cast<int64_t>(turns_of(axes)) * kRunWork;
}

}  // namespace

uint8_t* declare_nest(Instruction& call, const Local& operand, int64_t offset, int64_t bytes, const CopyAxes& axes,
                      bool writes, int64_t alignment) {
    const auto declare = [&](const Span& span) {
        const Span moved = {span.offset + offset, span.bytes, span.count, span.stride};
        return writes ? call.writes(operand, moved, "dst", alignment)
                      : const_cast<uint8_t*>(call.reads(operand, moved, "src", alignment));
    };
    const Footprint footprint(bytes, axes, &CopyAxis::ub_stride);
    if (writes) check_destination(call, footprint);
    // One finding then tells the whole reach.
    if (operand.address + offset + footprint.reach() > room_of_buffer(operand.buffer).end())
        return declare({0, footprint.reach()});
    uint8_t* first = nullptr;
    if (!has_too_many_turns(call, axes)) footprint.for_each_span([&](const Span& span) { first = declare(span); });
    return first;
}

void load_nest(Instruction& call, uint8_t* ub, const uint8_t* gm, int64_t bytes, const CopyAxes& axes, bool is_nddma) {
    if (has_too_many_turns(call, axes)) return;
    const GmAccess source = declare_in_gm(call, gm, bytes, axes, false);
    if (!call.computes()) return;
    CopyAxes joined = axes;
    join_runs(bytes, joined);
    if (is_nddma && source.memory >= 0 && may_go_stale(allocations()[source.memory])) {
        return for_each_turn(joined, [&](int64_t to, int64_t from) {
            const GmAccess run = {source.memory, {source.span.offset + from, bytes}};
            run.read(run.span.offset, ub + to, bytes);
            if (run.in_place() != nullptr) load_through_cache(run.memory, run.span.offset, bytes, ub + to, call.site());
        });
    }
    if (const uint8_t* first = source.in_place())
        return for_each_turn(joined, [=](int64_t to, int64_t from) { copy_element(ub + to, first + from, bytes); });
    for_each_turn(joined, [&](int64_t to, int64_t from) { source.read(source.span.offset + from, ub + to, bytes); });
}

void store_nest(Instruction& call, uint8_t* gm, const uint8_t* ub, int64_t bytes, const CopyAxes& axes) {
    if (has_too_many_turns(call, axes)) return;
    const GmAccess target = declare_in_gm(call, gm, bytes, axes, true);
    if (!call.computes()) return;
    CopyAxes joined = axes;
    join_runs(bytes, joined);
    for_each_turn(joined,
                  [&](int64_t from, int64_t to) { store_run(target, target.span.offset + to, ub + from, bytes); });
}

}  // namespace tilecalc
