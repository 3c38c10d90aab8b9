#include "kernel/core/text.h"

#include <cmath>
#include <cstdio>

#include "kernel/core/library.h"

namespace tilecalc {

const char* dtype_name(DType dtype) {
    static const char* const names[] = {"bool",    "int4",     "int8",    "uint8",   "int16",
                                        "uint16",  "int32",    "uint32",  "int64",   "uint64",
                                        "float16", "bfloat16", "float32", "float64", "a struct"};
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

std::string range_text(int64_t start, int64_t stop) {
    return "[" + std::to_string(start) + ":" + std::to_string(stop) + "]";
}

Json& Json::value(const std::string& spelling) {
    const bool is_first =
        written_.empty() || written_.back() == '{' || written_.back() == '[' || written_.back() == ':';
    if (!is_first) written_ += ',';
    written_ += spelling;
    return *this;
}

Json& Json::open(char bracket) { return value(std::string(1, bracket)); }

Json& Json::close(char bracket) {
    written_ += bracket;
    return *this;
}

Json& Json::key(const char* name) { return string(name).close(':'); }
Json& Json::number(int64_t number) { return value(std::to_string(number)); }
Json& Json::boolean(bool truth) { return value(truth ? "true" : "false"); }
Json& Json::null() { return value("null"); }

Json& Json::real(double number) {
    char spelling[32];
    std::snprintf(spelling, sizeof(spelling), "%.17g", number);
    return std::isfinite(number) ? value(spelling) : null();
}

Json& Json::string(const std::string& content) {
    std::string quoted = "\"";
    for (const char letter : content) {
        if (static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\') {
            char escape[8];
            std::snprintf(escape, sizeof(escape), "\\u%04x", letter);
            quoted += escape;
        } else {
            quoted += letter;
        }
    }
    return value(quoted + '"');
}

Json& Json::site(Site place) {
    if (place.file() != nullptr)
        return open('{').key("file").string(place.file()).key("line").number(place.line()).close('}');
    const int64_t offset = offset_in_kernel(place.code_address());
    return offset < 0 ? null() : open('{').key("addresses").open('[').number(offset).close(']').close('}');
}

}  // namespace tilecalc
