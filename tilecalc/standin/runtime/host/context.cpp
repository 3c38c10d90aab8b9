// Shapes, element types and the contexts.
#include <algorithm>
#include <array>
#include <deque>

#include "case.h"

using tilecalc::host::this_case;

namespace {

constexpr size_t kTilingCapacityBytes = size_t{1} << 17;
constexpr size_t kMostWorkspaces = 16;

struct Named {
    int code;
    const char* name;
    int bits;
};

#define TILECALC_DTYPE_ROW(name, code, ours, bits, kernel_type) Named{code, #name, bits},
#define TILECALC_FORMAT_ROW(name, code) Named{code, &#name[sizeof("FORMAT")], 0},
constexpr std::array dtypes = {TILECALC_DTYPE_CODES(TILECALC_DTYPE_ROW)};
constexpr std::array formats = {TILECALC_FORMAT_CODES(TILECALC_FORMAT_ROW)};

template <typename Table>
Named with_code(const Table& table, int code) {
    const auto found = std::find_if(table.begin(), table.end(), [code](const Named& row) { return row.code == code; });
    return found == table.end() ? Named{code, "UNDEFINED", 0} : *found;
}

template <typename Table, typename Code>
Code with_name(const Table& table, const std::string& name, Code otherwise) {
    const auto found = std::find_if(table.begin(), table.end(), [&name](const Named& row) { return row.name == name; });
    return found == table.end() ? otherwise : static_cast<Code>(found->code);
}

template <typename T>
T* at_or_null(std::vector<T>& items, size_t index) {
    return index < items.size() ? &items[index] : nullptr;
}

// The place of an input that is left out has no shape.
gert::Tensor* input_at(size_t index) {
    gert::Tensor* input = at_or_null(this_case().inputs.all, index);
    return input != nullptr && input->GetOriginShape().tilecalc_is_unset() ? nullptr : input;
}

}  // namespace

namespace ge {

int GetSizeByDataType(DataType dtype) {
    const int bits = with_code(dtypes, dtype).bits;
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elements, DataType dtype) {
    const int bits = with_code(dtypes, dtype).bits;
    return elements < 0 || bits == 0 ? -1 : (elements * bits + 7) / 8;
}

const char* GetFormatName(Format format) { return with_code(formats, GetPrimaryFormat(format)).name; }

bool TypeUtils::GetDataTypeLength(DataType dtype, uint32_t& bytes) {
    const int size = GetSizeByDataType(dtype);
    if (size > 0) {
        bytes = static_cast<uint32_t>(size);
    }
    return size > 0;
}

std::string TypeUtils::DataTypeToSerialString(DataType dtype) { return with_code(dtypes, dtype).name; }
std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }
AscendString TypeUtils::DataTypeToAscendString(DataType dtype) { return with_code(dtypes, dtype).name; }
AscendString TypeUtils::FormatToAscendString(Format format) { return GetFormatName(format); }
DataType TypeUtils::SerialStringToDataType(const std::string& name) { return with_name(dtypes, name, DT_UNDEFINED); }
Format TypeUtils::SerialStringToFormat(const std::string& name) { return with_name(formats, name, FORMAT_RESERVED); }

int64_t Shape::GetShapeSize() const {
    int64_t elements = dims_.empty() ? 0 : 1;
    for (const int64_t length : dims_) {
        if (length < 0 || MulOverflow(elements, length, elements)) {
            return UNKNOWN_DIM;
        }
    }
    return elements;
}

graphStatus Shape::SetDim(size_t axis, int64_t length) {
    if (axis >= dims_.size()) {
        return GRAPH_FAILED;
    }
    dims_[axis] = length;
    return GRAPH_SUCCESS;
}

}  // namespace ge

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& dims) {
    for (const int64_t length : dims) {
        AppendDim(length);
    }
}

Shape Shape::tilecalc_unset() {
    Shape shape;
    shape.unset_ = true;
    return shape;
}

bool Shape::operator==(const Shape& other) const {
    return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
}

int64_t Shape::GetShapeSize() const {
    int64_t elements = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (ge::MulOverflow(elements, GetDim(axis), elements)) {
            return kInvalidDimValue;
        }
    }
    return elements;
}

void Shape::SetDimNum(size_t rank) {
    rank_ = rank;
    unset_ = false;
}

void Shape::SetDim(size_t axis, int64_t length) {
    if (axis < kMaxDimNum) {
        dims_[axis] = length;
        SetDimNum(std::max(rank_, axis + 1));
    }
}

Shape& Shape::AppendDim(int64_t length) {
    SetDim(rank_, length);
    return *this;
}

size_t RuntimeAttrs::GetAttrNum() const { return this_case().attributes.size(); }

const void* RuntimeAttrs::address(size_t index) {
    return index < this_case().attributes.size() ? this_case().attributes[index] : nullptr;
}

const char* ComputeNodeInfo::GetNodeType() const { return this_case().request.op_type.c_str(); }
size_t ComputeNodeInfo::GetInputsNum() const { return this_case().inputs.all.size(); }
size_t ComputeNodeInfo::GetOutputsNum() const { return this_case().outputs.all.size(); }
size_t ComputeNodeInfo::GetIrInputsNum() const { return this_case().inputs.declared.size(); }
size_t ComputeNodeInfo::GetIrOutputsNum() const { return this_case().outputs.declared.size(); }
const AnchorInstanceInfo* ComputeNodeInfo::GetInputInstanceInfo(size_t declared) const {
    return at_or_null(this_case().inputs.declared, declared);
}
const AnchorInstanceInfo* ComputeNodeInfo::GetOutputInstanceInfo(size_t declared) const {
    return at_or_null(this_case().outputs.declared, declared);
}
const CompileTimeTensorDesc* ComputeNodeInfo::GetInputTdInfo(size_t index) const {
    return at_or_null(this_case().inputs.all, index);
}
const CompileTimeTensorDesc* ComputeNodeInfo::GetOutputTdInfo(size_t index) const {
    return at_or_null(this_case().outputs.all, index);
}

