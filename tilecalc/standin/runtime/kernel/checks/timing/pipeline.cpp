#include "kernel/checks/timing/pipeline.h"

#include <algorithm>
#include <utility>

#include "kernel/core/own_code.h"
#include "kernel/core/rules.h"

namespace tilecalc::timing {

inline void Tally::add(double amount, const Site& from) {
    sum += amount;
    lead += from == site ? amount : -amount;
    if (lead < 0) {
        site = from;
        lead = -lead;
    }
}

Pipeline::Pipeline(Shared& shared, Totals& totals, Track* track, Outline* outline)
    : shared_(shared),
      chip_(shared.costs.chip),
      totals_(totals),
      track_(track),
      outline_(outline),
      covered_cycles_(chip_.most_covered_cycles) {
    hold_until(totals.end);
    own_code.unseen_cycles = 0;
}

void Pipeline::catch_up(double covered) {
    covered_cycles_ = std::min(covered_cycles_ + covered, chip_.most_covered_cycles);
    covered_cycles_ -= std::exchange(own_code.unseen_cycles, 0);
    if (covered_cycles_ >= 0) return;
    const double cycles = -std::exchange(covered_cycles_, 0);
    record(kScalar, "arithmetic", Site::unknown(), free_[kScalar], free_[kScalar] + cycles);
    free_[kScalar] += cycles;
    totals_.busy[kScalar] += cycles;
    totals_.streaming[kScalar] += cycles;
    totals_.arithmetic += cycles;
}

void Pipeline::run(const Instruction& call) {
    catch_up(call.register_calls == 0 ? 0 : chip_.covered_cycles);
    const Lane lane = call.lane();
    if (lane == kVector) return run_vector(call);
    spend(chip_.copy_call_cycles, call.site());
    for (const Access& access : call.accesses()) {
        if (access.memory >= 0 && !access.span.empty()) run_copy(call, lane, access);
    }
}

// A pipe starts its next copy while the last one's data is still on its way.
void Pipeline::run_copy(const Instruction& call, Lane lane, const Access& global) {
    const CopyCost cost = shared_.costs.copy(global, call.bursts);
    const double missed =
        count_traffic(global.memory, cost.bytes + cost.unaligned_bytes, has_just_copied(global, cost.bytes));
    shared_.unaligned_bytes += cost.unaligned_bytes;

    const double start = std::max(free_[kScalar], free_[lane]);
    if (lane == kLoad && has_computed_) note_step(call, start);
    free_[lane] = start + cost.cycles;
    // A store ends in the cache.
    finish(call, lane, start, free_[lane] + shared_.costs.latency(global.writes ? 0 : missed));
    totals_.streaming[lane] += cost.cycles;
    totals_.short_bursts[lane].add(cost.burst_cycles, call.site());
    totals_.unaligned[lane].add(cost.unaligned_cycles, call.site());
    totals_.copied_bytes.add(cost.bytes, call.site());
    totals_.copies += 1;
}

void Pipeline::note_step(const Instruction& load, double start) {
    const std::array<Wait, kLanes> waits = std::exchange(waits_, {});
    has_computed_ = false;
    totals_.steps += 1;
    if (start < done_[kVector]) {
        totals_.early_steps += 1;
        return;
    }
    // While the scalar pipe holds the load back, more buffers would gain nothing.
    const bool is_scalar =
        waits[kScalar].call != nullptr && (free_[kScalar] >= done_[kVector] || waits[kLoad].call == nullptr);
    const Wait& wait = waits[is_scalar ? kScalar : kLoad];
    if (wait.call == nullptr) return;
    Hindrance& hindrance = totals_.hindrance;
    hindrance.steps.add(1, wait.site);
    if (!(hindrance.steps.site == wait.site)) return;
    hindrance.call = wait.call;
    hindrance.holds_scalar_pipe = is_scalar;
    for (const Access& access : load.accesses()) {
        if (access.memory < 0) hindrance.address = access.span.offset;
    }
}

// Gives the share of the bytes that come from main memory.
inline double Pipeline::count_traffic(int32_t memory, double bytes, bool is_again) {
    protocol::Traffic& traffic = shared_.traffic[memory];
    (is_again ? traffic.repeated_bytes : traffic.fresh_bytes) += bytes;
    return traffic.bypasses_cache ? 1 : is_again ? 0 : shared_.costs.miss_shares[memory];
}

bool Pipeline::has_just_copied(const Access& global, double bytes) {
    if (shared_.costs.miss_shares[global.memory] == 0) return false;
    const uint64_t hash = (static_cast<uint64_t>(global.span.offset) + global.memory) * 0x9E3779B97F4A7C15ULL;
    PastCopy& past = past_copies_[(hash >> 40) % past_copies_.size()];
    const bool is_cached = past.memory == global.memory && past.offset == global.span.offset &&
                           moved_bytes_ - past.moved_before <= shared_.costs.reuse_bytes;
    past = {global.memory, global.span.offset, moved_bytes_};
    moved_bytes_ += bytes;
    return is_cached;
}

void Pipeline::run_vector(const Instruction& call) {
    const VectorCost cost = shared_.costs.vector(call);
    // A call that is made of several starts as soon as the first of them is issued.
    const double start =
        std::max(free_[kScalar] + std::min(cost.calls, 1.0) * chip_.vector_call_cycles, free_[kVector]);
    spend(cost.calls * chip_.vector_call_cycles, call.site());
    free_[kVector] = std::max(start + cost.cycles, free_[kScalar]);
    finish(call, kVector, start, free_[kVector]);
    totals_.streaming[kVector] += cost.streaming_cycles;
    has_computed_ = true;
    if (call.waits_for_result) hold(kScalar, free_[kVector] + chip_.handover_cycles, {call.name(), call.site()});
}

// Flags or the compiler order a scalar access after the other pipes' use of its buffer.
void Pipeline::run(ScalarBatch batch) {
    // Copies of the sums, which stay in registers.
    double now = free_[kScalar];
    double busy = 0;
    for (const ScalarCall& call : batch) {
        double cycles = 0;
        if (call.memory < 0) {
            cycles = call.writes ? chip_.scalar_write_cycles : chip_.scalar_read_cycles;
            const Use& use = use_of(call.access());
            if (const double ready = call.writes ? use.touched : use.written; ready > now) {
                now = ready;
                waits_[kScalar] = {call.name, call.site};
            }
        } else {
            cycles = call.writes ? chip_.scalar_write_cycles : chip_.cached_read_cycles;
            if (!own_cache_ || !own_cache_->fetch(call.memory, call.offset)) cycles += fetch_line(call);
        }
        record(kScalar, call.name, call.site, now, now + cycles);
        charge(kScalar, call.site, cycles);
        now += cycles;
        busy += cycles;
    }
    free_[kScalar] = now;
    totals_.busy[kScalar] += busy;
    totals_.streaming[kScalar] += busy;
    catch_up();
}

// Gives the cycles that it takes.
double Pipeline::fetch_line(const ScalarCall& call) {
    if (!own_cache_) {
        own_cache_.emplace(chip_.data_cache_bytes, chip_.data_cache_ways, limits().cache_line_bytes)
            .fetch(call.memory, call.offset);
    }
    const auto line_bytes = static_cast<double>(limits().cache_line_bytes);
    double missed = 0;
    if (shared_.costs.miss_shares[call.memory] > 0) {
        // Main memory fills a longer line of the shared cache, in which later accesses then lie.
        const int64_t long_bytes = chip_.alignment_bytes;
        const uint64_t long_line = static_cast<uint64_t>(call.offset / long_bytes) + (uint64_t(call.memory) << 48);
        long_lines_.resize(size_t{1} << kLongLineBits, UINT64_MAX);
        if (std::exchange(long_lines_[long_line * 0x9E3779B97F4A7C15ULL >> (64 - kLongLineBits)], long_line) !=
            long_line)
            missed = count_traffic(call.memory, static_cast<double>(long_bytes), false);
        count_traffic(call.memory, line_bytes, true);
    } else {
        count_traffic(call.memory, line_bytes, false);
    }
    return chip_.line_cycles + missed * chip_.memory_line_cycles + (call.writes ? chip_.written_line_cycles : 0);
}

__attribute__((always_inline)) inline void Pipeline::charge(Lane lane, const Site& site, double cycles) {
    const size_t number = shared_.lines.number_of(site);
    if (unlikely(number >= totals_.by_line.size())) totals_.by_line.resize(number + 1);
    totals_.by_line[number][lane] += cycles;
}

void Pipeline::spend(double cycles, const Site& site) {
    if (unlikely(outline_ != nullptr))
        outline_->add(kScalar, "starting calls", Site::unknown(), free_[kScalar], free_[kScalar] + cycles);
    free_[kScalar] += cycles;
    totals_.busy[kScalar] += cycles;
    charge(kScalar, site, cycles);
}

// A bare flag is one instruction. A queue also keeps its books.
void Pipeline::spend_on(const Flag& flag) {
    catch_up(chip_.covered_cycles);
    spend(flag.is_bare ? 1 : chip_.queue_cycles, flag.site);
}

void Pipeline::hold(Lane lane, double time, const Wait& wait) {
    if (time <= free_[lane]) return;
    free_[lane] = time;
    waits_[lane] = wait;
}

void Pipeline::finish(const Instruction& call, Lane lane, double start, double end) {
    // Copies that are in flight together count once.
    const double from = std::max(start, done_[lane]);
    done_[lane] = std::max(end, done_[lane]);
    totals_.busy[lane] += done_[lane] - from;
    charge(lane, call.site(), done_[lane] - from);
    record(lane, call.name(), call.site(), from, done_[lane]);
    const double seen = end + chip_.handover_cycles;
    for (const Access& access : call.accesses()) {
        if (access.memory >= 0) continue;
        Use& use = use_of(access);
        use.touched = std::max(use.touched, seen);
        if (access.writes) use.written = std::max(use.written, seen);
    }
}

__attribute__((always_inline)) inline void Pipeline::record(Lane lane, const char* name, const Site& site, double start,
                                                            double end) {
    if (unlikely(outline_ != nullptr)) outline_->add(lane, name, site, start, end);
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
    signal_of(flag) = std::max({free_[kScalar], free_[flag.from], done_[flag.from]}) + chip_.handover_cycles;
}

void Pipeline::wait_flag(const Flag& flag) {
    spend_on(flag);
    hold(flag.to, signal_of(flag), {flag.call, flag.site});
}

void Pipeline::lock(Lane lane, int id, Site site) {
    catch_up(chip_.covered_cycles);
    spend(1, site);
    hold(lane, unlocked_[static_cast<size_t>(id) % kMutexIds], {"Lock", site});
}

void Pipeline::unlock(Lane lane, int id) {
    unlocked_[static_cast<size_t>(id) % kMutexIds] =
        std::max({free_[kScalar], free_[lane], done_[lane]}) + chip_.handover_cycles;
}

void Pipeline::barrier(pipe_t pipe, Site site) {
    catch_up();
    spend(1, site);
    if (pipe == PIPE_ALL) {
        waits_[kScalar] = {"PipeBarrier", site};
        return hold_until(drained() + chip_.handover_cycles);
    }
    const Lane lane = lane_of(pipe);
    free_[lane] = std::max(free_[lane], done_[lane]);
}

double Pipeline::drained() const { return std::max({free_[kScalar], done_[kLoad], done_[kVector], done_[kStore]}); }

void Pipeline::hold_until(double time) {
    for (double& each : free_) each = std::max(each, time);
}

}  // namespace tilecalc::timing
