// The one case that this process works on.
#pragma once

#include <istream>
#include <map>
#include <string>
#include <vector>

#include "json.h"
#include "tilecalc/host/op_def.h"

namespace tilecalc::host {

struct Tensors {
    std::vector<gert::Tensor> all;
    std::vector<gert::AnchorInstanceInfo> declared;
};

struct Case {
    std::string op_type;
    std::map<std::string, std::map<std::string, std::string>> platform;
    Tensors inputs;
    Tensors outputs;
    std::vector<const void*> attributes;
    // For each output: the least and the largest shape.
    std::vector<gert::Range<gert::Shape>> output_ranges;

    void* compile_info = nullptr;
    gert::TilingData tiling;
    std::string tiling_type;
    std::vector<size_t> workspace_bytes;
    // Each is a JSON object.
    std::vector<std::string> logged_errors;
};

Case& this_case();
void read_platform(std::istream& request);
void read_case(std::istream& request);
std::string read_bytes(std::istream& request);

// Empty if the library has no OpDef of that name.
JsonMembers describe(const std::string& op_type);
// Runs the OpDef's constructor, which may name host functions.
const ops::OpDef* make_definition(const std::string& op_type);
std::string describe_tiling_classes();
// Writes out the objects that were given a buffer with SetDataPtr.
void write_bound_tilings();

// From here on a crash, an exception, a call of exit or a long wait ends the process with an answer that says so.
void watch_for_failures(const char* library, double seconds);
void set_stage(const char* stage);
[[noreturn]] void fail(const std::string& what);
[[noreturn]] void answer(JsonMembers members);

}  // namespace tilecalc::host
