// Comparing into bits, and selecting by them.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace tilecalc {

// A mode that is not written as `{}`, which the form with repeats in the scalar's place may get for its strides.
struct NamedMode {
    NamedMode(AscendC::SELMODE) {}
};

// With no `dst` the bits go to the compare register. With no `src1` the scalar takes its place.
void vector_compare(const char* name, AscendC::CMPMODE mode, Extent extent, const Local* dst, Strided src0,
                    const Strided* src1, uint64_t scalar_bits, Site site);
void vector_select(AscendC::SELMODE mode, Extent extent, Strided dst, Local selector, Strided src0, const Strided* src1,
                   uint64_t scalar_bits, Site site);
// The compare register stands in for one argument. `other` is the selector in the scalar mode, and otherwise src1.
void vector_select_by_register(AscendC::SELMODE mode, int64_t repeats, Strided dst, Strided src0, Strided other,
                               Site site);
void store_compare_register(const Local& dst, Site site);
void load_compare_register(const Local& src, Site site);

}  // namespace tilecalc

#define TILECALC_COMPARE_SCALAR(Name)                                                                            \
    template <typename T, typename U>                                                                            \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode, uint32_t count,      \
              TILECALC_SITE) {                                                                                   \
        const tilecalc::Local bits = dst.operand();                                                              \
        tilecalc::vector_compare(#Name, mode, tilecalc::first(count), &bits, {src.operand()}, nullptr,           \
                                 tilecalc::bits_of(scalar), site);                                               \
    }                                                                                                            \
    template <typename T, typename U, bool isSetMask = true>                                                     \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode, tilecalc::Mask mask, \
              int64_t repeatTime, const UnaryRepeatParams& params, TILECALC_SITE) {                              \
        const tilecalc::Local bits = dst.operand();                                                              \
        tilecalc::vector_compare(#Name, mode, tilecalc::masked<isSetMask>(mask, repeatTime), &bits,              \
                                 TILECALC_STRIDED(src), nullptr, tilecalc::bits_of(scalar), site);               \
    }                                                                                                            \
    TILECALC_SCALAR_MUST_FIT(Name, CMPMODE, const LocalTensor<U>&, const LocalTensor<T>&)

// `dst = a < b` works on the sources' whole length.
#define TILECALC_COMPARISON(symbol, mode)                                                                          \
    template <typename T>                                                                                          \
    __attribute__((always_inline)) inline auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        const tilecalc::Site site = tilecalc::calling_site();                                                      \
        auto run = [a, b, site](const auto& dst) { Compare(dst, a, b, CMPMODE::mode, a.GetSize(), site); };        \
        return tilecalc::PendingCall<decltype(run)>{run};                                                          \
    }

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count, TILECALC_SITE) {
    const tilecalc::Local bits = dst.operand();
    const tilecalc::Strided right{src1.operand()};
    tilecalc::vector_compare("Compare", mode, tilecalc::first(count), &bits, {src0.operand()}, &right, 0, site);
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             tilecalc::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    const tilecalc::Local bits = dst.operand();
    const tilecalc::Strided right = TILECALC_STRIDED(src1);
    tilecalc::vector_compare("Compare", mode, tilecalc::masked<isSetMask>(mask, repeatTime), &bits,
                             TILECALC_STRIDED(src0), &right, 0, site);
}

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, tilecalc::Mask mask,
             const BinaryRepeatParams& params, TILECALC_SITE) {
    const tilecalc::Strided right = TILECALC_STRIDED(src1);
    tilecalc::vector_compare("Compare", mode, tilecalc::masked<isSetMask>(mask, 1), nullptr, TILECALC_STRIDED(src0),
                             &right, 0, site);
}

TILECALC_COMPARE_SCALAR(Compares)
TILECALC_COMPARE_SCALAR(CompareScalar)

TILECALC_COMPARISON(<, LT)
TILECALC_COMPARISON(>, GT)
TILECALC_COMPARISON(<=, LE)
TILECALC_COMPARISON(>=, GE)
TILECALC_COMPARISON(==, EQ)
TILECALC_COMPARISON(!=, NE)

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, TILECALC_SITE) {
    tilecalc::store_compare_register(dst.operand(), site);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, TILECALC_SITE) {
    tilecalc::load_compare_register(src.operand(), site);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, TILECALC_SITE) {
    const tilecalc::Strided other{src1.operand()};
    tilecalc::vector_select(mode, tilecalc::first(count), {dst.operand()}, selMask.operand(), {src0.operand()}, &other,
                            0, site);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1, SELMODE mode,
            uint32_t count, TILECALC_SITE) {
    tilecalc::vector_select(mode, tilecalc::first(count), {dst.operand()}, selMask.operand(), {src0.operand()}, nullptr,
                            tilecalc::bits_of(src1), site);
}

// The forms with a mask always set it, whatever isSetMask says.
template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, tilecalc::Mask mask, int64_t repeatTime,
            const BinaryRepeatParams& params, TILECALC_SITE) {
    const tilecalc::Strided other = TILECALC_STRIDED(src1);
    tilecalc::vector_select(mode, tilecalc::masked(mask, repeatTime), TILECALC_STRIDED(dst), selMask.operand(),
                            TILECALC_STRIDED(src0), &other, 0, site);
}

template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1, SELMODE mode,
            tilecalc::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_select(mode, tilecalc::masked(mask, repeatTime), TILECALC_STRIDED(dst), selMask.operand(),
                            TILECALC_STRIDED(src0), nullptr, tilecalc::bits_of(src1), site);
}

TILECALC_SCALAR_MUST_FIT(Select, tilecalc::NamedMode, const LocalTensor<T>&, const LocalTensor<U>&,
                         const LocalTensor<T>&)

template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int64_t repeatTime,
            const BinaryRepeatParams& params, TILECALC_SITE) {
    static_assert(mode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "Select of two tensors has no scalar mode");
    tilecalc::vector_select_by_register(mode, repeatTime, TILECALC_STRIDED(dst), TILECALC_STRIDED(src0),
                                        TILECALC_STRIDED(src1), site);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, int64_t repeatTime,
            const BinaryRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_select_by_register(SELMODE::VSEL_TENSOR_SCALAR_MODE, repeatTime, TILECALC_STRIDED(dst),
                                        TILECALC_STRIDED(src0), {selMask.operand()}, site);
}

}  // namespace AscendC

#undef TILECALC_COMPARE_SCALAR
#undef TILECALC_COMPARISON
