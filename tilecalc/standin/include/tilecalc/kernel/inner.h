// Inner names of the toolkit that public operators use. Each function is a documented call, on pointers.
#pragma once

#include "tilecalc/kernel/copy.h"
#include "tilecalc/kernel/vector/fill.h"
#include "tilecalc/kernel/vector/transpose.h"

namespace tilecalc {

Local local_at(uint64_t address, DType dtype, uint16_t element_bytes);

template <typename T>
AscendC::LocalTensor<T> local_tensor_at(T* pointer) {
    return AscendC::LocalTensor<T>(local_at(reinterpret_cast<uint64_t>(pointer), dtype_of<T>(), sizeof(T)));
}

template <typename T>
AscendC::GlobalTensor<T> global_tensor_at(T* pointer) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

}  // namespace tilecalc

namespace AscendC {

constexpr int K_MAX_DIM = K_MAX_SHAPE_DIM;
// The bits of float32 values.
constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t F32_NAN = 0x7FC00000;

template <typename T>
void TransDataTo5HDImpl(T* dstList[], T* srcList[], const TransDataTo5HDParams& params, TILECALC_SITE) {
    TransDataTo5HD<T>(reinterpret_cast<uint64_t*>(dstList), reinterpret_cast<uint64_t*>(srcList), params, site);
}

template <typename T>
void DuplicateImpl(T* dst, tilecalc::Exactly<T> scalar, int32_t count, TILECALC_SITE) {
    Duplicate(tilecalc::local_tensor_at(dst), scalar, count, site);
}

template <typename T>
void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params, TILECALC_SITE) {
    DataCopy(tilecalc::global_tensor_at(dst), tilecalc::local_tensor_at(src), params, {}, site);
}

template <typename T>
void DataCopyPadGm2UBImpl(T* dst, T* src, const DataCopyExtParams& params, const DataCopyPadExtParams<T>& padding,
                          TILECALC_SITE) {
    DataCopyPad(tilecalc::local_tensor_at(dst), tilecalc::global_tensor_at(src), params, padding, site);
}

}  // namespace AscendC
