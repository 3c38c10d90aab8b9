// Counted work: what a run costs, in nominal nanoseconds. It is the same on every machine, so a budget of it is too.
//
// The prices are roughly twice the time that the stand-in takes. Changing one changes which cases a sweep tries.
#pragma once

#include <cstdint>

#include "kernel/core/instruction.h"

namespace tilecalc {

constexpr int64_t kCallWork = 60;
// For each operand of a call, and for one that is a single element.
constexpr int64_t kAccessWork = 70;
constexpr int64_t kElementWork = 10;
// Each further run of a strided access. Those of a store are followed one by one.
constexpr int64_t kRunWork = 2;
constexpr int64_t kStoredRunWork = 30;
// In a run with values.
constexpr int64_t kBytesPerWork = 4;
constexpr int64_t kCoreWork = 5000;
// Compilers cut the kernel's own code into different basic blocks, so they count only where this many come without a
// call. The work of an ordinary kernel then does not depend on the compiler.
constexpr int64_t kFreeBlocks = 32;
constexpr int64_t kBlockWork = 3;

extern int64_t work_done;

inline int64_t work_of(const Access& access, bool computes) {
    const Span& span = access.span;
    if (span.count == 1 && span.bytes <= static_cast<int64_t>(sizeof(int64_t))) return kElementWork;
    const int64_t run_work = access.writes && access.memory >= 0 ? kStoredRunWork : kRunWork;
    return kAccessWork + (span.count - 1) * run_work + (computes ? span.bytes * span.count / kBytesPerWork : 0);
}

}  // namespace tilecalc
