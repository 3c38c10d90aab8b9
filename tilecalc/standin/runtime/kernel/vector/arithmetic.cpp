#include "tilecalc/kernel/vector/arithmetic.h"

#include "kernel/core/by_call.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/calculator.h"

namespace tilecalc {
namespace {

ByCall<Method> methods;

Method method_of(const char* name) {
    return methods.get(name, 0, [=] {
        const Rule& facts = rule(name);
        return Method{facts.is("flushes_subnormals"), facts.is("estimates"), facts.is("fuses")};
    });
}

void check_shift(const char* name, const Local& src, uint64_t scalar_bits, Site site) {
    const int64_t distance = integer_from_bits(src.dtype, scalar_bits);
    if (distance >= 0 && distance <= element_bits(src)) return;
    if (Finding* finding = report(Code::VectorLimit, site, Severity::Warning, 3)) {
        finding->message = text(name, " shifts ", src.dtype, " by ", distance, " bits.");
        finding->help = text("The device promises a result only from 0 to ", element_bits(src), " bits.");
    }
}

void warn_of_16_bit_lanes(const char* name, DType dtype, Site site) {
    if (Finding* finding = report(Code::Unsupported, site, Severity::Warning)) {
        finding->message =
            text(name, " is not meant for ", dtype, ". The device takes its count as one of 16-bit lanes.");
        finding->help = "Use ReinterpretCast<uint16_t>, and give the count in 16-bit lanes.";
    }
}

void note_low_precision(const char* name, Arithmetic operation, Site site) {
    if (Finding* finding = report(Code::LowPrecision, site, Severity::Note)) {
        finding->message = text(name, " gives about 9 significant bits, so a result may be off by 0.3%.");
        finding->help = operation == Arithmetic::Rsqrt ? "For full precision, use Sqrt and then Div."
                                                       : "For full precision, use Div with a tensor of ones.";
    }
}

}  // namespace

void vector_binary(const char* name, Arithmetic operation, Extent extent, Strided dst, Strided src0, Strided src1,
                   Site site) {
    const DType source = src0.tensor.dtype;
    const bool is_logic = operation == Arithmetic::And || operation == Arithmetic::Or;
    if (is_logic && extent.form == Extent::Form::Count && !rule(name, site).allows(source)) {
        if (!rule(name).allows(source, "as_16_bit_lanes")) warn_of_16_bit_lanes(name, source, site);
        return vector_binary(name, operation, extent, {as_16_bit_lanes(dst.tensor)}, {as_16_bit_lanes(src0.tensor)},
                             {as_16_bit_lanes(src1.tensor)}, site);
    }
    require_result(name, source, dst.tensor.dtype, site);
    Instruction call(name, PIPE_V, site);
    Elementwise(call, extent, {dst, &src0, &src1, reads_dst(operation)})
        .run(Calculator(operation, source, dst.tensor.dtype, nullptr, method_of(name)));
}

void vector_unary(const char* name, Arithmetic operation, Extent extent, Strided dst, Strided src, uint64_t scalar_bits,
                  Site site) {
    const DType source = src.tensor.dtype;
    require_result(name, source, dst.tensor.dtype, site);
    const Method method = method_of(name);
    if (method.estimates) note_low_precision(name, operation, site);
    if (operation >= Arithmetic::ShiftLeft && operation <= Arithmetic::ShiftRightRounded) {
        check_shift(name, src.tensor, scalar_bits, site);
    }
    if (operation == Arithmetic::ShiftRightRounded && !rule(name).allows(source, "rounds"))
        operation = Arithmetic::ShiftRight;
    Instruction call(name, PIPE_V, site);
    Elementwise(call, extent, {dst, &src, nullptr, reads_dst(operation)})
        .run(Calculator(operation, source, dst.tensor.dtype, &scalar_bits, method));
}

}  // namespace tilecalc
