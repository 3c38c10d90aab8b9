// Interleave and DeInterleave.
#include <cstring>
#include <vector>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/vector/overlap.h"
#include "tilecalc/kernel/arch3510/rearrange.h"

namespace tilecalc {
namespace {

// Takes the sources as one row, and the results too. Result `at` is source `source_of(at)`.
template <typename SourceOf>
void reorder_pair(const char* name, const Local& dst0, const Local& dst1, const Local& src0, const Local* src1,
                  int64_t count, Site site, SourceOf source_of) {
    require_dtype(name, dst0.dtype, site);
    if (count == 0) return report_zero_count(name, site);
    if (count % 2 != 0 && src1 != nullptr)
        report_broken_rule(site, "Interleave and DeInterleave need an even count.",
                           "Round the count up to an even number.");
    const int64_t width = dst0.element_bytes;
    const int64_t bytes = count * width;
    const int64_t first_bytes = src1 != nullptr ? bytes : 2 * bytes;
    Instruction call(name, PIPE_V, site);
    const uint8_t* first = call.reads(src0, {0, first_bytes}, "src0");
    const uint8_t* second = src1 != nullptr ? call.reads(*src1, {0, bytes}, "src1") : first + bytes;
    uint8_t* results[] = {call.writes(dst0, {0, bytes}, "dst0"), call.writes(dst1, {0, bytes}, "dst1")};
    for (const Local* dst : {&dst0, &dst1}) {
        forbid_overlap(call, *dst, bytes, src0, first_bytes, "src0");
        if (src1 != nullptr) forbid_overlap(call, *dst, bytes, *src1, bytes, "src1");
    }
    if (!call.computes()) return;
    std::vector<uint8_t> sources(first, first + bytes);
    sources.insert(sources.end(), second, second + bytes);
    for (int64_t half = 0; half < 2; ++half) {
        for (int64_t at = 0; at < count; ++at)
            copy_element(results[half] + at * width, &sources[source_of(half * count + at) * width], width);
    }
}

}  // namespace

void vector_interleave(Local dst0, Local dst1, Local src0, Local src1, uint32_t count, Site site) {
    reorder_pair("Interleave", dst0, dst1, src0, &src1, count, site,
                 [=](int64_t at) { return at % 2 * count + at / 2; });
}

void vector_deinterleave(Local dst0, Local dst1, Local src0, const Local* src1, uint32_t count, Site site) {
    reorder_pair("DeInterleave", dst0, dst1, src0, src1, count, site,
                 [=](int64_t at) { return at < count ? 2 * at : 2 * (at - count) + 1; });
}

}  // namespace tilecalc
