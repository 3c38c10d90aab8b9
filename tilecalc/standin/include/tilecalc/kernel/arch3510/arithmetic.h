// The elementwise calls that are new on arch 3510, and the new forms of the others.
#pragma once

#include "tilecalc/kernel/arch3510/algorithms.h"
#include "tilecalc/kernel/vector/arithmetic.h"
#include "tilecalc/kernel/vector/fill.h"
#include "tilecalc/kernel/vector/select.h"

namespace AscendC {

using BinaryDefaultType = void;

// Of two tensors, it says which one stands for its first element.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};

}  // namespace AscendC

namespace tilecalc {

struct Variation {
    bool keeps_subnormals = false;
    bool scalar_is_first = false;
};

// With no `src1`, the scalar takes its place.
void vector_arithmetic(const char* name, Arithmetic operation, Variation variation, Extent extent, Strided dst,
                       Strided src0, const Strided* src1, uint64_t scalar_bits, Site site);
void vector_multiply_long(Local low, Local high, Local src0, Local src1, uint32_t count, Site site);
void vector_multiply_to_half(uint32_t count, Local dst, Local src, uint64_t scalar_bits, Site site);
void vector_truncate(AscendC::RoundMode mode, uint32_t count, Local dst, Local src, Site site);
// The vector pipe reads a tensor's first element.
uint64_t vector_read_scalar(const char* name, Local tensor, Site site);

template <typename T>
inline constexpr bool kIsTensor = false;
template <typename T>
inline constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

// The sources of a call that takes its scalar on either side, as a number or as a tensor's first element.
struct WithScalar {
    Local tensor;
    uint64_t scalar_bits;
    bool scalar_is_first;
};

template <typename T, typename Scalar>
WithScalar tensor_with(const char* name, const AscendC::LocalTensor<T>& tensor, const Scalar& scalar,
                       bool scalar_is_first, Site site) {
    if constexpr (kIsTensor<Scalar>) {
        return {tensor.operand(), vector_read_scalar(name, scalar.operand(), site), scalar_is_first};
    } else {
        return {tensor.operand(), bits_of(static_cast<T>(scalar)), scalar_is_first};
    }
}

template <int kScalarTensor, typename A, typename B>
WithScalar with_scalar(const char* name, const A& first, const B& second, Site site) {
    static_assert(kIsTensor<A> || kIsTensor<B>, "one of the sources must be a tensor");
    if constexpr (!kIsTensor<A> || (kIsTensor<B> && kScalarTensor == 0)) {
        return tensor_with(name, second, first, true, site);
    } else {
        return tensor_with(name, first, second, false, site);
    }
}

constexpr AscendC::CMPMODE mirrored(AscendC::CMPMODE mode) {
    using Mode = AscendC::CMPMODE;
    return mode == Mode::LT   ? Mode::GT
           : mode == Mode::GT ? Mode::LT
           : mode == Mode::LE ? Mode::GE
           : mode == Mode::GE ? Mode::LE
                              : mode;
}

inline void compare_with(WithScalar sources, AscendC::CMPMODE mode, Extent extent, Local dst, int32_t block_stride,
                         int32_t repeat_stride, Site site) {
    vector_compare("Compares", sources.scalar_is_first ? mirrored(mode) : mode, extent, &dst,
                   {sources.tensor, block_stride, repeat_stride}, nullptr, sources.scalar_bits, site);
}

void vector_select_scalar(bool scalar_is_first, Extent extent, Strided dst, Local selector, Strided src,
                          uint64_t scalar_bits, Site site);

}  // namespace tilecalc

#define TILECALC_UNARY_WITH_CONFIG(Name)                                                                         \
    template <typename T, Name##Algo algo>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, TILECALC_SITE) {              \
        tilecalc::vector_arithmetic(#Name, tilecalc::Arithmetic::Name, {tilecalc::keeps_subnormals(algo)},       \
                                    tilecalc::first(count), {dst.operand()}, {src.operand()}, nullptr, 0, site); \
    }                                                                                                            \
    template <typename T, bool isSetMask, Name##Algo algo>                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilecalc::Mask mask, int64_t repeatTime,     \
              const UnaryRepeatParams& params, TILECALC_SITE) {                                                  \
        tilecalc::vector_arithmetic(#Name, tilecalc::Arithmetic::Name, {tilecalc::keeps_subnormals(algo)},       \
                                    tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst),        \
                                    TILECALC_STRIDED(src), nullptr, 0, site);                                    \
    }

