// How a vector call names its elements: the mask, the repeats and the strides.
#pragma once

#include "tilecalc/kernel/tensor.h"

#ifndef TILECALC_SITE
// The last parameter of a call, which takes the caller's line.
#define TILECALC_SITE tilecalc::Site site = tilecalc::Site::here()
#endif

namespace tilecalc {

// A mask argument: the number of leading lanes, or two words with a bit per lane.
struct Mask {
    template <typename T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
    constexpr Mask(T lanes) : number(static_cast<int32_t>(static_cast<uint64_t>(lanes))) {}
    constexpr Mask(const uint64_t* words) : bits(words) {}

    int64_t number = 0;
    const uint64_t* bits = nullptr;
};

// The elements that a call works on.
struct Extent {
    enum class Form : uint8_t { Count, Masked, KeptMask };

    Form form;
    // In the count form, the number is the count.
    Mask mask;
    // As the kernel gave it. The runtime cuts it to the parameter's width, and says so.
    int64_t repeats;
};

inline Extent first(uint32_t count) { return {Extent::Form::Count, Mask(count), 0}; }

template <bool kSetsMask = true>
Extent masked(Mask mask, int64_t repeats) {
    return {kSetsMask ? Extent::Form::Masked : Extent::Form::KeptMask, mask, repeats};
}

// With isSetMask false, a count form may ignore its count and run once under the mask register.
template <bool kSetsMask>
Extent first_or_kept(uint32_t count) {
    return kSetsMask || !kCountFormsCanKeepMask ? first(count) : masked<false>(0, 1);
}

// An operand with its strides, in blocks. The runtime takes these by value: a kernel's stores to anything whose
// address is passed on go through the hooks that watch its pointers, which would double the cost of a call.
struct Strided {
    // Each repeat follows the last with no gap, whatever the dtype.
    static constexpr int32_t kDense = -1;

    Local tensor;
    int32_t block_stride = 1;
    int32_t repeat_stride = kDense;
};

// Takes any argument.
struct Ignored {
    template <typename... Parts>
    Ignored(const Parts&...) {}
};

template <typename T, typename Scalar>
constexpr bool kIsOtherNumber = std::is_convertible_v<Scalar, float> && !std::is_same_v<T, Scalar>;

void set_counter_mode(bool counts, const char* name, Site site);
void set_mask_bits(uint64_t high, uint64_t low, const char* name, Site site);
void set_mask_lanes(int32_t lanes, Site site);

}  // namespace tilecalc

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

struct UnaryRepeatParams {
    constexpr UnaryRepeatParams() {}
    constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                                bool upperHalf = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(upperHalf) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    constexpr BinaryRepeatParams() {}
    constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                                 uint8_t src0Repeat, uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

inline void SetMaskCount(TILECALC_SITE) { tilecalc::set_counter_mode(true, "SetMaskCount", site); }
inline void SetMaskNorm(TILECALC_SITE) { tilecalc::set_counter_mode(false, "SetMaskNorm", site); }
inline void ResetMask(TILECALC_SITE) { tilecalc::set_mask_bits(FULL_MASK, FULL_MASK, "ResetMask", site); }

template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, TILECALC_SITE) {
    tilecalc::set_mask_bits(maskHigh, maskLow, "SetVectorMask", site);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len, TILECALC_SITE) {
    if constexpr (mode == MaskMode::COUNTER) {
        tilecalc::set_mask_bits(0, static_cast<uint32_t>(len), "SetVectorMask", site);
    } else {
        tilecalc::set_mask_lanes(len, site);
    }
}

}  // namespace AscendC

// The operand `name`, with the strides that `params` holds for it.
#define TILECALC_STRIDED(name) \
    tilecalc::Strided { name.operand(), params.name##BlkStride, params.name##RepStride }

// A call deduces T from its scalar too, so with a scalar of another type it fits no form, unless it names T. This form
// takes such a call, to say why it does not compile. `Next` is the parameter after the scalar, and the rest are those
// before it.
#define TILECALC_SCALAR_MUST_FIT(Name, Next, ...)                                                                   \
    template <int = 0, typename T, typename U = void, typename Scalar,                                              \
              std::enable_if_t<tilecalc::kIsOtherNumber<T, Scalar>, int> = 0>                                       \
    void Name(__VA_ARGS__, Scalar, Next, tilecalc::Ignored = {}, tilecalc::Ignored = {}, tilecalc::Ignored = {}) {  \
        static_assert(sizeof(T) == 0,                                                                               \
                      "the scalar of " #Name " must have the dtype of the tensor: cast it, or write " #Name "<T>"); \
    }
