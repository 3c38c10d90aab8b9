// The flags that queues and other calls set and wait for on their own.
#pragma once

#include "kernel/core/observer.h"
#include "kernel/core/threads.h"
#include "tilecalc/kernel/sync.h"

namespace tilecalc {

template <void (Observer::*kEvent)(const Flag&)>
__attribute__((always_inline)) inline void tell_of_flag(AscendC::HardEvent event, bool is_bare, int id,
                                                        const char* call, Site site) {
    if (unlikely(waiting_threads != nullptr) && source_of(event) == PIPE_V) finish_threads();
    if (flag_watchers.empty()) return;
    const Flag flag = {lane_of(source_of(event)), lane_of(target_of(event)), is_bare, id, call, site};
    if (unlikely(flag.from == kNoLane || flag.to == kNoLane)) return;
    end_scalar_batch();
    for (Observer* observer : flag_watchers) (observer->*kEvent)(flag);
}

// `call` names the API call that does it. The id is one that fetch_event_id gave.
inline void set_flag_in(const char* call, AscendC::HardEvent event, int id, Site site) {
    tell_of_flag<&Observer::set_flag>(event, false, id, call, site);
}

inline void wait_flag_in(const char* call, AscendC::HardEvent event, int id, Site site) {
    tell_of_flag<&Observer::wait_flag>(event, false, id, call, site);
}

}  // namespace tilecalc