#define TILECALC_EITHER_SIDE(Name, operation)                                                                          \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              typename T, typename A, typename B>                                                                      \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, int32_t count, TILECALC_SITE) {                 \
        const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>(#Name, src0, src1, site);                 \
        tilecalc::vector_arithmetic(#Name, tilecalc::Arithmetic::operation, {false, sources.scalar_is_first},          \
                                    tilecalc::first(count), {dst.operand()}, {sources.tensor}, nullptr,                \
                                    sources.scalar_bits, site);                                                        \
    }                                                                                                                  \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              typename T, typename A, typename B>                                                                      \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, tilecalc::Mask mask, int64_t repeatTime,        \
              const UnaryRepeatParams& params, TILECALC_SITE) {                                                        \
        const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>(#Name, src0, src1, site);                 \
        tilecalc::vector_arithmetic(#Name, tilecalc::Arithmetic::operation, {false, sources.scalar_is_first},          \
                                    tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst),              \
                                    {sources.tensor, params.srcBlkStride, params.srcRepStride}, nullptr,               \
                                    sources.scalar_bits, site);                                                        \
    }

// The last arguments are the template parameters: T for the destination, and whatever the sources name.
#define TILECALC_COUNTED_BINARY(Name, operation, First, Second, ...)                                             \
    template <__VA_ARGS__>                                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<First>& src0, const LocalTensor<Second>& src1,        \
              int32_t count, TILECALC_SITE) {                                                                    \
        tilecalc::vector_binary(#Name, tilecalc::Arithmetic::operation, tilecalc::first(count), {dst.operand()}, \
                                {src0.operand()}, {src1.operand()}, site);                                       \
    }

#define TILECALC_MULS_CAST(Name)                                                                            \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType,                                   \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename A, typename B>       \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count, TILECALC_SITE) {     \
        const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>("MulsCast", src0, src1, site); \
        tilecalc::vector_multiply_to_half(count, dst.operand(), sources.tensor, sources.scalar_bits, site); \
    }

#define TILECALC_COMPARE_EITHER_SIDE(Name)                                                                            \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,                      \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename A, typename B>                 \
    void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode, uint32_t count, TILECALC_SITE) { \
        tilecalc::compare_with(tilecalc::with_scalar<config.scalarTensorIndex>(#Name, src0, src1, site), mode,        \
                               tilecalc::first(count), dst.operand(), 1, tilecalc::Strided::kDense, site);            \
    }                                                                                                                 \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,                      \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename A, typename B>                 \
    void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode, tilecalc::Mask mask,             \
              int64_t repeatTime, const UnaryRepeatParams& params, TILECALC_SITE) {                                   \
        tilecalc::compare_with(tilecalc::with_scalar<config.scalarTensorIndex>(#Name, src0, src1, site), mode,        \
                               tilecalc::masked<isSetMask>(mask, repeatTime), dst.operand(), params.srcBlkStride,     \
                               params.srcRepStride, site);                                                            \
    }

namespace AscendC {

TILECALC_UNARY_WITH_CONFIG(Exp)
TILECALC_UNARY_WITH_CONFIG(Ln)
TILECALC_UNARY_WITH_CONFIG(Sqrt)
TILECALC_UNARY_WITH_CONFIG(Rsqrt)
TILECALC_UNARY_WITH_CONFIG(Reciprocal)

template <typename T, DivAlgo algo>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count,
         TILECALC_SITE) {
    const tilecalc::Strided divisor{src1.operand()};
    tilecalc::vector_arithmetic("Div", tilecalc::Arithmetic::Div, {tilecalc::keeps_subnormals(algo)},
                                tilecalc::first(count), {dst.operand()}, {src0.operand()}, &divisor, 0, site);
}

template <typename T, bool isSetMask, DivAlgo algo>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, tilecalc::Mask mask,
         int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    const tilecalc::Strided divisor = TILECALC_STRIDED(src1);
    tilecalc::vector_arithmetic("Div", tilecalc::Arithmetic::Div, {tilecalc::keeps_subnormals(algo)},
                                tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst),
                                TILECALC_STRIDED(src0), &divisor, 0, site);
}

