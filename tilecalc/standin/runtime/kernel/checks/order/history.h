// The bytes that one pipe has read, or written, in one memory, and when.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "kernel/checks/order/clock.h"
#include "kernel/checks/order/spans.h"

namespace tilecalc::order {

// Searches go in this order, so a race names the write if there is one.
enum Use : uint8_t { kWrite, kAtomic, kRead };
constexpr size_t kUses = 3;

constexpr bool conflicts(Use a, Use b) { return a != b || a == kWrite; }

struct Touch {
    Span span;
    Step step;
    Site site = Site::unknown();
    const char* call;

    // Field by field, as a Site is.
    void assign(const Touch& other) {
        span.offset = other.span.offset;
        span.bytes = other.span.bytes;
        span.count = other.span.count;
        span.stride = other.span.stride;
        step = other.step;
        site.assign(other.site);
        call = other.call;
    }
};

inline bool same_origin(const Touch& a, const Touch& b) { return a.step == b.step && a.site == b.site; }

struct Hit {
    Touch touch;
    Range bytes;
};

// Only the last touch of a byte matters: whatever follows it also follows the earlier ones. So a streaming kernel
// needs a few entries, however many tiles it has.
class History {
public:
    // Steps never fall. If it returns true, call `compact`.
    bool add(const Touch& touch);

    // A touch of these bytes in a step past `complete`.
    std::optional<Hit> find(const Span& span, Step complete) {
        return may_hold(span, complete) ? search(span, complete) : std::nullopt;
    }
    bool may_hold(const Span& span, Step complete) const {
        return latest_ > complete && span.offset < extent_.stop && span.end() > extent_.start;
    }

    // `marks` are, in rising order, all the steps that a clock holds, and last the present step.
    // No clock will ever tell apart two steps between neighbouring marks, so their touches may merge.
    void compact(const std::vector<Step>& marks);

    void forget(Range bytes);
    std::vector<Touch> since(Step complete) const;
    Step latest() const { return latest_; }
    size_t size() const { return log_.size() + runs_.size(); }

private:
    static constexpr size_t kShortLog = 64;
    // How far back a new touch looks for one to replace or extend, and how far a search may scan for free.
    static constexpr size_t kNear = 8;
    // In steps of a scan, what it costs to put one run into the map.
    static constexpr int64_t kRunCost = 32;

    std::optional<Hit> search(const Span& span, Step complete);
    std::optional<Hit> search_runs(const Span& span, Step complete) const;
    int64_t logged_runs() const;
    void move_log_to_runs();
    std::map<int64_t, Touch>::iterator cut_out(Range bytes);
    void compact_runs(const std::vector<Step>& marks);

    Step latest_ = 0;
    Range extent_ = {std::numeric_limits<int64_t>::max(), std::numeric_limits<int64_t>::min()};

    // The newer touches, in the order of their steps. Most searches end after the last few.
    std::vector<Touch> log_;
    size_t log_limit_ = kShortLog;
    int64_t scanned_ = 0;
    int64_t scan_limit_ = kRunCost;

    // Where the log grew too long to scan: the older touches as disjoint runs, by their start.
    std::map<int64_t, Touch> runs_;
    Step latest_in_runs_ = 0;
    size_t runs_limit_ = kShortLog;
};

__attribute__((always_inline)) inline bool History::add(const Touch& touch) {
    const Span& span = touch.span;
    latest_ = touch.step;
    extent_.start = std::min(extent_.start, span.offset);
    extent_.stop = std::max(extent_.stop, span.end());
    Touch* const end = log_.data() + log_.size();
    for (Touch *old = end, *nearest = end - std::min(log_.size(), kNear); old != nearest;) {
        --old;
        if (static_cast<uint64_t>(span.offset - old->span.offset) > static_cast<uint64_t>(old->span.bytes)) continue;
        if (old->span == span) {
            for (; old + 1 != end; ++old) *old = old[1];
            old->assign(touch);
            return false;
        }
        if (same_origin(*old, touch) && join_sideways(old->span, span)) return false;
    }
    log_.emplace_back().assign(touch);
    return log_.size() >= log_limit_ || runs_.size() >= runs_limit_;
}

}  // namespace tilecalc::order
