// Filling bytes with one element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace tilecalc {

// An element, over and over.
class Pattern {
public:
    Pattern(uint64_t bits, int64_t element_bytes) : bits_(bits), period_(std::min(element_bytes, kWordBytes)) {
        if (!fills_a_word()) return;
        for (int64_t bytes = period_; bytes < kWordBytes; bytes *= 2) {
            bits_ &= (uint64_t{1} << 8 * bytes) - 1;
            bits_ |= bits_ << 8 * bytes;
        }
    }

    // Bytes [start:stop] of a row of elements.
    void fill(uint8_t* row, int64_t start, int64_t stop) const {
        if (!fills_a_word()) {
            for (; start < stop; ++start) row[start] = static_cast<uint8_t>(bits_ >> 8 * (start % period_));
            return;
        }
        const auto fill_byte = [&](int64_t at) {
            row[at] = static_cast<uint8_t>(bits_ >> 8 * (at & (kWordBytes - 1)));
        };
        for (; start < stop && (start & (kWordBytes - 1)) != 0; ++start) fill_byte(start);
        for (; start + kWordBytes <= stop; start += kWordBytes) std::memcpy(row + start, &bits_, kWordBytes);
        for (; start < stop; ++start) fill_byte(start);
    }

private:
    static constexpr int64_t kWordBytes = sizeof(uint64_t);

    bool fills_a_word() const { return (period_ & (period_ - 1)) == 0; }

    uint64_t bits_;
    int64_t period_;
};

}  // namespace tilecalc
