// The high-level reductions, CumSum and the norms. They add in double, so they are at least as exact as the device.
#include <cmath>

#include "kernel/library/call.h"
#include "tilecalc/kernel/library/norms.h"
#include "tilecalc/kernel/library/reductions.h"

namespace tilecalc::library {
namespace {

// Of `count` elements, `step` apart. A NaN among them gives NaN.
double reduced(Reduction kind, const Operand& x, int64_t first, int64_t count, int64_t step = 1) {
    double total = x[first];
    for (int64_t index = 1; index < count; ++index) {
        const double next = x[first + index * step];
        if (kind == Reduction::Product) {
            total *= next;
        } else if (kind == Reduction::Sum || kind == Reduction::Mean) {
            total += next;
        } else if (std::isnan(next) || (kind == Reduction::Max ? next > total : next < total)) {
            total = next;
        }
    }
    return total;
}

// Sums wrap.
int64_t reduced_integers(Reduction kind, const Operand& x, bool is_unsigned, int64_t first, int64_t count,
                         int64_t step) {
    int64_t total = x.integer(first);
    for (int64_t index = 1; index < count; ++index) {
        const int64_t next = x.integer(first + index * step);
        const bool is_larger = is_unsigned ? static_cast<uint64_t>(next) > static_cast<uint64_t>(total) : next > total;
        if (kind == Reduction::Sum) {
            total = static_cast<int64_t>(static_cast<uint64_t>(total) + next);
        } else if (is_larger == (kind == Reduction::Max)) {
            total = next;
        }
    }
    return total;
}

// A norm's tiling is all that tells it the shape.
void check_norm_rows(Call& call, const Matrix& padded, int64_t columns, int64_t elements_per_pass) {
    if (columns == 0 || columns > padded.columns || elements_per_pass == 0) {
        call.refuse(text(call.instruction().name(), "'s tiling is empty, or its originalHLength is above its hLength."),
                    "Fill it with the host's tiling function, and give that function at least the minimum temporary.");
    }
    call.require_whole_blocks(padded, "the source");
}

void require_zero_padding(const Operand& x, int64_t start, int64_t stop, Site site) {
    for (int64_t at = start; at < stop; ++at) {
        if (x[at] == 0) continue;
        return report_broken_rule(site,
                                  "LayerNorm needs zeros in the padding of each row of inputX, and finds other values.",
                                  "Load the rows with DataCopyPad, with a rightPadding and a paddingValue of 0.");
    }
}

}  // namespace

void reduce_axis(const char* name, Reduction kind, const Local& dst, const Local& src, bool reuses_source,
                 const Room& room, const ReducedShape& shape, Site site) {
    const Matrix matrix{capped(shape.rows), capped(shape.columns), src.element_bytes};
    const int64_t stride = rule(name, site).is("rows_have_no_gaps")
                               ? matrix.columns
                               : round_up(matrix.columns, std::max<int64_t>(matrix.block_lanes(), 1));
    const bool by_row = shape.reduces_last_axis;
    Call call(name, src.dtype, matrix.elements(), site);
    if (!shape.rows_are_padded && stride != matrix.columns && matrix.rows > 1) {
        call.refuse(text(name, " needs each row padded to whole blocks on this chip, but srcInnerPad is false."),
                    text("Pad each row to ", stride, " elements, and pass true."));
    }
    const int64_t results = by_row ? matrix.rows : matrix.columns;
    const Operand& result = call.result(dst, {results}, "dst");
    const Operand& x = call.source(src, {matrix.columns, matrix.rows, stride}, "src");
    const TemporaryBytes size = reduce_temporary(fold_of(name), matrix, by_row, reuses_source);
    call.temporary(room, size);
    if (size.most < reduce_temporary(fold_of(name), matrix, by_row, false).most) call.spoils(x);
    if (!call.start()) return;

    const int64_t count = by_row ? matrix.columns : matrix.rows;
    for (int64_t at = 0; at < results; ++at) {
        if (!is_floating(src.dtype)) {
            result.set_integer(at, reduced_integers(kind, x, src.dtype == DType::UInt64, by_row ? at * stride : at,
                                                    count, by_row ? 1 : stride));
            continue;
        }
        const double total = by_row ? reduced(kind, x, at * stride, count) : reduced(kind, x, at, count, stride);
        result.set(at, kind == Reduction::Mean ? total / static_cast<double>(count) : total);
    }
}

void reduce_rows(Reduction kind, const Local& dst, const Local& src, DType sums_in, const Room& room,
                 const AscendC::SumParams& shape, Site site) {
    const bool is_mean = kind == Reduction::Mean;
    const char* name = is_mean ? "Mean" : "Sum";
    const Matrix padded{capped(shape.outter), capped(shape.inner), src.element_bytes};
    const int64_t count = shape.n;
    Call call(name, src.dtype, padded.elements(), site);
    if (count == 0 || count > padded.columns) {
        call.refuse(
            text(name, " is told that a row has ", counted(count, "element"), " in a length of ", padded.columns, "."),
            "Pass {outter, inner, n} with 0 < n <= inner.");
    }
    call.require_whole_blocks(padded, "src");
    const Operand& result = call.result(dst, {padded.rows}, "dst");
    const Operand& x = call.source(src, {count, padded.rows, padded.columns}, "src");
    const int64_t sum_bytes = sums_in == DType::Float ? kFloatBytes : src.element_bytes;
    const TemporaryBytes size =
        is_mean ? mean_temporary(count, src.element_bytes, sum_bytes) : sum_temporary(count, src.element_bytes);
    if (size.needed > 0) call.temporary(room, size);
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const double sum = rounded_to(sums_in, static_cast<float>(reduced(kind, x, row * padded.columns, count)));
        result.set(row, is_mean ? sum / static_cast<double>(count) : sum);
    }
}

