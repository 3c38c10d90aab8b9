#include "kernel/checks/order/across_cores.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "kernel/checks/order/races.h"
#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"

namespace tilecalc::order {
namespace {

bool are_ordered(const SharedTouch& a, const SharedTouch& b, Knowledge Learned::*how) {
    const auto is_before = [how](const SharedTouch& earlier, const SharedTouch& later) {
        return (later.stretch->learned.*how).step(earlier.stretch->core, earlier.lane) >= earlier.touch.step;
    };
    return is_before(a, b) || is_before(b, a);
}

bool is_scalar_write(const SharedTouch& shared) { return shared.lane == kScalar && shared.use == kWrite; }

Party party_of(const SharedTouch& shared) {
    return {shared.touch.call, shared.touch.site, shared.stretch->core, shared.lane, shared.use};
}

// Whether the bytes are the part of a block with which an atomic store ends. Kernels pad it with zeros.
bool is_atomic_padding(const SharedTouch& shared, Range bytes) {
    const Span& span = shared.touch.span;
    return shared.use == kAtomic && bytes.stop - bytes.start < std::min(limits().block_bytes, span.bytes) &&
           !first_overlap(span, {bytes.stop, 1});
}

void judge_lingering(const SharedTouch& cached, const SharedTouch& other, int32_t memory) {
    if (other.lingers) return;
    const auto shared = other.use == kRead
                            ? first_overlap(cached.touch.span, other.touch.span)
                            : first_shared_line(cached.touch.span, other.touch.span, limits().cache_line_bytes);
    if (shared) report_write_left_in_cache(party_of(cached), party_of(other), {memory, -1, *shared});
}

// The usual memory is only read, or is an output that only copies write, where `core-overlap` is the judge.
bool can_have_race(const std::vector<SharedTouch>& touches, int32_t memory) {
    const SharedTouch& first = touches.front();
    const auto is_like_first = [&](const SharedTouch& shared) {
        return shared.use == first.use && !is_scalar_write(shared) &&
               (shared.use != kWrite || shared.stretch->phase == first.stretch->phase);
    };
    return !std::all_of(touches.begin(), touches.end(), is_like_first) ||
           (first.use == kWrite && allocations()[memory].role != Role::Output);
}

}  // namespace

void AcrossCores::add(int32_t memory, SharedTouch touch) {
    by_memory_.resize(allocations().size());
    by_memory_[memory].push_back(std::move(touch));
}

void AcrossCores::judge_and_forget() {
    for (size_t index = 0; index < by_memory_.size(); ++index) {
        auto& touches = by_memory_[index];
        const auto memory = static_cast<int32_t>(index);
        if (!touches.empty() && can_have_race(touches, memory)) judge_memory(touches, memory);
        touches.clear();
    }
}

// Walks up the memory, and compares each touch with those that reach its first cache line.
void AcrossCores::judge_memory(std::vector<SharedTouch>& touches, int32_t memory) const {
    std::stable_sort(touches.begin(), touches.end(), [](const SharedTouch& a, const SharedTouch& b) {
        return std::tuple(a.touch.span.offset, a.stretch->core) < std::tuple(b.touch.span.offset, b.stretch->core);
    });
    std::array<std::vector<const SharedTouch*>, kUses> open_by_use;
    for (const SharedTouch& next : touches) {
        const int64_t line_start = widened(run_of(next.touch.span, 0), limits().cache_line_bytes).start;
        const auto has_ended = [&](const SharedTouch* open) { return open->touch.span.end() <= line_start; };
        for (const Use use : {kRead, kWrite, kAtomic}) {
            if (!conflicts(use, next.use)) continue;
            auto& open = open_by_use[use];
            open.erase(std::remove_if(open.begin(), open.end(), has_ended), open.end());
            for (const SharedTouch* other : open) judge_pair(*other, next, memory);
        }
        open_by_use[next.use].push_back(&next);
    }
}

void AcrossCores::judge_pair(const SharedTouch& a, const SharedTouch& b, int32_t memory) const {
    if (a.stretch->core == b.stretch->core || are_ordered(a, b, &Learned::surely)) return;
    if (a.lingers || b.lingers) return a.lingers ? judge_lingering(a, b, memory) : judge_lingering(b, a, memory);
    if (const auto shared = first_overlap(a.touch.span, b.touch.span)) {
        const bool is_core_overlap = a.stretch->phase == b.stretch->phase && allocations()[memory].role == Role::Output;
        if (a.use == kWrite && b.use == kWrite && (is_core_overlap || holds_flags(memory, *shared))) return;
        const bool a_first = std::tuple(a.use == kRead, a.stretch->core) < std::tuple(b.use == kRead, b.stretch->core);
        const bool is_padding = is_atomic_padding(a, *shared) || is_atomic_padding(b, *shared);
        const bool has_flags =
            polling_may_order(a, b) || (threads_may_order != nullptr && threads_may_order(a.touch.site, b.touch.site));
        const Doubt doubt = has_flags ? Doubt::Polling : is_padding ? Doubt::Padding : Doubt::None;
        report_race_across_cores(party_of(a_first ? a : b), party_of(a_first ? b : a), {memory, -1, *shared}, doubt);
    } else if (a.use != kRead && b.use != kRead && (is_scalar_write(a) || is_scalar_write(b))) {
        const auto line = first_shared_line(a.touch.span, b.touch.span, limits().cache_line_bytes);
        if (!line) return;
        const bool a_first = std::tuple(a.lane, a.stretch->core) < std::tuple(b.lane, b.stretch->core);
        report_shared_line(party_of(a_first ? a : b), party_of(a_first ? b : a), {memory, -1, *line});
    }
}

bool AcrossCores::polling_may_order(const SharedTouch& a, const SharedTouch& b) const {
    if (!polling_.has_polled()) return false;
    return !polling_.is_followed() || polling_.polls_at(a.touch.site) || polling_.polls_at(b.touch.site) ||
           are_ordered(a, b, &Learned::perhaps);
}

bool AcrossCores::holds_flags(int32_t memory, Range bytes) const {
    return std::any_of(flags_.begin(), flags_.end(), [&](const auto& flags) {
        const auto [flags_memory, offset] = flags.first;
        return flags_memory == memory && first_overlap({offset, flags.second}, span_of(bytes));
    });
}

}  // namespace tilecalc::order
