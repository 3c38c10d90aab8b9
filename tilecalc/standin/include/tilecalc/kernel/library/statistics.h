// The norms but LayerNorm of [B, S, H] and RmsNorm, their gradients, and Welford's method.
#pragma once

#include "tilecalc/kernel/library/norms.h"
#include "tilecalc/kernel/library/with_room.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};
constexpr LayerNormConfig LNCFG_NORM{};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
constexpr NormalizeConfig NLCFG_NORM{};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    bool isInplace = false;
};
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection;
};

}  // namespace AscendC

namespace tilecalc::library {

struct NormOptions {
    double epsilon;
    bool reuses_source = false;
    bool is_basic_block = false;
};

struct Moments {
    Local mean;
    Local variance;
};

struct LayerNormGradTensors {
    Local dx;
    Local normalised;
    Local dy;
    Local src;
    Moments moments;
    Local gamma;
};

// In both, `tensors.variance` is the result rstd.
void layer_norm_rstd(const LayerNormTensors& tensors, double epsilon, const Room& room,
                     const AscendC::LayerNormPara& shape, const AscendC::LayerNormConfig& config,
                     const LayerNormSeparateTiling& tiling, Site site);
void normalize(const LayerNormTensors& tensors, const Local& variance, double epsilon, const Room& room,
               const AscendC::NormalizePara& shape, const AscendC::NormalizeConfig& config, Site site);
void deep_norm(const LayerNormTensors& tensors, const Local& gx, double alpha, const NormOptions& options,
               const Room& room, const DeepNormTiling& tiling, Site site);
void group_norm(const LayerNormTensors& tensors, const NormOptions& options, const Room& room,
                const GroupNormTiling& tiling, Site site);
void batch_norm(const LayerNormTensors& tensors, const NormOptions& options, const Room& room,
                const BatchNormTiling& tiling, Site site);
void layer_norm_grad(const LayerNormGradTensors& tensors, const NormOptions& options, const Room& room,
                     const LayerNormGradTiling& tiling, AscendC::DataFormat format, Site site);
void layer_norm_grad_beta(const Local& dgamma, const Local& dbeta, const Local& normalised, const Local& dy,
                          bool reuses_source, const Room& room, const LayerNormGradBetaTiling& tiling, Site site);
void welford_update(const Moments& next, const Moments& last, const Local& src, bool reuses_source, bool keeps_rest,
                    const Room& room, const AscendC::WelfordUpdateParam& shape, Site site);
// `counts` may be null.
void welford_finalize(const Moments& whole, const Moments& parts, const Local* counts, const Room& room,
                      const AscendC::WelfordFinalizePara& shape, Site site, bool is_corrected = false);

}  // namespace tilecalc::library

#define TILECALC_NORM_TENSORS \
    { dst.operand(), mean.operand(), spread.operand(), src.operand(), gamma.operand(), beta.operand() }

namespace AscendC {

// clang-format off
TILECALC_WITH_ROOM(
    (typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM), LayerNorm,
    (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& spread,
     const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon),
    (const LayerNormPara& shape, const LayerNormSeparateTiling& tiling),
    tilecalc::library::layer_norm_rstd(TILECALC_NORM_TENSORS, epsilon, room, shape, config, tiling, site))

TILECALC_WITH_ROOM(
    (typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM), Normalize,
    (const LocalTensor<T>& dst, const LocalTensor<float>& spread, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
     const LocalTensor<U>& beta),
    (float epsilon, const NormalizePara& shape),
    tilecalc::library::normalize(TILECALC_NORM_TENSORS, variance.operand(), epsilon, room, shape, config, site))

TILECALC_WITH_ROOM(
    (typename T, bool isReuseSrc = false, bool isBasicBlock = false), DeepNorm,
    (const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& spread, const LocalTensor<T>& src,
     const LocalTensor<T>& gx, const LocalTensor<T>& beta, const LocalTensor<T>& gamma),
    (T alpha, T epsilon, const DeepNormTiling& tiling),
    tilecalc::library::deep_norm(TILECALC_NORM_TENSORS, gx.operand(), alpha, {epsilon, isReuseSrc, isBasicBlock}, room,
                                 tiling, site))

TILECALC_WITH_ROOM(
    (typename T, bool isReuseSource = false), GroupNorm,
    (const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& spread, const LocalTensor<T>& src,
     const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
    (T epsilon, const GroupNormTiling& tiling),
    tilecalc::library::group_norm(TILECALC_NORM_TENSORS, {epsilon, isReuseSource}, room, tiling, site))

TILECALC_WITH_ROOM(
    (typename T, bool isReuseSource = false, bool isBasicBlock = false), BatchNorm,
    (const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& spread, const LocalTensor<T>& src,
     const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
    (T epsilon, const BatchNormTiling& tiling),
    tilecalc::library::batch_norm(TILECALC_NORM_TENSORS, {epsilon, false, isBasicBlock}, room, tiling, site))

TILECALC_WITH_ROOM(
    (typename T, bool isReuseSource = false), LayerNormGrad,
    (const LocalTensor<T>& dx, const LocalTensor<T>& normalised, const LocalTensor<T>& dy, const LocalTensor<T>& src,
     const LocalTensor<T>& variance, const LocalTensor<T>& mean, const LocalTensor<T>& gamma),
    (T epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shape = {}),
    tilecalc::library::layer_norm_grad(
        {dx.operand(), normalised.operand(), dy.operand(), src.operand(), {mean.operand(), variance.operand()},
         gamma.operand()},
        {epsilon, isReuseSource}, room, tiling, shape.dataFormat, site))

TILECALC_WITH_ROOM(
    (typename T, bool isReuseSource = false), LayerNormGradBeta,
    (const LocalTensor<T>& dgamma, const LocalTensor<T>& dbeta, const LocalTensor<T>& normalised,
     const LocalTensor<T>& dy),
    (const LayerNormGradBetaTiling& tiling),
    tilecalc::library::layer_norm_grad_beta(dgamma.operand(), dbeta.operand(), normalised.operand(), dy.operand(),
                                            isReuseSource, room, tiling, site))

TILECALC_WITH_ROOM(
    (typename T, typename U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
    WelfordUpdate,
    (const LocalTensor<U>& mean, const LocalTensor<U>& variance, const LocalTensor<U>& lastMean,
     const LocalTensor<U>& lastVariance, const LocalTensor<T>& src),
    (const WelfordUpdateParam& shape),
    tilecalc::library::welford_update({mean.operand(), variance.operand()}, {lastMean.operand(), lastVariance.operand()},
                                      src.operand(), isReuseSource, config.isInplace, room, shape, site))

TILECALC_WITH_ROOM(
    (bool isReuseSource = false), WelfordFinalize,
    (const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<float>& means,
     const LocalTensor<float>& variances),
    (const WelfordFinalizePara& shape),
    tilecalc::library::welford_finalize({mean.operand(), variance.operand()}, {means.operand(), variances.operand()},
                                        nullptr, room, shape, site))

TILECALC_WITH_ROOM(
    (bool isReuseSource = false), WelfordFinalize,
    (const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<float>& means,
     const LocalTensor<float>& variances, const LocalTensor<int32_t>& counts),
    (const WelfordFinalizePara& shape),
    const tilecalc::Local weights = counts.operand();
    tilecalc::library::welford_finalize({mean.operand(), variance.operand()}, {means.operand(), variances.operand()},
                                        &weights, room, shape, site))
// clang-format on

}  // namespace AscendC

#undef TILECALC_NORM_TENSORS
