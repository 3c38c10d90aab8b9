// What the high-level calls share: the room for a temporary.
#pragma once

#include "tilecalc/kernel/tensor.h"
#include "tilecalc/kernel/vector/operands.h"
#include "tilecalc/library_structs.h"

// Kernels know the tiling structs without a namespace.
#define TILECALC_USE_STRUCT(name, FIELDS) using AscendC::tiling::name;
TILECALC_LIBRARY_STRUCTS(TILECALC_USE_STRUCT)
namespace AscendC {
TILECALC_LIBRARY_STRUCTS(TILECALC_USE_STRUCT)
}
#undef TILECALC_USE_STRUCT

namespace tilecalc::library {

// The user's sharedTmpBuffer or, as `{}`, the UB that no InitBuffer has taken.
struct Room {
    Room() = default;
    template <typename T>
    Room(const AscendC::LocalTensor<T>& buffer) : given(true), tensor(buffer.operand()) {}

    bool given = false;
    Local tensor{};
};

}  // namespace tilecalc::library
