// More of the API's own standard library. <tuple> would slow the build of every kernel.
#pragma once

#include <utility>

#include "tilecalc/kernel/traits.h"

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_pointer, std::add_pointer_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t, std::remove_volatile, std::remove_volatile_t;
using std::decay, std::decay_t, std::declval, std::forward, std::move, std::is_signed_v, std::is_unsigned_v;
using std::index_sequence, std::index_sequence_for, std::integer_sequence, std::make_index_sequence,
    std::make_integer_sequence;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v, std::is_reference, std::is_reference_v,
    std::is_void, std::is_void_v;

template <typename T>
constexpr T abs(T value) {
    return value > 0 ? value : static_cast<T>(0 - value);
}

template <typename T>
T sqrt(T value) {
    return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

template <typename... Members>
struct tuple {};

template <typename First, typename... Rest>
struct tuple<First, Rest...> {
    constexpr tuple() : first(), rest() {}
    constexpr tuple(const First& head, const Rest&... others) : first(head), rest(others...) {}

    First first;
    tuple<Rest...> rest;
};

template <typename... Members>
constexpr tuple<Members...> make_tuple(Members... members) {
    return {members...};
}

template <typename Tuple>
struct tuple_size;
template <typename... Members>
struct tuple_size<tuple<Members...>> : std::integral_constant<size_t, sizeof...(Members)> {};
template <typename Tuple>
struct tuple_size<const Tuple> : tuple_size<Tuple> {};
template <typename Tuple>
inline constexpr size_t tuple_size_v = tuple_size<Tuple>::value;

template <size_t index, typename Tuple>
constexpr auto& get(Tuple&& members) {
    if constexpr (index == 0) {
        return members.first;
    } else {
        return Std::get<index - 1>(members.rest);
    }
}

template <size_t index, typename Tuple>
struct tuple_element : std::remove_reference<decltype(Std::get<index>(std::declval<Tuple&>()))> {};

}  // namespace AscendC::Std
