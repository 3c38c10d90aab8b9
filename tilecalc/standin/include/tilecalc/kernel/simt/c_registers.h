// The plain forms of the C API's commonest calls on registers, for a kernel that has SIMT code.
#pragma once

#include "kernel_operator.h"
#include "tilecalc/kernel/simt/runtime.h"

using vector_float = vector_f32;
using vector_half = vector_f16;
using vector_int32_t = vector_s32;
using vector_uint32_t = vector_u32;

namespace tilecalc::reg {

template <typename T>
TILECALC_SIMT AscendC::Reg::RegTensor<T>& as_tensor(RegisterOf<T>& given) {
    return reinterpret_cast<AscendC::Reg::RegTensor<T>&>(given);
}

}  // namespace tilecalc::reg

TILECALC_SIMT vector_bool asc_update_mask_b16(uint32_t& count) { return AscendC::Reg::UpdateMask<uint16_t>(count); }
TILECALC_SIMT vector_bool asc_update_mask_b32(uint32_t& count) { return AscendC::Reg::UpdateMask<uint32_t>(count); }

template <typename T>
TILECALC_SIMT void asc_loadalign(tilecalc::reg::RegisterOf<T>& dst, T* src, TILECALC_SITE) {
    AscendC::Reg::LoadAlign(as_tensor(dst), src, {}, site);
}

template <typename T>
TILECALC_SIMT void asc_storealign(T* dst, tilecalc::reg::RegisterOf<T>& src, const vector_bool& mask, TILECALC_SITE) {
    AscendC::Reg::StoreAlign(dst, as_tensor(src), mask, site);
}

template <typename T>
TILECALC_SIMT void asc_duplicate_scalar(tilecalc::reg::RegisterOf<T>& dst, tilecalc::Exactly<T> value, TILECALC_SITE) {
    AscendC::Reg::Duplicate(as_tensor(dst), value, site);
}

#define TILECALC_C_BINARY(name, Name)                                                                           \
    template <typename T>                                                                                       \
    TILECALC_SIMT void asc_##name(tilecalc::reg::RegisterOf<T>& dst, tilecalc::reg::RegisterOf<T>& src0,        \
                                  tilecalc::reg::RegisterOf<T>& src1, const vector_bool& mask, TILECALC_SITE) { \
        AscendC::Reg::Name(as_tensor(dst), as_tensor(src0), as_tensor(src1), mask, site);                       \
    }
#define TILECALC_C_SCALAR(name, Name)                                                                            \
    template <typename T>                                                                                        \
    TILECALC_SIMT void asc_##name##_scalar(tilecalc::reg::RegisterOf<T>& dst, tilecalc::reg::RegisterOf<T>& src, \
                                           tilecalc::Exactly<T> value, const vector_bool& mask, TILECALC_SITE) { \
        AscendC::Reg::Name(as_tensor(dst), as_tensor(src), value, mask, site);                                   \
    }
#define TILECALC_C_COMPARISON(name, MODE)                                                                        \
    template <typename T>                                                                                        \
    TILECALC_SIMT void asc_##name(vector_bool& dst, tilecalc::reg::RegisterOf<T>& src0,                          \
                                  tilecalc::reg::RegisterOf<T>& src1, const vector_bool& mask, TILECALC_SITE) {  \
        AscendC::Reg::Compare<T, AscendC::CMPMODE::MODE>(dst, as_tensor(src0), as_tensor(src1), mask, site);     \
    }                                                                                                            \
    template <typename T>                                                                                        \
    TILECALC_SIMT void asc_##name##_scalar(vector_bool& dst, tilecalc::reg::RegisterOf<T>& src,                  \
                                           tilecalc::Exactly<T> value, const vector_bool& mask, TILECALC_SITE) { \
        AscendC::Reg::Compares<T, AscendC::CMPMODE::MODE>(dst, as_tensor(src), value, mask, site);               \
    }
TILECALC_C_BINARY(add, Add)
TILECALC_C_BINARY(sub, Sub)
TILECALC_C_BINARY(mul, Mul)
TILECALC_C_BINARY(div, Div)
TILECALC_C_BINARY(max, Max)
TILECALC_C_BINARY(min, Min)
TILECALC_C_BINARY(and, And)
TILECALC_C_BINARY(or, Or)
TILECALC_C_BINARY(select, Select)
TILECALC_C_SCALAR(add, Adds)
TILECALC_C_SCALAR(mul, Muls)
TILECALC_C_COMPARISON(eq, EQ)
TILECALC_C_COMPARISON(ne, NE)
TILECALC_C_COMPARISON(lt, LT)
TILECALC_C_COMPARISON(le, LE)
TILECALC_C_COMPARISON(gt, GT)
TILECALC_C_COMPARISON(ge, GE)
#undef TILECALC_C_BINARY
#undef TILECALC_C_SCALAR
#undef TILECALC_C_COMPARISON

TILECALC_SIMT void asc_and(vector_bool& dst, vector_bool src0, vector_bool src1, vector_bool mask) {
    AscendC::Reg::And(dst, src0, src1, mask);
}
TILECALC_SIMT void asc_or(vector_bool& dst, vector_bool src0, vector_bool src1, vector_bool mask) {
    AscendC::Reg::Or(dst, src0, src1, mask);
}
