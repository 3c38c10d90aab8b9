// How large the high-level calls' temporaries are. The host functions answer from here, and kernels are held to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "shared/rounding.h"
#include "tilecalc/library_structs.h"

namespace tilecalc::library {

// The host program and the runner each define these from the rules that they were given. A missing key gives 0.
int64_t call_number(const char* call, const std::string& key);
int64_t block_bytes();
int64_t repeat_bytes();

struct TemporaryBytes {
    // With less, the call fails.
    int64_t needed;
    // The stated minimum.
    int64_t least;
    // With this much the call makes one pass, and it uses no more.
    int64_t most;
};

inline TemporaryBytes exactly(int64_t bytes) { return {bytes, bytes, bytes}; }
inline int64_t whole_blocks(int64_t bytes) { return round_up(bytes, block_bytes()); }

struct Matrix {
    int64_t rows;
    int64_t columns;
    int64_t element_bytes;

    int64_t elements() const { return rows * columns; }
    int64_t row_bytes() const { return columns * element_bytes; }
    int64_t block_lanes() const { return block_bytes() / element_bytes; }
    bool is_narrow() const { return element_bytes < kFloatBytes; }
};

// One line such as `temporary.float16 = { ... }` of a call's rule. library_maths.toml explains its keys.
struct ElementwiseTemporary {
    ElementwiseTemporary() = default;
    ElementwiseTemporary(const char* call, const char* dtype, bool with_scalar = false) {
        const std::string prefix = std::string(with_scalar ? "temporary_with_scalar." : "temporary.") + dtype + ".";
        const auto number = [&](const char* key) { return call_number(call, prefix + key); };
        factor = number("factor");
        stated_factor = number("stated_factor");
        extra = number("extra");
        needed = number("needed");
        least = number("least");
        one_pass_least = number("one_pass_least");
        reused = number("reused");
        untouched = number("untouched") != 0;
        one_pass = call_number(call, "one_pass") != 0;
    }

    TemporaryBytes bytes(int64_t source_bytes, bool reuses_source) const {
        const int64_t saved = reuses_source ? reused : 0;
        TemporaryBytes size{needed, least, 0};
        if (saved != 0) {
            size.needed -= needed / factor * saved;
            size.least -= least / factor * saved;
        }
        size.most = std::max(size.least, (factor - saved) * source_bytes + extra);
        return one_pass ? TemporaryBytes{factor * source_bytes, size.most, size.most} : size;
    }

