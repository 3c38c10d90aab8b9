// What pipes and pools need of the queues.
#pragma once

#include "tilecalc/kernel/pipe.h"

namespace tilecalc {

// Makes a queue of `count` buffers that are already declared, from `first_buffer` on.
int32_t add_queue(const QueueKind& kind, int32_t region, int32_t first_buffer, int64_t count, Site site);
// Waits for the last users of the region's free buffers.
void drain_queues(int32_t region, const char* call, Site site);
void forget_event_ids();
void forget_mutex_ids();

// The pool has a bit for each id. It goes on past the ids that the reference states, and such kernels have run.
constexpr int kMostEventIds = 64;
bool has_run_out_of_ids();

}  // namespace tilecalc
