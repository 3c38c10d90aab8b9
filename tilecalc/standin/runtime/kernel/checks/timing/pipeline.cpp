#include "kernel/checks/timing/pipeline.h"

#include <algorithm>
#include <utility>

#include "kernel/core/rules.h"

namespace tilecalc::timing {
namespace {

// Lines count from 1. Most accesses lie in the line of the one before, and this is quicker than a division.
bool is_in_line(int64_t offset, int64_t line, int64_t line_bytes) {
    return line > 0 && offset < line * line_bytes && offset >= (line - 1) * line_bytes;
}

}  // namespace

inline void Tally::add(double amount, const Site& from) {
    sum += amount;
    lead += from == site ? amount : -amount;
    if (lead < 0) {
        site = from;
        lead = -lead;
    }
}

Pipeline::Pipeline(Costs& costs, Totals& totals, SharedTraffic& traffic, Track* track)
    : costs_(costs), totals_(totals), traffic_(traffic), track_(track) {
    hold_until(totals.end);
}

void Pipeline::run(const Instruction& call) {
    const Lane lane = call.lane();
    if (lane == kVector) return run_vector(call);
    spend(costs_.copy_call_cycles);
    for (const Access& access : call.accesses()) {
        if (access.memory >= 0 && !access.span.empty()) run_copy(call, lane, access);
    }
}

// A pipe starts its next copy while the last one's data is still on its way.
void Pipeline::run_copy(const Instruction& call, Lane lane, const Access& global) {
    const CopyCost cost = costs_.copy(global, call.bursts);
    const double moved = cost.bytes + cost.unaligned_bytes;
    const double missed = miss_share(global, cost.bytes);
    traffic_.memory_bytes += moved * missed;
    traffic_.cache_bytes += moved * (1 - missed);
    traffic_.unaligned_bytes += cost.unaligned_bytes;

    const double start = std::max(free_[kScalar], free_[lane]);
    free_[lane] = start + cost.cycles;
    // A store ends in the cache.
    finish(call, lane, start, free_[lane] + costs_.latency(global.writes ? 0 : missed));
    totals_.streaming[lane] += cost.cycles;
    totals_.short_bursts[lane].add(cost.burst_cycles, call.site());
    totals_.unaligned[lane].add(cost.unaligned_cycles, call.site());
    totals_.copied_bytes.add(cost.bytes, call.site());
    totals_.copies += 1;
    if (lane == kLoad && has_computed_) {
        has_computed_ = false;
        totals_.steps += 1;
        totals_.early_steps += start < done_[kVector] ? 1 : 0;
    }
}

double Pipeline::miss_share(const Access& global, double bytes) {
    const double share = costs_.miss_share(global.memory);
    if (share == 0) return 0;
    const uint64_t hash = (static_cast<uint64_t>(global.span.offset) + global.memory) * 0x9E3779B97F4A7C15ULL;
    PastCopy& past = past_copies_[(hash >> 40) % past_copies_.size()];
    const bool is_cached = past.memory == global.memory && past.offset == global.span.offset &&
                           moved_bytes_ - past.moved_before <= costs_.reuse_bytes;
    past = {global.memory, global.span.offset, moved_bytes_};
    moved_bytes_ += bytes;
    return is_cached ? 0 : share;
}

void Pipeline::run_vector(const Instruction& call) {
    const VectorCost cost = costs_.vector(call);
    // A call that is made of several starts as soon as the first of them is issued.
    const double start = std::max(free_[kScalar] + costs_.vector_call_cycles, free_[kVector]);
    spend(cost.calls * costs_.vector_call_cycles);
    free_[kVector] = std::max(start + cost.cycles, free_[kScalar]);
    finish(call, kVector, start, free_[kVector]);
    totals_.streaming[kVector] += cost.streaming_cycles;
    has_computed_ = true;
    if (call.waits_for_result) free_[kScalar] = free_[kVector] + costs_.handover_cycles;
}

// Flags or the compiler order a scalar access after the other pipes' use of its buffer.
void Pipeline::run(ScalarBatch batch) {
    // Copies of the sums, which stay in registers.
    double now = free_[kScalar];
    double busy = totals_.busy[kScalar];
    double streaming = totals_.streaming[kScalar];
    Tally tally = totals_.scalar_accesses;
    for (const ScalarCall& call : batch) {
        double cycles = call.writes ? costs_.scalar_write_cycles : costs_.scalar_read_cycles;
        if (call.memory < 0) {
            const Use& use = use_of(call.access());
            now = std::max(now, call.writes ? use.touched : use.written);
        } else if (!is_in_line(call.offset, last_line_of(call), limits().cache_line_bytes)) {
            cycles += fetch_line(call);
        }
        record(kScalar, call.name, call.site, now, now + cycles);
        now += cycles;
        busy += cycles;
        streaming += cycles;
        tally.add(cycles, call.site);
    }
    free_[kScalar] = now;
    totals_.busy[kScalar] = busy;
    totals_.streaming[kScalar] = streaming;
    totals_.scalar_accesses = tally;
}

// Gives the cycles that it takes.
inline double Pipeline::fetch_line(const ScalarCall& call) {
    const int64_t line_bytes = limits().cache_line_bytes;
    const int64_t line = call.offset / line_bytes + 1;
    if (std::exchange(last_line_of(call), line) == line) return 0;
    const double missed = costs_.miss_share(call.memory);
    traffic_.memory_bytes += static_cast<double>(line_bytes) * missed;
    traffic_.cache_bytes += static_cast<double>(line_bytes) * (1 - missed);
    return costs_.latency(missed);
}

void Pipeline::spend(double cycles) {
    free_[kScalar] += cycles;
    totals_.busy[kScalar] += cycles;
}

// A bare flag is one instruction. A queue also keeps its books.
void Pipeline::spend_on(const Flag& flag) { spend(flag.is_bare ? 1 : costs_.queue_cycles); }

void Pipeline::finish(const Instruction& call, Lane lane, double start, double end) {
    // Copies that are in flight together count once.
    const double from = std::max(start, done_[lane]);
    done_[lane] = std::max(end, done_[lane]);
    totals_.busy[lane] += done_[lane] - from;
    record(lane, call.name(), call.site(), from, done_[lane]);
    const double seen = end + costs_.handover_cycles;
    for (const Access& access : call.accesses()) {
        if (access.memory >= 0) continue;
        Use& use = use_of(access);
        use.touched = std::max(use.touched, seen);
        if (access.writes) use.written = std::max(use.written, seen);
    }
}

__attribute__((always_inline)) inline void Pipeline::record(Lane lane, const char* name, const Site& site, double start,
                                                            double end) {
    if (track_ == nullptr || !track_->is_whole) return;
    std::vector<Interval>& intervals = track_->intervals;
    if (lane == kScalar && !intervals.empty() && intervals.back().lane == kScalar && intervals.back().end == start) {
        intervals.back().end = end;
        ++intervals.back().count;
    } else if (intervals.size() < track_->room) {
        intervals.push_back({lane, name, site, start, end, 1});
    } else {
        track_->is_whole = false;
    }
}

inline Pipeline::Use& Pipeline::use_of(const Access& access) {
    constexpr int kPageBits = 12;
    const size_t page = static_cast<size_t>(access.span.offset) >> kPageBits;
    return uses_[access.buffer >= 0 ? access.buffer % kBuffers : kBuffers + page % kBuffers];
}

double& Pipeline::signal_of(const Flag& flag) {
    return signals_[(flag.from * kLanes + flag.to) * kEventIds + static_cast<size_t>(flag.id) % kEventIds];
}

void Pipeline::set_flag(const Flag& flag) {
    spend_on(flag);
    signal_of(flag) = std::max({free_[kScalar], free_[flag.from], done_[flag.from]}) + costs_.handover_cycles;
}

void Pipeline::wait_flag(const Flag& flag) {
    spend_on(flag);
    double& waiting = free_[flag.to];
    waiting = std::max(waiting, signal_of(flag));
}

void Pipeline::barrier(pipe_t pipe) {
    spend(1);
    if (pipe == PIPE_ALL) return hold_until(drained() + costs_.handover_cycles);
    const Lane lane = lane_of(pipe);
    free_[lane] = std::max(free_[lane], done_[lane]);
}

double Pipeline::drained() const { return std::max({free_[kScalar], done_[kLoad], done_[kVector], done_[kStore]}); }

void Pipeline::hold_until(double time) {
    for (double& each : free_) each = std::max(each, time);
}

}  // namespace tilecalc::timing
