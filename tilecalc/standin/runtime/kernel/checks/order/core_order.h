// Plays a core's calls, flags and barriers in an order that its pipes could take.
#pragma once

#include <array>
#include <list>
#include <vector>

#include "kernel/checks/order/within_core.h"
#include "kernel/core/observer.h"

namespace tilecalc::order {

// That is program order, until a pipe waits for a flag that a later line sets. Its work is then held until the set.
class CoreOrder {
public:
    void instruction(const Instruction& instruction);
    void scalar_calls(ScalarBatch batch);
    void before_store(int32_t memory, const Span& span);
    void set_flag(const Flag& flag);
    void wait_flag(const Flag& flag);
    void lock_mutex(Lane lane, int id, Site site);
    void unlock_mutex(Lane lane, int id, Site site);
    void pipe_barrier(Lane lane);
    // Each gives what is then complete. A pipe that is still blocked is a deadlock.
    Clock wait_for_all_pipes(Site site);
    Clock finish_pipe(Lane lane, Site site);
    void end();

    CoreAccesses& accesses() { return accesses_; }

private:
    struct Held {
        enum class Kind : uint8_t { Call, Set, Wait, Barrier };

        Kind kind;
        Flag flag;
        Call call = {"", Site::unknown(), kNoLane};
        std::vector<Access> accesses = {};
        Clock at_issue = {};
        // Its place in the program.
        int64_t number = 0;
        // A later call that conflicts with it has run first.
        bool overtaken = false;
    };

    bool is_blocked(Lane lane) const { return unlikely(held_count_ > 0) && !held_[lane].empty(); }
    void hold_call(const Call& call, const std::vector<Access>& accesses);
    void hold_flag(Lane lane, Held::Kind kind, const Flag& flag);
    void hold(Lane lane, Held work);
    bool try_wait(Lane lane, FlagState& state);
    bool try_held(Lane lane, const Held& work);
    void run_held();
    void mark_overtaken(const std::vector<Access>& accesses, int64_t number);
    MutexRelease& release_of(Lane lane, int mutex, Site site);
    void require_unblocked(Lane lane) const;

    Pipes pipes_;
    Flags flags_;
    CoreAccesses accesses_{pipes_, flags_};
    // The first of each is the wait that blocks the pipe.
    std::array<std::list<Held>, kLanes> held_;
    int64_t held_count_ = 0;
    int64_t last_number_ = 0;
};

}  // namespace tilecalc::order
