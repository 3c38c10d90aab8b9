// Flags and barriers within a core.
#include "kernel/core/sync.h"

#include "kernel/core/arena.h"
#include "kernel/core/data_cache.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/queues.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

__attribute__((cold)) void report_missing_id(int id, const char* call, Site site) {
    const bool stops = id < 0 || id >= kMostEventIds;
    // The pool has said so for an id that it gave out.
    if (!stops && has_run_out_of_ids()) return;
    if (Finding* finding = stops ? report(Code::Deadlock, site) : report(Code::ApiRule, site, Severity::Warning)) {
        finding->message = text(call, " uses the event id ", int64_t{id}, ", but the ids of a pair of pipes are 0 to ",
                                limits().event_ids - 1, ".");
        finding->help = "Take the id from FetchEventID or AllocEventID.";
    }
    if (stops) end_run(Ending::Stopped, "at an event id that does not exist", site);
}

__attribute__((cold)) void report_scalar_barrier(Site site) {
    if (Finding* finding = report(Code::ApiRule, site)) {
        finding->message = "PipeBarrier is given PIPE_S, which is a hardware error on the device.";
        finding->help = "Remove it. The scalar pipe's calls are always in order.";
    }
}

}  // namespace

void set_flag(AscendC::HardEvent event, int id, Site site) {
    if (id < 0 || id >= limits().event_ids) report_missing_id(id, "SetFlag", site);
    tell_of_flag<&Observer::set_flag>(event, true, id, "SetFlag", site);
}

void wait_flag(AscendC::HardEvent event, int id, Site site) {
    if (id < 0 || id >= limits().event_ids) report_missing_id(id, "WaitFlag", site);
    tell_of_flag<&Observer::wait_flag>(event, true, id, "WaitFlag", site);
}

void finish_scalar_accesses(Site site) {
    end_scalar_batch();
    for (Observer* observer : flag_watchers) observer->pipe_barrier(PIPE_S, site);
}

void pipe_barrier(pipe_t pipe, Site site) {
    if (unlikely(pipe == PIPE_S)) return report_scalar_barrier(site);
    if (pipe != PIPE_ALL && lane_of(pipe) == kNoLane) return;
    if (pipe == PIPE_ALL) finish_threads(true);
    end_scalar_batch();
    for (Observer* observer : flag_watchers) observer->pipe_barrier(pipe, site);
}

void write_back_cache(const void* line) {
    const int32_t memory = line != nullptr ? tensor_near(line) : -1;
    if (line != nullptr && memory < 0) return;
    const int64_t offset = memory >= 0 ? static_cast<const uint8_t*>(line) - allocations()[memory].start : 0;
    if (memory >= 0) {
        forget_cached(memory, offset, 1);
    } else {
        forget_all_cached();
    }
    for (const auto& observer : observers()) observer->writes_back_cache(memory, offset);
}

}  // namespace tilecalc
