#pragma once

#include <cstdint>

// clang-format off
#define PATTERNS_KINDS(F) \
    F(cumsum) F(tril) F(eye) F(flip) F(noise) F(block_scale) F(mean_gradient) F(row_sum) F(total) \
    F(cumsum_without_offset) F(total_of_first_share) F(bits) F(roll) F(row_dropout) F(rare_noise) F(hashed_index) \
    F(eye_without_offset) F(iota_without_offset) F(cycle_without_offset) F(spikes_without_offset)
// clang-format on

#define PATTERNS_ENUMERATOR(name) name,
enum class Kind : int32_t { PATTERNS_KINDS(PATTERNS_ENUMERATOR) };

struct PatternsTiling {
    int64_t rows;
    int64_t columns;
    int64_t matrixRows;
    int64_t matrices;  // Along the third axis from the end.
    int64_t rowsPerCore;
    int64_t diagonal;
    int32_t kind;
};

constexpr int64_t LONGEST_ROW = 8192;
