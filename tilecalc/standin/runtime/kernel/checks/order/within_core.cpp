#include "kernel/checks/order/within_core.h"

#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/rules.h"

namespace tilecalc::order {
namespace {

// Inputs are seldom written, so the scattered reads of a gather are not worth their memory.
constexpr size_t kMostInputReads = 512;

struct InputUse {
    bool reads_dropped = false;
    std::optional<Party> write;
};

// For all cores together.
InputUse& input_use(int32_t memory) {
    static std::vector<InputUse> inputs(allocations().size());
    return inputs[memory];
}

constexpr size_t kHistories = kLanes * kUses;

uint32_t history_bit(Lane lane, Use use) { return 1U << (lane * kUses + use); }

// The histories whose touches can race with such an access.
uint32_t rivals_of(Lane later_lane, Use later_use, bool auto_sync) {
    uint32_t rivals = 0;
    for (const Lane lane : kAllLanes) {
        if (lane == kScalar && (auto_sync || later_lane == kScalar)) continue;
        if (lane == kVector && auto_sync && later_lane == kVector) continue;
        for (const Use use : {kRead, kWrite, kAtomic}) rivals |= conflicts(use, later_use) ? history_bit(lane, use) : 0;
    }
    return rivals;
}

}  // namespace

CoreAccesses::CoreAccesses(Pipes& pipes, const Flags& flags)
    : pipes_(pipes),
      flags_(flags),
      core_(current_core()),
      auto_sync_(request().auto_sync),
      memories_(allocations().size() + 1) {
    for (const Lane lane : kAllLanes) {
        for (const Use use : {kRead, kWrite, kAtomic}) rivals_[lane][use] = rivals_of(lane, use, auto_sync_);
    }
}

CoreAccesses::Memory& CoreAccesses::add_memory(int32_t index) {
    std::unique_ptr<Memory>& memory = memories_[index + 1];
    memory = std::make_unique<Memory>();
    if (index != Access::kUb) memory->role = allocations()[index].role;
    return *memory;
}

bool CoreAccesses::judge(const Call& call, const std::vector<Access>& accesses) {
    // A call's operands may overlap each other, so all are judged before any is remembered.
    bool has_race = false;
    for (const Access& access : accesses) {
        if (!access.span.empty()) has_race |= judge_access(call, access, memory_at(access.memory));
    }
    // Its barriers end the pipe's earlier work, but not its own last step.
    if (call.has_barriers) pipes_.order(call.lane, call.lane);
    for (const Access& access : accesses) {
        if (!access.span.empty()) remember(call, access, memory_at(access.memory));
    }
    return has_race;
}

inline bool CoreAccesses::judge_access(const Call& call, const Access& access, Memory& memory) {
    const Use later_use = use_of(access);
    const Span span = normalised(access.span);
    const Clock& seen = pipes_.seen_by(call.lane);
    bool has_race = false;
    // Its own pipe comes last, since a missing event from another pipe often explains that race too.
    const uint32_t rivals = memory.in_use & rivals_[call.lane][later_use];
    const uint32_t turned = (rivals | rivals << kHistories) >> (call.lane + 1) * kUses & ((1U << kHistories) - 1);
    for (uint32_t left = turned; left != 0; left &= left - 1) {
        const size_t index = (__builtin_ctz(left) + (call.lane + 1) * kUses) % kHistories;
        const auto lane = static_cast<Lane>(index / kUses);
        const auto use = static_cast<Use>(index % kUses);
        if (const auto hit = memory.histories[lane][use].find(span, seen[lane])) {
            const Party earlier = {hit->touch.call, hit->touch.site, core_, lane, use};
            has_race |= found_unordered(earlier, {call.name, call.site, core_, call.lane, later_use},
                                        {access.memory, access.buffer, hit->bytes});
        }
    }
    if (call.lane != kScalar && !has_race && memory.cached_writes.latest() > 0) {
        judge_against_cache({call.name, call.site, core_, call.lane, later_use}, access, memory);
    }
    return has_race;
}

// False if the compiler orders the two.
bool CoreAccesses::found_unordered(const Party& earlier, const Party& later, const Place& place) {
    const bool compiler_orders = auto_sync_ && later.lane == kScalar;
    if (!compiler_orders) report_race_within_core(earlier, later, place);
    // After an error we go on as if it were mended, so that one missing event gives one finding.
    if (compiler_orders || severity_within_core(earlier, later) == Severity::Error)
        pipes_.order(earlier.lane, later.lane);
    return !compiler_orders;
}

void CoreAccesses::judge_against_cache(const Party& copy, const Access& access, Memory& memory) const {
    const Span span = normalised(access.span);
    for (int64_t index = 0; index < span.count; ++index) {
        const Range run = run_of(span, index);
        const Range reach = access.writes ? widened(run, limits().cache_line_bytes) : run;
        if (const auto hit = memory.cached_writes.find(span_of(reach), 0)) {
            const Party write = {hit->touch.call, hit->touch.site, core_, kScalar, kWrite};
            return report_write_left_in_cache(write, copy, {access.memory, -1, hit->bytes});
        }
    }
}

inline void CoreAccesses::remember(const Call& call, const Access& access, Memory& memory) {
    const bool in_ub = access.memory == Access::kUb;
    if (call.lane == kScalar && in_ub && auto_sync_) return;
    const Use use = use_of(access);
    InputUse* input =
        memory.role == Role::Output || memory.role == Role::Workspace ? nullptr : &input_use(access.memory);
    if (input != nullptr && use != kRead) {
        input->write = Party{call.name, call.site, core_, call.lane, use};
        if (input->reads_dropped) report_reads_not_followed(*input->write, access.memory);
    }
    if (input != nullptr && use == kRead && input->reads_dropped) return;

    const Touch touch = {normalised(access.span), pipes_.step(call.lane), call.site, call.name};
    History& history = memory.histories[call.lane][use];
    memory.in_use |= history_bit(call.lane, use);
    if (history.add(touch)) {
        compact(history, call.lane);
        if (input != nullptr && !input->write && history.size() > kMostInputReads) input->reads_dropped = true;
    }
    if (call.lane == kScalar && use == kWrite && !in_ub && memory.cached_writes.add(touch)) {
        memory.cached_writes.compact({touch.step});
    }
}

void CoreAccesses::compact(History& history, Lane lane) {
    marks_.assign(1, handed_in_[lane]);
    pipes_.add_marks(lane, marks_);
    flags_.add_marks(lane, marks_);
    for (const Clock& clock : held_clocks) marks_.push_back(clock[lane]);
    std::sort(marks_.begin(), marks_.end());
    history.compact(marks_);
}

void CoreAccesses::hand_in(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch) {
    for (size_t index = 1; index < memories_.size(); ++index) {
        if (!memories_[index]) continue;
        for (const Lane lane : kAllLanes) {
            for (const Use use : {kRead, kWrite, kAtomic}) {
                History& history = memories_[index]->histories[lane][use];
                if (history.latest() <= handed_in_[lane]) continue;
                compact(history, lane);
                for (const Touch& touch : history.since(handed_in_[lane])) {
                    across.add(static_cast<int32_t>(index - 1), {touch, stretch, lane, use, false});
                }
            }
        }
    }
    for (const Lane lane : kAllLanes) handed_in_[lane] = pipes_.finish(lane)[lane];
}

void CoreAccesses::hand_in_cached_writes(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch) const {
    for (size_t index = 1; index < memories_.size(); ++index) {
        if (!memories_[index]) continue;
        for (Touch touch : memories_[index]->cached_writes.since(0)) {
            touch.step = pipes_.step(kScalar);
            across.add(static_cast<int32_t>(index - 1), {touch, stretch, kScalar, kWrite, true});
        }
    }
}

void CoreAccesses::write_back(int32_t memory, Range bytes) { memory_at(memory).cached_writes.forget(bytes); }

void CoreAccesses::write_back_all() {
    for (const auto& memory : memories_) {
        if (memory) memory->cached_writes = History();
    }
}

}  // namespace tilecalc::order
