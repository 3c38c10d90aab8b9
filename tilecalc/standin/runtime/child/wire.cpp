#include "child/wire.h"

#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tilecalc::wire {
namespace {

constexpr const char* kHexDigits = "0123456789abcdef";

char byte_at(const char* digits) {
    const auto value = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
    return static_cast<char>(value(digits[0]) * 16 + value(digits[1]));
}

}  // namespace

void Reader::skip_separators() {
    while (*next_ == ',' || *next_ == ':' || *next_ == ' ') ++next_;
}

bool Reader::takes(const char* token) {
    skip_separators();
    const char* after = next_;
    while (*token != '\0') {
        if (*token++ != *after++) return false;
    }
    next_ = after;
    return true;
}

void Reader::read(bool& value) { value = !takes("false") && takes("true"); }

void Reader::read(int64_t& value) {
    skip_separators();
    value = std::strtoll(next_, const_cast<char**>(&next_), 10);
}

void Reader::read(uint64_t& value) {
    skip_separators();
    value = std::strtoull(next_, const_cast<char**>(&next_), 10);
}

void Reader::read(double& value) {
    skip_separators();
    value = std::strtod(next_, const_cast<char**>(&next_));
}

void Reader::read(std::string& value) {
    for (takes("\""); *next_ != '"'; ++next_) {
        if (*next_ != '\\') {
            value += *next_;
        } else if (*++next_ == 'u') {
            // Only control characters are written so.
            value += byte_at(next_ + 3);
            next_ += 4;
        } else {
            const char* escaped = std::strchr("b\bf\fn\nr\rt\t", *next_);
            value += escaped != nullptr ? escaped[1] : *next_;
        }
    }
    ++next_;
}

void Reader::read(Bytes& value) {
    for (takes("\""); *next_ != '"'; next_ += 2) value.data += byte_at(next_);
    ++next_;
}

void Reader::read(Descriptor& value) {
    int64_t place = 0;
    read(place);
    value.number = descriptors_[place];
}

int Reader::position_among(const char* const* words) {
    std::string word;
    read(word);
    int position = 0;
    while (word != words[position]) ++position;
    return position;
}

void Writer::write(bool value) { put(value ? "true" : "false"); }

void Writer::write(int64_t value) {
    if (value < 0) put('-');
    write(value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value));
}

void Writer::write(uint64_t value) {
    char digits[24] = {};
    std::to_chars(digits, digits + sizeof(digits) - 1, value);
    put(digits);
}

void Writer::write(double value) {
    // Python's reader knows these words.
    if (!std::isfinite(value)) return put(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    char digits[32];
    std::snprintf(digits, sizeof(digits), "%.17g", value);
    put(digits);
}

void Writer::write(const Bytes& value) {
    put('"');
    for (const char byte : value.data) put_digits(byte);
    put('"');
}

void Writer::write(const Bits& value) {
    constexpr size_t kDigits = 2 * sizeof(uint64_t);
    put('"');
    for (const uint64_t* word = value.words; word != value.words + value.count; ++word) {
        // Most are 0.
        if (*word == 0 && used_ + kDigits <= sizeof(buffer_)) {
            std::memset(buffer_ + used_, '0', kDigits);
            used_ += kDigits;
            continue;
        }
        for (int shift = 0; shift < 64; shift += 8) put_digits(*word >> shift);
    }
    put('"');
}

void Writer::write_text(const char* text, size_t bytes) {
    put('"');
    for (const char* letter = text; letter != text + bytes; ++letter) {
        const auto code = static_cast<unsigned char>(*letter);
        if (code >= ' ' && code != '"' && code != '\\') {
            put(*letter);
            continue;
        }
        put("\\u00");
        put_digits(code);
    }
    put('"');
}

void Writer::close(char bracket) {
    if (buffer_[used_ - 1] == ',') --used_;
    put(bracket);
}

void Writer::put_digits(unsigned char byte) {
    put(kHexDigits[byte / 16]);
    put(kHexDigits[byte % 16]);
}

void Writer::put(char letter) {
    if (used_ == sizeof(buffer_)) flush();
    buffer_[used_++] = letter;
}

void Writer::put(const char* letters) {
    while (*letters != '\0') put(*letters++);
}

void Writer::flush() {
    ssize_t written = 0;
    for (size_t done = 0; done < used_ && (written = ::write(descriptor_, buffer_ + done, used_ - done)) > 0;) {
        done += written;
    }
    used_ = 0;
}

void Writer::end_line() {
    put('\n');
    flush();
}

}  // namespace tilecalc::wire