void cumulative_sum(const Local& dst, const Local& last_row, const Local& src, const Room& room,
                    const AscendC::CumSumInfo& shape, const AscendC::CumSumConfig& config, Site site) {
    const Matrix matrix{capped(shape.outter), capped(shape.inner), src.element_bytes};
    Call call("CumSum", src.dtype, matrix.elements(), site);
    call.require_whole_blocks(matrix, "src");
    const Operand& result = call.result(dst, {matrix.elements()}, "dst");
    const Operand& x = call.source(src, {matrix.elements()}, "src");
    const Operand* last = config.outputLastRow ? &call.result(last_row, {matrix.columns}, "lastRow") : nullptr;
    call.temporary(room, cumulative_sum_temporary(matrix, config.isLastAxis));
    if (!call.start()) return;

    const int64_t lines = config.isLastAxis ? matrix.rows : matrix.columns;
    const int64_t line_step = config.isLastAxis ? matrix.columns : 1;
    const int64_t step = config.isLastAxis ? 1 : matrix.columns;
    for (int64_t line = 0; line < lines; ++line) {
        double sum = 0;
        for (int64_t index = 0; index < matrix.elements() / lines; ++index) {
            const int64_t at = line * line_step + index * step;
            sum += x[at];
            result.set(at, sum);
        }
    }
    for (int64_t column = 0; last != nullptr && column < matrix.columns; ++column) {
        last->set(column, result[matrix.elements() - matrix.columns + column]);
    }
}

void layer_norm(const LayerNormTensors& tensors, double epsilon, bool reuses_source, const Room& room,
                const LayerNormTiling& tiling, Site site) {
    const Matrix padded{capped(capped(tiling.bLength) * tiling.sLength), capped(tiling.hLength),
                        tensors.src.element_bytes};
    const int64_t columns = tiling.originalHLength;
    Call call("LayerNorm", tensors.src.dtype, padded.elements(), site);
    check_norm_rows(call, padded, columns, tiling.oneTmpSize);
    const Operand& result = call.result(tensors.dst, {padded.elements()}, "output");
    const Operand& means = call.result(tensors.mean, {padded.rows}, "outputMean");
    const Operand& variances = call.result(tensors.variance, {padded.rows}, "outputVariance");
    const Operand& x = call.source(tensors.src, {padded.elements()}, "inputX");
    const Operand& gamma = call.source(tensors.gamma, {padded.columns}, "gamma");
    const Operand& beta = call.source(tensors.beta, {padded.columns}, "beta");
    const int64_t copies = layer_norm_copies(padded, reuses_source);
    call.temporary(room, exactly(kFloatBytes * (tiling.firstTmpStartPos + copies * tiling.oneTmpSize)));
    if (copies < layer_norm_copies(padded, false)) call.spoils(x);
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const int64_t first = row * padded.columns;
        require_zero_padding(x, first + columns, first + padded.columns, site);
        const double mean = reduced(Reduction::Sum, x, first, columns) * tiling.lastDimValueBack;
        double squares = 0;
        for (int64_t at = first; at < first + columns; ++at) squares += (x[at] - mean) * (x[at] - mean);
        const double variance = squares * tiling.lastDimValueBack;
        const double deviation = std::sqrt(variance + epsilon);
        for (int64_t column = 0; column < padded.columns; ++column) {
            result.set(first + column, (x[first + column] - mean) / deviation * gamma[column] + beta[column]);
        }
        means.set(row, mean);
        variances.set(row, variance);
    }
}

void rms_norm(const Local& dst, const Local& src, const Local& gamma, double epsilon, bool is_basic_block,
              const Room& room, const RmsNormTiling& tiling, Site site) {
    const Matrix padded{capped(capped(tiling.bLength) * tiling.sLength), capped(tiling.hLength), src.element_bytes};
    const int64_t columns = tiling.originalHLength;
    Call call("RmsNorm", src.dtype, padded.elements(), site);
    check_norm_rows(call, padded, columns, tiling.mainBsLength);
    if (is_basic_block) call.require_basic_block(padded);
    const Operand& result = call.result(dst, {padded.elements()}, "dst");
    const Operand& x = call.source(src, {padded.elements()}, "src");
    const Operand& scales = call.source(gamma, {padded.columns}, "gamma");
    call.temporary(room, exactly(rms_norm_bytes(padded, capped(tiling.mainBsLength))));
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const int64_t first = row * padded.columns;
        double squares = 0;
        for (int64_t at = first; at < first + columns; ++at) squares += x[at] * x[at];
        const double root = std::sqrt(squares * tiling.reciprocalOfHLength + epsilon);
        for (int64_t column = 0; column < padded.columns; ++column)
            result.set(first + column, x[first + column] / root * scales[column]);
    }
}

}  // namespace tilecalc::library