const RuntimeAttrs* ComputeNodeInfo::GetAttrs() const {
    static const RuntimeAttrs attributes;
    return &attributes;
}

const ComputeNodeInfo* ExtendedKernelContext::GetComputeNodeInfo() const {
    static const ComputeNodeInfo node;
    return &node;
}

const char* ExtendedKernelContext::GetNodeType() const { return GetComputeNodeInfo()->GetNodeType(); }
const RuntimeAttrs* ExtendedKernelContext::GetAttrs() const { return GetComputeNodeInfo()->GetAttrs(); }
size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return GetComputeNodeInfo()->GetInputsNum(); }
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return GetComputeNodeInfo()->GetOutputsNum(); }
const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t declared) const {
    return GetComputeNodeInfo()->GetInputInstanceInfo(declared);
}
const AnchorInstanceInfo* ExtendedKernelContext::GetIrOutputInstanceInfo(size_t declared) const {
    return GetComputeNodeInfo()->GetOutputInstanceInfo(declared);
}
const Tensor* ExtendedKernelContext::GetInputTensor(size_t index) const { return input_at(index); }
const Tensor* ExtendedKernelContext::GetDynamicInputTensor(size_t declared, size_t member) const {
    return GetInputTensor(input_index(declared, member));
}
Tensor* ExtendedKernelContext::output(size_t index) { return at_or_null(this_case().outputs.all, index); }

size_t ExtendedKernelContext::input_index(size_t declared, size_t member) {
    const AnchorInstanceInfo* place = at_or_null(this_case().inputs.declared, declared);
    return place != nullptr && member < place->GetInstanceNum() ? place->GetInstanceStart() + member : SIZE_MAX;
}

const Shape* InferShapeContext::GetInputShape(size_t index) const {
    return GetInputTensor(index) == nullptr ? nullptr : &GetInputTensor(index)->GetOriginShape();
}

Shape* InferShapeContext::GetOutputShape(size_t index) {
    return output(index) == nullptr ? nullptr : &output(index)->MutableOriginShape();
}

const Range<Shape>* InferShapeRangeContext::GetInputShapeRange(size_t index) const {
    static std::deque<Range<Shape>> ranges;
    Tensor* input = input_at(index);
    return input == nullptr ? nullptr : &ranges.emplace_back(&input->MutableOriginShape());
}

const TensorRange* InferShapeRangeContext::GetInputTensorRange(size_t index) const {
    static std::deque<TensorRange> ranges;
    Tensor* input = input_at(index);
    return input == nullptr ? nullptr : &ranges.emplace_back(input);
}

Range<Shape>* InferShapeRangeContext::GetOutputShapeRange(size_t index) {
    return at_or_null(this_case().output_ranges, index);
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
    return GetInputTensor(index) == nullptr ? ge::DT_UNDEFINED : GetInputTensor(index)->GetDataType();
}

ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
    return output(index) == nullptr ? ge::DT_UNDEFINED : output(index)->GetDataType();
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType dtype) {
    if (output(index) == nullptr) {
        return ge::GRAPH_FAILED;
    }
    output(index)->SetDataType(dtype);
    return ge::GRAPH_SUCCESS;
}

size_t TilingData::GetCapacity() const { return kTilingCapacityBytes; }

void* TilingData::GetData() const {
    alignas(64) static std::array<uint8_t, kTilingCapacityBytes> data;
    return data.data();
}

ge::graphStatus TilingData::append(const void* data, size_t bytes) {
    if (size_ + bytes > GetCapacity()) {
        return ge::GRAPH_FAILED;
    }
    std::memcpy(static_cast<uint8_t*>(GetData()) + size_, data, bytes);
    size_ += bytes;
    return ge::GRAPH_SUCCESS;
}

void* TilingParseContext::compile_info() { return this_case().compile_info; }
fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const { return TilingContext().GetPlatformInfo(); }

fe::PlatFormInfos* TilingContext::GetPlatformInfo() const {
    static fe::PlatFormInfos platform;
    return &platform;
}

const StorageShape* TilingContext::GetInputShape(size_t index) const {
    return GetInputTensor(index) == nullptr ? nullptr : &GetInputTensor(index)->GetShape();
}

const StorageShape* TilingContext::GetOutputShape(size_t index) const {
    return output(index) == nullptr ? nullptr : &output(index)->GetShape();
}

const void* TilingContext::GetCompileInfo() const { return this_case().compile_info; }
TilingData* TilingContext::GetRawTilingData() const { return &this_case().tiling; }
size_t TilingContext::GetWorkspaceNum() const { return this_case().workspace_bytes.size(); }

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > kMostWorkspaces) {
        return nullptr;
    }
    std::vector<size_t>& sizes = this_case().workspace_bytes;
    sizes.reserve(kMostWorkspaces);
    sizes.resize(count);
    return sizes.data();
}

void* TilingContext::typed_tiling_data(size_t bytes, const char* signature) const {
    if (bytes > kTilingCapacityBytes) {
        return nullptr;
    }
    // Both compilers end the signature with "T = Name]".
    const std::string text = signature;
    const size_t start = text.find("T = ") + std::strlen("T = ");
    this_case().tiling_type = text.substr(start, text.size() - 1 - start);
    GetRawTilingData()->SetDataSize(bytes);
    return GetRawTilingData()->GetData();
}

}  // namespace gert
