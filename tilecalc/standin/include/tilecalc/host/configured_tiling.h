// The host functions that take a call's config. Only the chips with vector registers have those forms.
#pragma once

#include "tilecalc/host/core.h"

namespace AscendC {

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, uint32_t& most, uint32_t& least);

#define TILECALC_CONFIGURED_SIZES(name)                                                                         \
    enum class name##Algo{POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION};                                          \
    struct name##Config {                                                                                       \
        name##Algo algo = name##Algo::POLYNOMIAL_APPROXIMATION;                                                 \
    };                                                                                                          \
    inline void Get##name##MaxMinTmpSize(const name##Config& config, const ge::Shape& shape, uint32_t, bool,    \
                                         uint32_t& most, uint32_t& least) {                                     \
        most = least = config.algo == name##Algo::RADIAN_REDUCTION ? radian_reduction_bytes(shape) : 0;         \
    }                                                                                                           \
    inline void Get##name##TmpBufferFactorSize(const name##Config& config, uint32_t typeSize, uint32_t& factor, \
                                               uint32_t& extraBytes) {                                          \
        factor = extraBytes = 0;                                                                                \
        if (config.algo == name##Algo::RADIAN_REDUCTION) radian_reduction_factor(typeSize, factor, extraBytes); \
    }

uint32_t radian_reduction_bytes(const ge::Shape& shape);
void radian_reduction_factor(uint32_t element_bytes, uint32_t& factor, uint32_t& extra_bytes);
TILECALC_CONFIGURED_SIZES(Sin)
TILECALC_CONFIGURED_SIZES(Cos)
#undef TILECALC_CONFIGURED_SIZES

}  // namespace AscendC
