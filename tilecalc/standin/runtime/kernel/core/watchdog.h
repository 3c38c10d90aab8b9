// Ends a run that crashes, loops for ever, or uses up its work or its time.
//
// A loop is called endless only on proof: the kernel is in exactly the same state twice. Anything else is just slow.
#pragma once

#include <cstdint>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

void start_watchdog();
void stop_watchdog();

// Every call of the API says so.
void note_step(Site site);
// Another core runs from now on.
void note_switch();
// A value that the kernel's own code received from memory, and may branch on.
void note_scalar_read(const void* value, int64_t bytes, bool from_gm);

// Counts the kernel's writes to its global and static variables, which no snapshot of its stack shows.
extern int64_t writes_off_stack;

}  // namespace tilecalc
