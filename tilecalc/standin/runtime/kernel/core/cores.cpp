#include "kernel/core/cores.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <utility>

#include "kernel/core/arena.h"
#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/core/work.h"
#include "tilecalc/kernel/system.h"

int64_t block_idx = 0;
int64_t block_num = 0;

namespace tilecalc {

int64_t running_block = -1;
int64_t phases = 0;
Stack thread_stack = {};
WaitingThreads* waiting_threads = nullptr;
void (*after_switch_of_cores)() = nullptr;

namespace {

constexpr int64_t kStackBytes = int64_t{4} << 20;
constexpr int64_t kStackGuardBytes = int64_t{1} << 20;
constexpr int64_t kJunkStackBytes = int64_t{32} << 10;

// One of the chip's physical cores. It runs one launched core to its end, and then the next.
struct PhysicalCore {
    ucontext_t context;
    uint8_t* stack = nullptr;
    // -1 while it is free.
    int64_t block = -1;
    const std::function<bool()>* ready = nullptr;
    const std::string* waits_for = nullptr;
    Site waits_at = Site::unknown();
};

std::vector<PhysicalCore> chip;
std::vector<bool> ended;
PhysicalCore* running = nullptr;
int64_t launched = 0;
ucontext_t scheduler;
const std::function<void()>* kernel_body = nullptr;

std::vector<PerCoreBase*>& per_core_states() {
    static std::vector<PerCoreBase*> states;
    return states;
}

// The kernel's frames take the place of this one, so a variable that is never set holds junk.
__attribute__((noinline)) void leave_junk_on_stack() {
    uint8_t frames[kJunkStackBytes];
    fill_with_junk(frames, kJunkStackBytes);
    // Nothing here reads them, so the compiler would drop the stores.
    asm volatile("" : : "r"(frames) : "memory");
    renew_junk_at_first_blocks();
}

void run_block() {
    work_done += kCoreWork;
    for (const auto& observer : observers()) observer->core_starts();
    leave_junk_on_stack();
    (*kernel_body)();
    finish_threads(true);
    for (const auto& observer : observers()) observer->core_ends();
    PerCoreBase::forget_everywhere(running_block);
    ended[running_block] = true;
    running->block = -1;
}

void switch_to(PhysicalCore& core, bool starts) {
    running = &core;
    running_block = block_idx = core.block;
    block_num = launched;
    enter_ub(&core - chip.data(), starts);
    note_switch();
    if (after_switch_of_cores != nullptr) after_switch_of_cores();
    swapcontext(&scheduler, &core.context);
    running = nullptr;
    running_block = -1;
}

void start(PhysicalCore& core, int64_t block) {
    if (core.stack == nullptr) {
        void* reserved = mmap(nullptr, kStackGuardBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (reserved == MAP_FAILED) end_run(Ending::NoMemory, "no room for a core's stack");
        core.stack = static_cast<uint8_t*>(reserved) + kStackGuardBytes;
        map_pages(core.stack, kStackBytes);
    }
    core.block = block;
    getcontext(&core.context);
    core.context.uc_stack.ss_sp = core.stack;
    core.context.uc_stack.ss_size = kStackBytes;
    core.context.uc_link = &scheduler;
    makecontext(&core.context, run_block, 0);
    switch_to(core, true);
}

int64_t block_in_turn(int64_t turn) {
    // With more blocks than cores, the order decides which can wait for each other.
    if (!request().runs_extremes_first || launched < 4 || launched > limits().cores || turn == 0) return turn;
    const int64_t middle = launched / 2;
    return turn == 1 ? launched - 1 : turn == 2 ? middle : turn - 2 < middle ? turn - 2 : turn - 1;
}

[[noreturn]] void end_in_deadlock(const PhysicalCore& stuck, int64_t started) {
    if (Finding* finding = report_on(stuck.block, kNoCore, Code::Deadlock, stuck.waits_at)) {
        finding->message = text("Core ", stuck.block, " waits for ever for ", *stuck.waits_for, ".");
        const auto first_ended = std::find(ended.begin(), ended.end(), true);
        if (first_ended != ended.end()) {
            finding->message += text(" Core ", first_ended - ended.begin(), " has already returned.");
            finding->help = "Every launched core must reach each barrier, also a core that has no work.";
        } else if (started < launched) {
            finding->message += text(" The block dim is ", launched, ", but only ",
                                     counted(limits().cores, "core runs", "cores run"), " at once.");
            finding->help =
                "A kernel whose cores wait for each other needs a block dim of at most the number of cores.";
        } else {
            finding->help = "Check that all cores pass the same barriers in the same order.";
        }
    }
    end_run(Ending::Stopped, "at a deadlock", stuck.waits_at);
}

}  // namespace

int64_t block_dim() { return launched; }
bool has_ended(int64_t core) { return ended[core]; }

void begin_next_phase() {
    end_scalar_batch();
    ++phases;
}

Stack current_stack() {
    if (running == nullptr || thread_stack.top != nullptr) return thread_stack;
    return {running->stack, running->stack + kStackBytes};
}

void wait_until(const std::function<bool()>& ready, const std::string& what, Site site) {
    if (ready()) return;
    end_scalar_batch();
    running->ready = &ready;
    running->waits_for = &what;
    running->waits_at = site;
    swapcontext(&running->context, &scheduler);
}

void let_other_cores_run(Site site) {
    bool has_waited = false;
    wait_until([&] { return std::exchange(has_waited, true); }, "its turn", site);
}

void run_cores(const std::function<void()>& kernel) {
    kernel_body = &kernel;
    launched = request().block_dim;
    chip.resize(std::min(launched, limits().cores));
    ended.resize(launched);
    int64_t started = 0;
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (PhysicalCore& core : chip) {
            if (core.block >= 0 && (*core.ready)()) {
                switch_to(core, false);
                progressed = true;
            }
            // Using the same core again, while it is free, keeps its UB in the CPU's cache.
            while (core.block < 0 && started < launched) {
                start(core, block_in_turn(started++));
                progressed = true;
            }
        }
    }
    for (const PhysicalCore& core : chip) {
        if (core.block >= 0) end_in_deadlock(core, started);
    }
}

PerCoreBase::PerCoreBase() { per_core_states().push_back(this); }

void PerCoreBase::forget_everywhere(int64_t core) {
    for (PerCoreBase* state : per_core_states()) state->forget(core);
}

}  // namespace tilecalc
