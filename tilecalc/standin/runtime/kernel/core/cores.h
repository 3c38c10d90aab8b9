// Running the launched cores, one at a time. The vendor calls a launched core a block, as in "block dim".
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

extern int64_t running_block;

// -1 while none runs.
inline int64_t current_core() { return running_block; }
int64_t block_dim();

// Lets other cores run until `ready()`. If that never comes, the run ends in a deadlock; `what` says for what the core
// waits, such as "the other cores at SyncAll".
void wait_until(const std::function<bool()>& ready, const std::string& what, Site site);
// Each that can go on does, until it waits or ends.
void let_other_cores_run(Site site);
bool has_ended(int64_t core);

// Counts the barriers of all cores that are complete. Writes of different phases are ordered.
extern int64_t phases;
inline int64_t phase() { return phases; }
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
    State& operator*() { return likely(latest_core_ == running_block) ? *latest_ : find(); }
    State* operator->() { return &**this; }

private:
    __attribute__((noinline)) State& find() {
        const auto core = static_cast<size_t>(running_block);
        if (core >= states_.size()) states_.resize(core + 1);
        if (!states_[core]) states_[core] = std::make_unique<State>();
        latest_core_ = running_block;
        latest_ = states_[core].get();
        return *latest_;
    }

    void forget(int64_t core) override {
        latest_core_ = kNoCore;
        if (static_cast<size_t>(core) < states_.size()) states_[core].reset();
    }

    static constexpr int64_t kNoCore = -2;

    std::vector<std::unique_ptr<State>> states_;
    int64_t latest_core_ = kNoCore;
    State* latest_ = nullptr;
};

}  // namespace tilecalc
