// The lanes that a mask selects, and the lanes of a register as a plain row.
#pragma once

#include <cstring>

#include "kernel/reg/flow.h"

namespace tilecalc::reg {

constexpr int kMaskWords = kRegisterBytes / 64;

// The bytes of a register, and so the bits of a mask, that one lane takes.
constexpr int width_of(Type type) { return type.bytes >> (type.registers - 1); }
constexpr int lanes_of(Type type) { return kRegisterBytes >> __builtin_ctz(width_of(type)); }

// The lowest bit of each lane.
constexpr uint64_t lane_starts(int width) {
    return width == 4 ? 0x1111111111111111 : width == 2 ? 0x5555555555555555 : width == 1 ? ~0ULL : 0x0101010101010101;
}

inline bool bit_at(const uint64_t* words, int at) { return (words[at >> 6] >> (at & 63) & 1) != 0; }
inline void set_bit(uint64_t* words, int at, bool is_set) { words[at >> 6] |= uint64_t{is_set} << (at & 63); }

// All the bytes of the selected lanes.
class Selection {
public:
    // A lane goes by its bit at `place`.
    Selection(const MaskBits& mask, int width, int place = 0) {
        const uint64_t starts = lane_starts(width);
        for (int at = 0; at < kMaskWords; ++at) words_[at] = (mask.words[at] >> place & starts) * ((1U << width) - 1);
    }

    Selection operator~() const {
        Selection other = *this;
        for (uint64_t& word : other.words_) word = ~word;
        return other;
    }

    bool is_all() const { return (words_[0] & words_[1] & words_[2] & words_[3]) == ~uint64_t{0}; }
    bool has(int byte) const { return bit_at(words_, byte); }

    // From the first selected byte to the last.
    Part extent() const {
        if (likely(is_all())) return kWhole;
        for (int at = kMaskWords - 1; at >= 0; --at) {
            if (words_[at] != 0) return {next(0, 0), 64 * at + 64 - __builtin_clzll(words_[at])};
        }
        return {};
    }

    // Calls `visit(part)` for each run of selected bytes.
    template <typename Visit>
    void for_each_run(Visit visit) const {
        for (int start = next(0, 0); start < kRegisterBytes;) {
            const int stop = next(start, ~uint64_t{0});
            visit(Part(start, stop));
            start = next(stop, 0);
        }
    }

    // The other bytes come from `others`, or are 0 if it is null. Either may be `to`.
    void blend(uint8_t* to, const uint8_t* selected, const uint8_t* others) const;

private:
    // The first bit from `start` on that differs from those of `skipped`.
    int next(int start, uint64_t skipped) const {
        for (int at = start; at < kRegisterBytes; at = (at | 63) + 1) {
            if (const uint64_t rest = (words_[at >> 6] ^ skipped) >> (at & 63); rest != 0)
                return at + __builtin_ctzll(rest);
        }
        return kRegisterBytes;
    }

    uint64_t words_[kMaskWords];
};

extern const MaskBits kAllSelected;

// Room for the elements of two registers.
struct Row {
    alignas(16) uint8_t bytes[2 * kRegisterBytes];
};

// `count` elements of `bytes` each. The steps are in bytes too.
void copy_elements(uint8_t* to, int to_step, const uint8_t* from, int from_step, int bytes, int count);

// Two registers' lanes in turns, and back.
void zip(uint8_t* to, const uint8_t* even, const uint8_t* odd, int width);
void unzip(uint8_t* even, uint8_t* odd, const uint8_t* from, int width);

// The elements as they would lie in memory.
inline const uint8_t* elements_of(Type type, const Register* source, Row& room) {
    if (likely(type.registers == 1)) return source->bytes;
    zip(room.bytes, source[0].bytes, source[1].bytes, width_of(type));
    return room.bytes;
}

// Writes the selected elements. The others stay if it `merges`, and become 0 if not.
void put(Type type, Register* result, const uint8_t* elements, const Selection& selection, bool merges);
void put_all(Type type, Register* result, const uint8_t* elements);

// The origin of a result under a mask, before its sources are added.
inline Derived under_mask(const MaskBits& mask, int width) {
    Derived origin;
    return origin.from(mask.origin, kWhole, in_place(width));
}

// Adds the lanes that a merging call keeps.
inline void keep_others(Derived& origin, Type type, const Register* result, const MaskBits& mask,
                        const Selection& selection) {
    const Part kept = mask.origin.is_known ? (~selection).extent() : kWhole;
    if (!kept.empty()) origin.from(type, result, kept, in_place(width_of(type)));
}

}  // namespace tilecalc::reg
