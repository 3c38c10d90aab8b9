// Judges that watch a run. Each event belongs to the running core, and comes in that core's program order.
#pragma once

#include <memory>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/core/text.h"

namespace tilecalc {

struct Flag {
    pipe_t from;
    pipe_t to;
    int id;
    // The call that sets or waits: "SetFlag", "EnQue", "AllocTensor" and so on.
    const char* call;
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
    virtual void core_ends() {}
    // `finished` is false if the run was cut short. The last chance to report a finding.
    virtual void run_ends(bool /*finished*/) {}
    // May add keys to the answer's "sections".
    virtual void write_section(Json&) {}
};

// `const bool registered = add_observer(make)` in a source file adds a judge. `make` runs once the request is read,
// and may give null to stay out of this run.
bool add_observer(std::unique_ptr<Observer> (*make)());
void start_observers();
const std::vector<std::unique_ptr<Observer>>& observers();

}  // namespace tilecalc
