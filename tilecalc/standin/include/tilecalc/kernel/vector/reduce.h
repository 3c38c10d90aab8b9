// Sums, maxima and minima: of pairs, of blocks, of repeats, and of whole tensors.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

enum class ReduceType : int8_t { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace tilecalc {

enum class Group : uint8_t { Pair, Block, Repeat };

struct GroupReduction {
    const char* name;
    Group group;
    AscendC::ReduceType type;
    AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE;
};

// `dst_repeat_stride` counts what one repeat gives.
void vector_reduce_groups(GroupReduction reduction, Extent extent, Local dst, int32_t dst_repeat_stride, Strided src,
                          Site site);
// With no `work`, it is the sum that the scalar pipe collects.
void vector_reduce_all(const char* name, AscendC::ReduceType type, bool with_index, Extent extent, Local dst,
                       Strided src, const Local* work, Site site);
void read_last_sum(const char* name, DType dtype, void* value, Site site);
void read_last_extreme(const char* name, DType dtype, void* value, void* index, Site site);

}  // namespace tilecalc

#define TILECALC_REDUCE_GROUPS(Name, group, ...)                                                                    \
    tilecalc::vector_reduce_groups(                                                                                 \
        {#Name, tilecalc::Group::group, __VA_ARGS__}, tilecalc::masked<isSetMask>(mask, repeatTime), dst.operand(), \
        dstRepStride, {src.operand(), static_cast<uint16_t>(srcBlkStride), static_cast<uint16_t>(srcRepStride)}, site)

#define TILECALC_REDUCE_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride

// These older calls take the repeats before the mask.
#define TILECALC_REPEATS_FIRST(Name, group, type)                                                            \
    template <typename T, bool isSetMask = true>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, tilecalc::Mask mask, \
              TILECALC_REDUCE_STRIDES, TILECALC_SITE) {                                                      \
        TILECALC_REDUCE_GROUPS(Name, group, ReduceType::type);                                               \
    }

#define TILECALC_WHOLE_EXTREME(Name, type)                                                                   \
    template <typename T, bool isSetMask = true>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilecalc::Mask mask, int32_t repeatTime, \
              TILECALC_REDUCE_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, TILECALC_SITE) {  \
        TILECALC_REDUCE_GROUPS(Name, Repeat, ReduceType::type, order);                                       \
    }

#define TILECALC_EXTREME(Name, type)                                                                                 \
    template <typename T>                                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,           \
              int32_t count, bool calIndex = false, TILECALC_SITE) {                                                 \
        const tilecalc::Local work = sharedTmpBuffer.operand();                                                      \
        tilecalc::vector_reduce_all(#Name, ReduceType::type, calIndex, tilecalc::first(count), dst.operand(),        \
                                    {src.operand()}, &work, site);                                                   \
    }                                                                                                                \
    template <typename T>                                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,           \
              tilecalc::Mask mask, int32_t repeatTime, int32_t srcRepStride, bool calIndex = false, TILECALC_SITE) { \
        const tilecalc::Local work = sharedTmpBuffer.operand();                                                      \
        tilecalc::vector_reduce_all(#Name, ReduceType::type, calIndex, tilecalc::masked(mask, repeatTime),           \
                                    dst.operand(), {src.operand(), 1, static_cast<uint16_t>(srcRepStride)}, &work,   \
                                    site);                                                                           \
    }

#define TILECALC_LAST_SUM(Name)                                                \
    template <typename T>                                                      \
    T Name(TILECALC_SITE) {                                                    \
        T value{};                                                             \
        tilecalc::read_last_sum(#Name, tilecalc::dtype_of<T>(), &value, site); \
        return value;                                                          \
    }

#define TILECALC_LAST_EXTREME(Name)                                                        \
    template <typename T>                                                                  \
    void Name(T& value, T& index, TILECALC_SITE) {                                         \
        tilecalc::read_last_extreme(#Name, tilecalc::dtype_of<T>(), &value, &index, site); \
    }

namespace AscendC {

template <ReduceType type, typename T, typename U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilecalc::Mask mask, int32_t repeatTime,
                    TILECALC_REDUCE_STRIDES, TILECALC_SITE) {
    static_assert(type == ReduceType::SUM, "ReducePairElem only sums");
    TILECALC_REDUCE_GROUPS(ReducePairElem, Pair, type);
}

template <ReduceType type, typename T, typename U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilecalc::Mask mask, int32_t repeatTime,
                     TILECALC_REDUCE_STRIDES, TILECALC_SITE) {
    TILECALC_REDUCE_GROUPS(ReduceDataBlock, Block, type);
}

template <ReduceType type, typename T, typename U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilecalc::Mask mask, int32_t repeatTime,
                  TILECALC_REDUCE_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, TILECALC_SITE) {
    TILECALC_REDUCE_GROUPS(ReduceRepeat, Repeat, type, type == ReduceType::SUM ? ReduceOrder::ORDER_ONLY_VALUE : order);
}

TILECALC_REPEATS_FIRST(PairReduceSum, Pair, SUM)
TILECALC_REPEATS_FIRST(BlockReduceSum, Block, SUM)
TILECALC_REPEATS_FIRST(BlockReduceMax, Block, MAX)
TILECALC_REPEATS_FIRST(BlockReduceMin, Block, MIN)
TILECALC_WHOLE_EXTREME(WholeReduceMax, MAX)
TILECALC_WHOLE_EXTREME(WholeReduceMin, MIN)

template <typename T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilecalc::Mask mask, int32_t repeatTime,
                    TILECALC_REDUCE_STRIDES, TILECALC_SITE) {
    TILECALC_REDUCE_GROUPS(WholeReduceSum, Repeat, ReduceType::SUM);
}

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride,
                     TILECALC_SITE) {
    TILECALC_REDUCE_GROUPS(RepeatReduceSum, Repeat, ReduceType::SUM);
}

TILECALC_EXTREME(ReduceMax, MAX)
TILECALC_EXTREME(ReduceMin, MIN)

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*sharedTmpBuffer*/,
               int32_t count, TILECALC_SITE) {
    tilecalc::vector_reduce_all("ReduceSum", ReduceType::SUM, false, tilecalc::first_or_kept<isSetMask>(count),
                                dst.operand(), {src.operand()}, nullptr, site);
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               tilecalc::Mask mask, int32_t repeatTime, int32_t srcRepStride, TILECALC_SITE) {
    const tilecalc::Local work = sharedTmpBuffer.operand();
    tilecalc::vector_reduce_all("ReduceSum", ReduceType::SUM, false, tilecalc::masked(mask, repeatTime), dst.operand(),
                                {src.operand(), 1, static_cast<uint16_t>(srcRepStride)}, &work, site);
}

TILECALC_LAST_SUM(GetReduceRepeatSumSpr)
TILECALC_LAST_SUM(GetAccVal)
// The register's bits.
inline int64_t GetAccVal(TILECALC_SITE) { return static_cast<int64_t>(tilecalc::bits_of(GetAccVal<float>(site))); }
TILECALC_LAST_EXTREME(GetReduceRepeatMaxMinSpr)
TILECALC_LAST_EXTREME(GetReduceMaxMinCount)

}  // namespace AscendC

#undef TILECALC_REDUCE_GROUPS
#undef TILECALC_REDUCE_STRIDES
#undef TILECALC_REPEATS_FIRST
#undef TILECALC_WHOLE_EXTREME
#undef TILECALC_EXTREME
#undef TILECALC_LAST_SUM
#undef TILECALC_LAST_EXTREME
