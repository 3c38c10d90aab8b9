// Calls that compute each lane from the same lane of their sources.
#pragma once

#include "tilecalc/kernel/arch3510/algorithms.h"
#include "tilecalc/kernel/reg/registers.h"
#include "tilecalc/kernel/vector/select.h"

namespace AscendC::Reg {

enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;

    // Cast takes it by value. g++ 12 crashes on a reference to a static member of a class template.
    enum class Bits : uint32_t {};
    constexpr operator Bits() const {
        return static_cast<Bits>(static_cast<uint8_t>(layoutMode) | static_cast<uint8_t>(satMode) << 8 |
                                 static_cast<uint8_t>(mrgMode) << 16 | static_cast<uint8_t>(roundMode) << 24);
    }
};
inline constexpr CastTrait castTrait = {};

#define TILECALC_SPECIFIC_MODE(Name, ...)               \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__                                     \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    };
TILECALC_SPECIFIC_MODE(Exp)
TILECALC_SPECIFIC_MODE(Ln)
TILECALC_SPECIFIC_MODE(Log)
TILECALC_SPECIFIC_MODE(Log2)
TILECALC_SPECIFIC_MODE(Log10)
TILECALC_SPECIFIC_MODE(Div, bool precisionMode = false;)
TILECALC_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef TILECALC_SPECIFIC_MODE

}  // namespace AscendC::Reg

// Each has a rule of this name.
// clang-format off
#define TILECALC_REG_OPERATIONS(X) \
    X(Add) X(Sub) X(Mul) X(Div) X(Max) X(Min) X(And) X(Or) X(Xor) X(Not) X(ShiftLeft) X(ShiftRight) X(Abs) X(Neg) \
    X(Relu) X(Prelu) X(AbsSub) X(Exp) X(Ln) X(Log) X(Log2) X(Log10) X(Sqrt) X(Move) X(MulAddDst) X(MulDstAdd) \
    X(Adds) X(Muls) X(Maxs) X(Mins) X(ShiftLefts) X(ShiftRights) X(LeakyRelu) X(Axpy) X(Duplicate)
// clang-format on

namespace tilecalc::reg {

#define TILECALC_NAME(Name) Name,
enum class Operation : uint8_t { TILECALC_REG_OPERATIONS(TILECALC_NAME) };
#undef TILECALC_NAME

// What a call's template arguments say.
struct Form {
    Operation operation;
    Type type;
    bool merges;
    bool keeps_subnormals;
};

template <typename Mode>
constexpr bool keeps_subnormals_in(const Mode& mode) {
    if constexpr (std::is_same_v<Mode, AscendC::Reg::SqrtSpecificMode>) {
        if (mode.precisionMode) return true;
    }
    return keeps_subnormals(mode.algo);
}

constexpr Form form_of(Operation operation, Type type, AscendC::Reg::MaskMergeMode mode) {
    return {operation, type, mode == AscendC::Reg::MaskMergeMode::MERGING, false};
}

template <typename Mode>
constexpr Form form_of(Operation operation, Type type, const Mode* mode) {
    return {operation, type, mode->mrgMode == AscendC::Reg::MaskMergeMode::MERGING, keeps_subnormals_in(*mode)};
}

// A call with one source has no `src1`.
void compute(Form form, Register* dst, const Register* src0, const Register* src1, const Mask& mask,
             Site site) noexcept;
// Duplicate has no `src`, and may have no mask. The scalar has the registers' dtype.
void compute_with_scalar(Form form, Register* dst, const Register* src, uint64_t bits, const Mask* mask,
                         Site site) noexcept;
void duplicate_lane(Form form, bool is_last, Register* dst, const Register* src, const Mask& mask, Site site) noexcept;
void count_up(Type type, bool is_reversed, Register* dst, uint64_t bits, Site site) noexcept;
void complex_size(Type result, Type source, Register* dst, const Register* src, const Mask& mask, Site site) noexcept;
void exp_of_difference(Type source, int place, Register& dst, const Register& src0, const Register& src1,
                       const Mask& mask, Site site) noexcept;
void multiply_long(Type type, Register& low, Register& high, const Register& src0, const Register& src1,
                   const Mask& mask, Site site) noexcept;
void add_with_carry(Type type, bool subtracts, Mask& carry, Register& dst, const Register& src0, const Register& src1,
                    const Mask* carry_in, const Mask& mask, Site site) noexcept;

// Without `src1` it compares with the scalar.
void compare(Type type, AscendC::CMPMODE mode, Mask& dst, const Register* src0, const Register* src1, uint64_t bits,
             const Mask& mask, Site site) noexcept;
void select(Type type, Register* dst, const Register* src0, const Register* src1, const Mask& mask, Site site) noexcept;

void cast(Type result, Type source, AscendC::Reg::CastTrait::Bits bits, Register* dst, const Register* src,
          const Mask& mask, Site site) noexcept;
void truncate(Type type, AscendC::RoundMode mode, Register& dst, const Register& src, const Mask& mask,
              Site site) noexcept;
void multiply_and_cast(int place, Register& dst, const Register& src, float factor, const Mask& mask,
                       Site site) noexcept;

template <typename U, typename Scalar>
TILECALC_REG uint64_t bits_in(Scalar value) {
    return bits_of(static_cast<typename U::ActualT>(value));
}

}  // namespace tilecalc::reg

