#include "kernel/simt/launch.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/simt/accesses.h"
#include "kernel/simt/fibers.h"
#include "kernel/simt/prices.h"
#include "kernel/simt/shared_memory.h"

dim3 threadIdx, blockDim, blockIdx, gridDim;

namespace tilecalc::simt {
namespace {

constexpr int64_t kJunkFrameBytes = 512;
// In a case that is too large to finish, so many cores run their first and their last thread.
constexpr int64_t kSampledCores = 3;

enum class State : uint8_t { New, Ready, AtWarpCall, AtBarrier, Polls, Ended };

struct Waiting {
    Fiber* fiber = nullptr;
    Site site = Site::unknown();
    uint64_t bits = 0;
    // The warp call that others of its warp last made without it.
    Site passed_by = Site::unknown();
    uint32_t passed_by_lanes = 0;
};

uint64_t next_random(uint64_t& state) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 33;
}

bool is_same_line(Site a, Site b) {
    return a.line() == b.line() && a.line() != 0 && std::strcmp(a.file(), b.file()) == 0;
}

// So a variable that is never set holds junk, and not the value of the thread before.
__attribute__((noinline)) void leave_junk_in_frame() {
    uint8_t frame[kJunkFrameBytes];
    fill_with_junk(frame, kJunkFrameBytes);
    asm volatile("" : : "r"(frame) : "memory");
}

class Launch {
public:
    Launch(dim3 threads, void (*body)(void*), void* closure, Site site)
        : dims_(threads),
          count_(static_cast<int32_t>(threads.x * threads.y * threads.z)),
          body_(body),
          closure_(closure),
          site_(site),
          states_(count_, State::New),
          warps_((count_ + warpSize - 1) / warpSize) {
        shuffle_threads();
    }

    void run() {
        enter();
        begin_pass();
        advance();
        work(own_);
        end_accesses();
        running = nullptr;
    }

    const Meeting& meet_warp(uint64_t bits, Site site) {
        wait(State::AtWarpCall, site, bits);
        return meeting_;
    }

    void wait(State state, Site site, uint64_t bits = 0);
    void require_bound(int64_t most_threads, Site site) const;
    uint32_t lane() const { return thread_ % warpSize; }

    static inline Launch* running = nullptr;

private:
    static constexpr int32_t kNone = -1;

    void shuffle_threads();
    void enter();
    void work(Fiber& fiber);
    static void work_on_new_fiber();
    void begin_pass();
    void advance();
    bool pick();
    bool end_round();
    bool end_pass();
    void judge_barrier() const;
    void wait_for_other_cores(Site site);
    void sample_if_too_large(int64_t work_of_thread);

    dim3 dims_;
    int32_t count_;
    void (*body_)(void*);
    void* closure_;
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

