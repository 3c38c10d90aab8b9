// The threads of one SIMT function on one core.
//
// They run as a plain loop, on a stack apart from the core's. A thread that must wait keeps that stack, and the loop
// goes on on another. If all wait for their core's scalar code, the launch stops until that code waits too.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/simt/fibers.h"
#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

// The threads of a warp that made one call together, and what each brought.
struct Meeting {
    uint32_t lanes = 0;
    std::array<uint64_t, warpSize> bits = {};
};

// What the core's scalar code does while the threads run.
enum class ScalarCode : uint8_t {
    MayGoOn,
    // It has more work for the vector pipe. On the device it would go on, but here that work runs at once.
    NeedsVectorPipe,
    Waits,
};

class Launch {
public:
    Launch(dim3 threads, const Body& body, Site site);
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;

    // Runs the threads until they end, or until they wait for scalar code that may go on.
    void run(ScalarCode scalar_code);
    bool has_ended() const { return thread_ == kNone; }
    // Its threads and their core's scalar code wait for each other, and neither can go on.
    void doubt_deadlock() const;

    // For the running thread. A meeting is good until it next waits.
    const Meeting& meet_warp(uint64_t bits, Site site);
    void wait_for_block(Site site) { wait(State::AtBarrier, site); }
    void require_bound(int64_t most_threads, Site site) const;
    uint32_t lane() const { return thread_ % warpSize; }

    static inline Launch* running = nullptr;

private:
    enum class State : uint8_t { New, Ready, AtWarpCall, AtBarrier, Polls, Ended };

    struct Waiting {
        Fiber* fiber = nullptr;
        Site site = Site::unknown();
        uint64_t bits = 0;
        // The warp call that others of its warp last made without it.
        Site passed_by = Site::unknown();
        uint32_t passed_by_lanes = 0;
    };

    static constexpr int32_t kNone = -1;

    void shuffle_threads();
    void enter();
    static void leave();
    void work(Fiber& fiber);
    static void work_on_new_fiber();
    std::vector<const void*> calls_on_cores_stack();
    void wait(State state, Site site, uint64_t bits = 0);
    void begin_pass();
    void advance();
    bool pick();
    bool end_round();
    bool end_pass();
    void judge_barrier() const;
    void wait_for_outside(Site site);
    bool wait_for_other_cores(Site site, bool for_one_turn);
    void sample_if_too_large(int64_t work_of_thread);

    dim3 dims_;
    int32_t count_;
    void (*run_thread_)(void*);
    // A copy, since the scalar code may leave the function that has the arguments.
    std::vector<std::max_align_t> closure_;
    Site site_;
    std::vector<State> states_;
    // By thread. Empty until one waits.
    std::vector<Waiting> waiting_;
    Meeting meeting_;

    // The order of the warps, and that of the lanes in each.
    std::vector<int32_t> warps_;
    std::array<uint8_t, warpSize> lanes_ = {};
    size_t warp_place_ = 0;
    size_t lane_place_ = 0;
    int32_t thread_ = kNone;

    Fiber cores_own_;
    // Null until the first thread starts.
    Fiber* fiber_ = nullptr;
    // Set while a thread asks for them.
    std::vector<const void*>* wanted_calls_ = nullptr;
    ScalarCode scalar_code_ = ScalarCode::MayGoOn;
    int64_t changes_at_pass_ = 0;
    Site last_warp_call_ = Site::unknown();
    bool may_sample_;
};

// Outside a SIMT function it ends the run.
Launch& running_launch(Site site);

}  // namespace tilecalc::simt
