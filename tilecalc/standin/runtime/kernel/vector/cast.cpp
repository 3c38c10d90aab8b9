#include "tilecalc/kernel/vector/cast.h"

#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/convert.h"
#include "kernel/vector/elementwise.h"
#include "kernel/vector/saturation.h"

namespace tilecalc {
namespace {

using AscendC::RoundMode;

constexpr std::array<const char*, 8> kModeNames = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                                   "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
constexpr size_t kDTypes = static_cast<size_t>(DType::Other) + 1;

const std::vector<std::string>& mode_words(DType source, DType result) {
    return rule("Cast").words(text("modes.", source, ".", result).c_str());
}

// A bit per mode that the chip has for the pair.
unsigned modes_of(DType source, DType result) {
    static std::optional<unsigned> known[kDTypes][kDTypes];
    std::optional<unsigned>& modes = known[static_cast<size_t>(source)][static_cast<size_t>(result)];
    if (!modes) {
        modes = 0;
        for (const std::string& word : mode_words(source, result)) {
            *modes |= 1U << (std::find(kModeNames.begin(), kModeNames.end(), word) - kModeNames.begin());
        }
    }
    return *modes;
}

std::string route_between(DType source, DType result) {
    for (const DType middle : {DType::Float, DType::Half, DType::Int32}) {
        if (modes_of(source, middle) != 0 && modes_of(middle, result) != 0) return text("Cast to ", middle, " first.");
    }
    return "`tilecalc explain Cast` lists the pairs.";
}

void check_cast(DType source, DType result, RoundMode mode, Site site) {
    const unsigned modes = modes_of(source, result);
    const size_t index = static_cast<size_t>(mode) % kModeNames.size();
    if ((modes >> index & 1U) != 0) return;
    Finding* finding = report(Code::Unsupported, site);
    if (finding == nullptr) return;
    finding->message = text("This chip has no Cast from ", source, " to ", result);
    if (modes == 0) {
        finding->message += ".";
        finding->help =
            source == result ? "To copy a tensor, use DataCopy or Adds with 0." : route_between(source, result);
        return;
    }
    finding->message += text(" with ", kModeNames[index], ". The device skips the call.");
    finding->help = text("The modes for this pair are: ", joined(mode_words(source, result), " "), ".");
}

// The scale register. What its bits mean depends on the call that reads it.
struct ScaleRegister {
    enum class Holds : uint8_t { Nothing, Half, Packed, Table };

