// Running a call whose every result comes from the same lane of its sources, in any form.
#pragma once

#include <algorithm>

#include "kernel/vector/lanes.h"

namespace tilecalc {

// Lanes that lie in a row. `first` counts lanes from the call's start, and is a whole number of repeats.
struct Chunk {
    uint8_t* dst;
    const uint8_t* src0;
    const uint8_t* src1;
    int64_t first;
    int64_t count;
};

struct Operands {
    const Strided& dst;
    const Strided* src0 = nullptr;
    const Strided* src1 = nullptr;
    bool reads_dst = false;
};

// Constructing it resolves the mask, and declares and checks the operands, which must outlive it.
class Elementwise {
public:
    Elementwise(Instruction& call, const Extent& extent, const Operands& operands);

    const Lanes& lanes() const { return lanes_; }

    // Calls `compute(chunk)` for at most kChunk lanes at a time, if there is anything to compute.
    // Lanes that the mask leaves out may be among them. Their results are dropped.
    template <typename Closure>
    void run(const Closure& compute) const {
        if (lanes_.empty() || !call_.computes()) return;
        run([](const void* closure, const Chunk& chunk) { (*static_cast<const Closure*>(closure))(chunk); }, &compute);
    }

private:
    using Compute = void (*)(const void* closure, const Chunk& chunk);

    bool declare_plainly(bool is_gapless);
    void declare();
    void run(Compute compute, const void* closure) const;
    void run_by_repeats(Compute compute, const void* closure) const;
    // A missing source has dst's layout and no bytes.
    Layout layout_of(const Strided* operand) const { return {operand != nullptr ? *operand : dst_, lanes_.per_repeat}; }
    const char* src0_role() const { return src1_ != nullptr ? "src0" : "src"; }

    Instruction& call_;
    Lanes lanes_;
    const Strided& dst_;
    const Strided* src0_;
    const Strided* src1_;
    uint8_t* dst_bytes_ = nullptr;
    const uint8_t* src0_bytes_ = nullptr;
    const uint8_t* src1_bytes_ = nullptr;
    bool reads_dst_;
    // 0 unless they all may be computed in a row, in chunks of any length.
    int64_t lanes_in_a_row_ = 0;
};

// Reports `unsupported` unless the call's rule gives this result for this source. By default they are alike.
bool require_result(const char* name, DType source, DType result, Site site);

}  // namespace tilecalc
