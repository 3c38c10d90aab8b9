#include "kernel/core/findings.h"

#include <cstring>
#include <deque>

#include "kernel/core/cores.h"
#include "kernel/core/library.h"
#include "kernel/core/values.h"

namespace tilecalc {
namespace {

// A count that wrapped around makes billions of faults. Those after these teach nothing more.
constexpr int64_t kMostErrors = 2'000'000;

struct Recorded {
    const char* code;
    Site site;
    Severity severity;
    int64_t variant;
    bool follows_made_up_value;
    Finding finding;
};

// A deque, since callers hold pointers into it.
std::deque<Recorded> recorded;
int64_t errors = 0;

bool same_line(Site a, Site b) {
    if (a.line() != b.line()) return false;
    return a == b || (a.file() != nullptr && std::strcmp(a.file(), b.file()) == 0);
}

void write_site(Json& json, const Recorded& each) {
    if (each.finding.stack.empty()) {
        json.site(each.site);
        return;
    }
    json.open('{').key("addresses").open('[');
    for (const void* address : each.finding.stack) {
        if (const int64_t offset = offset_in_kernel(address); offset >= 0) json.number(offset);
    }
    json.close(']').close('}');
}

}  // namespace

Finding* report(const char* code, Site site, Severity severity, int64_t variant) {
    if (severity == Severity::Error && ++errors == kMostErrors && current_core() >= 0) {
        end_run(Ending::Stopped, text("after ", kMostErrors, " faulty accesses"), site);
    }
    for (Recorded& each : recorded) {
        if (same_line(each.site, site) && each.severity == severity && each.variant == variant &&
            std::strcmp(each.code, code) == 0) {
            ++each.finding.count;
            return nullptr;
        }
    }
    recorded.push_back({code, site, severity, variant, made_up_values() > 0, {}});
    recorded.back().finding.core = current_core();
    return &recorded.back().finding;
}

bool has_finding(const char* code) {
    for (const Recorded& each : recorded) {
        if (std::strcmp(each.code, code) == 0) return true;
    }
    return false;
}

void not_modelled(Site site, const char* what) { end_run(Ending::NotModelled, what, site); }

void write_findings(Json& json) {
    static const char* const severities[] = {"error", "warning", "note"};
    json.open('[');
    for (const Recorded& each : recorded) {
        const Finding& finding = each.finding;
        json.open('{')
            .key("code")
            .string(each.code)
            .key("severity")
            .string(severities[static_cast<int>(each.severity)]);
        json.key("message").string(finding.message).key("help").string(finding.help);
        json.key("core").number(finding.core).key("count").number(finding.count);
        json.key("operand").string(finding.operand).key("start").number(finding.start).key("stop").number(finding.stop);
        json.key("follows_made_up_value").boolean(each.follows_made_up_value).key("related").site(finding.related);
        write_site(json.key("site"), each);
        json.close('}');
    }
    json.close(']');
}

}  // namespace tilecalc
