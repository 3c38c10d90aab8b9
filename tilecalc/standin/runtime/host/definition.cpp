// Records what OpDef and the registration macros declare, and describes it.
#include <algorithm>

#include "case.h"

namespace tilecalc::host {
namespace {

using MakeDefinition = ops::OpDef* (*)(const char*);

struct Registered {
    MakeDefinition make = nullptr;
    const ops::OpDef* definition = nullptr;
    Functions functions;
    std::vector<std::pair<std::string, ops::OpAICoreConfig>> configs;
};

std::map<std::string, Registered>& operators() {
    static std::map<std::string, Registered> by_type;
    return by_type;
}

// The facts of a port or an attribute, to be changed. The old record stays, since copies point to it.
template <typename Declared>
auto& changed(Declared* declared) {
    using Facts = std::remove_reference_t<decltype(*declared->tilecalc_facts)>;
    declared->tilecalc_facts = declared->tilecalc_facts != nullptr ? new Facts(*declared->tilecalc_facts) : new Facts();
    return *declared->tilecalc_facts;
}

template <typename Declared>
Declared& find_or_add(std::list<Declared>& declared, const char* name) {
    const auto found = std::find_if(declared.begin(), declared.end(),
                                    [name](const Declared& each) { return each.tilecalc_facts->name == name; });
    if (found != declared.end()) {
        return *found;
    }
    changed(&declared.emplace_back()).name = name;
    return declared.back();
}

template <typename Declared>
auto facts_of(const std::list<Declared>& declared) {
    std::vector<std::remove_reference_t<decltype(*declared.front().tilecalc_facts)>> all;
    all.reserve(declared.size());
    for (const Declared& each : declared) {
        all.push_back(*each.tilecalc_facts);
    }
    return all;
}

protocol::DeclaredPorts describe_ports(const std::string& soc, const Ports& ports) {
    return {soc, facts_of(ports.tilecalc_inputs), facts_of(ports.tilecalc_outputs), ports.tilecalc_settings};
}

protocol::Choices& made(std::optional<protocol::Choices>& choices) { return choices ? *choices : choices.emplace(); }

template <typename T>
protocol::Packed packed(const T& value) {
    return {{std::string(reinterpret_cast<const char*>(&value), sizeof(T))}};
}

template <typename T>
protocol::Packed packed(const std::vector<T>& values) {
    protocol::Packed list = {{}, static_cast<int64_t>(values.size())};
    for (const auto& each : values) {
        if constexpr (std::is_arithmetic_v<T>) {
            list.data.data += packed(static_cast<T>(each)).data.data;
        } else {
            list.rows.push_back(packed(each));
        }
    }
    return list;
}

ops::OpAttrDef& of_kind(ops::OpAttrDef* attribute, protocol::AttributeKind kind) {
    changed(attribute).kind = kind;
    return *attribute;
}

ops::OpAttrDef& with_default(ops::OpAttrDef& attribute, const protocol::Packed& value) {
    changed(&attribute).default_value = value;
    return attribute;
}

}  // namespace

Functions& functions_of(const char* op_type) { return operators()[op_type].functions; }

bool add_definition(const char* op_type, MakeDefinition make) {
    operators()[op_type].make = make;
    return true;
}

bool add_config(const char* op_type, const char* soc, const ops::OpAICoreConfig& config) {
    operators()[op_type].configs.emplace_back(soc, config);
    return true;
}

const ops::OpDef* make_definition(const std::string& op_type) {
    const auto found = operators().find(op_type);
    if (found == operators().end() || found->second.make == nullptr) {
        return nullptr;
    }
    return found->second.definition = found->second.make(found->first.c_str());
}

std::optional<protocol::Description> describe(const std::string& op_type) {
    const ops::OpDef* definition = make_definition(op_type);
    if (definition == nullptr) {
        return std::nullopt;
    }
    const Registered& registered = operators()[op_type];
    protocol::Description described = {describe_ports("", *definition)};
    for (const auto& [soc, config] : registered.configs) {
        described.configs.push_back(describe_ports(soc, config));
    }
    described.attributes = facts_of(definition->tilecalc_attributes);
    described.read_inputs.assign(registered.functions.read_inputs.begin(), registered.functions.read_inputs.end());
    described.infers_shapes = registered.functions.infer_shape != nullptr;
    described.infers_dtypes = registered.functions.infer_dtype != nullptr;
    described.has_tiling = registered.functions.tiling != nullptr;
    described.tiling_classes = describe_tiling_classes();
    return described;
}

// Defined here so that a user's file need not compile them.
Ports::Ports() = default;
Ports::Ports(const Ports& other) = default;
Ports& Ports::operator=(const Ports& other) = default;
Ports::~Ports() = default;
ops::OpParamDef& Ports::Input(const char* name) { return find_or_add(tilecalc_inputs, name); }
ops::OpParamDef& Ports::Output(const char* name) { return find_or_add(tilecalc_outputs, name); }

}  // namespace tilecalc::host

