#include "kernel/vector/lanes.h"

#include <algorithm>
#include <cstring>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

struct MaskRegister {
    bool counts = false;
    LaneBits bits = ~LaneBits{0};
    Site mode_set_at = Site::unknown();
};

PerCore<MaskRegister> mask_register;

bool counts_reset_mask() {
    static const bool resets = !rule("SetVectorMask").is("outlasts_count_forms");
    return resets;
}

// A negative number is a huge one to the device.
LaneBits bits_for(int64_t lanes) { return leading_lanes(lanes < 0 ? kMostLanes : lanes); }

void check_mask_number(const char* name, int64_t number, int64_t per_repeat, Site site) {
    if (number >= 0 && number <= per_repeat) return;
    if (Finding* finding = report(Code::VectorLimit, site, Severity::Warning, 1)) {
        finding->message = text(name, " has a mask of ", number, ", but a repeat holds ", per_repeat,
                                " elements of this dtype. The rest are left out.");
        finding->help = "The mask counts the elements of one repeat. For a total, use the form with a count.";
    }
}

}  // namespace

void set_counter_mode(bool counts, const char* name, Site site) {
    rule(name, site);
    mask_register->counts = counts;
    mask_register->mode_set_at = site;
}

void set_mask_bits(uint64_t high, uint64_t low, const char* name, Site site) {
    rule(name, site);
    mask_register->bits = LaneBits{high} << 64 | low;
}

void set_mask_lanes(int32_t lanes, Site site) {
    rule("SetVectorMask", site);
    mask_register->bits = bits_for(lanes);
}

bool in_counter_mode() { return mask_register->counts; }

Site mask_mode_site() { return mask_register->mode_set_at; }

LaneBits mask_register_bits() { return mask_register->bits; }

void reset_mask() { *mask_register = {}; }

int64_t repeats_in_range(const char* name, int64_t repeats, Site site) {
    const int64_t kept = static_cast<uint8_t>(repeats);
    if (kept != repeats) {
        if (Finding* finding = report(Code::VectorLimit, site)) {
            finding->message =
                text(name, " is given ", repeats, " repeats. The parameter has 8 bits, so it runs ", kept, ".");
            finding->help = "Split the work into calls of at most 255 repeats, or use the form with a count.";
        }
    }
    return kept;
}

void report_zero_count(const char* name, Site site) {
    if (Finding* finding = report(Code::ZeroCount, site, Severity::Warning)) {
        finding->message = text(name, " is given 0 elements.");
        finding->help =
            "Skip the call when its count is 0. If a tail of 0 stands for a whole tile, use the tile's length.";
    }
}

Lanes resolve(const char* name, const Extent& extent, int64_t per_repeat, Site site, bool long_repeats) {
    MaskRegister& state = *mask_register;
    const Mask& mask = extent.mask;
    if (extent.form == Extent::Form::Count) {
        if (counts_reset_mask()) state = {};
        if (unlikely(mask.number == 0)) report_zero_count(name, site);
        return Lanes::counted(static_cast<uint32_t>(mask.number), per_repeat);
    }
    if (extent.form == Extent::Form::Masked) {
        if (mask.bits != nullptr) {
            // Kernels give 32-bit types an array of one word.
            state.bits = LaneBits{per_repeat > 64 && !state.counts ? mask.bits[1] : 0} << 64 | mask.bits[0];
        } else if (state.counts) {
            state.bits = static_cast<uint32_t>(mask.number);
        } else {
            check_mask_number(name, mask.number, per_repeat, site);
            state.bits = bits_for(mask.number);
        }
    }
    if (state.counts) return Lanes::counted(static_cast<uint32_t>(state.bits), per_repeat);
    const LaneBits active = state.bits & leading_lanes(per_repeat);
    const int64_t repeats =
        long_repeats ? std::max<int64_t>(extent.repeats, 0) : repeats_in_range(name, extent.repeats, site);
    return {per_repeat, active != 0 ? repeats : 0, active, 0};
}

