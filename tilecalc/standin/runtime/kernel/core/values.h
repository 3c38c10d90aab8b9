// Whether a run has values, and what stands in where it has none.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// False for a case that is too large to hold. Calls then declare their accesses and skip the arithmetic.
extern bool values_are_held;
inline bool holds_values() { return values_are_held; }

// Quicker than a memcpy of unknown length.
inline void copy_element(void* to, const void* from, int64_t bytes) {
    if (bytes == 4) {
        __builtin_memcpy(to, from, 4);
    } else if (bytes == 2) {
        __builtin_memcpy(to, from, 2);
    } else if (bytes == 1) {
        __builtin_memcpy(to, from, 1);
    } else if (bytes == 8) {
        __builtin_memcpy(to, from, 8);
    } else {
        __builtin_memcpy(to, from, bytes);
    }
}

// Junk depends on its address, and repeats after so many bytes.
constexpr int64_t kJunkPeriodBytes = 4096;

// NaN, or -1, in every dtype.
constexpr uint64_t kSecondJunk = ~uint64_t{0};

// What memory holds before it is written. It differs between the two runs of a case, which shows who depends on it.
void fill_with_junk(uint8_t* bytes, int64_t count);

struct MadeUp {
    static constexpr size_t kPeriod = 11;

    uint64_t count;
    // By dtype: the values, which repeat.
    uint64_t bits[static_cast<size_t>(DType::Other) + 1][kPeriod];
};
extern MadeUp made_up;

void start_making_up();

// Gives how many came before.
inline uint64_t count_made_up() {
    if (unlikely(made_up.count == 0)) start_making_up();
    return made_up.count++;
}

// A value for a scalar that the run does not have. It differs between the two runs too, and is counted.
__attribute__((always_inline)) inline void make_up_value(void* value, int64_t bytes, DType dtype) {
    constexpr int64_t kWordBytes = sizeof(uint64_t);
    const uint64_t number = count_made_up();
    if (unlikely(bytes > kWordBytes)) __builtin_memset(value, 0, bytes);
    copy_element(value, &made_up.bits[static_cast<size_t>(dtype)][number % MadeUp::kPeriod],
                 bytes < kWordBytes ? bytes : kWordBytes);
}
// Likewise for a count, such as of the elements that a mask selects.
int64_t make_up_count(int64_t most);
inline int64_t made_up_values() { return static_cast<int64_t>(made_up.count); }

void start_values();

}  // namespace tilecalc
