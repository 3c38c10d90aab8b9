// Races between the calls of one core.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "kernel/checks/order/across_cores.h"
#include "kernel/checks/order/fills.h"
#include "kernel/checks/order/flags.h"
#include "kernel/checks/order/history.h"
#include "kernel/checks/order/overwritten.h"
#include "kernel/checks/order/pipes.h"
#include "kernel/checks/order/races.h"
#include "kernel/core/gm.h"
#include "kernel/core/scalar_batch.h"

namespace tilecalc::order {

struct Call {
    const char* name;
    Site site;
    Lane lane;
    bool has_barriers = false;
    Written written = {};
};

struct InputUse {
    // False until the kernel is known to write to an input.
    bool is_followed = false;
    bool reads_dropped = false;
    std::optional<Party> write = {};
};

// Remembers a core's accesses, and judges each new one against them.
class CoreAccesses {
public:
    CoreAccesses(Pipes& pipes, const Flags& flags);

    // Whether the call has a race that is an error.
    bool judge(const Call& call, const std::vector<Access>& accesses);
    void judge(ScalarBatch batch);
    // For a plain store that is judged next, while the memory still has its old values.
    void before_store(int32_t memory, const Span& span);

    // Hands in the accesses to global memory since the last time.
    void hand_in(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch);
    void hand_in_cached_writes(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch) const;

    void write_back(int32_t memory, Range bytes);
    void write_back_all();

    // The clocks of calls that wait in a blocked pipe. Steps that they tell apart must stay apart.
    std::vector<Clock> held_clocks;

private:
    struct Memory {
        // By lane, then by use.
        std::array<History, kLanes * kUses> histories;
        // A bit for each history that has a touch.
        uint32_t in_use = 0;
        // Scalar writes that may not have left the data cache.
        History cached_writes;
        // Null for the UB, an output and the workspace.
        InputUse* input = nullptr;
    };

    struct ScalarWrite {
        Span span = {0, 0};
        // The step that each pipe was in.
        Clock steps = {};
    };

    Memory& memory_at(int32_t index) {
        return likely(memories_[index + 1]) ? *memories_[index + 1] : add_memory(index);
    }
    Memory& add_memory(int32_t index);
    void judge_operands(const Call& call, const std::vector<Access>& accesses);
    void judge_fill(const Call& call, const Access& access);
    void note_call(Lane lane);
    void note_scalar_write(const ScalarCall& write);
    uint32_t unfinished(Lane later_lane, const Memory& memory) const;
    bool may_race(Lane later_lane, const Access& access, const Memory& memory, uint32_t histories) const;
    void judge_access(const Call& call, const Access& access, Memory& memory);
    Excuse excuse_for(const Party& earlier, Step step, const Call& later, const Access& access);
    bool waits_for_work_after_scalar_write(Lane lane) const;
    bool may_wait_at_scalar_write(Lane lane, Step step);
    bool found_unordered(const Party& earlier, const Party& later, const Place& place, Excuse excuse);
    void judge_against_cache(const Party& copy, const Access& access, Memory& memory) const;
    void remember(const Call& call, const Access& access, Memory& memory);
    void compact(History& history, Lane lane);

    Pipes& pipes_;
    const Flags& flags_;
    int64_t core_;
    bool auto_sync_;
    // By the pipe and use of an access: a bit for each history to search.
    std::array<std::array<uint32_t, kUses>, kLanes> rivals_ = {};
    // The UB, then each allocation. Made on first use.
    std::vector<std::unique_ptr<Memory>> memories_;
    Clock handed_in_ = {};
    // The last one to the UB.
    ScalarWrite scalar_write_;
    // For each pipe, the step of its first call after that write. 0 if it has had none.
    Clock first_after_scalar_write_ = {};
    Fills fills_;
    Overwritten overwritten_;
    // Of the call that is being judged.
    bool stores_other_values_ = false;
    bool has_error_ = false;
    std::vector<Step> marks_;
};

inline Use use_of(const Access& access) { return access.atomic ? kAtomic : access.writes ? kWrite : kRead; }

}  // namespace tilecalc::order
