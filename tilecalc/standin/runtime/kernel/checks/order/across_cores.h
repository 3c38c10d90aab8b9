// Races between cores. Cores hand in their accesses to global memory, and these are compared only when all are in,
// so the order in which we run the cores plays no part.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernel/checks/order/history.h"

namespace tilecalc::order {

// By core: what a core knows to be complete on the others.
using Knowledge = std::vector<Clock>;

void advance(Knowledge& knowledge, const Knowledge& other);

// A stretch of a core's run in which it learns nothing about other cores.
struct Stretch {
    int64_t core;
    int64_t phase;
    Knowledge knowledge;
};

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
    void add(int32_t memory, SharedTouch touch);
    // Call it when everything handed in is sure to come before everything that is not.
    void judge_and_forget();

    // The reference tells every core to zero all such flags.
    void keep_flags_in(int32_t memory, const Span& span) { flags_[{memory, span.offset}] = span.bytes; }
    void note_polling() { has_polling_ = true; }

private:
    void judge_memory(std::vector<SharedTouch>& touches, int32_t memory) const;
    void judge_pair(const SharedTouch& a, const SharedTouch& b, int32_t memory) const;
    bool holds_flags(int32_t memory, Range bytes) const;

    // Their length, by memory and offset.
    std::map<std::pair<int32_t, int64_t>, int64_t> flags_;
    bool has_polling_ = false;
    std::vector<std::vector<SharedTouch>> by_memory_;
};

}  // namespace tilecalc::order
