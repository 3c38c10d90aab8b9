// The contexts that shape inference and tiling are given. All are views of the one case in this process.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tilecalc/host/platform.h"
#include "tilecalc/host/tensor.h"
#include "tilecalc/host/tiling_def.h"

namespace gert {

class ContinuousVector {
public:
    ContinuousVector(void* data, size_t size) : data_(data), size_(size) {}
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return data_; }
    void* MutableData() { return data_; }

private:
    void* data_;
    size_t size_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    using ContinuousVector::ContinuousVector;
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

class ContinuousVectorVector : public TypedContinuousVector<const ContinuousVector*> {
public:
    const ContinuousVector* Get(size_t index) const { return index < GetSize() ? GetData()[index] : nullptr; }
};

class RuntimeAttrs {
public:
    // As in the toolkit, nothing checks that T is the attribute's type.
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return static_cast<const T*>(address(index));
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    size_t GetAttrNum() const;

private:
    static const void* address(size_t index);
};

// Where the tensors of one declared input or output lie among all of them.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

class ComputeNodeInfo {
public:
    const char* GetNodeType() const;
    const char* GetNodeName() const { return GetNodeType(); }
    size_t GetInputsNum() const;
    size_t GetOutputsNum() const;
    size_t GetIrInputsNum() const;
    size_t GetIrOutputsNum() const;
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t declared) const;
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t declared) const;
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const;
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const;
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const {
        return const_cast<CompileTimeTensorDesc*>(GetOutputTdInfo(index));
    }
    const RuntimeAttrs* GetAttrs() const;
};

// `index` counts the tensors that are present, and the empty places if the launcher keeps them. `declared` counts the
// inputs of the OpDef, and `member` a list's tensors.
class ExtendedKernelContext {
public:
    const char* GetNodeType() const;
    const char* GetNodeName() const { return GetNodeType(); }
    const ComputeNodeInfo* GetComputeNodeInfo() const;
    const RuntimeAttrs* GetAttrs() const;
    size_t GetComputeNodeInputNum() const;
    size_t GetComputeNodeOutputNum() const;
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t declared) const;
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t declared) const;
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const {
        return GetComputeNodeInfo()->GetInputTdInfo(index);
    }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return output(index); }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t declared) const {
        return GetDynamicInputDesc(declared, 0);
    }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t declared) const {
        return GetDynamicInputDesc(declared, 0);
    }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t declared, size_t member) const {
        return GetDynamicInputTensor(declared, member);
    }
    const Tensor* GetInputTensor(size_t index) const;
    const Tensor* GetRequiredInputTensor(size_t declared) const { return GetDynamicInputTensor(declared, 0); }
    const Tensor* GetOptionalInputTensor(size_t declared) const { return GetDynamicInputTensor(declared, 0); }
    const Tensor* GetDynamicInputTensor(size_t declared, size_t member) const;

protected:
    static Tensor* output(size_t index);
    // Past the last tensor if there is no such member.
    static size_t input_index(size_t declared, size_t member);
};

class InferShapeContext : public ExtendedKernelContext {
public:
    const Shape* GetInputShape(size_t index) const;
    const Shape* GetRequiredInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }
    const Shape* GetOptionalInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }
    const Shape* GetDynamicInputShape(size_t declared, size_t member) const {
        return GetInputShape(input_index(declared, member));
    }
    Shape* GetOutputShape(size_t index);
};

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t index) const;
    const TensorRange* GetInputTensorRange(size_t index) const;
    const Range<Shape>* GetRequiredInputShapeRange(size_t declared) const {
        return GetDynamicInputShapeRange(declared, 0);
    }
    const Range<Shape>* GetOptionalInputShapeRange(size_t declared) const {
        return GetDynamicInputShapeRange(declared, 0);
    }
    const Range<Shape>* GetDynamicInputShapeRange(size_t declared, size_t member) const {
        return GetInputShapeRange(input_index(declared, member));
    }
    Range<Shape>* GetOutputShapeRange(size_t index);
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    ge::DataType GetInputDataType(size_t index) const;
    ge::DataType GetRequiredInputDataType(size_t declared) const { return GetDynamicInputDataType(declared, 0); }
    ge::DataType GetOptionalInputDataType(size_t declared) const { return GetDynamicInputDataType(declared, 0); }
    ge::DataType GetDynamicInputDataType(size_t declared, size_t member) const {
        return GetInputDataType(input_index(declared, member));
    }
    ge::DataType GetOutputDataType(size_t index) const;
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);
};

