// Running the launched blocks, one at a time. Here as in the reports, "core" means a launched block.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// -1 while none runs.
int64_t current_core();
int64_t block_dim();

// Lets other cores run until `ready()`. If that never comes, the run ends in a deadlock; `what` says for what the core
// waits, such as "the other cores at SyncAll".
void wait_until(const std::function<bool()>& ready, const std::string& what, Site site);
bool has_ended(int64_t core);

// Counts the barriers of all cores that are complete. Writes of different phases are ordered.
int64_t phase();
void begin_next_phase();

void run_cores(const std::function<void()>& kernel);

// The running core's stack, which grows down from `top`.
struct Stack {
    const uint8_t* bottom;
    const uint8_t* top;
};
Stack current_stack();

class PerCoreBase {
public:
    static void forget_everywhere(int64_t core);

protected:
    PerCoreBase();
    ~PerCoreBase() = default;

private:
    virtual void forget(int64_t core) = 0;
};

// State that each core has for itself, such as its vector mask. Define it at namespace scope.
// It is made on first use, and dropped after the observers have seen the core end.
template <typename State>
class PerCore final : PerCoreBase {
public:
    State& operator*() {
        const auto core = static_cast<size_t>(current_core());
        if (core >= states_.size()) states_.resize(core + 1);
        if (!states_[core]) states_[core] = std::make_unique<State>();
        return *states_[core];
    }
    State* operator->() { return &**this; }

private:
    void forget(int64_t core) override {
        if (static_cast<size_t>(core) < states_.size()) states_[core].reset();
    }

    std::vector<std::unique_ptr<State>> states_;
};

}  // namespace tilecalc
