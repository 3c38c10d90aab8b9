#include "tilecalc/kernel/vector/select.h"

#include <cstring>
#include <optional>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/pattern.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/vector/comparison.h"
#include "kernel/vector/elementwise.h"
#include "kernel/vector/overlap.h"
#include "tilecalc/kernel/arch3510/arithmetic.h"

namespace tilecalc {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

struct CompareRegister {
    static constexpr int64_t kBytes = kMostLanes / 8;

    CompareRegister() { fill_with_junk(bytes, kBytes); }

    uint8_t bytes[kBytes];
};

PerCore<CompareRegister> compare_register;

// Gives a bit per lane, lowest first. `count` is a multiple of 8.
template <typename T>
void compare_values(CMPMODE mode, const T* left, const T* right, int64_t count, uint8_t* bits) {
    uint8_t truths[kMostLanes];
    with_comparison(mode, [&](auto holds) {
        generate<uint8_t>(truths, count, [=](int64_t i) { return holds(left[i], right[i]); });
    });
    // The product moves the low bits of eight bytes into the top byte.
    for (int64_t i = 0; i < count / 8; ++i) bits[i] = element<uint64_t>(truths, i) * 0x0102040810204080U >> 56;
}

void compare_rows(CMPMODE mode, DType dtype, const uint8_t* left, const uint8_t* right, int64_t count, uint8_t* bits) {
    if (dtype == DType::Double || dtype == DType::UInt64) {
        const auto compare_as = [&](auto zero) {
            decltype(zero) values[2][kMostLanes];
            std::memcpy(values[0], left, count * sizeof(zero));
            std::memcpy(values[1], right, count * sizeof(zero));
            compare_values(mode, values[0], values[1], count, bits);
        };
        return dtype == DType::Double ? compare_as(0.0) : compare_as(uint64_t{0});
    }
    if (is_floating(dtype)) {
        float values[2][kMostLanes];
        load_floats(dtype, left, values[0], count);
        load_floats(dtype, right, values[1], count);
        return compare_values(mode, values[0], values[1], count, bits);
    }
    int64_t values[2][kMostLanes];
    load_integers(dtype, left, values[0], count);
    load_integers(dtype, right, values[1], count);
    compare_values(mode, values[0], values[1], count, bits);
}

void check_comparison(const char* name, CMPMODE mode, DType dtype, Site site) {
    if (!require_dtype(name, dtype, site) || mode == CMPMODE::EQ || !rule(name).allows(dtype, "equal_only")) return;
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("On this chip, ", name, " takes ", dtype,
                                " only with CMPMODE::EQ. The device tests for equality whatever the mode.");
        finding->help = "Cast to float32 first, or compare the result of Max or Min for equality.";
    }
}

// On some chips a comparison into a tensor does whole repeats, whatever the mask.
Lanes compared_lanes(const char* name, const Extent& extent, int64_t per_repeat, Site site) {
    static const bool follows_mask = rule("Compare").is("follows_mask");
    if (follows_mask) return resolve(name, extent, per_repeat, site);
    Lanes lanes = Lanes::counted(0, per_repeat);
    if (extent.form != Extent::Form::Count) {
        // It never sets the mask, but in counter mode the register still gives the repeats.
        lanes.masked_repeats = in_counter_mode() ? resolve(name, masked<false>(0, 1), per_repeat, site).repeats()
                                                 : repeats_in_range(name, extent.repeats, site);
        return lanes;
    }
    const int64_t count = static_cast<uint32_t>(extent.mask.number);
    if (count == 0) report_zero_count(name, site);
    lanes.masked_repeats = count / per_repeat;
    if (count % per_repeat == 0) return lanes;
    if (Finding* finding = report(Code::UnalignedCopy, site, Severity::Warning)) {
        finding->message = text(name, " is given ", counted(count, "element"), ", but does only whole repeats of ",
                                per_repeat, ". There is no result for the last ", count % per_repeat, ".");
        finding->help = text("Round the count up to a multiple of ", per_repeat, ", and size the buffers for that.");
    }
    return lanes;
}

struct Choice {
    // A bit per lane.
    const uint8_t* bits;
    // In mode 0 every repeat starts at the first bit again. Otherwise 0.
    int64_t period;
    // In place of src1.
    std::optional<uint64_t> scalar_bits;
    // A set bit then takes the scalar.
    bool is_inverted;
};

