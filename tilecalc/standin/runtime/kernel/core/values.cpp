#include "kernel/core/values.h"

#include <algorithm>
#include <cstring>

#include "kernel/core/rules.h"
#include "kernel/core/scalar_batch.h"

namespace tilecalc {
namespace {

// Two periods, so that one can be copied from any offset.
uint8_t junk[2 * kJunkPeriodBytes];

uint64_t scrambled(uint64_t number) {
    number = (number ^ (number >> 31)) * 0x9E3779B97F4A7C15ULL;
    number = (number ^ (number >> 29)) * 0xBF58476D1CE4E5B9ULL;
    return number ^ (number >> 32);
}

uint64_t bits_in(DType dtype, float number) {
    if (dtype == DType::Bool) return number != 0 ? 1 : 0;
    if (dtype >= DType::Half && dtype != DType::Other) return bits_from_float(dtype, number);
    return static_cast<int64_t>(number);
}

}  // namespace

bool values_are_held = false;
MadeUp made_up;

void start_values() {
    values_are_held = request().holds_values;
    // The first run's junk is large and finite in every dtype. The second's is NaN, or -1.
    // So a sum, a product with 0, a maximum, a minimum and a comparison all tell the two apart.
    for (int64_t at = 0; at < 2 * kJunkPeriodBytes; ++at) {
        // Nothing is less than NaN, so `a < b` needs negative junk: the last float and half but one of each block.
        const bool is_negative = at % 32 == 27 || at % 32 == 29;
        const uint64_t first = (is_negative ? 0xD0 : 0x50) + scrambled(at % kJunkPeriodBytes + 1) % 0x10;
        junk[at] = static_cast<uint8_t>(request().second_junk ? kSecondJunk : first);
    }
}

void start_making_up() {
    // Findings say whether they follow a made-up value.
    end_scalar_batch();
    // The first run sees only ones. The second sees 0, fractions, and numbers of both signs and many sizes.
    constexpr float kVaried[MadeUp::kPeriod] = {0, -3, 0.25F, 100, 2, -0.5F, 7, -20000, 0, 30000, 1};
    for (size_t dtype = 0; dtype < std::size(made_up.bits); ++dtype) {
        for (size_t at = 0; at < MadeUp::kPeriod; ++at)
            made_up.bits[dtype][at] = bits_in(static_cast<DType>(dtype), request().second_junk ? kVaried[at] : 1);
    }
}

void fill_with_junk(uint8_t* bytes, int64_t count) {
    const uint8_t* source = junk + reinterpret_cast<uintptr_t>(bytes) % kJunkPeriodBytes;
    for (int64_t done = 0; done < count; done += kJunkPeriodBytes) {
        std::memcpy(bytes + done, source, std::min(kJunkPeriodBytes, count - done));
    }
}

int64_t make_up_count(int64_t most) {
    count_made_up();
    return request().second_junk ? most / 2 : most;
}

}  // namespace tilecalc
