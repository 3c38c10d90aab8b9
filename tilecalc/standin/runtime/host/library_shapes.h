// How the host functions of the high-level calls read their arguments.
#pragma once

#include "case.h"
#include "shared/temporaries.h"
#include "tilecalc/host/library_tiling.h"
#include "tilecalc/host/platform_util.h"

namespace tilecalc::library {

constexpr uint32_t kBasicBlockColumns = 64;
constexpr uint32_t kBasicBlockColumnLimit = 2048;

inline bool has_registers() { return host::platform_number("Library", "has_vector_registers") != 0; }

// The API answers in 32 bits.
inline uint32_t narrowed(int64_t number) { return static_cast<uint32_t>(number); }
inline SizeRange range_of(const TemporaryBytes& size) { return {narrowed(size.most), narrowed(size.least)}; }

inline int64_t checked_bytes(uint32_t element_bytes) {
    if (element_bytes == 0 || element_bytes > block_bytes()) {
        host::fail("gave a high-level call's host function a type size of " + std::to_string(element_bytes));
    }
    return element_bytes;
}

// The last axis by all the others.
inline Matrix rows_of(const ge::Shape& shape, uint32_t element_bytes) {
    const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
    return {columns > 0 ? shape.GetShapeSize() / columns : 0, columns, checked_bytes(element_bytes)};
}

// [B, S, H], which a fourth length may follow.
inline Matrix norm_rows_of(const ge::Shape& shape, uint32_t element_bytes) {
    return {shape.GetDim(0) * shape.GetDim(1), shape.GetDim(2), checked_bytes(element_bytes)};
}

inline bool is_norm_basic_block(const Matrix& src) {
    return src.rows % kSoftmaxRowGroup == 0 && src.columns % kBasicBlockColumns == 0 &&
           src.columns < kBasicBlockColumnLimit;
}

}  // namespace tilecalc::library
