// A core's event flags: what each carries from its set to its wait, and those that are not used in pairs.
#pragma once

#include <algorithm>
#include <array>
#include <list>
#include <vector>

#include "kernel/checks/order/clock.h"
#include "kernel/core/observer.h"

namespace tilecalc::order {

constexpr Flag kNoFlag = {kScalar, kScalar, false, 0, "", Site::unknown()};

// One flag: a pair of pipes, and an id.
struct FlagState {
    // Bounds the memory of a kernel that sets a flag in every tile and never waits.
    static constexpr size_t kMostRaised = 16;

    // These two follow the program's order.
    int64_t unpaired_sets = 0;
    Flag last_set = kNoFlag;

    // The rest follows the order in which the pipes get there.
    size_t raised_count = 0;
    // Sets past those that `raised` holds. They count as its last.
    size_t surplus = 0;
    // What is complete at each set, oldest first.
    std::array<Clock, kMostRaised> raised;

    // Gives the clock of a new set, to fill in.
    Clock& raise() {
        ++(raised_count < kMostRaised ? raised_count : surplus);
        return raised[raised_count - 1];
    }

    // A wait takes the oldest set. There must be one.
    void lower() {
        if (raised_count == 1 && surplus > 0) {
            --surplus;
        } else if (unlikely(--raised_count > 0)) {
            std::copy_n(raised.begin() + 1, raised_count, raised.begin());
        }
    }
};

// The last Unlock of a mutex.
struct MutexRelease {
    Lane lane = kNoLane;
    // What is complete then.
    Clock clock = {};
};

class Flags {
public:
    Flags();

    FlagState& state_of(const Flag& flag) {
        const size_t number = (flag.id * kLanes + flag.from) * kLanes + flag.to;
        if (unlikely(number >= by_number_.size())) by_number_.resize(number + 1);
        FlagState*& state = by_number_[number];
        if (unlikely(state == nullptr)) state = add_state(flag);
        return *state;
    }

    void count_set(const Flag& flag, FlagState& state) {
        if (unlikely(++state.unpaired_sets > 1)) report_set_twice(flag, state.last_set);
        state.last_set.is_bare = flag.is_bare;
        state.last_set.call = flag.call;
        state.last_set.site.assign(flag.site);
    }

    MutexRelease& release_of(int mutex) {
        if (releases_.size() <= static_cast<size_t>(mutex)) releases_.resize(mutex + 1);
        return releases_[mutex];
    }

    void check_at_full_barrier(Site barrier) const;
    void check_at_end() const;
    void add_marks(Lane lane, std::vector<Step>& marks) const;

private:
    FlagState* add_state(const Flag& flag);
    void report_set_twice(const Flag& flag, const Flag& earlier);

    // A kernel uses few of the flags, so their states are made on first use.
    std::vector<FlagState*> by_number_;
    std::list<FlagState> states_;
    std::vector<MutexRelease> releases_;
    bool any_set_twice_ = false;
};

// Reports the deadlock and ends the run.
[[noreturn]] void stop_at_endless_wait(const Flag& wait);

}  // namespace tilecalc::order
