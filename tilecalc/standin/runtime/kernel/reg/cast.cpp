// Calls whose result has another dtype than their source.
#include <optional>

#include "kernel/core/findings.h"
#include "kernel/reg/function.h"
#include "kernel/reg/selection.h"
#include "kernel/vector/calculator.h"
#include "kernel/vector/convert.h"
#include "kernel/vector/saturation.h"
#include "tilecalc/kernel/reg/arithmetic.h"

namespace tilecalc::reg {
namespace {

using AscendC::RoundMode;
using AscendC::Reg::CastTrait;
using AscendC::Reg::MaskMergeMode;
using AscendC::Reg::SatMode;

constexpr Type kFloats = {DType::Float, 4, 1};
constexpr Type kHalves = {DType::Half, 2, 1};

// A register is cut into groups, each with one element of the wider dtype. Two 4-bit elements count as one.
struct Groups {
    Groups(Type result, Type source, int place) {
        const bool has_pairs = is_half_byte(result.dtype) || is_half_byte(source.dtype);
        const auto bytes_of = [=](Type type) { return type.bytes * (has_pairs && !is_half_byte(type.dtype) ? 2 : 1); };
        result_bytes = bytes_of(result);
        source_bytes = bytes_of(source);
        const bool is_two = result.registers == 2 || source.registers == 2;
        width = is_two ? std::min(result_bytes, source_bytes) : std::max(result_bytes, source_bytes);
        count = kRegisterBytes >> __builtin_ctz(width);
        elements = has_pairs ? 2 * count : count;
        source_start = source_bytes < width ? place * source_bytes & (width - 1) : 0;
        result_start = result_bytes < width ? place * result_bytes & (width - 1) : 0;
    }

    // The mask is read at the source's lanes.
    Selection selected_by(const MaskBits& mask) const { return {mask, width, source_start}; }

    const uint8_t* sources(Type type, const Register* source, Row& room) const {
        if (source_bytes >= width) return elements_of(type, source, room);
        copy_elements(room.bytes, source_bytes, source->bytes + source_start, width, source_bytes, count);
        return room.bytes;
    }

    // The rest of a group becomes 0.
    void give(Type type, Register* result, const uint8_t* results, const Selection& selection) const {
        if (result_bytes >= width) return put(type, result, results, selection, false);
        uint8_t placed[kRegisterBytes] = {};
        copy_elements(placed + result_start, width, results, result_bytes, result_bytes, count);
        selection.blend(result->bytes, placed, nullptr);
    }