namespace ops {

using tilecalc::host::changed;
using tilecalc::host::functions_of;
using tilecalc::host::made;
using tilecalc::host::of_kind;
using tilecalc::host::packed;
using tilecalc::host::with_default;
using tilecalc::host::protocol::AttributeKind;
using tilecalc::host::protocol::Presence;

OpParamDef& OpParamDef::ParamType(Option presence) {
    changed(this).presence = presence == DYNAMIC    ? Presence::Dynamic
                             : presence == REQUIRED ? Presence::Required
                                                    : Presence::Optional;
    return *this;
}
OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& dtypes) {
    made(changed(this).dtypes).per_row.assign(dtypes.begin(), dtypes.end());
    return *this;
}
OpParamDef& OpParamDef::DataType(std::initializer_list<ge::DataType> dtypes) {
    return DataType(std::vector<ge::DataType>(dtypes));
}
OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& dtypes) {
    made(changed(this).dtypes).any_of.assign(dtypes.begin(), dtypes.end());
    return *this;
}
OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
    made(changed(this).formats).per_row.assign(formats.begin(), formats.end());
    return *this;
}
OpParamDef& OpParamDef::Format(std::initializer_list<ge::Format> formats) {
    return Format(std::vector<ge::Format>(formats));
}
OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& formats) {
    made(changed(this).formats).any_of.assign(formats.begin(), formats.end());
    return *this;
}
OpParamDef& OpParamDef::ValueDepend(Option /*need*/, DependScope /*scope*/) {
    changed(this).value_dependent = true;
    return *this;
}
OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
    changed(this).shape_from_kernel = true;
    return *this;
}
OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& value_per_row) {
    std::vector<double>& values = changed(this).init_values = {};
    for (const ScalarVar& each : value_per_row) {
        values.push_back(each.value);
    }
    return *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    auto& facts = changed(this);
    if (what == FollowType::DTYPE || what == FollowType::ALL) {
        made(facts.dtypes).follows = input;
    }
    if (what == FollowType::FORMAT || what == FollowType::ALL) {
        made(facts.formats).follows = input;
    }
    if (what == FollowType::SHAPE || what == FollowType::ALL) {
        facts.shape_of = input;
    }
    return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option presence) {
    changed(this).is_optional = presence != REQUIRED;
    return *this;
}
OpAttrDef& OpAttrDef::Bool() { return of_kind(this, AttributeKind::Bool); }
OpAttrDef& OpAttrDef::Int() { return of_kind(this, AttributeKind::Int); }
OpAttrDef& OpAttrDef::Float() { return of_kind(this, AttributeKind::Float); }
OpAttrDef& OpAttrDef::String() { return of_kind(this, AttributeKind::String); }
OpAttrDef& OpAttrDef::ListBool() { return of_kind(this, AttributeKind::ListBool); }
OpAttrDef& OpAttrDef::ListInt() { return of_kind(this, AttributeKind::ListInt); }
OpAttrDef& OpAttrDef::ListFloat() { return of_kind(this, AttributeKind::ListFloat); }
OpAttrDef& OpAttrDef::ListListInt() { return of_kind(this, AttributeKind::ListListInt); }
OpAttrDef& OpAttrDef::Bool(bool value) { return with_default(Bool(), packed(value)); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return with_default(Int(), packed(value)); }
OpAttrDef& OpAttrDef::Float(float value) { return with_default(Float(), packed(value)); }
OpAttrDef& OpAttrDef::String(const char* value) { return with_default(String(), {{value}}); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) { return with_default(ListBool(), packed(value)); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) { return with_default(ListInt(), packed(value)); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& value) { return with_default(ListFloat(), packed(value)); }
OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& value) {
    return with_default(ListListInt(), packed(value));
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    tilecalc_settings[key] = value;
    return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
    functions_of(op_type_).tiling = function;
    return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, OpAICoreConfig()); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
    tilecalc::host::add_config(op_type_, soc, config);
    return *this;
}

OpDef::OpDef(const char* op_type) : op_type_(op_type), core_(op_type) {}
OpDef::OpDef(const OpDef& other) = default;
OpDef::~OpDef() = default;
OpAttrDef& OpDef::Attr(const char* name) { return tilecalc::host::find_or_add(tilecalc_attributes, name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
    functions_of(op_type_).infer_shape = function;
    return *this;
}

OpDef& OpDef::SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function) {
    functions_of(op_type_).infer_shape_range = function;
    return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
    functions_of(op_type_).infer_dtype = function;
    return *this;
}

}  // namespace ops

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc function) {
    functions_->infer_shape = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc function) {
    functions_->infer_shape_range = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc function) {
    functions_->infer_dtype = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc function, size_t /*most_bytes*/) {
    functions_->tiling = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
    functions_->read_inputs.insert(inputs);
    return *this;
}

}  // namespace gert
