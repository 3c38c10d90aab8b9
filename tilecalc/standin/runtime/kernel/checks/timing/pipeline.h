// One core's pipes through time, as if the core had the memory to itself. All times are cycles.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/checks/timing/costs.h"
#include "kernel/core/observer.h"

namespace tilecalc::timing {

// A sum, and the site that added most of it, if one added more than half.
struct Tally {
    double sum = 0;
    Site site = Site::unknown();
    double lead = 0;

    void add(double amount, const Site& from);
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
    Tally scalar_accesses;
    Tally copied_bytes;
    double copies = 0;
    // How often a load follows vector work, and how often it starts before that work has ended.
    double steps = 0;
    double early_steps = 0;
};

// What all cores moved.
struct SharedTraffic {
    double cache_bytes = 0;
    double memory_bytes = 0;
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
    // The block starts at `totals.end`. `track` may be null.
    Pipeline(Costs& costs, Totals& totals, SharedTraffic& traffic, Track* track);

    void run(const Instruction& call);
    void run(ScalarBatch batch);
    void set_flag(const Flag& flag);
    void wait_flag(const Flag& flag);
    void barrier(pipe_t pipe);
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

    void run_copy(const Instruction& call, Lane lane, const Access& global);
    void run_vector(const Instruction& call);
    double fetch_line(const ScalarCall& call);
    double miss_share(const Access& global, double bytes);
    void spend(double cycles);
    void spend_on(const Flag& flag);
    void finish(const Instruction& call, Lane lane, double start, double end);
    void record(Lane lane, const char* name, const Site& site, double start, double end);
    int64_t& last_line_of(const ScalarCall& call) { return scalar_lines_[call.memory % scalar_lines_.size()]; }
    Use& use_of(const Access& access);
    double& signal_of(const Flag& flag);

    Costs& costs_;
    Totals& totals_;
    SharedTraffic& traffic_;
    Track* track_;
    // When each pipe can start its next call. The scalar pipe issues them all, so its entry is the program's time.
    std::array<double, kLanes> free_ = {};
    // When each pipe's results are there.
    std::array<double, kLanes> done_ = {};
    std::array<double, kEventIds* kLanes* kLanes> signals_ = {};
    // By buffer, then by address for tensors that have none.
    std::array<Use, 2 * kBuffers> uses_ = {};
    // By allocation: the line that the scalar unit last reached, plus one.
    std::array<int64_t, 16> scalar_lines_ = {};
    std::array<PastCopy, 512> past_copies_ = {};
    double moved_bytes_ = 0;
    bool has_computed_ = false;
};

}  // namespace tilecalc::timing
