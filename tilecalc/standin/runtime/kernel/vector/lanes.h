// Which lanes of which repeats a call works on, and where an operand keeps them.
#pragma once

#include <cstdint>

#include "kernel/core/blocks.h"
#include "kernel/core/instruction.h"
#include "kernel/vector/elements.h"
#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

// The API's own constants, which kernels are compiled with.
constexpr int64_t kRepeatBytes = AscendC::ONE_REPEAT_BYTE_SIZE;
constexpr int64_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;
constexpr int64_t kMostLanes = 128;

// A bit per lane.
using LaneBits = __uint128_t;

constexpr LaneBits leading_lanes(int64_t count) {
    return count >= kMostLanes ? ~LaneBits{0} : (LaneBits{1} << count) - 1;
}

inline int64_t last_lane(LaneBits bits) {
    const auto high = static_cast<uint64_t>(bits >> 64);
    return high != 0 ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll(static_cast<uint64_t>(bits));
}

// Calls `visit(first, count)` for each run of set bits.
template <typename Visit>
void for_each_run(LaneBits bits, Visit visit) {
    const auto lowest = [](LaneBits set) -> int64_t {
        const auto low = static_cast<uint64_t>(set);
        const auto high = static_cast<uint64_t>(set >> 64);
        return low != 0 ? __builtin_ctzll(low) : high != 0 ? 64 + __builtin_ctzll(high) : kMostLanes;
    };
    while (bits != 0) {
        const int64_t first = lowest(bits);
        const int64_t count = lowest(~(bits >> first));
        visit(first, count);
        bits &= ~leading_lanes(first + count);
    }
}

// `masked_repeats` repeats under `mask`. In counter mode one more may follow, of `tail` leading lanes.
struct Lanes {
    // A power of two, as all widths here are. Shifts in place of divisions make a call much cheaper.
    int64_t per_repeat;
    int64_t masked_repeats;
    LaneBits mask;
    int64_t tail;

    static Lanes counted(int64_t count, int64_t per_repeat) {
        return {per_repeat, count >> __builtin_ctzll(per_repeat), leading_lanes(per_repeat), count & (per_repeat - 1)};
    }

    int64_t repeats() const { return masked_repeats + (tail > 0 ? 1 : 0); }
    bool empty() const { return repeats() == 0; }
    LaneBits of_repeat(int64_t repeat) const { return repeat < masked_repeats ? mask : leading_lanes(tail); }
    // Whether no lane before the last active one is left out.
    bool gapless() const {
        return mask == leading_lanes(per_repeat) || (masked_repeats == 1 && (mask & (mask + 1)) == 0);
    }
    // One past the last active lane, counted through all repeats.
    int64_t end() const {
        if (tail > 0 || masked_repeats == 0) return masked_repeats * per_repeat + tail;
        return (masked_repeats - 1) * per_repeat + last_lane(mask) + 1;
    }

    // Calls `visit(first_repeat, repeats, active)` for each stretch of repeats that have the same lanes.
    template <typename Visit>
    void for_each_stretch(Visit visit) const {
        if (masked_repeats > 0) visit(0, masked_repeats, mask);
        if (tail > 0) visit(masked_repeats, 1, leading_lanes(tail));
    }

    // Calls `visit(repeat, lane)` for each active lane.
    template <typename Visit>
    void for_each_lane(Visit visit) const {
        for (int64_t repeat = 0; repeat < repeats(); ++repeat) {
            for_each_run(of_repeat(repeat), [&](int64_t first, int64_t count) {
                for (int64_t lane = first; lane < first + count; ++lane) visit(repeat, lane);
            });
        }
    }
};

// The widest operand sets the lanes. 8-bit types go by the mask register's length.
inline int64_t lanes_per_repeat(int64_t widest_bits) {
    if (widest_bits > 64 || (widest_bits & (widest_bits - 1)) != 0)
        not_modelled(Site::unknown(), "a vector call on a tensor of structs");
    return widest_bits <= 16 ? kMostLanes : 8 * kRepeatBytes >> __builtin_ctzll(widest_bits);
}

