#include "kernel/core/text.h"

namespace tilecalc {

const char* dtype_name(DType dtype) {
    static const char* const names[] = {"bool",        "int4",        "int8",     "uint8",       "int16",
                                        "uint16",      "int32",       "uint32",   "int64",       "uint64",
                                        "float16",     "bfloat16",    "float32",  "float64",     "float8_e4m3fn",
                                        "float8_e5m2", "float8_e8m0", "hifloat8", "float4_e2m1", "float4_e1m2",
                                        "complex32",   "complex64",   "a struct"};
    return names[static_cast<int>(dtype)];
}

const char* pipe_name(pipe_t pipe) {
    static const char* const names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL"};
    return pipe <= PIPE_ALL ? names[pipe] : "FIX";
}

void append_text(std::string& sentence, const char* part) { sentence += part; }
void append_text(std::string& sentence, const std::string& part) { sentence += part; }
void append_text(std::string& sentence, DType part) { sentence += dtype_name(part); }
void append_text(std::string& sentence, pipe_t part) { sentence += pipe_name(part); }

void append_text(std::string& sentence, int64_t part) {
    std::string digits = std::to_string(part);
    const size_t first = part < 0 ? 1 : 0;
    for (size_t end = digits.size(); end > first + 3; end -= 3) digits.insert(end - 3, ",");
    sentence += digits;
}

std::string counted(int64_t count, const char* noun, const char* plural) {
    return count == 1 ? text("1 ", noun) : plural != nullptr ? text(count, " ", plural) : text(count, " ", noun, "s");
}

std::string joined(const std::vector<std::string>& words, const char* separator) {
    std::string list;
    for (const std::string& word : words) list += (list.empty() ? "" : separator) + word;
    return list;
}

std::string range_text(int64_t start, int64_t stop) {
    return "[" + std::to_string(start) + ":" + std::to_string(stop) + "]";
}

}  // namespace tilecalc
