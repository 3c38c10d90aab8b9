// The norms, their gradients, and Welford's method. They add in double, so they are at least as exact as the device.
#include "tilecalc/kernel/library/statistics.h"

#include <cmath>

#include "kernel/library/call.h"
#include "shared/estimated_temporaries.h"
#include "shared/one_pass_temporaries.h"

namespace tilecalc::library {
namespace {

struct MeanAndVariance {
    double mean;
    double variance;

    double rstd(double epsilon) const { return 1 / std::sqrt(variance + epsilon); }
};

template <typename ValueAt>
MeanAndVariance moments_of(int64_t count, ValueAt value_at) {
    double sum = 0;
    double squares = 0;
    for (int64_t at = 0; at < count; ++at) sum += value_at(at);
    const double mean = sum / static_cast<double>(count);
    for (int64_t at = 0; at < count; ++at) squares += (value_at(at) - mean) * (value_at(at) - mean);
    return {mean, squares / static_cast<double>(count)};
}

// Either may be null.
struct Affine {
    const Operand* gamma;
    const Operand* beta;

    double operator()(double value, int64_t at) const {
        return value * (gamma != nullptr ? (*gamma)[at] : 1) + (beta != nullptr ? (*beta)[at] : 0);
    }
};

Affine affine_of(Call& call, const LayerNormTensors& tensors, int64_t length, bool has_gamma = true,
                 bool has_beta = true) {
    return {has_gamma ? &call.source(tensors.gamma, {length}, "gamma") : nullptr,
            has_beta ? &call.source(tensors.beta, {length}, "beta") : nullptr};
}

// The host's function has planned passes of `pass_floats`, and gives 0 if its room was too small.
TemporaryBytes planned_room(Call& call, int64_t pass_floats) {
    if (pass_floats == 0) {
        call.refuse(text(call.instruction().name(), "'s tiling is empty."),
                    "Fill it with the host's tiling function, and give that function at least the minimum temporary.");
    }
    return exactly(kFloatBytes * pass_floats);
}

void require_row_length(Call& call, const Matrix& padded, int64_t columns) {
    if (columns > padded.columns || (columns == 0 && padded.columns > 0)) {
        call.refuse(text(call.instruction().name(), " is told that a row has ", counted(columns, "element"),
                         " in a length of ", padded.columns, "."),
                    "Give a row's own length, above 0, and its length with padding.");
    }
    call.require_whole_blocks(padded, "the source");
}

void reuse_source(Call& call, const Operand& source, const Local& tensor, bool reuses_source) {
    if (!reuses_source) return;
    if (tensor.dtype == DType::Float) return call.spoils(source);
    report_broken_rule(call.instruction().site(), "This call takes isReuseSource only for float32.", "Pass false.");
}

Matrix rows_in(uint32_t batches, uint32_t rows, uint32_t columns, const Local& src) {
    return {capped(capped(batches) * rows), capped(columns), src.element_bytes};
}

// LayerNorm of [A, R] and Normalize. Only the second is given `variance`, and `tensors.mean` is then a source.
void normalise_rows(Call& call, const LayerNormTensors& tensors, const Local* variance, double epsilon,
                    const Room& room, const TemporaryBytes& size, const AscendC::LayerNormPara& shape,
                    const AscendC::LayerNormConfig& config) {
    const char* name = call.instruction().name();
    const Matrix padded = rows_in(1, shape.aLength, shape.rLengthWithPadding, tensors.src);
    const int64_t columns = capped(shape.rLength);
    require_row_length(call, padded, columns);
    if ((config.isOnlyOutput || !config.isOutputRstd) && !call.facts().has("optional_rstd")) {
        call.refuse(text("On this chip ", name, " always gives rstd."), "Leave that part of its config as it is.");
    }
    if (tensors.gamma.dtype != tensors.src.dtype && tensors.gamma.dtype != DType::Float) {
        call.refuse(text(name, " cannot scale ", tensors.src.dtype, " by ", tensors.gamma.dtype, "."),
                    "Give gamma and beta the source's dtype, or float32.");
    }
    const Region rows{columns, padded.rows, padded.columns};
    const Operand& result = call.result(tensors.dst, rows, "output");
    const Region per_row{config.isOnlyOutput ? 0 : padded.rows};
    const Operand& rstds = call.result(tensors.variance, per_row, "outputRstd");
    const Operand& means = variance != nullptr ? call.source(tensors.mean, {padded.rows}, "inputMean")
                                               : call.result(tensors.mean, per_row, "outputMean");
    const Operand* variances = variance != nullptr ? &call.source(*variance, {padded.rows}, "inputVariance") : nullptr;
    const Operand& x = call.source(tensors.src, rows, "inputX");
    const Affine affine = affine_of(call, tensors, columns, !config.isNoGamma, !config.isNoBeta);
    call.temporary(room, size);
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const int64_t first = row * padded.columns;
        const MeanAndVariance own = variances != nullptr
                                        ? MeanAndVariance{means[row], (*variances)[row]}
                                        : moments_of(columns, [&](int64_t at) { return x[first + at]; });
        const double rstd = own.rstd(epsilon);
        for (int64_t at = 0; at < columns; ++at) result.set(first + at, affine((x[first + at] - own.mean) * rstd, at));
        if (config.isOnlyOutput) continue;
        rstds.set(row, config.isOutputRstd ? rstd : own.variance);
        if (variances == nullptr) means.set(row, own.mean);
    }
}

// The operands that DeepNorm, GroupNorm and BatchNorm share.
struct NormOperands {
    NormOperands(Call& call, const LayerNormTensors& tensors, int64_t elements, int64_t groups, int64_t scales)
        : result(call.result(tensors.dst, {elements}, "output")),
          means(call.result(tensors.mean, {groups}, "outputMean")),
          variances(call.result(tensors.variance, {groups}, "outputVariance")),
          x(call.source(tensors.src, {elements}, "inputX")),
          affine(affine_of(call, tensors, scales)) {}