#define TILECALC_FORM(Name, U) \
    constexpr auto form = tilecalc::reg::form_of(tilecalc::reg::Operation::Name, tilecalc::reg::kTypeOf<U>, mode)
#define TILECALC_ZEROING MaskMergeMode mode = MaskMergeMode::ZEROING

#define TILECALC_REG_BINARY(Name, operation)                                                                     \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U, TILECALC_IS_REGISTER(U)> \
    TILECALC_REG void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, TILECALC_SITE) {  \
        TILECALC_FORM(operation, U);                                                                             \
        tilecalc::reg::compute(form, dstReg.reg, srcReg0.reg, srcReg1.reg, mask, site);                          \
    }
#define TILECALC_REG_UNARY(Name, operation, usual)                                                             \
    template <typename T = DefaultType, auto mode = MaskMergeMode::usual, typename U, TILECALC_IS_REGISTER(U)> \
    TILECALC_REG void Name(U& dstReg, const U& srcReg, const MaskReg& mask, TILECALC_SITE) {                   \
        TILECALC_FORM(operation, U);                                                                           \
        tilecalc::reg::compute(form, dstReg.reg, srcReg.reg, nullptr, mask, site);                             \
    }
#define TILECALC_REG_SCALAR(Name)                                                                                \
    template <typename T = DefaultType, typename U, TILECALC_ZEROING, typename S, TILECALC_IS_REGISTER(S)>       \
    TILECALC_REG void Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask, TILECALC_SITE) {      \
        TILECALC_FORM(Name, S);                                                                                  \
        tilecalc::reg::compute_with_scalar(form, dstReg.reg, srcReg.reg, tilecalc::reg::bits_in<S>(scalarValue), \
                                           &mask, site);                                                         \
    }
#define TILECALC_REG_SHIFT(Name)                                                                                \
    template <typename T = DefaultType, typename U = DefaultType, TILECALC_ZEROING, typename S, typename V,     \
              TILECALC_IS_REGISTER(V)>                                                                          \
    TILECALC_REG void Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask, TILECALC_SITE) { \
        TILECALC_FORM(Name, S);                                                                                 \
        tilecalc::reg::compute(form, dstReg.reg, srcReg0.reg, srcReg1.reg, mask, site);                         \
    }
#define TILECALC_REG_CARRY(Name, subtracts)                                                                       \
    template <typename T = DefaultType, typename U>                                                               \
    TILECALC_REG void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask,    \
                           TILECALC_SITE) {                                                                       \
        tilecalc::reg::add_with_carry(tilecalc::reg::kTypeOf<U>, subtracts, carry, dstReg.reg[0], srcReg0.reg[0], \
                                      srcReg1.reg[0], nullptr, mask, site);                                       \
    }
#define TILECALC_REG_CARRIES(Name, subtracts)                                                                      \
    template <typename T = DefaultType, typename U>                                                                \
    TILECALC_REG void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc, \
                           const MaskReg& mask, TILECALC_SITE) {                                                   \
        tilecalc::reg::add_with_carry(tilecalc::reg::kTypeOf<U>, subtracts, carry, dstReg.reg[0], srcReg0.reg[0],  \
                                      srcReg1.reg[0], &carrySrc, mask, site);                                      \
    }
