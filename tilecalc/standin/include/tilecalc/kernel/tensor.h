// LocalTensor and GlobalTensor.
#pragma once

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// A Local without its length, which fits in two registers.
struct LocalStart {
    int64_t address;
    int32_t buffer;
    uint16_t element_bytes;
    DType dtype;
};

void note_cache_hint(const uint8_t* address, bool bypasses);

// By value: a kernel's stores to anything whose address is passed on go through the hooks that watch its pointers.
void read_scalar(LocalStart tensor, int64_t index, void* value, Site site);
void write_scalar(LocalStart tensor, int64_t index, const void* value, Site site);
void read_scalar(Global tensor, int64_t index, void* value, Site site);
void write_scalar(Global tensor, int64_t index, const void* value, Site site);
// For the same reason, elements of the usual sizes go in a register.
template <typename Bits, typename Tensor>
Bits read_bits(Tensor tensor, int64_t index, Site site);
template <typename Bits, typename Tensor>
void write_bits(Tensor tensor, int64_t index, Bits bits, Site site);

template <typename T>
constexpr bool kGoesAsBits = (sizeof(T) == 2 || sizeof(T) == 4) && dtype_of<T>() != DType::Other;
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

template <typename T, typename Tensor>
__attribute__((always_inline)) inline T read_value(Tensor tensor, int64_t index, Site site) {
    if constexpr (kGoesAsBits<T>) {
        return __builtin_bit_cast(T, read_bits<BitsOf<T>>(tensor, index, site));
    } else {
        T value;
        read_scalar(tensor, index, &value, site);
        return value;
    }
}

template <typename T, typename Tensor>
__attribute__((always_inline)) inline void write_value(Tensor tensor, int64_t index, T value, Site site) {
    if constexpr (kGoesAsBits<T>) {
        write_bits(tensor, index, __builtin_bit_cast(BitsOf<T>, value), site);
    } else {
        write_scalar(tensor, index, &value, site);
    }
}

// The pointer of a UB address on this core. Its low 32 bits are the address, as on the device.
uint8_t* ub_pointer(int64_t address);
// Likewise, and it notes that the kernel has a pointer into this tensor.
uint8_t* point_into(int64_t address, int64_t bytes, int32_t buffer);
// A tensor that the kernel places itself.
Local place_tensor(AscendC::TPosition position, int64_t address, int64_t bytes, Site site);

template <typename T>
constexpr int64_t bytes_of(int64_t elements) {
    return is_half_byte(dtype_of<T>()) ? elements / 2 : elements * static_cast<int64_t>(sizeof(T));
}

// What `a + b` gives: a call that runs when it is assigned to a tensor. The vector calls define the operators.
template <typename Call>
struct PendingCall {
    Call run;
};

}  // namespace tilecalc

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
using TTagType = int32_t;
constexpr int K_MAX_SHAPE_DIM = 8;

struct ShapeInfo {
    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_SHAPE_DIM] = {};
    uint32_t originalShape[K_MAX_SHAPE_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t dims[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, dims, rank, dims, format) {}
    ShapeInfo(uint8_t rank, const uint32_t dims[], uint8_t originalRank, const uint32_t originalDims[],
              DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        for (int axis = 0; axis < K_MAX_SHAPE_DIM; ++axis) {
            shape[axis] = axis < rank ? dims[axis] : 0;
            originalShape[axis] = axis < originalRank ? originalDims[axis] : 0;
        }
    }
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) size *= static_cast<int>(info.shape[axis]);
    return size;
}

}  // namespace AscendC

namespace tilecalc {

// Shapes are rare, so a tensor holds only the number of one that the runtime keeps. 0 is the empty shape.
int32_t keep_shape(const AscendC::ShapeInfo& shape);
AscendC::ShapeInfo kept_shape(int32_t number);
AscendC::TPosition position_of(int32_t buffer);
AscendC::TTagType& tag_of(int32_t buffer);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
using PrimT = T;

template <typename T>
class LocalTensor {
public:
    using PrimType = T;

    LocalTensor() = default;
    LocalTensor(TPosition position, uint32_t address, uint32_t size, tilecalc::Site site = tilecalc::Site::here())
        : LocalTensor(tilecalc::place_tensor(position, address, tilecalc::bytes_of<T>(size), site)) {}
    explicit LocalTensor(const tilecalc::Local& view)
        : address_(view.address), bytes_(view.bytes), buffer_(view.buffer) {}

    tilecalc::Local operand() const { return {address_, bytes_, buffer_, sizeof(T), tilecalc::dtype_of<T>()}; }

