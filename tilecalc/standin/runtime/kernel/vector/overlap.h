// The rules on operands that share memory.
#pragma once

#include "kernel/vector/lanes.h"

namespace tilecalc {

inline bool lie_apart(const Local& a, int64_t a_bytes, const Local& b, int64_t b_bytes) {
    return a.address >= b.address + b_bytes || b.address >= a.address + a_bytes;
}

// Within a repeat a source is the destination or apart from it, and no repeat reads what an earlier one wrote.
// Reports a breach. Tells whether the lanes may be computed in a row, in chunks of any length, with the same result.
// `accumulates` allows a repeat to read the last one's result.
bool check_overlap(const Instruction& call, const Lanes& lanes, const Layout& dst, const Layout& src, const char* role,
                   bool accumulates = false);

// For calls whose results make no sense as their sources: no repeat may read what an earlier one wrote.
// Each span has one piece for each repeat. Those of `sources` start with the repeat `first_repeat`.
void check_sources_survive(const Instruction& call, const Local& dst, const Span& results, const Local& src,
                           const Span& sources, const char* role, int64_t first_repeat = 0);
void check_sources_survive(const Instruction& call, const Local& dst, const Span& results, const Layout& src,
                           const Lanes& lanes, const char* role);

// For calls that allow no overlap at all. Each operand is given with its length in bytes.
void forbid_overlap(const Instruction& call, const Local& dst, int64_t dst_bytes, const Local& src, int64_t src_bytes,
                    const char* role);

}  // namespace tilecalc
