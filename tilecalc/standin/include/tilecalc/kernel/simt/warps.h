// Calls at which threads wait for each other: those of a block, or the 32 of a warp.
#pragma once

#include "tilecalc/kernel/simt/runtime.h"
#include "tilecalc/kernel/vector/operands.h"

inline void asc_syncthreads(TILECALC_SITE) { tilecalc::simt::wait_for_block(site); }
inline void __syncthreads(TILECALC_SITE) { asc_syncthreads(site); }
inline void asc_threadfence() { tilecalc::simt::note_fence(); }
inline void asc_threadfence_block() { asc_threadfence(); }

inline uint32_t asc_ballot(int32_t vote, TILECALC_SITE) { return tilecalc::simt::ballot(vote != 0, site); }
inline uint32_t asc_activemask(TILECALC_SITE) { return asc_ballot(1, site); }
inline int32_t asc_any(int32_t vote, TILECALC_SITE) { return asc_ballot(vote, site) != 0; }
inline int32_t asc_all(int32_t vote, TILECALC_SITE) { return asc_ballot(vote == 0, site) == 0; }

inline int32_t laneid() { return static_cast<int32_t>(tilecalc::simt::lane()); }
inline int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
inline int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }

#define TILECALC_SHUFFLE(name, Name, kind, Number)                                                                     \
    template <typename T>                                                                                              \
    T name(T value, Number number, int32_t width = warpSize, TILECALC_SITE) {                                          \
        static_assert(sizeof(T) <= sizeof(uint64_t), #name " does not take this type");                                \
        namespace simt = tilecalc::simt;                                                                               \
        return simt::value_from<T>(simt::shuffle(simt::Shuffle::kind, tilecalc::bits_of(value), number, width, site)); \
    }                                                                                                                  \
    namespace AscendC::Simt {                                                                                          \
    template <typename T>                                                                                              \
    T Name(T value, Number number, int32_t width = warpSize, TILECALC_SITE) {                                          \
        return name(value, number, width, site);                                                                       \
    }                                                                                                                  \
    }
TILECALC_SHUFFLE(asc_shfl, WarpShflSync, From, int32_t)
TILECALC_SHUFFLE(asc_shfl_up, WarpShflUpSync, Up, uint32_t)
TILECALC_SHUFFLE(asc_shfl_down, WarpShflDownSync, Down, uint32_t)
TILECALC_SHUFFLE(asc_shfl_xor, WarpShflXorSync, Xor, int32_t)
#undef TILECALC_SHUFFLE

#define TILECALC_WARP_REDUCTION(name, kind)                                                                \
    template <typename T>                                                                                  \
    T name(T value, TILECALC_SITE) {                                                                       \
        static_assert((std::is_arithmetic_v<T> && sizeof(T) == 4) || std::is_same_v<T, half>,              \
                      #name " takes int32_t, uint32_t, float or half");                                    \
        namespace simt = tilecalc::simt;                                                                   \
        return simt::value_from<T>(                                                                        \
            simt::reduce(simt::Reduction::kind, tilecalc::dtype_of<T>(), tilecalc::bits_of(value), site)); \
    }                                                                                                      \
    namespace AscendC::Simt {                                                                              \
    template <typename T>                                                                                  \
    T WarpReduce##kind##Sync(T value, TILECALC_SITE) {                                                     \
        return name(value, site);                                                                          \
    }                                                                                                      \
    }
TILECALC_WARP_REDUCTION(asc_reduce_add, Add)
TILECALC_WARP_REDUCTION(asc_reduce_max, Max)
TILECALC_WARP_REDUCTION(asc_reduce_min, Min)
#undef TILECALC_WARP_REDUCTION

namespace AscendC::Simt {

inline void ThreadBarrier(TILECALC_SITE) { asc_syncthreads(site); }
inline void ThreadFence() { asc_threadfence(); }
inline uint32_t WarpBallotSync(int32_t vote, TILECALC_SITE) { return asc_ballot(vote, site); }
inline uint32_t WarpActiveMask(TILECALC_SITE) { return asc_activemask(site); }
inline int32_t WarpAnySync(int32_t vote, TILECALC_SITE) { return asc_any(vote, site); }
inline int32_t WarpAllSync(int32_t vote, TILECALC_SITE) { return asc_all(vote, site); }

}  // namespace AscendC::Simt
