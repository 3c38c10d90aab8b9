// GetValue and SetValue.
#include <cstring>

#include "kernel/core/plain_access.h"
#include "kernel/core/watchdog.h"

namespace tilecalc {
namespace {

// Junk depends on its address. In a variable of the kernel it would differ from compiler to compiler.
alignas(kJunkPeriodBytes) uint8_t stray_element[UINT16_MAX];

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
        if (is_cached(access)) read_through_cache(access.memory, access.span.offset, bytes, value, site);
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
    note_scalar_write(access.memory, access.span.offset, bytes);
}

// `bytes` is the element's size, as a constant where the caller has one.
template <typename Tensor>
TILECALC_INLINE void read_element(const Tensor& tensor, int64_t index, int64_t bytes, void* value, Site site) {
    PlainAccess plain = plain_access(tensor, index, bytes, false);
    if (unlikely(!plain.is_plain || tensor.dtype == DType::Int4)) return read_with_checks(tensor, index, value, site);
    note_step(site);
    if (plain.held != nullptr) {
        copy_element(value, plain.held, bytes);
        if (is_cached(plain.access))
            read_through_cache(plain.access.memory, plain.access.span.offset, bytes, value, site);
    } else {
        make_up_value(value, bytes, tensor.dtype);
    }
    note_scalar_read(value, bytes, plain.access.memory >= 0);
    declare_plain("GetValue", site, plain.access);
}

template <typename Tensor>
TILECALC_INLINE void write_element(const Tensor& tensor, int64_t index, int64_t bytes, const void* value, Site site) {
    PlainAccess plain = plain_access(tensor, index, bytes, true);
    if (unlikely(!plain.is_plain || tensor.dtype == DType::Int4)) return write_with_checks(tensor, index, value, site);
    note_step(site);
    // Even without values, SIMT threads may need what is put into the UB.
    if (plain.access.memory == Access::kUb) plain.held = ub_byte(plain.access.span.offset);
    if (plain.held != nullptr) copy_element(plain.held, value, bytes);
    declare_plain("SetValue", site, plain.access);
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
