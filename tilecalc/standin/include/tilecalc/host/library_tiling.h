// The host functions of the high-level calls: the sizes of their temporaries, and their tiling structs.
#pragma once

#include "tilecalc/host/configured_tiling.h"
#include "tilecalc/host/core.h"
#include "tilecalc/library_structs.h"

// Each struct also comes as a class with getters and setters. `assign` fills either from the plain one.
#define TILECALC_SET_FIELD(type, name) to.set_##name(from.name);
#define TILECALC_TILING_CLASS(name, FIELDS)                                                                  \
    namespace optiling {                                                                                     \
    BEGIN_TILING_DATA_DEF(name) FIELDS(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF                            \
    }                                                                                                        \
    namespace tilecalc::library {                                                                            \
    inline void assign(optiling::name& to, const AscendC::tiling::name& from) { FIELDS(TILECALC_SET_FIELD) } \
    inline void assign(AscendC::tiling::name& to, const AscendC::tiling::name& from) { to = from; }          \
    }
TILECALC_USUAL_STRUCTS(TILECALC_TILING_CLASS)

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

}  // namespace AscendC

namespace tilecalc::library {

using Platform = platform_ascendc::PlatformAscendC;

struct SizeRange {
    uint32_t most;
    uint32_t least;

    void tell(uint32_t& maximum, uint32_t& minimum) const {
        maximum = most;
        minimum = least;
    }
};

SizeRange elementwise_range(const char* call, const ge::Shape& shape, uint32_t element_bytes,
                            bool reuses_source = false);
void elementwise_factor(const char* call, uint32_t element_bytes, uint32_t& factor, uint32_t& extra_bytes);
SizeRange reduce_range(const char* call, const ge::Shape& shape, ge::DataType dtype, AscendC::ReducePattern pattern,
                       bool reuses_source);
SizeRange select_range(const ge::Shape& src0, const ge::Shape& src1, const ge::Shape& mask, uint32_t mask_bytes,
                       bool reuses_mask);

// How one of the softmax calls divides a shape into passes.
class SoftmaxPlan {
public:
    static SoftmaxPlan forward(const ge::Shape& shape, uint32_t element_bytes);
    static SoftmaxPlan gradient(const ge::Shape& shape, uint32_t element_bytes, bool only_sums);
    static SoftmaxPlan flash(const ge::Shape& shape, uint32_t element_bytes, uint32_t stat_bytes, bool basic_block,
                             bool single_stats);

    SizeRange range() const { return {most_rows_ * row_bytes_, least_bytes_}; }

    template <typename Plain = AscendC::tiling::SoftMaxTiling>
    Plain tiling(uint32_t room_bytes) const {
        return softmax_tiling<Plain>(rows_, columns_, lanes_, rows_per_pass(room_bytes));
    }

private:
    SoftmaxPlan(const ge::Shape& shape, uint32_t stat_bytes);
    void set_row_bytes(int64_t bytes);
    bool is_basic_block() const;
    uint32_t rows_per_pass(uint32_t room_bytes) const;

    uint32_t rows_;
    uint32_t columns_;
    uint32_t lanes_;
    uint32_t most_rows_;
    uint32_t row_bytes_ = 0;
    uint32_t least_bytes_ = 0;
    // In the end a pass is cut to a multiple of this.
    uint32_t row_group_ = 1;
    bool evens_passes_ = true;
};

SizeRange softmax_range(const ge::Shape& shape, uint32_t element_bytes);
SizeRange softmax_grad_range(const ge::Shape& shape, uint32_t element_bytes, bool only_sums);
SizeRange flash_range(const ge::Shape& shape, uint32_t element_bytes, uint32_t stat_bytes, bool updates,
                      bool basic_block, bool single_stats);
bool is_softmax_basic_block(uint32_t columns, uint32_t tail_rows, uint32_t element_bytes);
AscendC::tiling::LayerNormTiling layer_norm_tiling(const ge::Shape& shape, uint32_t room_bytes, uint32_t element_bytes,
                                                   bool reuses_source);
bool rms_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t room_bytes, uint32_t element_bytes,
                     bool basic_block, AscendC::tiling::RmsNormTiling& tiling);

}  // namespace tilecalc::library

