#include "tilecalc/kernel/vector/arithmetic.h"

#include <cmath>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/elementwise.h"

namespace tilecalc {
namespace {

bool reads_dst(Arithmetic operation) { return operation >= Arithmetic::MulAddDst; }

// A NaN stays.
float relu(float value) { return value <= 0 ? 0.0F : value; }

// `out` holds the destination's old values, if the operation reads them. A product is rounded to `result`.
void compute_floats(Arithmetic operation, DType result, void* out, const void* left, const void* right, int64_t count) {
    const auto each = [=](auto formula) {
        generate<float>(out, count,
                        [=](int64_t i) { return formula(element<float>(left, i), element<float>(right, i)); });
    };
    const auto each_alone = [=](float (*formula)(float)) {
        generate<float>(out, count, [=](int64_t i) { return formula(element<float>(left, i)); });
    };
    const auto multiply_add = [=](const void* factor, const void* addend) {
        float products[kChunk];
        generate<float>(products, count,
                        [=](int64_t i) { return element<float>(left, i) * element<float>(factor, i); });
        if (result == DType::Half) {
            uint8_t halves[2 * kChunk];
            store_floats(result, products, halves, count);
            load_floats(result, halves, products, count);
        }
        generate<float>(out, count, [&](int64_t i) { return products[i] + element<float>(addend, i); });
    };
    switch (operation) {
        case Arithmetic::Add:
            return each([](float a, float b) { return a + b; });
        case Arithmetic::Sub:
            return each([](float a, float b) { return a - b; });
        case Arithmetic::Mul:
            return each([](float a, float b) { return a * b; });
        case Arithmetic::Div:
            return each([](float a, float b) { return a / b; });
        case Arithmetic::Max:
            return each([](float a, float b) { return larger(a, b); });
        case Arithmetic::Min:
            return each([](float a, float b) { return smaller(a, b); });
        case Arithmetic::Abs:
            return each([](float a, float) { return std::fabs(a); });
        case Arithmetic::Relu:
            return each([](float a, float) { return relu(a); });
        case Arithmetic::LeakyRelu:
            return each([](float a, float b) { return a * (a < 0 ? b : 1.0F); });
        case Arithmetic::AddRelu:
            return each([](float a, float b) { return relu(a + b); });
        case Arithmetic::SubRelu:
            return each([](float a, float b) { return relu(a - b); });
        case Arithmetic::Exp:
            return each_alone(expf);
        case Arithmetic::Ln:
            return each_alone(logf);
        case Arithmetic::Sqrt:
            return each_alone(sqrtf);
        case Arithmetic::Rsqrt:
            return each_alone(estimate_reciprocal_root);
        case Arithmetic::Reciprocal:
            return each_alone(estimate_reciprocal);
        case Arithmetic::MulAddDst:
            return multiply_add(right, out);
        case Arithmetic::FusedMulAdd:
            return multiply_add(out, right);
        case Arithmetic::MulAddRelu:
            multiply_add(out, right);
            return generate<float>(out, count, [=](int64_t i) { return relu(element<float>(out, i)); });
        default:
            return each([](float a, float) { return a; });
    }
}

// Tells whether integers have this operation.
bool compute_integers(Arithmetic operation, int64_t* out, const int64_t* left, const int64_t* right, int64_t count) {
    const auto each = [=](auto formula) {
        for (int64_t i = 0; i < count; ++i) out[i] = static_cast<int64_t>(formula(left[i], right[i]));
        return true;
    };
    const auto distance = [](int64_t bits) { return std::clamp<int64_t>(bits, 0, 63); };
    switch (operation) {
        // Unsigned, so that they wrap.
        case Arithmetic::Add:
            return each([](uint64_t a, uint64_t b) { return a + b; });
        case Arithmetic::Sub:
            return each([](uint64_t a, uint64_t b) { return a - b; });
        case Arithmetic::Mul:
            return each([](uint64_t a, uint64_t b) { return a * b; });
        case Arithmetic::Max:
            return each([](int64_t a, int64_t b) { return std::max(a, b); });
        case Arithmetic::Min:
            return each([](int64_t a, int64_t b) { return std::min(a, b); });
        case Arithmetic::And:
            return each([](int64_t a, int64_t b) { return a & b; });
        case Arithmetic::Or:
            return each([](int64_t a, int64_t b) { return a | b; });
        case Arithmetic::Not:
            return each([](int64_t a, int64_t) { return ~a; });
        case Arithmetic::Relu:
            return each([](int64_t a, int64_t) { return std::max<int64_t>(a, 0); });
        case Arithmetic::AddRelu:
            return each([](uint64_t a, uint64_t b) { return std::max<int64_t>(a + b, 0); });
        case Arithmetic::SubRelu:
            return each([](uint64_t a, uint64_t b) { return std::max<int64_t>(a - b, 0); });
        case Arithmetic::ShiftLeft:
            return each([=](uint64_t a, int64_t b) { return a << distance(b); });
        case Arithmetic::ShiftRight:
            return each([=](int64_t a, int64_t b) { return a >> distance(b); });
        case Arithmetic::ShiftRightRounded:
            return each(
                [=](int64_t a, int64_t b) { return b <= 0 ? a : (a >> distance(b)) + ((a >> distance(b - 1)) & 1); });
        default:
            return false;
    }
}

// One call's arithmetic, for chunks of its lanes.
class Calculator {
public:
    // With `scalar_bits`, the scalar is the second source.
    Calculator(Arithmetic operation, DType source, DType result, const uint64_t* scalar_bits)
        : operation_(operation), source_(source), result_(result), scalar_bits_(scalar_bits) {}