    int64_t factor = 0;
    int64_t stated_factor = 0;
    int64_t extra = 0;
    int64_t needed = 0;
    int64_t least = 0;
    int64_t one_pass_least = 0;
    int64_t reused = 0;
    bool untouched = false;
    bool one_pass = false;
};

inline TemporaryBytes broadcast_temporary(const Matrix& dst, int64_t source_elements, bool repeats_a_column) {
    const bool is_copy_or_fill = source_elements == dst.elements() || source_elements == 1;
    if (dst.element_bytes == 1) {
        // Both tensors pass through float16.
        const int64_t casts = whole_blocks(2 * source_elements) + whole_blocks(2 * dst.elements());
        if (is_copy_or_fill) return {casts, casts + block_bytes(), casts + block_bytes()};
        const TemporaryBytes wide = broadcast_temporary({dst.rows, dst.columns, 2}, source_elements, repeats_a_column);
        return {casts + wide.needed, casts + wide.least, casts + wide.most};
    }
    if (is_copy_or_fill) return {};
    if (!repeats_a_column) return exactly(block_bytes());
    // Brcb makes a block of each of eight rows at a time. A row that is not whole blocks is built padded.
    constexpr int64_t kBrcbRows = 8;
    const int64_t padded_row = dst.row_bytes() % block_bytes() == 0 ? 0 : whole_blocks(dst.row_bytes());
    const int64_t least = dst.block_lanes() * (block_bytes() + padded_row);
    return {least, least, round_up(dst.rows, kBrcbRows) * block_bytes() + dst.rows * padded_row};
}

// As the host states it. A float32 row is not copied, so the kernel takes less.
inline int64_t softmax_row_bytes(const Matrix& src) {
    return kFloatBytes * (kSoftmaxScratchFloats + src.block_lanes() + src.columns);
}

inline int64_t softmax_grad_row_bytes(const Matrix& src, bool only_sums) {
    const int64_t stats = only_sums && !src.is_narrow() ? 1 : 2;
    const int64_t copies = src.is_narrow() ? 3 : 1;
    return kFloatBytes * (kSoftmaxScratchFloats + stats * src.block_lanes() + copies * src.columns);
}

inline int64_t layer_norm_copies(const Matrix& src, bool reuses_source) {
    return reuses_source && !src.is_narrow() ? 2 : 3;
}

inline int64_t rms_norm_bytes(const Matrix& src, int64_t rows_per_pass) {
    const int64_t copies = src.is_narrow() ? 2 : 1;
    return kFloatBytes * copies * rows_per_pass * src.columns + whole_blocks(kFloatBytes * rows_per_pass);
}

// The first round of a tree reduction leaves this many: the largest power of two below `count`, or 1.
inline int64_t first_fold(int64_t count) {
    int64_t half = 1;
    while (2 * half < count) half *= 2;
    return half;
}

// The stated size does not halve a single row whose length is a power of two.
inline int64_t stated_row_fold(const Matrix& src) {
    return src.rows > 1 ? first_fold(src.columns) : first_fold(src.columns + 1);
}

constexpr int64_t kSortGroup = 32;

struct SortedIndices {
    bool are_given;
    bool are_wanted;
    int64_t bytes_each;
};

// Of the Sort with a SortConfig. A radix sort has its buckets, and some bytes for each element.
inline int64_t sort_temporary_bytes(bool merges, int64_t count, int64_t value_bytes, SortedIndices indices,
                                    bool reuses_source) {
    constexpr int64_t kBucketBytes = 512;
    if (merges) return kSortRecordBytes * count;
    const bool makes_indices = indices.are_wanted && !indices.are_given;
    const int64_t copied = reuses_source ? 0 : value_bytes + (indices.are_given ? indices.bytes_each : 0);
    const int64_t each = value_bytes == 1 ? (makes_indices ? 5 : 7) : 7 + copied + (makes_indices ? 4 : 0);
    return each * round_up(count, kSortGroup) + kBucketBytes;
}

struct TopKForm {
    bool is_small;
    bool has_indices;
    bool takes_largest;
};

// It sorts records: of one row, which it merges into a second list, or in the small mode of all rows.
inline TemporaryBytes top_k_temporary(const Matrix& src, TopKForm form) {
    constexpr int64_t kIndexBytes = 4;
    const int64_t count = form.is_small ? src.elements() : src.columns;
    const int64_t records = kSortRecordBytes * count;
    int64_t bytes = records * (form.is_small ? 1 : 2) + (form.has_indices ? 0 : kIndexBytes * count);
    // Without registers, it also has a mask, and a negated copy to find the least.
    if (form.is_small && call_number("TopK", "one_pass") == 0)
        bytes += 2 * block_bytes() + (form.takes_largest ? 0 : kFloatBytes * count);
    return {records, bytes, bytes};
}

enum class Fold : uint8_t { Sum, Product, Extreme, Logical };

inline Fold fold_of(std::string_view call) {
    const auto is = [&](std::string_view start) { return call.substr(0, start.size()) == start; };
    if (is("ReduceProd")) return Fold::Product;
    if (is("ReduceAny") || is("ReduceAll")) return Fold::Logical;
    return is("ReduceSum") || is("ReduceMean") ? Fold::Sum : Fold::Extreme;
}

inline TemporaryBytes reduce_temporary(Fold fold, const Matrix& src, bool reduces_last_axis, bool reuses_source) {
    if (!reduces_last_axis) return exactly(reuses_source ? 0 : first_fold(src.rows) * whole_blocks(src.row_bytes()));
    if (fold == Fold::Logical && src.element_bytes == 1)
        return exactly(2 * whole_blocks(src.columns) + src.rows * block_bytes());
    if (fold == Fold::Product) {
        const auto bytes = [&](int64_t kept) {
            return whole_blocks(kept * kFloatBytes) + src.rows * block_bytes() + repeat_bytes();
        };
        if (reuses_source) return exactly(repeat_bytes());
        return {bytes(first_fold(src.columns)), bytes(stated_row_fold(src)), bytes(stated_row_fold(src))};
    }
    if (reuses_source) return {};
    if (fold == Fold::Sum) {
        if (src.row_bytes() <= repeat_bytes()) return {};
        const int64_t stated = src.rows * stated_row_fold(src) * kFloatBytes;
        return {src.rows * first_fold(src.columns) * kFloatBytes, stated, stated};
    }
    if (src.row_bytes() <= block_bytes()) return {};
    return exactly(src.rows * (src.row_bytes() < repeat_bytes() ? block_bytes() : repeat_bytes()));
}

// One partial sum for each repeat of a row. A row of one repeat has none.
inline TemporaryBytes sum_temporary(int64_t row_elements, int64_t element_bytes) {
    const int64_t repeats = divide_up(row_elements * element_bytes, repeat_bytes());
    const int64_t stated = whole_blocks(repeats * element_bytes);
    return {repeats > 1 ? stated : 0, stated, stated};
}

// The stated size counts one byte for each partial sum.
inline TemporaryBytes mean_temporary(int64_t row_elements, int64_t element_bytes, int64_t sum_bytes) {
    const int64_t repeats = divide_up(row_elements * sum_bytes, repeat_bytes());
    const int64_t cast =
        sum_bytes > element_bytes ? whole_blocks(row_elements * element_bytes) / element_bytes * sum_bytes : 0;
    const int64_t stated = whole_blocks(repeats) + cast;
    return {repeats > 1 ? stated : cast, stated, stated};
}

inline TemporaryBytes cumulative_sum_temporary(const Matrix& src, bool along_last_axis) {
    if (!along_last_axis) return exactly(src.is_narrow() ? src.elements() * kFloatBytes : 0);
    // The rows are transposed, sixteen at a time, and back.
    constexpr int64_t kTransposedRows = 16;
    const int64_t row_bytes = (src.is_narrow() ? 3 : 2) * src.row_bytes();
    return {kTransposedRows * row_bytes, kTransposedRows * row_bytes, round_up(src.rows, kTransposedRows) * row_bytes};
}

// Rows that are not whole blocks are transposed, sixteen blocks at a time, and back.
inline TemporaryBytes pad_temporary(const Matrix& src) {
    constexpr int64_t kTransposedBlocks = 16;
    const int64_t least = 2 * kTransposedBlocks * block_bytes();
    return {src.row_bytes() % block_bytes() == 0 ? 0 : least, least,
            divide_up(src.elements(), kTransposedBlocks) * least};
}

// The mask is cast to float16 and compared. `copied_mask_bytes` is for a padded mask that must stay as it is.
inline TemporaryBytes select_temporary(int64_t elements, int64_t copied_mask_bytes) {
    constexpr int64_t kElementsPerPass = 4096;
    const int64_t bits = 2 * repeat_bytes();
    const auto bytes = [&](int64_t count) {
        return bits + std::max(bits, 2 * whole_blocks(count)) + whole_blocks(copied_mask_bytes);
    };
    return {bytes(0), bytes(std::min(elements, kElementsPerPass)), bytes(elements)};
}

// The elements as float16.
inline TemporaryBytes quantise_temporary(int64_t elements) {
    return {2 * block_bytes(), 2 * repeat_bytes(), std::max(2 * repeat_bytes(), whole_blocks(2 * elements))};
}

// The scales, and at least one row, as float32.
inline TemporaryBytes dequantise_temporary(const Matrix& src) {
    const int64_t scales = repeat_bytes() + block_bytes() + src.row_bytes();
    return {scales + src.row_bytes(), scales + src.row_bytes(), scales + src.rows * src.row_bytes()};
}

}  // namespace tilecalc::library
