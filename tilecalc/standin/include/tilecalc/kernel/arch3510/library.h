// The high-level calls that are new on arch 3510, and the new forms of the others.
#pragma once

#include "tilecalc/kernel/arch3510/arithmetic.h"
#include "tilecalc/kernel/library/elementwise.h"
#include "tilecalc/kernel/library/statistics.h"
#include "tilecalc/kernel/library/with_room.h"

// The calls compute exactly here, whatever the algorithm.
#define TILECALC_LIBRARY_CONFIG(Name, usual, first, second)    \
    enum class Name##Algo : uint8_t{first, second};            \
    struct Name##Config {                                      \
        Name##Algo algo = Name##Algo::first;                   \
        constexpr operator Name##Algo() const { return algo; } \
    };                                                         \
    inline constexpr Name##Config usual = {};

#define TILECALC_REUSE_CONFIG(Name, NAME) \
    struct Name##Config {                 \
        bool isReuseSource = false;       \
        int8_t scalarTensorIndex = 1;     \
    };                                    \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {};

namespace AscendC {

TILECALC_LIBRARY_CONFIG(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
TILECALC_LIBRARY_CONFIG(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
TILECALC_LIBRARY_CONFIG(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
TILECALC_LIBRARY_CONFIG(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
TILECALC_LIBRARY_CONFIG(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
TILECALC_LIBRARY_CONFIG(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo : uint8_t { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;

    constexpr operator FmodAlgo() const { return algo; }
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};

TILECALC_REUSE_CONFIG(BitwiseAnd, BITWISE_AND)
TILECALC_REUSE_CONFIG(BitwiseOr, BITWISE_OR)
TILECALC_REUSE_CONFIG(BitwiseXor, BITWISE_XOR)
TILECALC_REUSE_CONFIG(BitwiseNot, BITWISE_NOT)
TILECALC_REUSE_CONFIG(LogicalAnd, LOGICAL_AND)
TILECALC_REUSE_CONFIG(LogicalOr, LOGICAL_OR)
TILECALC_REUSE_CONFIG(LogicalXor, LOGICAL_XOR)
TILECALC_REUSE_CONFIG(LogicalNot, LOGICAL_NOT)
TILECALC_REUSE_CONFIG(LogicalAnds, LOGICAL_ANDS)
TILECALC_REUSE_CONFIG(LogicalOrs, LOGICAL_ORS)
TILECALC_REUSE_CONFIG(IsNan, IS_NAN)
TILECALC_REUSE_CONFIG(IsInf, IS_INF)
TILECALC_REUSE_CONFIG(Clamp, CLAMP)
TILECALC_REUSE_CONFIG(Fma, FMA)
TILECALC_REUSE_CONFIG(Rint, RINT)
TILECALC_REUSE_CONFIG(SinCos, SINCOS)

struct WelfordFinalizeConfig {
    bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};

enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG = {};

constexpr int kMostBroadcastAxes = 9;

struct BroadcastTiling {
    uint32_t oriRank;
    uint32_t oriSrcShape[kMostBroadcastAxes];
    uint32_t oriDstShape[kMostBroadcastAxes];
};

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

}  // namespace AscendC

namespace tilecalc::library {

// A tensor, or the bits of a scalar.
struct Choice {
    bool is_tensor;
    Local tensor;
    uint64_t bits;
};

template <typename T, typename Given>
Choice choice_of(const Given& given) {
    if constexpr (kIsTensor<Given>) {
        return {true, given.operand(), 0};
    } else {
        return {false, {}, bits_of(static_cast<T>(given))};
    }
}

// The indices may be null.
struct SortedTensors {
    Local dst;
    const Local* dst_index;
    Local src;
    const Local* src_index;
};

void stable_sort(const SortedTensors& tensors, AscendC::SortConfig config, bool reuses_source, const Room& room,
                 uint32_t count, Site site);
void where(const Local& dst, const Choice& first, const Choice& second, const Local& condition, uint32_t count,
           Site site);
void clamp(const Local& dst, const Local& src, const Choice& least, const Choice& most, uint32_t count, Site site);
void multiply_add(const Local& dst, const Local& src0, const Local& src1, const Local& src2, uint32_t count, Site site);
void sine_and_cosine(const Local& sines, const Local& cosines, const Local& src, uint32_t count, Site site);
void broadcast_axes(const Local& dst, const Local& src, const AscendC::BroadcastTiling& shapes, Site site);
void philox(int rounds, const Local& dst, const uint32_t* key, const uint32_t* counter,
            AscendC::PhiloxRandomParams rows, Site site);

}  // namespace tilecalc::library

// Gives the arguments to the form without a config.
#define TILECALC_IGNORE_CONFIG(Name)                                                                      \
    template <typename T, bool isReuseSource, Name##Algo, typename A, typename B, typename C, typename D> \
    void Name(const LocalTensor<T>& dst, const A& a, const B& b, const C& c, const D& d, TILECALC_SITE) { \
        Name<T, isReuseSource>(dst, a, b, c, d, site);                                                    \
    }                                                                                                     \
    template <typename T, bool isReuseSource, Name##Algo, typename A, typename B, typename C>             \
    void Name(const LocalTensor<T>& dst, const A& a, const B& b, const C& c, TILECALC_SITE) {             \
        Name<T, isReuseSource>(dst, a, b, c, site);                                                       \
    }                                                                                                     \
    template <typename T, bool isReuseSource, Name##Algo, typename A, typename B>                         \
    void Name(const LocalTensor<T>& dst, const A& a, const B& b, TILECALC_SITE) {                         \
        Name<T, isReuseSource>(dst, a, b, site);                                                          \
    }                                                                                                     \
    template <typename T, bool isReuseSource, Name##Algo>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TILECALC_SITE) {                      \
        Name<T, isReuseSource>(dst, src, src.GetSize(), site);                                            \
    }

#define TILECALC_BITWISE(Name, NAME, operation)                                                                  \
    template <const Name##Config& = DEFAULT_##NAME##_CONFIG, typename T>                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count, \
              TILECALC_SITE) {                                                                                   \
        tilecalc::vector_binary(#Name, tilecalc::Arithmetic::operation, tilecalc::first(count), {dst.operand()}, \
                                {src0.operand()}, {src1.operand()}, site);                                       \
    }

#define TILECALC_LOGICAL(Name, NAME)                                                                             \
    template <const Name##Config& = DEFAULT_##NAME##_CONFIG, typename T, typename U>                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count, \
              TILECALC_SITE) {                                                                                   \
        tilecalc::library::elementwise(#Name, dst.operand(), src0, src1, {}, count, {}, site);                   \
    }

#define TILECALC_LOGICAL_WITH_SCALAR(Name, NAME)                                                                 \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T, typename A, typename B>          \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count, TILECALC_SITE) {          \
        const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>(#Name, src0, src1, site);           \
        tilecalc::library::elementwise(#Name, dst.operand(), sources.tensor,                                     \
                                       tilecalc::float_from_bits(sources.tensor.dtype, sources.scalar_bits), {}, \
                                       count, {}, site);                                                         \
    }

#define TILECALC_OF_ONE_SOURCE(Name, NAME)                                                            \
    TILECALC_WITH_ROOM((const Name##Config& = DEFAULT_##NAME##_CONFIG, typename T, typename U), Name, \
                       (const LocalTensor<T>& dst, const LocalTensor<U>& src), (uint32_t count),      \
                       tilecalc::library::elementwise(#Name, dst.operand(), src, {}, room, count, {}, site))

namespace AscendC {

TILECALC_IGNORE_CONFIG(Sin)
TILECALC_IGNORE_CONFIG(Cos)
TILECALC_IGNORE_CONFIG(Atan)
TILECALC_IGNORE_CONFIG(Erf)
TILECALC_IGNORE_CONFIG(Tanh)
TILECALC_IGNORE_CONFIG(Power)

TILECALC_WITH_ROOM((typename T, bool isReuseSource, FmodAlgo algo), Fmod,
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                   (uint32_t count),
                   tilecalc::library::elementwise("Fmod", dst.operand(), src0, src1, room, count,
                                                  {isReuseSource, algo == FmodAlgo::NORMAL ? 0.0 : 1.0}, site))

template <typename T, bool isReuseSource, FmodAlgo algo>
void Fmod(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, TILECALC_SITE) {
    Fmod<T, isReuseSource, algo>(dst, src0, src1, src0.GetSize(), site);
}

template <typename T, bool isReuseSource, FmodAlgo algo>
void Fmod(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
          const LocalTensor<uint8_t>& room, TILECALC_SITE) {
    Fmod<T, isReuseSource, algo>(dst, src0, src1, room, src0.GetSize(), site);
}

TILECALC_BINARY_OR_WHOLE(Hypot)
TILECALC_BITWISE(BitwiseAnd, BITWISE_AND, And)
TILECALC_BITWISE(BitwiseOr, BITWISE_OR, Or)
TILECALC_BITWISE(BitwiseXor, BITWISE_XOR, ExclusiveOr)
TILECALC_LOGICAL(LogicalAnd, LOGICAL_AND)
TILECALC_LOGICAL(LogicalOr, LOGICAL_OR)
TILECALC_LOGICAL(LogicalXor, LOGICAL_XOR)
TILECALC_LOGICAL_WITH_SCALAR(LogicalAnds, LOGICAL_ANDS)
TILECALC_LOGICAL_WITH_SCALAR(LogicalOrs, LOGICAL_ORS)
TILECALC_OF_ONE_SOURCE(LogicalNot, LOGICAL_NOT)
TILECALC_OF_ONE_SOURCE(IsNan, IS_NAN)
TILECALC_OF_ONE_SOURCE(IsInf, IS_INF)
TILECALC_OF_ONE_SOURCE(Rint, RINT)

template <const BitwiseNotConfig& = DEFAULT_BITWISE_NOT_CONFIG, typename T>
void BitwiseNot(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_unary("BitwiseNot", tilecalc::Arithmetic::Not, tilecalc::first(count), {dst.operand()},
                           {src.operand()}, 0, site);
}

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::library::elementwise("IsFinite", dst.operand(), src, {}, {}, count, {}, site);
}

template <typename T, typename A, typename B, typename V>
void Where(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<V>& condition, uint32_t count,
           TILECALC_SITE) {
    using tilecalc::library::choice_of;
    tilecalc::library::where(dst.operand(), choice_of<T>(src0), choice_of<T>(src1), condition.operand(), count, site);
}

template <const ClampConfig& = DEFAULT_CLAMP_CONFIG, typename T, typename A, typename B>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const A& least, const B& most, uint32_t count,
           TILECALC_SITE) {
    using tilecalc::library::choice_of;
    tilecalc::library::clamp(dst.operand(), src.operand(), choice_of<T>(least), choice_of<T>(most), count, site);
}

TILECALC_WITH_ROOM((const FmaConfig& = DEFAULT_FMA_CONFIG, typename T), Fma,
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                    const LocalTensor<T>& src2),
                   (uint32_t count), static_cast<void>(room);
                   tilecalc::library::multiply_add(dst.operand(), src0.operand(), src1.operand(), src2.operand(), count,
                                                   site))

TILECALC_WITH_ROOM((const SinCosConfig& = DEFAULT_SINCOS_CONFIG, typename T), SinCos,
                   (const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src),
                   (uint32_t count), static_cast<void>(room);
                   tilecalc::library::sine_and_cosine(sines.operand(), cosines.operand(), src.operand(), count, site))

TILECALC_WITH_ROOM((bool isReuseSource, const WelfordFinalizeConfig& config), WelfordFinalize,
                   (const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<float>& means,
                    const LocalTensor<float>& variances),
                   (const WelfordFinalizePara& shape),
                   tilecalc::library::welford_finalize({mean.operand(), variance.operand()},
                                                       {means.operand(), variances.operand()}, nullptr, room, shape,
                                                       site, config.isCorrection))

TILECALC_WITH_ROOM((bool isReuseSource, const WelfordFinalizeConfig& config), WelfordFinalize,
                   (const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<float>& means,
                    const LocalTensor<float>& variances, const LocalTensor<int32_t>& counts),
                   (const WelfordFinalizePara& shape), const tilecalc::Local weights = counts.operand();
                   tilecalc::library::welford_finalize({mean.operand(), variance.operand()},
                                                       {means.operand(), variances.operand()}, &weights, room, shape,
                                                       site, config.isCorrection))

TILECALC_WITH_ROOM((typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG), Sort,
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t count),
                   tilecalc::library::stable_sort({dst.operand(), nullptr, src.operand(), nullptr}, config,
                                                  isReuseSource, room, count, site))

TILECALC_WITH_ROOM((typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG), Sort,
                   (const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src),
                   (uint32_t count), const tilecalc::Local places = dstIndex.operand();
                   tilecalc::library::stable_sort({dst.operand(), &places, src.operand(), nullptr}, config,
                                                  isReuseSource, room, count, site))

TILECALC_WITH_ROOM((typename T, typename U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG),
                   Sort,
                   (const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
                    const LocalTensor<U>& srcIndex),
                   (uint32_t count), const tilecalc::Local places = dstIndex.operand();
                   const tilecalc::Local labels = srcIndex.operand();
                   tilecalc::library::stable_sort({dst.operand(), &places, src.operand(), &labels}, config,
                                                  isReuseSource, room, count, site))

template <typename T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool,
                            BroadcastTiling& tiling) {
    tiling.oriRank = rank;
    for (uint32_t axis = 0; axis < rank && axis < kMostBroadcastAxes; ++axis) {
        tiling.oriSrcShape[axis] = srcShape[axis];
        tiling.oriDstShape[axis] = dstShape[axis];
    }
}

template <typename T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t*, const uint32_t*,
               BroadcastTiling* tiling, TILECALC_SITE) {
    tilecalc::library::broadcast_axes(dst.operand(), src.operand(), *tiling, site);
}

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params, TILECALC_SITE) {
    static_assert(rounds == 7 || rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
    tilecalc::library::philox(rounds, dst.operand(), key, counter, params, site);
}

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count,
                  TILECALC_SITE) {
    PhiloxRandom<rounds>(dst, key, counter, PhiloxRandomParams{0, 1, count}, site);
}

}  // namespace AscendC

#undef TILECALC_LIBRARY_CONFIG
#undef TILECALC_REUSE_CONFIG
#undef TILECALC_IGNORE_CONFIG
#undef TILECALC_BITWISE
#undef TILECALC_LOGICAL
#undef TILECALC_LOGICAL_WITH_SCALAR
#undef TILECALC_OF_ONE_SOURCE
