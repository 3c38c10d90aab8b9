// Sort, and the calls that go before and after it.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace tilecalc::library {

void concat(DType dtype, Site site);
void sort(const Local& dst, const Local& scores, const Local& indices, bool sorts_all, const Room& room,
          int32_t repeats, Site site);
void extract(const Local& scores, const Local& indices, const Local& sorted, int32_t repeats, Site site);

}  // namespace tilecalc::library

namespace AscendC {

template <typename T>
void Concat(LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*temporary*/, int32_t /*repeats*/,
            TILECALC_SITE) {
    tilecalc::library::concat(tilecalc::dtype_of<T>(), site);
    dst = src;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& temporary, int32_t repeats, TILECALC_SITE) {
    tilecalc::library::sort(dst.operand(), scores.operand(), indices.operand(), isFullSort, temporary, repeats, site);
}

template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& sorted,
             int32_t repeats, TILECALC_SITE) {
    tilecalc::library::extract(scores.operand(), indices.operand(), sorted.operand(), repeats, site);
}

// Both count elements of T.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
    return records * (tilecalc::library::kSortRecordBytes / sizeof(T));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
    return GetSortLen<T>(records);
}

}  // namespace AscendC
