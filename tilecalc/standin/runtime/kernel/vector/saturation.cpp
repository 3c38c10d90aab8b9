#include "kernel/vector/saturation.h"

#include <cmath>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/elements.h"

namespace tilecalc {
namespace {

struct Saturation {
    bool of_floats = false;
    bool of_casts = true;

    bool& of(AscendC::SaturationMode mode) { return mode == AscendC::SaturationMode::FLOAT ? of_floats : of_casts; }
};

PerCore<Saturation> saturation;

bool is_saturation_bit(int first, int last) { return first == last && first == rule("SetCtrlSpr").number("bit"); }

}  // namespace

bool has_set_saturation = false;

void set_saturation(AscendC::SaturationMode mode, bool is_on) {
    has_set_saturation = true;
    saturation->of(mode) = is_on;
}

bool saturates(AscendC::SaturationMode mode) { return saturation->of(mode); }

void set_control_bits(int first, int last, int64_t value, Site site) {
    if (is_saturation_bit(first, last) && (value == 0 || value == 1)) {
        return set_saturation(AscendC::SaturationMode::FLOAT, value == 0);
    }
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("SetCtrlSpr puts ", value, " into bits ", int64_t{first}, " to ", int64_t{last},
                                ", but this chip takes only 0 or 1 in bit ", rule("SetCtrlSpr").number("bit"), ".");
        finding->help = "Use SetSaturationFlag, or keep the call for other chips with #if.";
    }
}

int64_t control_bits(int first, int last, Site site) {
    if (!is_saturation_bit(first, last)) not_modelled(site, "GetCtrlSpr of bits other than that of saturation");
    return saturation->of_floats ? 0 : 1;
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

void store_low_bits(DType dtype, const float* from, uint8_t* to, int64_t count) {
    int64_t integers[kChunk];
    generate<uint64_t>(integers, count, [=](int64_t i) -> uint64_t {
        if (!std::isfinite(from[i])) return 0;
        const auto size = static_cast<uint64_t>(std::fmod(nearest_whole(std::fabs(from[i])), 0x1p64F));
        return from[i] < 0 ? -size : size;
    });
    store_integers(dtype, integers, to, count);
}

}  // namespace tilecalc
