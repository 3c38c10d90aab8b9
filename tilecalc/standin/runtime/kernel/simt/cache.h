// The cache through which a core's threads read global memory. Copies, scalar code and other cores do not update it.
#pragma once

#include "kernel/simt/races.h"

namespace tilecalc::simt {

// Whether any core's threads have cached anything yet.
extern bool threads_have_cached;

// A plain read. `shadow` is that of its memory.
void read_by_cache(const Spot& spot, LineNumber line, const Shadow& shadow);
// A thread has just stored these bytes.
void write_by_cache(const Spot& spot);
// The running thread updates these bytes with an atomic, which makes up for an old value that it read there before.
void excuse_stale_read(const Spot& spot);
void report_stale_reads();

}  // namespace tilecalc::simt
