#include "tilecalc/kernel/sync.h"

#include "kernel/core/cores.h"
#include "kernel/core/observer.h"

namespace tilecalc {
namespace {

int64_t arrived = 0;

}  // namespace

void set_flag(AscendC::HardEvent event, int id, const char* call, Site site) {
    for (const auto& observer : observers()) observer->set_flag({source_of(event), target_of(event), id, call, site});
}

void wait_flag(AscendC::HardEvent event, int id, const char* call, Site site) {
    for (const auto& observer : observers()) observer->wait_flag({source_of(event), target_of(event), id, call, site});
}

void pipe_barrier(pipe_t pipe, Site site) {
    for (const auto& observer : observers()) observer->pipe_barrier(pipe, site);
}

void sync_all(int64_t cores, Site site) {
    for (const auto& observer : observers()) observer->arrives_at_barrier(site);
    const int64_t entered = phase();
    if (++arrived == (cores > 0 ? cores : block_dim())) {
        arrived = 0;
        begin_next_phase();
    }
    wait_until([entered] { return phase() != entered; }, "the other cores at SyncAll", site);
    for (const auto& observer : observers()) observer->leaves_barrier(site);
}

}  // namespace tilecalc
