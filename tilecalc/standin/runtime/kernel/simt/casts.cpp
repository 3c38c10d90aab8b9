// In SIMT code a float saturates when it becomes an integer. The casts that the source spells out are made to do so
// (simt/casts.h). For the others the compiler calls this, before the CPU gives another value.
#include <cstdint>

#include "kernel/core/findings.h"
#include "kernel/core/threads.h"
#include "kernel/core/values.h"

namespace tilecalc::simt {

// As the compilers lay them out.
struct CheckedType {
    uint16_t kind;
    // The logarithm of an integer's bits, and then one bit for its sign.
    uint16_t width;
};
struct CheckedCast {
    const char* file;
    uint32_t line, column;
    const CheckedType* from;
    const CheckedType* to;
};

extern "C" void __wrap___ubsan_handle_float_cast_overflow(const CheckedCast* cast, uintptr_t) {
    // The reference has no rule for narrower integers.
    const bool is_word = 1 << (cast->to->width >> 1) >= 32;
    if (access_by_thread == nullptr || !holds_values() || !is_word) return;
    not_modelled(Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1),
                 "a float out of range that becomes an integer without a static_cast");
}

}  // namespace tilecalc::simt
