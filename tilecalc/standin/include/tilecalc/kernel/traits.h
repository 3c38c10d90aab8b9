// The API's own spellings of type traits and limits.
#pragma once

#include "tilecalc/kernel/base.h"

namespace AscendC {

template <typename A, typename B>
struct IsSameType : std::is_same<A, B> {};

template <typename T, typename... Supported>
constexpr bool SupportType() {
    return (std::is_same_v<T, Supported> || ...);
}

template <bool condition, typename A, typename B>
struct Conditional : std::conditional<condition, A, B> {};

namespace Std {

using std::bool_constant, std::integral_constant, std::true_type, std::false_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_signed, std::is_unsigned;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;

template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || SupportType<T, half, bfloat16_t>();
template <typename T>
struct is_floating_point : std::bool_constant<is_floating_point_v<T>> {};

template <typename A, typename B>
using IsSame = std::is_same<A, B>;

template <typename T, typename... Choices>
constexpr bool is_one_of_v = SupportType<T, Choices...>();

template <typename T>
constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <typename T>
constexpr T max(T a, T b) {
    return a < b ? b : a;
}

}  // namespace Std

}  // namespace AscendC