// Applies the extent to the running core's mask register, as the call does, and gives the lanes.
// `long_repeats` is for calls that split more than 255 repeats themselves.
Lanes resolve(const char* name, const Extent& extent, int64_t per_repeat, Site site, bool long_repeats = false);
// Cuts a repeat count to its 8 bits, with a finding if that changes it.
int64_t repeats_in_range(const char* name, int64_t repeats, Site site);
// For a count of 0. A mask or repeats of 0 are the usual way to skip a part, and get no finding.
__attribute__((cold)) void report_zero_count(const char* name, Site site);
bool in_counter_mode();
// Where the mode was last set.
Site mask_mode_site();
// What SetVectorMask, or the last call with a mask, has left.
LaneBits mask_register_bits();
// Normal mode with every lane, as the count forms leave it.
void reset_mask();

// Where an operand keeps its lanes.
class Layout {
public:
    Layout(const Strided& operand, int64_t per_repeat)
        : tensor_(operand.tensor),
          bits_(element_bits(operand.tensor)),
          lanes_per_block_(8 * kBlockBytes >> __builtin_ctzll(bits_)),
          block_step_(operand.block_stride * kBlockBytes),
          repeat_step_(operand.repeat_stride == Strided::kDense ? bytes_of(per_repeat)
                                                                : operand.repeat_stride * kBlockBytes) {}

    const Local& tensor() const { return tensor_; }
    int64_t bits() const { return bits_; }
    int64_t lanes_per_block() const { return lanes_per_block_; }
    int64_t block_step() const { return block_step_; }
    int64_t repeat_step() const { return repeat_step_; }
    int64_t bytes_of(int64_t lanes) const { return (lanes * bits_ + 7) >> 3; }
    int64_t offset(int64_t repeat, int64_t lane) const {
        const int64_t byte = lane * bits_ / 8;
        return repeat * repeat_step_ + byte / kBlockBytes * block_step_ + byte % kBlockBytes;
    }
    // Whether the lanes lie in a row, as in the count form.
    bool dense(const Lanes& lanes) const {
        return block_step_ == kBlockBytes && (repeat_step_ == bytes_of(lanes.per_repeat) || lanes.repeats() == 1);
    }
    // From the operand's start, past the last byte.
    int64_t reach(const Lanes& lanes) const { return dense(lanes) ? bytes_of(lanes.end()) : strided_reach(lanes); }

    // Each declares exactly the active lanes, which must not be none, and gives the operand's first byte.
    const uint8_t* read_by(Instruction& call, const Lanes& lanes, const char* role) const {
        return declare(call, lanes, role, false);
    }
    uint8_t* written_by(Instruction& call, const Lanes& lanes, const char* role) const {
        return declare(call, lanes, role, true);
    }

    // Between one repeat's active lanes and a row that has each lane at its own index.
    void gather(const uint8_t* start, int64_t repeat, LaneBits active, uint8_t* row) const;
    void scatter(const uint8_t* row, int64_t repeat, LaneBits active, uint8_t* start) const;

private:
    int64_t strided_reach(const Lanes& lanes) const;
    uint8_t* declare(Instruction& call, const Lanes& lanes, const char* role, bool writes) const;
    // Calls `visit(first, count)` for each run of active lanes that lie in a row.
    template <typename Visit>
    void for_each_piece(LaneBits active, Visit visit) const;

    Local tensor_;
    int64_t bits_;
    int64_t lanes_per_block_;
    int64_t block_step_;
    int64_t repeat_step_;
};

// `count` runs of `bytes`, as one run where they touch.
inline Span repeated(int64_t offset, int64_t bytes, int64_t count, int64_t stride) {
    return stride <= bytes || count == 1 ? Span{offset, (count - 1) * stride + bytes}
                                         : Span{offset, bytes, count, stride};
}

}  // namespace tilecalc
