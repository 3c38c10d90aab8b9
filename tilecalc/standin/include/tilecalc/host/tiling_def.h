// BEGIN_TILING_DATA_DEF and its relatives. Each field tells its object where it lies, so the object can save itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

namespace optiling {

class TilingDef {
public:
    struct Field {
        const char* name;
        // As in numpy: 'f', 'i', 'u' or 'b'; or 's' for another TilingDef.
        char kind;
        size_t element_bytes;
        // 0 for a field that is no array.
        size_t length;
        // Offsets, so that a copy of the object is right too.
        ptrdiff_t offset_in_object;
        size_t offset_in_data;
    };

    TilingDef(const char* name, const char* file);
    // As in the toolkit, a copy shares its original's data: what is set in it is also saved by the original.
    TilingDef(const TilingDef& other);
    TilingDef& operator=(const TilingDef& other);
    ~TilingDef();
    // A whole number of 8 B words.
    size_t GetDataSize() const { return (bytes_ + 7) / 8 * 8; }
    void SaveToBuffer(void* buffer, size_t capacity) const;
    // From now on the buffer follows this object, with no SaveToBuffer.
    void SetDataPtr(void* buffer);

    const char* tilecalc_name() const { return name_; }
    const char* tilecalc_file() const { return file_; }
    const std::vector<Field>& tilecalc_fields() const { return fields_; }
    const TilingDef& tilecalc_nested(const Field& field) const;
    void tilecalc_write(void* buffer) const;

protected:
    template <typename T>
    T tilecalc_add(const char* name, const T* address, size_t length) {
        constexpr char whole = std::is_same<T, bool>::value ? 'b' : std::is_signed<T>::value ? 'i' : 'u';
        add(name, std::is_floating_point<T>::value ? 'f' : whole, sizeof(T), length, address);
        return T();
    }
    bool tilecalc_add_nested(const char* name, const TilingDef& nested);
    // Writes a last time to the buffer of SetDataPtr, while the fields still exist.
    void tilecalc_unbind() const;
    void tilecalc_pass_on(const void* field, size_t bytes) const;

private:
    void add(const char* name, char kind, size_t element_bytes, size_t length, const void* address);

    const char* name_;
    const char* file_;
    std::vector<Field> fields_;
    size_t bytes_ = 0;
};

}  // namespace optiling

namespace tilecalc::host {
bool add_tiling_class(const char* registered_as, const optiling::TilingDef* (*make)());
}  // namespace tilecalc::host

// clang-format off
#define BEGIN_TILING_DATA_DEF(name) \
    class name : public ::optiling::TilingDef { \
    public: \
        name() : ::optiling::TilingDef(#name, __FILE__) {} \
        ~name() { tilecalc_unbind(); } \
        name(const name&) = default; \
        name& operator=(const name&) = default; \
        explicit name(void* tilecalc_buffer) : name() { SetDataPtr(tilecalc_buffer); }

#define TILING_DATA_FIELD_DEF(type, name) \
    void set_##name(type tilecalc_value) { name##_ = tilecalc_value; tilecalc_pass_on(&name##_, sizeof(name##_)); } \
    type get_##name() const { return name##_; } \
    type name##_ = tilecalc_add<type>(#name, &name##_, 0);

#define TILING_DATA_FIELD_DEF_ARR(type, length, name) \
    void set_##name(const type* tilecalc_values) { \
        std::memmove(name##_, tilecalc_values, sizeof(name##_)); \
        tilecalc_pass_on(name##_, sizeof(name##_)); \
    } \
    type* get_##name() const { return name##_; } \
    mutable type name##_[length] = {tilecalc_add<type>(#name, name##_, length)};

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
    type name; \
    bool tilecalc_added_##name = tilecalc_add_nested(#name, name);

#define END_TILING_DATA_DEF };

#define REGISTER_TILING_DATA_CLASS(op_type, name) \
    static const bool tilecalc_registered_##op_type##_##name = \
        tilecalc::host::add_tiling_class(#op_type, []() -> const ::optiling::TilingDef* { return new name(); });
// clang-format on
