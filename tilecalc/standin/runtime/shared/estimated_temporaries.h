// Temporaries whose size the API reference does not state. Each is the least that the call's formula calls for.
#pragma once

#include "shared/temporaries.h"

namespace tilecalc::library {

// A float32 copy of what one pass takes: at least `least` elements, and at most all.
inline TemporaryBytes float_copy(int64_t least, int64_t all) {
    return {block_bytes(), whole_blocks(kFloatBytes * std::min(least, all)), whole_blocks(kFloatBytes * all)};
}

// For a call that needs whole rows.
inline TemporaryBytes row_copies(const Matrix& src) { return float_copy(src.columns, src.elements()); }

// For a call that can take a repeat at a time.
inline TemporaryBytes repeat_copies(int64_t elements) { return float_copy(repeat_bytes() / kFloatBytes, elements); }

// For BatchNorm, which takes some columns of all rows.
inline TemporaryBytes column_copies(const Matrix& src) {
    return float_copy(src.rows * src.block_lanes(), src.elements());
}

// The records of a sort, or the keys of a selection: of one row, or in the small mode of all.
inline TemporaryBytes top_k_temporary(const Matrix& src, bool is_small,
                                      AscendC::TopKAlgo algorithm = AscendC::TopKAlgo::MERGE_SORT) {
    const int64_t each = algorithm == AscendC::TopKAlgo::MERGE_SORT ? kSortRecordBytes : src.element_bytes;
    const int64_t bytes = each * (is_small ? src.elements() : src.columns);
    return {block_bytes(), bytes, bytes};
}

// Only bfloat16 is computed in float32.
inline TemporaryBytes anti_quant_temporary(int64_t elements, bool is_bfloat16) {
    return is_bfloat16 ? repeat_copies(elements) : TemporaryBytes{};
}

}  // namespace tilecalc::library
