#include "kernel/core/watchdog.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "child/blocks.h"
#include "child/worker.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/own_code.h"
#include "kernel/core/rules.h"
#include "kernel/core/stack.h"
#include "kernel/core/threads.h"
#include "kernel/core/values.h"
#include "kernel/core/work.h"
#include "tilecalc/kernel/debug.h"

namespace tilecalc {

int64_t writes_off_stack = 0;
int64_t work_done = 0;
Watchdog watchdog;
void (*poll_by_thread)(Site) = nullptr;
bool (*threads_may_order)(Site, Site) = nullptr;

namespace {

// The kernel's state at one call. If it is in that state again, at the same call, it is in a cycle (Brent's method).
struct Snapshot {
    KernelVariables variables;
    std::vector<uint8_t> ub;
    int64_t outside_changes = 0;
    int64_t gm_writes = 0;
    // The values read in the last round of the cycle. They must repeat too.
    uint64_t last_round_reads = 0;
    int rounds = 0;
};

Snapshot snapshot;
constexpr int64_t kRenewingBlocks = 256;
int64_t renewing_blocks_left = 0;

int64_t outside_changes() { return writes_off_stack + made_up_values(); }

[[noreturn]] void fail(Site site, const std::string& message, const char* help, bool is_assertion = false) {
    stop_watchdog();
    if (Finding* finding = report(Code::KernelFailed, site)) {
        finding->message = message;
        finding->help = help;
        finding->is_assertion = is_assertion;
        if (site.file() == nullptr) finding->stack = call_stack();
    }
    end_run(Ending::Stopped, "where the kernel failed", site);
}

struct Spin {
    int64_t last_step = 0;
    // How often in a row the core has used up its free blocks, with no call between.
    int64_t rounds = 0;
    int64_t writes_at_last_turn = -1;
};

PerCore<Spin> spins;
// So long a loop is rare in a kernel that does not wait, and such kernels keep their order of cores.
constexpr int64_t kLongSpinRounds = 8192;

// A loop with no call may wait for another core to change a __gm__ variable, which lies in no tensor. Tells whether
// the others got a turn. They get none if their last one changed nothing.
bool give_turn(Site site) {
    if (block_dim() == 1 || access_by_thread != nullptr || spins->writes_at_last_turn == writes_off_stack) return false;
    *spins = {0, 0, writes_off_stack};
    let_other_cores_run(site);
    return true;
}

void note_spin(Site site) {
    Spin& spin = *spins;
    spin.rounds = watchdog.steps_on_core == spin.last_step ? spin.rounds + 1 : 0;
    note_step(site);
    spin.last_step = watchdog.steps_on_core;
    if (spin.rounds >= kLongSpinRounds) give_turn(site);
}

void found_cycle(Site site) {
    if (access_by_thread != nullptr && watchdog.has_read_gm) return poll_by_thread(site);
    if (waiting_threads != nullptr && waiting_threads->give_turn()) return;
    const bool is_spinning = spins->rounds > 0 && watchdog.steps_on_core == spins->last_step + 1;
    // A loop that also stores is a loop over tiles.
    const bool polls_by_copy =
        watchdog.has_loaded_results && snapshot.last_round_reads != 0 && snapshot.gm_writes == gm_writes_so_far;
    const bool polls = watchdog.has_read_gm || polls_by_copy;
    if (!polls && is_spinning && give_turn(site)) return;
    if (!polls || block_dim() == 1) fail_as_endless(site);
    // It polls global memory, so another core may end the wait.
    for (const auto& observer : observers()) observer->polls();
    const int64_t writes = gm_writes_so_far;
    wait_until([writes] { return gm_writes_so_far != writes; }, "a value in global memory that no other core changes",
               site);
}

void compare_or_save(Site site, const uint64_t* frame) {
    const uint8_t* ub = ub_pointer(0);
    if (watchdog.steps_on_core >= watchdog.next_snapshot_step) {
        watchdog.next_snapshot_step = 2 * watchdog.steps_on_core;
        watchdog.snapshot_site = site;
        snapshot.variables.save(frame);
        snapshot.ub.assign(ub, ub + (holds_values() ? limits().physical_ub_bytes : 0));
        snapshot.outside_changes = outside_changes();
        snapshot.gm_writes = gm_writes_so_far;
        snapshot.rounds = 0;
        watchdog.reads_hash = 0;
        watchdog.has_read_gm = watchdog.has_loaded_results = false;
        return;
    }
    if (!snapshot.variables.are_as_saved(frame)) return;
    const bool reads_repeat = snapshot.rounds++ > 0 && watchdog.reads_hash == snapshot.last_round_reads;
    const bool reads_memory = watchdog.reads_hash != 0;
    snapshot.last_round_reads = watchdog.reads_hash;
    watchdog.reads_hash = 0;
    if (!reads_repeat || snapshot.outside_changes != outside_changes()) return;
    if (!reads_memory || std::equal(snapshot.ub.begin(), snapshot.ub.end(), ub)) found_cycle(site);
}

// Its frame marks where the snapshot of the stack starts.
__attribute__((noinline)) void check_below_registers(Site site) {
    compare_or_save(site, static_cast<const uint64_t*>(__builtin_frame_address(0)));
    // Keeps the call above from becoming a jump, which would reuse this frame.
    asm volatile("" ::: "memory");
}

// The first signal lets the kernel reach a step, where it is safer to stop.
void on_guard(int, siginfo_t*, void*) {
    if (watchdog.is_overdue != 0) end_run(Ending::Overdue);
    watchdog.is_overdue = 1;
}

// So a loop that makes no call is still counted, and looked at for a cycle.
__attribute__((noinline)) void note_many_blocks(const void* caller) {
    work_done += kFreeBlocks * kBlockWork;
    const Site site = site_of_call(caller);
    if (current_core() >= 0) return note_spin(site);
    // The constructors of static objects run before any core.
    watchdog.free_blocks_left = kFreeBlocks;
    stop_if_spent(site);
}

void on_crash(int signal, siginfo_t* details, void*) {
    const auto* address = static_cast<const uint8_t*>(details->si_addr);
    const Site site = Site::unknown();
    if (signal == SIGFPE)
        fail(site, "The kernel divides an integer by 0.", "Check the tiling field that is the divisor.");
    if (signal != SIGSEGV && signal != SIGBUS) {
        fail(site, text("The kernel stopped with the signal \"", strsignal(signal), "\"."),
             "Look for a call of abort, or a function that ends without returning its value.");
    }
    if (const uint8_t* bottom = current_stack().bottom; address < bottom && bottom - address < (1 << 20)) {
        fail(site, "The kernel's stack overflows.", "Look for endless recursion, or a very large local array.");
    }
    fail(site,
         reinterpret_cast<uintptr_t>(address) < (1 << 16) ? "The kernel uses a null pointer."
                                                          : "The kernel uses a wild pointer.",
         "Check the pointer or the array index on this line. An optional input that is left out is a null pointer.");
}

constexpr const char* kRefuseOrHandle = "Refuse this case in the host's tiling, or make the kernel handle it.";

}  // namespace

__attribute__((noinline)) void check_for_cycle(Site site) {
    // Puts the registers that belong to the kernel on the stack.
    __builtin_unwind_init();
    check_below_registers(site);
    asm volatile("" ::: "memory");
}

void fail_as_endless(Site site) {
    fail(site, "The kernel loops for ever: it came back to this line in exactly the same state.",
         "Check that the loop's step is not 0, and that its counter's type can hold the loop's end.");
}

void stop_as_spent(Site site) { end_run(work_done > watchdog.most_work ? Ending::Slow : Ending::Overdue, "", site); }

void start_watchdog() {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) worker::handle(signal, on_crash);
    watchdog.seeks_cycles = request().seeks_cycles;
    watchdog.most_work = static_cast<int64_t>(std::min(request().most_work * 1e9, 1e18));
    worker::handle(SIGPROF, on_guard);
    worker::set_guard(request().cpu_seconds);
}

