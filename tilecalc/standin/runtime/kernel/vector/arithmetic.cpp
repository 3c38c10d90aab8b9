#include "tilecalc/kernel/vector/arithmetic.h"

#include <cstring>

#include "kernel/core/by_call.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/calculator.h"
#include "kernel/vector/convert.h"
#include "kernel/vector/saturation.h"
#include "tilecalc/kernel/arch3510/arithmetic.h"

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
    if (distance >= 0 && (distance <= element_bits(src) || rule(name).is("takes_any_distance"))) return;
    if (Finding* finding = report(Code::VectorLimit, site, Severity::Warning, 3)) {
        finding->message = text(name, " shifts ", src.dtype, " by ", counted(distance, "bit"), ".");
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
    if (is_logic && extent.form == Extent::Form::Count && !rule(name, site).allows(source) &&
        rule(name).has("as_16_bit_lanes")) {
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

void vector_arithmetic(const char* name, Arithmetic operation, Variation variation, Extent extent, Strided dst,
                       Strided src0, const Strided* src1, uint64_t scalar_bits, Site site) {
    const DType source = src0.tensor.dtype;
    require_result(name, source, dst.tensor.dtype, site);
    Method method = method_of(name);
    method.flushes &= !variation.keeps_subnormals;
    method.swaps = variation.scalar_is_first;
    Instruction call(name, PIPE_V, site);
    Elementwise(call, extent, {dst, &src0, src1})
        .run(Calculator(operation, source, dst.tensor.dtype, src1 != nullptr ? nullptr : &scalar_bits, method));
}

void vector_multiply_long(Local low, Local high, Local src0, Local src1, uint32_t count, Site site) {
    if (!require_dtype("Mull", src0.dtype, site)) return;
    Instruction call("Mull", PIPE_V, site);
    const Strided operands[] = {{low}, {src0}, {src1}};
    const Elementwise work(call, first(count), {operands[0], &operands[1], &operands[2]});
    uint8_t* upper_halves = call.writes(high, {0, int64_t{count} * high.element_bytes}, "dst1");
    work.run([&](const Chunk& chunk) {
        // Either result may take a source's place.
        uint8_t upper[kChunk * sizeof(uint32_t)];
        Calculator(Arithmetic::MulHigh, low.dtype, low.dtype, nullptr)({upper, chunk.src0, chunk.src1, 0, chunk.count});
        generate<uint32_t>(chunk.dst, chunk.count, [&](int64_t i) {
            return element<uint32_t>(chunk.src0, i) * element<uint32_t>(chunk.src1, i);
        });
        std::memcpy(upper_halves + chunk.first * sizeof(uint32_t), upper, chunk.count * sizeof(uint32_t));
    });
}

void vector_multiply_to_half(uint32_t count, Local dst, Local src, uint64_t scalar_bits, Site site) {
    if (!require_result("MulsCast", src.dtype, dst.dtype, site)) return;
    Instruction call("MulsCast", PIPE_V, site);
    const Strided operands[] = {{dst}, {src}};
    const Calculator multiply(Arithmetic::Mul, src.dtype, src.dtype, &scalar_bits);
    Elementwise(call, first(count), {operands[0], &operands[1]}).run([&](const Chunk& chunk) {
        uint8_t products[kChunk * sizeof(float)];
        multiply({products, chunk.src0, nullptr, 0, chunk.count});
        convert_elements(src.dtype, dst.dtype, AscendC::RoundMode::CAST_ROUND, cast_saturates(dst.dtype, true),
                         products, chunk.dst, chunk.count);
    });
}

void vector_truncate(AscendC::RoundMode mode, uint32_t count, Local dst, Local src, Site site) {
    require_dtype("Truncate", src.dtype, site);
    Instruction call("Truncate", PIPE_V, site);
    const Strided operands[] = {{dst}, {src}};
    Elementwise(call, first(count), {operands[0], &operands[1]}).run([&](const Chunk& chunk) {
        convert_elements(src.dtype, src.dtype, mode, false, chunk.src0, chunk.dst, chunk.count);
    });
}

uint64_t vector_read_scalar(const char* name, Local tensor, Site site) {
    Instruction call(name, PIPE_V, site);
    const uint8_t* bytes = call.reads(tensor, {0, tensor.element_bytes}, "scalar", tensor.element_bytes);
    uint64_t bits = 0;
    if (call.computes()) copy_element(&bits, bytes, std::min<int64_t>(tensor.element_bytes, sizeof(bits)));
    return bits;
}

}  // namespace tilecalc
