// One copy between global memory and the UB, in bytes. Every form of DataCopy and DataCopyPad comes down to these.
#pragma once

#include "kernel/core/gm.h"
#include "kernel/core/instruction.h"
#include "tilecalc/kernel/copy.h"

namespace tilecalc {

// Both follow the loop mode. Their spans have the same count and length. Gives the UB operand's first byte.
uint8_t* load(Instruction& call, const Local& to, const Span& ub, const Global& from, const Span& gm);
// Honours the core's atomic mode. The UB's runs may be longer than those in global memory.
void store(Instruction& call, const Global& to, const Span& gm, const Local& from, const Span& ub);

bool stores_atomically();
// Where the mode was last set.
Site atomic_mode_site();
void reset_atomic_mode();

// One run of a store. `offset` is from the tensor's start.
void store_run(const GmAccess& target, int64_t offset, const uint8_t* from, int64_t bytes);

// Reports `copy-limit` unless the value is within these, and tells whether it is.
bool require_copy_range(const Instruction& call, const char* field, int64_t value, int64_t least, int64_t most);
void report_zero_copy(const Instruction& call);

}  // namespace tilecalc