void stop_watchdog() { worker::set_guard(0); }

void renew_junk_at_first_blocks() {
    if (!request().second_junk || current_core() != 0) return;
    renewing_blocks_left = kRenewingBlocks;
    watchdog.free_blocks_left = 0;
}

void note_switch() {
    renewing_blocks_left = 0;
    watchdog.steps_on_core = 0;
    watchdog.next_snapshot_step = Watchdog::kStepsBeforeFirstSnapshot;
    snapshot.variables.forget();
}

void stop_kernel(const char* what, Site site) {
    fail(site, text("The kernel stopped at ", what, "."), kRefuseOrHandle);
}

void fail_assertion(const char* condition, Site site) {
    fail(site, text("The kernel stopped at the failed assertion `", condition, "`."), kRefuseOrHandle, true);
}

}  // namespace tilecalc

// A kernel is compiled with -fsanitize-coverage=trace-pc, which calls this in each basic block.
extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
    using namespace tilecalc;
    worker::reached_blocks.note(__builtin_return_address(0));
    own_code.note(__builtin_return_address(0));
    if (--watchdog.free_blocks_left >= 0) return;
    if (renewing_blocks_left == 0) return note_many_blocks(__builtin_return_address(0));
    --renewing_blocks_left;
    // The first words below the kernel's frame may be this function's own. Those of a callee hold its saved registers.
    constexpr int kOwnWords = 8;
    constexpr int kRenewedWords = 512;
    volatile uint64_t* words = static_cast<uint64_t*>(__builtin_dwarf_cfa());
    for (int at = kOwnWords + 1; at <= kRenewedWords; ++at) words[-at] = kSecondJunk;
}
