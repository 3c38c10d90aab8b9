// SoftMax and its relatives. A row's padding takes no part in its maximum or sum, but gets a result like the rest.
#include "tilecalc/kernel/library/softmax.h"

#include <cmath>
#include <cstring>

#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "shared/one_pass_temporaries.h"

namespace tilecalc::library {
namespace {

struct Rows {
    // Its columns include the padding.
    Matrix padded;
    int64_t columns;
    // From the tiling, or -1 where the call works it out from its room.
    int64_t rows_per_pass;
    bool is_basic_block;

    int64_t count() const { return padded.rows; }
    int64_t first(int64_t row) const { return row * padded.columns; }
};

int64_t leading_product(const uint32_t* dims, int rank) {
    int64_t product = 1;
    for (int axis = 0; axis + 1 < rank; ++axis) product = capped(product * dims[axis]);
    return product;
}

AscendC::SoftMaxShapeInfo shape_of(const SoftmaxRows& given) {
    AscendC::SoftMaxShapeInfo shape = given.shape;
    const AscendC::ShapeInfo& own = given.source_shape;
    if ((shape.srcM == 0 || shape.srcK == 0) && own.shapeDim > 0 && own.originalShapeDim > 0) {
        shape = {static_cast<uint32_t>(leading_product(own.shape, own.shapeDim)), own.shape[own.shapeDim - 1],
                 static_cast<uint32_t>(leading_product(own.originalShape, own.originalShapeDim)),
                 own.originalShape[own.originalShapeDim - 1]};
    }
    if (given.config.oriSrcM != 0 && given.config.oriSrcK != 0) {
        shape.oriSrcM = given.config.oriSrcM;
        shape.oriSrcK = given.config.oriSrcK;
    }
    return shape;
}

Rows rows_of(const SoftmaxRows& given, const Local& src, Site site) {
    if (given.is_nz) not_modelled(site, "A softmax call on data in the NZ format");
    const AscendC::SoftMaxShapeInfo shape = shape_of(given);
    const bool fits_tiling = shape.srcM == given.tiled_rows && shape.srcK == given.tiled_columns;
    return {{capped(shape.oriSrcM), capped(shape.srcK), src.element_bytes},
            shape.oriSrcK,
            fits_tiling ? capped(given.rows_per_pass) : -1,
            given.is_basic_block};
}

// `row_bytes` is the temporary that the call takes for each row, and `stated_row_bytes` what the host asks for.
// `whole` takes their place on a chip where the call makes one pass.
void check_rows(Call& call, const Rows& rows, const Room& room, int64_t row_bytes, int64_t stated_row_bytes,
                const TemporaryBytes& whole) {
    const char* name = call.instruction().name();
    if (rows.columns == 0 || rows.columns > rows.padded.columns) {
        call.refuse(text(name, " is told that a row has ", counted(rows.columns, "element"), " in a length of ",
                         rows.padded.columns, "."),
                    "Pass a SoftMaxShapeInfo of {srcM, srcK, oriSrcM, oriSrcK} with 0 < oriSrcK <= srcK.");
    } else if (rows.rows_per_pass == 0 && !call.takes_one_pass()) {
        call.refuse(text(name, "'s tiling takes 0 rows in each pass, so the call computes nothing."),
                    text("Give the host's tiling function a workspace of at least ", stated_row_bytes, " B."));
    }
    call.require_whole_blocks(rows.padded, "src");
    if (rows.is_basic_block) call.require_basic_block(rows.padded);
    // It uses no more than the stated minimum.
    if (call.takes_one_pass()) return call.temporary(room, {whole.needed, whole.least, whole.least});
    const bool is_tiled = rows.rows_per_pass > 0;
    const int64_t needed = row_bytes * (is_tiled ? std::min(rows.rows_per_pass, rows.count()) : 1);
    // The tiling fixes the layout, so the call runs on into the UB's last bytes, which only matmul's messages use.
    const int64_t spare = is_tiled && !room.given ? limits().physical_ub_bytes - limits().temporary_end : 0;
    const int64_t least = row_bytes > 0 ? std::max(needed, stated_row_bytes) : 0;
    call.temporary(room, {needed - spare, least, is_tiled ? needed : row_bytes * rows.count()});
}

// A value for each row, repeated to fill a block unless `single`.
class PerRow {
public:
    PerRow() = default;
    PerRow(Call& call, const Local& tensor, const Rows& rows, const char* role, bool is_result, bool single = false)
        : lanes_(single ? 1 : block_bytes() / tensor.element_bytes),
          values_(is_result ? &call.result(tensor, {rows.count() * lanes_}, role)
                            : &call.source(tensor, {rows.count() * lanes_}, role)) {}

