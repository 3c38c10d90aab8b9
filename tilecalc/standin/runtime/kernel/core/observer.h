// Judges that watch a run. Each event belongs to the running core, and comes in that core's program order.
#pragma once

#include <memory>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/core/text.h"
#include "kernel/protocol.h"

namespace tilecalc {

struct Flag {
    pipe_t from;
    pipe_t to;
    int id;
    // The call that sets or waits: "SetFlag", "EnQue", "AllocTensor" and so on.
    const char* call;
    Site site;
};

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

    virtual void core_starts() {}
    virtual void instruction(const Instruction&) {}
    virtual void set_flag(const Flag&) {}
    virtual void wait_flag(const Flag&) {}
    // The pipe may be PIPE_ALL.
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

// `const bool registered = add_observer(make)` in a source file adds a judge. `make` runs once the request is read,
// and may give null to stay out of this run.
bool add_observer(std::unique_ptr<Observer> (*make)());
void start_observers();
const std::vector<std::unique_ptr<Observer>>& observers();

}  // namespace tilecalc
