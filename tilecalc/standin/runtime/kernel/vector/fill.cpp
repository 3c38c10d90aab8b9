#include "tilecalc/kernel/vector/fill.h"

#include <cstring>

#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/vector/elementwise.h"
#include "kernel/vector/overlap.h"

namespace tilecalc {
namespace {

void fill(uint8_t* to, int64_t count, uint64_t bits, int64_t element_bytes) {
    const auto fill_with = [=](auto value) { generate<decltype(value)>(to, count, [=](int64_t) { return value; }); };
    switch (element_bytes) {
        case 1:
            return fill_with(static_cast<uint8_t>(bits));
        case 2:
            return fill_with(static_cast<uint16_t>(bits));
        case 4:
            return fill_with(static_cast<uint32_t>(bits));
        case 8:
            return fill_with(bits);
        default:
            return;
    }
}

// One repeat of any length, whose blocks are all a block stride apart.
Strided long_repeat(const Strided& operand, int64_t repeat) {
    Local tensor = operand.tensor;
    tensor.address += repeat * operand.repeat_stride * kBlockBytes;
    return {tensor, operand.block_stride, static_cast<int32_t>(operand.block_stride * kBlocksPerRepeat)};
}

}  // namespace

void vector_fill(Extent extent, Strided dst, uint64_t scalar_bits, Site site) {
    require_dtype("Duplicate", dst.tensor.dtype, site);
    Instruction call("Duplicate", PIPE_V, site);
    call.fills_with(scalar_bits, dst.tensor.element_bytes);
    Elementwise(call, extent, {dst}).run([&](const Chunk& chunk) {
        const int64_t count = is_half_byte(dst.tensor.dtype) ? chunk.count / 2 : chunk.count;
        fill(chunk.dst, count, scalar_bits, dst.tensor.element_bytes);
    });
}

void vector_fill_indices(Extent extent, Strided dst, uint64_t first_bits, Site site) {
    const DType dtype = dst.tensor.dtype;
    require_dtype("CreateVecIndex", dtype, site);
    Instruction call("CreateVecIndex", PIPE_V, site);
    Elementwise(call, extent, {dst}).run([&](const Chunk& chunk) {
        if (is_floating(dtype)) {
            const float start = float_from_bits(dtype, first_bits);
            float values[kChunk];
            for (int64_t i = 0; i < chunk.count; ++i) values[i] = start + static_cast<float>(chunk.first + i);
            return store_floats(dtype, values, chunk.dst, chunk.count);
        }
        int64_t values[kChunk];
        for (int64_t i = 0; i < chunk.count; ++i) values[i] = static_cast<int64_t>(first_bits + chunk.first + i);
        store_integers(dtype, values, chunk.dst, chunk.count);
    });
}

void vector_fill_blocks(int64_t repeats, Strided dst, Local src, Site site) {
    if (!require_dtype("Brcb", src.dtype, site)) return;
    const int64_t element_bytes = src.element_bytes;
    // It writes whole blocks, and a repeat of bytes would have too few lanes.
    dst.tensor = as_16_bit_lanes(dst.tensor);
    const int64_t per_repeat = kMostLanes;
    const Lanes lanes = Lanes::counted(repeats_in_range("Brcb", repeats, site) * per_repeat, per_repeat);
    if (lanes.empty()) return;
    Instruction call("Brcb", PIPE_V, site);
    call.repeats = lanes.repeats();
    const Layout layout(dst, per_repeat);
    const int64_t source_bytes = lanes.repeats() * kBlocksPerRepeat * element_bytes;
    const uint8_t* from = call.reads(src, {0, source_bytes}, "src");
    uint8_t* to = layout.written_by(call, lanes, "dst");
    if (layout.dense(lanes)) forbid_overlap(call, dst.tensor, layout.reach(lanes), src, source_bytes, "src");
    const bool is_defined = require_range("Brcb", "ranges.dstBlkStride", dst.block_stride, site);
    if (!call.computes()) return;
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        if (!is_defined) {
            fill_with_junk(to + layout.offset(repeat, 0), kBlockBytes);
            continue;
        }
        uint8_t row[kRepeatBytes];
        for (int64_t block = 0; block < kBlocksPerRepeat; ++block) {
            uint64_t bits = 0;
            std::memcpy(&bits, from + (repeat * kBlocksPerRepeat + block) * element_bytes, element_bytes);
            fill(row + block * kBlockBytes, kBlockBytes / element_bytes, bits, element_bytes);
        }
        layout.scatter(row, repeat, lanes.mask, to);
    }
}

void vector_copy(Extent extent, Strided dst, Strided src, Site site) {
    require_dtype("Copy", dst.tensor.dtype, site);
    if (extent.repeats > 1) {
        require_range("Copy", "ranges.dstRepeatSize", dst.repeat_stride, site);
        require_range("Copy", "ranges.srcRepeatSize", src.repeat_stride, site);
    }
    Instruction call("Copy", PIPE_V, site);
    const auto move = [&](const Chunk& chunk) {
        std::memmove(chunk.dst, chunk.src0, chunk.count * element_bits(dst.tensor) / 8);
    };
    if (extent.form == Extent::Form::Count || !in_counter_mode())
        return Elementwise(call, extent, {dst, &src}).run(move);
    // Unlike the other calls, Copy keeps its repeats in counter mode. The count is then that of each repeat.
    const int64_t repeats = repeats_in_range("Copy", extent.repeats, site);
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        const Strided to = long_repeat(dst, repeat);
        const Strided from = long_repeat(src, repeat);
        Elementwise(call, extent, {to, &from}).run(move);
    }
    call.repeats *= repeats;
}

}  // namespace tilecalc
