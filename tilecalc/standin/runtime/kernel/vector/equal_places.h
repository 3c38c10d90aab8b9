// A scatter that puts different values in one place. The device keeps any one of them.
#pragma once

#include <utility>
#include <vector>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"

namespace tilecalc {

// Call it when all values are stored. `for_each` calls its argument with each value's place, and the value.
// The run with the second junk keeps a value that was lost, which shows whether the choice matters.
template <typename ForEach>
void judge_equal_places(const char* name, Site site, int64_t element_bytes, ForEach for_each) {
    std::vector<std::pair<uint8_t*, const void*>> lost;
    for_each([&](uint8_t* place, const void* value) {
        uint64_t kept = 0;
        uint64_t given = 0;
        copy_element(&kept, place, element_bytes);
        copy_element(&given, value, element_bytes);
        if (unlikely(kept != given)) lost.emplace_back(place, value);
    });
    if (lost.empty()) return;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning)) {
        finding->message = text(name, " puts different values in one place. The device may keep any one of them.");
        finding->help = "Give each element an index of its own, or mask out those that are not needed.";
        finding->is_open_choice = true;
    }
    if (!request().second_junk) return;
    for (const auto& [place, value] : lost) copy_element(place, value, element_bytes);
}

}  // namespace tilecalc
