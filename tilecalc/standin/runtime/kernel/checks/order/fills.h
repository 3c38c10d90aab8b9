// The bytes of a core's UB that still hold what a fill put there. To fill them with it again changes nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernel/checks/order/spans.h"

namespace tilecalc::order {

class Fills {
public:
    // The run that has `word` in every 8 bytes, and holds byte `at`. If there is none, an empty run at that byte.
    Range around(int64_t at, uint64_t word) const {
        for (const Fill& fill : fills_) {
            if (fill.word == word && fill.bytes.start <= at && at < fill.bytes.stop) return fill.bytes;
        }
        return {at, at};
    }

    void add(Range bytes, uint64_t word) {
        if (fills_.size() == kMostFills) fills_.erase(fills_.begin());
        fills_.push_back({bytes, word});
    }

    void overwrite(const Span& span) {
        for (auto fill = fills_.begin(); fill != fills_.end();) {
            const bool is_hit = span.offset < fill->bytes.stop && span.end() > fill->bytes.start;
            fill = unlikely(is_hit) ? fills_.erase(fill) : fill + 1;
        }
    }

private:
    // Every write to the UB looks at them all.
    static constexpr size_t kMostFills = 4;

    struct Fill {
        Range bytes;
        uint64_t word;
    };

    std::vector<Fill> fills_;
};

}  // namespace tilecalc::order
