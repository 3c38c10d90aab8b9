// A core's modes outlast its kernel: what resets them, and which a kernel leaves on for the next.
#include "kernel/core/findings.h"
#include "kernel/core/loop_mode.h"
#include "kernel/core/observer.h"
#include "kernel/core/transfer.h"
#include "kernel/vector/lanes.h"
#include "tilecalc/kernel/pipe.h"

namespace tilecalc {
namespace {

class ModesLeftOn final : public EndObserver {
    void core_ends() override {
        if (stores_atomically()) {
            report_broken_rule(atomic_mode_site(),
                               "The kernel ends with this atomic mode still on. The stores of a later kernel are then "
                               "atomic too, unless it makes a TPipe or calls InitSocState.",
                               "Call DisableDmaAtomic (SetAtomicNone) after the last atomic store.");
        }
        if (in_counter_mode()) {
            report_broken_rule(mask_mode_site(),
                               "The kernel ends with the mask still in counter mode. The masks of a later kernel then "
                               "count elements, unless it makes a TPipe or calls InitSocState.",
                               "Call SetMaskNorm after the last call that needs the counter mode.");
        }
    }
};

const bool modes_check_is_added =
    add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<ModesLeftOn>(); });

}  // namespace

void reset_modes() {
    reset_atomic_mode();
    reset_mask();
    if (has_set_loop_mode) reset_loop_modes();
}

}  // namespace tilecalc
