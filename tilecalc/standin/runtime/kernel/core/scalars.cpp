// Memory accesses of the scalar unit: GetValue, SetValue, and the kernel's own pointers.
#include <cstring>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/scalar_batch.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/core/work.h"
#include "tilecalc/kernel/tensor.h"

namespace tilecalc {
namespace {

#define TILECALC_INLINE __attribute__((always_inline)) inline

// An access with nothing to report, to bytes that are ready for use. Nearly all are such, and they need no Instruction.
// Do not make one const: g++ 12 then keeps it in memory.
struct PlainAccess {
    bool is_plain;
    Access access;
    // Null if the run does not have these values.
    uint8_t* held;
};

// Does what the end of its Instruction would.
TILECALC_INLINE void declare(const char* name, Site site, const Access& access) {
    work_done += work_of(access, holds_values());
    if (access.writes && access.memory >= 0) ++gm_writes_so_far;
    add_to_scalar_batch(name, site, access);
}

// It wraps around, as an address does.
int64_t moved_by(uint64_t start, int64_t index, int64_t bytes) {
    return static_cast<int64_t>(start + static_cast<uint64_t>(index) * bytes);
}

uint8_t* address_of(const Global& tensor, int64_t index, int64_t bytes) {
    return reinterpret_cast<uint8_t*>(moved_by(reinterpret_cast<uintptr_t>(tensor.address), index, bytes));
}

TILECALC_INLINE PlainAccess plain_access(const LocalStart& tensor, int64_t index, int64_t bytes, bool writes) {
    const int64_t start = moved_by(tensor.address, index, bytes);
    return {is_plain_ub_access(tensor.buffer, start, bytes),
            {Access::kUb, tensor.buffer, {start, bytes}, writes, false},
            holds_values() ? ub_byte(start) : nullptr};
}

TILECALC_INLINE PlainAccess plain_access(const Global& tensor, int64_t index, int64_t bytes, bool writes) {
    uint8_t* address = address_of(tensor, index, bytes);
    const int32_t memory = tensor_near(address);
    if (unlikely(memory < 0)) return {};
    const Allocation& whole = allocations()[memory];
    const int64_t offset = address - whole.start;
    return {is_plain_gm_access(whole, offset, bytes, writes) && (whole.has_values || !holds_values()),
            {memory, Local::kUndeclared, {offset, bytes}, writes, false},
            whole.has_values ? address : nullptr};
}

// Whether a load gives what the device would. Without values, nothing that is stored is kept.
bool is_known(const GmAccess& access) { return access.has_values() || holds_values(); }

// A pointer has no dtype here. Floats and integers of its width both get values that differ between the two runs.
TILECALC_INLINE void make_up_at(uint8_t* pointer, int64_t bytes) { make_up_value(pointer, bytes, DType::Int64); }

// Junk depends on its address. In a variable of the kernel it would differ from compiler to compiler.
alignas(4096) uint8_t stray_element[UINT16_MAX];

template <typename Tensor>
void require_whole_bytes(const Tensor& tensor, Site site) {
    if (tensor.dtype == DType::Int4) not_modelled(site, "GetValue or SetValue of int4b_t");
}

Local operand_of(const LocalStart& tensor) {
    return {tensor.address, 0, tensor.buffer, tensor.element_bytes, tensor.dtype};
}

__attribute__((noinline)) void read_with_checks(LocalStart tensor, int64_t index, void* value, Site site) {
    Instruction call("GetValue", PIPE_S, site);
    require_whole_bytes(tensor, site);
    const Span span = {moved_by(0, index, tensor.element_bytes), tensor.element_bytes};
    const uint8_t* start = call.reads(operand_of(tensor), span, "tensor", 1);
    if (call.computes()) {
        std::memcpy(value, start + span.offset, span.bytes);
    } else if (holds_values()) {
        fill_with_junk(stray_element, span.bytes);
        std::memcpy(value, stray_element, span.bytes);
    } else {
        make_up_value(value, span.bytes, tensor.dtype);
    }
    note_scalar_read(value, span.bytes, false);
}

__attribute__((noinline)) void write_with_checks(LocalStart tensor, int64_t index, const void* value, Site site) {
    Instruction call("SetValue", PIPE_S, site);
    require_whole_bytes(tensor, site);
    const Span span = {moved_by(0, index, tensor.element_bytes), tensor.element_bytes};
    uint8_t* start = call.writes(operand_of(tensor), span, "tensor", 1);
    if (call.computes()) std::memcpy(start + span.offset, value, span.bytes);
}

__attribute__((noinline)) void read_with_checks(Global tensor, int64_t index, void* value, Site site) {
    Instruction call("GetValue", PIPE_S, site);
    require_whole_bytes(tensor, site);
    const int64_t bytes = tensor.element_bytes;
    const GmAccess access = access_gm(call, address_of(tensor, index, bytes), {0, bytes}, false);
    if (is_known(access)) {
        access.read(access.span.offset, stray_element, bytes);
        std::memcpy(value, stray_element, bytes);
    } else {
        make_up_value(value, bytes, tensor.dtype);
    }
    note_scalar_read(value, bytes, true);
}

__attribute__((noinline)) void write_with_checks(Global tensor, int64_t index, const void* value, Site site) {
    Instruction call("SetValue", PIPE_S, site);
    require_whole_bytes(tensor, site);
    const int64_t bytes = tensor.element_bytes;
    const GmAccess access = access_gm(call, address_of(tensor, index, bytes), {0, bytes}, true);
    access.write(access.span.offset, static_cast<const uint8_t*>(value), bytes);
}

// `bytes` is the element's size, as a constant where the caller has one.
template <typename Tensor>
TILECALC_INLINE void read_element(const Tensor& tensor, int64_t index, int64_t bytes, void* value, Site site) {
    PlainAccess plain = plain_access(tensor, index, bytes, false);
    if (unlikely(!plain.is_plain || tensor.dtype == DType::Int4)) return read_with_checks(tensor, index, value, site);
    note_step(site);
    if (plain.held != nullptr) {
        copy_element(value, plain.held, bytes);
    } else {
        make_up_value(value, bytes, tensor.dtype);
    }
    note_scalar_read(value, bytes, plain.access.memory >= 0);
    declare("GetValue", site, plain.access);
}

template <typename Tensor>
TILECALC_INLINE void write_element(const Tensor& tensor, int64_t index, int64_t bytes, const void* value, Site site) {
    PlainAccess plain = plain_access(tensor, index, bytes, true);
    if (unlikely(!plain.is_plain || tensor.dtype == DType::Int4)) return write_with_checks(tensor, index, value, site);
    note_step(site);
    if (plain.held != nullptr) copy_element(plain.held, value, bytes);
    declare("SetValue", site, plain.access);
}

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
    if (!writes) note_scalar_read(pointer, bytes, in_gm);
    declare("pointer", site, plain.access);
    return true;
}

void access_ub_by_pointer(uint8_t* pointer, int64_t address, int64_t bytes, bool writes, Site site) {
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
    if (writes) return;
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
    const Site site = Site::at_code(static_cast<const char*>(caller) - 1);
    if (const int32_t memory = tensor_near(pointer); memory >= 0) {
        access_gm_by_pointer(pointer, memory, bytes, writes, site);
    } else if (int64_t address = 0; find_in_ub(pointer, address)) {
        access_ub_by_pointer(pointer, address, bytes, writes, site);
    }
}

inline void before_read(void* pointer, int64_t bytes, const void* caller) {
    if (in_arena(pointer)) access_by_pointer(pointer, bytes, false, caller);
}

inline void before_write(void* pointer, int64_t bytes, const void* caller) {
    constexpr uintptr_t kNearStackBytes = uintptr_t{4} << 20;
    if (reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) <
        kNearStackBytes)
        return;
    if (in_arena(pointer)) {
        access_by_pointer(pointer, bytes, true, caller);
    } else {
        ++writes_off_stack;
    }
}

}  // namespace

