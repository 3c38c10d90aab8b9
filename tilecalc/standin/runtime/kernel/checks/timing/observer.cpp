// Times every block on a physical core. Python adds the launch, and the wait for the memory that all cores share.
#include "kernel/core/observer.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "kernel/checks/timing/pipeline.h"
#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/own_code.h"
#include "kernel/core/rules.h"
#include "tilecalc/kernel/tensor.h"

namespace tilecalc::timing {
namespace {

struct OutlinedBlock {
    int64_t block;
    Outline outline;
    // Of its core, when the block starts.
    double start;
    std::array<double, kLanes> busy_before;
    double end = 0;
    double weight = 0;
};

struct PhysicalCore {
    Totals totals;
    // Of the block that it is running.
    std::optional<Pipeline> pipeline;
    std::optional<OutlinedBlock> outlined;
    int64_t barriers = 0;
};

struct Sent {
    int64_t number = -1;
    double time = 0;
};

protocol::Pipe pipe_named(Lane lane) {
    using protocol::Pipe;
    return lane == kLoad ? Pipe::Mte2 : lane == kStore ? Pipe::Mte3 : lane == kScalar ? Pipe::Scalar : Pipe::Vector;
}

protocol::Tally record_of(const Tally& tally) { return {tally.sum, place_of(tally.site)}; }

protocol::Timings record_of(const Totals& totals, const Lines& lines) {
    const Hindrance& late = totals.hindrance;
    protocol::Timings timings = {totals.end,
                                 totals.copies,
                                 totals.steps,
                                 totals.early_steps,
                                 {late.call, place_of(late.steps.site), late.holds_scalar_pipe, late.address},
                                 record_of(totals.copied_bytes),
                                 totals.arithmetic};
    for (const Lane lane : {kLoad, kVector, kStore, kScalar}) {
        timings.pipes.push_back({pipe_named(lane), totals.busy[lane], totals.streaming[lane],
                                 record_of(totals.short_bursts[lane]), record_of(totals.unaligned[lane])});
        for (size_t number = 0; number < totals.by_line.size(); ++number) {
            const double cycles = totals.by_line[number][lane];
            if (cycles > 0) timings.lines.push_back({pipe_named(lane), place_of(lines.site(number)), cycles});
        }
    }
    return timings;
}

protocol::TimedCore record_of(const Track& track) {
    protocol::TimedCore core = {track.core, track.is_whole};
    for (const Interval& each : track.intervals) {
        core.calls.push_back({pipe_named(each.lane), each.name, each.start, each.end, each.count, place_of(each.site)});
    }
    return core;
}

std::vector<protocol::TimedBar> record_of(const Outline::Bars& bars) {
    std::vector<protocol::TimedBar> records;
    for (const Lane lane : kAllLanes) {
        for (const Bar& each : bars[lane])
            records.push_back({pipe_named(lane), each.name, each.start, each.cycles, each.calls, place_of(each.site)});
    }
    return records;
}

protocol::OutlinedCore record_of(const OutlinedBlock& each) {
    const Outline& outline = each.outline;
    return {each.block,
            each.start,
            each.end,
            outline.slice_cycles(),
            record_of(outline.bars()),
            record_of(outline.opening())};
}

// Of the run that is being timed.
Shared* shared_by_cores = nullptr;

class Timing : public Observer {
public:
    Timing()
        : cores_(std::min(request().block_dim, limits().cores)),
          core_of_block_(request().block_dim),
          tracked_cores_(request().timing->tracked_cores),
          track_room_(request().timing->track_intervals) {
        shared_.traffic.resize(allocations().size());
        shared_.costs.miss_shares.resize(allocations().size());
        shared_by_cores = &shared_;
        const auto& prices = request().timing->block_cycles;
        blocks_.resize(prices.empty() ? 0 : prices.back().bit + 1);
        for (const protocol::BlockCycles& each : prices) blocks_[each.bit].cycles = each.cycles;
        own_code = {blocks_.data(), blocks_.size()};
    }

private:
    PhysicalCore& physical_core() { return *core_of_block_[current_core()]; }
    Pipeline& pipeline() { return *physical_core().pipeline; }

    // The first blocks and the last, which often has the tail.
    static bool is_among(int64_t kept, int64_t block) {
        return block < kept - 1 || (kept > 0 && block == block_dim() - 1);
    }

    // A block goes to the core that is free first.
    void core_starts() override {
        const int64_t block = current_core();
        const auto is_sooner = [](const PhysicalCore& a, const PhysicalCore& b) {
            return std::pair(a.pipeline.has_value(), a.totals.end) < std::pair(b.pipeline.has_value(), b.totals.end);
        };
        PhysicalCore& core = *std::min_element(cores_.begin(), cores_.end(), is_sooner);
        Track* track = is_among(tracked_cores_, block) ? &tracks_.emplace_back(Track{block, track_room_}) : nullptr;
        // Any block may turn out to be the busiest.
        if (const auto& wanted = request().timing->outlines)
            core.outlined = {block, Outline(wanted->bars, wanted->opening_bars), core.totals.end, core.totals.busy};
        core.pipeline.emplace(shared_, core.totals, track, core.outlined ? &core.outlined->outline : nullptr);
        core_of_block_[block] = &core;
    }

