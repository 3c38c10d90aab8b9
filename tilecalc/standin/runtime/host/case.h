// The one case that this process works on.
#pragma once

#include <string>
#include <vector>

#include "host/protocol.h"
#include "tilecalc/host/op_def.h"

namespace tilecalc::host {

struct Tensors {
    std::vector<gert::Tensor> all;
    std::vector<gert::AnchorInstanceInfo> declared;
};

// As in native/host/history.py. It is an ordinary float, a large integer, and true.
constexpr int kJunkByte = 'A';

// What each call of the host gets afresh.
struct Call {
    Tensors inputs;
    Tensors outputs;
    std::vector<const void*> attributes;
    // For each output: the least and the largest shape.
    std::vector<gert::Range<gert::Shape>> output_ranges;

    void* compile_info = nullptr;
    gert::TilingData tiling;
    std::string tiling_type;
    std::vector<size_t> workspace_bytes;
};

struct Case : Call {
    protocol::HostRequest request;
    protocol::HostReply reply;
};

Case& this_case();
void begin_call(const protocol::HostCase& asked);

// Empty if the library has no OpDef of that name.
std::optional<protocol::Description> describe(const std::string& op_type);
// Runs the OpDef's constructor, which may name host functions.
const ops::OpDef* make_definition(const std::string& op_type);
std::vector<protocol::TilingMember> describe_tiling_classes();
// Writes out the objects that were given a buffer with SetDataPtr.
void write_bound_tilings();

// From here on a crash, an exception, a call of exit or too much work ends the process with an answer that says so.
void watch_for_failures();
// For a misuse of the API. `what` completes "The host's tiling function ...".
[[noreturn]] void fail(const std::string& what);
// Sends the case's reply.
[[noreturn]] void answer();

}  // namespace tilecalc::host
