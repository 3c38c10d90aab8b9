// AscendAntiQuant.
#pragma once

#include "tilecalc/kernel/library/elementwise.h"
#include "tilecalc/kernel/library/with_room.h"

namespace AscendC {

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

struct AntiQuantShape {
    uint32_t elements;
    uint32_t k;
    bool is_transposed;
    AscendC::AntiQuantShapeInfo given = {};
    // The tensors' own, which serve where `given` is empty.
    AscendC::ShapeInfo offset = {};
    AscendC::ShapeInfo scale = {};
};

void anti_quantise(const Local& dst, const Local& src, const Source& offset, const Source& scale, const Room& room,
                   const AntiQuantShape& shape, Site site);

}  // namespace tilecalc::library

namespace AscendC {

// clang-format off
TILECALC_WITH_ROOM(
    (typename In, typename Out, bool isTranspose), AscendAntiQuant,
    (const LocalTensor<Out>& dst, const LocalTensor<In>& src, const LocalTensor<Out>& offset,
     const LocalTensor<Out>& scale),
    (uint32_t k, const AntiQuantShapeInfo& shape = {}),
    tilecalc::library::anti_quantise(
        dst.operand(), src.operand(), offset, scale, room,
        {src.GetSize(), k, isTranspose, shape, offset.GetShapeInfo(), scale.GetShapeInfo()}, site))

TILECALC_WITH_ROOM(
    (typename In, typename Out, bool isTranspose), AscendAntiQuant,
    (const LocalTensor<Out>& dst, const LocalTensor<In>& src, Out offset, Out scale),
    (uint32_t k, const AntiQuantShapeInfo& = {}),
    tilecalc::library::anti_quantise(dst.operand(), src.operand(), offset, scale, room, {src.GetSize(), k, isTranspose},
                                     site))
// clang-format on

template <typename In, typename Out, bool isTranspose>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const LocalTensor<Out>& scale,
                     const LocalTensor<uint8_t>& room, uint32_t k, const AntiQuantShapeInfo& shape = {},
                     TILECALC_SITE) {
    tilecalc::library::anti_quantise(dst.operand(), src.operand(), {}, scale, room,
                                     {src.GetSize(), k, isTranspose, shape, {}, scale.GetShapeInfo()}, site);
}

template <typename In, typename Out, bool isTranspose>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, Out scale,
                     const LocalTensor<uint8_t>& room, uint32_t k, const AntiQuantShapeInfo& = {}, TILECALC_SITE) {
    tilecalc::library::anti_quantise(dst.operand(), src.operand(), {}, scale, room, {src.GetSize(), k, isTranspose},
                                     site);
}

}  // namespace AscendC