    void instruction(const Instruction& call) override { pipeline().run(call); }
    void starts_threads() override { has_threads_ = true; }
    void lock_mutex(Lane lane, int id, Site site) override { pipeline().lock(lane, id, site); }
    void unlock_mutex(Lane lane, int id, Site) override { pipeline().unlock(lane, id); }
    void scalar_calls(ScalarBatch batch) override { pipeline().run(batch); }
    void set_flag(const Flag& flag) override { pipeline().set_flag(flag); }
    void wait_flag(const Flag& flag) override { pipeline().wait_flag(flag); }
    void pipe_barrier(pipe_t pipe, Site site) override { pipeline().barrier(pipe, site); }

    // A core may reach the next barrier before another has left this one, so two are kept.
    void arrives_at_barrier(Site) override {
        pipeline().catch_up();
        double& last_arrival = last_arrivals_[++physical_core().barriers % 2];
        last_arrival = std::max(last_arrival, pipeline().drained());
    }
    void leaves_barrier(Site) override {
        pipeline().hold_until(last_arrivals_[physical_core().barriers % 2] + shared_.costs.latency(1));
    }

    void sends_signal(const Signal& signal) override {
        pipeline().catch_up();
        Sent& sent = sent_of(signal);
        sent = {signal.number, std::max(sent.number == signal.number ? sent.time : 0, pipeline().drained())};
    }
    void receives_signal(const Signal& signal) override {
        const Sent& sent = sent_of(signal);
        if (sent.number == signal.number) pipeline().hold_until(sent.time + shared_.costs.latency(1));
    }
    Sent& sent_of(const Signal& signal) { return sent_[static_cast<uint64_t>(signal.number) % sent_.size()]; }

    void core_ends() override {
        PhysicalCore& core = physical_core();
        core.pipeline->catch_up();
        core.totals.end = core.pipeline->drained();
        core.pipeline.reset();
        if (core.outlined) keep_outline(*core.outlined, core.totals);
    }

    void keep_outline(OutlinedBlock& outlined, const Totals& totals) {
        double most_busy = 0;
        for (const Lane lane : kAllLanes)
            most_busy = std::max(most_busy, totals.busy[lane] - outlined.busy_before[lane]);
        outlined.end = totals.end;
        outlined.weight = outlined.end - outlined.start + most_busy;
        if (!busiest_ || std::pair(outlined.weight, -outlined.block) > std::pair(busiest_->weight, -busiest_->block))
            busiest_ = outlined;
        if (is_among(request().timing->outlines->cores, outlined.block)) outlines_.push_back(std::move(outlined));
    }

    void add_to(protocol::KernelAnswer& answer) override {
        if (has_threads_) return;
        // Cores that meet at a barrier end together. The one that worked most is why.
        const auto weight = [](const PhysicalCore& core) {
            return core.totals.end + *std::max_element(core.totals.busy.begin(), core.totals.busy.end());
        };
        Totals busiest = std::max_element(cores_.begin(), cores_.end(), [&](const auto& a, const auto& b) {
                             return weight(a) < weight(b);
                         })->totals;
        for (const PhysicalCore& core : cores_) busiest.end = std::max(busiest.end, core.totals.end);
        protocol::Timings& timings = answer.timings.emplace(record_of(busiest, shared_.lines));
        timings.traffic = shared_.traffic;
        timings.unaligned_bytes = shared_.unaligned_bytes;
        for (const protocol::BlockCycles& each : request().timing->block_cycles) {
            const auto runs = static_cast<double>(blocks_[each.bit].runs);
            if (runs > 0 && busiest.arithmetic > 0) timings.blocks.push_back({each.bit, runs * each.cycles});
        }
        for (const Track& track : tracks_) timings.tracks.push_back(record_of(track));
        if (!busiest_) return;
        timings.outlines.push_back(record_of(*busiest_));
        for (const OutlinedBlock& each : outlines_) {
            if (each.block != busiest_->block) timings.outlines.push_back(record_of(each));
        }
    }

    // Nothing was measured of SIMT threads, so a kernel with them has no estimate.
    bool has_threads_ = false;
    Shared shared_;
    std::vector<OwnCode::Block> blocks_;
    std::vector<PhysicalCore> cores_;
    std::vector<PhysicalCore*> core_of_block_;
    int64_t tracked_cores_;
    size_t track_room_;
    std::deque<Track> tracks_;
    std::vector<OutlinedBlock> outlines_;
    std::optional<OutlinedBlock> busiest_;
    std::array<double, 2> last_arrivals_ = {};
    // The latest signals between cores.
    std::array<Sent, 4093> sent_ = {};
};

const bool timing_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    const bool is_wanted = request().timing && request().block_dim > 0;
    return is_wanted ? std::make_unique<Timing>() : nullptr;
});

}  // namespace
}  // namespace tilecalc::timing

void tilecalc::note_cache_hint(const uint8_t* address, bool bypasses) {
    const int32_t memory = timing::shared_by_cores != nullptr ? tensor_near(address) : -1;
    if (memory >= 0) timing::shared_by_cores->traffic[memory].bypasses_cache = bypasses;
}
