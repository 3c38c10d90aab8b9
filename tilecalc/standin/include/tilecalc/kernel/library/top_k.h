// TopK.
#pragma once

#include "tilecalc/kernel/library/with_room.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

constexpr TopKConfig defaultTopKConfig = {};

}  // namespace AscendC

namespace tilecalc::library {

struct TopKTensors {
    Local values;
    Local indices;
    Local src;
    Local src_indices;
    Local finished;
};

struct TopKOptions {
    int32_t k;
    bool has_indices;
    bool has_finished;
    bool is_small;
    bool takes_largest;
    AscendC::TopKConfig config;
};

void top_k(const TopKTensors& tensors, const TopKOptions& options, const Room& room, const AscendC::TopKInfo& shape,
           const TopkTiling& tiling, Site site);

}  // namespace tilecalc::library

namespace AscendC {

// clang-format off
TILECALC_WITH_ROOM(
    (typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
     TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig), TopK,
    (const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
     const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished),
    (int32_t k, const TopkTiling& tiling, const TopKInfo& shape, bool isLargest = true),
    tilecalc::library::top_k(
        {values.operand(), indices.operand(), src.operand(), srcIndices.operand(), finished.operand()},
        {k, isInitIndex, isHasfinish, mode == TopKMode::TOPK_NSMALL, isLargest, config}, room, shape, tiling, site))
// clang-format on

}  // namespace AscendC
