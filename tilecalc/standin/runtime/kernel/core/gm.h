// Global memory: the launch's tensors, each far from the next, so that a stray address still names its tensor.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/protocol.h"

namespace tilecalc {

using protocol::Role;

// Outputs and the workspace get their junk in pieces, on first use: most of a workspace is never touched.
constexpr int64_t kJunkPieceBytes = int64_t{1} << 16;

struct Allocation {
    std::string name;
    Role role;
    int64_t bytes;
    int64_t element_bytes;
    // An output that starts with values, and need not be written in full.
    bool initialised;
    // The file that holds its values, or -1.
    int descriptor;
    int64_t per_byte = 1;
    uint8_t* start = nullptr;
    bool has_values = false;
    // With the slack that the allocator adds, which keeps what is stored there.
    int64_t allocated_bytes = 0;
    // By piece. Empty if none ever waits for its junk.
    std::vector<uint8_t> lacks_junk = {};
    // It has no values, and yet all its pages are mapped.
    bool is_open = false;

    // The first element in this byte, and the first that is wholly at or after it. The byte may be negative.
    int64_t element_at(int64_t byte) const {
        return (byte - (byte < 0 ? element_bytes - 1 : 0)) / element_bytes * per_byte;
    }
    int64_t elements_to(int64_t byte) const { return -element_at(-byte); }
};

extern std::vector<Allocation> mapped_allocations;
inline const std::vector<Allocation>& allocations() { return mapped_allocations; }
// Maps them all. `allocations()` then has their addresses.
void map_allocations(std::vector<Allocation> wanted);

// A checked access to global memory.
struct GmAccess {
    // -1 if the address is near no tensor.
    int32_t memory;
    Span span;
    // Where a table in the kernel's own source is read, in place of a tensor.
    const uint8_t* table = nullptr;

    // Outside the allocation, reads give junk and writes are dropped. `offset` is from the tensor's start.
    void read(int64_t offset, uint8_t* to, int64_t bytes) const;
    void write(int64_t offset, const uint8_t* from, int64_t bytes) const;
    bool has_values() const;
    // The span's first byte, if all its runs can be used in place, which is quicker. Else null.
    uint8_t* in_place() const;
};

// For an observer that must see the bytes which a plain store of a copy is about to write over.
inline void (*before_store)(int32_t memory, const Span& span) = nullptr;

// Checks an access at `span` from `address`, and adds it to the instruction.
GmAccess access_gm(Instruction& call, const void* address, const Span& span, bool writes, bool atomic = false);

// Whether these bytes of the tensor are ready for use, and `access_gm` would have nothing to report.
inline bool is_plain_gm_access(const Allocation& tensor, int64_t offset, int64_t bytes, bool writes) {
    if (unlikely(offset < 0 || offset + bytes > tensor.bytes || (writes && tensor.role == Role::Input))) return false;
    const size_t piece = static_cast<size_t>(offset) / kJunkPieceBytes;
    return tensor.lacks_junk.empty() ||
           (tensor.lacks_junk[piece] == 0 && static_cast<size_t>(offset + bytes - 1) / kJunkPieceBytes == piece);
}

// Makes it safe for the kernel's own code to touch these bytes through a pointer.
void open_for_pointer(const GmAccess& access, uint8_t* pointer);
// The same, for a tensor that has no values.
void open_without_values(uint8_t* pointer, int64_t bytes);

// The same for the whole tensor, at no cost for each access. Its pieces then share their memory.
void open_all_without_values(int32_t memory);

// Grows with every write to global memory.
extern int64_t gm_writes_so_far;

}  // namespace tilecalc