    const MeanAndVariance& keep(int64_t group, const MeanAndVariance& own) const {
        means.set(group, own.mean);
        variances.set(group, own.variance);
        return own;
    }

    const Operand& result;
    const Operand& means;
    const Operand& variances;
    const Operand& x;
    Affine affine;
};

}  // namespace

void layer_norm_rstd(const LayerNormTensors& tensors, double epsilon, const Room& room,
                     const AscendC::LayerNormPara& shape, const AscendC::LayerNormConfig& config,
                     const LayerNormSeparateTiling& tiling, Site site) {
    Call call("LayerNorm<rstd>", tensors.src.dtype, capped(shape.aLength) * capped(shape.rLength), site);
    const TemporaryBytes size = planned_room(call, tiling.oneTmpSize);
    if (tiling.oneTmpSize != 0 && shape.aLength > tiling.aLength) {
        call.refuse(text("LayerNorm is given ", counted(int64_t{shape.aLength}, "row"),
                         ", but its tiling is for at most ", int64_t{tiling.aLength}, "."),
                    "Give the host's tiling function the largest number of rows that one call takes.");
    }
    normalise_rows(call, tensors, nullptr, epsilon, room, size, shape, config);
}

void normalize(const LayerNormTensors& tensors, const Local& variance, double epsilon, const Room& room,
               const AscendC::NormalizePara& shape, const AscendC::NormalizeConfig& config, Site site) {
    const Matrix src = rows_in(1, shape.aLength, shape.rLength, tensors.src);
    Call call("Normalize", tensors.src.dtype, src.elements(), site);
    if (config.reducePattern != AscendC::ReducePattern::AR || (config.aLength != -1 && config.aLength != src.rows)) {
        call.refuse("Normalize's config does not fit its parameters.",
                    "Give it the pattern AR, and an aLength of -1 or that of the NormalizePara.");
    }
    normalise_rows(call, tensors, &variance, epsilon, room, row_copies(src),
                   {shape.aLength, shape.rLength, shape.rLengthWithPadding},
                   {config.isNoBeta, config.isNoGamma, config.isOnlyOutput});
}

