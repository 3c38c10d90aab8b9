// Flags and barriers within a core.
#include "tilecalc/kernel/sync.h"

#include "kernel/core/arena.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

void report_missing_id(int id, const char* call, Site site) {
    if (Finding* finding = report(Code::Deadlock, site)) {
        finding->message = text(call, " uses the event id ", int64_t{id}, ", but the ids of a pair of pipes are 0 to ",
                                limits().event_ids - 1, ".");
        finding->help = "Take the id from FetchEventID or AllocEventID.";
    }
    end_run(Ending::Stopped, "at an event id that does not exist", site);
}

Flag checked_flag(AscendC::HardEvent event, int id, const char* call, Site site) {
    if (id < 0 || id >= limits().event_ids) report_missing_id(id, call, site);
    return {source_of(event), target_of(event), id, call, site};
}

}  // namespace

void set_flag(AscendC::HardEvent event, int id, const char* call, Site site) {
    const Flag flag = checked_flag(event, id, call, site);
    for (const auto& observer : observers()) observer->set_flag(flag);
}

void wait_flag(AscendC::HardEvent event, int id, const char* call, Site site) {
    const Flag flag = checked_flag(event, id, call, site);
    for (const auto& observer : observers()) observer->wait_flag(flag);
}

void pipe_barrier(pipe_t pipe, Site site) {
    for (const auto& observer : observers()) observer->pipe_barrier(pipe, site);
}

void write_back_cache(const void* line) {
    const int32_t memory = line != nullptr ? tensor_near(line) : -1;
    if (line != nullptr && memory < 0) return;
    const int64_t offset = memory >= 0 ? static_cast<const uint8_t*>(line) - allocations()[memory].start : 0;
    for (const auto& observer : observers()) observer->writes_back_cache(memory, offset);
}

}  // namespace tilecalc
