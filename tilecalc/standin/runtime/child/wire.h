// The one grammar between Python and C++: a record is a line of JSON, with its fields as a list.
// The records are in each side's protocol.h. See native/child/wire.py.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#define TILECALC_FIELDS(...)                \
    template <typename Visit>               \
    void visit_fields(Visit& visit) {       \
        visit.fields(__VA_ARGS__);          \
    }                                       \
    template <typename Visit>               \
    void visit_fields(Visit& visit) const { \
        visit.fields(__VA_ARGS__);          \
    }

// The words end with a null.
#define TILECALC_WORDS(Enum, ...)                                  \
    inline const char* const* words_of(Enum) {                     \
        static const char* const words[] = {__VA_ARGS__, nullptr}; \
        return words;                                              \
    }

namespace tilecalc::wire {

struct Bytes {
    std::string data;
};

// A view of a bitmap.
struct Bits {
    const uint64_t* words;
    size_t count;
};

// A file that came with the request.
struct Descriptor {
    int number;
};

// It trusts its text, which Python wrote from the same records.
class Reader {
public:
    Reader(const std::string& line, const std::vector<int>& descriptors)
        : next_(line.c_str()), descriptors_(descriptors) {}

    void read(bool& value);
    void read(int64_t& value);
    void read(uint64_t& value);
    void read(double& value);
    void read(std::string& value);
    void read(Bytes& value);
    void read(Descriptor& value);

    template <typename T>
    void read(std::optional<T>& value) {
        if (!takes("null")) read(value.emplace());
    }

    template <typename T>
    void read(std::vector<T>& values) {
        for (takes("["); !takes("]");) read(values.emplace_back());
    }

    template <typename T>
    void read(std::map<std::string, T>& values) {
        for (takes("{"); !takes("}");) {
            std::string key;
            read(key);
            read(values[key]);
        }
    }

    template <typename T>
    void read(T& value) {
        if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(position_among(words_of(value)));
        } else {
            value.visit_fields(*this);
        }
    }

    template <typename... Fields>
    void fields(Fields&... values) {
        takes("[");
        (read(values), ...);
        takes("]");
    }

private:
    void skip_separators();
    bool takes(const char* token);
    int position_among(const char* const* words);

    const char* next_;
    const std::vector<int>& descriptors_;
};

// It allocates nothing, since it also writes the answer after the user's code has damaged the heap.
class Writer {
public:
    explicit Writer(int descriptor) : descriptor_(descriptor) {}

    void write(bool value);
    void write(int64_t value);
    void write(uint64_t value);
    void write(double value);
    void write(const std::string& value) { write_text(value.data(), value.size()); }
    void write(const Bytes& value);
    void write(const Bits& value);

    template <typename T>
    void write(const std::optional<T>& value) {
        value ? write(*value) : put("null");
    }

    template <typename T>
    void write(const std::vector<T>& values) {
        put('[');
        for (const T& each : values) item(each);
        close(']');
    }

    template <typename T>
    void write(const std::map<std::string, T>& values) {
        put('{');
        for (const auto& [key, value] : values) {
            write(key);
            put(':');
            item(value);
        }
        close('}');
    }

    template <typename T>
    void write(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            const char* word = words_of(value)[static_cast<int>(value)];
            write_text(word, __builtin_strlen(word));
        } else {
            value.visit_fields(*this);
        }
    }

    template <typename... Fields>
    void fields(const Fields&... values) {
        put('[');
        (item(values), ...);
        close(']');
    }

    void end_line();

private:
    template <typename T>
    void item(const T& value) {
        write(value);
        put(',');
    }
    // In place of the last item's comma.
    void close(char bracket);
    void write_text(const char* text, size_t bytes);
    void put_digits(unsigned char byte);
    void put(char letter);
    void put(const char* letters);
    void flush();

    int descriptor_;
    size_t used_ = 0;
    char buffer_[1 << 14];
};

}  // namespace tilecalc::wire
