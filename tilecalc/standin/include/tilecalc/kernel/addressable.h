// Kernels pass elementwise calls as function pointers. Ours have one more parameter, the site, and so fit no such type.
#pragma once

#include "tilecalc/kernel/library.h"
#include "tilecalc/kernel/vector/all.h"

#define TILECALC_CALLER tilecalc::Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1)

// `Dst` is a reference only when it is deduced from a pointer's type, so a direct call never takes these forms.
#define TILECALC_ADDRESSABLE(Name)                                                                                    \
    template <typename T = void, typename Dst, typename... Rest, std::enable_if_t<std::is_reference_v<Dst>, int> = 0> \
    __attribute__((noinline)) void Name(Dst dst, Rest... rest) {                                                      \
        AscendC::Name(dst, rest..., TILECALC_CALLER);                                                                 \
    }                                                                                                                 \
    template <typename T, bool flag, typename Dst, typename... Rest,                                                  \
              std::enable_if_t<std::is_reference_v<Dst>, int> = 0>                                                    \
    __attribute__((noinline)) void Name(Dst dst, Rest... rest) {                                                      \
        AscendC::Name<T, flag>(dst, rest..., TILECALC_CALLER);                                                        \
    }

namespace AscendC {

TILECALC_ADDRESSABLE(Abs)
TILECALC_ADDRESSABLE(Acos)
TILECALC_ADDRESSABLE(Acosh)
TILECALC_ADDRESSABLE(Add)
TILECALC_ADDRESSABLE(AddRelu)
TILECALC_ADDRESSABLE(Adds)
TILECALC_ADDRESSABLE(And)
TILECALC_ADDRESSABLE(Asin)
TILECALC_ADDRESSABLE(Asinh)
TILECALC_ADDRESSABLE(Atan)
TILECALC_ADDRESSABLE(Atanh)
TILECALC_ADDRESSABLE(Axpy)
TILECALC_ADDRESSABLE(Ceil)
TILECALC_ADDRESSABLE(Cos)
TILECALC_ADDRESSABLE(Cosh)
TILECALC_ADDRESSABLE(Digamma)
TILECALC_ADDRESSABLE(Div)
TILECALC_ADDRESSABLE(Erf)
TILECALC_ADDRESSABLE(Erfc)
TILECALC_ADDRESSABLE(Exp)
TILECALC_ADDRESSABLE(Floor)
TILECALC_ADDRESSABLE(Fmod)
TILECALC_ADDRESSABLE(Frac)
TILECALC_ADDRESSABLE(FusedMulAdd)
TILECALC_ADDRESSABLE(FusedMulAddRelu)
TILECALC_ADDRESSABLE(LeakyRelu)
TILECALC_ADDRESSABLE(Lgamma)
TILECALC_ADDRESSABLE(Ln)
TILECALC_ADDRESSABLE(Log)
TILECALC_ADDRESSABLE(Log10)
TILECALC_ADDRESSABLE(Log2)
TILECALC_ADDRESSABLE(Max)
TILECALC_ADDRESSABLE(Maxs)
TILECALC_ADDRESSABLE(Min)
TILECALC_ADDRESSABLE(Mins)
TILECALC_ADDRESSABLE(Mul)
TILECALC_ADDRESSABLE(MulAddDst)
TILECALC_ADDRESSABLE(MulAddRelu)
TILECALC_ADDRESSABLE(Muls)
TILECALC_ADDRESSABLE(Not)
TILECALC_ADDRESSABLE(Or)
TILECALC_ADDRESSABLE(Power)
TILECALC_ADDRESSABLE(Reciprocal)
TILECALC_ADDRESSABLE(Relu)
TILECALC_ADDRESSABLE(Round)
TILECALC_ADDRESSABLE(Rsqrt)
TILECALC_ADDRESSABLE(ShiftLeft)
TILECALC_ADDRESSABLE(ShiftRight)
TILECALC_ADDRESSABLE(Sigmoid)
TILECALC_ADDRESSABLE(Sign)
TILECALC_ADDRESSABLE(Silu)
TILECALC_ADDRESSABLE(Sin)
TILECALC_ADDRESSABLE(Sinh)
TILECALC_ADDRESSABLE(Sqrt)
TILECALC_ADDRESSABLE(Sub)
TILECALC_ADDRESSABLE(SubRelu)
TILECALC_ADDRESSABLE(Tan)
TILECALC_ADDRESSABLE(Tanh)
TILECALC_ADDRESSABLE(Trunc)
TILECALC_ADDRESSABLE(Xor)

}  // namespace AscendC

#undef TILECALC_ADDRESSABLE
#undef TILECALC_CALLER
