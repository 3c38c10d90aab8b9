// DataCopy in its count and burst forms, DataCopyPad, and the calls that fill global memory.
#include <algorithm>
#include <cstring>

#include "kernel/core/blocks.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/loop_mode.h"
#include "kernel/core/pattern.h"
#include "kernel/core/rules.h"
#include "kernel/core/sync.h"
#include "kernel/core/transfer.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "tilecalc/kernel/arch3510/copy.h"
#include "tilecalc/kernel/pipe.h"

namespace tilecalc {
namespace {

struct PadRegister {
    bool is_set = false;
    uint64_t bits = 0;
};

PerCore<PadRegister> pad_registers;

void require_at_most(const Instruction& call, const char* field, int64_t value, int64_t most) {
    if (unlikely(value > most)) require_copy_range(call, field, value, 0, most);
}

// Leaves the bursts that the device makes. There may be none.
void check(const Instruction& call, BurstCounts& bursts) {
    const int64_t most_bursts = limits().bursts;
    if (bursts.count == 0 || bursts.length == 0) report_zero_copy(call);
    require_at_most(call, "blockCount", bursts.count, most_bursts);
    // The field in the instruction is just wide enough for the limit.
    bursts.count &= most_bursts;
}

BurstCounts bursts_of_bytes(const Instruction& call, int64_t bytes) {
    BurstCounts bursts = {1, static_cast<uint16_t>(bytes / kBlockBytes), 0, 0};
    if (bytes == 0) check(call, bursts);
    if (bytes % kBlockBytes != 0) {
        if (Finding* finding = report(Code::UnalignedCopy, call.site(), Severity::Warning)) {
            finding->message = text("DataCopy is asked for ", bytes, " B. It moves whole ", kBlockBytes,
                                    " B blocks, so only ", bytes / kBlockBytes * kBlockBytes, " B.");
            finding->help = "Use DataCopyPad for a length that is not whole blocks.";
        }
    }
    require_at_most(call, "length in blocks", bytes / kBlockBytes, UINT16_MAX);
    return bursts;
}

Span blocks(const BurstCounts& bursts, int64_t gap) {
    return {0, bursts.length * kBlockBytes, bursts.count, (bursts.length + gap) * kBlockBytes};
}

void require_element_start(const Instruction& call, const Global& tensor) {
    // Of a struct's size, only the power of two counts.
    const int64_t alignment = std::min(tensor.element_bytes & -tensor.element_bytes, int{sizeof(uint64_t)});
    if ((reinterpret_cast<intptr_t>(tensor.address) & (alignment - 1)) == 0) return;
    if (Finding* finding = report(Code::ApiRule, call.site(), Severity::Warning)) {
        finding->message =
            text("DataCopy's address in global memory is not a multiple of ", alignment, " B, as its dtype needs.");
        finding->help =
            "An offset that is added to a GM_ADDR counts bytes. Add it after the cast to the element's type.";
    }
}

void move(Instruction& call, const Local& to, const Global& from, const BurstCounts& bursts) {
    require_element_start(call, from);
    load(call, to, blocks(bursts, bursts.destination_gap), from, blocks(bursts, bursts.source_gap));
}

void move(Instruction& call, const Global& to, const Local& from, const BurstCounts& bursts) {
    require_element_start(call, to);
    store(call, to, blocks(bursts, bursts.destination_gap), from, blocks(bursts, bursts.source_gap));
}

void move(Instruction& call, const Local& to, const Local& from, const BurstCounts& bursts) {
    const Span source = blocks(bursts, bursts.source_gap);
    const Span target = blocks(bursts, bursts.destination_gap);
    const uint8_t* read = call.reads(from, source, "src");
    uint8_t* written = call.writes(to, target, "dst");
    for (int64_t burst = 0; call.computes() && burst < bursts.count; ++burst) {
        std::memmove(written + burst * target.stride, read + burst * source.stride, source.bytes);
    }
}

// Where the gaps have 64 bits, not every value fits the instruction. A copy with such a gap is left out.
void check_gaps(const Instruction& call, BurstCounts& bursts) {
    static const Rule& facts = rule("DataCopyPad");
    static const bool has_limits = facts.has("most_ub_gap");
    if (!has_limits) return;
    if (bursts.count <= 1) bursts.source_gap = bursts.destination_gap = 0;
    static const int64_t most_in_ub = facts.number("most_ub_gap");
    static const int64_t most_in_gm = facts.number("most_gm_gap");
    const bool loads = call.lane() == kLoad;
    if (!require_copy_range(call, "srcStride", bursts.source_gap, loads ? -bursts.length : 0,
                            loads ? most_in_gm : most_in_ub) ||
        !require_copy_range(call, "dstStride", bursts.destination_gap, 0, loads ? most_in_ub : most_in_gm))
        bursts = {0, 0, 0, 0};
}

void check_padded(const Instruction& call, BurstCounts& bursts, int64_t element_bytes) {
    const int64_t longest_bytes = limits().padded_burst_bytes;
    // The length is in bytes all the way to the copy engine, so such a copy most likely moves them all.
    if (const int64_t rest_bytes = bursts.length % element_bytes; rest_bytes != 0) {
        if (Finding* finding = report(Code::UnalignedCopy, call.site(), Severity::Warning)) {
            finding->message = text("DataCopyPad is asked for ", bursts.length, " B, which is not whole elements of ",
                                    element_bytes, " B. Only ", bursts.length - rest_bytes, " B are sure to be moved.");
            finding->help = "blockLen is in bytes: the number of elements times sizeof(T).";
        }
    }
    check(call, bursts);
    require_at_most(call, "blockLen", bursts.length, longest_bytes);
    bursts.length &= longest_bytes;
    check_gaps(call, bursts);
}

// The device pads a 64-bit type as pairs of 32-bit elements.
bool can_pad_with(uint64_t bits, int64_t element_bytes) {
    return element_bytes != sizeof(uint64_t) || static_cast<uint32_t>(bits) == bits >> 32;
}

// Fills what a burst's room in the UB holds besides the data.
void pad(uint8_t* room, int64_t room_bytes, int64_t left_bytes, int64_t data_bytes, const Padding& padding,
         int64_t element_bytes) {
    const int64_t data_end = left_bytes + data_bytes;
    static const bool value_fills_block = rule("DataCopyPad").is("value_fills_block");
    if (padding.left_elements == 0 && padding.right_elements == 0 && !(value_fills_block && padding.has_value)) {
        // The device repeats the first element. That leaves a maximum right, and so does the last one, but a sum
        // then differs between the two runs.
        const bool is_second_run = request().second_junk;
        const uint8_t* repeated = is_second_run && !pad_registers->is_set ? room + data_end - element_bytes : room;
        uint64_t bits = 0;
        copy_element(&bits, repeated, std::min<int64_t>(element_bytes, sizeof(bits)));
        Pattern(bits, element_bytes).fill(room, data_end, room_bytes);
    } else if (pad_registers->is_set && can_pad_with(pad_registers->bits, element_bytes)) {
        const Pattern pattern(pad_registers->bits, element_bytes);
        pattern.fill(room, 0, left_bytes);
        pattern.fill(room, data_end, room_bytes);
    } else {
        fill_with_junk(room, left_bytes);
        fill_with_junk(room + data_end, room_bytes - data_end);
    }
}

// Calls `visit(offset)` with the place in the UB of each turn of the loop mode, or once with 0.
template <typename Visit>
void for_each_round(const Instruction& call, Visit visit) {
    const CopyAxes* loops = loops_around(call);
    if (loops == nullptr) return visit(0);
    for_each_turn(*loops, [&](int64_t offset, int64_t) { visit(offset); });
}

// Tells whether there is anything to load.
bool begin_padded_load(const Instruction& call, BurstCounts& bursts, const Padding& padding, int64_t element_bytes) {
    check_padded(call, bursts, element_bytes);
    if (padding.has_value) set_pad_value(padding.bits);
    if (bursts.length == 0) return false;
    if (element_bytes == sizeof(uint64_t) && padding.has_value && padding.bits != 0) {
        report_broken_rule(call.site(), "DataCopyPad's paddingValue must be 0 for a 64-bit type, and it is not.",
                           "Pad with 0. Write any other value after the copy, with SetValue.");
    }
    return true;
}

Span in_gm(const BurstCounts& bursts, int64_t gap) { return {0, bursts.length, bursts.count, bursts.length + gap}; }

}  // namespace

#define TILECALC_DEFINE_COPIES(To, From, pipe)                          \
    void copy_bytes(To to, From from, int64_t bytes, Site site) {       \
        Instruction call("DataCopy", pipe, site);                       \
        move(call, to, from, bursts_of_bytes(call, bytes));             \
    }                                                                   \
    void copy_blocks(To to, From from, BurstCounts bursts, Site site) { \
        Instruction call("DataCopy", pipe, site);                       \
        check(call, bursts);                                            \
        move(call, to, from, bursts);                                   \
    }
TILECALC_DEFINE_COPIES(Local, Global, PIPE_MTE2)
TILECALC_DEFINE_COPIES(Global, Local, PIPE_MTE3)
TILECALC_DEFINE_COPIES(Local, Local, PIPE_V)

void copy_padded(Local to, Global from, BurstCounts bursts, Padding padding, Site site) {
    Instruction call("DataCopyPad", PIPE_MTE2, site);
    if (!begin_padded_load(call, bursts, padding, to.element_bytes)) return;
    const int64_t left_bytes = padding.left_elements * to.element_bytes;
    const int64_t right_bytes = padding.right_elements * to.element_bytes;
    require_at_most(call, "leftPadding in bytes", left_bytes, kBlockBytes);
    require_at_most(call, "rightPadding in bytes", right_bytes, kBlockBytes);
    const int64_t room_bytes = whole_blocks(left_bytes + bursts.length + right_bytes);
    const Span ub = {0, room_bytes, bursts.count, room_bytes + bursts.destination_gap * kBlockBytes};
    uint8_t* target = load(call, to, ub, from, in_gm(bursts, bursts.source_gap));
    if (!call.computes() || room_bytes == bursts.length) return;
    for_each_round(call, [&](int64_t offset) {
        for (int64_t burst = 0; burst < bursts.count; ++burst) {
            uint8_t* room = target + offset + burst * ub.stride;
            if (left_bytes != 0) std::memmove(room + left_bytes, room, bursts.length);
            pad(room, room_bytes, left_bytes, bursts.length, padding, to.element_bytes);
        }
    });
}

void copy_padded(Global to, Local from, BurstCounts bursts, Site site) {
    Instruction call("DataCopyPad", PIPE_MTE3, site);
    check_padded(call, bursts, to.element_bytes);
    const Span ub = {0, bursts.length, bursts.count, whole_blocks(bursts.length) + bursts.source_gap * kBlockBytes};
    store(call, to, in_gm(bursts, bursts.destination_gap), from, ub);
}

void copy_compact(Local to, Global from, BurstCounts bursts, Padding padding, Site site) {
    Instruction call("DataCopyPad", PIPE_MTE2, site);
    bursts.destination_gap = padding.left_elements = padding.right_elements = 0;
    if (!begin_padded_load(call, bursts, padding, to.element_bytes)) return;
    uint8_t* target =
        load(call, to, {0, bursts.length, bursts.count, bursts.length}, from, in_gm(bursts, bursts.source_gap));
    const int64_t data_bytes = bursts.length * bursts.count;
    const int64_t room_bytes = whole_blocks(data_bytes);
    const CopyAxes* loops = loops_around(call);
    if (room_bytes == data_bytes || (loops != nullptr && (*loops)[1].count * (*loops)[2].count == 0)) return;
    declare_nest(call, to, data_bytes, room_bytes - data_bytes, loops != nullptr ? *loops : CopyAxes{}, true);
    if (!call.computes()) return;
    for_each_round(call,
                   [&](int64_t offset) { pad(target + offset, room_bytes, 0, data_bytes, padding, to.element_bytes); });
}

void copy_compact(Global to, Local from, BurstCounts bursts, Site site) {
    Instruction call("DataCopyPad", PIPE_MTE3, site);
    bursts.source_gap = 0;
    check_padded(call, bursts, to.element_bytes);
    store(call, to, in_gm(bursts, bursts.destination_gap), from, {0, bursts.length, bursts.count, bursts.length});
}

void set_pad_value(uint64_t bits) { *pad_registers = {true, bits}; }

void fill_global(const char* name, const Global& to, int64_t elements, uint64_t bits, Site site) {
    require_dtype(name, to.dtype, site);
    const Local room = free_ub();
    const int64_t piece_bytes = std::min(room.bytes, rule(name).number("temporary_bytes"));
    if (piece_bytes == 0) {
        if (Finding* finding = report(Code::UbOverflow, site)) {
            finding->message = text(name, " needs free UB for its values, and the buffers leave none.");
            finding->help = "Call it before InitBuffer, or leave part of the UB free.";
        }
        end_run(Ending::Stopped, "where the UB ran out", site);
    }
    {
        Instruction call(name, PIPE_V, site);
        uint8_t* values = call.writes(room, {0, piece_bytes}, "temporary");
        if (call.computes()) Pattern(bits, to.element_bytes).fill(values, 0, piece_bytes);
        call.fills_with(bits, to.element_bytes);
    }
    const int id = fetch_event_id(AscendC::HardEvent::V_MTE3, site);
    set_flag_in(name, AscendC::HardEvent::V_MTE3, id, site);
    wait_flag_in(name, AscendC::HardEvent::V_MTE3, id, site);
    const auto bytes = static_cast<int64_t>(static_cast<uint64_t>(elements) * to.element_bytes);
    for (int64_t done = 0; done < bytes; done += piece_bytes) {
        Instruction call(name, PIPE_MTE3, site);
        const int64_t length = std::min(piece_bytes, bytes - done);
        store(call, to, {done, length}, room, {0, length});
    }
    if (rule(name).has("ends_with_barrier")) pipe_barrier(PIPE_MTE3, site);
}

}  // namespace tilecalc
