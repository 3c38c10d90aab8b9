// DataCopy, DataCopyPad, and the atomic modes of stores.
#pragma once

#include "tilecalc/kernel/tensor.h"

namespace AscendC {

// The fields are as narrow as the device's, so that values wrap as they do there.
template <typename Length, typename Gap = Length>
struct BurstParams {
    uint16_t blockCount = 1;
    Length blockLen = 0;
    union {
        Gap srcStride = 0;
        Gap srcGap;
    };
    union {
        Gap dstStride = 0;
        Gap dstGap;
    };
    Length rsv = 0;

    BurstParams() = default;
    constexpr BurstParams(uint16_t count, Length length, Gap sourceGap, Gap destinationGap, Length reserved = 0)
        : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap), rsv(reserved) {}
};

struct DataCopyParams : BurstParams<uint16_t> {
    DataCopyParams() = default;
    constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t sourceGap, uint16_t destinationGap)
        : BurstParams(count, length, sourceGap, destinationGap) {}
};

struct DataCopyExtParams : BurstParams<uint32_t, tilecalc::CopyGap> {
    DataCopyExtParams() = default;
    constexpr DataCopyExtParams(uint16_t count, uint32_t length, tilecalc::CopyGap sourceGap,
                                tilecalc::CopyGap destinationGap, uint32_t reserved)
        : BurstParams(count, length, sourceGap, destinationGap, reserved) {}
};

template <typename T>
struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue = {};

    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

// Its settings are for the cube unit's paths.
struct DataCopyEnhancedParams {};

struct Nd2NzParams {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 0;
    uint16_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint16_t dstNzMatrixStride = 0;

    Nd2NzParams() = default;
    Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrix, uint16_t sourceRow,
                uint16_t blockStride, uint16_t rowStride, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrix),
          srcDValue(sourceRow),
          dstNzC0Stride(blockStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;

    Nz2NdParamsFull() = default;
    Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrix, uint16_t sourceStrip,
                    uint16_t rowStride, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrix),
          srcNStride(sourceStrip),
          dstDStride(rowStride),
          dstNdMatrixStride(matrixStride) {}
};

struct SliceInfo {
    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;

    SliceInfo() = default;
    SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t extent = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(extent) {}
};

}  // namespace AscendC

namespace tilecalc {

struct BurstCounts {
    int64_t count;
    int64_t length;
    int64_t source_gap;
    int64_t destination_gap;
};

template <typename Length, typename Gap>
constexpr BurstCounts counts_of(const AscendC::BurstParams<Length, Gap>& params) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

struct Padding {
    bool has_value;
    int64_t left_elements;
    int64_t right_elements;
    uint64_t bits;
};

template <typename T>
Padding padding_of(const AscendC::DataCopyPadExtParams<T>& params) {
    return {params.isPad, params.leftPadding, params.rightPadding, bits_of(params.paddingValue)};
}

// The two sides of a copy that cuts slices.
struct Slices {
    const AscendC::SliceInfo* destination;
    const AscendC::SliceInfo* source;
    int64_t rank;
    AscendC::ShapeInfo destination_shape;
    AscendC::ShapeInfo source_shape;
};

enum class Atomic : uint8_t { None, Add, Max, Min };

// The frequent ones take their operands by value, for the reason that `Strided` gives.
void copy_bytes(Local to, Global from, int64_t bytes, Site site);
void copy_bytes(Global to, Local from, int64_t bytes, Site site);
void copy_bytes(Local to, Local from, int64_t bytes, Site site);
void copy_blocks(Local to, Global from, BurstCounts bursts, Site site);
void copy_blocks(Global to, Local from, BurstCounts bursts, Site site);
void copy_blocks(Local to, Local from, BurstCounts bursts, Site site);
void copy_padded(Local to, Global from, BurstCounts bursts, Padding padding, Site site);
void copy_padded(Global to, Local from, BurstCounts bursts, Site site);
void copy_slices(const Local& to, const Global& from, const Slices& slices, Site site);
void copy_slices(const Global& to, const Local& from, const Slices& slices, Site site);
void copy_to_fractals(const Local& to, const Global& from, const AscendC::Nd2NzParams& params, Site site);
void copy_from_fractals(const Global& to, const Local& from, const AscendC::Nz2NdParamsFull& params, Site site);
void fill_global(const char* call, const Global& to, int64_t elements, uint64_t bits, Site site);
void set_pad_value(uint64_t bits);
void set_atomic(const char* call, Atomic operation, DType dtype, Site site);
void set_atomic_dtype(DType dtype, Site site);

}  // namespace tilecalc