#define TILECALC_REG_EXP_SUB(Name)                                                                              \
    template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,           \
              TILECALC_ZEROING, typename S, typename V>                                                         \
    TILECALC_REG void Name(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask, TILECALC_SITE) { \
        tilecalc::reg::exp_of_difference(tilecalc::reg::kTypeOf<V>, layout == RegLayout::ONE, dstReg.reg[0],    \
                                         srcReg0.reg[0], srcReg1.reg[0], mask, site);                           \
    }
#define TILECALC_REG_MULS_CAST(Name)                                                                                 \
    template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO> \
    TILECALC_REG void Name(RegTensor<half>& dstReg, const RegTensor<float>& srcReg, T2 scalarValue,                  \
                           const MaskReg& mask, TILECALC_SITE) {                                                     \
        tilecalc::reg::multiply_and_cast(layout == RegLayout::ONE, dstReg.reg[0], srcReg.reg[0], scalarValue, mask,  \
                                         site);                                                                      \
    }
#define TILECALC_REG_COMPARE_SCALAR(Name)                                                                      \
    template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>                    \
    TILECALC_REG void Name(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask, TILECALC_SITE) { \
        tilecalc::reg::compare(tilecalc::reg::kTypeOf<U>, mode, dst, srcReg.reg, nullptr,                      \
                               tilecalc::reg::bits_in<U>(scalarValue), mask, site);                            \
    }
#define TILECALC_REG_MOVE(Name)                                              \
    TILECALC_REG_UNARY(Name, Move, MERGING)                                  \
    template <typename T = DefaultType, typename U, TILECALC_IS_REGISTER(U)> \
    TILECALC_REG void Name(U& dstReg, const U& srcReg) {                     \
        dstReg = srcReg;                                                     \
    }

namespace AscendC::Reg {

TILECALC_REG_BINARY(Add, Add)
TILECALC_REG_BINARY(Sub, Sub)
TILECALC_REG_BINARY(Mul, Mul)
TILECALC_REG_BINARY(Div, Div)
TILECALC_REG_BINARY(Max, Max)
TILECALC_REG_BINARY(Min, Min)
TILECALC_REG_BINARY(And, And)
TILECALC_REG_BINARY(Or, Or)
TILECALC_REG_BINARY(Xor, Xor)
TILECALC_REG_BINARY(Prelu, Prelu)
TILECALC_REG_BINARY(AbsSub, AbsSub)
TILECALC_REG_BINARY(FusedAbsSub, AbsSub)
TILECALC_REG_BINARY(MulAddDst, MulAddDst)
TILECALC_REG_BINARY(Mula, MulAddDst)
TILECALC_REG_BINARY(MulDstAdd, MulDstAdd)
TILECALC_REG_BINARY(FusedMulDstAdd, MulDstAdd)
TILECALC_REG_UNARY(Not, Not, ZEROING)
TILECALC_REG_UNARY(Abs, Abs, ZEROING)
TILECALC_REG_UNARY(Neg, Neg, ZEROING)
TILECALC_REG_UNARY(Relu, Relu, ZEROING)
TILECALC_REG_UNARY(Exp, Exp, ZEROING)
TILECALC_REG_UNARY(Ln, Ln, ZEROING)
TILECALC_REG_UNARY(Log, Log, ZEROING)
TILECALC_REG_UNARY(Log2, Log2, ZEROING)
TILECALC_REG_UNARY(Log10, Log10, ZEROING)
TILECALC_REG_UNARY(Sqrt, Sqrt, ZEROING)
TILECALC_REG_MOVE(Move)
TILECALC_REG_MOVE(Copy)
TILECALC_REG_SCALAR(Adds)
TILECALC_REG_SCALAR(Muls)
TILECALC_REG_SCALAR(Maxs)
TILECALC_REG_SCALAR(Mins)
TILECALC_REG_SCALAR(ShiftLefts)
TILECALC_REG_SCALAR(ShiftRights)
TILECALC_REG_SCALAR(LeakyRelu)
TILECALC_REG_SCALAR(Axpy)
TILECALC_REG_SHIFT(ShiftLeft)
TILECALC_REG_SHIFT(ShiftRight)
TILECALC_REG_CARRY(Add, false)
TILECALC_REG_CARRY(AddCarryOut, false)
TILECALC_REG_CARRY(Sub, true)
TILECALC_REG_CARRY(SubCarryOut, true)
TILECALC_REG_CARRIES(AddC, false)
TILECALC_REG_CARRIES(AddCarryOuts, false)
TILECALC_REG_CARRIES(SubC, true)
TILECALC_REG_CARRIES(SubCarryOuts, true)
TILECALC_REG_EXP_SUB(ExpSub)
TILECALC_REG_EXP_SUB(FusedExpSub)
TILECALC_REG_MULS_CAST(MulsCast)
TILECALC_REG_MULS_CAST(FusedMulsCast)
TILECALC_REG_COMPARE_SCALAR(Compares)
TILECALC_REG_COMPARE_SCALAR(CompareScalar)

template <typename T = DefaultType, typename U = DefaultType, TILECALC_ZEROING, typename S, typename V,
          std::enable_if_t<sizeof(typename V::ActualT) == 2 * sizeof(typename S::ActualT), int> = 0>
TILECALC_REG void Abs(S& dstReg, const V& srcReg, const MaskReg& mask, TILECALC_SITE) {
    using tilecalc::reg::kTypeOf;
    tilecalc::reg::complex_size(kTypeOf<S>, kTypeOf<V>, dstReg.reg, srcReg.reg, mask, site);
}

template <typename T = DefaultType, typename U>
TILECALC_REG void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask, TILECALC_SITE) {
    tilecalc::reg::multiply_long(tilecalc::reg::kTypeOf<U>, dstReg0.reg[0], dstReg1.reg[0], srcReg0.reg[0],
                                 srcReg1.reg[0], mask, site);
}

