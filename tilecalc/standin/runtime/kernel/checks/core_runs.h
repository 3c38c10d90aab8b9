// Which bytes of a tensor belong to which core, where several cores may have the same ones. Both are only for reports.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "kernel/protocol.h"

namespace tilecalc {

// From each core's lowest byte to its highest.
class CoreExtents {
public:
    void add(int64_t start, int64_t stop, int32_t core) {
        if (static_cast<size_t>(core) >= extents_.size()) extents_.resize(core + 1, {INT64_MAX, INT64_MIN, 0});
        protocol::WrittenRun& extent = extents_[core];
        extent = {std::min(extent.start, start), std::max(extent.stop, stop), core};
    }

    std::vector<protocol::WrittenRun> listed() const {
        std::vector<protocol::WrittenRun> all;
        std::copy_if(extents_.begin(), extents_.end(), std::back_inserter(all),
                     [](const protocol::WrittenRun& each) { return each.start < each.stop; });
        return all;
    }

private:
    std::vector<protocol::WrittenRun> extents_;
};

// Past `kMost` separate runs, it keeps only the extents.
class CoreRuns {
public:
    static constexpr size_t kMost = 4096;

    __attribute__((noinline)) void add(int64_t start, int64_t stop, int32_t core) {
        if (start >= stop) return;
        extents_.add(start, stop, core);
        if (!is_whole()) return;
        auto next = stops_.upper_bound({core, stop});
        while (next != stops_.begin() && std::prev(next)->first.first == core && std::prev(next)->second >= start) {
            --next;
            start = std::min(start, next->first.second);
            stop = std::max(stop, next->second);
            next = stops_.erase(next);
        }
        stops_.emplace_hint(next, std::pair(core, start), stop);
    }

    bool is_whole() const { return stops_.size() <= kMost; }
    const CoreExtents& extents() const { return extents_; }

    // Empty unless it is whole.
    std::vector<protocol::WrittenRun> listed() const {
        std::vector<protocol::WrittenRun> all;
        if (!is_whole()) return all;
        all.reserve(stops_.size());
        for (const auto& [key, stop] : stops_) all.push_back({key.second, stop, key.first});
        return all;
    }

private:
    // By core and first byte.
    std::map<std::pair<int32_t, int64_t>, int64_t> stops_;
    CoreExtents extents_;
};

}  // namespace tilecalc
