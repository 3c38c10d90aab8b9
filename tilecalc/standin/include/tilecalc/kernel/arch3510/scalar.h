// What the scalar unit has on arch 3510: the limits of types, atomic updates, and dividing by a multiplication.
#pragma once

#include "tilecalc/kernel/arch3510/types.h"
#include "tilecalc/kernel/controls.h"
#include "tilecalc/kernel/vector/fill.h"

namespace tilecalc {

enum class AtomicUpdate : uint8_t { Add, Max, Min, Exchange, CompareAndSwap };

// Gives the bits of the old value.
uint64_t update_atomically(const char* name, AtomicUpdate update, Global element, uint64_t bits, uint64_t expected_bits,
                           Site site);

template <typename T>
T value_of(uint64_t bits) {
    return __builtin_bit_cast(T, static_cast<std::conditional_t<sizeof(T) == 8, uint64_t, BitsOf<T>>>(bits));
}

template <typename T>
T updated(const char* name, AtomicUpdate update, T* address, T value, T expected, Site site) {
    return value_of<T>(update_atomically(name, update, {reinterpret_cast<uint8_t*>(address), sizeof(T), dtype_of<T>()},
                                         bits_of(value), bits_of(expected), site));
}

// Where the fields of a float type lie.
template <typename T>
struct FloatFields {
    static constexpr uint32_t kSign = 1U << (8 * sizeof(T) - 1);
    static constexpr uint32_t kExponentUnit = 1U << (sizeof(T) == 4 ? 23 : std::is_same_v<T, Half> ? 10 : 7);
    static constexpr uint32_t kInfinity = kSign - kExponentUnit;

    static constexpr T from(uint32_t bits) {
        static_assert(sizeof(T) <= 4 && !std::is_integral_v<T>, "only half, bfloat16_t and float have this value");
        return __builtin_bit_cast(T, static_cast<BitsOf<T>>(bits));
    }
};

}  // namespace tilecalc

// Each also has a form that fills a tensor.
#define TILECALC_LIMIT(Name)                                                     \
    static void Name(const LocalTensor<T>& dst, uint32_t count, TILECALC_SITE) { \
        Duplicate<T>(dst, Name(), count, site);                                  \
    }                                                                            \
    static constexpr T Name()

#define TILECALC_SCALAR_ATOMIC(Name, update)                                                          \
    template <typename T>                                                                             \
    T Name(T* address, T value, TILECALC_SITE) {                                                      \
        return tilecalc::updated(#Name, tilecalc::AtomicUpdate::update, address, value, value, site); \
    }

namespace AscendC {

template <typename T>
struct NumericLimits {
    using Fields = tilecalc::FloatFields<T>;

    TILECALC_LIMIT(Max) {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(static_cast<std::make_unsigned_t<T>>(-1) >> (std::is_signed_v<T> ? 1 : 0));
        } else {
            return Fields::from(Fields::kInfinity - 1);
        }
    }
    TILECALC_LIMIT(Lowest) {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(~Max());
        } else {
            return -Max();
        }
    }
    TILECALC_LIMIT(Min) {
        if constexpr (std::is_integral_v<T>) {
            return Lowest();
        } else {
            return Fields::from(Fields::kExponentUnit);
        }
    }
    TILECALC_LIMIT(Infinity) { return Fields::from(Fields::kInfinity); }
    TILECALC_LIMIT(NegativeInfinity) { return -Infinity(); }
    TILECALC_LIMIT(QuietNaN) { return Fields::from(Fields::kInfinity | Fields::kExponentUnit / 2); }
    TILECALC_LIMIT(SignalingNaN) { return Fields::from(Fields::kInfinity | Fields::kExponentUnit / 4); }
    TILECALC_LIMIT(DeNormMin) { return Fields::from(1); }
};

TILECALC_SCALAR_ATOMIC(AtomicAdd, Add)
TILECALC_SCALAR_ATOMIC(AtomicMax, Max)
TILECALC_SCALAR_ATOMIC(AtomicMin, Min)
TILECALC_SCALAR_ATOMIC(AtomicExch, Exchange)

template <typename T>
T AtomicCas(T* address, T expected, T value, TILECALC_SITE) {
    return tilecalc::updated("AtomicCas", tilecalc::AtomicUpdate::CompareAndSwap, address, value, expected, site);
}

// Granlund and Montgomery's constants: n / divisor is (the upper half of n * magic, plus n) >> shift.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    shift = divisor <= 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
    magic = divisor == 0 ? 0 : static_cast<T>((((__uint128_t{1} << shift) - divisor) << 8 * sizeof(T)) / divisor + 1);
}

template <typename T, typename U = float, tilecalc::DType kDType>
U Cast(tilecalc::Narrow<kDType> value) {
    return static_cast<U>(static_cast<float>(value));
}
template <tilecalc::DType kDType>
float Cast(tilecalc::Narrow<kDType> value) {
    return value;
}

}  // namespace AscendC

// The compiler's own functions.
inline int64_t get_ctrl(TILECALC_SITE) { return tilecalc::control_bits(0, 63, site); }
inline void set_ctrl(uint64_t bits, TILECALC_SITE) { tilecalc::set_control_register(bits, site); }
constexpr uint64_t sbitset0(uint64_t bits, int64_t bit) { return bits & ~(uint64_t{1} << (bit & 63)); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t bit) { return bits | uint64_t{1} << (bit & 63); }

#undef TILECALC_LIMIT
#undef TILECALC_SCALAR_ATOMIC
