// An index past a plain C array. The user's code is compiled with the bounds sanitizer, which tells us of it.
#pragma once

#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

namespace tilecalc {

// As the compilers lay it out.
struct CheckedIndex {
    struct Type {
        uint16_t kind;
        // The logarithm of an integer's bits, and then one bit for its sign.
        uint16_t width;
        char name[1];
    };

    const char* file;
    uint32_t line, column;
    const Type* array;
    const Type* index;

    // Our own files have relative names.
    bool is_in_stand_in() const { return file == nullptr || file[0] != '/'; }

    // "uses the index 8 of an array of type int [8]".
    std::string description(uintptr_t bits) const {
        const int unused_bits = 64 - (1 << (index->width >> 1));
        const bool is_signed = (index->width & 1) != 0;
        const std::string number =
            unused_bits < 0 ? "an index"
            : is_signed     ? "the index " + std::to_string(static_cast<int64_t>(bits << unused_bits) >> unused_bits)
                            : "the index " + std::to_string(bits);
        return "uses " + number + ", which is outside its array of type " + static_cast<const char*>(array->name);
    }

    // Whether the element is assigned to, or has a function called. The sanitizer does not say, so the source does.
    bool changes_element() const {
        const std::string text = source_line();
        if (column < 1 || column > text.size()) return false;
        return follows_step(text.substr(0, column - 1), text[column - 1] == ']') ||
               precedes_change(text.substr(column - 1));
    }

private:
    // Whether `++` or `--` stands before the expression that this text ends in.
    static bool follows_step(const std::string& before, bool ends_in_index) {
        size_t at = before.size();
        for (int depth = ends_in_index ? 1 : 0; at > 0; --at) {
            const char last = before[at - 1];
            if (depth == 0 && at > 1 && before.compare(at - 2, 2, "->") == 0) {
                --at;
            } else if (last == ']' || (depth > 0 && last == '[')) {
                depth += last == ']' ? 1 : -1;
            } else if (depth == 0 && std::isalnum(static_cast<unsigned char>(last)) == 0 &&
                       std::strchr("_.: \t", last) == nullptr) {
                break;
            }
        }
        return at > 1 && (before.compare(at - 2, 2, "++") == 0 || before.compare(at - 2, 2, "--") == 0);
    }

    static bool precedes_change(const std::string& source) {
        // g++ points at the index's closing bracket, and Clang at the array's name.
        size_t at = source.empty() || source[0] != ']' ? 0 : 1;
        bool has_index = at == 1;
        for (int depth = 0; at < source.size(); ++at) {
            const char next = source[at];
            if (depth == 0 && next == '(' && has_index) return true;
            if (depth == 0 && source.compare(at, 2, "->") == 0) {
                ++at;
            } else if (next == '[' || next == '(') {
                ++depth;
            } else if (depth > 0) {
                depth -= next == ']' || next == ')' ? 1 : 0;
                has_index |= depth == 0 && next == ']';
            } else if (std::isalnum(static_cast<unsigned char>(next)) == 0 &&
                       std::strchr(has_index ? "_. \t" : "_.: \t", next) == nullptr) {
                break;
            }
        }
        for (const char* sign : {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"}) {
            if (source.compare(at, std::strlen(sign), sign) == 0) return has_index && source.compare(at, 2, "==") != 0;
        }
        return false;
    }

    std::string source_line() const {
        std::string text;
        if (FILE* source = std::fopen(file, "r")) {
            int next = 0;
            for (uint32_t number = 1; number <= line && (next = std::fgetc(source)) != EOF;
                 number += next == '\n' ? 1 : 0) {
                if (number == line) text += static_cast<char>(next);
            }
            std::fclose(source);
        }
        return text;
    }
};

}  // namespace tilecalc
