// A core's Unified Buffer: its bytes, and the buffers declared in it.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/core/rules.h"
#include "kernel/core/text.h"
#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

struct Buffer {
    int64_t address;
    int64_t bytes;
    AscendC::TPosition position;
    // Its InitBuffer.
    Site site;
    AscendC::TTagType tag;
    bool is_tbuf = false;
    bool was_written_past = false;
};

enum class ReserveBlock : uint8_t { Unused, HoldsData, Overwritten };

// A buffer, or a tensor that has none, whose address the kernel took.
struct PointedAt {
    int64_t start;
    int64_t stop;
    int32_t buffer;
};

struct CoreUb {
    std::vector<Buffer> buffers;
    // The latest first.
    std::vector<PointedAt> pointed_at;
    uint8_t* start = nullptr;
    int64_t reserve_start = 0;
    // Most kernels touch a small part of the UB, so it gets its junk in 64 pieces, on first use. A bit for each.
    uint64_t lacks_junk = 0;
    int piece_bits = 0;
    int64_t top = 0;
    // Empty until something touches the reserve.
    std::vector<ReserveBlock> reserve;
    const char* reserve_user = "";
    Site reserve_site = Site::unknown();
};

// Every access needs it.
extern CoreUb* running_ub;

// Unlike ub_pointer, this is only for bytes that an Instruction has declared.
inline uint8_t* ub_byte(int64_t address) {
    return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(running_ub->start) + address);
}

inline bool is_in_ub(int64_t address, int64_t bytes) {
    return address >= 0 && address + bytes <= limits().physical_ub_bytes;
}

// A bit for each piece that has some of these bytes, which are in the UB.
inline uint64_t ub_pieces(int64_t start, int64_t stop) {
    return (uint64_t{2} << ((stop - 1) >> running_ub->piece_bits)) - (uint64_t{1} << (start >> running_ub->piece_bits));
}

// Whether `check_ub_access` would have nothing to do, as for nearly all accesses.
inline bool is_plain_ub_access(int32_t buffer, int64_t start, int64_t bytes) {
    const CoreUb& ub = *running_ub;
    const int64_t stop = start + bytes;
    if (unlikely(bytes <= 0 || start < 0 || stop > ub.reserve_start)) return false;
    if (unlikely((ub.lacks_junk & ub_pieces(start, stop)) != 0)) return false;
    if (static_cast<size_t>(buffer) >= ub.buffers.size()) return buffer == Local::kUndeclared;
    return start >= ub.buffers[buffer].address && stop <= ub.buffers[buffer].address + ub.buffers[buffer].bytes;
}

// Adds a buffer to the running core's, and gives its index.
int32_t add_buffer(const Buffer& buffer);
inline bool is_buffer(int32_t index) { return static_cast<size_t>(index) < running_ub->buffers.size(); }
inline Buffer& buffer_at(int32_t index) { return running_ub->buffers[index]; }

// The bytes of a buffer, or of the whole UB if the index is of none.
Span room_of_buffer(int32_t index);

// Counted from the start of this buffer, if they lie in it.
std::string ub_bytes_text(int32_t buffer, int64_t start, int64_t stop);

// Where the next InitBuffer puts its buffer.
int64_t& ub_top();
// All that lies between the last InitBuffer and the end of the room for temporaries. Its length may be 0.
Local free_ub();
// The operand at an address that GetPhyAddr gave, or at a plain UB address.
Local local_at(uint64_t address, DType dtype, uint16_t element_bytes);

// Reports what is wrong with an access at `span` from the UB's start, and tells whether its bytes are safe to touch.
bool check_ub_access(const Instruction& call, const Local& operand, const Span& span, const char* role, bool writes);
// A read past a buffer but inside the UB does harm only if a result depends on it. For such a read this warns, cuts
// `span` to the buffer, and gives a copy of the UB with junk outside the buffer, so that a dependence shows. Else null.
uint8_t* contain_stray_read(const Instruction& call, const Local& operand, Span& span, const char* role);
// The part of `span`, which counts from the UB's start, that lies in the operand's buffer. All, if it has no buffer.
Span within_buffer(const Local& operand, const Span& span);
void overwrite_reserve(const Instruction& call, int64_t bytes);

// Set while a vector function runs, whose pointers are on the vector pipe.
extern void (*note_pointer_in_function)(int64_t address, int64_t bytes, bool writes, Site site);

// Gives the running core the UB of one of the chip's cores, full of junk, or switches back to it.
void enter_ub(int64_t physical_core, bool fresh);
// The address in the running core's UB, if the pointer is in or near it.
bool find_in_ub(const void* pointer, int64_t& address);

}  // namespace tilecalc
