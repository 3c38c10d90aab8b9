// Broadcast and Arange.
#include <cstring>

#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "tilecalc/kernel/arch3510/library.h"
#include "tilecalc/kernel/library/shapes.h"

namespace tilecalc::library {
namespace {

Matrix matrix_of(const uint32_t* shape, int32_t rank, int64_t element_bytes) {
    return {rank == 2 ? capped(shape[0]) : 1, capped(shape[rank == 2 ? 1 : 0]), element_bytes};
}

std::string shape_text(const Matrix& matrix) { return text(matrix.rows, " x ", matrix.columns); }

}  // namespace

void broadcast(const Local& dst, const Local& src, const BroadcastShapes& shapes, const Room& room, Site site) {
    const Matrix to = matrix_of(shapes.dst, shapes.rank, dst.element_bytes);
    const Matrix from = matrix_of(shapes.src, shapes.rank, src.element_bytes);
    Call call("Broadcast", dst.dtype, to.elements(), site);
    if (shapes.rank < 1 || shapes.rank > 2 || shapes.axis < 0 || shapes.axis > 1) {
        return call.refuse(
            text("Broadcast takes 1 or 2 axes on this chip, and is given axis ", shapes.axis, " of ", shapes.rank, "."),
            "Merge neighbouring axes, or broadcast one axis at a time.");
    }
    if (to.elements() == 0) return;
    const bool is_copy = from.elements() == to.elements();
    const bool is_fill = from.elements() == 1;
    const bool repeats_a_column = shapes.axis == 1 && from.columns == 1 && from.rows == to.rows;
    const bool repeats_a_row = shapes.axis == 0 && from.rows == 1 && from.columns == to.columns;
    if (!is_copy && !is_fill) {
        if (!repeats_a_column && !repeats_a_row) {
            return call.refuse(
                text("Broadcast cannot make ", shape_text(to), " from ", shape_text(from), " along axis ", shapes.axis,
                     "."),
                "The source must have length 1 along that axis, and the result's length along the other.");
        }
        // Bytes are repeated as float16.
        if (repeats_a_row && !call.works_in_registers())
            call.require_whole_blocks({to.rows, to.columns, std::max<int64_t>(to.element_bytes, 2)}, "dst");
    }
    const Operand& result = call.result(dst, {to.elements()}, "dst");
    const Operand& x = call.source(src, {from.elements()}, "src");
    call.temporary(room, broadcast_temporary(to, from.elements(), repeats_a_column));
    if (!call.start()) return;

    const bool copies_rows = is_copy || repeats_a_row;
    for (int64_t row = 0; row < to.rows; ++row) {
        uint8_t* line = result.bytes_at(row * to.columns);
        const int64_t first = is_copy ? row * to.columns : repeats_a_column ? row : 0;
        int64_t filled = copies_rows ? to.row_bytes() : to.element_bytes;
        std::memcpy(line, x.bytes_at(first), filled);
        for (; filled < to.row_bytes(); filled *= 2)
            std::memcpy(line + filled, line, std::min(filled, to.row_bytes() - filled));
    }
}

void broadcast_axes(const Local& dst, const Local& src, const AscendC::BroadcastTiling& shapes, Site site) {
    const int64_t rank = std::min<int64_t>(shapes.oriRank, AscendC::kMostBroadcastAxes);
    int64_t results = 1;
    int64_t sources = 1;
    bool fits = rank >= 1 && rank == shapes.oriRank;
    int64_t steps[AscendC::kMostBroadcastAxes];
    for (int64_t axis = rank - 1; axis >= 0; --axis) {
        const int64_t length = shapes.oriSrcShape[axis];
        fits &= length == 1 || length == shapes.oriDstShape[axis];
        steps[axis] = length == 1 ? 0 : sources;
        results = capped(results * shapes.oriDstShape[axis]);
        sources = capped(sources * length);
    }
    Call call("Broadcast", dst.dtype, results, site);
    if (!fits) {
        return call.refuse("Broadcast is given shapes that do not fit each other.",
                           "Give it 1 to 9 axes. On each, the source has length 1 or the result's length.");
    }
    const Operand& result = call.result(dst, {results}, "dst");
    const Operand& x = call.source(src, {sources}, "src");
    if (!call.start()) return;

    const int64_t columns = shapes.oriDstShape[rank - 1];
    for (int64_t row = 0; row < results / columns; ++row) {
        int64_t first = 0;
        for (int64_t axis = rank - 2, rest = row; axis >= 0; rest /= shapes.oriDstShape[axis--])
            first += rest % shapes.oriDstShape[axis] * steps[axis];
        for (int64_t column = 0; column < columns; ++column)
            copy_element(result.bytes_at(row * columns + column), x.bytes_at(first + column * steps[rank - 1]),
                         dst.element_bytes);
    }
}

// The scalar pipe writes the first block. Each later block, and then each repeat, is the one before plus a step.
void arange(const Local& dst, double first, double step, int32_t count, Site site) {
    Call call("Arange", dst.dtype, std::max(count, 0), site);
    // The first block is computed directly. In registers, all elements are.
    const int64_t block = call.works_in_registers() ? std::max(count, 1) : divide_up(block_bytes(), dst.element_bytes);
    const int64_t repeat = repeat_bytes() / dst.element_bytes;
    const int64_t written = count > block ? round_up(count, block) : std::max(count, 0);
    const Operand& result = call.result(dst, {written}, "dst");
    call.instruction().waits_for_result = count <= block && !call.works_in_registers();
    if (!call.start()) return;

    for (int64_t at = 0; at < written; ++at) {
        const int64_t back = at < repeat ? block : repeat;
        const double rise = step * static_cast<double>(at < block ? at : back);
        if (at < block) {
            result.set(at, first + rise);
        } else {
            result.set(at, result[at - back] +
                               (is_floating(dst.dtype) ? rounded_to(dst.dtype, static_cast<float>(rise)) : rise));
        }
    }
}

}  // namespace tilecalc::library
