#include "kernel/core/loop_mode.h"

#include <algorithm>
#include <optional>

#include "kernel/core/blocks.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "tilecalc/kernel/arch3510/copy.h"

namespace tilecalc {
namespace {

using AscendC::DataCopyMVType;

struct LoopMode {
    CopyAxes axes;
    Site site;
    // The copies right after it that look alike. It is surely meant for these.
    std::vector<Site> own_copies = {};
    Span own_bursts = {0, 0};
    int64_t last_call = 0;
    // The first other copy that it repeated. A ResetLoopModePara shows that it was meant for that one too.
    std::optional<Site> other_copy = {};

    bool repeats() const { return axes[1].count != 1 || axes[2].count != 1; }
};

// By DataCopyMVType.
PerCore<std::array<std::optional<LoopMode>, 2>> loop_modes;

std::optional<LoopMode>& loop_mode_of(DataCopyMVType direction) { return (*loop_modes)[static_cast<int>(direction)]; }
DataCopyMVType direction_on(Lane lane) { return lane == kLoad ? DataCopyMVType::OUT_TO_UB : DataCopyMVType::UB_TO_OUT; }

std::string reset_help(DataCopyMVType direction) {
    return text(
        "Call ResetLoopModePara(DataCopyMVType::", direction == DataCopyMVType::OUT_TO_UB ? "OUT_TO_UB" : "UB_TO_OUT",
        ") right after the copies that need the loops.");
}

void judge_without_reset(DataCopyMVType direction, bool core_ends) {
    const std::optional<LoopMode>& mode = loop_mode_of(direction);
    if (!mode || !mode->repeats()) return;
    if (mode->other_copy) {
        if (Finding* finding = report(Code::LoopModeLeftOn, *mode->other_copy)) {
            finding->message = text("This copy runs ", mode->axes[1].count * mode->axes[2].count,
                                    " times, because the loop mode that was set at ", line_of(mode->site),
                                    " for an earlier copy is never reset.");
            finding->help = reset_help(direction);
            finding->related = mode->site;
        }
    } else if (Finding* finding = core_ends ? report(Code::LoopModeLeftOn, mode->site, Severity::Warning) : nullptr) {
        finding->message =
            "The kernel ends with this loop mode still on. It would repeat any later copy of that direction.";
        finding->help = reset_help(direction);
    }
}

// Gives the value as its field of the register holds it.
int64_t loop_field(const char* name, uint64_t value, const char* key, Site site) {
    const auto most = static_cast<uint64_t>(rule("SetLoopModePara").number(key));
    if (Finding* finding = value > most ? report(Code::CopyLimit, site) : nullptr) {
        finding->message = text("SetLoopModePara's ", name, " is ", static_cast<int64_t>(value),
                                ", and may be from 0 to ", static_cast<int64_t>(most), ".");
        finding->help = "Split the copy into several, and check the value for a subtraction that goes below 0.";
    }
    return static_cast<int64_t>(value & most);
}

CopyAxis loop_axis(uint32_t count, uint64_t ub_stride, uint64_t gm_stride, Site site) {
    CopyAxis axis = {loop_field("count of a loop", count, "most_turns", site)};
    if (axis.count <= 1) return axis;
    axis.ub_stride = loop_field("stride in the UB", ub_stride, "most_ub_stride", site);
    axis.gm_stride = loop_field("stride in global memory", gm_stride, "most_gm_stride", site);
    if (Finding* finding = axis.ub_stride % kBlockBytes != 0 ? report(Code::UnalignedUb, site) : nullptr) {
        finding->message = text("A loop of SetLoopModePara has a stride of ", axis.ub_stride,
                                " B in the UB, which is not a multiple of ", kBlockBytes, " B.");
        finding->help = "The strides count bytes. Pad each turn's data in the UB to whole blocks.";
    }
    return axis;
}

class LoopModeCheck final : public EndObserver {
    void core_ends() override {
        if (!has_set_loop_mode) return;
        for (const auto direction : {DataCopyMVType::OUT_TO_UB, DataCopyMVType::UB_TO_OUT})
            judge_without_reset(direction, true);
    }
};

const bool loop_mode_check_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    return has_rule("SetLoopModePara") ? std::make_unique<LoopModeCheck>() : nullptr;
});

}  // namespace

bool has_set_loop_mode = false;

void set_loop_mode(AscendC::LoopModeParams params, DataCopyMVType direction, Site site) {
    has_set_loop_mode = true;
    judge_without_reset(direction, false);
    if (direction == DataCopyMVType::OUT_TO_UB) {
        std::swap(params.loop1SrcStride, params.loop1DstStride);
        std::swap(params.loop2SrcStride, params.loop2DstStride);
    }
    const CopyAxis inner = loop_axis(params.loop1Size, params.loop1SrcStride, params.loop1DstStride, site);
    const CopyAxis outer = loop_axis(params.loop2Size, params.loop2SrcStride, params.loop2DstStride, site);
    loop_mode_of(direction) = LoopMode{{CopyAxis{}, inner, outer}, site};
}

void reset_loop_mode(DataCopyMVType direction) { loop_mode_of(direction).reset(); }

void reset_loop_modes() { *loop_modes = {}; }

const CopyAxes* loops_on(Lane lane) {
    const std::optional<LoopMode>& mode = loop_mode_of(direction_on(lane));
    return mode && mode->repeats() ? &mode->axes : nullptr;
}

CopyAxes begin_looped_copy(const Instruction& call, const Span& ub, const Span& gm) {
    LoopMode& mode = loop_mode_of(direction_on(call.lane())).value();
    std::vector<Site>& own = mode.own_copies;
    if (own.empty()) mode.own_bursts = gm;
    if (std::find(own.begin(), own.end(), call.site()) == own.end()) {
        const bool is_alike = gm.bytes == mode.own_bursts.bytes && gm.count == mode.own_bursts.count;
        if (own.empty() || (is_alike && Instruction::issued() == mode.last_call + 1)) {
            own.push_back(call.site());
        } else if (!mode.other_copy) {
            mode.other_copy = call.site();
        }
    }
    mode.last_call = Instruction::issued();
    CopyAxes axes = mode.axes;
    axes[0] = {gm.count, ub.stride, gm.stride};
    return axes;
}

}  // namespace tilecalc
