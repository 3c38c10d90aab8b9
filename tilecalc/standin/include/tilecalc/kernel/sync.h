// Flags and barriers.
#pragma once

#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

constexpr uint8_t event_code(pipe_t from, pipe_t to) { return static_cast<uint8_t>(from << 4 | to); }

}  // namespace tilecalc

namespace AscendC {

enum class HardEvent : uint8_t {
    MTE2_V = tilecalc::event_code(PIPE_MTE2, PIPE_V),
    V_MTE2 = tilecalc::event_code(PIPE_V, PIPE_MTE2),
    MTE3_V = tilecalc::event_code(PIPE_MTE3, PIPE_V),
    V_MTE3 = tilecalc::event_code(PIPE_V, PIPE_MTE3),
    V_V = tilecalc::event_code(PIPE_V, PIPE_V),
    MTE3_MTE2 = tilecalc::event_code(PIPE_MTE3, PIPE_MTE2),
    MTE2_MTE3 = tilecalc::event_code(PIPE_MTE2, PIPE_MTE3),
    S_V = tilecalc::event_code(PIPE_S, PIPE_V),
    V_S = tilecalc::event_code(PIPE_V, PIPE_S),
    S_MTE2 = tilecalc::event_code(PIPE_S, PIPE_MTE2),
    MTE2_S = tilecalc::event_code(PIPE_MTE2, PIPE_S),
    S_MTE3 = tilecalc::event_code(PIPE_S, PIPE_MTE3),
    MTE3_S = tilecalc::event_code(PIPE_MTE3, PIPE_S),
    // A vector core has no work on a cube core's pipes, so these order nothing.
    MTE2_MTE1 = tilecalc::event_code(PIPE_MTE2, PIPE_MTE1),
    MTE1_MTE2 = tilecalc::event_code(PIPE_MTE1, PIPE_MTE2),
    MTE1_M = tilecalc::event_code(PIPE_MTE1, PIPE_M),
    M_MTE1 = tilecalc::event_code(PIPE_M, PIPE_MTE1),
    M_V = tilecalc::event_code(PIPE_M, PIPE_V),
    V_M = tilecalc::event_code(PIPE_V, PIPE_M),
    MTE3_MTE1 = tilecalc::event_code(PIPE_MTE3, PIPE_MTE1),
    MTE1_MTE3 = tilecalc::event_code(PIPE_MTE1, PIPE_MTE3),
    MTE1_V = tilecalc::event_code(PIPE_MTE1, PIPE_V),
    V_MTE1 = tilecalc::event_code(PIPE_V, PIPE_MTE1),
    MTE2_M = tilecalc::event_code(PIPE_MTE2, PIPE_M),
    M_MTE2 = tilecalc::event_code(PIPE_M, PIPE_MTE2),
    M_FIX = tilecalc::event_code(PIPE_M, PIPE_FIX),
    FIX_M = tilecalc::event_code(PIPE_FIX, PIPE_M),
    MTE2_FIX = tilecalc::event_code(PIPE_MTE2, PIPE_FIX),
    FIX_MTE2 = tilecalc::event_code(PIPE_FIX, PIPE_MTE2),
    FIX_S = tilecalc::event_code(PIPE_FIX, PIPE_S),
    M_S = tilecalc::event_code(PIPE_M, PIPE_S),
    FIX_MTE3 = tilecalc::event_code(PIPE_FIX, PIPE_MTE3),
    MTE1_FIX = tilecalc::event_code(PIPE_MTE1, PIPE_FIX),
    FIX_MTE1 = tilecalc::event_code(PIPE_FIX, PIPE_MTE1),
    FIX_FIX = tilecalc::event_code(PIPE_FIX, PIPE_FIX),
    MAX = 0xFF
};
using TEventID = int8_t;

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace tilecalc {

constexpr pipe_t source_of(AscendC::HardEvent event) { return static_cast<pipe_t>(static_cast<int>(event) >> 4); }
constexpr pipe_t target_of(AscendC::HardEvent event) { return static_cast<pipe_t>(static_cast<int>(event) & 15); }
constexpr AscendC::HardEvent event_between(pipe_t from, pipe_t to) {
    return static_cast<AscendC::HardEvent>(event_code(from, to));
}

void set_flag(AscendC::HardEvent event, int id, Site site);
void wait_flag(AscendC::HardEvent event, int id, Site site);
void pipe_barrier(pipe_t pipe, Site site);
// The scalar pipe issues nothing until they are complete.
void finish_scalar_accesses(Site site);
// A null `line` means the whole data cache.
void write_back_cache(const void* line);

void sync_all(bool vector_cores_only, Site site);
// `cores` is 0 for all that are launched.
void sync_all_through_memory(const Global& flags, const Local& copy, int64_t cores, Site site);
void set_core_flag(const Global& flags, const Local& copy, int64_t slot, Site site);
void wait_core_flag(const Global& flags, const Local& copy, int64_t slot, Site site);
// Where IBSet and IBWait keep a core's event, in blocks.
int64_t core_flag_slot(bool vector_cores_only, int64_t core, int64_t event);
void set_cross_core_flag(int mode, pipe_t pipe, int id, Site site);
void wait_cross_core_flag(int id, Site site);

}  // namespace tilecalc

inline void set_flag(pipe_t from, pipe_t to, int id, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_flag(tilecalc::event_between(from, to), id, site);
}
inline void wait_flag(pipe_t from, pipe_t to, int id, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::wait_flag(tilecalc::event_between(from, to), id, site);
}
inline void pipe_barrier(pipe_t pipe) { tilecalc::pipe_barrier(pipe, tilecalc::calling_site()); }

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_flag(event, id, site);
}

