// Arithmetic on the scalar unit.
#pragma once

#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

int32_t round_to_int32(float value, AscendC::RoundMode mode);
Half round_to_half(float value, AscendC::RoundMode mode);

template <typename A, typename B>
using CommonNumber = std::enable_if_t<std::is_convertible_v<A, float> && std::is_convertible_v<B, float>,
                                      typename std::conditional_t<std::is_same_v<A, B>, std::common_type<A>,
                                                                  std::common_type<decltype(A() + B())>>::type>;

}  // namespace tilecalc

// The vendor's compiler builds these in. The ellipsis lets a kernel's own functions of the same names win.
template <typename A, typename B, typename... None>
constexpr tilecalc::CommonNumber<A, B> min(A a, B b, None...) {
    using Common = tilecalc::CommonNumber<A, B>;
    return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename A, typename B, typename... None>
constexpr tilecalc::CommonNumber<A, B> max(A a, B b, None...) {
    using Common = tilecalc::CommonNumber<A, B>;
    return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename T, typename... None, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
constexpr T abs(T value, None...) {
    return value > 0 ? value : static_cast<T>(0 - value);
}

template <typename T, typename... None, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
T sqrt(T value, None...) {
    return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

namespace AscendC {

constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
    return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}
constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr int32_t ConstCeil(int32_t value, int32_t divisor) { return (value + divisor - 1) / divisor; }

template <typename T>
constexpr float ToFloat(const T& value) {
    return static_cast<float>(value);
}
inline bfloat16_t ToBfloat16(const float& value) { return value; }
inline float Cast(const bfloat16_t& value) { return value; }
inline bfloat16_t Cast(const float& value) { return value; }

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value) {
    static_assert(std::is_same_v<To, half> || std::is_same_v<To, int32_t>, "a scalar Cast gives half or int32_t");
    if constexpr (std::is_same_v<To, half>) {
        return tilecalc::round_to_half(value, mode);
    } else {
        return tilecalc::round_to_int32(value, mode);
    }
}

template <typename From, typename To, RoundMode mode>
To Cast(From value) {
    return ScalarCast<From, To, mode>(value);
}

template <typename T>
uint64_t GetScalarBitcodeValue(T value) {
    return tilecalc::bits_of(value);
}

template <typename From, typename To>
To GetScalarBitcodeValue(From value) {
    const uint64_t bits = tilecalc::bits_of(value);
    To result;
    __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(result));
    return result;
}

template <int bit>
int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(bit != 0 ? value : ~value);
}

// The lowest position that holds `bit`, or -1.
template <int bit>
int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(static_cast<int64_t>(bit != 0 ? value : ~value)) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

// The older names.
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<bit>(value);
}
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

}  // namespace AscendC
