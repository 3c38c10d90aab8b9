// The open repositories' shared helpers.
#include "tilecalc/host/math_util.h"
#include "tilecalc/host/shape_util.h"
#include "tilecalc/host/tiling_base.h"
#include "tilecalc/host/tiling_util.h"

namespace tilecalc::host {
namespace {

template <typename Stored>
bool copy_values(const gert::Tensor& tensor, std::vector<int64_t>& values) {
    values.assign(tensor.GetData<Stored>(), tensor.GetData<Stored>() + tensor.GetShapeSize());
    return true;
}

}  // namespace

bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
    if (tensor == nullptr || tensor->GetAddr() == nullptr) {
        return false;
    }
    switch (tensor->GetDataType()) {
        case ge::DT_INT32:
            return copy_values<int32_t>(*tensor, values);
        case ge::DT_UINT32:
            return copy_values<uint32_t>(*tensor, values);
        case ge::DT_INT64:
        case ge::DT_UINT64:
            return copy_values<int64_t>(*tensor, values);
        default:
            return false;
    }
}

ge::graphStatus reduce_shape(const gert::Shape& input, const std::vector<int64_t>& axes, bool keep,
                             gert::Shape& output) {
    const auto rank = static_cast<int64_t>(input.GetDimNum());
    std::set<int64_t> reduced;
    for (const int64_t axis : axes) {
        if (!Ops::Base::CheckAxisBounds(std::max<int64_t>(rank, 1), axis)) {
            log_error("", 0, "The shape %s has no axis %" PRId64, Ops::Base::ToString(input).c_str(), axis);
            return ge::GRAPH_FAILED;
        }
        reduced.insert(axis < 0 ? axis + rank : axis);
    }
    gert::Shape result;
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (reduced.count(axis) == 0 || keep) {
            result.AppendDim(reduced.count(axis) == 0 ? input.GetDim(axis) : 1);
        }
    }
    output = result;
    return ge::GRAPH_SUCCESS;
}

}  // namespace tilecalc::host

namespace Ops::Base {

std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape.GetDim(axis));
    }
    return "[" + text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text += (text.empty() ? "" : ", ") + ToString(*shape);
    }
    return "[" + text + "]";
}

uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& split) {
    if (length <= 0 || parts <= 0) {
        return false;
    }
    const int64_t part = CeilDiv<int64_t>(length, parts);
    split = {static_cast<int32_t>(CeilDiv(length, part)), part, (length - 1) % part + 1};
    return true;
}

bool SplitIntoEqualByFactor(int64_t length, int32_t part_length, SplitResult& split) {
    if (length <= 0 || part_length <= 0) {
        return false;
    }
    // A single part counts as the tail alone.
    split = {static_cast<int32_t>(CeilDiv<int64_t>(length, part_length)), length > part_length ? part_length : 0,
             (length - 1) % part_length + 1};
    return true;
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

bool IsUnknownShape(const gert::Shape& shape) {
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape.GetDim(axis) == ge::UNKNOWN_DIM) {
            return true;
        }
    }
    return false;
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one_element = {1};
    return shape.IsScalar() ? one_element : shape;
}

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* output) {
    return BroadcastShape({left, right}, output);
}

bool BroadcastShape(const std::vector<const gert::Shape*>& inputs, gert::Shape* output) {
    if (inputs.empty() || std::count(inputs.begin(), inputs.end(), nullptr) > 0) {
        return false;
    }
    size_t rank = 0;
    for (const gert::Shape* input : inputs) {
        rank = std::max(rank, input->GetDimNum());
    }
    gert::Shape result;
    for (size_t from_end = rank; from_end > 0; --from_end) {
        int64_t common = 1;
        for (const gert::Shape* input : inputs) {
            const int64_t length = from_end <= input->GetDimNum() ? input->GetDim(input->GetDimNum() - from_end) : 1;
            if (length != 1 && common != 1 && length != common) {
                tilecalc::host::log_error("", 0, "The shapes %s do not broadcast", ToString(inputs).c_str());
                return false;
            }
            common = length == 1 ? common : length;
        }
        result.AppendDim(common);
    }
    *output = result;
    return true;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 1); }
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    for (size_t index = 0; index < inputs; ++index) {
        shapes.push_back(context->GetInputShape(index));
    }
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    std::vector<int64_t> axes;
    const bool* keep = context->GetAttrs()->GetBool(0);
    if (keep == nullptr || !tilecalc::host::read_integers(context->GetInputTensor(1), axes)) {
        tilecalc::host::log_error(
            "", 0, "A reduction needs its axes as the second input, and keep_dims as the first attribute");
        return ge::GRAPH_FAILED;
    }
    return tilecalc::host::reduce_shape(*context->GetInputShape(0), axes, *keep, *context->GetOutputShape(0));
}

TilingBaseClass::TilingBaseClass(gert::TilingContext* context) : context_(context) {}
TilingBaseClass::~TilingBaseClass() = default;

ge::graphStatus TilingBaseClass::DoTiling() {
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    const auto passes = [&status](ge::graphStatus result) { return (status = result) == ge::GRAPH_SUCCESS; };
    if (passes(GetShapeAttrsInfo()) && passes(GetPlatformInfo()) &&
        passes(IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID) && passes(DoOpTiling()) &&
        passes(DoLibApiTiling()) && passes(GetWorkspaceSize()) && passes(PostTiling())) {
        context_->SetTilingKey(GetTilingKey());
        DumpTilingInfo();
    }
    return status;
}

uint32_t TilingBaseClass::CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) {
    return platform_ascendc::PlatformAscendCManager::GetInstance()->CalcTschNumBlocks(slices, cube_cores, vector_cores);
}

}  // namespace Ops::Base

// Older repositories declare these themselves, and link them from the toolkit.
namespace ops {
std::string ToString(const ge::DataType& dtype) { return Ops::Base::ToString(dtype); }
std::string ToString(const ge::Format& format) { return Ops::Base::ToString(format); }
std::string ToString(const gert::Shape& shape) { return Ops::Base::ToString(shape); }
}  // namespace ops
