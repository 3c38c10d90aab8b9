// The high-level reductions, and CumSum.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace AscendC {

namespace Pattern::Reduce {
// R is the axis that is reduced, and A the one that stays.
struct AR {
    static constexpr bool kReducesLastAxis = true;
};
struct RA {
    static constexpr bool kReducesLastAxis = false;
};
}  // namespace Pattern::Reduce

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    // Only later chips heed it.
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

enum class Reduction : uint8_t { Sum, Mean, Product, Max, Min };

struct ReducedShape {
    uint32_t rows;
    uint32_t columns;
    bool reduces_last_axis;
    bool rows_are_padded;
};

void reduce_axis(const char* name, Reduction kind, const Local& dst, const Local& src, bool reuses_source,
                 const Room& room, const ReducedShape& shape, Site site);
// `sums_in` is the dtype that the call adds in.
void reduce_rows(Reduction kind, const Local& dst, const Local& src, DType sums_in, const Room& room,
                 const AscendC::SumParams& shape, Site site);
void cumulative_sum(const Local& dst, const Local& last_row, const Local& src, const Room& room,
                    const AscendC::CumSumInfo& shape, const AscendC::CumSumConfig& config, Site site);

}  // namespace tilecalc::library

namespace AscendC {

#define TILECALC_REDUCE(name, rule, kind)                                                                      \
    template <typename T, typename pattern, bool isReuseSource = false>                                        \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,     \
              const uint32_t shape[], bool srcInnerPad, TILECALC_SITE) {                                       \
        tilecalc::library::reduce_axis(rule, tilecalc::library::Reduction::kind, dst.operand(), src.operand(), \
                                       isReuseSource, temporary,                                               \
                                       {shape[0], shape[1], pattern::kReducesLastAxis, srcInnerPad}, site);    \
    }                                                                                                          \
    template <typename T, typename pattern, bool isReuseSource = false>                                        \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t shape[], bool srcInnerPad,  \
              TILECALC_SITE) {                                                                                 \
        tilecalc::library::reduce_axis(rule, tilecalc::library::Reduction::kind, dst.operand(), src.operand(), \
                                       isReuseSource, {},                                                      \
                                       {shape[0], shape[1], pattern::kReducesLastAxis, srcInnerPad}, site);    \
    }
TILECALC_REDUCE(ReduceAll, "ReduceAll", Min)
TILECALC_REDUCE(ReduceAny, "ReduceAny", Max)
TILECALC_REDUCE(ReduceMax, "ReduceMax<pattern>", Max)
TILECALC_REDUCE(ReduceMean, "ReduceMean", Mean)
TILECALC_REDUCE(ReduceMin, "ReduceMin<pattern>", Min)
TILECALC_REDUCE(ReduceProd, "ReduceProd", Product)
TILECALC_REDUCE(ReduceSum, "ReduceSum<pattern>", Sum)
#undef TILECALC_REDUCE

template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
         const SumParams& shape, TILECALC_SITE) {
    tilecalc::library::reduce_rows(tilecalc::library::Reduction::Sum, dst.operand(), src.operand(),
                                   tilecalc::dtype_of<T>(), temporary, shape, site);
}

template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& shape, TILECALC_SITE) {
    tilecalc::library::reduce_rows(tilecalc::library::Reduction::Sum, dst.operand(), src.operand(),
                                   tilecalc::dtype_of<T>(), {}, shape, site);
}

template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
          const MeanParams& shape, TILECALC_SITE) {
    tilecalc::library::reduce_rows(tilecalc::library::Reduction::Mean, dst.operand(), src.operand(),
                                   tilecalc::dtype_of<accType>(), temporary, {shape.outter, shape.inner, shape.n},
                                   site);
}

template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& shape, TILECALC_SITE) {
    tilecalc::library::reduce_rows(tilecalc::library::Reduction::Mean, dst.operand(), src.operand(),
                                   tilecalc::dtype_of<accType>(), {}, {shape.outter, shape.inner, shape.n}, site);
}

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& temporary, const CumSumInfo& shape, TILECALC_SITE) {
    tilecalc::library::cumulative_sum(dst.operand(), lastRow.operand(), src.operand(), temporary, shape, config, site);
}

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& shape, TILECALC_SITE) {
    tilecalc::library::cumulative_sum(dst.operand(), lastRow.operand(), src.operand(), {}, shape, config, site);
}

}  // namespace AscendC
