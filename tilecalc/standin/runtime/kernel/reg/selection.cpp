#include "kernel/reg/selection.h"

#include <array>

#include "kernel/vector/elements.h"

namespace tilecalc::reg {
namespace {

// Each bit of the index as a byte.
constexpr std::array<uint64_t, 256> kBitsAsBytes = [] {
    std::array<uint64_t, 256> table = {};
    for (size_t bits = 0; bits < table.size(); ++bits) {
        for (int at = 0; at < 8; ++at) table[bits] |= (bits >> at & 1) * uint64_t{0xFF} << 8 * at;
    }
    return table;
}();

template <typename Visit>
void with_unsigned(int bytes, Visit visit) {
    if (bytes == 4) return visit(uint32_t{});
    if (bytes == 2) return visit(uint16_t{});
    return bytes == 1 ? visit(uint8_t{}) : visit(uint64_t{});
}

}  // namespace

const MaskBits kAllSelected = {{~0ULL, ~0ULL, ~0ULL, ~0ULL}, {0, true}};

void Selection::blend(uint8_t* to, const uint8_t* selected, const uint8_t* others) const {
    if (likely(is_all())) return void(std::memmove(to, selected, kRegisterBytes));
    generate<uint64_t>(to, kRegisterBytes / 8, [&](int64_t at) {
        const uint64_t taken = kBitsAsBytes[element<uint8_t>(words_, at)];
        return (element<uint64_t>(selected, at) & taken) |
               (others != nullptr ? element<uint64_t>(others, at) & ~taken : 0);
    });
}

void copy_elements(uint8_t* to, int to_step, const uint8_t* from, int from_step, int bytes, int count) {
    with_unsigned(bytes, [=](auto zero) {
        for (int64_t at = 0; at < count; ++at) std::memcpy(to + at * to_step, from + at * from_step, sizeof(zero));
    });
}

void zip(uint8_t* to, const uint8_t* even, const uint8_t* odd, int width) {
    with_unsigned(width, [=](auto zero) {
        using T = decltype(zero);
        T both[2 * kRegisterBytes / sizeof(T)];
        for (size_t at = 0; at < kRegisterBytes / sizeof(T); ++at) {
            both[2 * at] = element<T>(even, at);
            both[2 * at + 1] = element<T>(odd, at);
        }
        std::memcpy(to, both, sizeof(both));
    });
}

void unzip(uint8_t* even, uint8_t* odd, const uint8_t* from, int width) {
    with_unsigned(width, [=](auto zero) {
        using T = decltype(zero);
        T halves[2][kRegisterBytes / sizeof(T)];
        for (size_t at = 0; at < kRegisterBytes / sizeof(T); ++at) {
            halves[0][at] = element<T>(from, 2 * at);
            halves[1][at] = element<T>(from, 2 * at + 1);
        }
        std::memcpy(even, halves[0], kRegisterBytes);
        std::memcpy(odd, halves[1], kRegisterBytes);
    });
}

void put(Type type, Register* result, const uint8_t* elements, const Selection& selection, bool merges) {
    Row halves;
    if (type.registers == 2) {
        unzip(halves.bytes, halves.bytes + kRegisterBytes, elements, width_of(type));
        elements = halves.bytes;
    }
    for (int at = 0; at < type.registers; ++at)
        selection.blend(result[at].bytes, elements + at * kRegisterBytes, merges ? result[at].bytes : nullptr);
}

void put_all(Type type, Register* result, const uint8_t* elements) {
    if (type.registers == 2) return unzip(result[0].bytes, result[1].bytes, elements, width_of(type));
    std::memmove(result->bytes, elements, kRegisterBytes);
}

}  // namespace tilecalc::reg