void deep_norm(const LayerNormTensors& tensors, const Local& gx, double alpha, const NormOptions& options,
               const Room& room, const DeepNormTiling& tiling, Site site) {
    const Matrix padded = rows_in(tiling.bLength, tiling.sLength, tiling.hLength, tensors.src);
    Call call("DeepNorm", tensors.src.dtype, padded.elements(), site);
    const TemporaryBytes size = planned_room(call, tiling.oneTmpSize);
    require_row_length(call, padded, tiling.originalHLength);
    require_range("DeepNorm", "ranges.hLength", padded.columns, site);
    if (options.is_basic_block) call.require_basic_block(padded);
    // With isReuseSrc the result may take the source's place.
    const bool is_in_place = options.reuses_source && tensors.dst.address == tensors.src.address;
    const Operand& result = call.result(tensors.dst, {padded.elements()}, "dst");
    const Operand& means = call.result(tensors.mean, {padded.rows}, "mean");
    const Operand& variances = call.result(tensors.variance, {padded.rows}, "rstd");
    const Operand& x = call.source(tensors.src, {padded.elements()}, is_in_place ? "reusedSrc" : "src");
    const Operand& sublayer = call.source(gx, {padded.elements()}, "gx");
    const Affine affine = affine_of(call, tensors, padded.columns);
    reuse_source(call, x, tensors.src, options.reuses_source);
    call.temporary(room, size);
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const int64_t first = row * padded.columns;
        const auto value_at = [&](int64_t at) { return alpha * x[first + at] + sublayer[first + at]; };
        const MeanAndVariance own = moments_of(tiling.originalHLength, value_at);
        const double rstd = own.rstd(options.epsilon);
        for (int64_t at = 0; at < padded.columns; ++at)
            result.set(first + at, affine((value_at(at) - own.mean) * rstd, at));
        means.set(row, own.mean);
        variances.set(row, own.variance);
    }
}

void group_norm(const LayerNormTensors& tensors, const NormOptions& options, const Room& room,
                const GroupNormTiling& tiling, Site site) {
    const Matrix planes = rows_in(tiling.n, tiling.c, tiling.hw, tensors.src);
    if (planes.row_bytes() % block_bytes() != 0) not_modelled(site, "GroupNorm where H * W is not whole blocks");
    Call call("GroupNorm", tensors.src.dtype, planes.elements(), site);
    const TemporaryBytes size = planned_room(call, tiling.oneTmpSize);
    if (tiling.g == 0 || tiling.c % tiling.g != 0) {
        return call.refuse(text("GroupNorm cannot make ", counted(int64_t{tiling.g}, "group"), " of ",
                                counted(int64_t{tiling.c}, "channel"), "."),
                           "Give the host's tiling function a groupNum that divides C.");
    }
    const int64_t groups = capped(capped(tiling.n) * tiling.g);
    const NormOperands norm(call, tensors, planes.elements(), groups, capped(tiling.c));
    reuse_source(call, norm.x, tensors.src, options.reuses_source);
    call.temporary(room, size);
    if (!call.start()) return;

    const int64_t length = planes.elements() / groups;
    for (int64_t group = 0; group < groups; ++group) {
        const MeanAndVariance own = moments_of(length, [&](int64_t at) { return norm.x[group * length + at]; });
        const double rstd = norm.keep(group, own).rstd(options.epsilon);
        for (int64_t at = group * length; at < (group + 1) * length; ++at) {
            norm.result.set(at, norm.affine((norm.x[at] - own.mean) * rstd, at / planes.columns % tiling.c));
        }
    }
}

void batch_norm(const LayerNormTensors& tensors, const NormOptions& options, const Room& room,
                const BatchNormTiling& tiling, Site site) {
    const Matrix src = rows_in(1, tiling.originalBLength, tiling.meanVarSize, tensors.src);
    Call call("BatchNorm", tensors.src.dtype, src.elements(), site);
    const TemporaryBytes size = planned_room(call, tiling.oneTmpSize);
    call.require_whole_blocks(src, "inputX");
    if (options.is_basic_block) call.require_basic_block(src);
    const NormOperands norm(call, tensors, src.elements(), src.columns, src.rows);
    call.temporary(room, size);
    if (!call.start()) return;

    for (int64_t column = 0; column < src.columns; ++column) {
        const auto value_at = [&](int64_t row) { return norm.x[row * src.columns + column]; };
        const MeanAndVariance own = moments_of(src.rows, value_at);
        const double rstd = norm.keep(column, own).rstd(options.epsilon);
        for (int64_t row = 0; row < src.rows; ++row) {
            norm.result.set(row * src.columns + column, norm.affine((value_at(row) - own.mean) * rstd, row));
        }
    }
}

