// Ends a run that crashes, loops for ever, or uses up its work or its time.
//
// A loop is called endless only on proof: the kernel is in exactly the same state twice. Anything else is just slow.
#pragma once

#include <csignal>
#include <cstdint>

#include "kernel/core/work.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc {

void start_watchdog();
void stop_watchdog();

// The part of the watchdog's state that every call touches.
struct Watchdog {
    static constexpr int64_t kStepsBeforeFirstSnapshot = 4096;

    int64_t most_work = INT64_MAX;
    int64_t free_blocks_left = kFreeBlocks;
    int64_t steps_on_core = 0;
    int64_t next_snapshot_step = kStepsBeforeFirstSnapshot;
    Site snapshot_site = Site::unknown();
    uint64_t reads_hash = 0;
    bool has_read_gm = false;
    // A copy has read an output or the workspace.
    bool has_loaded_results = false;
    bool seeks_cycles = false;
    volatile std::sig_atomic_t is_overdue = 0;
};
extern Watchdog watchdog;

[[noreturn]] void stop_as_spent(Site site);
void check_for_cycle(Site site);

inline void stop_if_spent(Site site) {
    if (work_done > watchdog.most_work || watchdog.is_overdue != 0) stop_as_spent(site);
}

// Every call of the API says so.
inline void note_step(Site site) {
    work_done += kCallWork;
    // A call may have many steps of its own, and the kernel's state is the same in all of them.
    const bool follows_kernel_code = watchdog.free_blocks_left != kFreeBlocks;
    watchdog.free_blocks_left = kFreeBlocks;
    stop_if_spent(site);
    // Comparing only at the start of each period keeps it cheap. A cycle is found once that part holds two rounds.
    const int64_t next = watchdog.next_snapshot_step;
    const bool compares =
        site == watchdog.snapshot_site && (watchdog.seeks_cycles || watchdog.steps_on_core - (next >> 1) < next >> 4);
    if (unlikely(++watchdog.steps_on_core >= next || compares) && follows_kernel_code) check_for_cycle(site);
}

// Calls leave their own frames on the stack, where the kernel may later put an object. So in the run with the second
// junk, the first basic blocks of core 0 put junk there again.
void renew_junk_at_first_blocks();

// Another core runs from now on.
void note_switch();

// A value that the kernel's own code received from memory, and may branch on.
inline void note_scalar_read(const void* value, int64_t bytes, bool from_gm) {
    if (from_gm) watchdog.has_read_gm = true;
    const auto mix = [](uint32_t bits) { watchdog.reads_hash = (watchdog.reads_hash + bits + 1) * 0x100000001B3ULL; };
    const auto* first = static_cast<const uint8_t*>(value);
    int64_t at = 0;
    for (uint32_t word = 0; at + 4 <= bytes; at += 4) {
        __builtin_memcpy(&word, first + at, 4);
        mix(word);
    }
    for (; at < bytes; ++at) mix(first[at]);
}

// Counts the kernel's writes to its global and static variables, which no snapshot of its stack shows.
extern int64_t writes_off_stack;

}  // namespace tilecalc