    double at(int64_t row, int64_t column = 0) const { return (*values_)[row * lanes_ + column % lanes_]; }
    void set(int64_t row, double value) const {
        if (values_ != nullptr) values_->fill(row * lanes_, lanes_, value);
    }

private:
    int64_t lanes_ = 0;
    const Operand* values_ = nullptr;
};

void check_stats(Call& call, const RowStats& stats, const Local& src) {
    if (stats.sum.dtype == src.dtype || stats.sum.dtype == DType::Float) return;
    call.refuse(text(call.instruction().name(), " cannot keep ", stats.sum.dtype, " sums of ", src.dtype, " data."),
                "Give the sums and maxima the data's dtype, or float32.");
}

double row_max(const Operand& x, const Rows& rows, int64_t row, double from = -HUGE_VAL) {
    for (int64_t column = 0; column < rows.columns; ++column) from = std::max(from, x[rows.first(row) + column]);
    return from;
}

// Puts exp(x - max) of a padded row in `powers`, and gives their sum without the padding.
double exponentiate(const Operand& x, const Rows& rows, int64_t row, double max, std::vector<double>& powers) {
    powers.resize(rows.padded.columns);
    double sum = 0;
    for (int64_t column = 0; column < rows.padded.columns; ++column) {
        // In float32, as on the device, a very small power is 0.
        powers[column] = std::exp(static_cast<float>(x[rows.first(row) + column] - max));
        if (column < rows.columns) sum += powers[column];
    }
    return sum;
}

}  // namespace

void softmax(const char* name, const Local& dst, const RowStats* stats, const Local& src, const Room& room,
             const SoftmaxRows& given, Site site) {
    const Rows rows = rows_of(given, src, site);
    Call call(name, src.dtype, rows.padded.elements(), site);
    const Operand& result = call.result(dst, {rows.padded.elements()}, "dst");
    const Operand& x = call.source(src, {rows.padded.elements()}, "src");
    PerRow sums;
    PerRow maxima;
    if (stats != nullptr) {
        check_stats(call, *stats, src);
        sums = PerRow(call, stats->sum, rows, "sum", true);
        maxima = PerRow(call, stats->max, rows, "max", true);
    }
    const int64_t stated = softmax_row_bytes(rows.padded);
    check_rows(call, rows, room, rows.padded.is_narrow() ? stated : stated - rows.padded.row_bytes(), stated,
               one_pass_softmax(rows.padded, rows.padded.block_lanes()));
    if (!call.start()) return;

    const bool takes_logarithm = std::strcmp(name, "LogSoftMax") == 0;
    std::vector<double> powers;
    for (int64_t row = 0; row < rows.count(); ++row) {
        const double max = row_max(x, rows, row);
        const double sum = exponentiate(x, rows, row, max, powers);
        for (int64_t column = 0; column < rows.padded.columns; ++column) {
            const double share = powers[column] / sum;
            result.set(rows.first(row) + column, takes_logarithm ? std::log10(share) : share);
        }
        sums.set(row, sum);
        maxima.set(row, max);
    }
}

void simple_softmax(const Local& dst, const RowStats& stats, const Local& src, const Room& room,
                    const SoftmaxRows& given, Site site) {
    const Rows rows = rows_of(given, src, site);
    Call call("SimpleSoftMax", src.dtype, rows.padded.elements(), site);
    const Operand& result = call.result(dst, {rows.padded.elements()}, "dst");
    const Operand& x = call.source(src, {rows.padded.elements()}, "src");
    check_stats(call, stats, src);
    const PerRow sums(call, stats.sum, rows, "inSum", false);
    const PerRow maxima(call, stats.max, rows, "inMax", false);
    const int64_t stated = softmax_row_bytes(rows.padded);
    check_rows(call, rows, room, rows.padded.is_narrow() ? stated - kFloatBytes * kSoftmaxScratchFloats : 0, stated,
               {});
    if (!call.start()) return;

    for (int64_t row = 0; row < rows.count(); ++row) {
        for (int64_t column = 0; column < rows.padded.columns; ++column) {
            const int64_t at = rows.first(row) + column;
            result.set(at, std::exp(x[at] - maxima.at(row, column)) / sums.at(row, column));
        }
    }
}

void softmax_grad(const char* name, const Local& dst, const Local& grad, const Local& src, bool only_sums,
                  const Room& room, const SoftmaxRows& given, Site site) {
    const Rows rows = rows_of(given, src, site);
    Call call(name, src.dtype, rows.padded.elements(), site);
    const int64_t result_columns = only_sums ? rows.padded.block_lanes() : rows.padded.columns;
    const Operand& result = call.result(dst, {rows.count() * result_columns}, "dst");
    const Operand& dy = call.source(grad, {rows.padded.elements()}, "grad");
    const Operand& y = call.source(src, {rows.padded.elements()}, "src");
    const int64_t row_bytes = softmax_grad_row_bytes(rows.padded, only_sums);
    check_rows(call, rows, room, row_bytes, row_bytes, one_pass_softmax_grad(rows.count(), only_sums));
    if (!call.start()) return;

    for (int64_t row = 0; row < rows.count(); ++row) {
        const int64_t first = rows.first(row);
        double sum = 0;
        for (int64_t at = first; at < first + rows.columns; ++at) sum += dy[at] * y[at];
        for (int64_t column = 0; column < result_columns; ++column) {
            result.set(row * result_columns + column, only_sums ? sum : (dy[first + column] - sum) * y[first + column]);
        }
    }
}

void softmax_flash(const Local& dst, const RowStats& stats, const Local& src, const Local& exp_max,
                   const RowStats* earlier, const Room& room, const SoftmaxRows& given, Site site, bool divides) {
    const Rows rows = rows_of(given, src, site);
    Call call(divides ? "SoftmaxFlash" : "SoftmaxFlashV2", src.dtype, rows.padded.elements(), site);
    const Operand& result = call.result(dst, {rows.padded.elements()}, "dst");
    const Operand& x = call.source(src, {rows.padded.elements()}, "src");
    check_stats(call, stats, src);
    const bool single = given.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
    const PerRow sums(call, stats.sum, rows, "expSum", true, single);
    const PerRow maxima(call, stats.max, rows, "max", true, single);
    PerRow scales;
    PerRow earlier_sums;
    PerRow earlier_maxima;
    if (earlier != nullptr) {
        scales = PerRow(call, exp_max, rows, "expMax", true, single);
        earlier_sums = PerRow(call, earlier->sum, rows, "inExpSum", false, single);
        earlier_maxima = PerRow(call, earlier->max, rows, "inMax", false, single);
    }
    const int64_t lanes = block_bytes() / stats.sum.element_bytes;
    const int64_t row_bytes = flash_row_bytes(rows.padded.columns, src.element_bytes, lanes);
    // The host sizes a basic block without the second copy of each row's maximum.
    const int64_t lean_bytes = row_bytes - (rows.padded.is_narrow() ? kFloatBytes * lanes : 0);
    const TemporaryBytes whole =
        earlier == nullptr ? one_pass_flash(rows.padded, lanes, rows.is_basic_block && !divides)
        : divides          ? stated_only(rows.padded.elements() + rows.count() * rows.padded.block_lanes())
                           : one_pass_flash_update(rows.padded, stats.sum.element_bytes);
    check_rows(call, rows, room, lean_bytes, lean_bytes, whole);
    if (!call.start()) return;

    std::vector<double> powers;
    for (int64_t row = 0; row < rows.count(); ++row) {
        const double max = earlier != nullptr ? row_max(x, rows, row, earlier_maxima.at(row)) : row_max(x, rows, row);
        double sum = exponentiate(x, rows, row, max, powers);
        if (earlier != nullptr) {
            const double scale = std::exp(earlier_maxima.at(row) - max);
            sum += scale * earlier_sums.at(row);
            scales.set(row, divides ? scale * earlier_sums.at(row) / sum : scale);
        }
        for (int64_t column = 0; column < rows.padded.columns; ++column)
            result.set(rows.first(row) + column, divides ? powers[column] / sum : powers[column]);
        sums.set(row, sum);
        maxima.set(row, max);
    }
}

bool adjust_softmax(const Local& results, const Local& maxima, uint32_t from_bits, double to, bool dense_maxima,
                    const SoftmaxRows& given, Site site) {
    const Rows rows = rows_of(given, results, site);
    Call call("AdjustSoftMaxRes", results.dtype, rows.count(), site);
    require_dtype("AdjustSoftMaxRes", maxima.dtype, site);
    call.instruction().waits_for_result = true;
    const int64_t step = dense_maxima ? 1 : block_bytes() / maxima.element_bytes;
    const Operand& result = call.result(results, {rows.padded.elements()}, "softMaxRes");
    const Operand& tops = call.source(maxima, {1, rows.count(), step}, "max");
    if (!call.start()) return !holds_values() && make_up_count(1) != 0;

    bool adjusted = false;
    for (int64_t row = 0; row < rows.count(); ++row) {
        if (std::memcmp(tops.bytes_at(row * step), &from_bits, maxima.element_bytes) != 0) continue;
        result.fill(rows.first(row), rows.padded.columns, to);
        adjusted = true;
    }
    return adjusted;
}

}  // namespace tilecalc::library
