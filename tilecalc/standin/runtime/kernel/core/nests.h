// Copies whose runs of bytes lie in nested loops.
#pragma once

#include <array>

#include "kernel/core/instruction.h"

namespace tilecalc {

// One loop. The strides are in bytes, and never negative.
struct CopyAxis {
    int64_t count = 1;
    int64_t ub_stride = 0;
    int64_t gm_stride = 0;
};

// The innermost comes first.
using CopyAxes = std::array<CopyAxis, 5>;

// Calls `visit(ub_offset, gm_offset)` for each turn of the loops from `kAxis` inwards.
template <int kAxis = std::tuple_size_v<CopyAxes> - 1, typename Visit>
inline void for_each_turn(const CopyAxes& axes, const Visit& visit, int64_t ub_offset = 0, int64_t gm_offset = 0) {
    if constexpr (kAxis < 0) {
        visit(ub_offset, gm_offset);
    } else {
        const CopyAxis axis = axes[kAxis];
        for (int64_t turn = 0; turn < axis.count; ++turn)
            for_each_turn<kAxis - 1>(axes, visit, ub_offset + turn * axis.ub_stride, gm_offset + turn * axis.gm_stride);
    }
}

// Declares a run in the UB at each turn of the loops, and gives the operand's first byte.
uint8_t* declare_nest(Instruction& call, const Local& operand, int64_t offset, int64_t bytes, const CopyAxes& axes,
                      bool writes, int64_t alignment = 0);

// Each moves a run at each turn, and declares it in global memory. `ub` is where the first lies in the UB.
void load_nest(Instruction& call, uint8_t* ub, const uint8_t* gm, int64_t bytes, const CopyAxes& axes,
               bool is_nddma = false);
void store_nest(Instruction& call, uint8_t* gm, const uint8_t* ub, int64_t bytes, const CopyAxes& axes);

}  // namespace tilecalc
