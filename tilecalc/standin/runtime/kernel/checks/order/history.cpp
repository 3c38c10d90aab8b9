#include "kernel/checks/order/history.h"

#include <algorithm>
#include <utility>

namespace tilecalc::order {
namespace {

// A log that is still this long after merging has no pattern.
constexpr size_t kScattered = 1024;

// An object, so that a sort inlines it.
const auto goes_before = [](const Touch& a, const Touch& b) {
    if (a.step != b.step) return a.step < b.step;
    if (a.site == b.site) return a.span.offset < b.span.offset;
    const auto key = [](Site site) {
        const void* place = site.line() != 0 ? site.file() : site.code_address();
        return std::pair(site.line(), reinterpret_cast<uintptr_t>(place));
    };
    return key(a.site) < key(b.site);
};

Step next_mark(const std::vector<Step>& marks, Step step) {
    return *std::lower_bound(marks.begin(), marks.end(), step);
}

void merge_neighbours(std::vector<Touch>& log, bool (*join)(Span&, const Span&)) {
    size_t kept = 0;
    for (const Touch& touch : log) {
        if (kept > 0 && same_origin(log[kept - 1], touch) && join(log[kept - 1].span, touch.span)) continue;
        log[kept++] = touch;
    }
    log.erase(log.begin() + static_cast<ptrdiff_t>(kept), log.end());
}

}  // namespace

std::optional<Hit> History::search(const Span& span, Step complete) {
    const int64_t end = span.end();
    auto old = log_.rbegin();
    for (; old != log_.rend() && old->step > complete; ++old) {
        if (old->span.offset >= end || old->span.end() <= span.offset) continue;
        if (const auto shared = first_overlap(old->span, span)) return Hit{*old, *shared};
    }
    // Sorting the log into the map is worth it once the scans have cost as much.
    scanned_ += std::max<int64_t>(0, (old - log_.rbegin()) - static_cast<int64_t>(kNear));
    if (scanned_ > scan_limit_) {
        scan_limit_ = kRunCost * logged_runs();
        if (scanned_ > scan_limit_) move_log_to_runs();
    }
    return latest_in_runs_ > complete ? search_runs(span, complete) : std::nullopt;
}

std::optional<Hit> History::search_runs(const Span& span, Step complete) const {
    for (int64_t index = 0; index < span.count; ++index) {
        const Range wanted = run_of(span, index);
        auto run = runs_.upper_bound(wanted.start);
        if (run != runs_.begin()) --run;
        for (; run != runs_.end() && run->first < wanted.stop; ++run) {
            if (run->second.step <= complete) continue;
            if (const auto shared = first_overlap(run->second.span, span_of(wanted))) return Hit{run->second, *shared};
        }
    }
    return std::nullopt;
}

void History::compact(const std::vector<Step>& marks) {
    // Both rise.
    auto mark = marks.begin();
    for (Touch& touch : log_) {
        while (*mark < touch.step) ++mark;
        touch.step = *mark;
    }
    if (!std::is_sorted(log_.begin(), log_.end(), goes_before)) std::sort(log_.begin(), log_.end(), goes_before);
    merge_neighbours(log_, join_sideways);
    merge_neighbours(log_, join_as_more_runs);
    latest_ = next_mark(marks, latest_);
    if (log_.size() >= kScattered && logged_runs() <= 4 * static_cast<int64_t>(log_.size())) move_log_to_runs();
    log_limit_ = std::max(kShortLog, 2 * log_.size());
    if (runs_.size() >= runs_limit_) compact_runs(marks);
}

void History::compact_runs(const std::vector<Step>& marks) {
    Touch* previous = nullptr;
    for (auto run = runs_.begin(); run != runs_.end();) {
        Touch& touch = run->second;
        touch.step = next_mark(marks, touch.step);
        if (previous != nullptr && same_origin(*previous, touch) && join_sideways(previous->span, touch.span)) {
            run = runs_.erase(run);
        } else {
            previous = &touch;
            ++run;
        }
    }
    latest_in_runs_ = next_mark(marks, latest_in_runs_);
    runs_limit_ = std::max(kShortLog, 2 * runs_.size());
}

int64_t History::logged_runs() const {
    int64_t runs = 0;
    for (const Touch& touch : log_) runs += touch.span.count;
    return runs;
}

void History::move_log_to_runs() {
    for (const Touch& touch : log_) {
        for (int64_t index = 0; index < touch.span.count; ++index) {
            const Range run = run_of(touch.span, index);
            runs_.emplace_hint(cut_out(run), run.start, Touch{span_of(run), touch.step, touch.site, touch.call});
        }
    }
    log_.clear();
    latest_in_runs_ = latest_;
    scanned_ = 0;
    scan_limit_ = kRunCost;
}

// Gives the first run after the hole.
std::map<int64_t, Touch>::iterator History::cut_out(Range bytes) {
    auto run = runs_.lower_bound(bytes.start);
    if (run != runs_.begin() && std::prev(run)->second.span.end() > bytes.start) --run;
    while (run != runs_.end() && run->first < bytes.stop) {
        Touch rest = run->second;
        if (run->first < bytes.start) {
            run->second.span.bytes = bytes.start - run->first;
            ++run;
        } else {
            run = runs_.erase(run);
        }
        if (rest.span.end() > bytes.stop) {
            rest.span = span_of({bytes.stop, rest.span.end()});
            return runs_.emplace_hint(run, bytes.stop, rest);
        }
    }
    return run;
}

void History::forget(Range bytes) {
    move_log_to_runs();
    cut_out(bytes);
}

std::vector<Touch> History::since(Step complete) const {
    std::vector<Touch> touches;
    for (auto touch = log_.rbegin(); touch != log_.rend() && touch->step > complete; ++touch) touches.push_back(*touch);
    if (latest_in_runs_ <= complete) return touches;
    for (const auto& [start, touch] : runs_) {
        if (touch.step > complete) touches.push_back(touch);
    }
    return touches;
}

}  // namespace tilecalc::order
