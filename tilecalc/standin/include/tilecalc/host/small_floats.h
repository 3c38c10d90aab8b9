// The 16-bit floats in which hosts prepare constants for their kernels.
#pragma once

#include "tilecalc/kernel/half.h"

namespace Ops::Base {

// As in the toolkit, a uint16_t gives the bits, and any other number the value.
struct fp16_t {
    fp16_t() = default;
    fp16_t(uint16_t bits) : val(bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
    fp16_t(T number) : val(tilecalc::HalfFormat::narrow(static_cast<float>(number))) {}
    operator float() const { return toFloat(); }
    float toFloat() const { return tilecalc::HalfFormat::widen(val); }
    double toDouble() const { return toFloat(); }

    uint16_t val = 0;
};

struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
    bfloat16(T number) : value(tilecalc::BFloat16Format::narrow(static_cast<float>(number))) {}
    operator float() const { return tilecalc::BFloat16Format::widen(value); }

    uint16_t value = 0;
};

}  // namespace Ops::Base

using Ops::Base::bfloat16;
