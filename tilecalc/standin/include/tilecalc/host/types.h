// Element types, formats and status codes of the host API.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tilecalc/host/type_codes.h"

#define TILECALC_C_ENUMERATOR(name, code, ...) C_##name = (code),
#define TILECALC_C_FORMAT(name, code) C_##name = (code),
enum C_DataType { TILECALC_DTYPE_CODES(TILECALC_C_ENUMERATOR) };
enum C_Format { TILECALC_FORMAT_CODES(TILECALC_C_FORMAT) };

namespace ge {

#define TILECALC_ENUMERATOR(name, code, ...) name = (code),
#define TILECALC_FORMAT(name, code) name = (code),
enum DataType { TILECALC_DTYPE_CODES(TILECALC_ENUMERATOR) };
enum Format { TILECALC_FORMAT_CODES(TILECALC_FORMAT) };

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331650;
constexpr graphStatus GRAPH_NULL_PTR = 50331651;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr Status PARAM_INVALID = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
// The size of a type narrower than a byte is given as this plus its bits.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

class AscendString {
public:
    AscendString(const char* text = "") : text_(text == nullptr ? "" : text) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

int GetSizeByDataType(DataType dtype);
int64_t GetSizeInBytes(int64_t elements, DataType dtype);
const char* GetFormatName(Format format);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType dtype, uint32_t& bytes);
    static std::string DataTypeToSerialString(DataType dtype);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(DataType dtype);
    static AscendString FormatToAscendString(Format format);
    static DataType SerialStringToDataType(const std::string& name);
    static Format SerialStringToFormat(const std::string& name);
    static Format DataFormatToFormat(const std::string& name) { return SerialStringToFormat(name); }
};

template <typename Left, typename Right, typename Result>
bool MulOverflow(Left left, Right right, Result& result) {
    return __builtin_mul_overflow(left, right, &result);
}

template <typename Left, typename Right, typename Result>
bool AddOverflow(Left left, Right right, Result& result) {
    return __builtin_add_overflow(left, right, &result);
}

}  // namespace ge
