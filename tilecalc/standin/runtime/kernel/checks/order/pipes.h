// What is sure to be complete when each pipe of a core starts its next call.
#pragma once

#include <array>
#include <vector>

#include "kernel/checks/order/clock.h"

namespace tilecalc::order {

class Pipes {
public:
    Step step(Lane lane) const { return steps_[lane]; }
    const Clock& seen_by(Lane lane) const { return seen_[lane]; }

    // The scalar pipe hands out all calls, so what it has waited for is complete before any later call starts.
    const Clock& at_issue() const { return seen_[kScalar]; }

    void wait(Lane lane, const Clock& clock) { advance(seen_[lane], clock); }

    // Gives the step that ends. Nothing waits for it.
    Step end_step(Lane lane) { return steps_[lane]++; }

    // What is complete once the pipe's work so far is. The pipe itself does not wait for that.
    void finish(Lane lane, Clock& complete) {
        // Step by step: a wide load of steps that were only just written stalls the CPU.
        complete = {seen_[lane][0], seen_[lane][1], seen_[lane][2], seen_[lane][3]};
        complete[lane] = steps_[lane]++;
    }

    Clock finish(Lane lane) {
        Clock complete;
        finish(lane, complete);
        return complete;
    }

    void order(Lane earlier, Lane later) {
        if (earlier != later) wait(later, seen_[earlier]);
        seen_[later][earlier] = steps_[earlier]++;
    }

    Clock finish_all() {
        const Clock clock = steps_;
        for (Step& step : steps_) ++step;
        seen_.fill(clock);
        return clock;
    }

    void add_marks(Lane lane, std::vector<Step>& marks) const {
        for (const Clock& clock : seen_) marks.push_back(clock[lane]);
        marks.push_back(steps_[lane]);
    }

private:
    Clock steps_ = {1, 1, 1, 1};
    std::array<Clock, kLanes> seen_ = {};
};

}  // namespace tilecalc::order
