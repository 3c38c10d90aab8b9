// The host program: loads an operator's host, and either describes it or runs one case through it.
#include <dlfcn.h>

#include <algorithm>
#include <iostream>

#include "case.h"

namespace tilecalc::host {
namespace {

std::string shape_json(const gert::Shape& shape) {
    std::vector<int64_t> dims;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        dims.push_back(shape.GetDim(axis));
    }
    return json_list(dims);
}

bool is_known(const gert::Shape& shape) {
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape.GetDim(axis) < 0) {
            return false;
        }
    }
    return !shape.tilecalc_is_unset();
}

bool outputs_are_known() {
    const auto& outputs = this_case().outputs.all;
    return std::all_of(outputs.begin(), outputs.end(),
                       [](const gert::Tensor& each) { return is_known(each.GetOriginShape()); });
}

template <typename Context>
void call(const char* stage, ge::graphStatus (*function)(Context*), Context& context) {
    set_stage(stage);
    this_case().logged_errors.clear();
    if (function(&context) != ge::GRAPH_SUCCESS) {
        answer({{"refused", json(true)}});
    }
}

// An output whose size depends on the values is allocated at its largest.
void take_largest_shapes(const Functions& functions) {
    std::vector<gert::Tensor>& outputs = this_case().outputs.all;
    std::vector<gert::Shape> bounds(2 * outputs.size(), gert::Shape::tilecalc_unset());
    for (size_t index = 0; index < outputs.size(); ++index) {
        this_case().output_ranges.emplace_back(&bounds[2 * index], &bounds[2 * index + 1]);
    }
    gert::InferShapeRangeContext context;
    call("shape inference", functions.infer_shape_range, context);
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (!is_known(outputs[index].GetOriginShape())) {
            outputs[index].MutableOriginShape() = *this_case().output_ranges[index].GetMax();
        }
    }
}

void infer_shapes(const Functions& functions) {
    std::vector<gert::Tensor>& outputs = this_case().outputs.all;
    const std::vector<gert::Tensor> given = outputs;
    if (functions.infer_shape != nullptr) {
        for (gert::Tensor& output : outputs) {
            output.MutableOriginShape() = gert::Shape::tilecalc_unset();
        }
        gert::InferShapeContext context;
        call("shape inference", functions.infer_shape, context);
    }
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (is_known(given[index].GetOriginShape())) {
            outputs[index] = given[index];
        }
    }
    if (!outputs_are_known() && functions.infer_shape_range != nullptr) {
        take_largest_shapes(functions);
    }
    for (gert::Tensor& output : outputs) {
        output.MutableStorageShape() = output.GetOriginShape();
    }
}

std::string hexadecimal(const void* data, size_t bytes) {
    std::string text;
    for (size_t at = 0; at < bytes; ++at) {
        const unsigned byte = static_cast<const uint8_t*>(data)[at];
        text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return text;
}

[[noreturn]] void infer_dtypes() {
    for (gert::Tensor& output : this_case().outputs.all) {
        output.SetDataType(ge::DT_UNDEFINED);
    }
    gert::InferDataTypeContext context;
    call("dtype inference", functions_of(this_case().op_type.c_str()).infer_dtype, context);
    answer({{"dtypes",
             json_list(this_case().outputs.all, [](const gert::Tensor& each) { return json(each.GetDataType()); })}});
}

[[noreturn]] void tile() {
    Case& now = this_case();
    const Functions& functions = functions_of(now.op_type.c_str());
    if (!outputs_are_known()) {
        infer_shapes(functions);
    }
    const std::string shapes = json_list(now.outputs.all, [](const gert::Tensor& output) {
        return is_known(output.GetOriginShape()) ? shape_json(output.GetOriginShape()) : "null";
    });
    if (!outputs_are_known()) {
        answer({{"shapes", shapes}});
    }
    if (functions.parse != nullptr) {
        now.compile_info = functions.new_compile_info();
        gert::TilingParseContext context;
        call("TilingParse function", functions.parse, context);
    }
    gert::TilingContext context;
    call("tiling function", functions.tiling, context);
    write_bound_tilings();
    if (now.tiling.GetDataSize() > now.tiling.GetCapacity()) {
        fail("set a tiling data size of " + json(now.tiling.GetDataSize()) + " B, more than the buffer holds");
    }
    answer({{"shapes", shapes},
            {"block_dim", json(context.GetBlockDim())},
            {"tiling_key", json(context.GetTilingKey())},
            {"tiling", json(hexadecimal(now.tiling.GetData(), now.tiling.GetDataSize()))},
            {"tiling_type", json(now.tiling_type)},
            {"workspaces", json_list(now.workspace_bytes)}});
}

}  // namespace
}  // namespace tilecalc::host

int main() {
    using namespace tilecalc::host;
    std::string command;
    double seconds = 0;
    std::cin >> command >> seconds >> this_case().op_type;
    const std::string library = read_bytes(std::cin);
    read_platform(std::cin);
    if (command != "describe") {
        read_case(std::cin);
    }
    watch_for_failures(library.c_str(), seconds);
    // Functions for other chips are left out of the build, so a missing one matters only when it is called.
    const bool complete = command == "describe" && dlopen(library.c_str(), RTLD_NOW) != nullptr;
    if (!complete && dlopen(library.c_str(), RTLD_LAZY) == nullptr) {
        answer({{"load_error", json(dlerror())}});
    }
    set_stage("OpDef");
    if (command == "describe") {
        JsonMembers description = describe(this_case().op_type);
        description["complete"] = json(complete);
        answer(description);
    }
    make_definition(this_case().op_type);
    command == "tile" ? tile() : infer_dtypes();
}
