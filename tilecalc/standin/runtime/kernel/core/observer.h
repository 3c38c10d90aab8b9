// Judges that watch a run. Each event belongs to the running core, and comes in that core's program order.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/core/scalar_batch.h"
#include "kernel/core/text.h"
#include "kernel/protocol.h"

namespace tilecalc {

struct Flag {
    Lane from;
    Lane to;
    // The kernel's own SetFlag or WaitFlag, and not a part of another call.
    bool is_bare;
    int id;
    // The call that sets or waits: "SetFlag", "EnQue", "AllocTensor" and so on.
    const char* call;
    Site site;
};

constexpr int kMutexIds = 32;

// Word from some cores to others, short of a barrier of them all: IBSet, CrossCoreSetFlag, a SyncAll of a few cores.
struct Signal {
    // Several cores may send one signal. All of them do so before any core receives it.
    int64_t number;
    // It goes out when this pipe's earlier work is complete. It may be PIPE_ALL.
    pipe_t pipe;
    // At most so many cores receive it.
    int64_t receivers;
    Site site;
};

class Observer {
public:
    virtual ~Observer() = default;

    // Calls, flags and barriers are so frequent that an observer can decline them. Both are asked once.
    virtual bool watches_calls_on(Lane) const { return true; }
    virtual bool watches_flags_and_barriers() const { return true; }

    virtual void core_starts() {}
    // Of any pipe but the scalar one.
    virtual void instruction(const Instruction&) {}
    virtual void scalar_calls(ScalarBatch) {}
    virtual void starts_threads() {}
    virtual void set_flag(const Flag&) {}
    virtual void wait_flag(const Flag&) {}
    virtual void lock_mutex(Lane, int /*id*/, Site) {}
    virtual void unlock_mutex(Lane, int /*id*/, Site) {}
    // The pipe has a lane, or is PIPE_ALL.
    virtual void pipe_barrier(pipe_t, Site) {}
    // Every core of a SyncAll arrives before any leaves. Other cores run in between.
    virtual void arrives_at_barrier(Site) {}
    virtual void leaves_barrier(Site) {}
    virtual void sends_signal(const Signal&) {}
    // The core has waited for it, and issues nothing until then.
    virtual void receives_signal(const Signal&) {}
    // These bytes of an allocation carry signals or a barrier.
    virtual void keeps_flags_in(int32_t /*memory*/, const Span&) {}
    // The core waits in a loop of its own for a value in global memory.
    virtual void polls() {}
    // The cache line at this byte of an allocation, or all lines if `memory` is -1.
    virtual void writes_back_cache(int32_t /*memory*/, int64_t /*offset*/) {}
    virtual void core_ends() {}
    // `finished` is false if the run was cut short. The last chance to report a finding.
    virtual void run_ends(bool /*finished*/) {}
    virtual void add_to(protocol::KernelAnswer&) {}
};

// For a judge of what a core or the run leaves behind.
class EndObserver : public Observer {
    bool watches_calls_on(Lane) const final { return false; }
    bool watches_flags_and_barriers() const final { return false; }
};

// `const bool is_added = add_observer(make)` in a source file adds a judge. `make` runs once the request is read,
// and may give null to stay out of this run.
bool add_observer(std::unique_ptr<Observer> (*make)());
void start_observers();
// For telling them of an event. They have then seen all earlier ones.
const std::vector<std::unique_ptr<Observer>>& observers();
// Gives those that watched until now.
std::vector<std::unique_ptr<Observer>> replace_observers(std::vector<std::unique_ptr<Observer>> others);

// The observers that have not declined. End the scalar batch before telling them of anything.
extern std::array<std::vector<Observer*>, kLanes> call_watchers;
extern std::vector<Observer*> flag_watchers;

}  // namespace tilecalc
