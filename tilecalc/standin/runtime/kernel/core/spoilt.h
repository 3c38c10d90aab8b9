// Bytes of the UB that a fault has spoilt. The fault is a warning until something reads them.
#pragma once

#include "kernel/core/findings.h"
#include "kernel/core/instruction.h"

namespace tilecalc {

// Call it before the instruction ends. The warning becomes an error if the bytes outside the buffer are read before
// they are written again.
Finding* report_stray_write(const Instruction& call);

// Likewise for the code's warning at this site and these bytes, from now on.
void spoil(const Span& bytes, Code code, Site site);

// For a read that is not declared in full. Tells whether it has any such bytes.
bool judge_read_of_spoilt(const Instruction& call, const Span& bytes);

}  // namespace tilecalc
