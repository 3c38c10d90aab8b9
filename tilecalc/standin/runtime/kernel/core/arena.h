// One huge range of addresses, with a slot for each UB and each tensor. Nothing else lies there, so only the parts in
// use are mapped. Reserving it all would fail under `ulimit -v`.
#pragma once

#include <cstdint>

namespace tilecalc {

// Plain variables, because every load and store of the kernel is tested against them.
extern uintptr_t arena_start;
extern uintptr_t arena_bytes;
extern uintptr_t first_tensor_slot;
extern int slot_bits;
extern uintptr_t tensor_slots;

inline bool in_arena(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) - arena_start < arena_bytes; }

void place_arena(int64_t ub_count, int64_t tensor_count, int64_t largest_tensor_bytes);
// Its low 32 bits are 0.
uint8_t* ub_slot(int64_t index);
// There is room before it too.
uint8_t* tensor_slot(int64_t index);
// The tensor in whose slot the pointer lies, or -1.
inline int32_t tensor_near(const void* pointer) {
    const uintptr_t slot = (reinterpret_cast<uintptr_t>(pointer) - first_tensor_slot) >> slot_bits;
    return slot < tensor_slots ? static_cast<int32_t>(slot) : -1;
}

// Maps whole pages: zeros, or with a descriptor that file. Changes reach the file only if `shared`.
void map_pages(uint8_t* start, int64_t bytes, int descriptor = -1, bool shared = false);
void unmap_pages(uint8_t* start, int64_t bytes);
int64_t page_bytes();
// All that was asked of `map_pages` for this process alone.
int64_t private_bytes();

}  // namespace tilecalc
