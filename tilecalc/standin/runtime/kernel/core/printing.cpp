// printf and DumpTensor. The device's printf takes any integer for %d and any float for %f, so each value is converted.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/text.h"
#include "kernel/core/values.h"
#include "tilecalc/kernel/debug.h"

namespace tilecalc {
namespace {

void print_value(std::string format, char conversion, const Printed& value) {
    const bool wants_real = std::strchr("feEgG", conversion) != nullptr;
    if (conversion == 's' && value.kind == Printed::Kind::Address) {
        std::printf((format + 's').c_str(), reinterpret_cast<const char*>(value.integer));
    } else if (wants_real || value.kind == Printed::Kind::Real) {
        std::printf((format += wants_real ? conversion : 'g').c_str(), value.real);
    } else if (conversion == 'c') {
        std::putchar(static_cast<int>(value.integer));
    } else {
        const char letter = std::strchr("uxXo", conversion) != nullptr ? conversion : conversion == 'p' ? 'x' : 'd';
        std::printf((format + 'j' + letter).c_str(), static_cast<intmax_t>(value.integer));
    }
}

template <typename T>
void print_as(const uint8_t* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(value));
    print_value("%", std::is_unsigned_v<T> ? 'u' : 'd', printed(value));
}

void dump_elements(const uint8_t* start, int64_t readable_bytes, DType dtype, int64_t element_bytes, uint32_t label,
                   int64_t first, int64_t count) {
    // In the order of DType. The last is for all later ones: an element shows its first byte.
    static void (*const printers[])(const uint8_t*) = {
        print_as<uint8_t>,  print_as<uint8_t>,  print_as<int8_t>,   print_as<uint8_t>, print_as<int16_t>,
        print_as<uint16_t>, print_as<int32_t>,  print_as<uint32_t>, print_as<int64_t>, print_as<uint64_t>,
        print_as<Half>,     print_as<BFloat16>, print_as<float>,    print_as<double>,  print_as<uint8_t>};
    std::printf("DumpTensor %" PRIu32 ", core %" PRId64 ", %s:", label, current_core(), dtype_name(dtype));
    if (!holds_values()) std::printf(" (this case is too large to hold values)");
    const int64_t stop = holds_values() ? std::min(first + count, readable_bytes / element_bytes) : 0;
    for (int64_t at = first; at < stop; ++at) {
        std::putchar(' ');
        printers[std::min(static_cast<size_t>(dtype), std::size(printers) - 1)](start + at * element_bytes);
    }
    std::putchar('\n');
}

}  // namespace

void print(const char* format, const Printed* values, int count) {
    for (int used = 0; *format != '\0';) {
        if (*format != '%' || format[1] == '%' || used == count) {
            std::putchar(*format);
            format += *format == '%' && format[1] == '%' ? 2 : 1;
            continue;
        }
        const size_t layout_length = 1 + std::strspn(format + 1, "-+ #.0123456789");
        const char* conversion = format + layout_length + std::strspn(format + layout_length, "hlzjt");
        if (*conversion == '\0') return;
        print_value(std::string(format, layout_length), *conversion, values[used++]);
        format = conversion + 1;
    }
}

void dump(const Local& tensor, uint32_t label, int64_t first, int64_t count) {
    const int64_t readable_bytes = tensor.address < 0 ? 0 : limits().physical_ub_bytes - tensor.address;
    dump_elements(ub_pointer(tensor.address), readable_bytes, tensor.dtype, tensor.element_bytes, label, first, count);
}

void dump(const Global& tensor, uint32_t label, int64_t first, int64_t count) {
    const int32_t memory = tensor_near(tensor.address);
    const Allocation* found =
        memory >= 0 && tensor.address >= allocations()[memory].start ? &allocations()[memory] : nullptr;
    const int64_t readable_bytes =
        found != nullptr && found->has_values ? found->start + found->bytes - tensor.address : 0;
    dump_elements(tensor.address, readable_bytes, tensor.dtype, tensor.element_bytes, label, first, count);
}

}  // namespace tilecalc
