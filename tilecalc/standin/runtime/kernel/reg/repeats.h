// What observers hear of a vector function. Without values, a function with the same arguments does the same again, so
// they hear that again and it does not run.
#pragma once

#include <vector>

#include "kernel/core/instruction.h"

namespace tilecalc::reg {

struct Declaration {
    struct Access {
        const char* name;
        Site site;
        Local operand;
        Span span;
        bool writes;
    };

    std::vector<Access> accesses;
    int64_t calls = 0;
};

void declare(const Declaration& function);
// The running function uses something that its arguments do not tell.
void forbid_repeat();
void end_recording();

// A scope can then change what the scalar code does.
extern bool has_used_squeezed_bytes;

}  // namespace tilecalc::reg
