// Where two strided spans meet, and when two make one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kernel/core/instruction.h"

namespace tilecalc::order {

// The bytes [start:stop].
struct Range {
    int64_t start;
    int64_t stop;
};

// The same bytes, as one run with stride 0 or as runs with gaps between them. All that follows expects this form.
inline Span normalised(const Span& span) {
    return span.count > 1 && span.stride > span.bytes ? span : Span{span.offset, span.end() - span.offset};
}

inline bool operator==(const Span& a, const Span& b) {
    return a.offset == b.offset && a.bytes == b.bytes && a.count == b.count && a.stride == b.stride;
}

inline Range run_of(const Span& span, int64_t index) {
    const int64_t start = span.offset + index * span.stride;
    return {start, start + span.bytes};
}

inline Span span_of(Range range) { return {range.start, range.stop - range.start}; }

// The whole units, such as cache lines, that the bytes lie in.
Range widened(Range range, int64_t unit_bytes);

// The first run of bytes that both have.
std::optional<Range> first_overlap(const Span& a, const Span& b);
// The first cache line in which both have bytes.
std::optional<Range> first_shared_line(const Span& a, const Span& b, int64_t line_bytes);

// Each adds `next`, which starts no earlier, to `span` if one span can hold exactly both.
// This one makes the runs longer.
inline bool join_sideways(Span& span, const Span& next) {
    const int64_t shift = next.offset - span.offset;
    if (span.count == 1 && next.end() <= span.end()) return true;
    if (span.count != next.count || span.stride != next.stride || shift > span.bytes) return false;
    span.bytes = std::max(span.bytes, shift + next.bytes);
    if (span.count > 1 && span.stride <= span.bytes) span = normalised(span);
    return true;
}
// This one makes more runs.
bool join_as_more_runs(Span& span, const Span& next);

}  // namespace tilecalc::order