    LocalTensor operator[](uint32_t offset) const {
        // UB addresses have 32 bits, so a negative offset moves back.
        const auto moved = static_cast<int32_t>(static_cast<uint32_t>(tilecalc::bytes_of<T>(offset)));
        LocalTensor slice = *this;
        slice.address_ += moved;
        slice.bytes_ -= moved;
        return slice;
    }

    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(operand());
    }

    template <typename Call>
    void operator=(const tilecalc::PendingCall<Call>& call) const {
        call.run(*this);
    }

    T GetValue(uint32_t index, tilecalc::Site site = tilecalc::Site::here()) const {
        return tilecalc::read_value<T>(start(), static_cast<int32_t>(index), site);
    }

    template <typename U>
    void SetValue(uint32_t index, U given, tilecalc::Site site = tilecalc::Site::here()) const {
        tilecalc::write_value<T>(start(), static_cast<int32_t>(index), static_cast<T>(given), site);
    }

    T& operator()(uint32_t index) const { return *reinterpret_cast<T*>(GetPhyAddr(index)); }

    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        const LocalTensor slice = (*this)[offset];
        return reinterpret_cast<uint64_t>(tilecalc::point_into(slice.address_, slice.bytes_, buffer_));
    }

    uint32_t GetSize() const {
        return static_cast<uint32_t>(tilecalc::is_half_byte(tilecalc::dtype_of<T>()) ? 2 * bytes_ : bytes_ / sizeof(T));
    }
    uint32_t GetLength() const { return static_cast<uint32_t>(bytes_); }
    void SetSize(uint32_t size) { bytes_ = tilecalc::bytes_of<T>(size); }
    void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }

    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
        *this = source[offset].template ReinterpretCast<T>();
    }

    int32_t GetPosition() const { return static_cast<int32_t>(tilecalc::position_of(buffer_)); }
    void SetUserTag(TTagType tag) { tilecalc::tag_of(buffer_) = tag; }
    TTagType GetUserTag() const { return tilecalc::tag_of(buffer_); }
    void SetShapeInfo(const ShapeInfo& shape) { shape_ = tilecalc::keep_shape(shape); }
    ShapeInfo GetShapeInfo() const { return tilecalc::kept_shape(shape_); }

private:
    tilecalc::LocalStart start() const { return {address_, buffer_, sizeof(T), tilecalc::dtype_of<T>()}; }

    int64_t address_ = 0;
    int64_t bytes_ = 0;
    int32_t buffer_ = tilecalc::Local::kNeverSet;
    int32_t shape_ = 0;
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;

    tilecalc::Global operand() const { return {address_, sizeof(T), tilecalc::dtype_of<T>()}; }

    // The size is only stored, as on the device. Accesses are checked against the real allocation.
    void SetGlobalBuffer(T* buffer, uint64_t size = 0) {
        address_ = reinterpret_cast<uint8_t*>(const_cast<std::remove_cv_t<T>*>(buffer));
        size_ = size;
    }

    GlobalTensor operator[](uint64_t offset) const {
        const uint64_t moved = tilecalc::is_half_byte(tilecalc::dtype_of<T>()) ? offset / 2 : offset * sizeof(T);
        GlobalTensor slice = *this;
        slice.address_ = reinterpret_cast<uint8_t*>(reinterpret_cast<uint64_t>(address_) + moved);
        return slice;
    }

    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<U*>(address_), size_ * sizeof(T) / sizeof(U));
        return other;
    }

    std::remove_cv_t<T> GetValue(uint64_t index, tilecalc::Site site = tilecalc::Site::here()) const {
        return tilecalc::read_value<std::remove_cv_t<T>>(operand(), static_cast<int64_t>(index), site);
    }

    void SetValue(uint64_t index, T value, tilecalc::Site site = tilecalc::Site::here()) const {
        tilecalc::write_value<T>(operand(), static_cast<int64_t>(index), value, site);
    }

    T& operator()(uint64_t index) const { return *GetPhyAddr(index); }
    T* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<T*>((*this)[offset].address_); }
    uint64_t GetSize() const { return size_; }
    void SetShapeInfo(const ShapeInfo& shape) { shape_ = tilecalc::keep_shape(shape); }
    ShapeInfo GetShapeInfo() const { return tilecalc::kept_shape(shape_); }

    // It changes the estimate, and no result.
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        tilecalc::note_cache_hint(address_, mode == CacheMode::CACHE_MODE_DISABLE);
    }

private:
    uint8_t* address_ = nullptr;
    uint64_t size_ = 0;
    int32_t shape_ = 0;
};

}  // namespace AscendC
