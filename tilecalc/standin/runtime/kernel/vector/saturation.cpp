#include "kernel/vector/saturation.h"

#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/elements.h"

namespace tilecalc {
namespace {

constexpr uint64_t only(ControlBit bit) { return uint64_t{1} << static_cast<int>(bit); }

// What ResetCtrlSpr gives. A launch from a framework also turns the saturation of floats off.
constexpr uint64_t kDefaultControls = only(ControlBit::OneModeForAll) | 0x8;
// The dtype and the operation of atomic copies.
constexpr uint64_t kAtomicControls = 0x7C0;

struct Controls {
    uint64_t bits = kDefaultControls | only(ControlBit::FloatsKeepInfinity);
};

PerCore<Controls> controls;

uint64_t field_bits(int first, int last) { return ~uint64_t{0} >> (63 - (last - first)) << first; }

void change_controls(uint64_t field, uint64_t bits) {
    has_set_controls = true;
    controls->bits = (controls->bits & ~field) | (bits & field);
}

ControlBit bit_against(AscendC::SaturationMode mode) {
    return mode == AscendC::SaturationMode::FLOAT ? ControlBit::FloatsKeepInfinity : ControlBit::CastsKeepLowBits;
}

bool is_field(int first, int last) {
    const std::vector<std::string>& fields = rule("SetCtrlSpr").words("fields");
    const std::string name = std::to_string(first) + (first == last ? "" : "-" + std::to_string(last));
    return std::find(fields.begin(), fields.end(), name) != fields.end();
}

}  // namespace

bool has_set_controls = false;

uint64_t control_register() { return likely(!has_set_controls) ? Controls().bits : controls->bits; }

void set_saturation(AscendC::SaturationMode mode, bool is_on) {
    change_controls(only(bit_against(mode)), is_on ? 0 : ~uint64_t{0});
}

bool saturates(AscendC::SaturationMode mode) { return !is_set(bit_against(mode)); }

bool cast_saturates(DType result, std::optional<bool> own_mode) {
    const bool gives_floats = is_floating(result) || is_complex(result);
    if (!is_set(ControlBit::OneModeForAll)) return own_mode.value_or(!gives_floats);
    return saturates(gives_floats ? AscendC::SaturationMode::FLOAT : AscendC::SaturationMode::CAST);
}

void set_control_bits(int first, int last, int64_t value, Site site) {
    if (is_field(first, last) && static_cast<uint64_t>(value) <= field_bits(0, last - first)) {
        const uint64_t others = control_register() & ~field_bits(first, last);
        return set_control_register(others | static_cast<uint64_t>(value) << first, site);
    }
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("SetCtrlSpr puts ", value, " into bits ", int64_t{first}, " to ", int64_t{last},
                                ", which this chip does not take.");
        finding->help =
            text("The value must fit its bits, and the bits that can be set are: ",
                 joined(rule("SetCtrlSpr").words("fields"), " "), ". Keep a call for other chips with #if.");
    }
}

void set_control_register(uint64_t bits, Site site) {
    if ((bits & kAtomicControls) != 0) not_modelled(site, "an atomic mode that is set in the control register");
    change_controls(~uint64_t{0}, bits);
}

void reset_control_bits(int first, int last, Site site) {
    set_control_bits(first, last, static_cast<int64_t>((kDefaultControls & field_bits(first, last)) >> first), site);
}

int64_t control_bits(int first, int last, Site site) {
    if (!is_field(first, last)) not_modelled(site, "GetCtrlSpr of bits that SetCtrlSpr does not take");
    return static_cast<int64_t>((control_register() & field_bits(first, last)) >> first);
}

void saturate_floats(DType dtype, uint8_t* results, int64_t count) {
    if (dtype != DType::Half && dtype != DType::BFloat16) return;
    const uint16_t infinity = dtype == DType::Half ? 0x7C00 : 0x7F80;
    generate<uint16_t>(results, count, [=](int64_t i) {
        const auto bits = element<uint16_t>(results, i);
        const int size = bits & 0x7FFF;
        return size < infinity ? bits : size == infinity ? bits - 1 : 0;
    });
}

}  // namespace tilecalc
