// Atomic updates by a thread. Each gives the old value.
#pragma once

#include "tilecalc/kernel/simt/halves.h"

namespace tilecalc::simt {

template <typename T>
constexpr T greater_of(T a, T b) {
    return a < b || a != a ? b : a;
}
template <typename T>
constexpr T lesser_of(T a, T b) {
    return b < a || a != a ? b : a;
}
template <typename T>
constexpr Two<T> greater_of(Two<T> a, Two<T> b) {
    return {greater_of(a.x, b.x), greater_of(a.y, b.y)};
}
template <typename T>
constexpr Two<T> lesser_of(Two<T> a, Two<T> b) {
    return {lesser_of(a.x, b.x), lesser_of(a.y, b.y)};
}

template <typename T>
constexpr bool kIsWord = std::is_integral_v<T> && sizeof(T) >= 4;
template <typename T>
constexpr bool kIsCounter = kIsWord<T>&& std::is_unsigned_v<T>;
template <typename T>
constexpr bool kIsExchanged = sizeof(T) == 4 || kIsWord<T>;
template <typename T>
constexpr bool kIsSummed = kIsExchanged<T> || kIsFloat16<T>;

}  // namespace tilecalc::simt

#define TILECALC_UPDATE(name, kTakes, update, result)                                      \
    static_assert(tilecalc::simt::kTakes<T>, #name " does not take this type");            \
    const T old = tilecalc::simt::value_from<T>(                                           \
        tilecalc::simt::begin_update(address, sizeof(T), tilecalc::simt::Update::update)); \
    tilecalc::simt::end_update(address, sizeof(T), tilecalc::bits_of<T>(result));          \
    return old;

#define TILECALC_ATOMIC(name, Name, kTakes, update, result)        \
    template <typename T>                                          \
    TILECALC_SIMT T name(T* address, tilecalc::Exactly<T> value) { \
        TILECALC_UPDATE(name, kTakes, update, result)              \
    }                                                              \
    namespace AscendC::Simt {                                      \
    template <typename T>                                          \
    TILECALC_SIMT T Name(T* address, tilecalc::Exactly<T> value) { \
        return name(address, value);                               \
    }                                                              \
    }

TILECALC_ATOMIC(asc_atomic_add, AtomicAdd, kIsSummed, Counts, old + value)
TILECALC_ATOMIC(asc_atomic_sub, AtomicSub, kIsExchanged, Counts, old - value)
TILECALC_ATOMIC(asc_atomic_exch, AtomicExch, kIsExchanged, Settles, value)
TILECALC_ATOMIC(asc_atomic_max, AtomicMax, kIsSummed, Settles, tilecalc::simt::greater_of(old, value))
TILECALC_ATOMIC(asc_atomic_min, AtomicMin, kIsSummed, Settles, tilecalc::simt::lesser_of(old, value))
TILECALC_ATOMIC(asc_atomic_inc, AtomicInc, kIsCounter, Counts, old >= value ? 0 : old + 1)
TILECALC_ATOMIC(asc_atomic_dec, AtomicDec, kIsCounter, Counts, old == 0 || old > value ? value : old - 1)
TILECALC_ATOMIC(asc_atomic_and, AtomicAnd, kIsWord, Settles, old& value)
TILECALC_ATOMIC(asc_atomic_or, AtomicOr, kIsWord, Settles, old | value)
TILECALC_ATOMIC(asc_atomic_xor, AtomicXor, kIsWord, Counts, old ^ value)

template <typename T>
TILECALC_SIMT T asc_atomic_cas(T* address, tilecalc::Exactly<T> expected, tilecalc::Exactly<T> value) {
    TILECALC_UPDATE(asc_atomic_cas, kIsExchanged, Compares,
                    tilecalc::bits_of(old) == tilecalc::bits_of(expected) ? value : old)
}

namespace AscendC::Simt {

template <typename T>
TILECALC_SIMT T AtomicCas(T* address, tilecalc::Exactly<T> expected, tilecalc::Exactly<T> value) {
    return asc_atomic_cas(address, expected, value);
}

}  // namespace AscendC::Simt

#undef TILECALC_ATOMIC
#undef TILECALC_UPDATE
