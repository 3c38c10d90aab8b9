// OpDef: an operator's inputs, outputs, attributes and chips. It records what is declared, and Python reads that.
#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "tilecalc/host/graph_operator.h"
#include "tilecalc/host/registry.h"

namespace tilecalc::host::protocol {
struct DeclaredPort;
struct DeclaredAttribute;
}  // namespace tilecalc::host::protocol

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

// It registers a function that only a graph's compiler calls.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const char* /*kind*/, const char* /*op_type*/, OP_CHECK_FUNC /*function*/) {}
};
}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint32_t { ALL, TILING };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    template <typename Number>
    ScalarVar(ScalarType /*type*/, Number number) : value(static_cast<double>(number)) {}
    double value;
};

class OpParamDef {
public:
    OpParamDef& ParamType(Option presence);
    OpParamDef& DataType(const std::vector<ge::DataType>& dtypes);
    OpParamDef& DataType(std::initializer_list<ge::DataType> dtypes);
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& dtypes);
    OpParamDef& Format(const std::vector<ge::Format>& formats);
    OpParamDef& Format(std::initializer_list<ge::Format> formats);
    OpParamDef& FormatList(const std::vector<ge::Format>& formats);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& ValueDepend(Option need, DependScope scope = DependScope::ALL);
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& value_per_row);
    OpParamDef& OutputShapeDependOnCompute();

    // These shape the generated aclnn interface or the choice of a binary, and change nothing in one launch.
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& UnknownShapeFormat(std::initializer_list<ge::Format> /*formats*/) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*dtypes*/) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& AutoContiguous() { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& Scalar() { return *this; }
    OpParamDef& ScalarList() { return *this; }
    OpParamDef& To(ge::DataType /*dtype*/) { return *this; }
    OpParamDef& To(const char* /*input*/) { return *this; }
    OpParamDef& Version(uint32_t /*version*/) { return *this; }
    OpParamDef& Comment(const char* /*text*/) { return *this; }

    // A change makes a new record, so a copy of this object keeps the old one.
    tilecalc::host::protocol::DeclaredPort* tilecalc_facts = nullptr;
};

class OpAttrDef {
public:
    OpAttrDef& AttrType(Option presence);
    OpAttrDef& Bool();
    OpAttrDef& Bool(bool value);
    OpAttrDef& Int();
    OpAttrDef& Int(int64_t value);
    OpAttrDef& Float();
    OpAttrDef& Float(float value);
    OpAttrDef& String();
    OpAttrDef& String(const char* value);
    OpAttrDef& ListBool();
    OpAttrDef& ListBool(const std::vector<bool>& value);
    OpAttrDef& ListInt();
    OpAttrDef& ListInt(const std::vector<int64_t>& value);
    OpAttrDef& ListFloat();
    OpAttrDef& ListFloat(const std::vector<float>& value);
    OpAttrDef& ListListInt();
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& value);
    OpAttrDef& Version(uint32_t /*version*/) { return *this; }
    OpAttrDef& Comment(const char* /*text*/) { return *this; }

    tilecalc::host::protocol::DeclaredAttribute* tilecalc_facts = nullptr;
};

}  // namespace ops

namespace tilecalc::host {

// The inputs and outputs of an OpDef, or one chip's changes to them.
class Ports {
public:
    Ports();
    Ports(const Ports& other);
    Ports& operator=(const Ports& other);
    ~Ports();
    ops::OpParamDef& Input(const char* name);
    ops::OpParamDef& Output(const char* name);

    std::list<ops::OpParamDef> tilecalc_inputs;
    std::list<ops::OpParamDef> tilecalc_outputs;
    std::map<std::string, std::string> tilecalc_settings;
};

}  // namespace tilecalc::host

namespace ops {

class OpAICoreConfig : public tilecalc::host::Ports {
public:
    OpAICoreConfig(const char* /*soc*/ = "") {}
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
    OpAICoreConfig& DynamicCompileStaticFlag(bool /*on*/) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool /*on*/) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool /*on*/) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool /*on*/) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool /*on*/) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool /*on*/) { return *this; }
};

class OpAICoreDef {
public:
    explicit OpAICoreDef(const char* op_type) : op_type_(op_type) {}
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC /*function*/) { return *this; }
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
    OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC /*function*/) { return *this; }
    OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC /*function*/) { return *this; }
    OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC /*function*/) { return *this; }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool /*launch*/) { return *this; }

private:
    const char* op_type_;
};

class OpDef : public tilecalc::host::Ports {
public:
    explicit OpDef(const char* op_type);
    OpDef(const OpDef& other);
    virtual ~OpDef();
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return core_; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
    OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
    OpDef& FormatMatchMode(FormatCheckOption /*mode*/) { return *this; }
    OpDef& EnableFallBack() { return *this; }
    OpDef& Comment(CommentSection /*section*/, const char* /*text*/) { return *this; }

    std::list<OpAttrDef> tilecalc_attributes;

private:
    const char* op_type_;
    OpAICoreDef core_;
};

}  // namespace ops

namespace tilecalc::host {
bool add_definition(const char* op_type, ops::OpDef* (*make)(const char* op_type));
bool add_config(const char* op_type, const char* soc, const ops::OpAICoreConfig& config);
}  // namespace tilecalc::host

#define OP_ADD(op_type, ...)                 \
    static const bool TILECALC_UNIQUE_NAME = \
        tilecalc::host::add_definition(#op_type, [](const char* name) -> ops::OpDef* { return new op_type(name); })
#define REGISTER_OP_AICORE_CONFIG(op_type, soc, make_config) \
    static const bool TILECALC_UNIQUE_NAME = tilecalc::host::add_config(#op_type, #soc, (make_config)())
