#include "kernel/reg/repeats.h"

#include <array>
#include <utility>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/ub.h"
#include "kernel/reg/function.h"

namespace tilecalc::reg {
namespace {

struct Recorded {
    std::vector<uint64_t> key;
    Declaration declaration;
};

// A loop has a few functions, each with a few sets of buffers.
struct Recordings {
    std::array<Recorded, 32> latest;
    size_t count = 0;
};

PerCore<Recordings> recordings;
Recorded recording;
bool is_recording = false;
int declarations = 0;

// It changes with all else that a function could read or write.
uint64_t surroundings() { return writes_off_stack + made_up_values() + running_ub->buffers.size(); }

}  // namespace

void declare(const Declaration& function) {
    if (is_recording && ++declarations == 1) recording.declaration = function;
    int64_t calls = function.calls;
    for (const Declaration::Access& each : function.accesses) {
        Instruction call(each.name, PIPE_V, each.site);
        call.register_calls = std::exchange(calls, 0);
        if (each.writes) {
            call.writes(each.operand, each.span, "dst");
        } else {
            call.reads(each.operand, each.span, "src");
        }
    }
}

bool repeat_function(const uint64_t* arguments, int count, uint64_t pointers) noexcept {
    if (holds_values() || watchdog.seeks_cycles || function.depth > 0 || function.first_register != nullptr)
        return false;
    for (int at = 0; at < count; ++at) {
        const bool is_pointer = (pointers >> at & 1) != 0 && arguments[at] != 0;
        if (is_pointer && !in_arena(reinterpret_cast<const void*>(arguments[at]))) return false;
    }
    recording.key.assign(arguments, arguments + count);
    recording.key.push_back(surroundings());
    for (const Recorded& each : recordings->latest) {
        if (each.key != recording.key) continue;
        declare(each.declaration);
        return true;
    }
    is_recording = true;
    declarations = 0;
    return false;
}

void forbid_repeat() { is_recording = false; }

void end_recording() {
    if (std::exchange(is_recording, false) && declarations == 1 && recording.key.back() == surroundings())
        recordings->latest[recordings->count++ % recordings->latest.size()] = recording;
}

}  // namespace tilecalc::reg
