// Written by `python -m tilecalc.native.child.headers` from tilecalc/native/child/host_records.py,
// which explains each field.
// clang-format off
#pragma once

#include "child/wire.h"

namespace tilecalc::host::protocol {

enum class Question : uint8_t {
    Describe,
    Tile,
    Dtypes,
};
TILECALC_WORDS(Question, "describe", "tile", "dtypes")

struct HostOperand {
    int64_t dtype{};
    int64_t format{};
    std::optional<std::vector<int64_t>> shape{};
    std::optional<wire::Bytes> values{};
    TILECALC_FIELDS(dtype, format, shape, values)
};

struct Packed {
    wire::Bytes data{};
    std::optional<int64_t> length{};
    std::vector<Packed> rows{};
    TILECALC_FIELDS(data, length, rows)
};

struct HostCase {
    std::vector<std::vector<HostOperand>> inputs{};
    std::vector<std::vector<HostOperand>> outputs{};
    std::vector<Packed> attributes{};
    TILECALC_FIELDS(inputs, outputs, attributes)
};

struct HostRequest {
    Question question{};
    std::string library{};
    std::string op_type{};
    double most_work{};
    double cpu_seconds{};
    std::map<std::string, std::map<std::string, std::string>> platform{};
    HostCase asked{};
    std::vector<HostCase> earlier{};
    bool has_junk{};
    TILECALC_FIELDS(question, library, op_type, most_work, cpu_seconds, platform, asked, earlier, has_junk)
};

enum class Stage : uint8_t {
    StaticInitialisation,
    Opdef,
    EarlierCall,
    ShapeInference,
    DtypeInference,
    TilingparseFunction,
    TilingFunction,
};
TILECALC_WORDS(Stage, "static initialisation", "OpDef", "earlier call", "shape inference", "dtype inference", "TilingParse function", "tiling function")

enum class FailureKind : uint8_t {
    Memory,
    Division,
    Abort,
    Trap,
    Exit,
    Endless,
    Exception,
    Misuse,
    NoMemory,
    NotModelled,
};
TILECALC_WORDS(FailureKind, "memory", "division", "abort", "trap", "exit", "endless", "exception", "misuse", "no-memory", "not-modelled")

struct Failure {
    FailureKind kind{};
    std::string text{};
    std::vector<int64_t> frames{};
    TILECALC_FIELDS(kind, text, frames)
};

struct LoggedError {
    std::string file{};
    int64_t line{};
    std::string text{};
    TILECALC_FIELDS(file, line, text)
};

enum class Presence : uint8_t {
    Required,
    Optional,
    Dynamic,
};
TILECALC_WORDS(Presence, "required", "optional", "dynamic")

struct Choices {
    std::vector<int64_t> per_row{};
    std::vector<int64_t> any_of{};
    std::string follows{};
    TILECALC_FIELDS(per_row, any_of, follows)
};

struct DeclaredPort {
    std::string name{};
    std::optional<Presence> presence{};
    std::optional<Choices> dtypes{};
    std::optional<Choices> formats{};
    std::optional<std::string> shape_of{};
    bool value_dependent{};
    bool shape_from_kernel{};
    std::vector<double> init_values{};
    TILECALC_FIELDS(name, presence, dtypes, formats, shape_of, value_dependent, shape_from_kernel, init_values)
};

struct DeclaredPorts {
    std::string soc{};
    std::vector<DeclaredPort> inputs{};
    std::vector<DeclaredPort> outputs{};
    std::map<std::string, std::string> settings{};
    TILECALC_FIELDS(soc, inputs, outputs, settings)
};

enum class AttributeKind : uint8_t {
    Bool,
    Int,
    Float,
    String,
    ListBool,
    ListInt,
    ListFloat,
    ListListInt,
};
TILECALC_WORDS(AttributeKind, "bool", "int", "float", "string", "list_bool", "list_int", "list_float", "list_list_int")

struct DeclaredAttribute {
    std::string name{};
    std::optional<AttributeKind> kind{};
    bool is_optional{};
    std::optional<Packed> default_value{};
    TILECALC_FIELDS(name, kind, is_optional, default_value)
};

struct TilingMember {
    std::string name{};
    std::string kind{};
    int64_t size_bytes{};
    int64_t length{};
    int64_t offset_bytes{};
    std::string class_name{};
    std::string class_file{};
    std::vector<TilingMember> members{};
    TILECALC_FIELDS(name, kind, size_bytes, length, offset_bytes, class_name, class_file, members)
};

struct Description {
    DeclaredPorts ports{};
    std::vector<DeclaredPorts> configs{};
    std::vector<DeclaredAttribute> attributes{};
    std::vector<int64_t> read_inputs{};
    bool infers_shapes{};
    bool infers_dtypes{};
    bool has_tiling{};
    std::vector<TilingMember> tiling_classes{};
    TILECALC_FIELDS(ports, configs, attributes, read_inputs, infers_shapes, infers_dtypes, has_tiling, tiling_classes)
};

struct Tiling {
    int64_t block_dim{};
    uint64_t key{};
    wire::Bytes data{};
    std::string type_name{};
    std::vector<uint64_t> workspace_bytes{};
    std::optional<int64_t> dynamic_ub_bytes{};
    TILECALC_FIELDS(block_dim, key, data, type_name, workspace_bytes, dynamic_ub_bytes)
};

struct HostReply {
    Stage stage{};
    double work{};
    std::optional<Failure> failure{};
    bool is_refused{};
    std::vector<LoggedError> errors{};
    std::vector<LoggedError> overruns{};
    std::string load_error{};
    bool is_complete{};
    std::optional<Description> description{};
    std::vector<std::optional<std::vector<int64_t>>> shapes{};
    std::vector<int64_t> dtypes{};
    std::optional<Tiling> tiling{};
    wire::Bits reached{};
    TILECALC_FIELDS(stage, work, failure, is_refused, errors, overruns, load_error, is_complete, description, shapes, dtypes, tiling, reached)
};

}  // namespace tilecalc::host::protocol