namespace AscendC {

#define TILECALC_RANGE(name, call)                                                                                     \
    inline void name(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most, uint32_t& least) { \
        tilecalc::library::elementwise_range(call, shape, typeSize, isReuseSource).tell(most, least);                  \
    }
#define TILECALC_FACTOR(name, call)                                                                         \
    inline void Get##name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& factor, uint32_t& extraBytes) { \
        tilecalc::library::elementwise_factor(call, typeSize, factor, extraBytes);                          \
    }
#define TILECALC_SIZES(name) TILECALC_RANGE(Get##name##MaxMinTmpSize, #name) TILECALC_FACTOR(name, #name)
// clang-format off
TILECALC_SIZES(Acos) TILECALC_SIZES(Acosh) TILECALC_SIZES(Asin) TILECALC_SIZES(Asinh) TILECALC_SIZES(Atan)
TILECALC_SIZES(Atanh) TILECALC_SIZES(Ceil) TILECALC_SIZES(Cos) TILECALC_SIZES(Cosh) TILECALC_SIZES(Digamma)
TILECALC_SIZES(Erf) TILECALC_SIZES(Erfc) TILECALC_SIZES(Floor) TILECALC_SIZES(Fmod) TILECALC_SIZES(Frac)
TILECALC_SIZES(GeGLU) TILECALC_SIZES(Lgamma) TILECALC_SIZES(Log) TILECALC_SIZES(Log2) TILECALC_SIZES(Log10)
TILECALC_SIZES(Sign) TILECALC_SIZES(Sin) TILECALC_SIZES(Sinh) TILECALC_SIZES(Tan) TILECALC_SIZES(Tanh)
TILECALC_SIZES(Trunc) TILECALC_SIZES(Xor)
TILECALC_RANGE(GetAxpyMaxMinTmpSize, "Axpy<temporary>")
TILECALC_RANGE(GetDropOutMaxMinTmpSize, "DropOut")
TILECALC_RANGE(GetReGluMaxMinTmpSize, "ReGlu")
TILECALC_RANGE(GetSigmoidMaxMinTmpSize, "Sigmoid")
TILECALC_RANGE(GetSiluTmpSize, "Silu")
TILECALC_RANGE(GetSwishTmpSize, "Swish")
TILECALC_FACTOR(Axpy, "Axpy<temporary>")
TILECALC_FACTOR(Exp, "Exp<level>")
TILECALC_FACTOR(SwiGLU, "SwiGLU")
// clang-format on
#undef TILECALC_SIZES
#undef TILECALC_FACTOR
#undef TILECALC_RANGE

                                                inline bool GetExpMaxMinTmpSize(const ge::Shape& shape,
                                                                                uint32_t typeSize, bool isReuseSource,
                                                                                uint32_t& most, uint32_t& least) {
    tilecalc::library::elementwise_range("Exp<level>", shape, typeSize, isReuseSource).tell(most, least);
    return true;
}
inline void GetRoundMaxMinTmpSize(const tilecalc::library::Platform&, const ge::Shape& shape, uint32_t typeSize, bool,
                                  uint32_t& most, uint32_t& least) {
    tilecalc::library::elementwise_range("Round", shape, typeSize).tell(most, least);
}
inline void GetRoundTmpBufferFactorSize(const tilecalc::library::Platform&, uint32_t typeSize, uint32_t& factor,
                                        uint32_t& extraBytes) {
    tilecalc::library::elementwise_factor("Round", typeSize, factor, extraBytes);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least, bool) {
    tilecalc::library::elementwise_range("SwiGLU", shape, typeSize).tell(most, least);
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least) {
    tilecalc::library::elementwise_range("Gelu", shape, typeSize).tell(most, least);
}
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetUnPadMaxMinTmpSize(const tilecalc::library::Platform&, const ge::Shape&, uint32_t, uint32_t& most,
                                  uint32_t& least) {
    most = least = 0;
}
inline uint32_t GetConcatTmpSize(const tilecalc::library::Platform&, uint32_t, uint32_t) { return 0; }
inline void GetClampTmpBufferFactorSize(uint32_t, uint32_t& factor, uint32_t& extraBytes) {
    factor = 1;
    extraBytes = 0;
}
inline void GetMeanTmpBufferFactorSize(uint32_t, uint32_t& factor, uint32_t& extraBytes) {
    factor = 1;
    extraBytes = 0;
}

