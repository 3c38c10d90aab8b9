// A sweep's huge cases are there for offsets in global memory, and have far too little work for all their scopes. So
// after a while a scope runs only after a load of a length that it has not met. No address in global memory
// depends on a scope, unless it goes by the register AR.
#include <cmath>
#include <set>

#include "kernel/core/observer.h"
#include "kernel/reg/function.h"
#include "kernel/reg/repeats.h"

namespace tilecalc::reg {
namespace {

// It does not depend on the allowance, so that both runs of a case skip the same scopes.
constexpr int64_t kWorkInFull = 10'000'000;

class Thinning final : public Observer {
public:
    bool skips(const void* scope) {
        const bool is_new = met_.emplace(scope, loaded_bytes_).second;
        return !is_new && work_done > kWorkInFull && !has_used_squeezed_bytes;
    }

private:
    bool watches_calls_on(Lane lane) const override { return lane == kLoad; }
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        for (const Access& each : call.accesses()) loaded_bytes_ = each.span.bytes * each.span.count;
    }

    int64_t loaded_bytes_ = 0;
    std::set<std::pair<const void*, int64_t>> met_;
};

Thinning* thinning = nullptr;

const bool thinning_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    if (request().holds_values || !request().runs_extremes_first || std::isinf(request().most_work)) return nullptr;
    auto made = std::make_unique<Thinning>();
    thinning = made.get();
    return made;
});

}  // namespace

bool has_used_squeezed_bytes = false;

bool skips_scope() noexcept {
    return thinning != nullptr && function.depth == 1 && !watchdog.seeks_cycles &&
           thinning->skips(__builtin_return_address(0));
}

}  // namespace tilecalc::reg
