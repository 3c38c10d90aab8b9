// Mutex: its ids, and the rule that Lock and Unlock come in pairs. The race check follows the order that it gives.
#include <array>
#include <optional>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/queues.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/watchdog.h"
#include "tilecalc/kernel/arch3510/mutex.h"

namespace tilecalc {
namespace {

struct Holder {
    pipe_t pipe;
    Site site;
};

struct CoreMutexes {
    std::array<std::optional<Holder>, kMutexIds> holders;
    // A bit for each id that AllocMutexID has given out.
    uint64_t taken_ids = 0;
};

PerCore<CoreMutexes> core_mutexes;
bool has_used_mutexes = false;

constexpr const char* kMutexPairHelp =
    "For each id, call Lock and then Unlock with the same pipe, before the next Lock.";

int64_t users_mutex_ids() {
    static const int64_t count = rule("Mutex").number("ids");
    return count;
}

void report_mutex_misuse(Site site, const std::string& message, const char* help, Site related = Site::unknown(),
                         Severity severity = Severity::Error) {
    if (Finding* finding = report(Code::MutexMisuse, site, severity)) {
        finding->message = message;
        finding->help = help;
        finding->related = related;
    }
}

std::optional<Holder>& holder_of(const char* call, int id, Site site) {
    note_step(site);
    has_used_mutexes = true;
    if (id >= users_mutex_ids()) {
        const bool exists = id < kMutexIds;
        report_mutex_misuse(site,
                            text(call, " uses the id ", int64_t{id},
                                 exists ? ", which the system keeps for itself." : ", which does not exist.",
                                 " A kernel has the ids 0 to ", users_mutex_ids() - 1, "."),
                            "Take ids from AllocMutexID, and give each back with ReleaseMutexID.", Site::unknown(),
                            exists ? Severity::Warning : Severity::Error);
        if (!exists) end_run(Ending::Stopped, "at a mutex that does not exist", site);
    }
    return core_mutexes->holders[id];
}

template <void (Observer::*kEvent)(Lane, int, Site)>
void tell_of_mutex(pipe_t pipe, int id, Site site) {
    if (lane_of(pipe) == kNoLane) return;
    if (pipe == PIPE_V) finish_threads();
    end_scalar_batch();
    for (Observer* observer : flag_watchers) (observer->*kEvent)(lane_of(pipe), id, site);
}

class MutexCheck final : public EndObserver {
    void core_ends() override {
        for (int id = 0; has_used_mutexes && id < kMutexIds; ++id) {
            if (const std::optional<Holder>& holder = core_mutexes->holders[id]) {
                report_mutex_misuse(holder->site,
                                    text("The kernel ends with mutex ", int64_t{id}, " still locked by this Lock."),
                                    kMutexPairHelp);
            }
        }
    }
};

const bool mutex_check_is_added = add_observer(
    []() -> std::unique_ptr<Observer> { return has_rule("Mutex") ? std::make_unique<MutexCheck>() : nullptr; });

}  // namespace

void lock_mutex(pipe_t pipe, int id, Site site) {
    std::optional<Holder>& holder = holder_of("Lock", id, site);
    if (holder) {
        report_mutex_misuse(site,
                            text("Lock takes mutex ", int64_t{id}, ", which the Lock at ", line_of(holder->site),
                                 " still holds. The device may hang."),
                            kMutexPairHelp, holder->site);
        // As if it were mended, so that one fault gives one finding.
        tell_of_mutex<&Observer::unlock_mutex>(holder->pipe, id, site);
    }
    holder = Holder{pipe, site};
    tell_of_mutex<&Observer::lock_mutex>(pipe, id, site);
}

void unlock_mutex(pipe_t pipe, int id, Site site) {
    std::optional<Holder>& holder = holder_of("Unlock", id, site);
    if (!holder) {
        report_mutex_misuse(site, text("Unlock releases mutex ", int64_t{id}, ", which is not locked."),
                            kMutexPairHelp);
    } else if (holder->pipe != pipe) {
        report_mutex_misuse(site,
                            text("Unlock releases mutex ", int64_t{id}, " on pipe ", pipe, ", but the Lock at ",
                                 line_of(holder->site), " took it on pipe ", holder->pipe, "."),
                            kMutexPairHelp, holder->site);
    }
    tell_of_mutex<&Observer::unlock_mutex>(holder ? holder->pipe : pipe, id, site);
    holder.reset();
}

int alloc_mutex_id(Site site) {
    has_used_mutexes = true;
    const int id = __builtin_ctzll(~core_mutexes->taken_ids);
    if (id >= users_mutex_ids()) {
        report_mutex_misuse(site, text("AllocMutexID finds all ", users_mutex_ids(), " ids taken."),
                            "Give each id back with ReleaseMutexID when it is no longer needed.");
        end_run(Ending::Stopped, "where the mutex ids ran out", site);
    }
    core_mutexes->taken_ids |= uint64_t{1} << id;
    return id;
}

void release_mutex_id(int id, Site site) {
    const uint64_t bit = id < kMutexIds ? uint64_t{1} << id : 0;
    if ((core_mutexes->taken_ids & bit) == 0) {
        report_mutex_misuse(site, text("ReleaseMutexID is given the id ", int64_t{id}, ", which is not taken."),
                            "Release each id of AllocMutexID once.", Site::unknown(), Severity::Warning);
    }
    core_mutexes->taken_ids &= ~bit;
}

void forget_mutex_ids() {
    if (has_used_mutexes) core_mutexes->taken_ids = 0;
}

}  // namespace tilecalc
