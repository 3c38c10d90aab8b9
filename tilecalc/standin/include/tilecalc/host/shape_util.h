// The open repositories' helpers for shapes, shape inference and constant inputs.
#pragma once

#include "tilecalc/host/log.h"

namespace tilecalc::host {
// False unless the tensor is there, with its values, and they are 32- or 64-bit integers.
bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values);
ge::graphStatus reduce_shape(const gert::Shape& input, const std::vector<int64_t>& axes, bool keep,
                             gert::Shape& output);
}  // namespace tilecalc::host

namespace Ops::Base {

void SetUnknownRank(gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);

template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    const auto axes = static_cast<int64_t>(rank);
    const auto chosen = static_cast<int64_t>(axis);
    return chosen == 0 || (-axes <= chosen && chosen < axes);
}

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* output);
bool BroadcastShape(const std::vector<const gert::Shape*>& inputs, gert::Shape* output);
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return tilecalc::host::reduce_shape(*input, {axes, axes + count}, true, *output);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return tilecalc::host::reduce_shape(*input, {axes, axes + count}, false, *output);
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* input, const gert::Tensor* axes, int32_t count, bool keep,
                           gert::Shape* output) {
    return tilecalc::host::reduce_shape(*input, {axes->GetData<T>(), axes->GetData<T>() + count}, keep, *output);
}

template <typename Stored, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value) {
    const bool has_value = tensor->GetData<Stored>() != nullptr && tensor->GetShapeSize() > 0;
    if (has_value) {
        value = static_cast<T>(*tensor->GetData<Stored>());
    }
    return has_value;
}

template <typename Stored>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    const Stored* values = tensor->GetData<Stored>();
    shape.SetScalar();
    for (int64_t at = 0; values != nullptr && at < tensor->GetShapeSize(); ++at) {
        shape.AppendDim(static_cast<int64_t>(values[at]));
    }
    return values != nullptr;
}

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
    std::vector<int64_t> values;
    if (!tilecalc::host::read_integers(context->GetInputTensor(index), values) || values.empty()) {
        return false;
    }
    value = static_cast<T>(values[0]);
    return true;
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
    std::vector<int64_t> values;
    const bool known = tilecalc::host::read_integers(context->GetInputTensor(index), values);
    shape.SetScalar();
    for (const int64_t value : values) {
        shape.AppendDim(value);
    }
    return known;
}

}  // namespace Ops::Base
