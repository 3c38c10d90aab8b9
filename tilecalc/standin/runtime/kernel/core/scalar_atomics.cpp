// The scalar pipe's atomic updates of global memory, which pass by the data cache.
#include <algorithm>

#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "tilecalc/kernel/arch3510/scalar.h"

namespace tilecalc {
namespace {

template <typename T>
uint64_t updated_bits(AtomicUpdate update, uint64_t old_bits, uint64_t bits) {
    const T old = value_of<T>(old_bits);
    const T value = value_of<T>(bits);
    if (update != AtomicUpdate::Add)
        return bits_of(update == AtomicUpdate::Max ? std::max(old, value) : std::min(old, value));
    if constexpr (std::is_integral_v<T>) return old_bits + bits;
    return bits_of(old + value);
}

}  // namespace

uint64_t update_atomically(const char* name, AtomicUpdate update, Global element, uint64_t bits, uint64_t expected_bits,
                           Site site) {
    if (!require_dtype(name, element.dtype, site)) return 0;
    const int64_t bytes = element.element_bytes;
    Instruction call(name, PIPE_S, site);
    const GmAccess access = access_gm(call, element.address, {0, bytes}, true, true);
    uint64_t old_bits = 0;
    if (access.has_values()) {
        access.read(access.span.offset, reinterpret_cast<uint8_t*>(&old_bits), bytes);
    } else {
        make_up_value(&old_bits, bytes, element.dtype);
    }
    note_scalar_read(&old_bits, bytes, true);
    if (update == AtomicUpdate::CompareAndSwap) {
        if (old_bits != expected_bits) return old_bits;
    } else if (update != AtomicUpdate::Exchange) {
        const auto apply = element.dtype == DType::Float    ? updated_bits<float>
                           : element.dtype == DType::Int32  ? updated_bits<int32_t>
                           : element.dtype == DType::UInt32 ? updated_bits<uint32_t>
                           : element.dtype == DType::Int64  ? updated_bits<int64_t>
                                                            : updated_bits<uint64_t>;
        bits = apply(update, old_bits, bits);
    }
    access.write(access.span.offset, reinterpret_cast<const uint8_t*>(&bits), bytes);
    return old_bits;
}

}  // namespace tilecalc
