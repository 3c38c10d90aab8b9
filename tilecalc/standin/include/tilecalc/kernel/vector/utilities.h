// The toolkit's inner helpers are not in its reference, but many shipped operators set the mask through them.
#pragma once

#include "tilecalc/kernel/controls.h"
#include "tilecalc/kernel/vector/gather.h"

namespace AscendC {

struct AscendCUtils {
    static void SetOverflow(uint64_t keepsInfinity, TILECALC_SITE) { SetCtrlSpr<48, 48>(keepsInfinity, site); }

    template <typename T, bool isSetMask = true>
    static void SetMask(int32_t len, TILECALC_SITE) {
        if (isSetMask) SetVectorMask<T>(len, site);
    }

    template <typename T, bool isSetMask = true>
    static void SetMask(uint64_t maskHigh, uint64_t maskLow, TILECALC_SITE) {
        if (isSetMask) SetVectorMask<T>(maskHigh, maskLow, site);
    }

    template <typename T>
    static void SetMaskCount(TILECALC_SITE) {
        AscendC::SetMaskCount(site);
    }

    template <typename T>
    static void SetMaskNorm(TILECALC_SITE) {
        AscendC::SetMaskNorm(site);
    }

    static int64_t GetRsvdCnt() { return static_cast<int64_t>(tilecalc::last_gathered_count()); }
    static void ResetMask(TILECALC_SITE) { AscendC::ResetMask(site); }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
};

}  // namespace AscendC
