// Calls that move lanes.
#include "tilecalc/kernel/reg/rearrange.h"

#include "kernel/reg/function.h"
#include "kernel/reg/selection.h"
#include "kernel/reg/unaligned.h"
#include "kernel/vector/elements.h"

namespace tilecalc::reg {

void pack(Type source, bool is_high, Register& dst, const Register* src, Site site) noexcept {
    begin_call("Reg::Pack", source.dtype, site);
    if (source.registers == 2) {
        dst.origin = src->origin;
        return void(std::memmove(dst.bytes, src->bytes, kRegisterBytes));
    }
    dst.origin = Derived().from(src->origin, kWhole, packed(source.bytes, is_high));
    if (!computes(dst.origin)) return;
    Row both = {};
    uint8_t dropped[kRegisterBytes];
    std::memcpy(both.bytes + (is_high ? kRegisterBytes : 0), src->bytes, kRegisterBytes);
    unzip(dst.bytes, dropped, both.bytes, std::max(source.bytes / 2, 1));
}

void unpack(Type result, Type source, bool is_high, Register* dst, const Register& src, Site site) noexcept {
    begin_call("Reg::UnPack", source.dtype, site);
    const Route route = result.registers == 2 ? in_place(source.bytes) : spread(source.bytes, is_high);
    Derived().from(src.origin, kWhole, route).give_to(result, dst);
    if (!computes(dst->origin)) return;
    const bool is_signed = source.dtype == DType::Int8 || source.dtype == DType::Int16 || source.dtype == DType::Int32;
    uint8_t upper[kRegisterBytes] = {};
    for (int at = 0; is_signed && at < kRegisterBytes; ++at)
        upper[at] = src.bytes[at | (source.bytes - 1)] < 0x80 ? 0 : 0xFF;
    Row wide;
    zip(wide.bytes, src.bytes, upper, source.bytes);
    put_all(result, dst, wide.bytes + 2 * route.offset);
}

void interleave(Type type, Register* dst0, Register* dst1, const Register* src0, const Register* src1,
                Site site) noexcept {
    begin_call(site);
    const int width = width_of(type);
    Derived origins[2];
    for (const bool is_high : {false, true}) {
        origins[is_high]
            .from(type, src0, kWhole, spread(width, is_high))
            .from(type, src1, kWhole, spread(width, is_high));
    }
    origins[0].give_to(type, dst0);
    origins[1].give_to(type, dst1);
    for (int at = 0; at < type.registers && computes(origins[0]); ++at) {
        Row both;
        zip(both.bytes, src0[at].bytes, src1[at].bytes, width);
        std::memcpy(dst0[at].bytes, both.bytes, kRegisterBytes);
        std::memcpy(dst1[at].bytes, both.bytes + kRegisterBytes, kRegisterBytes);
    }
}

void deinterleave(Type type, Register* dst0, Register* dst1, const Register* src0, const Register* src1,
                  Site site) noexcept {
    begin_call(site);
    const int width = width_of(type);
    Derived origin;
    origin.from(type, src0, kWhole, packed(2 * width, false)).from(type, src1, kWhole, packed(2 * width, true));
    origin.give_to(type, dst0);
    origin.give_to(type, dst1);
    for (int at = 0; at < type.registers && computes(origin); ++at) {
        Row both;
        std::memcpy(both.bytes, src0[at].bytes, kRegisterBytes);
        std::memcpy(both.bytes + kRegisterBytes, src1[at].bytes, kRegisterBytes);
        unzip(dst0[at].bytes, dst1[at].bytes, both.bytes, width);
    }
}

void gather_lanes(Type type, Register& dst, const Register& src, const Register& index, Site site) noexcept {
    begin_call(site);
    const int width = type.bytes;
    // The low byte of an index is all that counts.
    const auto place_of = [&](int start) { return index.bytes[start] * width & (kRegisterBytes - 1); };
    Part used = index.origin.is_known ? Part(kRegisterBytes, 0) : kWhole;
    for (int start = 0; index.origin.is_known && start < kRegisterBytes; start += width)
        used = {std::min<int>(used.start, place_of(start)), std::max<int>(used.stop, place_of(start) + width)};
    const Origin origin = Derived().from(index.origin, kWhole, in_place(width)).from(src.origin, used, kFromAnywhere);
    dst.origin = origin;
    if (!computes(origin, 3 * kLanesWork)) return;
    uint8_t picked[kRegisterBytes];
    for (int start = 0; start < kRegisterBytes; start += width)
        copy_element(picked + start, src.bytes + place_of(start), width);
    std::memcpy(dst.bytes, picked, kRegisterBytes);
}

void squeeze(Type type, bool counts, Register& dst, const Register& src, const Mask& mask, Site site) noexcept {
    begin_call("Reg::Squeeze", type.dtype, site);
    const Selection selection(mask, type.bytes);
    uint8_t kept[kRegisterBytes] = {};
    int64_t bytes = 0;
    selection.for_each_run([&](Part run) {
        std::memcpy(kept + bytes, src.bytes + run.start, run.stop - run.start);
        bytes += run.stop - run.start;
    });
    if (counts) note_squeezed(mask.origin.is_known ? bytes : make_up_count(bytes / type.bytes) * type.bytes);
    dst.origin = Derived().from(mask.origin, kWhole, kFromAnywhere).from(src.origin, selection.extent(), kFromAnywhere);
    if (computes(dst.origin, 3 * kLanesWork)) std::memcpy(dst.bytes, kept, kRegisterBytes);
}

void count_selected(Type type, Register& dst, const Mask& mask, Site site) noexcept {
    begin_call("Reg::Unsqueeze", type.dtype, site);
    dst.origin = Derived().from(mask.origin, kWhole, kFromAnywhere);
    if (!computes(dst.origin, 3 * kLanesWork)) return;
    uint64_t count = 0;
    for (int start = 0; start < kRegisterBytes; start += type.bytes) {
        copy_element(dst.bytes + start, &count, type.bytes);
        count += bit_at(mask.words, start) ? 1 : 0;
    }
}

}  // namespace tilecalc::reg
