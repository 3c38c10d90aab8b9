// The temporaries of calls that work in registers. They take all their data in one pass, whatever room they have.
#pragma once

#include "shared/temporaries.h"

namespace tilecalc::library {

constexpr int64_t kRegisterFloats = 64;

// For a call of which only the stated size is known.
inline TemporaryBytes stated_only(int64_t floats) { return {0, kFloatBytes * floats, kFloatBytes * floats}; }

// A sum keeps one float for each register of its source, in pairs of registers.
inline int64_t partial_sums(int64_t registers) { return round_up(registers, 2 * kRegisterFloats); }

// It has a float32 copy of the source. `row_floats` are those that it keeps for each row.
inline TemporaryBytes one_pass_softmax(const Matrix& src, int64_t stat_lanes, int64_t row_floats = kSoftmaxRowGroup) {
    const auto bytes = [&](int64_t lanes, int64_t floats) {
        const int64_t with_stats = src.rows * floats + round_up(src.rows, kSoftmaxRowGroup) + 4 * kRegisterFloats;
        return kFloatBytes * (src.elements() + std::max(with_stats, src.rows * lanes));
    };
    return {kFloatBytes * src.elements(), bytes(stat_lanes, row_floats),
            bytes(stat_lanes + kRegisterFloats, kSoftmaxRowGroup)};
}

inline TemporaryBytes one_pass_softmax_grad(int64_t rows, bool only_sums) {
    return stated_only(only_sums ? round_up(rows, kRegisterFloats) : partial_sums(2 * rows));
}

inline TemporaryBytes one_pass_flash(const Matrix& src, int64_t stat_lanes, bool basic_block) {
    const TemporaryBytes size = one_pass_softmax(src, stat_lanes, kSoftmaxRowGroup / (basic_block ? 2 : 1));
    return {0, size.least, size.most};
}

inline TemporaryBytes one_pass_flash_update(const Matrix& src, int64_t stat_bytes) {
    const int64_t lanes = block_bytes() / stat_bytes;
    if (!src.is_narrow()) return stated_only(round_up(src.rows, kRegisterFloats) + 2 * lanes * src.rows);
    const int64_t stat_copies = stat_bytes == kFloatBytes ? 3 : 2;
    return stated_only(partial_sums(2 * src.rows) + stat_copies * lanes * src.rows + src.elements());
}

// Two rows, unless it may use its sources for them.
inline TemporaryBytes one_pass_layer_norm_grad(const Matrix& src, bool reuses_source) {
    return exactly(reuses_source && !src.is_narrow() ? 0 : 2 * whole_blocks(kFloatBytes * src.columns));
}

inline TemporaryBytes one_pass_welford_finalize(int64_t count) {
    return stated_only(count + partial_sums(first_fold(count + 1) / kRegisterFloats));
}

}  // namespace tilecalc::library