template <typename T>
void choose(const Choice& choice, const Chunk& chunk, uint8_t* out) {
    const auto scalar = static_cast<T>(choice.scalar_bits.value_or(0));
    const int inversion = choice.is_inverted ? 1 : 0;
    const int64_t wrap = choice.period - 1;
    const bool has_scalar = choice.scalar_bits.has_value();
    generate<T>(out, chunk.count, [&](int64_t i) {
        const int64_t lane = (chunk.first + i) & wrap;
        const T other = has_scalar ? scalar : element<T>(chunk.src1, i);
        const auto takes_first =
            static_cast<T>(-static_cast<T>((choice.bits[lane >> 3] >> (lane & 7) & 1) ^ inversion));
        return static_cast<T>((element<T>(chunk.src0, i) & takes_first) | (other & ~takes_first));
    });
}

// Without `selector`, the bits are in the compare register.
void select(Instruction& call, const Extent& extent, const Operands& operands, const Local* selector, bool rereads,
            std::optional<uint64_t> scalar_bits, bool is_inverted = false) {
    const Elementwise work(call, extent, operands);
    const Lanes& lanes = work.lanes();
    if (lanes.empty()) return;
    Choice choice{compare_register->bytes, rereads ? lanes.per_repeat : 0, scalar_bits, is_inverted};
    if (selector != nullptr) {
        const int64_t bytes = ((rereads ? std::min(lanes.end(), lanes.per_repeat) : lanes.end()) + 7) / 8;
        choice.bits = call.reads(*selector, {0, bytes}, "selMask");
        if (rereads && call.computes()) {
            std::memcpy(compare_register->bytes, choice.bits, bytes);
            choice.bits = compare_register->bytes;
        }
    }
    const int64_t element_bytes = operands.dst.tensor.element_bytes;
    work.run([&](const Chunk& chunk) {
        // Kernels put the selector in the destination's buffer, so no result is stored before all bits are read.
        uint8_t chosen[kChunk * sizeof(uint64_t)];
        (element_bytes == 1   ? choose<uint8_t>
         : element_bytes == 2 ? choose<uint16_t>
         : element_bytes == 4 ? choose<uint32_t>
                              : choose<uint64_t>)(choice, chunk, chosen);
        std::memcpy(chunk.dst, chosen, chunk.count * element_bytes);
    });
}

}  // namespace

void vector_compare(const char* name, CMPMODE mode, Extent extent, const Local* dst, Strided src0, const Strided* src1,
                    uint64_t scalar_bits, Site site) {
    const DType dtype = src0.tensor.dtype;
    check_comparison(name, mode, dtype, site);
    if (dst != nullptr) require_mask_dtype(name, dst->dtype, site);
    const int64_t per_repeat = lanes_per_repeat(element_bits(src0.tensor));
    Lanes lanes =
        dst != nullptr ? compared_lanes(name, extent, per_repeat, site) : resolve(name, extent, per_repeat, site);
    if (lanes.empty()) return;
    if (dst == nullptr) lanes = {per_repeat, 1, lanes.of_repeat(0), 0};

    Instruction call(name, PIPE_V, site);
    call.repeats = lanes.repeats();
    const Layout left(src0, per_repeat);
    const Layout right(src1 != nullptr ? *src1 : src0, per_repeat);
    const uint8_t* left_bytes = left.read_by(call, lanes, src1 != nullptr ? "src0" : "src");
    const uint8_t* right_bytes = src1 != nullptr ? right.read_by(call, lanes, "src1") : nullptr;
    const int64_t result_bytes = divide_up(lanes.end(), 8);
    uint8_t* bits = dst != nullptr ? call.writes(*dst, {0, result_bytes}, "dst") : compare_register->bytes;
    if (dst != nullptr) {
        const Span results = {0, per_repeat / 8, lanes.repeats(), per_repeat / 8};
        check_sources_survive(call, *dst, results, left, lanes, src1 != nullptr ? "src0" : "src");
        if (src1 != nullptr) check_sources_survive(call, *dst, results, right, lanes, "src1");
    }
    if (!call.computes()) return;

    uint8_t rows[2][kRepeatBytes] = {};
    if (src1 == nullptr) Pattern(scalar_bits, src0.tensor.element_bytes).fill(rows[1], 0, kRepeatBytes);
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        const LaneBits active = lanes.of_repeat(repeat);
        left.gather(left_bytes, repeat, active, rows[0]);
        if (src1 != nullptr) right.gather(right_bytes, repeat, active, rows[1]);
        LaneBits truths = 0;
        compare_rows(mode, dtype, rows[0], rows[1], per_repeat, reinterpret_cast<uint8_t*>(&truths));
        truths &= active;
        const int64_t done = repeat * per_repeat / 8;
        std::memcpy(bits + done, &truths,
                    dst != nullptr ? std::min(per_repeat / 8, result_bytes - done) : CompareRegister::kBytes);
    }
}

