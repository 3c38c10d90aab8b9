// Sorting and merging records of 8 bytes: a score, and an index in the upper half.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[], bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(valid),
          repeatTimes(static_cast<uint8_t>(repeats)) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                   const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

}  // namespace AscendC

namespace tilecalc {

void vector_sort(int64_t repeats, Local dst, Local scores, Local indices, Site site);
void vector_merge(Local dst, const Local* lists, const AscendC::MrgSort4Info& params, Site site);
// How many records the last merge took from a list.
uint16_t merged_from(int list, Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int32_t repeatTime, TILECALC_SITE) {
    tilecalc::vector_sort(repeatTime, dst.operand(), src0.operand(), src1.operand(), site);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, TILECALC_SITE) {
    const tilecalc::Local lists[] = {src.src1.operand(), src.src2.operand(), src.src3.operand(), src.src4.operand()};
    tilecalc::vector_merge(dst.operand(), lists, params, site);
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[],
             uint32_t sortedNum[], uint16_t validBit, int32_t repeatTime, TILECALC_SITE) {
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)},
            site);
    for (int list = 0; isExhaustedSuspension && list < MRG_SORT_ELEMENT_LEN; ++list) {
        sortedNum[list] = tilecalc::merged_from(list, site);
    }
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth, TILECALC_SITE) {
    first = tilecalc::merged_from(0, site);
    second = tilecalc::merged_from(1, site);
    third = tilecalc::merged_from(2, site);
    fourth = tilecalc::merged_from(3, site);
}

}  // namespace AscendC
