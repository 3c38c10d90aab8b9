#include "kernel/core/findings.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <utility>

#include "kernel/core/cores.h"
#include "kernel/core/debugger.h"
#include "kernel/core/kernel_file.h"
#include "kernel/core/scalar_batch.h"
#include "kernel/core/stack.h"
#include "kernel/core/values.h"

namespace tilecalc {
namespace {

// A count that wrapped around makes billions of faults. Those after these teach nothing more.
constexpr int64_t kMostErrors = 2'000'000;

constexpr int64_t kUntilUsed = INT64_MIN;

struct Recorded {
    Code code;
    Site site;
    Severity severity;
    int64_t variant;
    bool follows_made_up_value;
    Finding finding;
    // The site may lie in a library that the user's code called.
    std::vector<const void*> callers;
    // Set if a warning has become an error: the sentence that says why.
    std::string use = {};
    std::pair<int64_t, int64_t> latest_cores = {kNoCore, kNoCore};

    void add_cores(int64_t core, int64_t other_core) {
        if (latest_cores == std::pair(core, other_core)) return;
        latest_cores = {core, other_core};
        finding.cores.insert({core, other_core});
    }
};

// A deque, since callers hold pointers into it.
std::deque<Recorded> recorded;
int64_t errors = 0;

protocol::Place place_of_code(const std::vector<const void*>& addresses) {
    protocol::Place place;
    for (const void* address : addresses) {
        if (const int64_t offset = offset_in_kernel(address); offset >= 0) place.addresses.push_back(offset);
    }
    return place;
}

protocol::Place with_callers(protocol::Place place, const std::vector<const void*>& callers) {
    for (const int64_t caller : place_of_code(callers).addresses) place.addresses.push_back(caller);
    return place;
}

}  // namespace

bool same_line(Site a, Site b) {
    if (a.line() != b.line()) return false;
    return a == b || (a.file() != nullptr && std::strcmp(a.file(), b.file()) == 0);
}

Finding* report(Code code, Site site, Severity severity, int64_t variant) {
    return report_on(current_core(), kNoCore, code, site, severity, variant);
}

Finding* report_on(int64_t core, int64_t other_core, Code code, Site site, Severity severity, int64_t variant) {
    end_scalar_batch();
    if (severity == Severity::Error && ++errors == kMostErrors && current_core() >= 0) {
        end_run(Ending::Stopped, text("after ", kMostErrors, " faulty accesses"), site);
    }
    const auto is_same = [&](const Recorded& each) {
        return same_line(each.site, site) && each.severity == severity && each.variant == variant && each.code == code;
    };
    // A fault in a loop comes by the million.
    static std::array<Recorded*, 251> latest;
    Recorded*& known =
        latest[(site.line() * 8 + static_cast<uint64_t>(variant) * 31 + static_cast<int>(code)) % latest.size()];
    if (known == nullptr || !is_same(*known)) {
        const auto found = std::find_if(recorded.begin(), recorded.end(), is_same);
        known = found != recorded.end() ? &*found : nullptr;
    }
    if (known != nullptr) {
        ++known->finding.count;
        known->add_cores(core, other_core);
        return nullptr;
    }
    recorded.push_back({code,
                        site,
                        severity,
                        variant,
                        made_up_values() > 0,
                        {},
                        site == Site::unknown() ? std::vector<const void*>() : call_stack()});
    recorded.back().finding.core = core;
    recorded.back().add_cores(core, other_core);
    if (severity != Severity::Note)
        tell_debugger(severity == Severity::Error ? DebugEvent::Error : DebugEvent::Warning);
    return &recorded.back().finding;
}

Finding* report_until_used(Code code, Site site) { return report(code, site, Severity::Warning, kUntilUsed); }

void raise_to_error(Code code, Site site, const char* user, Site user_site) {
    for (Recorded& each : recorded) {
        if (each.variant != kUntilUsed || each.code != code || !each.use.empty() || !same_line(each.site, site))
            continue;
        each.use = text(" ", user, " then depends on that");
        each.use += user_site.line() != 0 ? text(", at ", line_of(user_site), ".") : ".";
        tell_debugger(DebugEvent::Error);
    }
}

void report_broken_rule(Site site, const char* message, const char* help) {
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning, reinterpret_cast<intptr_t>(message))) {
        finding->message = message;
        finding->help = help;
    }
}

bool has_finding(Code code) {
    for (const Recorded& each : recorded) {
        if (each.code == code) return true;
    }
    return false;
}

void not_modelled(Site site, const char* what) { end_run(Ending::NotModelled, what, site); }

std::string line_of(Site site) {
    const char* slash = std::strrchr(site.file(), '/');
    return text(slash != nullptr ? slash + 1 : site.file(), ":", std::to_string(site.line()));
}

protocol::Place place_of(Site site) {
    return site.file() != nullptr ? protocol::Place{site.file(), site.line()} : place_of_code({site.code_address()});
}

protocol::Place place_of(Site site, const std::vector<const void*>& callers) {
    return with_callers(place_of(site), callers);
}

std::vector<protocol::RunFinding> all_findings() {
    std::vector<protocol::RunFinding> all;
    for (const Recorded& each : recorded) {
        const Finding& found = each.finding;
        const bool is_raised = !each.use.empty();
        const char* unused =
            each.variant == kUntilUsed && !is_raised ? " No later call was seen to depend on that." : "";
        const protocol::Place place =
            with_callers(found.stack.empty() ? place_of(each.site) : place_of_code(found.stack), each.callers);
        all.push_back({each.code,
                       is_raised ? Severity::Error : each.severity,
                       found.message + each.use + unused,
                       found.help,
                       found.core,
                       found.count,
                       found.operand,
                       found.start,
                       found.stop,
                       place,
                       place_of(found.related),
                       each.follows_made_up_value,
                       found.is_assertion,
                       found.is_open_choice,
                       {found.cores.upper_bound(kNoCore), found.cores.end()}});
    }
    return all;
}

}  // namespace tilecalc
