// Reading a listed (dynamic) input or output.
//
// The list is 64-bit words. The first is the byte offset of the tensors' addresses. Before those come the shapes: for
// each tensor one word with its rank in the low half and its index in the high half, then its dimensions.
#pragma once

#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

struct ListMember {
    uint8_t* address;
    const uint64_t* dims;
    uint32_t rank;
};

uint32_t list_size(const void* list, Site site);
ListMember list_member(const void* list, uint32_t index, Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* dims) { dims_ = dims; }
    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const { return dims_[axis]; }
    T* GetDataPtr() const { return address_; }

    GlobalTensor<T> GetDataObj() const {
        uint64_t size = 1;
        for (uint32_t axis = 0; axis < rank_; ++axis) size *= dims_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(address_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    T* address_ = nullptr;
    uint64_t* dims_ = nullptr;
    uint32_t rank_ = 0;
    uint32_t index_ = 0;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* list, uint32_t = ~0U, uint32_t = ~0U) : list_(list) {}
    void Init(void* list, uint32_t = ~0U, uint32_t = ~0U) { list_ = list; }

    uint32_t GetSize(tilecalc::Site site = tilecalc::Site::here()) const { return tilecalc::list_size(list_, site); }

    template <typename T>
    T* GetDataPtr(uint32_t index, tilecalc::Site site = tilecalc::Site::here()) const {
        return reinterpret_cast<T*>(tilecalc::list_member(list_, index, site).address);
    }

    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index, tilecalc::Site site = tilecalc::Site::here()) const {
        const tilecalc::ListMember member = tilecalc::list_member(list_, index, site);
        desc.address_ = reinterpret_cast<T*>(member.address);
        desc.rank_ = member.rank;
        desc.index_ = index;
        for (uint32_t axis = 0; desc.dims_ != nullptr && axis < member.rank; ++axis)
            desc.dims_[axis] = member.dims[axis];
    }

private:
    void* list_ = nullptr;
};

}  // namespace AscendC
