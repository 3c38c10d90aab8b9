// What the functions that help the graph compiler to choose a kernel are given. A launch never calls them,
// so this is declared for them to compile, and is not defined.
#pragma once

#include "tilecalc/host/tensor.h"

namespace ge {

class TensorDesc {
public:
    Shape GetShape() const;
    Shape GetOriginShape() const;
    DataType GetDataType() const;
    Format GetFormat() const;
    Format GetOriginFormat() const;
};

class Operator {
public:
    graphStatus GetName(AscendString& name) const;
    graphStatus GetOpType(AscendString& type) const;
    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    template <typename T>
    graphStatus GetAttr(const char* name, T& value) const;
};

}  // namespace ge
