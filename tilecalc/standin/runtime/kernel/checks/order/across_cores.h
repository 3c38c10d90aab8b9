// Races between cores. Cores hand in their accesses to global memory, and these are compared only when all are in,
// so the order in which we run the cores plays no part.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernel/checks/order/history.h"
#include "kernel/checks/order/polling.h"
#include "kernel/checks/order/stretch.h"

namespace tilecalc::order {

struct SharedTouch {
    Touch touch;
    std::shared_ptr<const Stretch> stretch;
    Lane lane;
    Use use;
    // A scalar write of an earlier stretch that is still in its core's cache.
    bool lingers;
};

class AcrossCores {
public:
    explicit AcrossCores(const Polling& polling) : polling_(polling) {}

    void add(int32_t memory, SharedTouch touch);
    // Call it when everything handed in is sure to come before everything that is not.
    void judge_and_forget();

    // The reference tells every core to zero all such flags.
    void keep_flags_in(int32_t memory, const Span& span) { flags_[{memory, span.offset}] = span.bytes; }

private:
    void judge_memory(std::vector<SharedTouch>& touches, int32_t memory) const;
    void judge_pair(const SharedTouch& a, const SharedTouch& b, int32_t memory) const;
    bool holds_flags(int32_t memory, Range bytes) const;
    bool polling_may_order(const SharedTouch& a, const SharedTouch& b) const;

    const Polling& polling_;
    // Their length, by memory and offset.
    std::map<std::pair<int32_t, int64_t>, int64_t> flags_;
    std::vector<std::vector<SharedTouch>> by_memory_;
};

}  // namespace tilecalc::order
