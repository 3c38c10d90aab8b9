// The bytes that one pipe has read, or written, in one memory, and when.
#pragma once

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
    Site site;
    const char* call;
};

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
        if (latest_ <= complete || span.offset >= extent_.stop || span.end() <= extent_.start) return std::nullopt;
        return search(span, complete);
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

}  // namespace tilecalc::order
