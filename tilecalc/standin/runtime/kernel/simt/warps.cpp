// What a warp call gives each of its threads.
#include <algorithm>
#include <cmath>
#include <optional>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/simt/launch.h"

namespace tilecalc::simt {
namespace {

bool has_lane(const Meeting& meeting, int64_t lane) { return (meeting.lanes >> lane & 1) != 0; }

template <typename T>
T combined(Reduction kind, T a, T b) {
    if (kind == Reduction::Add) return a + b;
    return (kind == Reduction::Max ? a < b : b < a) || std::isnan(static_cast<double>(a)) ? b : a;
}

// As a tree of neighbours.
template <typename T>
uint64_t reduced(Reduction kind, const Meeting& meeting) {
    std::array<std::optional<T>, warpSize> values;
    for (int64_t lane = 0; lane < warpSize; ++lane) {
        if (has_lane(meeting, lane)) values[lane] = value_from<T>(meeting.bits[lane]);
    }
    for (int64_t gap = 1; gap < warpSize; gap *= 2) {
        for (int64_t lane = 0; lane < warpSize; lane += 2 * gap) {
            std::optional<T>& first = values[lane];
            if (const std::optional<T>& second = values[lane + gap])
                first = first ? combined(kind, *first, *second) : second;
        }
    }
    return bits_of(values[0].value_or(T{}));
}

}  // namespace

uint64_t shuffle(Shuffle kind, uint64_t bits, int64_t number, int32_t width, Site site) noexcept {
    if (width < 1 || width > warpSize || (width & (width - 1)) != 0) {
        report_broken_rule(site, "The width of a shuffle must be a power of two, up to 32.", "Use 2, 4, 8, 16 or 32.");
        width = warpSize;
    }
    const Meeting& meeting = running_launch(site).meet_warp(bits, site);
    const int64_t own = lane();
    const int64_t first = own & -width;
    const int64_t source = kind == Shuffle::From   ? first + (number & (width - 1))
                           : kind == Shuffle::Up   ? own - number
                           : kind == Shuffle::Down ? own + number
                                                   : own ^ (number & (warpSize - 1));
    if (source >= first + width || (source < first && kind != Shuffle::Xor)) return bits;
    // A thread that takes no part gives junk: large and finite in the first run.
    constexpr uint64_t kFirstJunk = 0x5A5B5C5D5A5B5C5D;
    return has_lane(meeting, source) ? meeting.bits[source] : request().second_junk ? kSecondJunk : kFirstJunk;
}

uint64_t reduce(Reduction kind, DType dtype, uint64_t bits, Site site) noexcept {
    const Meeting& meeting = running_launch(site).meet_warp(bits, site);
    if (dtype == DType::Float) return reduced<float>(kind, meeting);
    if (dtype == DType::Half) return reduced<Half>(kind, meeting);
    // A sum wraps.
    const bool is_signed = dtype == DType::Int32 && kind != Reduction::Add;
    return is_signed ? reduced<int32_t>(kind, meeting) : reduced<uint32_t>(kind, meeting);
}

uint32_t ballot(bool vote, Site site) noexcept {
    const Meeting& meeting = running_launch(site).meet_warp(vote ? 1 : 0, site);
    uint32_t votes = 0;
    for (int64_t lane = 0; lane < warpSize; ++lane) votes |= static_cast<uint32_t>(meeting.bits[lane] & 1) << lane;
    return votes & meeting.lanes;
}

}  // namespace tilecalc::simt