    int result_bytes, source_bytes, width, count, elements, source_start, result_start;
};

ByCall<bool> has_cast;

void check_cast(Type result, Type source, CastTrait trait, const Groups& groups, Site site) {
    const auto key = [=] { return text("results.", source.dtype); };
    const auto pair = static_cast<uint32_t>(source.dtype) << 8 | static_cast<uint32_t>(result.dtype);
    const bool exists =
        has_cast.get("Reg::Cast", pair, [&] { return rule("Reg::Cast", site).allows(result.dtype, key().c_str()); });
    const int narrow_bytes = std::min(groups.result_bytes, groups.source_bytes);
    const int place = static_cast<int>(trait.layoutMode);
    if (likely(exists && (narrow_bytes == groups.width || (place >= 0 && place * narrow_bytes < groups.width)))) return;
    Finding* finding = report(Code::Unsupported, site);
    if (finding == nullptr) return;
    finding->message = text("This chip has no Reg::Cast from ", source.dtype, " to ", result.dtype,
                            exists ? " with this RegLayout." : ".");
    finding->help =
        exists ? text("Choose one of the first ", groups.width / narrow_bytes, " places, from RegLayout::ZERO.")
               : "`tilecalc explain Reg::Cast` lists the pairs.";
}

}  // namespace

void cast(Type result, Type source, CastTrait::Bits bits, Register* dst, const Register* src, const Mask& mask,
          Site site) noexcept {
    begin_call(site);
    const auto trait = bit_cast<CastTrait>(bits);
    const Groups groups(result, source, std::max(static_cast<int>(trait.layoutMode), 0));
    check_cast(result, source, trait, groups, site);
    const Selection selection = groups.selected_by(mask);
    const bool merges = trait.mrgMode == MaskMergeMode::MERGING;
    Derived origin = under_mask(mask, groups.width);
    origin.from(source, src, selection.extent(), in_place(groups.width));
    if (merges) keep_others(origin, result, dst, mask, Selection(mask, width_of(result)));
    origin.give_to(result, dst);
    if (!computes(origin, is_narrow_float(result.dtype) ? kSlowLanesWork : 2 * kLanesWork)) return;

    const auto own_mode =
        trait.satMode == SatMode::UNKNOWN ? std::nullopt : std::optional(trait.satMode == SatMode::SAT);
    // An exponent alone is cut out, not rounded.
    const RoundMode rounding = result.dtype == DType::Float8E8M0 ? RoundMode::CAST_TRUNC : trait.roundMode;
    Row room;
    Row results;
    convert_elements(source.dtype, result.dtype, rounding, cast_saturates(result.dtype, own_mode),
                     groups.sources(source, src, room), results.bytes, groups.elements);
    if (!merges) return groups.give(result, dst, results.bytes, selection);
    Register whole[2];
    groups.give(result, whole, results.bytes, selection);
    put(result, dst, elements_of(result, whole, room), Selection(mask, width_of(result)), true);
}

void truncate(Type type, RoundMode mode, Register& dst, const Register& src, const Mask& mask, Site site) noexcept {
    begin_call("Reg::Truncate", type.dtype, site);
    const Selection selection(mask, type.bytes);
    dst.origin = under_mask(mask, type.bytes).from(src.origin, selection.extent(), in_place(type.bytes));
    if (!computes(dst.origin, 2 * kLanesWork)) return;
    convert_elements(type.dtype, type.dtype, mode == RoundMode::CAST_NONE ? RoundMode::CAST_RINT : mode, false,
                     src.bytes, dst.bytes, lanes_of(type));
    selection.blend(dst.bytes, dst.bytes, nullptr);
}

void multiply_and_cast(int place, Register& dst, const Register& src, float factor, const Mask& mask,
                       Site site) noexcept {
    begin_call(site);
    const Groups groups(kHalves, kFloats, place);
    const Selection selection = groups.selected_by(mask);
    dst.origin = under_mask(mask, groups.width).from(src.origin, selection.extent(), in_place(groups.width));
    if (!computes(dst.origin, kSlowLanesWork)) return;
    Row results;
    generate<float>(results.bytes, groups.count, [&](int64_t at) { return element<float>(src.bytes, at) * factor; });
    convert_elements(DType::Float, DType::Half, RoundMode::CAST_ROUND, cast_saturates(DType::Half), results.bytes,
                     results.bytes, groups.count);
    groups.give(kHalves, &dst, results.bytes, selection);
}

void exp_of_difference(Type source, int place, Register& dst, const Register& src0, const Register& src1,
                       const Mask& mask, Site site) noexcept {
    begin_call("Reg::ExpSub", source.dtype, site);
    const Groups groups(kFloats, source, place);
    const Selection selection = groups.selected_by(mask);
    Derived origin = under_mask(mask, groups.width);
    for (const Register* each : {&src0, &src1}) origin.from(each->origin, selection.extent(), in_place(groups.width));
    dst.origin = origin;
    if (!computes(origin, kSlowLanesWork)) return;
    Row rooms[2];
    Row results;
    const uint64_t unused = 0;
    Method method;
    method.flushes = true;
    Calculator(Arithmetic::Sub, source.dtype, DType::Float,
               nullptr)({results.bytes, groups.sources(source, &src0, rooms[0]),
                         groups.sources(source, &src1, rooms[1]), 0, groups.count});
    Calculator(Arithmetic::Exp, DType::Float, DType::Float, &unused,
               method)({results.bytes, results.bytes, nullptr, 0, groups.count});
    selection.blend(dst.bytes, results.bytes, nullptr);
}

}  // namespace tilecalc::reg
