#include "kernel/core/instruction.h"

#include <algorithm>

#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/core/work.h"

namespace tilecalc {
namespace {

// Instructions do not nest, so one list serves them all.
std::vector<Access> declared;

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

Instruction::Instruction(const char* name, pipe_t pipe, Site site)
    : name_(name), pipe_(pipe), site_(site), computes_(holds_values()) {
    // This may let other cores run, so it comes first.
    note_step(site);
    rule(name, site);
    declared.clear();
}

Instruction::~Instruction() {
    if (pipe_ == PIPE_V && repeats == 0) {
        int64_t longest_bytes = 0;
        for (const Access& each : declared) longest_bytes = std::max(longest_bytes, each.span.bytes * each.span.count);
        repeats = (longest_bytes + AscendC::ONE_REPEAT_BYTE_SIZE - 1) / AscendC::ONE_REPEAT_BYTE_SIZE;
    }
    for (const Access& each : declared) work_done += work_of(each, computes_);
    for (const auto& observer : observers()) observer->instruction(*this);
}

const std::vector<Access>& Instruction::accesses() const { return declared; }

void Instruction::add(const Access& access) { declared.push_back(access); }

const uint8_t* Instruction::reads(const Local& operand, const Span& span, const char* role, int64_t alignment) {
    return access(operand, span, role, alignment, false);
}

uint8_t* Instruction::writes(const Local& operand, const Span& span, const char* role, int64_t alignment) {
    return access(operand, span, role, alignment, true);
}

void Instruction::uses_reserve(int64_t bytes) { overwrite_reserve(*this, bytes); }

uint8_t* Instruction::access(const Local& operand, const Span& span, const char* role, int64_t alignment, bool writes) {
    if (span.empty()) return ub_pointer(operand.address);
    widest_element_bytes_ = std::max<int64_t>(widest_element_bytes_, operand.element_bytes);
    const bool is_aligned =
        alignment == 0 ? operand.address % AscendC::ONE_BLK_SIZE == 0 : operand.address % alignment == 0;
    if (!is_aligned) report_unaligned(*this, operand, role, alignment == 0 ? limits().block_bytes : alignment);
    const bool is_dense = span.stride == span.bytes || span.count == 1;
    Span placed = {operand.address + span.offset, is_dense ? span.bytes * span.count : span.bytes,
                   is_dense ? 1 : span.count, is_dense ? 0 : span.stride};
    uint8_t* stand_in = writes ? nullptr : contain_stray_read(*this, operand, placed, role);
    uint8_t* first = stand_in != nullptr ? stand_in + operand.address : ub_pointer(operand.address);
    if (placed.empty()) return first;
    if (check_ub_access(*this, operand, placed, role, writes)) {
        // Field by field: copying a struct that was only just written stalls the CPU.
        Access& added = declared.emplace_back();
        added.memory = Access::kUb;
        added.buffer = operand.buffer;
        added.span.offset = placed.offset;
        added.span.bytes = placed.bytes;
        added.span.count = placed.count;
        added.span.stride = placed.stride;
        added.writes = writes;
    } else {
        computes_ = false;
    }
    return first;
}

}  // namespace tilecalc