void read_scalar(LocalStart tensor, int64_t index, void* value, Site site) {
    read_element(tensor, index, tensor.element_bytes, value, site);
}
void write_scalar(LocalStart tensor, int64_t index, const void* value, Site site) {
    write_element(tensor, index, tensor.element_bytes, value, site);
}
void read_scalar(Global tensor, int64_t index, void* value, Site site) {
    read_element(tensor, index, tensor.element_bytes, value, site);
}
void write_scalar(Global tensor, int64_t index, const void* value, Site site) {
    write_element(tensor, index, tensor.element_bytes, value, site);
}

template <typename Bits, typename Tensor>
Bits read_bits(Tensor tensor, int64_t index, Site site) {
    Bits bits = 0;
    read_element(tensor, index, sizeof(bits), &bits, site);
    return bits;
}

template <typename Bits, typename Tensor>
void write_bits(Tensor tensor, int64_t index, Bits bits, Site site) {
    write_element(tensor, index, sizeof(bits), &bits, site);
}

#define TILECALC_DEFINE_BITS(Bits, Tensor)                \
    template Bits read_bits<Bits>(Tensor, int64_t, Site); \
    template void write_bits(Tensor, int64_t, Bits, Site);
TILECALC_DEFINE_BITS(uint16_t, LocalStart)
TILECALC_DEFINE_BITS(uint32_t, LocalStart)
TILECALC_DEFINE_BITS(uint16_t, Global)
TILECALC_DEFINE_BITS(uint32_t, Global)

}  // namespace tilecalc

// A kernel is compiled as for the thread sanitizer, which calls these before each load and store. They are ours.
#define TILECALC_HOOKS(prefix, bytes)                                        \
    void __tsan_##prefix##read##bytes(void* pointer) {                       \
        tilecalc::before_read(pointer, bytes, __builtin_return_address(0));  \
    }                                                                        \
    void __tsan_##prefix##write##bytes(void* pointer) {                      \
        tilecalc::before_write(pointer, bytes, __builtin_return_address(0)); \
    }

extern "C" {

TILECALC_HOOKS(, 1)
TILECALC_HOOKS(, 2)
TILECALC_HOOKS(, 4)
TILECALC_HOOKS(, 8)
TILECALC_HOOKS(, 16)
TILECALC_HOOKS(unaligned_, 2)
TILECALC_HOOKS(unaligned_, 4)
TILECALC_HOOKS(unaligned_, 8)
TILECALC_HOOKS(unaligned_, 16)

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