void layer_norm_grad(const LayerNormGradTensors& tensors, const NormOptions& options, const Room& room,
                     const LayerNormGradTiling& tiling, AscendC::DataFormat format, Site site) {
    const Matrix padded = rows_in(tiling.bLength, tiling.sLength, tiling.hLength, tensors.src);
    const int64_t columns = tiling.originalHLength;
    Call call("LayerNormGrad", tensors.src.dtype, padded.elements(), site);
    const TemporaryBytes size = planned_room(call, tiling.oneCalSize);
    require_row_length(call, padded, columns);
    if (format != AscendC::DataFormat::ND) call.refuse("LayerNormGrad takes only the format ND.", "Pass no shapeInfo.");
    const Operand& dx = call.result(tensors.dx, {padded.elements()}, "outputPdX");
    const Operand& normalised = call.result(tensors.normalised, {padded.elements()}, "resForGamma");
    const Operand& dy = call.source(tensors.dy, {padded.elements()}, "inputDy");
    const Operand& x = call.source(tensors.src, {padded.elements()}, "inputX");
    const Operand& variances = call.source(tensors.moments.variance, {padded.rows}, "inputVariance");
    const Operand& means = call.source(tensors.moments.mean, {padded.rows}, "inputMean");
    const Operand& gamma = call.source(tensors.gamma, {padded.columns}, "inputGamma");
    reuse_source(call, x, tensors.src, options.reuses_source);
    call.temporary(room, call.takes_one_pass() ? one_pass_layer_norm_grad(padded, options.reuses_source) : size);
    if (!call.start()) return;

    const double share = 1 / static_cast<double>(columns);
    for (int64_t row = 0; row < padded.rows; ++row) {
        const int64_t first = row * padded.columns;
        const double rstd = MeanAndVariance{0, variances[row]}.rstd(options.epsilon);
        const auto scaled = [&](int64_t at) { return dy[first + at] * gamma[at]; };
        const auto centred = [&](int64_t at) { return x[first + at] - means[row]; };
        double by_variance = 0;
        double by_mean = 0;
        double drift = 0;
        for (int64_t at = 0; at < columns; ++at) {
            by_variance -= scaled(at) * centred(at) * rstd * rstd * rstd / 2;
            by_mean -= scaled(at) * rstd;
            drift += centred(at);
        }
        by_mean -= 2 * by_variance * share * drift;
        for (int64_t at = 0; at < padded.columns; ++at) {
            dx.set(first + at, scaled(at) * rstd + (2 * by_variance * centred(at) + by_mean) * share);
            normalised.set(first + at, centred(at) * rstd);
        }
    }
}

void layer_norm_grad_beta(const Local& dgamma, const Local& dbeta, const Local& normalised, const Local& dy,
                          bool reuses_source, const Room& room, const LayerNormGradBetaTiling& tiling, Site site) {
    const Matrix padded = rows_in(tiling.bLength, tiling.sLength, tiling.hLength, dy);
    Call call("LayerNormGradBeta", dy.dtype, padded.elements(), site);
    const TemporaryBytes size = planned_room(call, tiling.oneCalSize);
    require_row_length(call, padded, tiling.originalHLength);
    const Operand& by_gamma = call.result(dgamma, {padded.columns}, "outputPdGamma");
    const Operand& by_beta = call.result(dbeta, {padded.columns}, "outputPdBeta");
    const Operand& x = call.source(normalised, {padded.elements()}, "resForGamma");
    const Operand& gradient = call.source(dy, {padded.elements()}, "inputDy");
    reuse_source(call, gradient, dy, reuses_source);
    call.temporary(room, size);
    if (!call.start()) return;

    for (int64_t column = 0; column < padded.columns; ++column) {
        double products = 0;
        double sum = 0;
        for (int64_t at = column; at < padded.elements(); at += padded.columns) {
            products += gradient[at] * x[at];
            sum += gradient[at];
        }
        by_gamma.set(column, products);
        by_beta.set(column, sum);
    }
}

