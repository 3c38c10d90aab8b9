// Times every block on a physical core. Python adds the launch, and the wait for the memory that all cores share.
#include "kernel/core/observer.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "kernel/checks/timing/pipeline.h"
#include "kernel/core/cores.h"
#include "kernel/core/rules.h"

namespace tilecalc::timing {
namespace {

struct PhysicalCore {
    Totals totals;
    // Of the block that it is running.
    std::optional<Pipeline> pipeline;
    int64_t barriers = 0;
};

struct Sent {
    int64_t number = -1;
    double time = 0;
};

void write_tally(Json& json, const Tally& tally) { json.open('[').real(tally.sum).site(tally.site).close(']'); }

void write_totals(Json& json, const Totals& totals) {
    json.key("cycles").real(totals.end).key("copies").real(totals.copies);
    json.key("steps").real(totals.steps).key("early_steps").real(totals.early_steps);
    write_tally(json.key("scalar_accesses"), totals.scalar_accesses);
    write_tally(json.key("copied_bytes"), totals.copied_bytes);
    json.key("pipes").open('[');
    for (size_t lane = 0; lane < kLanes; ++lane) {
        json.open('{').key("busy").real(totals.busy[lane]).key("streaming").real(totals.streaming[lane]);
        write_tally(json.key("short_bursts"), totals.short_bursts[lane]);
        write_tally(json.key("unaligned"), totals.unaligned[lane]);
        json.close('}');
    }
    json.close(']');
}

void write_track(Json& json, const Track& track) {
    json.open('{').key("core").number(track.core).key("is_whole").boolean(track.is_whole).key("intervals").open('[');
    for (const Interval& each : track.intervals) {
        json.open('[').number(each.lane).string(each.name).real(each.start).real(each.end).number(each.count);
        json.site(each.site).close(']');
    }
    json.close(']').close('}');
}

class Timing : public Observer {
public:
    Timing()
        : cores_(std::min(number_setting("block_dim"), limits().cores)),
          core_of_block_(number_setting("block_dim")),
          tracked_cores_(number_setting("timing.tracked_cores")),
          track_room_(number_setting("timing.track_intervals")) {}

private:
    PhysicalCore& physical_core() { return *core_of_block_[current_core()]; }
    Pipeline& pipeline() { return *physical_core().pipeline; }

    // A block goes to the core that is free first.
    void core_starts() override {
        const int64_t block = current_core();
        const auto is_sooner = [](const PhysicalCore& a, const PhysicalCore& b) {
            return std::pair(a.pipeline.has_value(), a.totals.end) < std::pair(b.pipeline.has_value(), b.totals.end);
        };
        PhysicalCore& core = *std::min_element(cores_.begin(), cores_.end(), is_sooner);
        // The last block often has the tail.
        const bool is_tracked =
            block == 0 || (tracked_cores_ > 1 && block == block_dim() - 1) || block < tracked_cores_ - 1;
        Track* track = is_tracked ? &tracks_.emplace_back(Track{block, track_room_}) : nullptr;
        core.pipeline.emplace(costs_, core.totals, traffic_, track);
        core_of_block_[block] = &core;
    }

    void instruction(const Instruction& call) override { pipeline().run(call); }
    void set_flag(const Flag& flag) override { pipeline().set_flag(flag); }
    void wait_flag(const Flag& flag) override { pipeline().wait_flag(flag); }
    void pipe_barrier(pipe_t pipe, Site) override { pipeline().barrier(pipe); }

    // A core may reach the next barrier before another has left this one, so two are kept.
    void arrives_at_barrier(Site) override {
        double& last_arrival = last_arrivals_[++physical_core().barriers % 2];
        last_arrival = std::max(last_arrival, pipeline().drained());
    }
    void leaves_barrier(Site) override {
        pipeline().hold_until(last_arrivals_[physical_core().barriers % 2] + costs_.memory_latency);
    }

    void sends_signal(const Signal& signal) override {
        Sent& sent = sent_of(signal);
        sent = {signal.number, std::max(sent.number == signal.number ? sent.time : 0, pipeline().drained())};
    }
    void receives_signal(const Signal& signal) override {
        const Sent& sent = sent_of(signal);
        if (sent.number == signal.number) pipeline().hold_until(sent.time + costs_.memory_latency);
    }
    Sent& sent_of(const Signal& signal) { return sent_[static_cast<uint64_t>(signal.number) % sent_.size()]; }

    void core_ends() override {
        PhysicalCore& core = physical_core();
        core.totals.end = core.pipeline->drained();
        core.pipeline.reset();
    }

    void write_section(Json& json) override {
        // Cores that meet at a barrier end together. The one that worked most is why.
        const auto weight = [](const PhysicalCore& core) {
            return core.totals.end + *std::max_element(core.totals.busy.begin(), core.totals.busy.end());
        };
        Totals busiest = std::max_element(cores_.begin(), cores_.end(), [&](const auto& a, const auto& b) {
                             return weight(a) < weight(b);
                         })->totals;
        for (const PhysicalCore& core : cores_) busiest.end = std::max(busiest.end, core.totals.end);
        write_totals(json.key("timing").open('{'), busiest);
        json.key("cache_bytes").real(traffic_.cache_bytes).key("memory_bytes").real(traffic_.memory_bytes);
        json.key("unaligned_bytes").real(traffic_.unaligned_bytes).key("tracks").open('[');
        for (const Track& track : tracks_) write_track(json, track);
        json.close(']').close('}');
    }

    Costs costs_;
    std::vector<PhysicalCore> cores_;
    std::vector<PhysicalCore*> core_of_block_;
    SharedTraffic traffic_;
    int64_t tracked_cores_;
    size_t track_room_;
    std::deque<Track> tracks_;
    std::array<double, 2> last_arrivals_ = {};
    // The latest signals between cores.
    std::array<Sent, 4093> sent_ = {};
};

const bool registered = add_observer([]() -> std::unique_ptr<Observer> {
    const bool is_wanted = !setting("timing.megahertz").empty() && number_setting("block_dim") > 0;
    return is_wanted ? std::make_unique<Timing>() : nullptr;
});

}  // namespace
}  // namespace tilecalc::timing
