// A core's event flags: what each carries from its set to its wait, and those that are not used in pairs.
#pragma once

#include <optional>
#include <vector>

#include "kernel/checks/order/clock.h"
#include "kernel/core/observer.h"

namespace tilecalc::order {

class Flags {
public:
    Flags();

    // False for the pipes of a cube core.
    static bool has(const Flag& flag) { return lane_of(flag.from) != kNoLane && lane_of(flag.to) != kNoLane; }

    // In program order.
    void count_set(const Flag& flag);
    void count_wait(const Flag& flag) { --slot(flag).unpaired_sets; }
    void check_at_full_barrier(Site barrier) const;
    void check_at_end() const;

    // In the order in which the pipes get there. A wait takes the oldest set, and fails if there is none.
    void set(const Flag& flag, const Clock& complete);
    bool take(const Flag& flag, Clock& complete);

    void add_marks(Lane lane, std::vector<Step>& marks) const;

private:
    // Bounds the memory of a kernel that sets a flag in every tile and never waits.
    static constexpr size_t kMostRaised = 16;

    struct Slot {
        int64_t unpaired_sets = 0;
        Flag last_set = {PIPE_S, PIPE_S, 0, "", Site::unknown()};
        std::vector<Clock> raised;
        // Sets past those that `raised` holds. They count as its last.
        int64_t surplus = 0;
    };

    Slot& slot(const Flag& flag) {
        int16_t& index = indices_[(lane_of(flag.from) * kLanes + lane_of(flag.to)) * ids_ + flag.id];
        if (index < 0) index = add_slot();
        return slots_[index];
    }
    int16_t add_slot();

    int64_t ids_;
    // A kernel uses few of the flags, so slots are made on first use.
    std::vector<int16_t> indices_;
    std::vector<Slot> slots_;
    bool any_set_twice_ = false;
};

inline void Flags::set(const Flag& flag, const Clock& complete) {
    Slot& state = slot(flag);
    if (state.raised.size() < kMostRaised) {
        state.raised.push_back(complete);
    } else {
        state.raised.back() = complete;
        ++state.surplus;
    }
}

inline bool Flags::take(const Flag& flag, Clock& complete) {
    Slot& state = slot(flag);
    if (state.raised.empty()) return false;
    complete = state.raised.front();
    if (state.raised.size() == 1 && state.surplus > 0) {
        --state.surplus;
    } else {
        state.raised.erase(state.raised.begin());
    }
    return true;
}

// Reports the deadlock and ends the run.
[[noreturn]] void stop_at_endless_wait(const Flag& wait);

}  // namespace tilecalc::order
