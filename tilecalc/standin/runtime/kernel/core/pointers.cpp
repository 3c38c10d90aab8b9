// Memory accesses through the kernel's own pointers.
#include <cstring>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/plain_access.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/watchdog.h"

namespace tilecalc {

void (*access_by_thread)(uint8_t*, int64_t, bool, PointerUse, const void*) = nullptr;

namespace {

// A pointer has no dtype here. Floats and integers of its width both get values that differ between the two runs.
TILECALC_INLINE void make_up_at(uint8_t* pointer, int64_t bytes) { make_up_value(pointer, bytes, DType::Int64); }

// Tells whether it was such an access.
template <typename Tensor>
TILECALC_INLINE bool access_plainly_by_pointer(const Tensor& target, uint8_t* pointer, int64_t bytes, bool writes,
                                               Site site) {
    PlainAccess plain = plain_access(target, 0, bytes, writes);
    if (unlikely(!plain.is_plain || bytes == 0)) return false;
    note_step(site);
    const bool in_gm = plain.access.memory >= 0;
    if (plain.held == nullptr && in_gm) open_without_values(pointer, bytes);
    if (plain.held == nullptr && !writes) make_up_at(pointer, bytes);
    if (plain.held != nullptr && !writes && is_cached(plain.access))
        point_through_cache(plain.access.memory, plain.access.span.offset, bytes, site);
    if (!writes) note_scalar_read(pointer, bytes, in_gm);
    declare_plain("pointer", site, plain.access);
    return true;
}

void access_ub_by_pointer(uint8_t* pointer, int64_t address, int64_t bytes, bool writes, Site site) {
    if (note_pointer_in_function != nullptr && is_in_ub(address, bytes)) {
        note_pointer_in_function(address, bytes, writes, site);
        if (writes) return;
        if (!holds_values()) make_up_at(pointer, bytes);
        return note_scalar_read(pointer, bytes, false);
    }
    const Local operand = local_at(address, DType::UInt8, 1);
    if (access_plainly_by_pointer(LocalStart{operand.address, operand.buffer, 1, operand.dtype}, pointer, bytes, writes,
                                  site))
        return;
    Instruction call("pointer", PIPE_S, site);
    if (writes) {
        call.writes(operand, {0, bytes}, "target", 1);
    } else {
        call.reads(operand, {0, bytes}, "source", 1);
    }
    if (call.accesses().empty()) end_run(Ending::Stopped, "at a pointer that leaves the UB", site);
    if (writes) return;
    if (!holds_values()) make_up_at(pointer, bytes);
    note_scalar_read(pointer, bytes, false);
}

void access_gm_by_pointer(uint8_t* pointer, int32_t memory, int64_t bytes, bool writes, Site site) {
    const Allocation& tensor = allocations()[memory];
    const bool is_inside = pointer >= tensor.start && pointer + bytes <= tensor.start + tensor.bytes;
    // Reading the launch's own description is no traffic.
    if (!writes && is_inside && (tensor.role == Role::Tiling || tensor.role == Role::List)) return;
    if (access_plainly_by_pointer(Global{pointer, 1, DType::UInt8}, pointer, bytes, writes, site)) return;
    Instruction call("pointer", PIPE_S, site);
    const GmAccess access = access_gm(call, pointer, {0, bytes}, writes);
    open_for_pointer(access, pointer);
    if (writes) return note_scalar_write(memory, access.span.offset, bytes);
    if (is_cached(access)) point_through_cache(memory, access.span.offset, bytes, site);
    if (!is_known(access)) {
        make_up_at(pointer, bytes);
    } else if (!is_inside && tensor.role != Role::Tiling) {
        if (pointer < tensor.start || pointer >= tensor.start + tensor.allocated_bytes) fill_with_junk(pointer, bytes);
    }
    note_scalar_read(pointer, bytes, true);
}

__attribute__((noinline)) void access_by_pointer(void* target, int64_t bytes, bool writes, const void* caller) {
    if (current_core() < 0) return;
    auto* pointer = static_cast<uint8_t*>(target);
    const Site site = site_of_call(caller);
    if (const int32_t memory = tensor_near(pointer); memory >= 0) {
        access_gm_by_pointer(pointer, memory, bytes, writes, site);
    } else if (int64_t address = 0; find_in_ub(pointer, address)) {
        access_ub_by_pointer(pointer, address, bytes, writes, site);
    }
}

inline void access_in_arena(void* pointer, int64_t bytes, bool writes, PointerUse how, const void* caller) {
    if (access_by_thread == nullptr) return access_by_pointer(pointer, bytes, writes, caller);
    access_by_thread(static_cast<uint8_t*>(pointer), bytes, writes, how, caller);
}

inline void before_read(void* pointer, int64_t bytes, const void* caller, PointerUse how = kAnyUse) {
    if (in_arena(pointer)) access_in_arena(pointer, bytes, false, how, caller);
}

inline void before_write(void* pointer, int64_t bytes, const void* caller, PointerUse how = kAnyUse) {
    constexpr uintptr_t kNearStackBytes = uintptr_t{4} << 20;
    if (reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) <
        kNearStackBytes)
        return;
    if (in_arena(pointer)) {
        access_in_arena(pointer, bytes, true, how, caller);
    } else {
        ++writes_off_stack;
    }
}

}  // namespace
}  // namespace tilecalc

