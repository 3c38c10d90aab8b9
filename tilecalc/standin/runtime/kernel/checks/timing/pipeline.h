// One core's pipes through time, as if the core had the memory to itself. All times are cycles.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/checks/timing/cache_sets.h"
#include "kernel/checks/timing/costs.h"
#include "kernel/checks/timing/lines.h"
#include "kernel/checks/timing/outline.h"
#include "kernel/core/observer.h"

namespace tilecalc::timing {

// A sum, and the site that added most of it, if one added more than half.
struct Tally {
    double sum = 0;
    Site site = Site::unknown();
    double lead = 0;

    void add(double amount, const Site& from);
};

// A call at which a pipe waited.
struct Wait {
    const char* call = nullptr;
    Site site = Site::unknown();
};

// What kept most loads from starting before the last tile was computed.
struct Hindrance {
    Tally steps;
    const char* call = "";
    bool holds_scalar_pipe = false;
    // Of the load's buffer in the UB.
    int64_t address = 0;
};

// What a physical core did, over all the blocks that it ran.
struct Totals {
    double end = 0;
    std::array<double, kLanes> busy = {};
    // The part of `busy` that longer tiles would not shorten.
    std::array<double, kLanes> streaming = {};
    // By lane.
    std::array<Tally, kLanes> short_bursts;
    std::array<Tally, kLanes> unaligned;
    // By the number of the line, then by lane. With `arithmetic`, they add up to `busy`.
    std::vector<std::array<double, kLanes>> by_line;
    double arithmetic = 0;
    Tally copied_bytes;
    double copies = 0;
    // How often a load follows vector work, and how often it starts before that work has ended.
    double steps = 0;
    double early_steps = 0;
    Hindrance hindrance;
};

// What all cores share.
struct Shared {
    Costs costs;
    Lines lines;
    // By allocation.
    std::vector<protocol::Traffic> traffic;
    double unaligned_bytes = 0;
};

struct Interval {
    Lane lane;
    const char* name;
    Site site;
    double start;
    double end;
    // Scalar accesses in a row make one interval.
    int64_t count;
};

struct Track {
    int64_t core;
    size_t room;
    std::vector<Interval> intervals = {};
    bool is_whole = true;
};

class Pipeline {
public:
    // The block starts at `totals.end`. `track` and `outline` may be null.
    Pipeline(Shared& shared, Totals& totals, Track* track, Outline* outline);

    void run(const Instruction& call);
    void run(ScalarBatch batch);
    void set_flag(const Flag& flag);
    void wait_flag(const Flag& flag);
    void lock(Lane lane, int id, Site site);
    void unlock(Lane lane, int id);
    void barrier(pipe_t pipe, Site site);
    // The kernel's own arithmetic since the last call. `covered` more cycles of it are in the price of a call.
    void catch_up(double covered = 0);
    // When all work so far has ended.
    double drained() const;
    void hold_until(double time);

private:
    struct Use {
        double written = 0;
        double touched = 0;
    };
    struct PastCopy {
        int32_t memory = -1;
        int64_t offset = 0;
        double moved_before = 0;
    };
    static constexpr size_t kEventIds = 8;
    static constexpr size_t kBuffers = 64;
    static constexpr int kLongLineBits = 13;

    void run_copy(const Instruction& call, Lane lane, const Access& global);
    void run_vector(const Instruction& call);
    void note_step(const Instruction& load, double start);
    double fetch_line(const ScalarCall& call);
    double count_traffic(int32_t memory, double bytes, bool is_again);
    bool has_just_copied(const Access& global, double bytes);
    void charge(Lane lane, const Site& site, double cycles);
    void spend(double cycles, const Site& site);
    void spend_on(const Flag& flag);
    void hold(Lane lane, double time, const Wait& wait);
    void finish(const Instruction& call, Lane lane, double start, double end);
    void record(Lane lane, const char* name, const Site& site, double start, double end);
    Use& use_of(const Access& access);
    double& signal_of(const Flag& flag);

    Shared& shared_;
    const protocol::ChipTiming& chip_;
    Totals& totals_;
    Track* track_;
    Outline* outline_;
    // When each pipe can start its next call. The scalar pipe issues them all, so its entry is the program's time.
    std::array<double, kLanes> free_ = {};
    // When each pipe's results are there.
    std::array<double, kLanes> done_ = {};
    std::array<double, kEventIds* kLanes* kLanes> signals_ = {};
    std::array<double, kMutexIds> unlocked_ = {};
    // By buffer, then by address for tensors that have none.
    std::array<Use, 2 * kBuffers> uses_ = {};
    // The latest of each pipe in this step.
    std::array<Wait, kLanes> waits_ = {};
    // Cycles of arithmetic that are paid for and not yet used.
    double covered_cycles_;
    // Both are made when a scalar access first needs them. The second has lines of the shared cache, by their hashes.
    std::optional<CacheSets> own_cache_;
    std::vector<uint64_t> long_lines_;
    std::array<PastCopy, 512> past_copies_ = {};
    double moved_bytes_ = 0;
    bool has_computed_ = false;
};

}  // namespace tilecalc::timing
