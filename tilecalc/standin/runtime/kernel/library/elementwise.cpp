// The elementwise high-level calls. They compute in double and round once, so they are at least as exact as the device.
#include "tilecalc/kernel/library/elementwise.h"

#include <cmath>
#include <cstring>

#include "kernel/core/by_call.h"
#include "kernel/library/call.h"

namespace tilecalc::library {
namespace {

double divided(double numerator, double denominator, const Options& options) {
    return options.high_performance ? numerator * estimate_reciprocal(static_cast<float>(denominator))
                                    : numerator / denominator;
}

double swish(double x, double beta) { return x / (1 + std::exp(-beta * x)); }

double gelu(double x, const Options& options) {
    const double exponent = std::sqrt(8 / M_PI) * (x + 0.044715 * x * x * x);
    return divided(x * std::exp(std::min(exponent, 0.0)), 1 + std::exp(-std::abs(exponent)), options);
}

double faster_gelu_v2(double x, const Options& options) {
    const double distance = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
    const double nudged = x + 1e-12;
    return x * (divided(nudged, std::abs(nudged), options) * (0.5 - 0.1444 * distance * distance) + 0.5);
}

double digamma(double x) {
    if (x == 0) return -1 / x;
    if (x < 0) return x == std::floor(x) ? NAN : digamma(1 - x) - M_PI / std::tan(M_PI * (x - std::floor(x)));
    // The asymptotic series is exact enough from 10 on.
    double below = 0;
    while (x < 10) below += 1 / x++;
    const double small = 1 / (x * x);
    return std::log(x) - 0.5 / x - small * (1.0 / 12 - small * (1.0 / 120 - small / 252)) - below;
}

double taylor_exp(double x, double level) {
    if (level == 0 || !std::isfinite(x)) return std::exp(x);
    const double whole = std::floor(x);
    double series = 1;
    for (auto power = static_cast<int>(level); power > 0; --power) series = 1 + series * (x - whole) / power;
    return std::exp(whole) * series;
}

double remainder_in_float(double a, double b) {
    const double quotient = std::trunc(static_cast<float>(a / b));
    return a - static_cast<float>(quotient * b);
}

double integer_power(double base, double exponent) {
    if (exponent < 0) return std::abs(base) == 1 ? std::pow(base, exponent) : 0;
    uint32_t product = 1;
    auto square = static_cast<uint32_t>(static_cast<int64_t>(base));
    for (auto bits = static_cast<uint32_t>(exponent); bits != 0; bits >>= 1, square *= square) {
        if ((bits & 1U) != 0) product *= square;
    }
    return product;
}

double truth(bool holds) { return holds ? 1 : 0; }

struct Arguments {
    double x;
    double y;
    const Options& options;
    DType dtype;
};

struct Formula {
    const char* name;
    double (*value)(const Arguments&);
};

using A = const Arguments&;
constexpr Formula kFormulas[] = {
    {"Acos", [](A a) { return std::acos(a.x); }},
    {"Acosh", [](A a) { return std::acosh(a.x); }},
    {"Asin", [](A a) { return std::asin(a.x); }},
    {"Asinh", [](A a) { return std::asinh(a.x); }},
    {"Atan", [](A a) { return std::atan(a.x); }},
    {"Atanh", [](A a) { return std::atanh(a.x); }},
    {"Ceil", [](A a) { return std::ceil(a.x); }},
    {"ClampMax", [](A a) { return std::min(a.x, a.y); }},
    {"ClampMin", [](A a) { return std::max(a.x, a.y); }},
    {"Cos", [](A a) { return std::cos(a.x); }},
    {"Cosh", [](A a) { return std::cosh(a.x); }},
    {"Digamma", [](A a) { return digamma(a.x); }},
    {"Erf", [](A a) { return std::erf(a.x); }},
    {"Erfc", [](A a) { return std::erfc(a.x); }},
    {"Exp<level>", [](A a) { return taylor_exp(a.x, a.options.parameter); }},
    {"FasterGelu", [](A a) { return divided(a.x, 1 + std::exp(-1.702 * a.x), a.options); }},
    {"FasterGeluV2", [](A a) { return faster_gelu_v2(a.x, a.options); }},
    {"Floor", [](A a) { return std::floor(a.x); }},
    {"Fmod", [](A a) { return a.options.parameter != 0 ? std::fmod(a.x, a.y) : remainder_in_float(a.x, a.y); }},
    {"Frac", [](A a) { return a.x - std::trunc(a.x); }},
    {"GeGLU", [](A a) { return a.x * gelu(a.y, a.options); }},
    {"Gelu", [](A a) { return gelu(a.x, a.options); }},
    {"Hypot", [](A a) { return std::hypot(a.x, a.y); }},
    {"IsFinite", [](A a) { return truth(std::isfinite(a.x)); }},
    {"IsInf", [](A a) { return truth(std::isinf(a.x)); }},
    {"IsNan", [](A a) { return truth(std::isnan(a.x)); }},
    {"Lgamma", [](A a) { return std::lgamma(a.x); }},
    {"Log", [](A a) { return std::log(a.x); }},
    {"Log10", [](A a) { return std::log10(a.x); }},
    {"Log2", [](A a) { return std::log2(a.x); }},
    {"LogicalAnd", [](A a) { return truth(a.x != 0 && a.y != 0); }},
    {"LogicalAnds", [](A a) { return truth(a.x != 0 && a.y != 0); }},
    {"LogicalNot", [](A a) { return truth(a.x == 0); }},
    {"LogicalOr", [](A a) { return truth(a.x != 0 || a.y != 0); }},
    {"LogicalOrs", [](A a) { return truth(a.x != 0 || a.y != 0); }},
    {"LogicalXor", [](A a) { return truth((a.x != 0) != (a.y != 0)); }},
    {"Power", [](A a) { return !is_floating(a.dtype) ? integer_power(a.x, a.y) : std::pow(a.x, a.y); }},
    {"ReGlu", [](A a) { return a.x * std::max(a.y, 0.0); }},
    {"Rint", [](A a) { return std::nearbyint(a.x); }},
    {"Round", [](A a) { return std::nearbyint(a.x); }},
    {"Sigmoid", [](A a) { return 1 / (1 + std::exp(-a.x)); }},
    {"Sign", [](A a) { return a.x > 0   ? 1.0
                              : a.x < 0 ? -1.0
                                        : 0.0; }},
    {"Silu", [](A a) { return swish(a.x, 1); }},
    {"Sin", [](A a) { return std::sin(a.x); }},
    {"Sinh", [](A a) { return std::sinh(a.x); }},
    {"SwiGLU", [](A a) { return a.x * swish(a.y, a.options.parameter); }},
    {"Swish", [](A a) { return swish(a.x, a.y); }},
    {"Tan", [](A a) { return std::tan(a.x); }},
    {"Tanh", [](A a) { return std::tanh(a.x); }},
    {"Trunc", [](A a) { return std::trunc(a.x); }},
    {"Xor", [](A a) { return static_cast<double>(static_cast<int32_t>(a.x) ^ static_cast<int32_t>(a.y)); }},
};

const Formula& formula_named(const char* name, Site site) {
    for (const Formula& formula : kFormulas) {
        if (std::strcmp(formula.name, name) == 0) return formula;
    }
    not_modelled(site, name);
}

ByCall<Formula> formulas;
ByCall<ElementwiseTemporary> temporary_lines;

const ElementwiseTemporary& temporary_line(const char* name, DType dtype, bool with_scalar) {
    return temporary_lines.get(name, 2 * static_cast<uint32_t>(dtype) + (with_scalar ? 1 : 0),
                               [=] { return ElementwiseTemporary(name, dtype_name(dtype), with_scalar); });
}

void note_low_precision(const char* name, Site site) {
    if (Finding* finding = report(Code::LowPrecision, site, Severity::Note)) {
        finding->message =
            text(name, " with highPerformance uses Reciprocal, which is much less exact than a division.");
        finding->help = "Leave highPerformance false if the result must meet the usual tolerance.";
    }
}

}  // namespace

void elementwise(const char* name, const Local& dst, const Source& first, const Source& second, const Room& room,
                 uint32_t count, const Options& options, Site site) {
    Call call(name, first.is_tensor ? first.tensor.dtype : dst.dtype, count, site);
    const Operand& result = call.result(dst, {count}, "dst");
    const Operand* x =
        first.is_tensor ? &call.source(first.tensor, {count}, second.is_tensor ? "src0" : "src") : nullptr;
    const Operand* y = second.is_tensor ? &call.source(second.tensor, {count}, "src1") : nullptr;
    const bool is_plain_exp = std::strcmp(name, "Exp<level>") == 0 && options.parameter == 0;
    if (!is_plain_exp) {
        const ElementwiseTemporary& line = temporary_line(name, dst.dtype, first.is_scalar || second.is_scalar);
        call.temporary(room, line.bytes(int64_t{count} * dst.element_bytes, options.reuses_source), !line.untouched);
        if (x != nullptr && options.reuses_source && line.reused != 0) call.spoils(*x);
    }
    if (options.high_performance) note_low_precision(name, site);
    if (!call.start()) return;

    const auto value = formulas.get(name, 0, [=] { return formula_named(name, site); }).value;
    for (int64_t at = 0; at < count; ++at) {
        result.set(at, value({x != nullptr ? (*x)[at] : first.scalar, y != nullptr ? (*y)[at] : second.scalar, options,
                              dst.dtype}));
    }
}

void axpy(const Local& dst, const Local& src, double scalar, const Room& room, uint32_t count, Site site) {
    constexpr const char* kName = "Axpy<temporary>";
    Call call(kName, dst.dtype, count, site);
    if (src.dtype != dst.dtype && src.dtype != DType::Half) {
        call.refuse(text("Axpy cannot add ", src.dtype, " to ", dst.dtype, "."),
                    "Give src the dtype of dst, or float16.");
    }
    const Operand& sums = call.result(dst, {count}, "dst");
    call.instruction().reads(dst, {0, int64_t{count} * dst.element_bytes}, "dst");
    const Operand& x = call.source(src, {count}, "src");
    call.temporary(room, temporary_line(kName, dst.dtype, false).bytes(int64_t{count} * dst.element_bytes, false));
    if (!call.start()) return;
    for (int64_t at = 0; at < count; ++at) sums.set(at, sums[at] + scalar * x[at]);
}

}  // namespace tilecalc::library