void welford_update(const Moments& next, const Moments& last, const Local& src, bool reuses_source, bool keeps_rest,
                    const Room& room, const AscendC::WelfordUpdateParam& shape, Site site) {
    const int64_t count = capped(shape.abComputeLength);
    Call call("WelfordUpdate", src.dtype, count, site);
    if (!require_dtype("WelfordUpdate", next.mean.dtype, site, "moments")) return;
    if (shape.rnLength != 1) call.refuse("WelfordUpdate takes only one row.", "Pass an rnLength of 1.");
    require_row_length(call, rows_in(1, 1, shape.abLength, src), count);
    const int64_t length = keeps_rest ? capped(shape.abLength) : count;
    const Operand& means = call.result(next.mean, {length}, "outputMean");
    const Operand& squares = call.result(next.variance, {length}, "outputVariance");
    // With isInplace the results may take the places of these.
    const Operand& last_means = call.source(last.mean, {length}, keeps_rest ? "reusedMean" : "inputMean");
    const Operand& last_squares = call.source(last.variance, {length}, keeps_rest ? "reusedVariance" : "inputVariance");
    const Operand& x = call.source(src, {count}, "inputX");
    call.temporary(room, repeat_copies(count));
    if (reuses_source) call.spoils(x);
    if (!call.start()) return;

    for (int64_t at = 0; at < length; ++at) {
        const double step = at < count ? x[at] - last_means[at] : 0;
        means.set(at, last_means[at] + step * shape.nRec);
        squares.set(at, last_squares[at] + (at < count ? step * (x[at] - means[at]) : 0));
    }
}

void welford_finalize(const Moments& whole, const Moments& parts, const Local* counts, const Room& room,
                      const AscendC::WelfordFinalizePara& shape, Site site, bool is_corrected) {
    const Matrix row = rows_in(1, 1, shape.abLength, parts.mean);
    Call call("WelfordFinalize", DType::Float, row.columns, site);
    call.require_whole_blocks(row, "inputMean");
    const bool has_tail = shape.tailCountLength != 0;
    if (counts == nullptr &&
        (int64_t{shape.headCountLength} + shape.tailCountLength != row.columns || (has_tail && shape.tailCount == 0))) {
        call.refuse("WelfordFinalize's head and tail do not fit its abLength.",
                    "headCountLength and tailCountLength must add up to abLength, and a tail needs a tailCount.");
    }
    const Operand& mean = call.result(whole.mean, {1}, "outputMean");
    const Operand& variance = call.result(whole.variance, {1}, "outputVariance");
    const Operand& means = call.source(parts.mean, {row.columns}, "inputMean");
    const Operand& squares = call.source(parts.variance, {row.columns}, "inputVariance");
    const Operand* weights = counts != nullptr ? &call.source(*counts, {row.columns}, "counts") : nullptr;
    call.temporary(room, call.takes_one_pass() ? one_pass_welford_finalize(row.columns) : repeat_copies(row.columns));
    if (!call.start()) return;

    const bool is_even = weights == nullptr && !has_tail;
    const auto weight = [&](int64_t at) -> double {
        if (weights != nullptr) return (*weights)[at];
        return is_even ? shape.rnLength : at < shape.headCountLength ? shape.headCount : shape.tailCount;
    };
    double centre = 0;
    double spread = 0;
    for (int64_t at = 0; at < row.columns; ++at)
        centre += means[at] * (is_even ? shape.abRec : weight(at) * shape.rRec);
    for (int64_t at = 0; at < row.columns; ++at) spread += squares[at] + weight(at) * std::pow(means[at] - centre, 2);
    mean.set(0, centre);
    variance.set(0, spread * (is_corrected ? shape.rRecWithCorrection : shape.rRec));
}

}  // namespace tilecalc::library