// A kernel is compiled as for the thread sanitizer, which calls these before each load and store. They are ours.
#define TILECALC_HOOKS(prefix, bytes, how)                                        \
    void __tsan_##prefix##read##bytes(void* pointer) {                            \
        tilecalc::before_read(pointer, bytes, __builtin_return_address(0), how);  \
    }                                                                             \
    void __tsan_##prefix##write##bytes(void* pointer) {                           \
        tilecalc::before_write(pointer, bytes, __builtin_return_address(0), how); \
    }

extern "C" {

#define TILECALC_WIDE_HOOKS(prefix, how) \
    TILECALC_HOOKS(prefix, 2, how)       \
    TILECALC_HOOKS(prefix, 4, how) TILECALC_HOOKS(prefix, 8, how) TILECALC_HOOKS(prefix, 16, how)

TILECALC_HOOKS(, 1, tilecalc::kAligned)
TILECALC_HOOKS(volatile_, 1, tilecalc::kAlignedVolatile)
TILECALC_WIDE_HOOKS(, tilecalc::kAligned)
TILECALC_WIDE_HOOKS(volatile_, tilecalc::kAlignedVolatile)
TILECALC_WIDE_HOOKS(unaligned_, tilecalc::kAnyUse)
TILECALC_WIDE_HOOKS(unaligned_volatile_, tilecalc::kVolatile)

void __tsan_read_range(void* pointer, size_t bytes) {
    tilecalc::before_read(pointer, static_cast<int64_t>(bytes), __builtin_return_address(0));
}
void __tsan_write_range(void* pointer, size_t bytes) {
    tilecalc::before_write(pointer, static_cast<int64_t>(bytes), __builtin_return_address(0));
}

// Clang calls these in place of the C library's. Where it does not, the linker sends those here.
void* __tsan_memmove(void* to, void* from, size_t bytes) {
    if (bytes == 0) return to;
    tilecalc::before_read(from, static_cast<int64_t>(bytes), __builtin_return_address(0));
    tilecalc::before_write(to, static_cast<int64_t>(bytes), __builtin_return_address(0));
    return std::memmove(to, from, bytes);
}
void* __tsan_memset(void* to, int byte, size_t bytes) {
    if (bytes != 0) tilecalc::before_write(to, static_cast<int64_t>(bytes), __builtin_return_address(0));
    return std::memset(to, byte, bytes);
}
void* __tsan_memcpy(void* to, void* from, size_t bytes) __attribute__((alias("__tsan_memmove")));
void* __wrap_memcpy(void* to, void* from, size_t bytes) __attribute__((alias("__tsan_memmove")));
void* __wrap_memmove(void* to, void* from, size_t bytes) __attribute__((alias("__tsan_memmove")));
void* __wrap_memset(void* to, int byte, size_t bytes) __attribute__((alias("__tsan_memset")));

// The guard of a function's static variable.
char __tsan_atomic8_load(const volatile char* guard, int) { return *guard; }
void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
}
