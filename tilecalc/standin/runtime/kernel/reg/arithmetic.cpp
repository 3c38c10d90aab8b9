#include "tilecalc/kernel/reg/arithmetic.h"

#include "kernel/core/pattern.h"
#include "kernel/reg/function.h"
#include "kernel/reg/selection.h"
#include "kernel/vector/calculator.h"
#include "kernel/vector/comparison.h"

namespace tilecalc::reg {
namespace {

using AscendC::CMPMODE;

#define TILECALC_NAME(Name) "Reg::" #Name,
constexpr const char* kOperationNames[] = {TILECALC_REG_OPERATIONS(TILECALC_NAME)};
#undef TILECALC_NAME

const char* name_of(Form form) { return kOperationNames[static_cast<size_t>(form.operation)]; }

constexpr Arithmetic arithmetic_of(Operation operation) {
    switch (operation) {
        case Operation::Add:
        case Operation::Adds:
            return Arithmetic::Add;
        case Operation::Sub:
        case Operation::AbsSub:
            return Arithmetic::Sub;
        case Operation::Mul:
        case Operation::Muls:
            return Arithmetic::Mul;
        case Operation::Max:
        case Operation::Maxs:
            return Arithmetic::Max;
        case Operation::Min:
        case Operation::Mins:
            return Arithmetic::Min;
        case Operation::ShiftLeft:
        case Operation::ShiftLefts:
            return Arithmetic::ShiftLeft;
        case Operation::ShiftRight:
        case Operation::ShiftRights:
            return Arithmetic::ShiftRight;
        case Operation::Prelu:
        case Operation::LeakyRelu:
            return Arithmetic::LeakyRelu;
        case Operation::MulAddDst:
        case Operation::Axpy:
            return Arithmetic::MulAddDst;
        case Operation::MulDstAdd:
            return Arithmetic::FusedMulAdd;
        case Operation::Abs:
            return Arithmetic::Abs;
        case Operation::Neg:
            return Arithmetic::Neg;
        case Operation::Relu:
            return Arithmetic::Relu;
        case Operation::Div:
            return Arithmetic::Div;
        case Operation::Exp:
            return Arithmetic::Exp;
        case Operation::Ln:
        case Operation::Log:
            return Arithmetic::Ln;
        case Operation::Log2:
            return Arithmetic::LogBase2;
        case Operation::Log10:
            return Arithmetic::LogBase10;
        case Operation::Sqrt:
            return Arithmetic::Sqrt;
        // Those that only move bits.
        default:
            return Arithmetic::And;
    }
}

// These take subnormals for 0 unless they are told otherwise.
constexpr bool is_approximate(Operation operation) {
    return operation == Operation::Div || (operation >= Operation::Exp && operation <= Operation::Sqrt);
}

// Tells whether it is such an operation.
bool move_bits(Operation operation, uint8_t* out, const uint8_t* left, const uint8_t* right, uint64_t scalar,
               Type type) {
    const int bytes = kRegisterBytes * type.registers;
    const auto each = [=](auto formula) {
        generate<uint64_t>(out, bytes / 8, [=](int64_t at) {
            return formula(element<uint64_t>(left, at), element<uint64_t>(right, at));
        });
        return true;
    };
    switch (operation) {
        case Operation::And:
            return each([](uint64_t a, uint64_t b) { return a & b; });
        case Operation::Or:
            return each([](uint64_t a, uint64_t b) { return a | b; });
        case Operation::Xor:
            return each([](uint64_t a, uint64_t b) { return a ^ b; });
        case Operation::Not:
            return each([](uint64_t a, uint64_t) { return ~a; });
        case Operation::Move:
            return each([](uint64_t a, uint64_t) { return a; });
        case Operation::Duplicate:
            Pattern(scalar, type.bytes).fill(out, 0, bytes);
            return true;
        default:
            return false;
    }
}

// A source that the call lacks is null. Without `src1`, the scalar takes its place.
void work_on_lanes(Form form, Derived origin, Register* dst, const Register* src0, const Register* src1,
                   uint64_t scalar, const MaskBits& mask) {
    const Type type = form.type;
    const Arithmetic arithmetic = arithmetic_of(form.operation);
    const Selection selection(mask, width_of(type));
    const Part used = selection.extent();
    const Route route = in_place(width_of(type));
    if (src0 != nullptr) origin.from(type, src0, used, route);
    if (src1 != nullptr) origin.from(type, src1, used, route);
    if (reads_dst(arithmetic)) origin.from(type, dst, used, route);
    if (form.merges) keep_others(origin, type, dst, mask, selection);
    origin.give_to(type, dst);
    if (!computes(origin, is_approximate(form.operation) ? kSlowLanesWork : kLanesWork)) return;

    Row rooms[2];
    Row result;
    const uint8_t* left = src0 != nullptr ? elements_of(type, src0, rooms[0]) : nullptr;
    const uint8_t* right = src1 != nullptr ? elements_of(type, src1, rooms[1]) : left;
    if (!move_bits(form.operation, result.bytes, left, right, scalar, type)) {
        if (reads_dst(arithmetic) && elements_of(type, dst, result) != result.bytes)
            std::memcpy(result.bytes, dst->bytes, kRegisterBytes);
        Method method;
        method.flushes = is_approximate(form.operation) && !form.keeps_subnormals;
        method.fuses = true;
        Calculator(arithmetic, type.dtype, type.dtype, src1 != nullptr ? nullptr : &scalar,
                   method)({result.bytes, left, right, 0, lanes_of(type)});
        if (form.operation == Operation::AbsSub)
            Calculator(Arithmetic::Abs, type.dtype, type.dtype,
                       &scalar)({result.bytes, result.bytes, nullptr, 0, lanes_of(type)});
    }
    put(type, dst, result.bytes, selection, form.merges);
}

template <typename T>
void compare_rows(CMPMODE mode, uint8_t* holds, const T* left, const T* right, int count) {
    with_comparison(mode, [=](auto test) {
        for (int at = 0; at < count; ++at) holds[at] = test(left[at], right[at]);
    });
}

void compare_elements(Type type, CMPMODE mode, uint8_t* holds, const uint8_t* left, const uint8_t* right) {
    const int count = lanes_of(type);
    if (is_floating(type.dtype)) {
        float rows[2][kChunk];
        load_floats(type.dtype, left, rows[0], count);
        load_floats(type.dtype, right, rows[1], count);
        return compare_rows(mode, holds, rows[0], rows[1], count);
    }
    int64_t rows[2][kRegisterBytes];
    load_integers(type.dtype, left, rows[0], count);
    load_integers(type.dtype, right, rows[1], count);
    for (int at = 0; at < count && type.dtype == DType::UInt64; ++at) {
        rows[0][at] ^= INT64_MIN;
        rows[1][at] ^= INT64_MIN;
    }
    compare_rows(mode, holds, rows[0], rows[1], count);
}

}  // namespace

void compute(Form form, Register* dst, const Register* src0, const Register* src1, const Mask& mask,
             Site site) noexcept {
    begin_call(name_of(form), form.type.dtype, site);
    work_on_lanes(form, under_mask(mask, width_of(form.type)), dst, src0, src1, 0, mask);
}

void compute_with_scalar(Form form, Register* dst, const Register* src, uint64_t bits, const Mask* mask,
                         Site site) noexcept {
    begin_call(name_of(form), form.type.dtype, site);
    const MaskBits& chosen = mask != nullptr ? *mask : kAllSelected;
    work_on_lanes(form, under_mask(chosen, width_of(form.type)), dst, src, nullptr, bits, chosen);
}

void duplicate_lane(Form form, bool is_last, Register* dst, const Register* src, const Mask& mask, Site site) noexcept {
    begin_call(name_of(form), form.type.dtype, site);
    const int width = width_of(form.type);
    const int start = is_last ? kRegisterBytes - width : 0;
    uint64_t bits = 0;
    for (int at = 0; at < form.type.registers; ++at)
        copy_element(reinterpret_cast<uint8_t*>(&bits) + at * width, src[at].bytes + start, width);
    Derived origin = under_mask(mask, width);
    origin.from(form.type, src, {start, start + width}, kFromAnywhere);
    work_on_lanes(form, origin, dst, nullptr, nullptr, bits, mask);
}

void count_up(Type type, bool is_reversed, Register* dst, uint64_t bits, Site site) noexcept {
    begin_call("Reg::Arange", type.dtype, site);
    work_done += kLanesWork;
    const int lanes = lanes_of(type);
    const auto step_of = [=](int64_t lane) { return is_reversed ? lanes - 1 - lane : lane; };
    Row result;
    if (is_floating(type.dtype)) {
        float values[kChunk];
        const float start = float_from_bits(type.dtype, bits);
        generate<float>(values, lanes, [=](int64_t lane) { return start + static_cast<float>(step_of(lane)); });
        store_floats(type.dtype, values, result.bytes, lanes);
    } else {
        int64_t values[kRegisterBytes];
        generate<uint64_t>(values, lanes, [=](int64_t lane) { return bits + step_of(lane); });
        store_integers(type.dtype, values, result.bytes, lanes);
    }
    put_all(type, dst, result.bytes);
    Derived().give_to(type, dst);
}

void complex_size(Type result, Type source, Register* dst, const Register* src, const Mask& mask, Site site) noexcept {
    begin_call("Reg::Abs", source.dtype, site);
    const int width = width_of(source);
    const Selection selection(mask, width);
    const Route route = source.registers == 2 ? in_place(width) : packed(width, false);
    Derived().from(mask.origin, kWhole, route).from(source, src, selection.extent(), route).give_to(result, dst);
    if (!computes(dst->origin, kSlowLanesWork)) return;
    Register chosen[2];
    Row room;
    Row sizes = {};
    const uint64_t unused = 0;
    put(source, chosen, elements_of(source, src, room), selection, false);
    Calculator(Arithmetic::Abs, source.dtype, result.dtype,
               &unused)({sizes.bytes, elements_of(source, chosen, room), nullptr, 0, lanes_of(source)});
    put_all(result, dst, sizes.bytes);
}

void multiply_long(Type type, Register& low, Register& high, const Register& src0, const Register& src1,
                   const Mask& mask, Site site) noexcept {
    begin_call("Reg::Mull", type.dtype, site);
    const Selection selection(mask, type.bytes);
    Derived origin = under_mask(mask, type.bytes);
    for (const Register* source : {&src0, &src1}) origin.from(source->origin, selection.extent(), in_place(type.bytes));
    low.origin = high.origin = origin;
    if (!computes(origin)) return;
    Row products;
    generate<uint64_t>(products.bytes, kRegisterBytes / 4, [&](int64_t at) -> uint64_t {
        if (type.dtype == DType::Int32)
            return int64_t{element<int32_t>(src0.bytes, at)} * element<int32_t>(src1.bytes, at);
        return uint64_t{element<uint32_t>(src0.bytes, at)} * element<uint32_t>(src1.bytes, at);
    });
    unzip(low.bytes, high.bytes, products.bytes, 4);
    for (Register* half : {&low, &high}) selection.blend(half->bytes, half->bytes, nullptr);
}

void add_with_carry(Type type, bool subtracts, Mask& carry, Register& dst, const Register& src0, const Register& src1,
                    const Mask* carry_in, const Mask& mask, Site site) noexcept {
    constexpr int kWidth = 4;
    begin_call(subtracts ? "Reg::SubC" : "Reg::AddC", type.dtype, site);
    const Selection selection(mask, kWidth);
    Derived origin = under_mask(mask, kWidth);
    for (const Register* source : {&src0, &src1}) origin.from(source->origin, selection.extent(), in_place(kWidth));
    if (carry_in != nullptr) origin.from(carry_in->origin, selection.extent(), in_place(kWidth));
    MaskBits carries = mask;
    if (computes(origin, kSlowLanesWork)) {
        carries = {};
        generate<uint32_t>(dst.bytes, kRegisterBytes / kWidth, [&](int at) {
            // A difference is a sum with the complement, so its carry means that nothing was borrowed.
            const uint32_t right = element<uint32_t>(src1.bytes, at) ^ (subtracts ? UINT32_MAX : 0);
            const bool one = carry_in != nullptr ? bit_at(carry_in->words, at * kWidth) : subtracts;
            const uint64_t sum =
                selection.has(at * kWidth) ? uint64_t{element<uint32_t>(src0.bytes, at)} + right + one : 0;
            set_bit(carries.words, at * kWidth, sum > UINT32_MAX);
            return static_cast<uint32_t>(sum);
        });
    }
    carry = carries;
    dst.origin = carry.origin = origin;
}

void compare(Type type, CMPMODE mode, Mask& dst, const Register* src0, const Register* src1, uint64_t bits,
             const Mask& mask, Site site) noexcept {
    begin_call(src1 != nullptr ? "Reg::Compare" : "Reg::Compares", type.dtype, site);
    const int width = width_of(type);
    const Part used = Selection(mask, width).extent();
    Derived origin = under_mask(mask, width);
    origin.from(type, src0, used, in_place(width));
    if (src1 != nullptr) origin.from(type, src1, used, in_place(width));
    MaskBits found = kAllSelected;
    if (computes(origin, 2 * kLanesWork)) {
        Row rooms[2];
        if (src1 == nullptr) Pattern(bits, type.bytes).fill(rooms[1].bytes, 0, kRegisterBytes * type.registers);
        uint8_t holds[kRegisterBytes];
        compare_elements(type, mode, holds, elements_of(type, src0, rooms[0]),
                         src1 != nullptr ? elements_of(type, src1, rooms[1]) : rooms[1].bytes);
        const uint8_t* next = holds;
        for (uint64_t& word : found.words) {
            uint64_t set = 0;
            for (int at = 0; at < 64; at += width) set |= uint64_t{*next++} << at;
            word = set;
        }
    }
    for (int at = 0; at < kMaskWords; ++at) dst.words[at] = found.words[at] & mask.words[at] & lane_starts(width);
    dst.origin = origin;
}

void select(Type type, Register* dst, const Register* src0, const Register* src1, const Mask& mask,
            Site site) noexcept {
    begin_call(site);
    const int width = width_of(type);
    const Selection selection(mask, width);
    Derived origin = under_mask(mask, width);
    origin.from(type, src0, selection.extent(), in_place(width));
    keep_others(origin, type, src1, mask, selection);
    origin.give_to(type, dst);
    if (!computes(origin)) return;
    for (int at = 0; at < type.registers; ++at) selection.blend(dst[at].bytes, src0[at].bytes, src1[at].bytes);
}

}  // namespace tilecalc::reg
