// The modes of Compare, for the calls on the UB and those on registers.
#pragma once

#include <functional>

#include "tilecalc/kernel/vector/select.h"

namespace tilecalc {

// Calls `visit` with the mode's test of two values.
template <typename Visit>
void with_comparison(AscendC::CMPMODE mode, Visit visit) {
    switch (mode) {
        case AscendC::CMPMODE::LT:
            return visit(std::less<>());
        case AscendC::CMPMODE::GT:
            return visit(std::greater<>());
        case AscendC::CMPMODE::LE:
            return visit(std::less_equal<>());
        case AscendC::CMPMODE::GE:
            return visit(std::greater_equal<>());
        case AscendC::CMPMODE::NE:
            return visit(std::not_equal_to<>());
        default:
            return visit(std::equal_to<>());
    }
}

}  // namespace tilecalc
