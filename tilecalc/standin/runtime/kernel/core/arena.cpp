#include "kernel/core/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "kernel/core/findings.h"

namespace tilecalc {

uintptr_t arena_start = 0;
uintptr_t arena_bytes = 0;
uintptr_t first_tensor_slot = 0;
int slot_bits = 0;
uintptr_t tensor_slots = 0;

namespace {

constexpr int kUbSlotBits = 32;
// A 32-bit index of 8-byte elements reaches 2^35 bytes either way.
constexpr int kWantedSlotBits = 38;
constexpr int kLeastSlotBits = 24;
constexpr int kUnmapped = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

uintptr_t first_ub = 0;
int64_t privately_mapped = 0;

// The stack lies at the end of the address space.
uintptr_t address_space_bytes() {
    return uintptr_t{2} << (63 - __builtin_clzll(reinterpret_cast<uintptr_t>(__builtin_frame_address(0))));
}

}  // namespace

void place_arena(int64_t ub_count, int64_t tensor_count, int64_t largest_tensor_bytes) {
    // Linux puts libraries near the top, or else up to a third of the way, and the program at two thirds. The address
    // sanitizer takes the first eighth, and some from five eighths.
    const uintptr_t start = address_space_bytes() / 8 * 3;
    const uintptr_t room_bytes = address_space_bytes() / 4;
    const uintptr_t ub_bytes = static_cast<uintptr_t>(ub_count + 2) << kUbSlotBits;
    tensor_slots = tensor_count;
    int least_bits = kLeastSlotBits;
    while (least_bits < 60 && int64_t{1} << (least_bits - 2) < largest_tensor_bytes) ++least_bits;
    // A long tensor list, or a system with few address bits, gets smaller slots.
    for (slot_bits = least_bits > kWantedSlotBits ? least_bits : kWantedSlotBits; slot_bits >= least_bits;
         --slot_bits) {
        if (tensor_slots >> (62 - slot_bits) != 0) continue;
        const uintptr_t bytes = ub_bytes + (tensor_slots << slot_bits);
        if (bytes > room_bytes) continue;
        arena_start = start;
        arena_bytes = bytes;
        first_ub = ((arena_start >> kUbSlotBits) + 2) << kUbSlotBits;
        first_tensor_slot = arena_start + ub_bytes;
        return;
    }
    end_run(Ending::TooLarge, "a CPU has too few addresses for tensors of this size");
}

uint8_t* ub_slot(int64_t index) {
    return reinterpret_cast<uint8_t*>(first_ub + (static_cast<uintptr_t>(index) << kUbSlotBits));
}

uint8_t* tensor_slot(int64_t index) {
    return reinterpret_cast<uint8_t*>(first_tensor_slot + (static_cast<uintptr_t>(2 * index + 1) << (slot_bits - 1)));
}

void map_pages(uint8_t* start, int64_t bytes, int descriptor, bool shared) {
    const int kind = descriptor < 0 ? kUnmapped : shared ? MAP_SHARED : MAP_PRIVATE;
    privately_mapped += shared ? 0 : bytes;
    if (bytes > 0 && mmap(start, bytes, PROT_READ | PROT_WRITE, kind | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
        end_run(Ending::NoMemory, text("no room for ", bytes, " B of memory (", std::strerror(errno), ")"));
    }
}

void unmap_pages(uint8_t* start, int64_t bytes) {
    privately_mapped -= bytes;
    munmap(start, bytes);
}

int64_t private_bytes() { return privately_mapped; }

int64_t page_bytes() {
    static const int64_t bytes = sysconf(_SC_PAGESIZE);
    return bytes;
}

}  // namespace tilecalc