int64_t Layout::strided_reach(const Lanes& lanes) const {
    const auto of_repeat = [&](int64_t repeat) {
        const int64_t last = last_lane(lanes.of_repeat(repeat));
        return repeat * repeat_step_ + last / lanes_per_block_ * block_step_ + kBlockBytes;
    };
    const int64_t last = lanes.repeats() - 1;
    return std::max(of_repeat(last), of_repeat(std::max<int64_t>(last - 1, 0)));
}

template <typename Visit>
void Layout::for_each_piece(LaneBits active, Visit visit) const {
    for_each_run(active, [&](int64_t first, int64_t count) {
        if (block_step_ == kBlockBytes) return visit(first, count);
        for (const int64_t stop = first + count; first < stop;) {
            const int64_t length = std::min(stop - first, lanes_per_block_ - (first & (lanes_per_block_ - 1)));
            visit(first, length);
            first += length;
        }
    });
}

uint8_t* Layout::declare(Instruction& call, const Lanes& lanes, const char* role, bool writes) const {
    uint8_t* start = nullptr;
    const auto add = [&](const Span& span) {
        start = writes ? call.writes(tensor_, span, role) : const_cast<uint8_t*>(call.reads(tensor_, span, role));
    };
    if (lanes.gapless() && dense(lanes)) {
        add({0, bytes_of(lanes.end())});
        return start;
    }
    if (block_step_ > kBlockBytes) {
        constexpr int64_t kBankGroups = 16;
        const int64_t steps = block_step_ / kBlockBytes | kBankGroups;
        const int64_t groups = kBankGroups / (steps & -steps);
        const int64_t last = lanes.masked_repeats > 0 ? last_lane(lanes.mask) : lanes.tail - 1;
        call.bank_turns = std::max(call.bank_turns, last / lanes_per_block_ / groups + 1);
    }
    lanes.for_each_stretch([&](int64_t first_repeat, int64_t repeats, LaneBits active) {
        if (block_step_ == 0) {
            // All blocks are one.
            for (int64_t width = kMostLanes / 2; width >= lanes_per_block_; width /= 2) {
                active = (active | active >> width) & leading_lanes(width);
            }
        }
        int64_t offsets[kMostLanes];
        int64_t lengths[kMostLanes];
        int64_t pieces = 0;
        bool regular = true;
        for_each_piece(active, [&](int64_t first, int64_t count) {
            offsets[pieces] = offset(first_repeat, first);
            lengths[pieces] = bytes_of(count);
            regular = regular && lengths[pieces] == lengths[0] &&
                      (pieces < 2 || offsets[pieces] - offsets[pieces - 1] == offsets[1] - offsets[0]);
            ++pieces;
        });
        if (pieces > 1 && regular) {
            const int64_t step = offsets[1] - offsets[0];
            if (repeats == 1 || repeat_step_ == 0) return add(repeated(offsets[0], lengths[0], pieces, step));
            if (repeat_step_ == pieces * step) return add(repeated(offsets[0], lengths[0], pieces * repeats, step));
        }
        for (int64_t piece = 0; piece < pieces; ++piece) {
            add(repeated(offsets[piece], lengths[piece], repeats, repeat_step_));
        }
    });
    return start;
}

void Layout::gather(const uint8_t* start, int64_t repeat, LaneBits active, uint8_t* row) const {
    for_each_piece(active, [&](int64_t first, int64_t count) {
        std::memcpy(row + first * bits_ / 8, start + offset(repeat, first), bytes_of(count));
    });
}

void Layout::scatter(const uint8_t* row, int64_t repeat, LaneBits active, uint8_t* start) const {
    for_each_piece(active, [&](int64_t first, int64_t count) {
        std::memcpy(start + offset(repeat, first), row + first * bits_ / 8, bytes_of(count));
    });
}

}  // namespace tilecalc
