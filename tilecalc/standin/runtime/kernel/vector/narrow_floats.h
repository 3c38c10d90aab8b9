// The floats of 8 and 4 bits, one element at a time.
#pragma once

#include "tilecalc/kernel/base.h"

namespace tilecalc {

constexpr bool is_narrow_float(DType dtype) { return dtype >= DType::Float8E4M3 && dtype <= DType::Float4E1M2; }

// The value of each of a dtype's 256 codes. A 4-bit dtype goes by the low half.
const float* narrow_float_values(DType dtype);

struct Narrowing {
    AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT;
    // Then infinities and overflows give the largest value, and NaN gives 0.
    bool saturates = false;
    // Of float8_e4m3fn and float8_e5m2, although they saturate.
    bool keeps_nan = false;
    // CAST_HYBRID takes its chance from the low bits of the source.
    bool is_from_half = false;
};

uint8_t narrow_float_code(DType dtype, float value, const Narrowing& how);

}  // namespace tilecalc
