// The configs that choose how precisely a call computes. Here each is exact, and only its way with subnormals differs.
#pragma once

#include <cstdint>

// Templates take a config as the value that it converts to. g++ 12 crashes if a call with concrete types binds a
// reference parameter to a constant of a class template.
#define TILECALC_ALGORITHMS(Name, NAME, ...)                   \
    enum class Name##Algo : uint8_t{INTRINSIC, __VA_ARGS__};   \
    struct Name##Config {                                      \
        Name##Algo algo = Name##Algo::INTRINSIC;               \
        constexpr operator Name##Algo() const { return algo; } \
    };                                                         \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {};

namespace AscendC {

TILECALC_ALGORITHMS(Exp, EXP, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Ln, LN, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Log, LOG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Log2, LOG2, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Log10, LOG10, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Reciprocal, RECIPROCAL, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Sqrt, SQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
                    PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Rsqrt, RSQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
                    PRECISION_1ULP_FTZ_FALSE)
TILECALC_ALGORITHMS(Div, DIV, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
                    PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)

}  // namespace AscendC

#undef TILECALC_ALGORITHMS

namespace tilecalc {

template <typename Algo>
constexpr bool keeps_subnormals(Algo algo) {
    return algo != Algo::INTRINSIC && algo != Algo::PRECISION_1ULP_FTZ_TRUE;
}

constexpr bool keeps_subnormals(AscendC::DivAlgo algo) {
    return algo == AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE || algo == AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE;
}

}  // namespace tilecalc
