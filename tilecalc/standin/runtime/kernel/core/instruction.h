// One call of the API: its pipe, and the bytes that it reads and writes.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/core/lane.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc {

// `count` runs of `bytes` each, which start `stride` bytes apart. The stride is never negative.
struct Span {
    int64_t offset;
    int64_t bytes;
    int64_t count = 1;
    int64_t stride = 0;

    bool empty() const { return bytes <= 0 || count <= 0; }
    int64_t end() const { return offset + (count - 1) * stride + bytes; }
};

struct Access {
    static constexpr int32_t kUb = -1;

    // kUb, or the index of an allocation in global memory.
    int32_t memory;
    // In the UB: the operand's buffer, or a negative number.
    int32_t buffer;
    // From the start of the UB or of the allocation. It may lie outside them, which is then already reported.
    Span span;
    bool writes;
    bool atomic;
};

// What is known of the values that a call writes. A write that changes nothing is in no race.
struct Written {
    enum class Kind : uint8_t {
        Any,
        // Its one operand gets `word` in every 8 bytes.
        Fill,
        // It moves elements within one operand, and the run has no values to tell which of them stay.
        Shuffle,
    };

    Kind kind = Kind::Any;
    uint64_t word = 0;
};

// Observers see it when it goes out of scope. Instructions do not nest.
class Instruction {
public:
    // The name is a string literal that has a rule. Vector calls run on PIPE_V. A call on PIPE_S has one
    // run of bytes at most.
    Instruction(const char* name, pipe_t pipe, Site site);
    ~Instruction();
    Instruction(const Instruction&) = delete;
    Instruction& operator=(const Instruction&) = delete;

    // Each declares an access at `span` from the operand's start, checks it, and gives the operand's first byte.
    // `role` is the parameter's name, such as "src0". The operand must start on `alignment` bytes, which is a power of
    // two; 0 means a block.
    const uint8_t* reads(const Local& operand, const Span& span, const char* role, int64_t alignment = 0) {
        return access(operand, span, role, alignment, false);
    }
    uint8_t* writes(const Local& operand, const Span& span, const char* role, int64_t alignment = 0) {
        return access(operand, span, role, alignment, true);
    }

    // The call overwrites the first bytes of the UB's reserve. Say so before declaring the operands.
    void uses_reserve(int64_t bytes);

    // For accesses that the caller has checked itself.
    void add(int32_t memory, int32_t buffer, const Span& span, bool writes, bool atomic) {
        if (unlikely(before_read != nullptr) && (!writes || atomic))
            before_read(*this, {memory, buffer, span, writes, atomic});
        // Field by field: copying a struct that was only just written stalls the CPU.
        Access& added = declared_.emplace_back();
        added.memory = memory;
        added.buffer = buffer;
        added.span.offset = span.offset;
        added.span.bytes = span.bytes;
        added.span.count = span.count;
        added.span.stride = span.stride;
        added.writes = writes;
        added.atomic = atomic;
    }

    // Says that every element which the call writes gets these bits.
    void fills_with(uint64_t bits, int64_t element_bytes);
    // Takes back the declared writes, so that the caller can add only the bytes that change.
    void drop_writes();

    // Whether to do the arithmetic: the run holds values, and every declared byte is safe to touch.
    bool computes() const { return computes_; }

    // Counts the instructions of all cores.
    static int64_t issued() { return issued_; }

    const char* name() const { return name_; }
    Lane lane() const { return lane_; }
    Site site() const { return site_; }
    const std::vector<Access>& accesses() const { return declared_; }
    // Of the operands in the UB.
    int64_t widest_element_bytes() const { return widest_element_bytes_; }
    // Call it after declaring a list of offsets, whose width does not set the call's speed.
    void forget_widths() { widest_element_bytes_ = 0; }

    // For an observer that must see the bytes before the call uses them.
    static inline void (*before_read)(const Instruction&, const Access&) = nullptr;

    // How many repeats the vector unit runs. If a call leaves it 0, its longest access decides.
    int64_t repeats = 0;
    // The most blocks of one operand's repeat that lie in one group of the UB's banks, and so take turns.
    int64_t bank_turns = 1;
    // For each access of a register-level function: its first has the function's number of calls, and the others 0.
    int64_t register_calls = -1;
    // Of a copy to or from global memory. Its accesses show bursts that touch as one.
    int64_t bursts = 1;
    // The call sets and waits for its own flags, so the scalar pipe sees its result: ReduceSum's count form does.
    bool waits_for_result = false;
    // The call has several steps with barriers of its pipe between them, as the high-level calls do.
    bool has_barriers = false;
    // Each element that it reads goes only to the same place in dst.
    bool works_in_place = false;
    // The run has no values to tell which bytes of its sources it picks.
    bool reads_anywhere = false;
    Written written;

private:
    uint8_t* access(const Local& operand, const Span& span, const char* role, int64_t alignment, bool writes);
    uint8_t* checked_access(const Local& operand, const Span& span, const char* role, int64_t alignment, bool writes);

    // Instructions do not nest, so one list serves them all.
    static std::vector<Access> declared_;
    static inline int64_t issued_ = 0;

    const char* name_;
    Site site_;
    Lane lane_;
    bool computes_;
    int64_t widest_element_bytes_ = 0;
};

}  // namespace tilecalc
