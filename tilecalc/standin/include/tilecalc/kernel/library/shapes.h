// Broadcast, Arange, Pad and UnPad.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace AscendC {

struct PadParams {
    PadParams() = default;
    PadParams(uint16_t left, uint16_t right, int32_t value) : leftPad(left), rightPad(right), padValue(value) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    UnPadParams() = default;
    UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

struct BroadcastShapes {
    const uint32_t* dst;
    const uint32_t* src;
    int32_t rank;
    int32_t axis;
};

void broadcast(const Local& dst, const Local& src, const BroadcastShapes& shapes, const Room& room, Site site);
void arange(const Local& dst, double first, double step, int32_t count, Site site);
void pad(const Local& dst, const Local& src, const AscendC::PadParams& pads, const Room& room, const PadTiling& tiling,
         Site site);
void unpad(const Local& dst, const Local& src, const AscendC::UnPadParams& pads, const UnPadTiling& tiling, Site site);

}  // namespace tilecalc::library

namespace AscendC {

#define TILECALC_BROADCAST(name)                                                                                      \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                      \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],                        \
              const uint32_t srcShape[], const LocalTensor<uint8_t>& temporary, TILECALC_SITE) {                      \
        tilecalc::library::broadcast(dst.operand(), src.operand(), {dstShape, srcShape, dim, axis}, temporary, site); \
    }                                                                                                                 \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                      \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],                        \
              const uint32_t srcShape[], TILECALC_SITE) {                                                             \
        tilecalc::library::broadcast(dst.operand(), src.operand(), {dstShape, srcShape, dim, axis}, {}, site);        \
    }
TILECALC_BROADCAST(Broadcast)
TILECALC_BROADCAST(BroadCast)
#undef TILECALC_BROADCAST

template <typename T>
void Arange(const LocalTensor<T>& dst, T first, T step, int32_t count, TILECALC_SITE) {
    tilecalc::library::arange(dst.operand(), static_cast<double>(first), static_cast<double>(step), count, site);
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, T first, T step, int32_t count, TILECALC_SITE) {
    Arange(dst, first, step, count, site);
}

template <typename T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pads,
         const LocalTensor<uint8_t>& temporary, const PadTiling& tiling, TILECALC_SITE) {
    tilecalc::library::pad(dst.operand(), src.operand(), pads, temporary, tiling, site);
}

template <typename T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pads, const PadTiling& tiling,
         TILECALC_SITE) {
    tilecalc::library::pad(dst.operand(), src.operand(), pads, {}, tiling, site);
}

template <typename T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pads,
           const LocalTensor<uint8_t>& /*temporary*/, const UnPadTiling& tiling, TILECALC_SITE) {
    tilecalc::library::unpad(dst.operand(), src.operand(), pads, tiling, site);
}

template <typename T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pads, const UnPadTiling& tiling,
           TILECALC_SITE) {
    tilecalc::library::unpad(dst.operand(), src.operand(), pads, tiling, site);
}

}  // namespace AscendC
