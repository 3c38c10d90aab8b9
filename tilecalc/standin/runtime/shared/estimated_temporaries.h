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

// The keys of TopK's radix selection: of one row, or in the small mode of all.
inline TemporaryBytes selection_temporary(const Matrix& src, bool is_small) {
    const int64_t bytes = src.element_bytes * (is_small ? src.elements() : src.columns);
    return {block_bytes(), bytes, bytes};
}

// Only bfloat16 is computed in float32.
inline TemporaryBytes anti_quant_temporary(int64_t elements, bool is_bfloat16) {
    return is_bfloat16 ? repeat_copies(elements) : TemporaryBytes{};
}

}  // namespace tilecalc::library
