// The calls of the C API with which a kernel that has SIMT code feeds its UB arrays. The others are not modelled.
#pragma once

#include "kernel_operator.h"
#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

template <typename T>
Local local_of(const T* pointer) {
    return local_of(pointer, dtype_of<T>(), sizeof(T));
}

template <typename T>
Global global_of(const T* pointer) {
    return {reinterpret_cast<uint8_t*>(const_cast<T*>(pointer)), sizeof(T), dtype_of<T>()};
}

// Here a stride is in bytes, from start to start. DataCopyPad takes the whole blocks between two bursts.
inline int64_t blocks_between(int64_t bursts, int64_t bytes, int64_t stride, Site site) {
    constexpr int64_t kBlock = AscendC::ONE_BLK_SIZE;
    if (bursts <= 1) return 0;
    if (stride % kBlock != 0 || stride < bytes) not_modelled(site, "a copy whose UB stride is not of whole blocks");
    return (stride - bytes) / kBlock;
}

}  // namespace tilecalc::simt

#define ASC_IS_AIV ASCEND_IS_AIV

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

template <typename T, typename CacheMode>
void asc_copy_gm2ub_align(T* dst, const T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                          bool pads_with_constant, CacheMode, uint64_t src_stride, uint32_t dst_stride, TILECALC_SITE) {
    namespace simt = tilecalc::simt;
    const bool has_padding = left != 0 || right != 0 || bytes % AscendC::ONE_BLK_SIZE != 0;
    if (pads_with_constant && has_padding)
        tilecalc::not_modelled(site, "asc_copy_gm2ub_align with a constant for padding");
    const int64_t gap = bursts > 1 ? static_cast<int64_t>(src_stride) - bytes : 0;
    const int64_t blocks = simt::blocks_between(bursts, bytes + (left + right) * sizeof(T), dst_stride, site);
    tilecalc::copy_padded(simt::local_of(dst), simt::global_of(src), {bursts, bytes, gap, blocks},
                          {false, left, right, 0}, site);
}

template <typename T, typename CacheMode>
void asc_copy_ub2gm_align(T* dst, const T* src, uint16_t bursts, uint32_t bytes, CacheMode, uint64_t dst_stride,
                          uint32_t src_stride, TILECALC_SITE) {
    namespace simt = tilecalc::simt;
    const int64_t gap = bursts > 1 ? static_cast<int64_t>(dst_stride) - bytes : 0;
    tilecalc::copy_padded(simt::global_of(dst), simt::local_of(src),
                          {bursts, bytes, simt::blocks_between(bursts, bytes, src_stride, site), gap}, site);
}

template <typename T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t bytes, TILECALC_SITE) {
    asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, false, 0, 0, 0, site);
}

template <typename T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t bytes, TILECALC_SITE) {
    asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0, site);
}

inline void asc_init() { AscendC::InitSocState(); }
inline void asc_sync_notify(pipe_t from, pipe_t to, int id, TILECALC_SITE) { set_flag(from, to, id, site); }
inline void asc_sync_wait(pipe_t from, pipe_t to, int id, TILECALC_SITE) { wait_flag(from, to, id, site); }
inline void asc_sync_pipe(pipe_t pipe, TILECALC_SITE) { tilecalc::pipe_barrier(pipe, site); }
inline void asc_sync_data_barrier(mem_dsb_t memory, TILECALC_SITE) {
    if (memory == DSB_UB || memory == DSB_ALL) AscendC::DataSyncBarrier<AscendC::MemDsbT::UB>(site);
}
inline void asc_lock(pipe_t pipe, uint8_t id, TILECALC_SITE) { tilecalc::lock_mutex(pipe, id, site); }
inline void asc_unlock(pipe_t pipe, uint8_t id, TILECALC_SITE) { tilecalc::unlock_mutex(pipe, id, site); }
constexpr uint32_t asc_get_vf_len() { return AscendC::GetVecLen(); }
