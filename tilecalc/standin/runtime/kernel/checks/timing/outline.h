// All the calls of one block, in a bounded number of bars.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/core/lane.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc::timing {

// Calls of one place in the source.
struct Bar {
    const char* name;
    Site site;
    // Of the first call.
    double start;
    // Of all of them.
    double cycles;
    int64_t calls;
};

// Time is cut into slices, and the calls of one place that start in one slice make one bar. Slices grow as needed.
class Outline {
public:
    Outline(size_t room, size_t opening_room) : room_(room), opening_room_(opening_room) {}

    // A pipe's calls come in the order of their starts.
    void add(Lane lane, const char* name, const Site& site, double start, double end);

    using Bars = std::array<std::vector<Bar>, kLanes>;
    const Bars& bars() const { return bars_; }
    // The first calls, one by one. It is empty if `bars` has them so.
    Bars opening() const { return slice_ > 0 ? opening_ : Bars(); }
    // 0 while every call has a bar of its own.
    double slice_cycles() const { return slice_; }

private:
    void place(Lane lane, const Bar& bar);
    void coarsen(double now);

    size_t room_;
    size_t opening_room_;
    size_t size_ = 0;
    double slice_ = 0;
    Bars bars_;
    Bars opening_;
};

}  // namespace tilecalc::timing
