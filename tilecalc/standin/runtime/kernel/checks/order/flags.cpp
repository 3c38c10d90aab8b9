#include "kernel/checks/order/flags.h"

#include "kernel/checks/order/races.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"

namespace tilecalc::order {
namespace {

enum Variant : uint8_t { kEndlessWait, kSetTwice, kLeftSet };

std::string flag_name(const Flag& flag) {
    return text("the flag ", event_name(flag.from, flag.to), " with id ", int64_t{flag.id});
}

constexpr const char* kPairingHelp =
    "Wait for each set before the next one. Queues use these flags too, so take the id from FetchEventID or "
    "AllocEventID, not from a constant.";

}  // namespace

Flags::Flags() : by_number_(kLanes * kLanes * limits().event_ids) {}

FlagState* Flags::add_state(const Flag& flag) {
    states_.emplace_back().last_set = flag;
    return &states_.back();
}

void Flags::report_set_twice(const Flag& flag, const Flag& earlier) {
    any_set_twice_ = true;
    if (Finding* finding = report(Code::Deadlock, flag.site, Severity::Warning, kSetTwice)) {
        finding->message = text(flag.call, " sets ", flag_name(flag), ", which ", call_at(earlier.call, earlier.site),
                                " has set and nothing has waited for. Two sets in a row can hang the core.");
        finding->help = kPairingHelp;
        finding->related = earlier.site;
    }
}

void Flags::check_at_full_barrier(Site barrier) const {
    if (!any_set_twice_) return;
    for (const FlagState& state : states_) {
        if (state.unpaired_sets < 2) continue;
        if (Finding* finding = report(Code::Deadlock, state.last_set.site, Severity::Error, kSetTwice)) {
            finding->message = text(state.last_set.call, " sets ", flag_name(state.last_set),
                                    " while it is still set, and a barrier of all pipes comes before any wait for it. "
                                    "The core hangs there.");
            finding->help = kPairingHelp;
            finding->related = barrier;
        }
    }
}

void Flags::check_at_end() const {
    for (const FlagState& state : states_) {
        // The flags that queues leave set are the queues' to judge.
        if (state.unpaired_sets < 1 || !state.last_set.is_bare) continue;
        if (Finding* finding = report(Code::Deadlock, state.last_set.site, Severity::Warning, kLeftSet)) {
            finding->message = text("The kernel ends with ", flag_name(state.last_set),
                                    " still set. A set with no wait can hang this kernel or the next one.");
            finding->help =
                "Add the missing WaitFlag. A flag that a loop sets for its next pass needs one after the loop.";
        }
    }
}

void Flags::add_marks(Lane lane, std::vector<Step>& marks) const {
    for (const MutexRelease& release : releases_) marks.push_back(release.clock[lane]);
    for (const FlagState& state : states_) {
        for (size_t at = 0; at < state.raised_count; ++at) marks.push_back(state.raised[at][lane]);
    }
}

void stop_at_endless_wait(const Flag& wait) {
    if (Finding* finding = report(Code::Deadlock, wait.site, Severity::Error, kEndlessWait)) {
        finding->message = text(wait.call, " makes the pipe ", pipe_of(wait.to), " wait for ", flag_name(wait),
                                ", and no set of that flag can reach it. The core hangs.");
        finding->help = text("Call SetFlag<HardEvent::", event_name(wait.from, wait.to),
                             "> with the same id before each wait. A loop that waits for its previous pass needs one "
                             "set before the loop.");
    }
    end_run(Ending::Stopped, "at a deadlock", wait.site);
}

}  // namespace tilecalc::order
