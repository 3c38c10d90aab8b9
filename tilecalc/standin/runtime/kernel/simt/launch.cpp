#include "kernel/simt/launch.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/stack.h"
#include "kernel/core/threads.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/simt/accesses.h"
#include "kernel/simt/prices.h"
#include "kernel/simt/shared_memory.h"

dim3 threadIdx, blockDim;

namespace tilecalc::simt {
namespace {

constexpr int64_t kJunkFrameBytes = 512;

uint64_t next_random(uint64_t& state) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 33;
}

// So a variable that is never set holds junk, and not the value of the thread before.
__attribute__((noinline)) void leave_junk_in_frame() {
    uint8_t frame[kJunkFrameBytes];
    fill_with_junk(frame, kJunkFrameBytes);
    asm volatile("" : : "r"(frame) : "memory");
}

}  // namespace

Launch::Launch(dim3 threads, const Body& body, Site site)
    : dims_(threads),
      count_(static_cast<int32_t>(threads.x * threads.y * threads.z)),
      run_thread_(body.run),
      closure_(body.closure_bytes / sizeof(std::max_align_t) + 1),
      site_(site),
      states_(count_, State::New),
      warps_((count_ + warpSize - 1) / warpSize),
      may_sample_(request().runs_extremes_first && !holds_values()) {
    std::memcpy(closure_.data(), body.closure, body.closure_bytes);
    shuffle_threads();
}

void Launch::run(ScalarCode scalar_code) {
    scalar_code_ = scalar_code;
    enter();
    if (fiber_ == nullptr) {
        begin_pass();
        advance();
        fiber_ = &take_fiber(work_on_new_fiber);
    }
    for (switch_fibers(cores_own_, *fiber_); wanted_calls_ != nullptr; switch_fibers(cores_own_, *fiber_))
        *std::exchange(wanted_calls_, nullptr) = call_stack();
    leave();
}

const Meeting& Launch::meet_warp(uint64_t bits, Site site) {
    last_warp_call_ = site;
    wait(State::AtWarpCall, site, bits);
    return meeting_;
}

// On the device a warp's threads poll in step, and so all leave their loop in the same round.
void Launch::doubt_deadlock() const {
    if (last_warp_call_.line() != 0)
        not_modelled(last_warp_call_, "a warp that must stay in step while it waits for its core's scalar code");
}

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
    ++UbRange::launches;
    begin_accesses();
    poll_by_thread = [](Site site) { running->wait(State::Polls, site); };
    calls_before_threads = [] { return running->calls_on_cores_stack(); };
}

void Launch::leave() {
    end_accesses();
    running = nullptr;
    note_switch();
}

// Runs threads that have not started, for as long as such come next.
void Launch::work(Fiber& fiber) {
    while (thread_ != kNone && states_[thread_] == State::New) {
        const int64_t work_before = work_done;
        work_done += kThreadWork;
        leave_junk_in_frame();
        run_thread_(closure_.data());
        states_[thread_] = State::Ended;
        if (unlikely(may_sample_)) sample_if_too_large(work_done - work_before);
        advance();
    }
    give_back(fiber);
    fiber_ = has_ended() ? &cores_own_ : waiting_[thread_].fiber;
    switch_fibers(fiber, *fiber_);
}

void Launch::work_on_new_fiber() {
    for (;;) running->work(*running->fiber_);
}

std::vector<const void*> Launch::calls_on_cores_stack() {
    std::vector<const void*> calls;
    wanted_calls_ = &calls;
    switch_fibers(*fiber_, cores_own_);
    return calls;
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
    polled = {};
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
        if (states_[thread] != State::AtWarpCall || !same_line(waiting_[thread].site, site)) continue;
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
            if (same_line(each.passed_by, site))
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
        if (changes_so_far() == changes_at_pass_) wait_for_outside(waiting_[polling - states_.begin()].site);
        // A warp's threads see a value change together. Its first often acts on that for all, so it must look last.
        std::swap(*std::find(lanes_.begin(), lanes_.end(), 0), lanes_.back());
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
        const bool has_returned = states_[thread] == State::Ended;
        if (!has_returned && same_line(waiting_[thread].site, site)) continue;
        if (Finding* finding = report(Code::Deadlock, site)) {
            finding->message = text("Thread ", waiter, " waits at this barrier for thread ", thread,
                                    has_returned ? ", which has returned." : ", which waits at another.");
            finding->help =
                "Every thread must reach each barrier, also one that has no work. Keep barriers out of "
                "branches and loops that depend on the thread.";
            if (!has_returned) finding->related = waiting_[thread].site;
        }
        return;
    }
}

// The threads poll, and none has changed anything since they last looked.
void Launch::wait_for_outside(Site site) {
    const bool waits_for_value = polled.ub || polled.gm;
    const bool needs_own_core = block_dim() == 1 || (polled.ub && !polled.gm);
    if (waits_for_value && scalar_code_ == ScalarCode::MayGoOn) {
        if (needs_own_core || !wait_for_other_cores(site, true)) switch_fibers(*fiber_, cores_own_);
    } else if (!needs_own_core) {
        wait_for_other_cores(site, false);
    } else if (waits_for_value && scalar_code_ == ScalarCode::NeedsVectorPipe) {
        not_modelled(site, "a thread that still waits here when its core gives the vector pipe more work");
    } else {
        fail_as_endless(site);
    }
}

// Tells whether they changed something.
bool Launch::wait_for_other_cores(Site site, bool for_one_turn) {
    leave();
    const Stack stack = std::exchange(thread_stack, {});
    const int64_t writes = gm_writes_so_far;
    // Two cores that only try the same lock must not wake each other for ever.
    const int64_t changes = changes_so_far();
    const int64_t launches = UbRange::launches;
    const auto has_changed = [=] {
        return gm_writes_so_far != writes && (changes_so_far() != changes || UbRange::launches == launches);
    };
    if (for_one_turn) {
        let_other_cores_run(site);
    } else {
        wait_until(has_changed, "a value that no other thread or core changes", site);
    }
    const bool is_changed = has_changed();
    thread_stack = stack;
    enter();
    return is_changed;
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

}  // namespace tilecalc::simt