namespace AscendC {

#define TILECALC_DATA_COPY(To, From)                                                                  \
    template <typename T>                                                                             \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count,                               \
                  tilecalc::Site site = tilecalc::Site::here()) {                                     \
        tilecalc::copy_bytes(dst.operand(), src.operand(), tilecalc::bytes_of<T>(count), site);       \
    }                                                                                                 \
    template <typename T>                                                                             \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params,                 \
                  const DataCopyEnhancedParams& = {}, tilecalc::Site site = tilecalc::Site::here()) { \
        tilecalc::copy_blocks(dst.operand(), src.operand(), tilecalc::counts_of(params), site);       \
    }
TILECALC_DATA_COPY(LocalTensor, GlobalTensor)
TILECALC_DATA_COPY(GlobalTensor, LocalTensor)
TILECALC_DATA_COPY(LocalTensor, LocalTensor)
#undef TILECALC_DATA_COPY

#define TILECALC_SLICE_COPY(To, From)                                                                             \
    template <typename T>                                                                                         \
    void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo dstSlices[], const SliceInfo srcSlices[], \
                  uint32_t rank = 1, tilecalc::Site site = tilecalc::Site::here()) {                              \
        const tilecalc::Slices slices{dstSlices, srcSlices, rank, dst.GetShapeInfo(), src.GetShapeInfo()};        \
        tilecalc::copy_slices(dst.operand(), src.operand(), slices, site);                                        \
    }
TILECALC_SLICE_COPY(LocalTensor, GlobalTensor)
TILECALC_SLICE_COPY(GlobalTensor, LocalTensor)
#undef TILECALC_SLICE_COPY

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_to_fractals(dst.operand(), src.operand(), params, site);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_from_fractals(dst.operand(), src.operand(), params, site);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<tilecalc::Exactly<T>>& padding,
                 tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_padded(dst.operand(), src.operand(), tilecalc::counts_of(params), tilecalc::padding_of(padding),
                          site);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& padding, tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_padded(dst.operand(), src.operand(), tilecalc::counts_of(params), tilecalc::padding_of(padding),
                          site);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_padded(dst.operand(), src.operand(), tilecalc::counts_of(params), site);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                 tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::copy_padded(dst.operand(), src.operand(), tilecalc::counts_of(params), site);
}

template <typename T, TPosition position = TPosition::MAX>
void SetPadValue(T value) {
    tilecalc::set_pad_value(tilecalc::bits_of(value));
}

template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t size, tilecalc::Exactly<T> value,
          tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::fill_global("Fill", dst.operand(), static_cast<int64_t>(size), tilecalc::bits_of(value), site);
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t size, tilecalc::Exactly<T> value,
                      tilecalc::Site site = tilecalc::Site::here()) {
    Fill(dst, size, value, site);
}

template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t size, tilecalc::Exactly<T> value = 0,
                tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::fill_global("InitOutput", dst.operand(), size, tilecalc::bits_of(value), site);
}

#define TILECALC_ATOMIC_MODE(operation)                                                                           \
    template <typename T>                                                                                         \
    void SetAtomic##operation(tilecalc::Site site = tilecalc::Site::here()) {                                     \
        tilecalc::set_atomic("SetAtomic" #operation, tilecalc::Atomic::operation, tilecalc::dtype_of<T>(), site); \
    }
TILECALC_ATOMIC_MODE(Add)
TILECALC_ATOMIC_MODE(Max)
TILECALC_ATOMIC_MODE(Min)
#undef TILECALC_ATOMIC_MODE

template <typename T>
void SetAtomicType(tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_atomic_dtype(tilecalc::dtype_of<T>(), site);
}

inline void DisableDmaAtomic(tilecalc::Site site = tilecalc::Site::here()) {
    tilecalc::set_atomic("DisableDmaAtomic", tilecalc::Atomic::None, tilecalc::DType::Other, site);
}
inline void SetAtomicNone(tilecalc::Site site = tilecalc::Site::here()) { DisableDmaAtomic(site); }

}  // namespace AscendC
