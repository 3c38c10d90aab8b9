// The high-level calls that mostly move elements: Broadcast, Arange, the pads, the filters and Sort.
#include <cmath>
#include <cstring>

#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "tilecalc/kernel/arch3510/library.h"
#include "tilecalc/kernel/library/filters.h"
#include "tilecalc/kernel/library/shapes.h"
#include "tilecalc/kernel/library/sort.h"

namespace tilecalc::library {
namespace {

constexpr int64_t kScoresPerRepeat = 32;
constexpr int64_t kIndexOffsetBytes = 4;

Matrix matrix_of(const uint32_t* shape, int32_t rank, int64_t element_bytes) {
    return {rank == 2 ? capped(shape[0]) : 1, capped(shape[rank == 2 ? 1 : 0]), element_bytes};
}

std::string shape_text(const Matrix& matrix) { return text(matrix.rows, " x ", matrix.columns); }

// The chip takes the number of repeats in 8 bits.
int64_t scores_in(int32_t repeats) { return static_cast<uint8_t>(repeats) * kScoresPerRepeat; }

void check_sort_repeats(Call& call, int32_t repeats) {
    if (repeats == static_cast<uint8_t>(repeats)) return;
    call.refuse(text(call.instruction().name(), " takes 0 to 255 repeats, not ", repeats, "."),
                "Sort smaller pieces, and merge them with MrgSort.");
}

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

// The scalar pipe writes the first block. Each later block, and then each repeat, is the one before plus a step.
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

void pad(const Local& dst, const Local& src, const AscendC::PadParams& pads, const Room& room, const PadTiling& tiling,
         Site site) {
    const Matrix from{capped(tiling.srcHeight), capped(tiling.srcWidth), src.element_bytes};
    const int64_t width = whole_blocks(from.row_bytes()) / from.element_bytes;
    // Rows of whole blocks stay where they are, and their last elements are replaced.
    const bool is_aligned = width == from.columns;
    const int64_t left = is_aligned ? 0 : pads.leftPad;
    const int64_t kept = is_aligned ? tiling.srcOriWidth : from.columns;
    Call call("Pad", src.dtype, from.elements(), site);
    if (from.elements() == 0 || left + kept + pads.rightPad > width) {
        call.refuse(text("Pad cannot fit ", left, " + ", kept, " + ", pads.rightPad, " elements in ",
                         counted(from.rows, "row"), " of ", width, "."),
                    "Fill the tiling with PadTilingFunc, and pad a row only to the end of its last block.");
    }
    if (from.rows * from.row_bytes() % block_bytes() != 0) {
        report_broken_rule(site, "Pad's source is not a whole number of blocks in all.",
                           "Choose a number of rows that makes it whole blocks.");
    }
    const Operand& result = call.result(dst, {from.rows * width}, "dst");
    const Operand& x = call.source(src, {from.elements()}, "src");
    if (!is_aligned) call.temporary(room, pad_temporary(from));
    if (!call.start()) return;

    for (int64_t row = 0; row < from.rows; ++row) {
        if (is_aligned) {
            std::memcpy(result.bytes_at(row * width), x.bytes_at(row * width), from.row_bytes());
        } else {
            fill_with_junk(result.bytes_at(row * width), width * from.element_bytes);
            std::memcpy(result.bytes_at(row * width + left), x.bytes_at(row * kept), from.row_bytes());
        }
        result.fill(row * width, left, pads.padValue);
        result.fill(row * width + (is_aligned ? width - pads.rightPad : left + kept), pads.rightPad, pads.padValue);
    }
}

void unpad(const Local& dst, const Local& src, const AscendC::UnPadParams& pads, const UnPadTiling& tiling, Site site) {
    const Matrix from{capped(tiling.srcHeight), capped(tiling.srcWidth), src.element_bytes};
    const int64_t kept = from.columns - pads.rightPad;
    Call call("UnPad", src.dtype, from.elements(), site);
    if (kept <= 0) {
        return call.refuse(
            text("UnPad cannot drop ", counted(pads.rightPad, "element"), " from a row of ", from.columns, "."),
            "Fill the tiling with UnPadTilingFunc.");
    }
    call.require_whole_blocks(from, "src");
    const Operand& result = call.result(dst, {from.rows * kept}, "dst");
    const Operand& x = call.source(src, {kept, from.rows, from.columns}, "src");
    if (!call.start()) return;
    for (int64_t row = 0; row < from.rows; ++row) {
        std::memcpy(result.bytes_at(row * kept), x.bytes_at(row * from.columns), kept * from.element_bytes);
    }
}

void select_by_bytes(const Local& dst, const Local& src, const Replacement& scalar, const Local& mask, bool reuses_mask,
                     const Room& room, const AscendC::SelectWithBytesMaskShapeInfo& shape, Site site) {
    constexpr const char* kName = "SelectWithBytesMask";
    const Matrix data{capped(shape.firstAxis), capped(shape.srcLastAxis), src.element_bytes};
    const Matrix marks{data.rows, capped(shape.maskLastAxis), mask.element_bytes};
    Call call(kName, src.dtype, data.elements(), site);
    require_dtype(kName, mask.dtype, site, "mask_dtypes");
    if (marks.columns < data.columns) {
        return call.refuse(text(kName, "'s mask has rows of ", marks.columns, " for rows of ", data.columns, "."),
                           "Give the mask one element for each of the source's.");
    }
    const bool is_padded = marks.columns != data.columns;
    if (is_padded) call.require_whole_blocks(marks, "mask");
    const Operand& result = call.result(dst, {data.elements()}, "dst");
    const Operand& x = call.source(src, {data.elements()}, "src");
    const Operand& chosen = call.source(mask, {data.columns, data.rows, marks.columns}, "mask");
    call.temporary(
        room, select_temporary(data.elements(), is_padded && !reuses_mask ? data.elements() * mask.element_bytes : 0));
    if (is_padded && reuses_mask && data.rows > 1) call.spoils(chosen);
    if (!call.start()) return;

    for (int64_t at = 0; at < data.elements(); ++at) {
        const bool is_set = chosen[at / data.columns * marks.columns + at % data.columns] != 0;
        result.set(at, is_set == scalar.where_set ? scalar.value : x[at]);
    }
}

void drop_out(const Local& dst, const Local& src, const Local& mask, float keep_probability, uint32_t mode,
              const Room& room, const AscendC::DropOutShapeInfo& shape, Site site) {
    enum Mode : uint32_t { Inferred, PaddedBytes, DenseBytes, DenseBits, PaddedBits };
    const Matrix data{capped(shape.firstAxis), capped(shape.srcLastAxis), src.element_bytes};
    const bool has_bits = mode == Inferred ? shape.maskLastAxis < data.columns : mode >= DenseBits;
    const int64_t marks_per_byte = has_bits ? 8 : 1;
    const int64_t marks_per_row =
        mode == DenseBytes || mode == DenseBits ? data.columns : capped(shape.maskLastAxis) * marks_per_byte;
    Call call("DropOut", src.dtype, data.elements(), site);
    if (marks_per_row < data.columns) {
        return call.refuse(
            text("DropOut's mask has ", counted(marks_per_row, "mark"), " for a row of ", data.columns, "."),
            "Give maskLastAxis in bytes, with one byte or one bit for each element.");
    }
    const Operand& result = call.result(dst, {data.elements()}, "dst");
    const Operand& x = call.source(src, {data.elements()}, "src");
    const Operand& marks =
        call.source(mask, {divide_up((data.rows - 1) * marks_per_row + data.columns, marks_per_byte)}, "mask");
    if (!has_bits) {
        call.temporary(
            room,
            ElementwiseTemporary("DropOut", dtype_name(src.dtype)).bytes(data.elements() * data.element_bytes, false));
    }
    if (!call.start()) return;

    const double scale = rounded_to(src.dtype, 1 / keep_probability);
    for (int64_t at = 0; at < data.elements(); ++at) {
        const int64_t mark = at / data.columns * marks_per_row + at % data.columns;
        // A mask of bytes multiplies, and one of bits selects.
        const double kept = !has_bits                                          ? x[at] * marks[mark]
                            : (*marks.bytes_at(mark / 8) >> mark % 8 & 1) != 0 ? x[at]
                                                                               : 0;
        result.set(at, kept * scale);
    }
}

void concat(DType dtype, Site site) { require_dtype("Concat", dtype, site); }

void sort(const Local& dst, const Local& scores, const Local& indices, bool sorts_all, const Room& room,
          int32_t repeats, Site site) {
    const int64_t count = scores_in(repeats);
    const int64_t record_elements = divide_up(kSortRecordBytes, dst.element_bytes);
    Call call("Sort", scores.dtype, count, site);
    check_sort_repeats(call, repeats);
    const Operand& records = call.result(dst, {count * record_elements}, "dst");
    const Operand& x = call.source(scores, {count}, "concat");
    const Operand& labels = call.source(indices, {count}, "index");
    // Sort never asks for its temporary's length, so SetSize takes no room from it.
    Room whole = room;
    if (is_buffer(room.tensor.buffer)) {
        const Buffer& buffer = buffer_at(room.tensor.buffer);
        whole.tensor.bytes = buffer.address + buffer.bytes - room.tensor.address;
    }
    if (sorts_all && repeats > 1) call.temporary(whole, exactly(count * kSortRecordBytes));
    if (!call.start()) return;

    // NaN counts as the largest, which keeps the order total.
    std::vector<std::pair<double, int64_t>> order(count);
    for (int64_t at = 0; at < count; ++at) order[at] = {std::isnan(x[at]) ? -HUGE_VAL : -x[at], at};
    const int64_t group = sorts_all ? count : kScoresPerRepeat;
    for (int64_t first = 0; first < count; first += group)
        std::sort(order.begin() + first, order.begin() + first + group);
    for (int64_t at = 0; at < count; ++at) {
        uint8_t* record = records.bytes_at(at * record_elements);
        std::memset(record, 0, kSortRecordBytes);
        std::memcpy(record, x.bytes_at(order[at].second), scores.element_bytes);
        std::memcpy(record + kIndexOffsetBytes, labels.bytes_at(order[at].second), indices.element_bytes);
    }
}

void extract(const Local& scores, const Local& indices, const Local& sorted, int32_t repeats, Site site) {
    const int64_t count = scores_in(repeats);
    const int64_t record_elements = divide_up(kSortRecordBytes, sorted.element_bytes);
    Call call("Extract", sorted.dtype, count * record_elements, site);
    check_sort_repeats(call, repeats);
    const Operand& values = call.result(scores, {count}, "dstValue");
    const Operand& labels = call.result(indices, {count}, "dstIndex");
    const Operand& records = call.source(sorted, {count * record_elements}, "sorted");
    if (!call.start()) return;

    for (int64_t at = 0; at < count; ++at) {
        const uint8_t* record = records.bytes_at(at * record_elements);
        std::memcpy(values.bytes_at(at), record, scores.element_bytes);
        std::memcpy(labels.bytes_at(at), record + kIndexOffsetBytes, indices.element_bytes);
    }
}

}  // namespace tilecalc::library
