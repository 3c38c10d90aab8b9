#include "kernel/vector/calculator.h"

#include <cfloat>
#include <cmath>
#include <utility>

#include "kernel/vector/convert.h"
#include "kernel/vector/saturation.h"

namespace tilecalc {
namespace {

// A NaN stays.
float relu(float value) { return value <= 0 ? 0.0F : value; }

// `out` holds the destination's old values, if the operation reads them.
void compute_floats(Arithmetic operation, Method method, DType result, void* out, const void* left, const void* right,
                    int64_t count) {
    const auto each = [=](auto formula) {
        generate<float>(out, count,
                        [=](int64_t i) { return formula(element<float>(left, i), element<float>(right, i)); });
    };
    const auto each_alone = [=](float (*formula)(float)) {
        generate<float>(out, count, [=](int64_t i) { return formula(element<float>(left, i)); });
    };
    const auto multiply_add = [=](const void* factor, const void* addend) {
        if (method.fuses) {
            // A double holds the product exactly.
            return generate<float>(out, count, [=](int64_t i) {
                return static_cast<float>(double{element<float>(left, i)} * element<float>(factor, i) +
                                          element<float>(addend, i));
            });
        }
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
        // Of two zeros, the negative one is the smaller.
        case Arithmetic::Max:
            return each([](float a, float b) { return a == 0 && b == 0 ? a + b : larger(a, b); });
        case Arithmetic::Min:
            return each([](float a, float b) { return a == 0 && b == 0 ? -(-a - b) : smaller(a, b); });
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
            return method.estimates ? each_alone(estimate_reciprocal_root)
                                    : each([](float a, float) { return 1 / std::sqrt(a); });
        case Arithmetic::Reciprocal:
            return method.estimates ? each_alone(estimate_reciprocal) : each([](float a, float) { return 1 / a; });
        case Arithmetic::Neg:
            return each([](float a, float) { return -a; });
        case Arithmetic::LogBase2:
            return each_alone(log2f);
        case Arithmetic::LogBase10:
            return each_alone(log10f);
        case Arithmetic::AbsSub:
            return each([](float a, float b) { return std::fabs(a - b); });
        case Arithmetic::ExpSub:
            return each([](float a, float b) { return std::exp(a - b); });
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

// Dividing by 0 sets every bit.
template <typename Wide>
Wide quotient(Wide a, Wide b) {
    if (b == 0) return static_cast<Wide>(-1);
    return std::is_signed_v<Wide> && b == static_cast<Wide>(-1) ? static_cast<Wide>(0 - static_cast<uint64_t>(a))
                                                                : a / b;
}

// Tells whether integers have this operation. `Wide` holds every value of their dtype.
template <typename Wide>
bool compute_integers(Arithmetic operation, int64_t* out, const int64_t* left, const int64_t* right, int64_t count) {
    const auto each = [=](auto formula) {
        for (int64_t i = 0; i < count; ++i) out[i] = static_cast<int64_t>(formula(left[i], right[i]));
        return true;
    };
    const auto each_with_dst = [=](auto formula) {
        for (int64_t i = 0; i < count; ++i) out[i] = static_cast<int64_t>(formula(left[i], right[i], out[i]));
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
        case Arithmetic::MulHigh:
            return each([](uint64_t a, uint64_t b) { return a * b >> 32; });
        case Arithmetic::Neg:
            return each([](uint64_t a, uint64_t) { return -a; });
        case Arithmetic::Abs:
            return each([](uint64_t a, uint64_t) { return static_cast<int64_t>(a) < 0 ? -a : a; });
        case Arithmetic::Div:
            return each(quotient<Wide>);
        case Arithmetic::Reciprocal:
            return each([](Wide a, Wide) { return quotient<Wide>(1, a); });
        case Arithmetic::Max:
            return each([](Wide a, Wide b) { return std::max(a, b); });
        case Arithmetic::Min:
            return each([](Wide a, Wide b) { return std::min(a, b); });
        case Arithmetic::And:
            return each([](int64_t a, int64_t b) { return a & b; });
        case Arithmetic::Or:
            return each([](int64_t a, int64_t b) { return a | b; });
        case Arithmetic::ExclusiveOr:
            return each([](int64_t a, int64_t b) { return a ^ b; });
        case Arithmetic::Not:
            return each([](int64_t a, int64_t) { return ~a; });
        case Arithmetic::Relu:
            return each([](Wide a, Wide) { return std::max<Wide>(a, 0); });
        case Arithmetic::AddRelu:
            return each([](uint64_t a, uint64_t b) { return std::max<Wide>(a + b, 0); });
        case Arithmetic::SubRelu:
            return each([](uint64_t a, uint64_t b) { return std::max<Wide>(a - b, 0); });
        case Arithmetic::MulAddDst:
            return each_with_dst([](uint64_t a, uint64_t b, uint64_t old) { return a * b + old; });
        case Arithmetic::FusedMulAdd:
            return each_with_dst([](uint64_t a, uint64_t b, uint64_t old) { return a * old + b; });
        case Arithmetic::MulAddRelu:
            return each_with_dst([](uint64_t a, uint64_t b, uint64_t old) { return std::max<Wide>(a * old + b, 0); });
        case Arithmetic::ShiftLeft:
            return each([=](uint64_t a, int64_t b) { return b > 63 ? 0 : a << distance(b); });
        case Arithmetic::ShiftRight:
            return each([=](Wide a, int64_t b) { return a >> distance(b) >> (b > 63 ? 1 : 0); });
        case Arithmetic::ShiftRightRounded:
            return each(
                [=](int64_t a, int64_t b) { return b <= 0 ? a : (a >> distance(b)) + ((a >> distance(b - 1)) & 1); });
        default:
            return false;
    }
}

// `out` has the results in 64 bits, which only a product can pass.
void saturate_integers(Arithmetic operation, DType dtype, int64_t* out, const int64_t* left, const int64_t* right,
                       int64_t count) {
    const bool is_product = operation == Arithmetic::Mul;
    for (int64_t i = 0; i < count; ++i) {
        int64_t unused = 0;
        const bool passes_64_bits = is_product && __builtin_mul_overflow(left[i], right[i], &unused);
        out[i] = saturate(dtype, passes_64_bits ? INT64_MAX : out[i]);
    }
}

void flush_subnormals(DType dtype, const void* from, void* to, int64_t count) {
    // The least that rounds to a normal number.
    const float least = dtype == DType::Half ? 0x1p-14F - 0x1p-25F : FLT_MIN;
    generate<float>(to, count, [=](int64_t i) {
        const auto value = element<float>(from, i);
        return std::fabs(value) < least ? std::copysign(0.0F, value) : value;
    });
}

}  // namespace

void Calculator::operator()(const Chunk& chunk) const {
    if (unlikely(is_complex(source_))) return as_complex(chunk);
    // A call may lack its operation for integers. After that finding, going on through floats spares further ones.
    if ((is_floating(source_) && operation_ != Arithmetic::Not) || !as_integers(chunk)) as_floats(chunk);
}

void Calculator::as_floats(const Chunk& chunk) const {
    const int64_t count = chunk.count;
    float scratch[3][kChunk];
    const auto floats = [&](const uint8_t* bytes, float* room) -> const void* {
        if (source_ == DType::Float) return bytes;
        load_floats(source_, bytes, room, count);
        return room;
    };
    const void* left = floats(chunk.src0, scratch[0]);
    const void* right = scalar_bits_ != nullptr ? scalars(count) : floats(chunk.src1, scratch[1]);
    if (method_.flushes) {
        flush_subnormals(source_, left, scratch[0], count);
        flush_subnormals(source_, right, scratch[1], count);
        left = scratch[0];
        right = scratch[1];
    }
    if (method_.swaps) std::swap(left, right);
    void* out = result_ == DType::Float ? static_cast<void*>(chunk.dst) : scratch[2];
    if (result_ != DType::Float && reads_dst(operation_)) load_floats(result_, chunk.dst, scratch[2], count);
    compute_floats(operation_, method_, result_, out, left, right, count);
    if (method_.flushes) flush_subnormals(result_, out, out, count);
    if (result_ != DType::Float) store_floats(result_, scratch[2], chunk.dst, count);
}

const float* Calculator::scalars(int64_t count) const {
    if (scalar_count_ < count) std::fill_n(scalars_, scalar_count_ = count, float_from_bits(source_, *scalar_bits_));
    return scalars_;
}

bool Calculator::as_integers(const Chunk& chunk) const {
    // Not takes the bits of floats.
    const DType source = source_ == DType::Half ? DType::UInt16 : source_ == DType::Float ? DType::UInt32 : source_;
    const DType result = result_ == source_ ? source : result_;
    const int64_t count = chunk.count;
    int64_t rows[3][kChunk];
    int64_t* left = rows[0];
    int64_t* right = rows[1];
    int64_t* out = rows[2];
    load_integers(source, chunk.src0, left, count);
    if (scalar_bits_ != nullptr) {
        std::fill_n(right, count, integer_from_bits(source, *scalar_bits_));
    } else {
        load_integers(source, chunk.src1, right, count);
    }
    if (method_.swaps) std::swap(left, right);
    if (reads_dst(operation_)) load_integers(result, chunk.dst, out, count);
    const auto compute = source == DType::UInt64 ? compute_integers<uint64_t> : compute_integers<int64_t>;
    if (!compute(operation_, out, left, right, count)) return false;
    if (is_floating(result)) {
        convert_elements(DType::Int64, result, AscendC::RoundMode::CAST_RINT, false, reinterpret_cast<uint8_t*>(out),
                         chunk.dst, count);
        return true;
    }
    const bool may_overflow =
        operation_ <= Arithmetic::Mul || operation_ == Arithmetic::Abs || operation_ == Arithmetic::Neg;
    if (result != source || (saturates_integers() && may_overflow && source < DType::Int64))
        saturate_integers(operation_, result, out, left, right, count);
    store_integers(result, out, chunk.dst, count);
    return true;
}

void Calculator::as_complex(const Chunk& chunk) const {
    const DType part = part_dtype(source_);
    float rows[3][2 * kChunk];
    float* left = rows[0];
    float* right = rows[1];
    float* out = rows[2];
    load_floats(part, chunk.src0, left, 2 * chunk.count);
    if (scalar_bits_ != nullptr) {
        for (int64_t i = 0; i < chunk.count; ++i)
            load_floats(part, reinterpret_cast<const uint8_t*>(scalar_bits_), right + 2 * i, 2);
    } else {
        load_floats(part, chunk.src1, right, 2 * chunk.count);
    }
    if (method_.swaps) std::swap(left, right);
    for (int64_t i = 0; i < 2 * chunk.count; i += 2) {
        const double a = left[i], b = left[i + 1], c = right[i], d = right[i + 1];
        const auto give = [&](double real, double imaginary) {
            out[i] = static_cast<float>(real);
            out[i + 1] = static_cast<float>(imaginary);
        };
        switch (operation_) {
            case Arithmetic::Add:
                give(a + c, b + d);
                break;
            case Arithmetic::Sub:
                give(a - c, b - d);
                break;
            case Arithmetic::Mul:
                give(a * c - b * d, a * d + b * c);
                break;
            case Arithmetic::Div:
                give((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d));
                break;
            default:
                out[i / 2] = static_cast<float>(std::hypot(a, b));
        }
    }
    store_floats(part, out, chunk.dst, is_complex(result_) ? 2 * chunk.count : chunk.count);
}

}  // namespace tilecalc