TILECALC_EITHER_SIDE(Adds, Add)
TILECALC_EITHER_SIDE(Subs, Sub)
TILECALC_EITHER_SIDE(Muls, Mul)
TILECALC_EITHER_SIDE(Divs, Div)
TILECALC_EITHER_SIDE(Maxs, Max)
TILECALC_EITHER_SIDE(Mins, Min)
TILECALC_EITHER_SIDE(Ands, And)
TILECALC_EITHER_SIDE(Ors, Or)

TILECALC_COUNTED_BINARY(Prelu, LeakyRelu, T, T, typename T)
TILECALC_COUNTED_BINARY(AbsSub, AbsSub, T, T, typename T)
TILECALC_COUNTED_BINARY(FusedAbsSub, AbsSub, T, T, typename T)
TILECALC_COUNTED_BINARY(ExpSub, ExpSub, U, U, typename T, typename U)
TILECALC_COUNTED_BINARY(FusedExpSub, ExpSub, U, U, typename T, typename U)
TILECALC_COUNTED_BINARY(ShiftLeft, ShiftLeft, T, U, typename T, typename U,
                        std::enable_if_t<sizeof(T) == sizeof(U), int> = 0)
TILECALC_COUNTED_BINARY(ShiftRight, ShiftRight, T, U, typename T, typename U,
                        std::enable_if_t<sizeof(T) == sizeof(U), int> = 0)

TILECALC_MULS_CAST(MulsCast)
TILECALC_MULS_CAST(FusedMulsCast)
TILECALC_COMPARE_EITHER_SIDE(Compares)
TILECALC_COMPARE_EITHER_SIDE(CompareScalar)

template <typename T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_unary("Neg", tilecalc::Arithmetic::Neg, tilecalc::first(count), {dst.operand()}, {src.operand()},
                           0, site);
}

// Of complex numbers.
template <typename T, typename U, std::enable_if_t<std::is_same_v<T, typename U::EleType>, int> = 0>
void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count, TILECALC_SITE) {
    tilecalc::vector_unary("Abs", tilecalc::Arithmetic::Abs, tilecalc::first(count), {dst.operand()}, {src.operand()},
                           0, site);
}

template <typename T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_multiply_long(dst0.operand(), dst1.operand(), src0.operand(), src1.operand(), count, site);
}

template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_truncate(mode, count, dst.operand(), src.operand(), site);
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, TILECALC_SITE) {
    tilecalc::vector_fill(tilecalc::first(count), {dst.operand()},
                          tilecalc::vector_read_scalar("Duplicate", src.operand(), site), site);
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_copy(tilecalc::first(count), {dst.operand()}, {src.operand()}, site);
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U, typename A, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1, SELMODE,
            uint32_t count, TILECALC_SITE) {
    const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>("Select", src0, src1, site);
    tilecalc::vector_select_scalar(sources.scalar_is_first, tilecalc::first(count), {dst.operand()}, selMask.operand(),
                                   {sources.tensor}, sources.scalar_bits, site);
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U, typename A, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0, const B& src1, SELMODE,
            tilecalc::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    const auto sources = tilecalc::with_scalar<config.scalarTensorIndex>("Select", src0, src1, site);
    const tilecalc::Strided src = sources.scalar_is_first
                                      ? tilecalc::Strided{sources.tensor, params.src1BlkStride, params.src1RepStride}
                                      : tilecalc::Strided{sources.tensor, params.src0BlkStride, params.src0RepStride};
    tilecalc::vector_select_scalar(sources.scalar_is_first, tilecalc::masked<isSetMask>(mask, repeatTime),
                                   TILECALC_STRIDED(dst), selMask.operand(), src, sources.scalar_bits, site);
}

}  // namespace AscendC

#undef TILECALC_UNARY_WITH_CONFIG
#undef TILECALC_EITHER_SIDE
#undef TILECALC_COUNTED_BINARY
#undef TILECALC_MULS_CAST
#undef TILECALC_COMPARE_EITHER_SIDE