class TilingData {
public:
    size_t GetCapacity() const;
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t bytes) { size_ = bytes; }
    void* GetData() const;
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return append(&value, sizeof(T));
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        return append(values, sizeof(T) * count);
    }

private:
    ge::graphStatus append(const void* data, size_t bytes);
    size_t size_ = 0;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos* GetPlatformInfo() const;
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo() const {
        return static_cast<T*>(compile_info());
    }

private:
    static void* compile_info();
};

class TilingContext : public ExtendedKernelContext {
public:
    const StorageShape* GetInputShape(size_t index) const;
    const StorageShape* GetRequiredInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }
    const StorageShape* GetOptionalInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }
    const StorageShape* GetDynamicInputShape(size_t declared, size_t member) const {
        return GetInputShape(input_index(declared, member));
    }
    const StorageShape* GetOutputShape(size_t index) const;

    // Every tensor is contiguous, so none is a view and none has strides.
    bool InputIsView(size_t /*index*/) const { return false; }
    bool OutputIsView(size_t /*index*/) const { return false; }
    bool RequiredInputIsView(size_t /*declared*/) const { return false; }
    bool OptionalInputIsView(size_t /*declared*/) const { return false; }
    bool DynamicInputIsView(size_t /*declared*/, size_t /*member*/) const { return false; }
    const Stride* GetInputStride(size_t /*index*/) const { return nullptr; }
    const Stride* GetOutputStride(size_t /*index*/) const { return nullptr; }
    const Stride* GetRequiredInputStride(size_t /*declared*/) const { return nullptr; }
    const Stride* GetOptionalInputStride(size_t /*declared*/) const { return nullptr; }
    const Stride* GetDynamicInputStride(size_t /*declared*/, size_t /*member*/) const { return nullptr; }

    fe::PlatFormInfos* GetPlatformInfo() const;
    const void* GetCompileInfo() const;
    template <typename T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(GetCompileInfo());
    }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

    ge::graphStatus SetTilingKey(uint64_t key) { return set(tiling_key_, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return set(block_dim_, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return set(block_dim_, blocks); }
    ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return set(aicpu_block_dim_, blocks); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return set(schedule_mode_, mode); }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return set(local_memory_bytes_, int64_t{bytes}); }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    ge::graphStatus SetNeedAtomic(bool needed) { return set(needs_atomic_, needed); }
    ge::graphStatus SetTilingCond(int32_t condition) { return set(condition_, condition); }
    uint64_t GetTilingKey() const { return tiling_key_; }
    uint32_t GetBlockDim() const { return block_dim_; }
    uint32_t GetSimdNumBlocks() const { return block_dim_; }
    uint32_t GetAicpuBlockDim() const { return aicpu_block_dim_; }
    uint32_t GetScheduleMode() const { return schedule_mode_; }
    uint32_t GetLocalMemorySize() const { return local_memory_bytes_ < 0 ? 0 : local_memory_bytes_; }
    // Ours. It is -1 until the host sets it.
    int64_t declared_ub_bytes() const { return local_memory_bytes_; }
    bool NeedAtomic() const { return needs_atomic_; }
    int32_t GetTilingCond() const { return condition_; }

    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const;
    TilingData* GetRawTilingData() const;
    template <typename T>
    T* GetTilingData() {
        return static_cast<T*>(typed_tiling_data(sizeof(T), __PRETTY_FUNCTION__));
    }

private:
    template <typename T>
    static ge::graphStatus set(T& setting, T value) {
        setting = value;
        return ge::GRAPH_SUCCESS;
    }
    // `signature` spells the struct's name, by which its fields are found in the debug information.
    void* typed_tiling_data(size_t bytes, const char* signature) const;

    uint64_t tiling_key_ = 0;
    uint32_t block_dim_ = 0;
    uint32_t aicpu_block_dim_ = 0;
    uint32_t schedule_mode_ = 0;
    int64_t local_memory_bytes_ = -1;
    int32_t condition_ = 0;
    bool needs_atomic_ = false;
};

}  // namespace gert
