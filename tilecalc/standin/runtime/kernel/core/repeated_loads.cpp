#include "kernel/core/repeated_loads.h"

#include <memory>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/data_cache.h"
#include "kernel/core/observer.h"
#include "kernel/core/values.h"

namespace tilecalc {
namespace {

struct RepeatedLoad {
    int32_t memory = -1;
    Span span = {};
    int64_t gm_writes = 0;
    int64_t count = 0;
    // It doubles whenever the others had nothing to store, so that the watchdog gets to see an endless loop.
    int64_t patience = 8;
};

PerCore<RepeatedLoad> repeated_loads;

class LoadCounter final : public Observer {
    bool watches_calls_on(Lane lane) const override { return lane == kLoad; }
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        for (const Access& each : call.accesses()) {
            if (each.memory < 0 || !may_go_stale(allocations()[each.memory]) || !call.computes()) continue;
            RepeatedLoad& last = *repeated_loads;
            if (last.memory != each.memory || last.span.offset != each.span.offset ||
                last.gm_writes != gm_writes_so_far)
                last = {each.memory, each.span, gm_writes_so_far};
            has_repeated_loads = ++last.count >= last.patience && block_dim() > 1;
        }
    }
};

const bool load_counter_is_added = add_observer(
    []() -> std::unique_ptr<Observer> { return holds_values() ? std::make_unique<LoadCounter>() : nullptr; });

std::vector<uint8_t> first_run_of(const RepeatedLoad& load) {
    std::vector<uint8_t> bytes(load.span.bytes);
    GmAccess{load.memory, load.span}.read(load.span.offset, bytes.data(), load.span.bytes);
    return bytes;
}

}  // namespace

bool has_repeated_loads = false;

void pause_repeated_loads(Site site) {
    has_repeated_loads = false;
    RepeatedLoad& last = *repeated_loads;
    if (last.count < last.patience) return;
    last.count = 0;
    const std::vector<uint8_t> before = first_run_of(last);
    let_other_cores_run(site);
    if (last.gm_writes == gm_writes_so_far) last.patience *= 2;
    if (first_run_of(last) == before) return;
    for (const auto& observer : observers()) observer->polls();
}

}  // namespace tilecalc
