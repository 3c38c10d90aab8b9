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

template <typename Declared>
Declared& find_or_add(std::list<Declared>& declared, const char* name) {
    const auto found = std::find_if(declared.begin(), declared.end(),
                                    [name](const Declared& each) { return each.tilecalc_name == name; });
    if (found != declared.end()) {
        return *found;
    }
    declared.emplace_back().tilecalc_name = name;
    return declared.back();
}

template <typename Declared>
Declared& note(Declared* declared, const char* fact, const std::string& value) {
    declared->tilecalc_facts[fact] = value;
    return *declared;
}

template <typename Declared>
std::string describe_all(const std::list<Declared>& declared) {
    return json_list(declared, [](const Declared& each) {
        JsonMembers members = each.tilecalc_facts;
        members["name"] = json(each.tilecalc_name);
        return json(members);
    });
}

JsonMembers describe_ports(const Ports& ports) {
    return {{"inputs", describe_all(ports.tilecalc_inputs)},
            {"outputs", describe_all(ports.tilecalc_outputs)},
            {"settings", json(ports.tilecalc_settings)}};
}

std::string presence_json(ops::Option presence) {
    return json(presence == ops::DYNAMIC ? "dynamic" : presence == ops::REQUIRED ? "required" : "optional");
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

JsonMembers describe(const std::string& op_type) {
    const ops::OpDef* definition = make_definition(op_type);
    if (definition == nullptr) {
        return {};
    }
    const Registered& registered = operators()[op_type];
    JsonMembers members = describe_ports(*definition);
    members["attributes"] = describe_all(definition->tilecalc_attributes);
    members["configs"] = json_list(registered.configs, [](const auto& config) {
        JsonMembers changes = describe_ports(config.second);
        changes["soc"] = json(config.first);
        return json(changes);
    });
    members["read_inputs"] = json_list(registered.functions.read_inputs);
    members["infers_shapes"] = json(registered.functions.infer_shape != nullptr);
    members["infers_dtypes"] = json(registered.functions.infer_dtype != nullptr);
    members["has_tiling"] = json(registered.functions.tiling != nullptr);
    members["tiling_classes"] = describe_tiling_classes();
    return members;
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

using tilecalc::host::functions_of;
using tilecalc::host::json;
using tilecalc::host::json_list;
using tilecalc::host::note;

OpParamDef& OpParamDef::ParamType(Option presence) {
    return note(this, "presence", tilecalc::host::presence_json(presence));
}
OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& dtypes) {
    return note(this, "dtypes", json_list(dtypes));
}
OpParamDef& OpParamDef::DataType(std::initializer_list<ge::DataType> dtypes) {
    return note(this, "dtypes", json_list(dtypes));
}
OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& dtypes) {
    return note(this, "any_dtypes", json_list(dtypes));
}
OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
    return note(this, "formats", json_list(formats));
}
OpParamDef& OpParamDef::Format(std::initializer_list<ge::Format> formats) {
    return note(this, "formats", json_list(formats));
}
OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& formats) {
    return note(this, "any_formats", json_list(formats));
}
OpParamDef& OpParamDef::ValueDepend(Option /*need*/, DependScope /*scope*/) {
    return note(this, "value_dependent", json(true));
}
OpParamDef& OpParamDef::OutputShapeDependOnCompute() { return note(this, "shape_from_kernel", json(true)); }
OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& value_per_row) {
    return note(this, "init_values", json_list(value_per_row, [](const ScalarVar& each) { return json(each.value); }));
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    for (const auto& [part, fact] :
         {std::pair(FollowType::DTYPE, "dtypes_of"), std::pair(FollowType::FORMAT, "formats_of"),
          std::pair(FollowType::SHAPE, "shape_of")}) {
        if (what == part || what == FollowType::ALL) {
            note(this, fact, json(input));
        }
    }
    return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option presence) { return note(this, "required", json(presence == REQUIRED)); }
OpAttrDef& OpAttrDef::Bool() { return note(this, "kind", json("bool")); }
OpAttrDef& OpAttrDef::Int() { return note(this, "kind", json("int")); }
OpAttrDef& OpAttrDef::Float() { return note(this, "kind", json("float")); }
OpAttrDef& OpAttrDef::String() { return note(this, "kind", json("string")); }
OpAttrDef& OpAttrDef::ListBool() { return note(this, "kind", json("list_bool")); }
OpAttrDef& OpAttrDef::ListInt() { return note(this, "kind", json("list_int")); }
OpAttrDef& OpAttrDef::ListFloat() { return note(this, "kind", json("list_float")); }
OpAttrDef& OpAttrDef::ListListInt() { return note(this, "kind", json("list_list_int")); }
OpAttrDef& OpAttrDef::Bool(bool value) { return note(&Bool(), "default", json(value)); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return note(&Int(), "default", json(value)); }
OpAttrDef& OpAttrDef::Float(float value) { return note(&Float(), "default", json(value)); }
OpAttrDef& OpAttrDef::String(const char* value) { return note(&String(), "default", json(value)); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) {
    return note(&ListBool(), "default", json_list(value));
}
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) {
    return note(&ListInt(), "default", json_list(value));
}
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& value) {
    return note(&ListFloat(), "default", json_list(value));
}

OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& value) {
    return note(&ListListInt(), "default", json_list(value, [](const auto& row) { return json_list(row); }));
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    tilecalc_settings[key] = json(value);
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
