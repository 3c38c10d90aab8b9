// SelectWithBytesMask and DropOut.
#include "tilecalc/kernel/library/filters.h"

#include "kernel/library/call.h"

namespace tilecalc::library {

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

}  // namespace tilecalc::library
