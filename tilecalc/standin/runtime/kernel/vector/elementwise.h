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

// Constructing it resolves the mask, and declares and checks the operands.
class Elementwise {
public:
    Elementwise(Instruction& call, const Extent& extent, const Operands& operands);

    const Lanes& lanes() const { return lanes_; }

    // Calls `compute(chunk)` for at most kChunk lanes at a time, if there is anything to compute.
    // Lanes that the mask leaves out may be among them. Their results are dropped.
    template <typename Compute>
    void run(const Compute& compute) const {
        if (lanes_.empty() || !call_.computes()) return;
        run([](const void* closure, const Chunk& chunk) { (*static_cast<const Compute*>(closure))(chunk); }, &compute);
    }

private:
    void run(void (*compute)(const void*, const Chunk&), const void* closure) const;

    Instruction& call_;
    Lanes lanes_;
    // A missing source has dst's layout and no bytes.
    Layout dst_;
    Layout src0_;
    Layout src1_;
    uint8_t* dst_bytes_ = nullptr;
    const uint8_t* src0_bytes_ = nullptr;
    const uint8_t* src1_bytes_ = nullptr;
    bool reads_dst_;
    bool in_a_row_ = true;
};

// Reports `unsupported` unless the call's rule gives this result for this source. By default they are alike.
bool require_result(const char* name, DType source, DType result, Site site);

}  // namespace tilecalc
