// Recording faults, and ending the run.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kernel/core/text.h"
#include "kernel/protocol.h"

namespace tilecalc {

using protocol::Code;
using protocol::Ending;
using protocol::Severity;

struct Finding {
    // Whole sentences. The message says what happened, and the help what to do.
    std::string message;
    std::string help;
    // -1 for none. It starts as the running core.
    int64_t core = -1;
    // All that have this finding.
    std::set<int64_t> cores;
    // A tensor's name, and the first run of its elements that is affected.
    std::string operand;
    int64_t start = 0;
    int64_t stop = 0;
    // How often it happened, unless the reporter counts something else.
    int64_t count = 1;
    // The other access of a race, or the declaration of a buffer.
    Site related = Site::unknown();
    // For a crash: the calls that led there, innermost first.
    std::vector<const void*> stack;
    bool is_assertion = false;
    // See protocol::RunFinding. Such a warning becomes an error if the outputs of the two runs differ.
    bool is_open_choice = false;
};

// Gives the finding to fill in, or null if this site already has one of this code, severity and `variant`.
__attribute__((cold)) Finding* report(Code code, Site site, Severity severity = Severity::Error, int64_t variant = 0);

// The same, for a fault of `core` that may be found while another runs. It may be shared with an `other_core`.
__attribute__((cold)) Finding* report_on(int64_t core, int64_t other_core, Code code, Site site,
                                         Severity severity = Severity::Error, int64_t variant = 0);
constexpr int64_t kNoCore = -1;

// A warning for a fault that does harm only if the kernel uses what it left.
__attribute__((cold)) Finding* report_until_used(Code code, Site site);
// Makes that warning, if there is one, an error that names the call which uses it.
__attribute__((cold)) void raise_to_error(Code code, Site site, const char* user, Site user_site);

// The warning `api-rule`, for words that cost nothing to make.
__attribute__((cold)) void report_broken_rule(Site site, const char* message, const char* help);

// Writes the answer and exits. After Stopped, an error finding says why the kernel could not go on.
[[noreturn]] void end_run(Ending ending, const std::string& reason = "", Site site = Site::unknown());

bool same_line(Site a, Site b);

// The call that returns to this address. One byte back is within it, and so on its line.
inline Site site_of_call(const void* return_address) {
    return Site::at_code(static_cast<const char*>(return_address) - 1);
}

// "add.h:31", for a site that has a line.
std::string line_of(Site site);
// A site, as the answer gives it.
protocol::Place place_of(Site site);
// With the stack that led there, which has the user's line if the site is inside a template.
protocol::Place place_of(Site site, const std::vector<const void*>& callers);
std::vector<protocol::RunFinding> all_findings();
bool has_finding(Code code);

}  // namespace tilecalc
