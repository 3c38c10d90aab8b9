// Compact padding, loop mode, and copies of up to five axes (NDDMA).
#pragma once

#include "tilecalc/kernel/copy.h"
#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

// An NdDmaConfig as a template takes it, for the reason that algorithms.h gives.
enum class NdDmaBits : uint64_t {};

}  // namespace tilecalc

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;

    LoopModeParams() = default;
    LoopModeParams(uint32_t inner, uint32_t outer, uint64_t innerSource, uint64_t innerDestination,
                   uint64_t outerSource, uint64_t outerDestination)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(innerSource),
          loop1DstStride(innerDestination),
          loop2SrcStride(outerSource),
          loop2DstStride(outerDestination) {}
};

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;

    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;

    constexpr operator tilecalc::NdDmaBits() const {
        return tilecalc::NdDmaBits{uint64_t{isNearestValueMode} << 32 | uint64_t{loopLpSize} << 16 | loopRpSize};
    }
};

template <uint8_t dim>
struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "an NDDMA copy has 1 to 5 axes");

    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue;
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};

// The older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig = {};

}  // namespace AscendC

namespace tilecalc {

// An NdDmaParams of any rank. The innermost axis comes first.
struct AxesCopy {
    int rank;
    const uint64_t* source_strides;
    const uint32_t* destination_strides;
    const uint32_t* sizes;
    const uint8_t* left_pads;
    const uint8_t* right_pads;
    AscendC::NdDmaConfig config;
    uint64_t pad_bits;
};

void copy_axes(Local to, Global from, AxesCopy copy, Site site);
void refresh_nddma_cache();
void copy_compact(Local to, Global from, BurstCounts bursts, Padding padding, Site site);
void copy_compact(Global to, Local from, BurstCounts bursts, Site site);
void set_loop_mode(AscendC::LoopModeParams params, AscendC::DataCopyMVType direction, Site site);
void reset_loop_mode(AscendC::DataCopyMVType direction);

}  // namespace tilecalc

#define TILECALC_COPIES_WITH_MODE(Params, PadParams)                                                               \
    template <typename T, PaddingMode mode>                                                                        \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,                  \
                     const PadParams& padding, TILECALC_SITE) {                                                    \
        if constexpr (mode == PaddingMode::Normal) return DataCopyPad(dst, src, params, padding, site);            \
        tilecalc::copy_compact(dst.operand(), src.operand(), tilecalc::counts_of(params),                          \
                               tilecalc::padding_of(padding), site);                                               \
    }                                                                                                              \
    template <typename T, PaddingMode mode>                                                                        \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, TILECALC_SITE) { \
        if constexpr (mode == PaddingMode::Normal) return DataCopyPad(dst, src, params, site);                     \
        tilecalc::copy_compact(dst.operand(), src.operand(), tilecalc::counts_of(params), site);                   \
    }

namespace AscendC {

TILECALC_COPIES_WITH_MODE(DataCopyExtParams, DataCopyPadExtParams<tilecalc::Exactly<T>>)
TILECALC_COPIES_WITH_MODE(DataCopyParams, DataCopyPadParams)

template <typename T, uint8_t dim, tilecalc::NdDmaBits packed = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params, TILECALC_SITE) {
    constexpr auto bits = static_cast<uint64_t>(packed);
    constexpr NdDmaConfig config = {bits >> 32 != 0, static_cast<uint16_t>(bits >> 16), static_cast<uint16_t>(bits)};
    const NdDmaLoopInfo<dim>& axes = params.loopInfo;
    tilecalc::copy_axes(dst.operand(), src.operand(),
                        {dim, axes.loopSrcStride, axes.loopDstStride, axes.loopSize, axes.loopLpSize, axes.loopRpSize,
                         config, tilecalc::bits_of(params.constantValue)},
                        site);
}

inline void NdDmaDci() { tilecalc::refresh_nddma_cache(); }

inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType type, TILECALC_SITE) {
    tilecalc::set_loop_mode(params, type, site);
}

inline void ResetLoopModePara(DataCopyMVType type) { tilecalc::reset_loop_mode(type); }

}  // namespace AscendC

#undef TILECALC_COPIES_WITH_MODE
