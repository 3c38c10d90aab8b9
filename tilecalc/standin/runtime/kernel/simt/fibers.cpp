#include "kernel/simt/fibers.h"

#include <sys/mman.h>

#include <deque>
#include <vector>

#include "kernel/core/arena.h"
#include "kernel/core/findings.h"
#include "kernel/core/threads.h"
#include "kernel/core/work.h"
#include "kernel/simt/prices.h"

namespace tilecalc::simt {
namespace {

// A thread has about 1 KiB on the device. The rest is for the runtime.
constexpr int64_t kFiberBytes = int64_t{128} << 10;

std::deque<Fiber> all_fibers;
std::vector<Fiber*> idle_fibers;

}  // namespace

Fiber& take_fiber(void (*work)()) {
    if (!idle_fibers.empty()) {
        Fiber& idle = *idle_fibers.back();
        idle_fibers.pop_back();
        return idle;
    }
    work_done += kStackWork;
    void* reserved = mmap(nullptr, page_bytes() + kFiberBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) end_run(Ending::NoMemory, "no room for a thread's stack");
    uint8_t* bottom = static_cast<uint8_t*>(reserved) + page_bytes();
    map_pages(bottom, kFiberBytes);
    Fiber& fiber = all_fibers.emplace_back();
    fiber.stack = {bottom, bottom + kFiberBytes};
    getcontext(&fiber.context);
    fiber.context.uc_stack.ss_sp = bottom;
    fiber.context.uc_stack.ss_size = kFiberBytes;
    fiber.context.uc_link = nullptr;
    makecontext(&fiber.context, work, 0);
    return fiber;
}

void give_back(Fiber& fiber) { idle_fibers.push_back(&fiber); }

void switch_fibers(Fiber& from, Fiber& to) {
    if (&from == &to) return;
    thread_stack = to.stack;
    swapcontext(&from.context, &to.context);
}

}  // namespace tilecalc::simt
