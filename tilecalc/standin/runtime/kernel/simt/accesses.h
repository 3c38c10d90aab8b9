// The loads, stores and atomics of threads. Observers hear of them in sum, when the launch ends.
#pragma once

#include <string>

#include "kernel/core/findings.h"
#include "kernel/core/threads.h"
#include "kernel/simt/lines.h"
#include "kernel/simt/races.h"

namespace tilecalc::simt {

void note_access(uint8_t* pointer, int64_t bytes, bool writes, PointerUse how, const void* caller);

// A hook comes before its store, so a write is judged later. Call this before the thread's turn ends.
void finish_write();

void begin_accesses();
// Reports the races, and tells the observers.
void end_accesses();
// From now on only bounds are checked, and the run cannot have a verdict.
void stop_following();
bool is_following();
// Of all threads so far. A thread that polls may go on once it has grown.
int64_t changes_so_far();

// Where threads have made volatile reads or used atomics, as one does that waits for a value.
struct Polled {
    bool ub = false;
    bool gm = false;
};
extern Polled polled;

// Such as "y[4:5]". It also fills in the finding's elements.
std::string describe(Finding& finding, const Spot& spot);

}  // namespace tilecalc::simt