    Holds holds = Holds::Nothing;
    uint64_t bits = 0;
    Local table{};
};

PerCore<ScaleRegister> scale_register;

constexpr int kOffsetShift = 37;
constexpr int kSignShift = 46;

uint64_t pack_scale(float scale, int16_t offset, bool is_signed) {
    return bit_cast<uint32_t>(scale) | static_cast<uint64_t>(offset & 0x1FF) << kOffsetShift |
           static_cast<uint64_t>(is_signed) << kSignShift;
}

uint8_t quantise(int16_t value, uint64_t packed) {
    // The device keeps ten bits of the scale's fraction, and nine of the offset and of the product.
    const auto scale = bit_cast<float>(static_cast<uint32_t>(packed) & ~0x1FFFU);
    const int64_t offset = static_cast<int64_t>((packed >> kOffsetShift & 0x1FF) ^ 0x100) - 0x100;
    const float product = std::rint(static_cast<float>(value) * scale);
    const auto scaled = static_cast<int64_t>(product != product ? 0 : std::clamp(product, -256.0F, 255.0F));
    return static_cast<uint8_t>(
        saturate((packed >> kSignShift & 1) != 0 ? DType::Int8 : DType::UInt8, scaled + offset));
}

bool require_scale(const char* name, ScaleRegister::Holds wanted, Site site) {
    if (scale_register->holds == wanted) return true;
    if (Finding* finding = report(Code::UndefinedValue, site)) {
        const char* arguments = wanted == ScaleRegister::Holds::Half     ? "half scale"
                                : wanted == ScaleRegister::Holds::Packed ? "scale, offset, signMode"
                                                                         : "tensor, VdeqInfo";
        finding->message = text("For these dtypes ", name, " multiplies by a scale, which this core has not set.");
        finding->help = text("Call SetDeqScale(", arguments, ") first.");
    }
    return false;
}

// int32 to float16. With `src1` it adds that first, and drops what is negative.
void scale_to_half(Instruction& call, const Extent& extent, const Strided& dst, const Strided& src0,
                   const Strided* src1) {
    const bool is_one =
        scale_register->holds == ScaleRegister::Holds::Nothing && rule("SetDeqScale").is("starts_at_one");
    const bool is_set = !is_one && require_scale(call.name(), ScaleRegister::Holds::Half, call.site());
    const float scale = is_set ? float_from_bits(DType::Half, scale_register->bits) : 1.0F;
    Elementwise(call, extent, {dst, &src0, src1}).run([&](const Chunk& chunk) {
        float values[kChunk];
        for (int64_t i = 0; i < chunk.count; ++i) {
            const uint32_t addend = src1 != nullptr ? element<uint32_t>(chunk.src1, i) : 0;
            const float value =
                static_cast<float>(static_cast<int32_t>(element<uint32_t>(chunk.src0, i) + addend)) * scale;
            values[i] = src1 != nullptr && value <= 0 ? 0 : value;
        }
        store_floats(DType::Half, values, chunk.dst, chunk.count);
    });
}

// int16 to 8 bits. A block of sources fills half a block of the destination.
void quantise_blocks(Instruction& call, bool per_lane, bool upper_half, const Extent& extent, const Strided& dst,
                     const Strided& src) {
    constexpr int64_t kWidth = AscendC::VDEQ_TENSOR_SIZE;
    const Lanes lanes = resolve(call.name(), extent, kMostLanes, call.site());
    if (lanes.empty()) return;
    const bool is_set =
        require_scale(call.name(), per_lane ? ScaleRegister::Holds::Table : ScaleRegister::Holds::Packed, call.site());
    const bool is_signed = (scale_register->bits >> kSignShift & 1) != 0;
    if (is_set && !per_lane && is_signed != (dst.tensor.dtype == DType::Int8)) {
        report_broken_rule(call.site(), "The signMode of SetDeqScale does not fit the dtype of dst.",
                           "Pass true for int8, and false for uint8.");
    }
    const uint8_t* table =
        per_lane && is_set ? call.reads(scale_register->table, {0, kWidth * sizeof(uint64_t)}, "vdeq") : nullptr;
    const Layout from(src, kMostLanes);
    const uint8_t* sources = from.read_by(call, lanes, "src");
    const int64_t repeat_step = dst.repeat_stride == Strided::kDense ? kRepeatBytes : dst.repeat_stride * kBlockBytes;
    const auto place = [&](int64_t repeat, int64_t lane) {
        return repeat * repeat_step + lane / kWidth * dst.block_stride * kBlockBytes + (upper_half ? kWidth : 0) +
               lane % kWidth;
    };
    uint8_t* results = nullptr;
    lanes.for_each_stretch([&](int64_t first_repeat, int64_t repeats, LaneBits active) {
        for (int64_t lane = 0; lane < kMostLanes; lane += kWidth) {
            for_each_run(active & leading_lanes(kWidth) << lane, [&](int64_t first, int64_t count) {
                results =
                    call.writes(dst.tensor, repeated(place(first_repeat, first), count, repeats, repeat_step), "dst");
            });
        }
    });
    call.repeats = lanes.repeats();
    if (!call.computes()) return;
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        uint8_t row[kRepeatBytes];
        from.gather(sources, repeat, lanes.of_repeat(repeat), row);
        for_each_run(lanes.of_repeat(repeat), [&](int64_t first, int64_t count) {
            for (int64_t lane = first; lane < first + count; ++lane) {
                const uint64_t packed =
                    table != nullptr ? element<uint64_t>(table, lane % kWidth) : scale_register->bits;
                results[place(repeat, lane)] = quantise(element<int16_t>(row, lane), packed);
            }
        });
    }
}

}  // namespace

