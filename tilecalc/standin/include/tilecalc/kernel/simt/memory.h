// A thread's loads and stores that say how to use the cache, and where a pointer points.
#pragma once

#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

template <size_t kBytes>
using LoadedWord =
    std::conditional_t<kBytes == 1, uint8_t,
                       std::conditional_t<kBytes == 2, uint16_t,
                                          std::conditional_t<kBytes == 4, uint32_t,
                                                             std::conditional_t<kBytes == 8, uint64_t, __uint128_t>>>>;

}  // namespace tilecalc::simt

// It passes the cache by, as a volatile read does.
template <typename T>
TILECALC_SIMT std::remove_cv_t<T> asc_ldcg(T* address) {
    using Word = tilecalc::simt::LoadedWord<alignof(T)>;
    Word words[sizeof(T) / sizeof(Word)];
    for (size_t at = 0; at < sizeof(T) / sizeof(Word); ++at)
        words[at] = reinterpret_cast<const volatile Word*>(address)[at];
    std::remove_cv_t<T> value;
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}
template <typename T>
TILECALC_SIMT std::remove_cv_t<T> asc_ldca(T* address) {
    return *address;
}
template <typename T>
TILECALC_SIMT void asc_stcg(T* address, tilecalc::Exactly<T> value) {
    *address = value;
}
template <typename T>
TILECALC_SIMT void asc_stwt(T* address, tilecalc::Exactly<T> value) {
    *address = value;
}
inline void asc_dcci_single(const volatile void* place) {
    tilecalc::simt::refresh_cache(const_cast<const void*>(place));
}
inline void asc_dcci_entire(const volatile void*) { tilecalc::simt::refresh_cache(nullptr); }
inline void __builtin_cce_dcci(const volatile void* place, int is_entire, int) {
    asc_dcci_single(is_entire != 0 ? nullptr : place);
}
inline void asc_nop() {}

inline unsigned __isGlobal(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Global; }
inline unsigned __isUbuf(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Ub; }
inline unsigned __isLocal(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Local; }
