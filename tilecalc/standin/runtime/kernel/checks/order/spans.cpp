#include "kernel/checks/order/spans.h"

#include <algorithm>
#include <numeric>

namespace tilecalc::order {
namespace {

// The index of the first run that ends after `offset`. It may be past the last run.
int64_t first_run_past(const Span& span, int64_t offset) {
    const int64_t distance = offset - span.offset - span.bytes;
    return distance < 0 ? 0 : span.count == 1 ? 1 : distance / span.stride + 1;
}

std::optional<Range> overlap_with_range(const Span& span, Range range) {
    const int64_t index = first_run_past(span, range.start);
    const Range run = run_of(span, index);
    if (index >= span.count || run.start >= range.stop) return std::nullopt;
    return Range{std::max(run.start, range.start), std::min(run.stop, range.stop)};
}

// Tries the runs of `a`, each widened to whole units, against `b`.
std::optional<Range> search_runs(const Span& a, const Span& b, int64_t unit_bytes) {
    const Range reach = widened({b.offset, b.end()}, unit_bytes);
    const int64_t first = first_run_past(a, reach.start);
    // After one period the runs of `a` fall on the same places among those of `b`. The first few may hang over its
    // edge.
    const int64_t repeat_bytes = std::lcm(b.count == 1 ? 1 : b.stride, unit_bytes);
    const int64_t period = repeat_bytes / std::gcd(a.stride, repeat_bytes);
    const int64_t last = std::min(a.count, first + period + unit_bytes + 1);
    for (int64_t index = first; index < last; ++index) {
        const Range run = widened(run_of(a, index), unit_bytes);
        if (run.start >= reach.stop) break;
        if (const auto shared = overlap_with_range(b, run)) return shared;
    }
    return std::nullopt;
}

}  // namespace

Range widened(Range range, int64_t unit_bytes) {
    const auto rounded_down = [&](int64_t offset) { return offset - (offset % unit_bytes + unit_bytes) % unit_bytes; };
    return {rounded_down(range.start), rounded_down(range.stop + unit_bytes - 1)};
}

std::optional<Range> first_overlap(const Span& a, const Span& b) {
    if (b.count == 1) return overlap_with_range(a, run_of(b, 0));
    if (a.count == 1) return overlap_with_range(b, run_of(a, 0));
    return a.stride >= b.stride ? search_runs(a, b, 1) : search_runs(b, a, 1);
}

std::optional<Range> first_shared_line(const Span& a, const Span& b, int64_t line_bytes) {
    const auto shared = search_runs(a, b, line_bytes);
    if (!shared) return std::nullopt;
    return widened({shared->start, shared->start + 1}, line_bytes);
}

bool join_as_more_runs(Span& span, const Span& next) {
    const int64_t shift = next.offset - span.offset;
    const int64_t stride = span.count > 1 ? span.stride : next.count > 1 ? next.stride : shift;
    if (span.bytes != next.bytes || stride <= span.bytes || (next.count > 1 && next.stride != stride)) return false;
    if (shift > span.count * stride || shift % stride != 0) return false;
    span.count = std::max(span.count, shift / stride + next.count);
    span.stride = stride;
    return true;
}

}  // namespace tilecalc::order
