// A vector function's accesses to the UB: whose bytes they are, and what the checks hear of them.
#pragma once

#include <vector>

#include "kernel/reg/flow.h"
#include "tilecalc/kernel/reg/transfers.h"

namespace tilecalc::reg {

// The first four values of MemType.
enum Unit : uint8_t { kVectorStore, kVectorLoad, kScalarStore, kScalarLoad, kUnits };

constexpr bool stores(Unit unit) { return unit == kVectorStore || unit == kScalarStore; }

// The kernel's instruction that makes a call.
struct Caller {
    const char* name;
    Site site;
    const void* code;
};

// In a function that the kernel calls itself.
#define TILECALC_CALLER(name) \
    Caller { name, site, __builtin_return_address(0) }

// The accesses of one instruction in one run of a function. A pointer has no buffer, so they tell which is meant.
struct Walk {
    const char* name;
    Site site;
    const void* code;
    Unit unit;
    uint8_t element_bytes;
    // Its buffer, and the part of that which is in the UB.
    int32_t buffer = Local::kUndeclared;
    int64_t start = 0;
    int64_t stop = 0;

    int64_t runs = 0;
    Address last = 0;
    Address step = 0;
    // How often in a row the step was the same, and how often the addresses began again after 2^16 runs.
    int64_t same_steps = 0;
    int wraps = 0;
    uint64_t life = 0;
    // Whether it is known to be in the C++ function that made the first register.
    bool is_beside_registers = false;
    bool has_left_ub = false;

    bool holds(int64_t address, int64_t bytes) const { return address >= start && address + bytes <= stop; }
};

// One run of bytes that a call touches, or a barrier.
struct Touch {
    // Of the value that is loaded or stored.
    uint64_t node;
    const void* in_register;
    int64_t address;
    int32_t bytes;
    int32_t buffer;
    uint32_t walk;
    // Of a load: the register's bytes that they fill, and how many go together.
    Part filled;
    uint8_t grain;
    Unit unit;
    // It spans elements that lie apart, so it is in no race within the function.
    bool is_outline;
    // Of a barrier, whose unit is kUnits: a bit for each pair of units that it orders.
    uint16_t orders;
};

// The walk of an access at `address`, which must be a multiple of `alignment`. It is good until the next call.
Walk& aim(const Caller& caller, Unit unit, int element_bytes, Address address, int alignment);
void require_aligned(const Walk& walk, Address address, int alignment);
uint32_t number_of(const Walk& walk);
Walk& walk_at(uint32_t number);

// The bytes to load. Those outside the walk's buffer are junk, and then all come in `room`.
const uint8_t* bytes_to_load(const Walk& walk, int64_t address, int64_t bytes, uint8_t* room);
// Does nothing without values.
void store_bytes(const Walk& walk, int64_t address, const uint8_t* from, int64_t bytes);

Touch& note_load(const Walk& walk, int64_t address, int64_t bytes, uint64_t node, const void* in_register,
                 Part filled = kWhole, int grain = 1);
Touch& note_store(const Walk& walk, int64_t address, int64_t bytes, uint64_t node, const void* in_register);
void note_barrier(uint16_t orders);
void note_scalar_access(int64_t address, int64_t bytes, bool writes, Site site);

// Whether the function has stored into the walk's buffer.
bool has_stored_near(const Walk& walk);
bool has_accesses();
size_t noted_touches();
// Judges the touches so far, tells the observers of them, and forgets them and the flow.
void settle_accesses();
void end_walks();

}  // namespace tilecalc::reg