template <HardEvent event>
void WaitFlag(int32_t id, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::wait_flag(event, id, site);
}

template <pipe_t pipe>
void PipeBarrier(tilecalc::Site site = tilecalc::Site::here()) {
    static_assert(pipe != PIPE_S || tilecalc::kScalarBarrierCompiles,
                  "PipeBarrier<PIPE_S> does not compile for this chip: remove it");
    tilecalc::pipe_barrier(pipe, site);
}

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    void SetFlag(TEventID id, tilecalc::Site site = tilecalc::Site::here()) { ::set_flag(from, to, id, site); }
    void WaitFlag(TEventID id, tilecalc::Site site = tilecalc::Site::here()) { ::wait_flag(from, to, id, site); }
};

// It orders the scalar pipe's accesses among themselves, and here they are never out of order.
template <MemDsbT memory>
void DataSyncBarrier(tilecalc::Site site = tilecalc::Site::here()) {
    if constexpr (memory == MemDsbT::UB || memory == MemDsbT::ALL) tilecalc::finish_scalar_accesses(site);
}

template <bool isAIVOnly = true>
void SyncAll(tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::sync_all(isAIVOnly, site);
}

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0,
             tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::sync_all_through_memory(gmWorkspace.operand(), ubWorkspace.operand(), usedCores, site);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_core_flag(gmWorkspace.operand(), ubWorkspace.operand(),
                            tilecalc::core_flag_slot(isAIVOnly, blockIdx, eventID), site);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::wait_core_flag(gmWorkspace.operand(), ubWorkspace.operand(),
                             tilecalc::core_flag_slot(isAIVOnly, blockIdx, eventID), site);
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_cross_core_flag(modeId, pipe, flagId, site);
}

// The stand-in ignores both parameters, and holds back all later calls.
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::wait_cross_core_flag(flagId, site);
}

// Scalar writes reach global memory at once here. Only the race check follows what the cache would hold.
template <typename T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    if (target == DcciDst::CACHELINE_UB) return;
    if (lines == CacheLine::ENTIRE_DATA_CACHE) return tilecalc::write_back_cache(nullptr);
    if (dst.GetPhyAddr() != nullptr) tilecalc::write_back_cache(dst.GetPhyAddr());
}

template <typename T, CacheLine lines, DcciDst target>
void DataCacheCleanAndInvalid(const LocalTensor<T>&) {
    if (lines == CacheLine::ENTIRE_DATA_CACHE && target != DcciDst::CACHELINE_UB) tilecalc::write_back_cache(nullptr);
}

}  // namespace AscendC
