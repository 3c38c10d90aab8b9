// The host program: a worker that loads an operator's host, and describes it or runs one case through it.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "case.h"
#include "child/blocks.h"
#include "child/worker.h"

namespace tilecalc::host {
namespace {

using protocol::Question;
using protocol::Stage;

std::vector<int64_t> sizes_of(const gert::Shape& shape) {
    std::vector<int64_t> dims;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        dims.push_back(shape.GetDim(axis));
    }
    return dims;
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

[[gnu::noinline]] void put_junk_on_stack() {
    constexpr size_t kStackBytes = size_t{1} << 16;
    std::array<char, kStackBytes> below;
    std::memset(below.data(), kJunkByte, below.size());
    asm volatile("" : : "r"(below.data()) : "memory");
}

bool is_refused() { return this_case().reply.is_refused; }

// Nothing is called after a refusal.
template <typename Context>
void call(Stage stage, ge::graphStatus (*function)(Context*), Context& context) {
    protocol::HostReply& reply = this_case().reply;
    if (is_refused()) {
        return;
    }
    reply.stage = reply.stage == Stage::EarlierCall ? reply.stage : stage;
    reply.errors.clear();
    if (this_case().request.has_junk) {
        put_junk_on_stack();
    }
    reply.is_refused = function(&context) != ge::GRAPH_SUCCESS;
}

// An output whose size depends on the values is allocated at its largest.
void take_largest_shapes(const Functions& functions) {
    std::vector<gert::Tensor>& outputs = this_case().outputs.all;
    std::vector<gert::Shape> bounds(2 * outputs.size(), gert::Shape::tilecalc_unset());
    for (size_t index = 0; index < outputs.size(); ++index) {
        this_case().output_ranges.emplace_back(&bounds[2 * index], &bounds[2 * index + 1]);
    }
    gert::InferShapeRangeContext context;
    call(Stage::ShapeInference, functions.infer_shape_range, context);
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
        call(Stage::ShapeInference, functions.infer_shape, context);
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

void infer_dtypes() {
    for (gert::Tensor& output : this_case().outputs.all) {
        output.SetDataType(ge::DT_UNDEFINED);
    }
    gert::InferDataTypeContext context;
    call(Stage::DtypeInference, functions_of(this_case().request.op_type.c_str()).infer_dtype, context);
    if (is_refused()) {
        return;
    }
    for (const gert::Tensor& output : this_case().outputs.all) {
        this_case().reply.dtypes.push_back(output.GetDataType());
    }
}

void tile() {
    Case& now = this_case();
    const Functions& functions = functions_of(now.request.op_type.c_str());
    if (!outputs_are_known()) {
        infer_shapes(functions);
    }
    for (const gert::Tensor& output : now.outputs.all) {
        const gert::Shape& shape = output.GetOriginShape();
        now.reply.shapes.push_back(is_known(shape) ? std::optional(sizes_of(shape)) : std::nullopt);
    }
    if (is_refused() || !outputs_are_known()) {
        return;
    }
    if (functions.parse != nullptr) {
        now.compile_info = functions.new_compile_info();
        gert::TilingParseContext context;
        call(Stage::TilingparseFunction, functions.parse, context);
    }
    gert::TilingContext context;
    call(Stage::TilingFunction, functions.tiling, context);
    if (is_refused()) {
        return;
    }
    write_bound_tilings();
    if (now.tiling.GetDataSize() > now.tiling.GetCapacity()) {
        fail("set a tiling data size of " + std::to_string(now.tiling.GetDataSize()) +
             " B, more than the buffer holds");
    }
    const std::string data(static_cast<const char*>(now.tiling.GetData()), now.tiling.GetDataSize());
    const std::vector<uint64_t> workspaces(now.workspace_bytes.begin(), now.workspace_bytes.end());
    now.reply.tiling = {context.GetBlockDim(), context.GetTilingKey(), {data}, now.tiling_type, workspaces};
    if (context.declared_ub_bytes() >= 0) now.reply.tiling->dynamic_ub_bytes = context.declared_ub_bytes();
}

void work_on_case() {
    const protocol::HostRequest& request = this_case().request;
    protocol::HostReply& reply = this_case().reply;
    const char* library = request.library.c_str();
    // Functions for other chips are left out of the build, so a missing one matters only when it is called.
    reply.is_complete = request.question == Question::Describe && dlopen(library, RTLD_NOW) != nullptr;
    void* loaded = dlopen(library, RTLD_LAZY);
    if (loaded == nullptr) {
        reply.load_error = dlerror();
        return;
    }
    reply.stage = Stage::Opdef;
    if (request.question == Question::Describe) {
        reply.description = describe(request.op_type);
        return;
    }
    make_definition(request.op_type);
    link_map* in_memory = nullptr;
    dlinfo(loaded, RTLD_DI_LINKMAP, static_cast<void*>(&in_memory));
    worker::reached_blocks.follow(in_memory->l_ld);
    if (request.has_junk) {
        mallopt(M_PERTURB, ~kJunkByte & UCHAR_MAX);
    }
    for (const protocol::HostCase& earlier : request.earlier) {
        reply.stage = Stage::EarlierCall;
        begin_call(earlier);
        tile();
        reply = {Stage::Opdef};
    }
    begin_call(request.asked);
    request.question == Question::Tile ? tile() : infer_dtypes();
}

}  // namespace
}  // namespace tilecalc::host

int main(int /*count*/, char** arguments) {
    using namespace tilecalc;
    worker::start(arguments);
    // Its first call loads a library, which a signal handler must not do.
    void* frame = nullptr;
    backtrace(&frame, 1);
    const worker::Message message = worker::fork_for_request();
    host::this_case().request = worker::parsed<host::protocol::HostRequest>(message);
    host::watch_for_failures();
    host::work_on_case();
    host::answer();
}