void vector_cast(RoundMode mode, Extent extent, Strided dst, Strided src, Site site) {
    const DType source = src.tensor.dtype;
    const DType result = dst.tensor.dtype;
    check_cast(source, result, mode, site);
    Instruction call("Cast", PIPE_V, site);
    if (source == DType::Int32 && result == DType::Half) return scale_to_half(call, extent, dst, src, nullptr);
    const Elementwise work(call, extent, {dst, &src});
    if ((is_half_byte(source) || is_half_byte(result)) && work.lanes().end() % 2 != 0) {
        if (Finding* finding = report(Code::VectorLimit, site, Severity::Warning, 3)) {
            finding->message = text("Cast is given an odd number of ", is_half_byte(source) ? source : result,
                                    " elements, but two of them share a byte.");
            finding->help = "Round the count or the mask up to an even number.";
        }
    }
    work.run([=](const Chunk& chunk) {
        convert_elements(source, result, mode, cast_saturates(result, true), chunk.src0, chunk.dst, chunk.count);
    });
}

void vector_cast_scaled(const char* name, bool per_lane, bool upper_half, Extent extent, Strided dst, Strided src,
                        Site site) {
    if (!require_result(name, src.tensor.dtype, dst.tensor.dtype, site)) return;
    Instruction call(name, PIPE_V, site);
    if (dst.tensor.dtype == DType::Half) return scale_to_half(call, extent, dst, src, nullptr);
    quantise_blocks(call, per_lane, upper_half, extent, dst, src);
}

void vector_add_scaled_relu(Extent extent, Strided dst, Strided src0, Strided src1, Site site) {
    if (!require_result("AddDeqRelu", src0.tensor.dtype, dst.tensor.dtype, site)) return;
    Instruction call("AddDeqRelu", PIPE_V, site);
    // The sums pass through the reserve.
    const int64_t sum_bytes = extent.form == Extent::Form::Count
                                  ? static_cast<uint32_t>(extent.mask.number) * int64_t{4}
                              : in_counter_mode() ? limits().reserve_bytes
                                                  : static_cast<uint8_t>(extent.repeats) * kRepeatBytes;
    if (sum_bytes > 0) call.uses_reserve(std::min(sum_bytes, limits().reserve_bytes));
    scale_to_half(call, extent, dst, src0, &src1);
}

void set_scale(Half scale, Site site) {
    rule("SetDeqScale", site);
    *scale_register = {ScaleRegister::Holds::Half, scale.bits};
}

void set_scale(float scale, int16_t offset, bool is_signed, Site site) {
    rule("SetDeqScale", site);
    *scale_register = {ScaleRegister::Holds::Packed, pack_scale(scale, offset, is_signed)};
}

void set_scales(const Local& table, const AscendC::VdeqInfo& scales, Site site) {
    require_dtype("SetDeqScale", table.dtype, site);
    *scale_register = {ScaleRegister::Holds::Table, 0, table};
    // The scalar pipe writes the table, and the call orders that before later vector calls.
    Instruction call("SetDeqScale", PIPE_V, site);
    uint8_t* entries = call.writes(table, {0, AscendC::VDEQ_TENSOR_SIZE * sizeof(uint64_t)}, "vdeq");
    if (!call.computes()) return;
    generate<uint64_t>(entries, AscendC::VDEQ_TENSOR_SIZE, [&](int64_t lane) {
        return pack_scale(scales.vdeqScale[lane], scales.vdeqOffset[lane], scales.vdeqSignMode[lane]);
    });
}

}  // namespace tilecalc
