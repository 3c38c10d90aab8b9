#include "tilecalc/kernel/reg/masks.h"

#include "kernel/core/findings.h"
#include "kernel/reg/function.h"
#include "kernel/reg/masks.h"
#include "kernel/reg/repeats.h"
#include "kernel/vector/lanes.h"

namespace tilecalc::reg {
namespace {

using AscendC::Reg::MaskPattern;

MaskBits leading(int lanes, int width) {
    work_done += kRegisterCallWork;
    MaskBits mask = {{}, {0, true}};
    for (int at = 0, left = lanes * width; at < kMaskWords && left > 0; ++at, left -= 64)
        mask.words[at] = lane_starts(width) & (left >= 64 ? ~uint64_t{0} : (uint64_t{1} << left) - 1);
    return mask;
}

// Of a mask that is not known, or is not used by lanes.
Part extent_of(const Mask& mask) { return Selection(mask, 1).extent(); }

// Bit `at` of the result is `bit(at)`.
template <typename Bit>
MaskBits mask_of(const Origin& origin, Bit bit) {
    work_done += kSlowLanesWork;
    MaskBits mask = {{}, origin};
    for (int at = 0; at < kRegisterBytes; ++at) set_bit(mask.words, at, bit(at));
    return mask;
}

}  // namespace

void stretch_bits(uint64_t* to, const uint8_t* from, int factor) {
    for (int word = 0; word < kMaskWords; ++word) {
        uint64_t bits = 0;
        std::memcpy(&bits, from + word * 8 / factor, 8 / factor);
        for (int done = 1; done < factor; done *= 2) {
            bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
            bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
            bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
            bits = (bits | bits << 2) & 0x3333333333333333;
            bits = ((bits | bits << 1) & 0x5555555555555555) * 3;
        }
        to[word] = bits;
    }
}

void thin_bits(uint8_t* to, const uint8_t* from, int words, int factor) {
    for (int word = 0; word < words; ++word) {
        auto bits = element<uint64_t>(from, word);
        for (int done = 1; done < factor; done *= 2) {
            bits &= 0x5555555555555555;
            bits = (bits | bits >> 1) & 0x3333333333333333;
            bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0F;
            bits = (bits | bits >> 4) & 0x00FF00FF00FF00FF;
            bits = (bits | bits >> 8) & 0x0000FFFF0000FFFF;
            bits = (bits | bits >> 16) & 0x00000000FFFFFFFF;
        }
        std::memcpy(to + word * 8 / factor, &bits, 8 / factor);
    }
}

Mask create_mask(MaskPattern pattern, int width) noexcept {
    const int lanes = kRegisterBytes / width;
    if (pattern == MaskPattern::M3 || pattern == MaskPattern::M4) {
        const int period = (pattern == MaskPattern::M3 ? 3 : 4) * width;
        return mask_of({0, true}, [=](int at) { return at % period == 0; });
    }
    const int counts[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
    return leading(counts[static_cast<size_t>(pattern) % std::size(counts)], width);
}

Mask update_mask(uint32_t& count, int width) noexcept {
    const uint32_t taken = std::min<uint32_t>(count, kRegisterBytes >> __builtin_ctz(width));
    borrow(&count, sizeof(count));
    count -= taken;
    return leading(static_cast<int>(taken), width);
}

Mask mask_from_vector_mask(int width, Site site) noexcept {
    begin_call(site);
    forbid_repeat();
    if (in_counter_mode()) not_modelled(site, "MoveMask in counter mode");
    const LaneBits bits = mask_register_bits();
    MaskBits mask = kAllSelected;
    stretch_bits(mask.words, reinterpret_cast<const uint8_t*>(&bits), std::clamp(width, 2, 4));
    return mask;
}

void mask_from_register(Mask& dst, const Register& src, int width, int part, Site site) noexcept {
    begin_call(site);
    const int bytes = kMaskBytes / width;
    if ((width != 2 && width != 4) || part < 0 || (part + 1) * bytes > kRegisterBytes) {
        if (Finding* finding = report(Code::Unsupported, site)) {
            finding->message = text("MaskGenWithRegTensor has no part ", part, " for elements of ", width, " B.");
            finding->help = "The offset is 0 to 15 for 16-bit types, and 0 to 31 for 32-bit types.";
        }
        return;
    }
    dst = kAllSelected;
    dst.origin = Derived().from(src.origin, {part * bytes, (part + 1) * bytes}, kFromAnywhere);
    if (computes(dst.origin)) stretch_bits(dst.words, src.bytes + part * bytes, width);
}

void combine_masks(MaskLogic logic, Mask& dst, const Mask& src0, const Mask& src1, const Mask& mask) noexcept {
    work_done += kRegisterCallWork;
    const Part used = logic == MaskLogic::Select ? kWhole : extent_of(mask);
    const bool is_and = logic == MaskLogic::And;
    Derived origin = under_mask(mask, 1);
    origin.from(src0.origin, is_and ? used & extent_of(src1) : used, {});
    origin.from(src1.origin, is_and ? used & extent_of(src0) : used, {});
    for (int at = 0; at < kMaskWords; ++at) {
        const uint64_t a = src0.words[at], b = src1.words[at], chosen = mask.words[at];
        const uint64_t exact[] = {a & chosen,       ~a & chosen,      a & b & chosen,
                                  (a | b) & chosen, (a ^ b) & chosen, (a & chosen) | (b & ~chosen)};
        const uint64_t possible[] = {a & chosen, chosen, a & b & chosen, (a | b) & chosen, (a | b) & chosen, a | b};
        dst.words[at] = (origin.is_known ? exact : possible)[static_cast<size_t>(logic)];
    }
    dst.origin = origin;
}

void pack_mask(bool is_high, Mask& dst, const Mask& src) noexcept {
    work_done += kRegisterCallWork;
    MaskBits result = {{}, Derived().from(src.origin, kWhole, packed(2, is_high))};
    thin_bits(bytes_in(result) + (is_high ? kMaskBytes / 2 : 0), bytes_in(src), kMaskWords, 2);
    dst = result;
}

void unpack_mask(bool is_high, Mask& dst, const Mask& src) noexcept {
    work_done += kRegisterCallWork;
    MaskBits result = {{}, Derived().from(src.origin, kWhole, spread(1, is_high))};
    stretch_bits(result.words, bytes_in(src) + (is_high ? kMaskBytes / 2 : 0), 2);
    for (uint64_t& word : result.words) word &= lane_starts(2);
    dst = result;
}

void interleave_masks(int width, Mask& dst0, Mask& dst1, const Mask& src0, const Mask& src1) noexcept {
    const auto half = [&](bool is_high) {
        const Route route = spread(width, is_high);
        return mask_of(Derived().from(src0.origin, kWhole, route).from(src1.origin, kWhole, route), [&](int at) {
            const int place = route.offset + (at >> 1 & -width) + (at & (width - 1));
            return bit_at(((at & width) == 0 ? src0 : src1).words, place);
        });
    };
    const MaskBits low = half(false), high = half(true);
    dst0 = low;
    dst1 = high;
}

void deinterleave_masks(int width, Mask& dst0, Mask& dst1, const Mask& src0, const Mask& src1) noexcept {
    Derived origin;
    origin.from(src0.origin, kWhole, packed(2 * width, false)).from(src1.origin, kWhole, packed(2 * width, true));
    const auto every_other = [&](int first) {
        return mask_of(origin, [&](int at) {
            const int place = 2 * (at & -width) + first + (at & (width - 1));
            return bit_at((place < kRegisterBytes ? src0 : src1).words, place % kRegisterBytes);
        });
    };
    const MaskBits even = every_other(0), odd = every_other(width);
    dst0 = even;
    dst1 = odd;
}

}  // namespace tilecalc::reg
