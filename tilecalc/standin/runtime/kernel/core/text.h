// Sentences for findings, and the JSON that carries them.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// As Python spells it: "float16".
const char* dtype_name(DType dtype);
// "MTE2".
const char* pipe_name(pipe_t pipe);

void append_text(std::string& sentence, const char* part);
void append_text(std::string& sentence, const std::string& part);
void append_text(std::string& sentence, DType part);
void append_text(std::string& sentence, pipe_t part);
// With commas between thousands.
void append_text(std::string& sentence, int64_t part);

template <typename... Parts>
std::string text(const Parts&... parts) {
    std::string sentence;
    (append_text(sentence, parts), ...);
    return sentence;
}

// "[8:1024]", which reads better without commas.
std::string range_text(int64_t start, int64_t stop);

// Writes JSON from left to right: json.open('{').key("count").number(3).close('}').
class Json {
public:
    Json& open(char bracket);
    Json& close(char bracket);
    Json& key(const char* name);
    Json& string(const std::string& value);
    Json& number(int64_t value);
    Json& real(double value);
    Json& boolean(bool value);
    // {"file", "line"}, or {"addresses"} for Python to look up, or null.
    Json& site(Site value);
    Json& null();
    const std::string& written() const { return written_; }

private:
    Json& value(const std::string& spelling);

    std::string written_;
};

}  // namespace tilecalc
