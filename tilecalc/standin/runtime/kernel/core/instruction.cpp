#include "kernel/core/instruction.h"

#include <algorithm>

#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/pattern.h"
#include "kernel/core/repeated_loads.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/core/work.h"

namespace tilecalc {
namespace {

bool is_aligned(const Local& operand, int64_t alignment) {
    return (operand.address & ((alignment == 0 ? AscendC::ONE_BLK_SIZE : alignment) - 1)) == 0;
}

void report_unaligned(const Instruction& call, const Local& operand, const char* role, int64_t alignment) {
    Finding* finding = report(Code::UnalignedUb, call.site());
    if (finding == nullptr) return;
    finding->message = text(call.name(), "'s ", role, " starts at UB byte ", operand.address,
                            ", which is not a multiple of ", alignment, " B.");
    finding->help =
        text("Slice a LocalTensor only at multiples of ", std::max<int64_t>(alignment / operand.element_bytes, 1),
             " elements. Pad each row to that many, or move the data with Gather.");
}

}  // namespace

std::vector<Access> Instruction::declared_;

Instruction::Instruction(const char* name, pipe_t pipe, Site site)
    : name_(name), site_(site), lane_(lane_of(pipe)), computes_(holds_values()) {
    // This may let other cores run, so it comes first.
    note_step(site);
    if (lane_ == kVector) finish_threads();
    if (unlikely(has_repeated_loads) && lane_ == kLoad) pause_repeated_loads(site);
    rule(name, site);
    declared_.clear();
    ++issued_;
}

Instruction::~Instruction() {
    if (lane_ == kVector && repeats == 0) {
        int64_t longest_bytes = 0;
        for (const Access& each : declared_) longest_bytes = std::max(longest_bytes, each.span.bytes * each.span.count);
        repeats = (longest_bytes + AscendC::ONE_REPEAT_BYTE_SIZE - 1) / AscendC::ONE_REPEAT_BYTE_SIZE;
    }
    for (const Access& each : declared_) work_done += work_of(each, computes_);
    if (lane_ == kScalar) {
        for (const Access& each : declared_) add_to_scalar_batch(name_, site_, each);
        return;
    }
    end_scalar_batch();
    for (Observer* observer : call_watchers[lane_]) observer->instruction(*this);
}

void Instruction::uses_reserve(int64_t bytes) { overwrite_reserve(*this, bytes); }

void Instruction::fills_with(uint64_t bits, int64_t element_bytes) {
    written.kind = Written::Kind::Fill;
    Pattern(bits, element_bytes).fill(reinterpret_cast<uint8_t*>(&written.word), 0, sizeof(written.word));
}

void Instruction::drop_writes() {
    const auto is_write = [](const Access& each) { return each.writes; };
    declared_.erase(std::remove_if(declared_.begin(), declared_.end(), is_write), declared_.end());
}

uint8_t* Instruction::access(const Local& operand, const Span& span, const char* role, int64_t alignment, bool writes) {
    const int64_t start = operand.address + span.offset;
    const int64_t bytes = span.bytes;
    if (unlikely(span.count != 1 || !is_aligned(operand, alignment) ||
                 !is_plain_ub_access(operand.buffer, start, bytes))) {
        return checked_access(operand, span, role, alignment, writes);
    }
    widest_element_bytes_ = std::max<int64_t>(widest_element_bytes_, operand.element_bytes);
    add(Access::kUb, operand.buffer, {start, bytes}, writes, false);
    return ub_byte(operand.address);
}

__attribute__((noinline)) uint8_t* Instruction::checked_access(const Local& operand, const Span& span, const char* role,
                                                               int64_t alignment, bool writes) {
    if (span.empty()) return ub_byte(operand.address);
    widest_element_bytes_ = std::max<int64_t>(widest_element_bytes_, operand.element_bytes);
    if (!is_aligned(operand, alignment))
        report_unaligned(*this, operand, role, alignment == 0 ? limits().block_bytes : alignment);
    const bool is_dense = span.stride == span.bytes || span.count == 1;
    Span placed = {operand.address + span.offset, is_dense ? span.bytes * span.count : span.bytes,
                   is_dense ? 1 : span.count, is_dense ? 0 : span.stride};
    uint8_t* stand_in = writes ? nullptr : contain_stray_read(*this, operand, placed, role);
    uint8_t* first = stand_in != nullptr ? stand_in + operand.address : ub_byte(operand.address);
    if (placed.empty()) return first;
    if (check_ub_access(*this, operand, placed, role, writes)) {
        // A vector call that reads past its buffer has a finding for that, and needs no race with the neighbour too.
        if (!writes && lane_ == kVector) placed = within_buffer(operand, placed);
        if (!placed.empty()) add(Access::kUb, operand.buffer, placed, writes, false);
    } else {
        computes_ = false;
    }
    return first;
}

}  // namespace tilecalc
