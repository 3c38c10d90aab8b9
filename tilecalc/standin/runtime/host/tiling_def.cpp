// The classes that the tiling macros declare, and template tiling keys.
#include "case.h"
#include "shared/rounding.h"
#include "tilecalc/template_keys.h"

namespace tilecalc::host {
namespace {

using optiling::TilingDef;
constexpr size_t kNestedAlignmentBytes = 8;

std::map<const TilingDef*, void*>& bound_buffers() {
    // Never destroyed: a host's own static objects may outlive it.
    static auto* buffers = new std::map<const TilingDef*, void*>();
    return *buffers;
}

// By each copy, while both live.
std::map<const TilingDef*, const TilingDef*>& originals() {
    static auto* by_copy = new std::map<const TilingDef*, const TilingDef*>();
    return *by_copy;
}

std::map<std::string, const TilingDef* (*)()>& tiling_classes() {
    static std::map<std::string, const TilingDef* (*)()> by_registered_name;
    return by_registered_name;
}

protocol::TilingMember describe_class(const std::string& name, const TilingDef& object) {
    protocol::TilingMember described = {name, "s", static_cast<int64_t>(object.GetDataSize())};
    described.class_name = object.tilecalc_name();
    described.class_file = object.tilecalc_file();
    for (const TilingDef::Field& field : object.tilecalc_fields()) {
        protocol::TilingMember& member =
            described.members.emplace_back(field.kind == 's' ? describe_class(field.name, object.tilecalc_nested(field))
                                                             : protocol::TilingMember{field.name, {field.kind}});
        member.size_bytes = static_cast<int64_t>(field.element_bytes);
        member.length = static_cast<int64_t>(field.length);
        member.offset_bytes = static_cast<int64_t>(field.offset_in_data);
    }
    return described;
}

std::string list_text(const std::vector<uint64_t>& numbers) {
    std::string text;
    for (const uint64_t number : numbers) {
        text += text.empty() ? "" : ",";
        text += std::to_string(number);
    }
    return "[" + text + "]";
}

// `listed` is the mode, then for a range or a mix the number of ranges and their ends, then single values.
std::vector<uint64_t> allowed_values(std::initializer_list<KeyValue> listed) {
    std::vector<uint64_t> values;
    const KeyValue* next = listed.begin();
    if ((next++)->value != ASCENDC_TPL_UI_LIST && next != listed.end()) {
        for (uint64_t ranges = (next++)->value; ranges > 0 && listed.end() - next >= 2; --ranges, next += 2) {
            for (uint64_t value = next[0].value; value <= next[1].value; ++value) {
                values.push_back(value);
            }
        }
    }
    for (; next != listed.end(); ++next) {
        values.push_back(next->value);
    }
    return values;
}

}  // namespace

bool add_tiling_class(const char* registered_as, const TilingDef* (*make)()) {
    tiling_classes()[registered_as] = make;
    return true;
}

std::vector<protocol::TilingMember> describe_tiling_classes() {
    std::vector<protocol::TilingMember> classes;
    for (const auto& [registered_as, make] : tiling_classes()) {
        classes.push_back(describe_class(registered_as, *make()));
    }
    return classes;
}

void write_bound_tilings() {
    for (const auto& [object, buffer] : bound_buffers()) {
        object->tilecalc_write(buffer);
    }
}

uint64_t encode_key(std::initializer_list<KeyParameter> parameters, std::initializer_list<KeyValue> values) {
    uint64_t key = 0;
    uint32_t used_bits = 0;
    const KeyValue* given = values.begin();
    for (const KeyParameter& parameter : parameters) {
        if (given == values.end()) {
            break;
        }
        uint64_t code = (given++)->value;
        if (parameter.listed.size() > 0) {
            const std::vector<uint64_t> allowed = allowed_values(parameter.listed);
            const auto found = std::find(allowed.begin(), allowed.end(), code);
            if (found == allowed.end()) {
                fail("asked for the template argument " + std::string(parameter.name) + " = " + std::to_string(code) +
                     ", but ASCENDC_TPL_UINT_DECL lists only " + list_text(allowed));
            }
            code = static_cast<uint64_t>(found - allowed.begin());
        }
        if (used_bits + parameter.bits > 64) {
            fail("declares template arguments of more than 64 bits in all");
        }
        key |= code << used_bits;
        used_bits += parameter.bits;
    }
    return key;
}

}  // namespace tilecalc::host

