// Counts the steps of a core's loops: how often one line takes one core to a new part of one tensor.
//
// Copies in a row, as of the rows of one tile, are one step. A second pass over the same part is none.
#include <algorithm>
#include <array>
#include <utility>

#include "kernel/core/cores.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

// The accesses of one line to one tensor.
struct Walk {
    Site site;
    int32_t memory;
    bool writes;
    bool is_scalar;
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    int64_t last_turn = -1;
    int64_t steps = 0;
    // Where the first steps began. A loop may take its tail first, and then stays between the ends.
    std::array<int64_t, 8> starts = {};

    void go_to(int64_t offset, int64_t turn) {
        const bool is_further = offset < lowest || offset > highest;
        lowest = std::min(lowest, offset);
        highest = std::max(highest, offset);
        if (std::exchange(last_turn, turn) == turn) return;
        if (steps >= static_cast<int64_t>(starts.size())) {
            steps += is_further ? 1 : 0;
        } else if (std::count(starts.begin(), starts.begin() + steps, offset) == 0) {
            starts[steps++] = offset;
        }
    }
};

class StepCounter : public Observer {
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        if (call.lane() != lane_) ++turn_;
        lane_ = call.lane();
        if (lane_ != kLoad && lane_ != kStore) return;
        for (const Access& access : call.accesses()) {
            if (access.memory >= 0) note(access, call.site(), false);
        }
    }

    void scalar_calls(ScalarBatch batch) override {
        // The scalar pipe may do the work between two copies.
        lane_ = kScalar;
        for (const ScalarCall& call : batch) {
            if (scalar_steps_left_ == 0) return;
            if (call.memory < 0) continue;
            --scalar_steps_left_;
            ++turn_;
            note(call.access(), call.site, true);
        }
    }

    void core_starts() override { scalar_steps_left_ = kMostScalarSteps; }

    void note(const Access& access, const Site& site, bool is_scalar) {
        std::vector<Walk>& walks = walks_[current_core()];
        auto walk = std::find_if(walks.begin(), walks.end(), [&](const Walk& each) {
            return each.memory == access.memory && each.writes == access.writes && each.site == site;
        });
        if (walk == walks.end()) walk = walks.insert(walk, {site, access.memory, access.writes, is_scalar});
        walk->go_to(access.span.offset, turn_);
    }

    // Beside copies, scalar accesses only fetch settings or finish a tail.
    int64_t most_steps(bool writes) const {
        int64_t by_copies = 0;
        int64_t by_scalars = 0;
        for (const std::vector<Walk>& walks : walks_) {
            for (const Walk& walk : walks) {
                const Role role = allocations()[walk.memory].role;
                if (walk.writes != writes || (role != Role::Input && role != Role::Output)) continue;
                int64_t& most = walk.is_scalar ? by_scalars : by_copies;
                most = std::max(most, walk.steps);
            }
        }
        return by_copies > 0 ? by_copies : by_scalars;
    }

    void add_to(protocol::KernelAnswer& answer) override {
        answer.load_steps = std::max(answer.load_steps, most_steps(false));
        answer.store_steps = std::max(answer.store_steps, most_steps(true));
    }

    // To follow more of a core's scalar accesses would slow the kernels that make millions.
    static constexpr int64_t kMostScalarSteps = 1024;

    std::vector<std::vector<Walk>> walks_{static_cast<size_t>(request().block_dim)};
    Lane lane_ = kScalar;
    int64_t turn_ = 0;
    int64_t scalar_steps_left_ = 0;
};

const bool step_counter_is_added =
    add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<StepCounter>(); });

}  // namespace
}  // namespace tilecalc
