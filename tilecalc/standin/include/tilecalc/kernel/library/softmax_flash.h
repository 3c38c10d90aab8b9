// The first SoftmaxFlash, whose results are already divided by the sum.
#pragma once

#include "tilecalc/kernel/library/softmax.h"
#include "tilecalc/kernel/library/with_room.h"

namespace AscendC {

// clang-format off
TILECALC_WITH_ROOM(
    (typename T = void, bool isReuseSource = false, bool isBasicBlock = false, typename Data, typename Stat),
    SoftmaxFlash,
    (const LocalTensor<Data>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
     const LocalTensor<Data>& src, const LocalTensor<Data>& expMax, const LocalTensor<Stat>& inSum,
     const LocalTensor<Stat>& inMax),
    (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}),
    const tilecalc::library::RowStats earlier{inSum.operand(), inMax.operand()};
    tilecalc::library::softmax_flash(dst.operand(), {sum.operand(), max.operand()}, src.operand(), expMax.operand(),
                                     isUpdate ? &earlier : nullptr, room,
                                     tilecalc::library::softmax_rows(src, tiling, shape, false, isBasicBlock), site,
                                     true))
// clang-format on

}  // namespace AscendC
