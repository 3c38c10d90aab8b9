// What a core knows of the work of the others.
#pragma once

#include <vector>

#include "kernel/checks/order/clock.h"

namespace tilecalc::order {

// By core: what is complete there.
class Knowledge {
public:
    Step step(int64_t core, Lane lane) const {
        return static_cast<size_t>(core) < clocks_.size() ? clocks_[core][lane] : 0;
    }

    void add(int64_t core, const Clock& complete) {
        clocks_.resize(std::max<size_t>(clocks_.size(), core + 1));
        advance(clocks_[core], complete);
    }

    void add(const Knowledge& other) {
        for (size_t core = other.clocks_.size(); core-- > 0;) add(static_cast<int64_t>(core), other.clocks_[core]);
    }

private:
    std::vector<Clock> clocks_;
};

struct Learned {
    // From signals.
    Knowledge surely;
    // Also from reading what another core wrote, as a polling loop does.
    Knowledge perhaps;

    void add(int64_t core, const Clock& complete) {
        surely.add(core, complete);
        perhaps.add(core, complete);
    }

    void add(const Learned& other) {
        surely.add(other.surely);
        perhaps.add(other.perhaps);
    }
};

// A stretch of a core's run in which it learns nothing about other cores.
struct Stretch {
    int64_t core;
    int64_t phase;
    Learned learned;
};

}  // namespace tilecalc::order
