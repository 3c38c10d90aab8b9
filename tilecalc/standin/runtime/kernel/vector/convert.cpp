#include "kernel/vector/convert.h"

#include <algorithm>
#include <cmath>

#include "kernel/core/rules.h"
#include "kernel/vector/elements.h"
#include "kernel/vector/saturation.h"

namespace tilecalc {
namespace {

using AscendC::RoundMode;

bool is_directed(RoundMode mode) { return mode >= RoundMode::CAST_FLOOR && mode <= RoundMode::CAST_ODD; }

// Gives the bits of `exact` in a float format, from those of the nearest value. Bits count away from zero.
template <typename Bits, typename Exact, typename Widen>
Bits round_directed(RoundMode mode, Exact exact, Bits nearest, Widen widen) {
    const Exact size = std::abs(exact);
    const Exact nearest_size = std::fabs(widen(nearest));
    if (nearest_size == size || std::isnan(size)) return nearest;
    const Bits inner = nearest - (nearest_size > size ? 1 : 0);
    const Bits outer = inner + 1;
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return exact < 0 ? outer : inner;
        case RoundMode::CAST_CEIL:
            return exact < 0 ? inner : outer;
        case RoundMode::CAST_TRUNC:
            return inner;
        case RoundMode::CAST_ODD:
            return inner | 1U;
        default:
            return size - std::fabs(widen(inner)) == std::fabs(widen(outer)) - size ? outer : nearest;
    }
}

template <typename Format>
void narrow_directed(RoundMode mode, const float* values, uint8_t* to, int64_t count) {
    generate<uint16_t>(to, count, [=](int64_t i) {
        return round_directed(mode, values[i], Format::narrow(values[i]),
                              [](uint16_t bits) { return Format::widen(bits); });
    });
}

// A long double holds every integer and every double.
template <typename Float, typename Bits>
Float rounded(RoundMode mode, long double exact) {
    const auto nearest = static_cast<Float>(exact);
    if (!is_directed(mode)) return nearest;
    return bit_cast<Float>(round_directed(mode, exact, bit_cast<Bits>(nearest), bit_cast<Float, Bits>));
}

void convert_integers(DType source, DType result, RoundMode mode, bool saturates, const uint8_t* from, uint8_t* to,
                      int64_t count) {
    int64_t integers[kChunk];
    load_integers(source, from, integers, count);
    if (result == DType::Float)
        return generate<float>(to, count, [&](int64_t i) { return rounded<float, uint32_t>(mode, integers[i]); });
    if (result == DType::Double)
        return generate<double>(to, count, [&](int64_t i) { return rounded<double, uint64_t>(mode, integers[i]); });
    // A cast that widens has no bits to drop. The dtypes are listed by width, a signed one before its unsigned one.
    if (saturates || static_cast<int>(result) / 2 > static_cast<int>(source) / 2) {
        for (int64_t i = 0; i < count; ++i) integers[i] = saturate(result, integers[i]);
    }
    store_integers(result, integers, to, count);
}

// Of whole numbers, one at a time.
template <typename Float>
void store_whole_numbers(DType result, bool saturates, const void* from, uint8_t* to, int64_t count) {
    const bool limits_infinity = saturates || rule("Cast").has("infinity_saturates");
    int64_t integers[kChunk];
    generate<int64_t>(integers, count, [=](int64_t i) -> int64_t {
        const Float value = std::rint(element<Float>(from, i));
        if (std::isnan(value) || (std::isinf(value) && !limits_infinity)) return 0;
        if (saturates || std::isinf(value))
            return saturate(result,
                            value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(std::max<Float>(value, -0x1p63)));
        const auto size = static_cast<uint64_t>(std::fmod(std::fabs(value), 0x1p64));
        return static_cast<int64_t>(value < 0 ? -size : size);
    });
    store_integers(result, integers, to, count);
}

void convert_floats(DType source, DType result, RoundMode mode, bool saturates, float* values, uint8_t* to,
                    int64_t count) {
    if (is_narrow_float(result)) {
        return store_narrow_floats(result, values, to, count,
                                   {mode, saturates, is_set(ControlBit::Float8KeepsNan), source == DType::Half});
    }
    if (source == result ? mode != RoundMode::CAST_NONE : is_directed(mode) && !is_floating(result))
        round_to_whole_numbers(mode, values, count);
    if (!is_floating(result) && !saturates) return store_whole_numbers<float>(result, false, values, to, count);
    if (is_directed(mode) && (result == DType::Half || result == DType::BFloat16)) {
        (result == DType::Half ? narrow_directed<HalfFormat> : narrow_directed<BFloat16Format>)(mode, values, to,
                                                                                                count);
    } else {
        store_unsaturated(result, values, to, count);
    }
    if (saturates) saturate_floats(result, to, count);
}

void convert_doubles(DType result, RoundMode mode, bool saturates, const uint8_t* from, uint8_t* to, int64_t count) {
    if (!is_floating(result)) {
        // The chip has no other mode for this.
        double whole[kChunk];
        generate<double>(whole, count, [=](int64_t i) { return std::trunc(element<double>(from, i)); });
        return store_whole_numbers<double>(result, saturates, whole, to, count);
    }
    // Rounding to odd keeps all that a second, coarser rounding needs.
    const RoundMode first = result == DType::Float ? mode : RoundMode::CAST_ODD;
    float values[kChunk];
    generate<float>(values, count,
                    [=](int64_t i) { return rounded<float, uint32_t>(first, element<double>(from, i)); });
    convert_floats(DType::Double, result, mode, saturates, values, to, count);
}

}  // namespace