void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                           uint32_t& least);
void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool typeIsInt, uint32_t typeSize,
                           bool isReuseSource, uint32_t& most, uint32_t& least);
void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                 uint32_t& factor, uint32_t& extraBytes);
void GetBroadCastMaxMinTmpSize(const tilecalc::library::Platform& platform, const ge::Shape& src, const ge::Shape& dst,
                               uint32_t typeSize, bool isReuseSource, uint32_t& most, uint32_t& least);
void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isLastAxis, bool isReuseSource,
                            uint32_t& most, uint32_t& least);
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& most, uint32_t& least);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool isReuseSource, uint32_t& most,
                          uint32_t& least);
void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least);
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                               uint32_t& least);
bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least,
                             bool isBasicBlock = false);
void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least);
void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least);
uint32_t GetSortTmpSize(const tilecalc::library::Platform& platform, uint32_t count, uint32_t typeSize);

#define TILECALC_REDUCE_RANGE(name)                                                                         \
    inline void Get##name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType dtype, ReducePattern pattern, \
                                         bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& most,        \
                                         uint32_t& least) {                                                 \
        tilecalc::library::reduce_range(#name, shape, dtype, pattern, isReuseSource).tell(most, least);     \
    }
TILECALC_REDUCE_RANGE(ReduceAll)
TILECALC_REDUCE_RANGE(ReduceAny)
TILECALC_REDUCE_RANGE(ReduceMax)
TILECALC_REDUCE_RANGE(ReduceMean)
TILECALC_REDUCE_RANGE(ReduceMin)
TILECALC_REDUCE_RANGE(ReduceProd)
TILECALC_REDUCE_RANGE(ReduceSum)
#undef TILECALC_REDUCE_RANGE

// Defines Get<name>MaxTmpSize and Get<name>MinTmpSize.
#define TILECALC_BOUNDS(name, parameters, range)                                               \
    inline uint32_t Get##name##MaxTmpSize parameters { return tilecalc::library::range.most; } \
    inline uint32_t Get##name##MinTmpSize parameters { return tilecalc::library::range.least; }
// clang-format off
TILECALC_BOUNDS(Gelu, (const ge::Shape& shape, uint32_t typeSize), elementwise_range("Gelu", shape, typeSize))
TILECALC_BOUNDS(DropOut, (const ge::Shape& shape, uint32_t typeSize, bool), elementwise_range("DropOut", shape, typeSize))
TILECALC_BOUNDS(SoftMax, (const ge::Shape& shape, uint32_t typeSize, bool), softmax_range(shape, typeSize))
TILECALC_BOUNDS(LogSoftMax, (const ge::Shape& shape, uint32_t typeSize, bool), softmax_range(shape, typeSize))
TILECALC_BOUNDS(SoftMaxGrad, (const ge::Shape& shape, uint32_t typeSize, bool isFront, bool),
                softmax_grad_range(shape, typeSize, isFront))
TILECALC_BOUNDS(SoftMaxFlashV2,
                (const ge::Shape& shape, uint32_t typeSize, uint32_t statSize, bool isUpdate,
                 bool isBasicBlock = false, bool isFlashOutputBrc = false),
                flash_range(shape, typeSize, statSize, isUpdate, isBasicBlock, isFlashOutputBrc))
// clang-format on

#define TILECALC_SELECT_SIZES(name)                                                                      \
    TILECALC_BOUNDS(name,                                                                                \
                    (const ge::Shape& src0, const ge::Shape& src1, uint32_t, const ge::Shape& mask,      \
                     uint32_t maskTypeSize, bool isReuseMask),                                           \
                    select_range(src0, src1, mask, maskTypeSize, isReuseMask))                           \
    inline void Get##name##MaxMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t,         \
                                         const ge::Shape& mask, uint32_t maskTypeSize, bool isReuseMask, \
                                         uint32_t& most, uint32_t& least) {                              \
        tilecalc::library::select_range(src0, src1, mask, maskTypeSize, isReuseMask).tell(most, least);  \
    }