    void operator()(const Chunk& chunk) const {
        // The chip has no Div or Exp of integers. After that finding, going on through floats spares further ones.
        if (is_floating(source_) || !as_integers(chunk)) as_floats(chunk);
    }

private:
    void as_floats(const Chunk& chunk) const {
        const int64_t count = chunk.count;
        float scratch[3][kChunk];
        const auto floats = [&](const uint8_t* bytes, float* room) -> const void* {
            if (source_ == DType::Float) return bytes;
            load_floats(source_, bytes, room, count);
            return room;
        };
        const void* left = floats(chunk.src0, scratch[0]);
        const void* right = scalar_bits_ != nullptr ? scalars(count) : floats(chunk.src1, scratch[1]);
        if (result_ == DType::Float) return compute_floats(operation_, result_, chunk.dst, left, right, count);
        if (reads_dst(operation_)) load_floats(result_, chunk.dst, scratch[2], count);
        compute_floats(operation_, result_, scratch[2], left, right, count);
        store_floats(result_, scratch[2], chunk.dst, count);
    }

    // The scalar, at least `count` times.
    const float* scalars(int64_t count) const {
        if (scalar_count_ < count)
            std::fill_n(scalars_, scalar_count_ = count, float_from_bits(source_, *scalar_bits_));
        return scalars_;
    }

    bool as_integers(const Chunk& chunk) const {
        int64_t left[kChunk];
        int64_t right[kChunk];
        load_integers(source_, chunk.src0, left, chunk.count);
        if (scalar_bits_ != nullptr) {
            std::fill_n(right, chunk.count, integer_from_bits(source_, *scalar_bits_));
        } else {
            load_integers(source_, chunk.src1, right, chunk.count);
        }
        if (is_floating(result_) || !compute_integers(operation_, left, left, right, chunk.count)) return false;
        if (result_ != source_) {
            for (int64_t i = 0; i < chunk.count; ++i) left[i] = saturate(result_, left[i]);
        }
        store_integers(result_, left, chunk.dst, chunk.count);
        return true;
    }

    Arithmetic operation_;
    DType source_;
    DType result_;
    const uint64_t* scalar_bits_;
    mutable int64_t scalar_count_ = 0;
    mutable float scalars_[kChunk];
};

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
        .run(Calculator(operation, source, dst.tensor.dtype, nullptr));
}

void vector_unary(const char* name, Arithmetic operation, Extent extent, Strided dst, Strided src, uint64_t scalar_bits,
                  Site site) {
    const DType source = src.tensor.dtype;
    require_result(name, source, dst.tensor.dtype, site);
    if (operation == Arithmetic::Rsqrt || operation == Arithmetic::Reciprocal)
        note_low_precision(name, operation, site);
    if (operation >= Arithmetic::ShiftLeft && operation <= Arithmetic::ShiftRightRounded) {
        check_shift(name, src.tensor, scalar_bits, site);
    }
    if (operation == Arithmetic::ShiftRightRounded && !rule(name).allows(source, "rounds"))
        operation = Arithmetic::ShiftRight;
    Instruction call(name, PIPE_V, site);
    Elementwise(call, extent, {dst, &src, nullptr, reads_dst(operation)})
        .run(Calculator(operation, source, dst.tensor.dtype, &scalar_bits));
}

}  // namespace tilecalc
