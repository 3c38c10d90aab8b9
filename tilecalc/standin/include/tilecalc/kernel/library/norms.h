// LayerNorm and RmsNorm.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace tilecalc::library {

struct LayerNormTensors {
    Local dst;
    Local mean;
    Local variance;
    Local src;
    Local gamma;
    Local beta;
};

void layer_norm(const LayerNormTensors& tensors, double epsilon, bool reuses_source, const Room& room,
                const LayerNormTiling& tiling, Site site);
void rms_norm(const Local& dst, const Local& src, const Local& gamma, double epsilon, bool is_basic_block,
              const Room& room, const RmsNormTiling& tiling, Site site);

}  // namespace tilecalc::library

namespace AscendC {

template <typename T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& temporary, T epsilon, const LayerNormTiling& tiling, TILECALC_SITE) {
    tilecalc::library::layer_norm(
        {dst.operand(), mean.operand(), variance.operand(), src.operand(), gamma.operand(), beta.operand()}, epsilon,
        isReuseSource, temporary, tiling, site);
}

template <typename T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, T epsilon,
               const LayerNormTiling& tiling, TILECALC_SITE) {
    tilecalc::library::layer_norm(
        {dst.operand(), mean.operand(), variance.operand(), src.operand(), gamma.operand(), beta.operand()}, epsilon,
        isReuseSource, {}, tiling, site);
}

template <typename T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
             const LocalTensor<uint8_t>& temporary, T epsilon, const RmsNormTiling& tiling, TILECALC_SITE) {
    tilecalc::library::rms_norm(dst.operand(), src.operand(), gamma.operand(), epsilon, isBasicBlock, temporary, tiling,
                                site);
}

template <typename T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, T epsilon,
             const RmsNormTiling& tiling, TILECALC_SITE) {
    tilecalc::library::rms_norm(dst.operand(), src.operand(), gamma.operand(), epsilon, isBasicBlock, {}, tiling, site);
}

}  // namespace AscendC
