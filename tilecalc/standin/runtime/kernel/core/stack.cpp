#include "kernel/core/stack.h"

#include <ucontext.h>
#include <unwind.h>

#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/library.h"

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

TILECALC_READS_STACK uint64_t hash_of(const void* start, const void* stop, uint64_t hash) {
    for (const auto* word = static_cast<const uint64_t*>(start); word + 1 <= stop; ++word) {
        hash = (hash ^ *word) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 29;
    }
    return hash;
}

}  // namespace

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

TILECALC_READS_STACK bool KernelVariables::are_as_saved(const uint64_t* frame) const {
    if (frame != frame_) return false;
    for (const Word& word : words_) {
        if (*word.place != word.value) return false;
    }
    return true;
}

uint64_t interrupted_state(const void* signal_context) {
    [[maybe_unused]] const mcontext_t& machine = static_cast<const ucontext_t*>(signal_context)->uc_mcontext;
#if defined(__x86_64__)
    // Leaf functions keep variables below the stack pointer.
    constexpr int kRedZoneBytes = 128;
    const auto* frame = reinterpret_cast<const uint8_t*>(machine.gregs[REG_RSP]) - kRedZoneBytes;
    const uint64_t integers = hash_of(machine.gregs, machine.gregs + REG_CSGSFS, 1);
    const uint64_t registers = hash_of(machine.fpregs->_xmm, std::end(machine.fpregs->_xmm), integers);
#elif defined(__aarch64__)
    const auto* frame = reinterpret_cast<const uint8_t*>(machine.sp);
    const uint64_t registers = hash_of(&machine, &machine + 1, 1);
#else
    const uint8_t* frame = nullptr;
    const uint64_t registers = 0;
#endif
    const Stack stack = current_stack();
    return frame >= stack.bottom && frame < stack.top ? hash_of(frame, stack.top, registers) : 0;
}

}  // namespace tilecalc
