#pragma once

#include <cstdint>

// clang-format off
#define OFFSETS_KINDS(F) \
    F(copy) F(row_sum) F(norm) F(transpose) F(concat) \
    F(gather) F(first_half) F(tril) F(pairs) F(rereading_norm) F(padded_norm) F(first_small) F(scaled_by_first) \
    F(with_mean) F(group_norm) F(unit_sum) F(gate)
#define OFFSETS_FAULTS(F) \
    F(none) F(no_core) F(no_step) F(in_16_bits) F(in_32_bits) F(bytes_in_32_bits) F(next_block) F(row_before) \
    F(w_no_step) F(x_for_w) F(endless) F(padding_in_sum) F(short_mean) F(wrong_tail) F(short_sum) F(other_axis) \
    F(same_half) F(any_row)
// clang-format on

#define OFFSETS_ENUMERATOR(name) name,
enum class Kind : int32_t { OFFSETS_KINDS(OFFSETS_ENUMERATOR) };
enum class Fault : int32_t { OFFSETS_FAULTS(OFFSETS_ENUMERATOR) };

struct OffsetsTiling {
    int64_t rows;
    int64_t columns;
    int64_t wColumns;
    int64_t rowsPerCore;
    Kind kind;
    Fault fault;
    bool givesMean;
};

constexpr int64_t TILE = 8192;