    Fiber own_;
    Fiber* fiber_ = &own_;
    int64_t changes_at_pass_ = 0;
    bool may_sample_ = request().runs_extremes_first && !holds_values();
};

void Launch::shuffle_threads() {
    std::iota(warps_.begin(), warps_.end(), 0);
    std::iota(lanes_.begin(), lanes_.end(), 0);
    uint64_t state = request().thread_seed * 0x9E3779B97F4A7C15ULL + static_cast<uint64_t>(current_core());
    // The library's shuffle differs from one library to the next.
    const auto shuffle = [&](auto& all) {
        for (size_t left = all.size(); left > 1; --left) std::swap(all[left - 1], all[next_random(state) % left]);
    };
    if (may_sample_) return;
    shuffle(warps_);
    shuffle(lanes_);
}

void Launch::enter() {
    running = this;
    blockDim = dims_;
    thread_stack = fiber_->stack;
    begin_accesses();
    poll_by_thread = [](Site site) { running->wait(State::Polls, site); };
}

// Runs threads that have not started, for as long as such come next.
void Launch::work(Fiber& fiber) {
    while (thread_ != kNone && states_[thread_] == State::New) {
        const int64_t work_before = work_done;
        work_done += kThreadWork;
        leave_junk_in_frame();
        body_(closure_);
        states_[thread_] = State::Ended;
        if (unlikely(may_sample_)) sample_if_too_large(work_done - work_before);
        advance();
    }
    if (&fiber != &own_) give_back(fiber);
    // The core's own stack goes on only when all have ended.
    fiber_ = thread_ != kNone ? waiting_[thread_].fiber : &own_;
    switch_fibers(fiber, *fiber_);
}

void Launch::work_on_new_fiber() {
    for (;;) running->work(*running->fiber_);
}

void Launch::wait(State state, Site site, uint64_t bits) {
    if (!is_following()) end_run(Ending::Slow, "", site);
    may_sample_ = false;
    work_done += kWaitWork;
    stop_if_spent(site);
    waiting_.resize(count_);
    Fiber& fiber = *fiber_;
    Waiting& waiting = waiting_[thread_];
    waiting.fiber = &fiber;
    waiting.site = site;
    waiting.bits = bits;
    states_[thread_] = state;
    if (state == State::Polls) protocols.note_polling();
    advance();
    fiber_ = states_[thread_] == State::New ? &take_fiber(work_on_new_fiber) : waiting_[thread_].fiber;
    switch_fibers(fiber, *fiber_);
}

void Launch::begin_pass() {
    warp_place_ = lane_place_ = 0;
    changes_at_pass_ = changes_so_far();
    races.begin_stretch();
    races.begin_warp();
    races.begin_round();
}

// Makes the next thread the running one, or none if all have ended.
void Launch::advance() {
    finish_write();
    races.end_turn();
    while (!pick()) {
        lane_place_ = 0;
        const bool goes_on = end_round();
        races.begin_round();
        if (goes_on) continue;
        races.begin_warp();
        if (++warp_place_ < warps_.size()) continue;
        if (!end_pass()) {
            thread_ = kNone;
            return;
        }
        begin_pass();
    }
    const auto number = static_cast<unsigned>(thread_);
    threadIdx = number < dims_.x ? dim3(number, 0, 0)
                                 : dim3(number % dims_.x, number / dims_.x % dims_.y, number / dims_.x / dims_.y);
    races.begin_turn(thread_);
    note_switch();
}

bool Launch::pick() {
    while (lane_place_ < lanes_.size()) {
        thread_ = warps_[warp_place_] * warpSize + lanes_[lane_place_++];
        if (thread_ < count_ && states_[thread_] <= State::Ready) return true;
    }
    return false;
}

// Lets threads of this warp make their warp call, if any wait at one. Those at the earliest line go first, so that they
// catch up with the others.
bool Launch::end_round() {
    if (waiting_.empty()) return false;
    const int32_t first = warps_[warp_place_] * warpSize;
    const int32_t stop = std::min(first + warpSize, count_);
    Site site = Site::unknown();
    for (int32_t thread = first; thread < stop; ++thread) {
        if (states_[thread] == State::Polls) return false;
        const Site here = waiting_[thread].site;
        if (states_[thread] == State::AtWarpCall && (site.line() == 0 || here.line() < site.line())) site = here;
    }
    if (site.line() == 0) return false;
    meeting_.lanes = 0;
    for (int32_t thread = first; thread < stop; ++thread) {
        if (states_[thread] != State::AtWarpCall || !is_same_line(waiting_[thread].site, site)) continue;
        meeting_.lanes |= 1U << (thread - first);
        meeting_.bits[thread - first] = waiting_[thread].bits;
        states_[thread] = State::Ready;
    }
    for (int32_t thread = first; thread < stop; ++thread) {
        Waiting& each = waiting_[thread];
        if (states_[thread] == State::AtWarpCall) {
            each.passed_by = site;
            each.passed_by_lanes = meeting_.lanes;
        } else if (states_[thread] == State::Ready && each.passed_by_lanes != 0) {
            // It has come to a call that should have waited for it.
            if (is_same_line(each.passed_by, site))
                not_modelled(site, "a warp whose threads make different warp calls, and then meet at an earlier line");
            if ((each.passed_by_lanes & ~meeting_.lanes) == 0) each.passed_by_lanes = 0;
        }
    }
    return true;
}

// No thread can go on by itself. Tells whether any is left.
bool Launch::end_pass() {
    if (waiting_.empty()) return false;
    const auto polling = std::find(states_.begin(), states_.end(), State::Polls);
    if (polling != states_.end()) {
        if (changes_so_far() == changes_at_pass_) wait_for_other_cores(waiting_[polling - states_.begin()].site);
        std::replace(states_.begin(), states_.end(), State::Polls, State::Ready);
        return true;
    }
    if (std::find(states_.begin(), states_.end(), State::AtBarrier) == states_.end()) return false;
    judge_barrier();
    std::replace(states_.begin(), states_.end(), State::AtBarrier, State::Ready);
    for (Waiting& each : waiting_) each.passed_by_lanes = 0;
    return true;
}

void Launch::judge_barrier() const {
    const int64_t waiter = std::find(states_.begin(), states_.end(), State::AtBarrier) - states_.begin();
    const Site site = waiting_[waiter].site;
    for (int64_t thread = 0; thread < count_; ++thread) {
        const bool has_ended = states_[thread] == State::Ended;
        if (!has_ended && (waiting_[thread].site == site || is_same_line(waiting_[thread].site, site))) continue;
        if (Finding* finding = report(Code::Deadlock, site)) {
            finding->message = text("Thread ", waiter, " waits at this barrier for thread ", thread,
                                    has_ended ? ", which has returned." : ", which waits at another.");
            finding->help =
                "Every thread must reach each barrier, also one that has no work. Keep barriers out of "
                "branches and loops that depend on the thread.";
            if (!has_ended) finding->related = waiting_[thread].site;
        }
        return;
    }
}

void Launch::wait_for_other_cores(Site site) {
    if (block_dim() == 1) fail_as_endless(site);
    end_accesses();
    thread_stack = {};
    running = nullptr;
    const int64_t writes = gm_writes_so_far;
    // Two cores that only try the same lock must not wake each other for ever.
    const int64_t changes = changes_so_far();
    const int64_t launches = UbRange::launches;
    wait_until(
        [=] { return gm_writes_so_far != writes && (changes_so_far() != changes || UbRange::launches == launches); },
        "a value that no other thread or core changes", site);
    ++UbRange::launches;
    enter();
}

void Launch::sample_if_too_large(int64_t work_of_thread) {
    may_sample_ = false;
    const double work = static_cast<double>(work_of_thread) * count_ * static_cast<double>(block_dim());
    if (is_following() && work <= static_cast<double>(watchdog.most_work)) return;
    stop_following();
    std::fill(states_.begin(), states_.end() - 1, State::Ended);
}

void Launch::require_bound(int64_t most_threads, Site site) const {
    if (likely(count_ <= most_threads)) return;
    if (Finding* finding = report(Code::KernelFailed, site_)) {
        finding->message =
            text("This starts ", int64_t{count_}, " threads, but the function's launch bound is ", most_threads, ".");
        finding->help = "Start fewer threads, or raise the number in __launch_bounds__. With none given it is 1,024.";
        finding->related = site;
    }
    end_run(Ending::Stopped, "at a launch of too many threads", site_);
}

Launch& running_launch(Site site) {
    if (Launch::running == nullptr) not_modelled(site, "a call of SIMT code outside a SIMT function");
    return *Launch::running;
}

void launch(dim3 threads, void (*body)(void*), void* closure, const Argument* arguments, size_t count, Site site) {
    if (Launch::running != nullptr) not_modelled(site, "a launch of threads by a thread");
    note_step(site);
    const int64_t most = rule("Simt::VF_CALL", site).number("most_threads");
    const __uint128_t wanted = __uint128_t{threads.x} * threads.y * threads.z;
    if (wanted > static_cast<uint64_t>(most)) {
        if (Finding* finding = report(Code::KernelFailed, site)) {
            finding->message = text("This starts ", int64_t{threads.x}, " x ", int64_t{threads.y}, " x ",
                                    int64_t{threads.z}, " threads, and a core has at most ", most, ".");
            finding->help = "Start fewer threads, and let each take several elements in a loop.";
        }
        end_run(Ending::Stopped, "at a launch of too many threads", site);
    }
    if (wanted == 0) return report_broken_rule(site, "This starts no thread.", "Skip the launch if there is no work.");
    for (const auto& observer : observers()) observer->starts_threads();
    share_ub(arguments, count, site);
    Launch(threads, body, closure, site).run();
}

// Keeps blockIdx and gridDim, which code outside a SIMT function may read too.
void note_block() {
    const std::vector<int64_t>& grid = request().grid;
    gridDim = grid.empty() ? dim3(block_dim()) : dim3(grid[0], grid[1], grid[2]);
    const auto block = static_cast<unsigned>(current_core());
    blockIdx = dim3(block % gridDim.x, block / gridDim.x % gridDim.y, block / gridDim.x / gridDim.y);
}

class SampleCounter final : public Observer {
    bool watches_calls_on(Lane) const override { return false; }
    bool watches_flags_and_barriers() const override { return false; }

