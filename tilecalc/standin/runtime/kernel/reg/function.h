// The running vector function. Its calls only take notes; observers hear of its accesses when it ends.
#pragma once

#include "kernel/core/by_call.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/reg/flow.h"

namespace tilecalc::reg {

// Counted work: of any call, of one access, of computing a register, and of doing that with the C library or by lanes.
constexpr int64_t kRegisterCallWork = 16;
constexpr int64_t kTouchWork = 30;
constexpr int64_t kLanesWork = 60;
constexpr int64_t kSlowLanesWork = 400;

struct Function {
    // How many scopes are open.
    int depth = 0;
    // The oldest register that is alive.
    const Register* first_register = nullptr;
    // Counts such first registers.
    uint64_t lives = 0;
    // Until `stop`, calls need no closer look.
    int64_t calls = 0;
    int64_t stop = 0;
};
extern Function function;

void look_at_function(Site site);
// For a call that may come outside any function.
void end_unless_open();

// Every call that has a site begins so.
inline void begin_call(Site site) {
    work_done += kRegisterCallWork;
    if (unlikely(++function.calls > function.stop)) look_at_function(site);
    watchdog.free_blocks_left = kFreeBlocks;
}

extern ByCall<bool> takes_dtype;

inline void begin_call(const char* name, DType dtype, Site site) {
    begin_call(site);
    const auto look_up = [=] { return rule(name, site).allows(dtype); };
    if (unlikely(!takes_dtype.get(name, static_cast<uint32_t>(dtype), look_up))) require_dtype(name, dtype, site);
}

// Whether there is a result to compute.
inline bool computes(const Origin& result, int64_t work = kLanesWork) {
    if (result.is_known) work_done += work;
    return result.is_known;
}

// A register's worth.
const uint8_t* junk_lanes();

}  // namespace tilecalc::reg
