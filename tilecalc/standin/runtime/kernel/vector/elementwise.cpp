#include "kernel/vector/elementwise.h"

#include <string>

#include "kernel/core/by_call.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/overlap.h"

namespace tilecalc {
namespace {

int64_t widest_bits(const Operands& operands) {
    const int64_t dst_bits = element_bits(operands.dst.tensor);
    return operands.src0 != nullptr ? std::max(dst_bits, element_bits(operands.src0->tensor)) : dst_bits;
}

// Some calls may sum into their second source, if it or the destination stays in place.
bool accumulates(const Instruction& call, const Layout& dst, const Layout& src1) {
    return (dst.repeat_step() == 0 || src1.repeat_step() == 0) &&
           rule(call.name()).allows(dst.tensor().dtype, "accumulates");
}

void check_block_stride(const Instruction& call, const Lanes& lanes, const Layout& dst) {
    if (dst.block_step() != 0 || (lanes.of_repeat(0) >> dst.lanes_per_block()) == 0) return;
    if (Finding* finding = report(Code::VectorLimit, call.site(), Severity::Warning, 2)) {
        finding->message =
            text(call.name(), " has a block stride of 0 for dst, so the blocks of a repeat overwrite each other.");
        finding->help = "The device promises no result for this. A block stride of 1 leaves no gap.";
    }
}

void require_masked_dtype(const Instruction& call, const Local& src) {
    const bool is_usual = src.element_bytes == 2 || (src.element_bytes == 4 && !is_complex(src.dtype));
    if (likely(is_usual) || !rule(call.name()).allows(src.dtype, "count_form_only")) return;
    if (Finding* finding = report(Code::Unsupported, call.site(), Severity::Error, 2)) {
        finding->message = text("On this chip, ", call.name(), " takes ", src.dtype, " only in its form with a count.");
        finding->help = "Pass the number of elements in place of the mask, the repeats and the strides.";
    }
}

std::string results_key(DType source) { return text("results.", source); }

bool gives(const Rule& facts, DType source, DType result) {
    const std::string key = results_key(source);
    return facts.allows(source) && (facts.has(key.c_str()) ? facts.allows(result, key.c_str()) : result == source);
}

ByCall<bool> given_results;

}  // namespace

Elementwise::Elementwise(Instruction& call, const Extent& extent, const Operands& operands)
    : call_(call),
      lanes_(resolve(call.name(), extent, lanes_per_repeat(widest_bits(operands)), call.site())),
      dst_(operands.dst),
      src0_(operands.src0),
      src1_(operands.src1),
      reads_dst_(operands.reads_dst) {
    if (lanes_.empty()) return;
    if (extent.form != Extent::Form::Count)
        require_masked_dtype(call, operands.src0 != nullptr ? operands.src0->tensor : dst_.tensor);
    call.repeats = lanes_.repeats();
    if (!declare_plainly(extent.form == Extent::Form::Count || lanes_.gapless())) declare();
}

// The usual call has its lanes in a row, and each source is dst or lies apart from it. Then it has nothing to report
// but what the instruction checks. For any other call this does nothing.
inline bool Elementwise::declare_plainly(bool is_gapless) {
    if (!is_gapless) return false;
    const int64_t end = lanes_.end();
    Layout dst = layout_of(&dst_);
    const int64_t dst_bytes = dst.bytes_of(end);
    const auto is_plain = [&](const Strided* operand) {
        Layout src = layout_of(operand);
        return src.dense(lanes_) && (lie_apart(dst_.tensor, dst_bytes, src.tensor(), src.bytes_of(end)) ||
                                     (src.tensor().address == dst_.tensor.address && dst.bits() <= src.bits()));
    };
    if (!dst.dense(lanes_) || (src0_ != nullptr && !is_plain(src0_)) || (src1_ != nullptr && !is_plain(src1_)))
        return false;
    const auto is_dst = [&](const Strided* operand) {
        return operand == nullptr ||
               (operand->tensor.address == dst_.tensor.address && operand->tensor.buffer == dst_.tensor.buffer &&
                layout_of(operand).bits() == dst.bits());
    };
    call_.works_in_place = is_dst(src0_) && is_dst(src1_);
    if (src0_ != nullptr) src0_bytes_ = call_.reads(src0_->tensor, {0, layout_of(src0_).bytes_of(end)}, src0_role());
    if (src1_ != nullptr) src1_bytes_ = call_.reads(src1_->tensor, {0, layout_of(src1_).bytes_of(end)}, "src1");
    if (reads_dst_) call_.reads(dst_.tensor, {0, dst_bytes}, "dst");
    dst_bytes_ = call_.writes(dst_.tensor, {0, dst_bytes}, "dst");
    lanes_in_a_row_ = end;
    return true;
}

__attribute__((noinline)) void Elementwise::declare() {
    const Layout dst = layout_of(&dst_);
    const Layout src0 = layout_of(src0_);
    const Layout src1 = layout_of(src1_);
    bool in_a_row = lanes_.gapless() && dst.dense(lanes_) && src0.dense(lanes_) && src1.dense(lanes_);
    if (src0_ != nullptr) {
        src0_bytes_ = src0.read_by(call_, lanes_, src0_role());
        in_a_row &= check_overlap(call_, lanes_, dst, src0, src0_role());
    }
    if (src1_ != nullptr) {
        src1_bytes_ = src1.read_by(call_, lanes_, "src1");
        in_a_row &= check_overlap(call_, lanes_, dst, src1, "src1", accumulates(call_, dst, src1));
    }
    if (reads_dst_) dst.read_by(call_, lanes_, "dst");
    dst_bytes_ = dst.written_by(call_, lanes_, "dst");
    check_block_stride(call_, lanes_, dst);
    if (in_a_row) lanes_in_a_row_ = lanes_.end();
}

void Elementwise::run(Compute compute, const void* closure) const {
    if (lanes_in_a_row_ == 0) return run_by_repeats(compute, closure);
    Chunk chunk = {dst_bytes_, src0_bytes_, src1_bytes_, 0, 0};
    while (true) {
        chunk.count = std::min(kChunk, lanes_in_a_row_ - chunk.first);
        compute(closure, chunk);
        chunk.first += kChunk;
        if (chunk.first >= lanes_in_a_row_) return;
        chunk.dst += layout_of(&dst_).bytes_of(kChunk);
        if (src0_ != nullptr) chunk.src0 += layout_of(src0_).bytes_of(kChunk);
        if (src1_ != nullptr) chunk.src1 += layout_of(src1_).bytes_of(kChunk);
    }
}

__attribute__((noinline)) void Elementwise::run_by_repeats(Compute compute, const void* closure) const {
    const Layout dst = layout_of(&dst_);
    const Layout src0 = layout_of(src0_);
    const Layout src1 = layout_of(src1_);
    // A repeat reads all its sources before it writes.
    alignas(kBlockBytes) uint8_t rows[3][kRepeatBytes] = {};
    for (int64_t repeat = 0; repeat < lanes_.repeats(); ++repeat) {
        const LaneBits active = lanes_.of_repeat(repeat);
        if (reads_dst_) dst.gather(dst_bytes_, repeat, active, rows[0]);
        if (src0_bytes_ != nullptr) src0.gather(src0_bytes_, repeat, active, rows[1]);
        if (src1_bytes_ != nullptr) src1.gather(src1_bytes_, repeat, active, rows[2]);
        const int64_t count = Lanes{lanes_.per_repeat, 1, active, 0}.end();
        compute(closure, {rows[0], rows[1], rows[2], repeat * lanes_.per_repeat, count});
        dst.scatter(rows[0], repeat, active, dst_bytes_);
    }
}

bool require_result(const char* name, DType source, DType result, Site site) {
    const uint32_t dtypes = static_cast<uint32_t>(source) << 8 | static_cast<uint32_t>(result);
    if (given_results.get(name, dtypes, [=] { return gives(rule(name, site), source, result); })) return true;
    if (!require_dtype(name, source, site)) return false;
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("On this chip, ", name, " gives no ", result, " from ", source, ".");
        finding->help =
            text("From ", source, " it gives: ", joined(rule(name).words(results_key(source).c_str()), " "), ".");
    }
    return false;
}

}  // namespace tilecalc