    void core_ends() override {
        if (!is_following() && (++sampled_ == kSampledCores || ++ended_ == block_dim())) end_run(Ending::Slow);
        if (is_following()) ++ended_;
    }
    // Other cores would miss what the skipped threads should have done.
    void arrives_at_barrier(Site site) override {
        if (!is_following()) end_run(Ending::Slow, "", site);
    }

    int64_t sampled_ = 0;
    int64_t ended_ = 0;
};

const bool sample_counter_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    after_switch_of_cores = note_block;
    return request().runs_extremes_first ? std::make_unique<SampleCounter>() : nullptr;
});

}  // namespace

__attribute__((noinline)) void run_threads(dim3 threads, void (*body)(void*), void* closure, const Argument* arguments,
                                           size_t count) {
    launch(threads, body, closure, arguments, count,
           Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1));
}

void run_entry_threads(void (*body)(void*), void* closure) {
    const std::vector<int64_t>& threads = request().threads;
    if (threads.empty()) not_modelled(Site::unknown(), "threadIdx in an entry that a host launches");
    launch(dim3(threads[0], threads[1], threads[2]), body, closure, nullptr, 0, Site::unknown());
}

void require_bound(int64_t most_threads, Site site) noexcept {
    if (Launch::running != nullptr) Launch::running->require_bound(most_threads, site);
}

void wait_for_block(Site site) noexcept { running_launch(site).wait(State::AtBarrier, site); }
const Meeting& meet_warp(uint64_t bits, Site site) { return running_launch(site).meet_warp(bits, site); }
uint32_t lane() noexcept { return running_launch(Site::unknown()).lane(); }

}  // namespace tilecalc::simt