// These avoid the C library, so that the loops are vectorised.
void round_to_whole_numbers(RoundMode mode, float* values, int64_t count) {
    const auto each = [=](auto rounding) {
        generate<float>(values, count, [=](int64_t i) { return std::copysign(rounding(values[i]), values[i]); });
    };
    const auto floor = [](float x) { return nearest_whole(x) - (nearest_whole(x) > x ? 1.0F : 0.0F); };
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return each(floor);
        case RoundMode::CAST_CEIL:
            return each([=](float x) { return floor(-x); });
        case RoundMode::CAST_TRUNC:
            return each([=](float x) { return floor(std::fabs(x)); });
        case RoundMode::CAST_ROUND:
            return each([=](float x) {
                const float below = floor(std::fabs(x));
                return below + (std::fabs(x) - below >= 0.5F ? 1.0F : 0.0F);
            });
        default:
            return each([](float x) { return nearest_whole(x); });
    }
}

void convert_elements(DType source, DType result, RoundMode mode, bool saturates, const uint8_t* from, uint8_t* to,
                      int64_t count) {
    if (unlikely(is_complex(source) || is_complex(result))) {
        if (is_complex(source) != is_complex(result)) return;
        const int64_t first_parts = std::min(2 * count, kChunk);
        const auto bytes_of_first = [=](DType dtype) { return first_parts * (dtype == DType::Complex32 ? 2 : 4); };
        convert_elements(part_dtype(source), part_dtype(result), mode, saturates, from, to, first_parts);
        return convert_elements(part_dtype(source), part_dtype(result), mode, saturates, from + bytes_of_first(source),
                                to + bytes_of_first(result), 2 * count - first_parts);
    }
    if (unlikely(source == DType::Double)) return convert_doubles(result, mode, saturates, from, to, count);
    if (!is_floating(source) &&
        (!is_floating(result) || result == DType::Double || (result == DType::Float && is_directed(mode)))) {
        return convert_integers(source, result, mode, saturates, from, to, count);
    }
    float values[kChunk];
    load_floats(source, from, values, count);
    convert_floats(source, result, mode, saturates, values, to, count);
}

}  // namespace tilecalc
