// Calls that compute each element from the same element of their sources.
#pragma once

#include "tilecalc/kernel/addressable.h"
#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

// Where a call has a scalar, it takes the second source's place.
enum class Arithmetic : uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    And,
    Or,
    ExclusiveOr,
    Not,
    ShiftLeft,
    ShiftRight,
    ShiftRightRounded,
    Abs,
    Relu,
    LeakyRelu,
    Exp,
    Ln,
    Sqrt,
    Rsqrt,
    Reciprocal,
    AddRelu,
    SubRelu,
    Neg,
    LogBase2,
    LogBase10,
    AbsSub,
    ExpSub,
    // The upper half of a product of 32-bit integers.
    MulHigh,
    // These read the destination too.
    MulAddDst,
    FusedMulAdd,
    MulAddRelu
};

void vector_binary(const char* name, Arithmetic operation, Extent extent, Strided dst, Strided src0, Strided src1,
                   Site site);
// The scalar has the source's dtype.
void vector_unary(const char* name, Arithmetic operation, Extent extent, Strided dst, Strided src, uint64_t scalar_bits,
                  Site site);

}  // namespace tilecalc

// The last arguments are the template parameters: T for the destination, and whatever `Source` names.
#define TILECALC_BINARY_OF(Name, operation, Source, ...)                                                               \
    template <__VA_ARGS__>                                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,             \
              int32_t count, TILECALC_SITE) {                                                                          \
        tilecalc::vector_binary(#Name, tilecalc::Arithmetic::operation, tilecalc::first(count), {dst.operand()},       \
                                {src0.operand()}, {src1.operand()}, site);                                             \
    }                                                                                                                  \
    template <__VA_ARGS__, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,             \
              tilecalc::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {              \
        tilecalc::vector_binary(#Name, tilecalc::Arithmetic::operation, tilecalc::masked<isSetMask>(mask, repeatTime), \
                                TILECALC_STRIDED(dst), TILECALC_STRIDED(src0), TILECALC_STRIDED(src1), site);          \
    }                                                                                                                  \
    TILECALC_ADDRESSABLE(Name)
#define TILECALC_BINARY(Name, operation) TILECALC_BINARY_OF(Name, operation, T, typename T)
#define TILECALC_CONVERTING_BINARY(Name, operation) TILECALC_BINARY_OF(Name, operation, U, typename T, typename U)

#define TILECALC_UNARY(Name)                                                                                     \
    template <typename T>                                                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, TILECALC_SITE) {              \
        tilecalc::vector_unary(#Name, tilecalc::Arithmetic::Name, tilecalc::first(count), {dst.operand()},       \
                               {src.operand()}, 0, site);                                                        \
    }                                                                                                            \
    template <typename T, bool isSetMask = true>                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilecalc::Mask mask, int64_t repeatTime,     \
              const UnaryRepeatParams& params, TILECALC_SITE) {                                                  \
        tilecalc::vector_unary(#Name, tilecalc::Arithmetic::Name, tilecalc::masked<isSetMask>(mask, repeatTime), \
                               TILECALC_STRIDED(dst), TILECALC_STRIDED(src), 0, site);                           \
    }                                                                                                            \
    TILECALC_ADDRESSABLE(Name)

#define TILECALC_SCALAR_FORMS(Name, operation, Source, ...)                                                           \
    template <__VA_ARGS__, bool isSetMask = true>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, Source scalar, int32_t count,                \
              TILECALC_SITE) {                                                                                        \
        tilecalc::vector_unary(#Name, tilecalc::Arithmetic::operation, tilecalc::first_or_kept<isSetMask>(count),     \
                               {dst.operand()}, {src.operand()}, tilecalc::bits_of(scalar), site);                    \
    }                                                                                                                 \
    template <__VA_ARGS__, bool isSetMask = true>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, Source scalar, tilecalc::Mask mask,          \
              int64_t repeatTime, const UnaryRepeatParams& params, TILECALC_SITE) {                                   \
        tilecalc::vector_unary(#Name, tilecalc::Arithmetic::operation, tilecalc::masked<isSetMask>(mask, repeatTime), \
                               TILECALC_STRIDED(dst), TILECALC_STRIDED(src), tilecalc::bits_of(scalar), site);        \
    }
#define TILECALC_WITH_SCALAR_OF(Name, operation, Source, ...)                                       \
    TILECALC_SCALAR_FORMS(Name, operation, Source, __VA_ARGS__)                                     \
    TILECALC_SCALAR_MUST_FIT(Name, tilecalc::Ignored, const LocalTensor<U>&, const LocalTensor<T>&) \
    TILECALC_ADDRESSABLE(Name)
