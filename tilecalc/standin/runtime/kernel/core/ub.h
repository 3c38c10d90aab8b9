// A core's Unified Buffer: its bytes, and the buffers declared in it.
#pragma once

#include <cstdint>

#include "kernel/core/instruction.h"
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
};

// Adds a buffer to the running core's, and gives its index.
int32_t add_buffer(const Buffer& buffer);
bool is_buffer(int32_t index);
Buffer& buffer_at(int32_t index);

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
void overwrite_reserve(const Instruction& call, int64_t bytes);

// Gives the running core the UB of one of the chip's cores, full of junk, or switches back to it.
void enter_ub(int64_t physical_core, bool fresh);
// The address in the running core's UB, if the pointer is in or near it.
bool find_in_ub(const void* pointer, int64_t& address);

}  // namespace tilecalc
