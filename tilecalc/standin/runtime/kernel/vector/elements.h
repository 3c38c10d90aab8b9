// Moving elements of any dtype to and from the types in which the runtime computes: float and int64_t.
#pragma once

#include <cstdint>

#include "kernel/core/values.h"
#include "kernel/vector/narrow_floats.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc {

// A good length for scratch arrays on the stack. It is a whole number of repeats of every dtype.
constexpr int64_t kChunk = 512;

constexpr bool is_floating(DType dtype) { return dtype >= DType::Half && dtype <= DType::Float4E1M2; }

constexpr bool is_complex(DType dtype) { return dtype == DType::Complex32 || dtype == DType::Complex64; }
// Of a complex number's two parts.
constexpr DType part_dtype(DType dtype) { return dtype == DType::Complex32 ? DType::Half : DType::Float; }

constexpr int64_t element_bits(const Local& tensor) {
    return is_half_byte(tensor.dtype) ? 4 : 8 * tensor.element_bytes;
}

inline Local as_16_bit_lanes(Local tensor) {
    tensor.dtype = DType::UInt16;
    tensor.element_bytes = 2;
    return tensor;
}

// Any real dtype. Floats are stored to the nearest, ties to even. Integer types saturate, and take NaN as 0.
void load_floats(DType dtype, const uint8_t* from, float* to, int64_t count);
void store_floats(DType dtype, const float* from, uint8_t* to, int64_t count);
// Whatever the control register says.
void store_unsaturated(DType dtype, const float* from, uint8_t* to, int64_t count);
void store_narrow_floats(DType dtype, const float* from, uint8_t* to, int64_t count, const Narrowing& how);

// Integer dtypes only. A store keeps the low bits.
void load_integers(DType dtype, const uint8_t* from, int64_t* to, int64_t count);
void store_integers(DType dtype, const int64_t* from, uint8_t* to, int64_t count);
int64_t saturate(DType dtype, int64_t value);

// The value of a scalar argument, from `bits_of`.
int64_t integer_from_bits(DType dtype, uint64_t bits);

// The nearest value that a float dtype holds.
float rounded_to(DType dtype, float value);

// Adds neighbours until `count` values are `groups`, rounding as the dtype does. `count` is at most kChunk.
void sum_in_tree(DType dtype, float* values, int64_t count, int64_t groups);

// What the device gives for 1 / x and 1 / sqrt(x): nine significant bits.
float estimate_reciprocal(float value);
float estimate_reciprocal_root(float value);

// Ties go to even. Floats from 2^23 on have no fraction, so the sum does the rounding.
inline float nearest_whole(float value) {
    const float size = __builtin_fabsf(value);
    return size < 0x1p23F ? __builtin_copysignf(size + 0x1p23F - 0x1p23F, value) : value;
}

// The larger or smaller, or NaN if either is.
inline float larger(float a, float b) { return a > b || a != a ? a : b; }
inline float smaller(float a, float b) { return a < b || a != a ? a : b; }

// `to[i] = make(i)`, for an array that need not be aligned. `make(i)` may read `to[i]`.
template <typename T, typename Make>
inline void generate(void* to, int64_t count, Make make) {
    for (int64_t i = 0; i < count; ++i) {
        const T value = make(i);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here.
        __builtin_memcpy(static_cast<uint8_t*>(to) + i * sizeof(T), &value, sizeof(T));
    }
}

// Element `index` of an array that need not be aligned.
template <typename T>
inline T element(const void* array, int64_t index) {
    T value;
    __builtin_memcpy(&value, static_cast<const uint8_t*>(array) + index * sizeof(T), sizeof(T));
    return value;
}

}  // namespace tilecalc