TILECALC_SELECT_SIZES(Select)
TILECALC_SELECT_SIZES(SelectWithBytesMask)
#undef TILECALC_SELECT_SIZES
#undef TILECALC_BOUNDS

template <typename Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t roomBytes, Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::SoftmaxPlan::forward(shape, typeSize).tiling(roomBytes));
}

template <typename Tiling>
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t roomBytes, Tiling& result) {
    const auto plan = tilecalc::library::SoftmaxPlan::forward(shape, typeSize);
    tilecalc::library::assign(result, plan.tiling<tiling::LogSoftMaxTiling>(roomBytes));
}

template <typename Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t roomBytes, Tiling& result,
                           bool isFront = false) {
    const auto plan = tilecalc::library::SoftmaxPlan::gradient(shape, typeSize, isFront);
    tilecalc::library::assign(result, plan.tiling(roomBytes));
}

template <typename Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t statSize, uint32_t roomBytes,
                              Tiling& result, bool /*isUpdate*/, bool isBasicBlock = false,
                              bool isFlashOutputBrc = false) {
    const auto plan = tilecalc::library::SoftmaxPlan::flash(shape, typeSize, statSize, isBasicBlock, isFlashOutputBrc);
    tilecalc::library::assign(result, plan.tiling(roomBytes));
}

inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& given, uint32_t typeSize = 2) {
    return tilecalc::library::is_softmax_basic_block(given.get_srcK(), given.get_tailM(), typeSize);
}
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& given, uint32_t typeSize = 2) {
    return tilecalc::library::is_softmax_basic_block(given.srcK, given.tailM, typeSize);
}

template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t roomBytes, uint32_t typeSize, bool isReuseSource,
                              Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::layer_norm_tiling(shape, roomBytes, typeSize, isReuseSource));
}

// An older spelling.
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t roomBytes, uint32_t typeSize, bool isReuseSource,
                                      optiling::LayerNormTiling& result) {
    GetLayerNormNDTilingInfo(shape, roomBytes, typeSize, isReuseSource, result);
}

template <typename Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t roomBytes, uint32_t typeSize,
                          Tiling& result, bool isBasicBlock = false) {
    tiling::RmsNormTiling plain;
    if (!tilecalc::library::rms_norm_tiling(shape, original, roomBytes, typeSize, isBasicBlock, plain)) return false;
    tilecalc::library::assign(result, plain);
    return true;
}

template <typename Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t, Tiling& result) {
    tilecalc::library::assign(result, {static_cast<uint32_t>(shape.GetDim(0)), static_cast<uint32_t>(shape.GetDim(1)),
                                       static_cast<uint32_t>(original.GetDim(1))});
}

template <typename Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& result) {
    tilecalc::library::assign(result, {static_cast<uint32_t>(shape.GetDim(0)), static_cast<uint32_t>(shape.GetDim(1))});
}

}  // namespace AscendC
