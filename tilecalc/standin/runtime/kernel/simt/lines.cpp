#include "kernel/simt/lines.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "kernel/core/findings.h"

namespace tilecalc::simt {
namespace {

std::deque<Line> lines;
std::unordered_map<const void*, Line*> lines_by_caller;

}  // namespace

std::array<Line*, 1024> recent_lines;

__attribute__((noinline)) Line* find_line(const void* caller) {
    Line*& line = lines_by_caller[caller];
    if (line != nullptr) return line;
    if (lines.size() > UINT16_MAX) not_modelled(Site::unknown(), "SIMT code with over 65,535 loads and stores");
    return line = &lines.emplace_back(Line{caller, static_cast<LineNumber>(lines.size())});
}

Site site_of(LineNumber line) { return lines[line].site(); }

bool may_order_across_cores(Site a, Site b) {
    const auto number_of = [](Site site) {
        const auto found =
            std::find_if(lines.begin(), lines.end(), [&](const Line& each) { return each.site() == site; });
        return found != lines.end() ? found->number : Protocols::kNoThread;
    };
    return protocols.may_order(number_of(a), number_of(b), kAcrossCores);
}

void declare(Instruction& call, int32_t memory, const Span& span, Use use) {
    call.add(memory, Local::kUndeclared, span, use != kRead, use == kUpdate);
    if (memory >= 0 && use != kRead) ++gm_writes_so_far;
}

}  // namespace tilecalc::simt