namespace optiling {

using tilecalc::round_up;
using tilecalc::host::bound_buffers;
using tilecalc::host::originals;

TilingDef::TilingDef(const char* name, const char* file) : name_(name), file_(file) {}
TilingDef::TilingDef(const TilingDef& other) : TilingDef(other.name_, other.file_) { *this = other; }

TilingDef& TilingDef::operator=(const TilingDef& other) {
    if (this == &other) return *this;
    name_ = other.name_;
    file_ = other.file_;
    fields_ = other.fields_;
    bytes_ = other.bytes_;
    const auto older = originals().find(&other);
    const TilingDef* original = older != originals().end() ? older->second : &other;
    if (original != this) originals()[this] = original;
    return *this;
}

TilingDef::~TilingDef() {
    for (auto each = originals().begin(); each != originals().end();) {
        each = each->first == this || each->second == this ? originals().erase(each) : std::next(each);
    }
}

void TilingDef::tilecalc_pass_on(const void* field, size_t bytes) const {
    const auto found = originals().find(this);
    if (found == originals().end()) return;
    const ptrdiff_t offset = static_cast<const char*>(field) - reinterpret_cast<const char*>(this);
    std::memcpy(reinterpret_cast<char*>(const_cast<TilingDef*>(found->second)) + offset, field, bytes);
}

void TilingDef::tilecalc_unbind() const {
    const auto bound = bound_buffers().find(this);
    if (bound != bound_buffers().end()) {
        tilecalc_write(bound->second);
        bound_buffers().erase(bound);
    }
}

void TilingDef::SetDataPtr(void* buffer) {
    if (buffer != nullptr) {
        bound_buffers()[this] = buffer;
        tilecalc::host::this_case().tiling_type = name_;
    }
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    if (capacity < bytes_) {
        tilecalc::host::fail("gave SaveToBuffer room for " + std::to_string(capacity) + " B, but " + name_ + " takes " +
                             std::to_string(bytes_) + " B");
    }
    tilecalc_write(buffer);
    if (buffer == tilecalc::host::this_case().tiling.GetData()) {
        tilecalc::host::this_case().tiling_type = name_;
    }
}

const TilingDef& TilingDef::tilecalc_nested(const Field& field) const {
    return *reinterpret_cast<const TilingDef*>(reinterpret_cast<const char*>(this) + field.offset_in_object);
}

void TilingDef::tilecalc_write(void* buffer) const {
    std::memset(buffer, 0, bytes_);
    for (const Field& field : fields_) {
        char* place = static_cast<char*>(buffer) + field.offset_in_data;
        if (field.kind == 's') {
            tilecalc_nested(field).tilecalc_write(place);
        } else {
            const char* value = reinterpret_cast<const char*>(this) + field.offset_in_object;
            std::memcpy(place, value, field.element_bytes * std::max<size_t>(field.length, 1));
        }
    }
}

bool TilingDef::tilecalc_add_nested(const char* name, const TilingDef& nested) {
    add(name, 's', nested.GetDataSize(), 0, &nested);
    return true;
}

void TilingDef::add(const char* name, char kind, size_t element_bytes, size_t length, const void* address) {
    const size_t offset = round_up(bytes_, kind == 's' ? tilecalc::host::kNestedAlignmentBytes : element_bytes);
    const ptrdiff_t offset_in_object = static_cast<const char*>(address) - reinterpret_cast<const char*>(this);
    fields_.push_back({name, kind, element_bytes, length, offset_in_object, offset});
    bytes_ = offset + element_bytes * std::max<size_t>(length, 1);
}

}  // namespace optiling
