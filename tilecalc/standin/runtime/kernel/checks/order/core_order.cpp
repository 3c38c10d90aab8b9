#include "kernel/checks/order/core_order.h"

#include <limits>

namespace tilecalc::order {
namespace {

// A pipe's queue of calls is short, and the scalar pipe stops when it is full. No queue holds this many.
constexpr int64_t kMostHeld = 4096;

bool any_conflict(const std::vector<Access>& first, const std::vector<Access>& second) {
    for (const Access& a : first) {
        for (const Access& b : second) {
            if (a.memory != b.memory || a.span.empty() || b.span.empty() || !conflicts(use_of(a), use_of(b))) continue;
            if (first_overlap(normalised(a.span), normalised(b.span))) return true;
        }
    }
    return false;
}

}  // namespace

void CoreOrder::instruction(const Instruction& instruction) {
    const Call call = {instruction.name(), instruction.site(), instruction.lane(), instruction.has_barriers,
                       instruction.written};
    if (instruction.waits_for_result) require_unblocked(call.lane);
    if (is_blocked(call.lane)) return hold_call(call, instruction.accesses());
    if (held_count_ > 0) mark_overtaken(instruction.accesses(), std::numeric_limits<int64_t>::max());
    pipes_.wait(call.lane, pipes_.at_issue());
    accesses_.judge(call, instruction.accesses());
    if (instruction.waits_for_result) pipes_.order(call.lane, kScalar);
}

// The scalar pipe is never held: its wait for a flag that is not set is a deadlock.
void CoreOrder::scalar_calls(ScalarBatch batch) {
    if (held_count_ > 0) {
        for (const ScalarCall& call : batch) mark_overtaken({call.access()}, std::numeric_limits<int64_t>::max());
    }
    accesses_.judge(batch);
}

void CoreOrder::before_store(int32_t memory, const Span& span) {
    if (is_blocked(kStore)) return;
    pipes_.wait(kStore, pipes_.at_issue());
    accesses_.before_store(memory, span);
}

void CoreOrder::set_flag(const Flag& flag) {
    FlagState& state = flags_.state_of(flag);
    flags_.count_set(flag, state);
    if (is_blocked(flag.from)) return hold_flag(flag.from, Held::Kind::Set, flag);
    pipes_.wait(flag.from, pipes_.at_issue());
    pipes_.finish(flag.from, state.raise());
    if (unlikely(held_count_ > 0)) run_held();
}

void CoreOrder::wait_flag(const Flag& flag) {
    FlagState& state = flags_.state_of(flag);
    --state.unpaired_sets;
    const Lane lane = flag.to;
    if (likely(!is_blocked(lane) && try_wait(lane, state))) return;
    if (lane == kScalar) {
        // No later line is reached. If the set is issued but held, the wait that holds it is the cause.
        require_unblocked(flag.from);
        stop_at_endless_wait(flag);
    }
    hold_flag(lane, Held::Kind::Wait, flag);
}

MutexRelease& CoreOrder::release_of(Lane lane, int mutex, Site site) {
    if (is_blocked(lane)) not_modelled(site, "a Mutex on a pipe that still waits for a later SetFlag");
    return flags_.release_of(mutex);
}

void CoreOrder::lock_mutex(Lane lane, int id, Site site) {
    const MutexRelease& release = release_of(lane, id, site);
    // A pipe does not wait for its own Unlock.
    if (release.lane != lane) pipes_.wait(lane, release.clock);
}

void CoreOrder::unlock_mutex(Lane lane, int id, Site site) {
    MutexRelease& release = release_of(lane, id, site);
    pipes_.wait(lane, pipes_.at_issue());
    release = {lane, pipes_.finish(lane)};
}

void CoreOrder::pipe_barrier(Lane lane) {
    if (is_blocked(lane)) return hold_flag(lane, Held::Kind::Barrier, kNoFlag);
    pipes_.order(lane, lane);
}

Clock CoreOrder::wait_for_all_pipes(Site site) {
    for (const Lane lane : kAllLanes) require_unblocked(lane);
    flags_.check_at_full_barrier(site);
    return pipes_.finish_all();
}

Clock CoreOrder::finish_pipe(Lane lane, Site site) {
    if (held_count_ > 0) not_modelled(site, "a signal between cores while a WaitFlag still waits for a later SetFlag");
    Clock complete = pipes_.finish(lane);
    advance(complete, pipes_.finish(kScalar));
    return complete;
}

void CoreOrder::end() {
    for (const Lane lane : kAllLanes) require_unblocked(lane);
    flags_.check_at_end();
}

void CoreOrder::require_unblocked(Lane lane) const {
    if (is_blocked(lane)) stop_at_endless_wait(held_[lane].front().flag);
}

// These two are rare, and kept apart so that their callers stay small.
__attribute__((noinline)) void CoreOrder::hold_call(const Call& call, const std::vector<Access>& accesses) {
    hold(call.lane, {Held::Kind::Call, kNoFlag, call, accesses});
}

__attribute__((noinline)) void CoreOrder::hold_flag(Lane lane, Held::Kind kind, const Flag& flag) {
    hold(lane, {kind, flag});
}

void CoreOrder::hold(Lane lane, Held work) {
    work.at_issue = pipes_.at_issue();
    work.number = ++last_number_;
    std::vector<Clock>& clocks = accesses_.held_clocks;
    if (clocks.empty() || clocks.back() != work.at_issue) clocks.push_back(work.at_issue);
    held_[lane].push_back(std::move(work));
    if (++held_count_ > kMostHeld) require_unblocked(lane);
}

inline bool CoreOrder::try_wait(Lane lane, FlagState& state) {
    if (state.raised_count == 0) return false;
    pipes_.wait(lane, state.raised[0]);
    state.lower();
    return true;
}

bool CoreOrder::try_held(Lane lane, const Held& work) {
    pipes_.wait(lane, work.at_issue);
    switch (work.kind) {
        case Held::Kind::Wait:
            return try_wait(lane, flags_.state_of(work.flag));
        case Held::Kind::Set:
            pipes_.finish(lane, flags_.state_of(work.flag).raise());
            break;
        case Held::Kind::Barrier:
            pipes_.order(lane, lane);
            break;
        case Held::Kind::Call:
            mark_overtaken(work.accesses, work.number);
            // Values are computed in program order, so they would not be the device's.
            if (!accesses_.judge(work.call, work.accesses) && work.overtaken) {
                not_modelled(work.call.site,
                             "a call that a WaitFlag holds back until a later line has used its memory");
            }
            break;
    }
    return true;
}

void CoreOrder::run_held() {
    for (int64_t before = 0; before != held_count_;) {
        before = held_count_;
        for (const Lane lane : kAllLanes) {
            for (; is_blocked(lane) && try_held(lane, held_[lane].front()); --held_count_) held_[lane].pop_front();
        }
    }
    if (held_count_ == 0) accesses_.held_clocks.clear();
}

void CoreOrder::mark_overtaken(const std::vector<Access>& accesses, int64_t number) {
    for (auto& works : held_) {
        for (Held& work : works) work.overtaken |= work.number < number && any_conflict(work.accesses, accesses);
    }
}

}  // namespace tilecalc::order