void vector_select(SELMODE mode, Extent extent, Strided dst, Local selector, Strided src0, const Strided* src1,
                   uint64_t scalar_bits, Site site) {
    require_dtype("Select", dst.tensor.dtype, site);
    require_mask_dtype("Select", selector.dtype, site);
    if ((mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) != (src1 == nullptr)) {
        if (Finding* finding = report(Code::Unsupported, site, Severity::Error, 1)) {
            finding->message = src1 == nullptr ? "Select is given a scalar, but a mode for two tensors."
                                               : "Select is given two tensors, but the mode for a scalar.";
            finding->help =
                src1 == nullptr ? "Use SELMODE::VSEL_TENSOR_SCALAR_MODE." : "Use SELMODE::VSEL_TENSOR_TENSOR_MODE.";
        }
    }
    const bool rereads = mode == SELMODE::VSEL_CMPMASK_SPR;
    Instruction call("Select", PIPE_V, site);
    // The scalar, or the selector's address, reaches the compare register by way of 32 elements there.
    if (!rereads) call.uses_reserve(kBlockBytes * (src1 == nullptr ? dst.tensor.element_bytes : sizeof(uint32_t)));
    select(call, extent, {dst, &src0, src1}, &selector, rereads,
           src1 == nullptr ? std::optional(scalar_bits) : std::nullopt);
}

void vector_select_scalar(bool scalar_is_first, Extent extent, Strided dst, Local selector, Strided src,
                          uint64_t scalar_bits, Site site) {
    require_dtype("Select", dst.tensor.dtype, site);
    require_mask_dtype("Select", selector.dtype, site);
    Instruction call("Select", PIPE_V, site);
    select(call, extent, {dst, &src}, &selector, false, scalar_bits, scalar_is_first);
}

void vector_select_by_register(SELMODE mode, int64_t repeats, Strided dst, Strided src0, Strided other, Site site) {
    require_dtype("Select", dst.tensor.dtype, site);
    const Extent extent = masked<false>(0, repeats);
    const auto held = element<uint64_t>(compare_register->bytes, 0);
    if (mode == SELMODE::VSEL_TENSOR_TENSOR_MODE && !holds_values()) {
        // The selector's address is one of the values that this run lacks. Asking for one says so in the report.
        make_up_count(1);
    }
    Instruction call("Select", PIPE_V, site);
    if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) return select(call, extent, {dst, &src0}, &other.tensor, false, held);
    if (mode == SELMODE::VSEL_CMPMASK_SPR || !holds_values())
        return select(call, extent, {dst, &src0, &other}, nullptr, true, {});
    const Local selector = local_at(static_cast<uint32_t>(held), DType::UInt8, 1);
    select(call, extent, {dst, &src0, &other}, &selector, false, {});
}

void store_compare_register(const Local& dst, Site site) {
    Instruction call("GetCmpMask", PIPE_V, site);
    uint8_t* bytes = call.writes(dst, {0, CompareRegister::kBytes}, "dst", CompareRegister::kBytes);
    if (call.computes()) std::memcpy(bytes, compare_register->bytes, CompareRegister::kBytes);
}

void load_compare_register(const Local& src, Site site) {
    Instruction call("SetCmpMask", PIPE_V, site);
    const uint8_t* bytes = call.reads(src, {0, CompareRegister::kBytes}, "src", CompareRegister::kBytes);
    if (call.computes()) std::memcpy(compare_register->bytes, bytes, CompareRegister::kBytes);
}

}  // namespace tilecalc
