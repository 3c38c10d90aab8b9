#include "kernel/reg/function.h"

#include <algorithm>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/own_code.h"
#include "kernel/core/threads.h"
#include "kernel/core/ub.h"
#include "kernel/reg/accesses.h"
#include "kernel/reg/repeats.h"
#include "kernel/reg/selection.h"
#include "kernel/reg/unaligned.h"

namespace tilecalc::reg {
namespace {

constexpr int64_t kCallsBetweenLooks = 256;
// A longer function is judged in pieces, which bounds the memory. No load then counts for a store of the next piece.
constexpr size_t kMostNotes = 1 << 16;

struct Borrowed {
    uint8_t* variable;
    size_t bytes;
    uint64_t bits;
};

std::vector<Borrowed> borrowed;

// Those of functions that have returned lay below `frame`.
void set_back_borrowed(const void* frame) {
    for (const Borrowed& each : borrowed) {
        if (each.variable >= frame || each.variable < current_stack().bottom)
            copy_element(each.variable, &each.bits, static_cast<int64_t>(each.bytes));
    }
    borrowed.clear();
}

void start_function() {
    finish_threads();
    // A kernel may make up its addresses, and the UB gets its junk on first use.
    ub_pointer(0);
    flow.is_off = watchdog.seeks_cycles;
    note_pointer_in_function = note_scalar_access;
    own_code.is_on_vector_unit = true;
}

void end_function() {
    note_pointer_in_function = nullptr;
    own_code.is_on_vector_unit = false;
    if (has_accesses()) {
        settle_accesses();
        report_lost_stores();
        end_walks();
    }
    flow.clear();
    function.calls = function.stop = 0;
}

}  // namespace

Function function;
ByCall<bool> takes_dtype;

void look_at_function(Site site) {
    if (function.calls == 1 && (function.depth > 0 || function.first_register != nullptr)) start_function();
    if (flow.size() + noted_touches() > kMostNotes) settle_accesses();
    if (watchdog.seeks_cycles) return note_step(site);
    stop_if_spent(site);
    function.stop = function.calls + kCallsBetweenLooks;
}

void end_unless_open() {
    if (function.depth == 0 && function.first_register == nullptr) end_function();
}

const uint8_t* junk_lanes() {
    // Junk depends on its address.
    alignas(kJunkPeriodBytes) static uint8_t junk[kRegisterBytes];
    if (junk[0] == 0) fill_with_junk(junk, kRegisterBytes);
    return junk;
}

Scope::Scope() noexcept {
    if (function.depth++ > 0 || current_core() < 0) return;
    // Registers may be declared before their scope.
    end_function();
    function.first_register = nullptr;
    start_function();
}

Scope::~Scope() {
    if (--function.depth > 0) return;
    end_function();
    end_recording();
    set_back_borrowed(__builtin_dwarf_cfa());
}

void borrow(void* variable, size_t bytes) noexcept {
    const auto is_it = [=](const Borrowed& each) { return each.variable == variable; };
    if (function.depth == 0 || std::any_of(borrowed.begin(), borrowed.end(), is_it)) return;
    Borrowed& added = borrowed.emplace_back(Borrowed{static_cast<uint8_t*>(variable), bytes, 0});
    copy_element(&added.bits, variable, static_cast<int64_t>(bytes));
}

void add_registers(Register* first, int count) noexcept {
    if (function.first_register == nullptr) {
        function.first_register = first;
        ++function.lives;
        if (function.depth == 0) function.calls = function.stop = 0;
    }
    for (Register* each = first; each < first + count; ++each) {
        each->origin = {0, holds_values()};
        each->name = __builtin_return_address(0);
        if (holds_values()) std::memcpy(each->bytes, junk_lanes(), kRegisterBytes);
    }
}

void drop_registers(const Register* first) noexcept {
    if (first != function.first_register) return;
    function.first_register = nullptr;
    end_unless_open();
}

Mask::Mask() noexcept : MaskBits(kAllSelected) {
    origin.is_known = holds_values();
    if (holds_values()) std::memcpy(words, junk_lanes(), sizeof(words));
}

}  // namespace tilecalc::reg
