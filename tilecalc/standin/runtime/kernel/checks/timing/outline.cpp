#include "kernel/checks/timing/outline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tilecalc::timing {

void Outline::add(Lane lane, const char* name, const Site& site, double start, double end) {
    if (end <= start) return;
    const size_t size_before = size_;
    place(lane, {name, site, start, end - start, 1});
    if (size_ > size_before && size_ == opening_room_ && slice_ == 0) opening_ = bars_;
    if (size_ > room_) coarsen(end);
}

void Outline::place(Lane lane, const Bar& bar) {
    // Sums of cycles are not exact.
    constexpr double kNoGap = 1e-3;
    std::vector<Bar>& bars = bars_[lane];
    const double slice_start = slice_ > 0 ? std::floor(bar.start / slice_) * slice_ : INFINITY;
    for (auto earlier = bars.rbegin(); earlier != bars.rend(); ++earlier) {
        // Scalar work in a row is one bar, however long.
        const bool goes_on =
            lane == kScalar && earlier == bars.rbegin() && bar.start - earlier->start - earlier->cycles < kNoGap;
        if (earlier->start < slice_start && !goes_on) break;
        if (earlier->name != bar.name || !(earlier->site == bar.site)) continue;
        earlier->cycles += bar.cycles;
        earlier->calls += bar.calls;
        return;
    }
    bars.push_back(bar);
    ++size_;
}

void Outline::coarsen(double now) {
    do {
        slice_ = std::max(2 * slice_, 1.0);
        size_ = 0;
        for (const Lane lane : kAllLanes) {
            for (const Bar& bar : std::exchange(bars_[lane], {})) place(lane, bar);
        }
    } while (size_ > room_ && slice_ <= now);
    // A kernel may have more places than there is room for.
    if (size_ > room_) room_ = 2 * size_;
}

}  // namespace tilecalc::timing
