#include "kernel/core/stack.h"

#include <unwind.h>

#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/kernel_file.h"
#include "kernel/core/threads.h"

// A stack is read whole, with the gaps that the address sanitizer guards.
#define TILECALC_READS_STACK __attribute__((no_sanitize("address")))

namespace tilecalc {
namespace {

constexpr size_t kMostFrames = 64;

// The registers that a call preserves, by their DWARF numbers.
#if defined(__x86_64__)
const std::vector<int> kPreservedRegisters = {3, 6, 12, 13, 14, 15};
#elif defined(__aarch64__)
const std::vector<int> kPreservedRegisters = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 72, 73, 74, 75, 76, 77, 78, 79};
#else
const std::vector<int> kPreservedRegisters;
#endif

struct KernelFrame {
    const uint64_t* start = nullptr;
    std::vector<uint64_t> registers;
};

KernelFrame innermost_kernel_frame() {
    KernelFrame found;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* result) {
            if (offset_in_kernel(reinterpret_cast<const void*>(_Unwind_GetIP(frame))) < 0) return _URC_NO_REASON;
            auto& kernel = *static_cast<KernelFrame*>(result);
            kernel.start = reinterpret_cast<const uint64_t*>(_Unwind_GetCFA(frame));
            for (const int number : kPreservedRegisters) kernel.registers.push_back(_Unwind_GetGR(frame, number));
            return _URC_END_OF_STACK;
        },
        &found);
    return found;
}

}  // namespace

std::vector<const void*> (*calls_before_threads)() = nullptr;

std::vector<const void*> call_stack() {
    std::vector<const void*> stack;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* list) {
            auto& addresses = *static_cast<std::vector<const void*>*>(list);
            int is_exact = 0;
            const uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
            addresses.push_back(reinterpret_cast<const void*>(address - (is_exact != 0 ? 0 : 1)));
            return addresses.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &stack);
    if (thread_stack.top == nullptr) return stack;
    for (const void* each : calls_before_threads()) stack.push_back(each);
    return stack;
}

TILECALC_READS_STACK void KernelVariables::save(const uint64_t* frame) {
    const KernelFrame kernel = innermost_kernel_frame();
    words_.clear();
    frame_ = kernel.registers.empty() ? nullptr : frame;
    for (const uint64_t* place = frame; frame_ != nullptr && place + 1 <= static_cast<const void*>(current_stack().top);
         ++place) {
        const uint64_t value = *place;
        // Of the runtime's frames only the saved registers count. The rest holds leftovers that change all the time.
        const bool is_register = std::count(kernel.registers.begin(), kernel.registers.end(), value) > 0;
        if (place >= kernel.start || is_register) words_.push_back({place, value});
    }
}

TILECALC_READS_STACK bool KernelVariables::are_as_saved(const uint64_t* frame) {
    if (frame != frame_) return false;
    if (last_changed_ < words_.size() && *words_[last_changed_].place != words_[last_changed_].value) return false;
    for (last_changed_ = 0; last_changed_ < words_.size(); ++last_changed_) {
        if (*words_[last_changed_].place != words_[last_changed_].value) return false;
    }
    return true;
}

}  // namespace tilecalc