// The second set is for kernels that name the scalar's type too, as in Adds<float, float>.
#define TILECALC_WITH_SCALAR(Name, operation)               \
    TILECALC_WITH_SCALAR_OF(Name, operation, T, typename T) \
    TILECALC_SCALAR_FORMS(Name, operation, T, typename T, typename Scalar)

// `dst = a + b` works on the destination's whole length.
#define TILECALC_OPERATOR(symbol, Name, factor)                                                                    \
    template <typename T>                                                                                          \
    __attribute__((always_inline)) inline auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        const tilecalc::Site site = tilecalc::calling_site();                                                      \
        auto run = [a, b, site](const LocalTensor<T>& dst) { Name(dst, a, b, dst.GetSize() * (factor), site); };   \
        return tilecalc::PendingCall<decltype(run)>{run};                                                          \
    }

namespace AscendC {

TILECALC_BINARY(Add, Add)
TILECALC_BINARY(Sub, Sub)
TILECALC_BINARY(Mul, Mul)
TILECALC_BINARY(Div, Div)
TILECALC_BINARY(Max, Max)
TILECALC_BINARY(Min, Min)
TILECALC_BINARY(And, And)
TILECALC_BINARY(Or, Or)
TILECALC_BINARY(AddRelu, AddRelu)
TILECALC_BINARY(SubRelu, SubRelu)
TILECALC_BINARY(FusedMulAdd, FusedMulAdd)
TILECALC_BINARY(MulAddRelu, MulAddRelu)
TILECALC_BINARY(FusedMulAddRelu, MulAddRelu)
TILECALC_CONVERTING_BINARY(MulAddDst, MulAddDst)
TILECALC_CONVERTING_BINARY(MulCast, Mul)
TILECALC_CONVERTING_BINARY(AddReluCast, AddRelu)
TILECALC_CONVERTING_BINARY(SubReluCast, SubRelu)

TILECALC_UNARY(Abs)
TILECALC_UNARY(Relu)
TILECALC_UNARY(Exp)
TILECALC_UNARY(Ln)
TILECALC_UNARY(Sqrt)
TILECALC_UNARY(Rsqrt)
TILECALC_UNARY(Reciprocal)
TILECALC_UNARY(Not)

TILECALC_WITH_SCALAR(Adds, Add)
TILECALC_WITH_SCALAR(Muls, Mul)
TILECALC_WITH_SCALAR(Maxs, Max)
TILECALC_WITH_SCALAR(Mins, Min)
TILECALC_WITH_SCALAR(LeakyRelu, LeakyRelu)
TILECALC_WITH_SCALAR(ShiftLeft, ShiftLeft)
TILECALC_WITH_SCALAR(ShiftRight, ShiftRight)
TILECALC_WITH_SCALAR_OF(Axpy, MulAddDst, U, typename T, typename U)

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, T scalar, tilecalc::Mask mask, int64_t repeatTime,
                const UnaryRepeatParams& params, bool roundEn, TILECALC_SITE) {
    tilecalc::vector_unary("ShiftRight",
                           roundEn ? tilecalc::Arithmetic::ShiftRightRounded : tilecalc::Arithmetic::ShiftRight,
                           tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst), TILECALC_STRIDED(src),
                           tilecalc::bits_of(scalar), site);
}

template <typename T, typename Scalar, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, T scalar, tilecalc::Mask mask, int64_t repeatTime,
                const UnaryRepeatParams& params, bool roundEn, TILECALC_SITE) {
    ShiftRight<T, isSetMask>(dst, src, scalar, mask, repeatTime, params, roundEn, site);
}

TILECALC_OPERATOR(+, Add, 1)
TILECALC_OPERATOR(-, Sub, 1)
TILECALC_OPERATOR(*, Mul, 1)
TILECALC_OPERATOR(/, Div, 1)
TILECALC_OPERATOR(&, And, sizeof(T) == 4 && tilecalc::kLogicCounts16BitLanes ? 2 : 1)
TILECALC_OPERATOR(|, Or, sizeof(T) == 4 && tilecalc::kLogicCounts16BitLanes ? 2 : 1)

}  // namespace AscendC

#undef TILECALC_BINARY_OF
#undef TILECALC_BINARY
#undef TILECALC_CONVERTING_BINARY
#undef TILECALC_UNARY
#undef TILECALC_SCALAR_FORMS
#undef TILECALC_WITH_SCALAR_OF
#undef TILECALC_WITH_SCALAR
#undef TILECALC_OPERATOR
