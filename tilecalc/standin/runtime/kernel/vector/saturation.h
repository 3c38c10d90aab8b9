// The control register, and what it changes in results.
#pragma once

#include <optional>

#include "tilecalc/kernel/controls.h"

namespace tilecalc {

enum class ControlBit : uint8_t {
    FloatsKeepInfinity = 48,
    Float8KeepsNan = 50,
    IntegersSaturate = 53,
    CastsKeepLowBits = 59,
    // Else each Cast has a mode of its own.
    OneModeForAll = 60
};

// Whether any core has changed its register. Few kernels do.
extern bool has_set_controls;

uint64_t control_register();
inline bool is_set(ControlBit bit) { return (control_register() >> static_cast<int>(bit) & 1) != 0; }

// These two are of arithmetic.
inline bool saturates_floats() {
    return unlikely(has_set_controls) && !is_set(ControlBit::FloatsKeepInfinity) && is_set(ControlBit::OneModeForAll);
}
inline bool saturates_integers() { return unlikely(has_set_controls) && is_set(ControlBit::IntegersSaturate); }
// `own_mode` is the SatMode of a Cast that has one.
bool cast_saturates(DType result, std::optional<bool> own_mode = {});

// Makes infinities the largest value, and NaN 0. Only float16 and bfloat16 are changed.
void saturate_floats(DType dtype, uint8_t* results, int64_t count);

}  // namespace tilecalc
