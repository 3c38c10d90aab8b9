// One copy between global memory and the UB, in bytes. Every form of DataCopy and DataCopyPad comes down to these.
#pragma once

#include "kernel/core/instruction.h"
#include "tilecalc/kernel/copy.h"

namespace tilecalc {

// Both spans have the same count and length. Gives the UB operand's first byte.
uint8_t* load(Instruction& call, const Local& to, const Span& ub, const Global& from, const Span& gm);
// Honours the core's atomic mode. The UB's runs may be longer than those in global memory.
void store(Instruction& call, const Global& to, const Span& gm, const Local& from, const Span& ub);

}  // namespace tilecalc
