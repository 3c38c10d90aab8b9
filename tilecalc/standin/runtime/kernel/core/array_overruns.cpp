// The kernel's indices past a plain C array.
#include <map>

#include "kernel/core/findings.h"
#include "shared/array_overrun.h"

namespace tilecalc {

extern "C" void __wrap___ubsan_handle_out_of_bounds(const CheckedIndex* checked, uintptr_t index) {
    if (checked->is_in_stand_in()) return;
    static std::map<const CheckedIndex*, bool> changes;
    if (changes.count(checked) == 0) changes[checked] = checked->changes_element();
    const Site site = site_of_call(__builtin_return_address(0));
    if (Finding* finding = report(Code::ArrayOverrun, site, changes[checked] ? Severity::Error : Severity::Warning)) {
        finding->message = text("The kernel ", checked->description(index), ".");
        finding->help = "Check the index, or make the array as long as the largest case that the host accepts.";
    }
    // What it would write over here is not what it writes over on the device.
    if (changes[checked]) end_run(Ending::Stopped, "at a write past an array", site);
}

}  // namespace tilecalc
