#include "kernel/vector/elementwise.h"

#include <array>
#include <string>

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

const char* results_key(DType source) {
    static const auto keys = [] {
        std::array<std::string, static_cast<size_t>(DType::Other) + 1> all;
        for (size_t i = 0; i < all.size(); ++i) all[i] = text("results.", static_cast<DType>(i));
        return all;
    }();
    return keys[static_cast<size_t>(source)].c_str();
}

}  // namespace

Elementwise::Elementwise(Instruction& call, const Extent& extent, const Operands& operands)
    : call_(call),
      lanes_(resolve(call.name(), extent, lanes_per_repeat(widest_bits(operands)), call.site())),
      dst_(operands.dst, lanes_.per_repeat),
      src0_(operands.src0 != nullptr ? Layout(*operands.src0, lanes_.per_repeat) : dst_),
      src1_(operands.src1 != nullptr ? Layout(*operands.src1, lanes_.per_repeat) : dst_),
      reads_dst_(operands.reads_dst) {
    if (lanes_.empty()) return;
    call.repeats = lanes_.repeats();
    if (operands.src0 != nullptr) {
        const char* role = operands.src1 != nullptr ? "src0" : "src";
        src0_bytes_ = src0_.read_by(call, lanes_, role);
        in_a_row_ &= check_overlap(call, lanes_, dst_, src0_, role);
    }
    if (operands.src1 != nullptr) {
        src1_bytes_ = src1_.read_by(call, lanes_, "src1");
        in_a_row_ &= check_overlap(call, lanes_, dst_, src1_, "src1", accumulates(call, dst_, src1_));
    }
    if (reads_dst_) dst_.read_by(call, lanes_, "dst");
    dst_bytes_ = dst_.written_by(call, lanes_, "dst");
    check_block_stride(call, lanes_, dst_);
}

void Elementwise::run(void (*compute)(const void*, const Chunk&), const void* closure) const {
    if (in_a_row_ && lanes_.gapless() && dst_.dense(lanes_) && src0_.dense(lanes_) && src1_.dense(lanes_)) {
        const int64_t end = lanes_.end();
        for (int64_t first = 0; first < end; first += kChunk) {
            compute(closure, {dst_bytes_ + dst_.bytes_of(first),
                              src0_bytes_ != nullptr ? src0_bytes_ + src0_.bytes_of(first) : nullptr,
                              src1_bytes_ != nullptr ? src1_bytes_ + src1_.bytes_of(first) : nullptr, first,
                              std::min(kChunk, end - first)});
        }
        return;
    }
    // A repeat reads all its sources before it writes.
    alignas(kBlockBytes) uint8_t rows[3][kRepeatBytes] = {};
    for (int64_t repeat = 0; repeat < lanes_.repeats(); ++repeat) {
        const LaneBits active = lanes_.of_repeat(repeat);
        if (reads_dst_) dst_.gather(dst_bytes_, repeat, active, rows[0]);
        if (src0_bytes_ != nullptr) src0_.gather(src0_bytes_, repeat, active, rows[1]);
        if (src1_bytes_ != nullptr) src1_.gather(src1_bytes_, repeat, active, rows[2]);
        const int64_t count = Lanes{lanes_.per_repeat, 1, active, 0}.end();
        compute(closure, {rows[0], rows[1], rows[2], repeat * lanes_.per_repeat, count});
        dst_.scatter(rows[0], repeat, active, dst_bytes_);
    }
}

bool require_result(const char* name, DType source, DType result, Site site) {
    if (!require_dtype(name, source, site)) return false;
    const Rule& facts = rule(name, site);
    const char* key = results_key(source);
    if (facts.has(key) ? facts.allows(result, key) : result == source) return true;
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("On this chip, ", name, " gives no ", result, " from ", source, ".");
        finding->help = text("From ", source, " it gives:");
        for (const std::string& word : facts.words(key)) finding->help += " " + word;
        finding->help += ".";
    }
    return false;
}

}  // namespace tilecalc
