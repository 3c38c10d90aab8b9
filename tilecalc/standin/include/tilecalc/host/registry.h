// IMPL_OP and its relatives, which name an operator's host functions.
#pragma once

#include <initializer_list>
#include <set>

#include "tilecalc/host/context.h"

#define TILECALC_JOIN_NOW(left, right) left##right
#define TILECALC_JOIN(left, right) TILECALC_JOIN_NOW(left, right)
#define TILECALC_UNIQUE_NAME TILECALC_JOIN(tilecalc_registered_, __COUNTER__)

namespace tilecalc::host {

struct Functions {
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_shape_range)(gert::InferShapeRangeContext*) = nullptr;
    ge::graphStatus (*infer_dtype)(gert::InferDataTypeContext*) = nullptr;
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*new_compile_info)() = nullptr;
    // The declared inputs whose values these functions read.
    std::set<int32_t> read_inputs;
};

Functions& functions_of(const char* op_type);

}  // namespace tilecalc::host

namespace gert {

class KernelContext;
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using GenSimplifiedKeyKernelFunc = ge::graphStatus (*)(TilingContext*, char*);

    explicit OpImplRegisterV2(const char* op_type) : functions_(&tilecalc::host::functions_of(op_type)) {}
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t most_bytes = 0);
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        functions_->parse = function;
        functions_->new_compile_info = []() -> void* { return new CompileInfo(); };
        return *this;
    }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement> /*where*/ = {}) {
        return InputsDataDependency(inputs);
    }

    // These steer the graph compiler, and change nothing in one launch.
    OpImplRegisterV2& GenSimplifiedKey(GenSimplifiedKeyKernelFunc /*function*/) { return *this; }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }
    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }
    template <typename... Value>
    OpImplRegisterV2& PrivateAttr(const char* /*name*/, const Value&... /*value*/) {
        return *this;
    }

private:
    tilecalc::host::Functions* functions_;
};

using OpImplKernelRegistry = OpImplRegisterV2;

}  // namespace gert

#define IMPL_OP(op_type) static gert::OpImplRegisterV2 TILECALC_UNIQUE_NAME = gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_INFERSHAPE(op_type) IMPL_OP(op_type)
#define IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)
#define DEVICE_IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)
