#include "tilecalc/kernel/library/quantisation.h"

#include "kernel/library/call.h"
#include "kernel/vector/lanes.h"

namespace tilecalc::library {

void quantise(const Local& dst, const Local& src, const Source& scale, const Source& offset, QuantCounts counts,
              const AscendC::AscendQuantConfig& config, const Room& room, Site site) {
    const int64_t count = config.calcCount != 0 ? config.calcCount : counts.elements;
    const int64_t columns = scale.is_scalar ? count : config.scaleCount != 0 ? config.scaleCount : counts.scales;
    Call call("AscendQuant", src.dtype, count, site);
    if (count == 0) return report_zero_count("AscendQuant", site);
    if (count * src.element_bytes % block_bytes() != 0) {
        report_broken_rule(site, "AscendQuant's source is not a whole number of blocks.",
                           "Round the count up to whole blocks, and size the buffers for that.");
    }
    if (columns == 0 || count % columns != 0) {
        return call.refuse(
            text("AscendQuant cannot spread ", counted(columns, "scale"), " over ", counted(count, "element"), "."),
            "Make the count a multiple of the number of scales.");
    }
    if (count > columns) call.require_whole_blocks({count / columns, columns, dst.element_bytes}, "dst");
    const Operand& x = call.source(src, {count}, "src");
    const Operand& result = call.result(dst, {count}, "dst");
    const Operand* scales = scale.is_tensor ? &call.source(scale.tensor, {columns}, "scale") : nullptr;
    const Operand* offsets = offset.is_tensor ? &call.source(offset.tensor, {columns}, "offset") : nullptr;
    call.temporary(room, quantise_temporary(count));
    if (!call.start()) return;

    for (int64_t at = 0; at < count; ++at) {
        const Half factor = scales != nullptr ? (*scales)[at % columns] : scale.scalar;
        const Half shift = offsets != nullptr ? (*offsets)[at % columns] : offset.scalar;
        const float value = Half(x[at]) * factor + shift;
        store_floats(DType::Int8, &value, result.bytes_at(at), 1);
    }
}

void dequantise(const Local& dst, const Local& src, const Source& scale, DType scale_dtype,
                AscendC::DequantParams shape, AscendC::DeQuantMode mode, const Room& room, Site site) {
    const int64_t lanes = divide_up(block_bytes(), dst.element_bytes);
    const bool folds_row = mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && shape.calCount > 0;
    if (folds_row && shape.calCount % lanes == 0 && shape.n % shape.calCount == 0) {
        shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
    }
    const Matrix padded{capped(shape.m), capped(shape.n), src.element_bytes};
    const int64_t columns = shape.calCount;
    const int64_t result_stride = round_up(padded.columns, lanes);
    Call call("AscendDequant", dst.dtype, padded.elements(), site);
    if (!require_dtype("AscendDequant", scale_dtype, site, text("scales.", dst.dtype).c_str())) return;
    if (columns > padded.columns) {
        return call.refuse(
            text("AscendDequant is told to take ", counted(columns, "element"), " from rows of ", padded.columns, "."),
            "Pass {m, n, calCount} with calCount <= n.");
    }
    call.require_whole_blocks(padded, "src");
    const Operand& result = call.result(dst, {columns, padded.rows, result_stride}, "dst");
    const Operand& x = call.source(src, {columns, padded.rows, padded.columns}, "src");
    const Operand* scales = scale.is_tensor ? &call.source(scale.tensor, {columns}, "deqScale") : nullptr;
    call.temporary(room, dequantise_temporary(padded));
    if (!call.start()) return;

    for (int64_t column = 0; column < columns; ++column) {
        const double factor = scales == nullptr              ? scale.scalar
                              : scale_dtype == DType::UInt64 ? element<float>(scales->bytes_at(column), 0)
                                                             : (*scales)[column];
        for (int64_t row = 0; row < padded.rows; ++row) {
            result.set(row * result_stride + column, static_cast<float>(x[row * padded.columns + column]) * factor);
        }
    }
}

}  // namespace tilecalc::library
