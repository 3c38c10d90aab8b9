// Sentences for findings.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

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

// "1 element", "1,024 elements". `plural` is for words that need more than an s.
std::string counted(int64_t count, const char* noun, const char* plural = nullptr);

std::string joined(const std::vector<std::string>& words, const char* separator);

// "[8:1024]", which reads better without commas.
std::string range_text(int64_t start, int64_t stop);

}  // namespace tilecalc