template <typename T = DefaultType, typename U, typename S, TILECALC_IS_REGISTER(S)>
TILECALC_REG void Duplicate(S& dstReg, U scalarValue, TILECALC_SITE) {
    constexpr auto mode = MaskMergeMode::ZEROING;
    TILECALC_FORM(Duplicate, S);
    tilecalc::reg::compute_with_scalar(form, dstReg.reg, nullptr, tilecalc::reg::bits_in<S>(scalarValue), nullptr,
                                       site);
}

template <typename T = DefaultType, TILECALC_ZEROING, typename U, typename S, TILECALC_IS_REGISTER(S),
          std::enable_if_t<!std::is_same_v<U, S>, int> = 0>
TILECALC_REG void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask, TILECALC_SITE) {
    TILECALC_FORM(Duplicate, S);
    tilecalc::reg::compute_with_scalar(form, dstReg.reg, nullptr, tilecalc::reg::bits_in<S>(scalarValue), &mask, site);
}

template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, TILECALC_ZEROING, typename S,
          TILECALC_IS_REGISTER(S)>
TILECALC_REG void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask, TILECALC_SITE) {
    TILECALC_FORM(Duplicate, S);
    tilecalc::reg::duplicate_lane(form, pos == HighLowPart::HIGHEST, dstReg.reg, srcReg.reg, mask, site);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S,
          TILECALC_IS_REGISTER(S)>
TILECALC_REG void Arange(S& dstReg, U scalarValue, TILECALC_SITE) {
    tilecalc::reg::count_up(tilecalc::reg::kTypeOf<S>, order == IndexOrder::DECREASE_ORDER, dstReg.reg,
                            tilecalc::reg::bits_in<S>(scalarValue), site);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
TILECALC_REG void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask, TILECALC_SITE) {
    tilecalc::reg::compare(tilecalc::reg::kTypeOf<U>, mode, dst, srcReg0.reg, srcReg1.reg, 0, mask, site);
}

template <typename T = DefaultType, typename U, TILECALC_IS_REGISTER(U)>
TILECALC_REG void Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, TILECALC_SITE) {
    tilecalc::reg::select(tilecalc::reg::kTypeOf<U>, dstReg.reg, srcReg0.reg, srcReg1.reg, mask, site);
}

template <typename T = DefaultType, typename U = DefaultType, CastTrait::Bits trait = castTrait, typename S, typename V,
          TILECALC_IS_REGISTER(S)>
TILECALC_REG void Cast(S& dstReg, const V& srcReg, const MaskReg& mask, TILECALC_SITE) {
    using tilecalc::reg::kTypeOf;
    tilecalc::reg::cast(kTypeOf<S>, kTypeOf<V>, trait, dstReg.reg, srcReg.reg, mask, site);
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE, TILECALC_ZEROING, typename S,
          TILECALC_IS_REGISTER(S)>
TILECALC_REG void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask, TILECALC_SITE) {
    tilecalc::reg::truncate(tilecalc::reg::kTypeOf<S>, roundMode, dstReg.reg[0], srcReg.reg[0], mask, site);
}

}  // namespace AscendC::Reg
