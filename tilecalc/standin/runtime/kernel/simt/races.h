// Races between the threads of one core. docs/simt.md states the rules.
//
// Between two barriers the warps run one after another, and a warp's threads run in rounds, from one warp call to the
// next. So the number of an earlier turn is enough to tell whether anything orders it with the present one.
#pragma once

#include <vector>

#include "kernel/core/values.h"
#include "kernel/simt/protocols.h"
#include "kernel/simt/shadow.h"
#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

// The bytes of one cell.
struct Spot {
    int32_t memory;
    int64_t offset;
    int64_t bytes;
};

class Races {
public:
    // Everything before it is ordered with everything after it.
    void begin_stretch() {
        stretch_start_ = now_ + 1;
        threads_.clear();
        protocols.begin_stretch();
    }
    void begin_warp() {
        warp_start_ = now_ + 1;
        protocols.begin_warp();
    }
    void begin_round() {
        round_start_ = now_ + 1;
        protocols.begin_round();
    }
    void begin_turn(int32_t thread) {
        ++now_;
        threads_.push_back(thread);
        protocols.begin_turn();
    }
    void end_turn() {
        if (unlikely(!disputes_.empty())) settle_disputes();
    }
    Turn now() const { return now_; }

    __attribute__((always_inline)) void read(Cell& cell, LineNumber line, const Spot& spot) {
        if (unlikely(is_rival(cell.turns[kUpdate]))) note(cell, kUpdate, kRead, line, spot);
        if (cell.last_write >= stretch_start_ && !is_rival(cell.last_write)) {
            // It sees its own value, unless another thread writes others there.
            if (cell.turns[kRead] < stretch_start_) cell.lines[kRead] = line;
            cell.is_read_back = true;
            if (unlikely(cell.is_shared && cell.has_varied) && holds_values()) note(cell, kWrite, kRead, line, spot);
            return;
        }
        if (unlikely(is_rival(cell.turns[kWrite])) && cell.is_changed) note(cell, kWrite, kRead, line, spot);
        keep(cell, kRead, line);
    }

    // The cell at `pointer` has just been written.
    __attribute__((always_inline)) void write(Cell& cell, LineNumber line, const Spot& spot, const uint8_t* pointer,
                                              uint64_t old_bits, bool changes) {
        if (unlikely(is_rival(cell.turns[kWrite]))) {
            write_again(cell, line, spot, pointer, old_bits, changes);
        } else if (cell.turns[kWrite] == now_) {
            cell.has_varied = cell.has_varied || changes;
        } else {
            cell.is_changed = cell.has_varied = cell.is_shared = cell.is_read_back = false;
        }
        cell.is_changed = cell.is_changed || changes;
        if (unlikely(is_rival(cell.turns[kRead])) && cell.is_changed) note(cell, kRead, kWrite, line, spot);
        if (unlikely(is_rival(cell.turns[kUpdate]))) note(cell, kUpdate, kWrite, line, spot);
        keep(cell, kWrite, line);
        cell.last_write = now_;
    }

    void update(Cell& cell, LineNumber line, const Spot& spot, Update kind);

    // Reports what was found, and starts anew.
    void end_launch();

private:
    struct Party {
        LineNumber line;
        Use use;
        int32_t thread;
    };
    struct Found {
        Party earlier;
        Party later;
        Spot spot;
        Update update;
        int64_t count;
    };

    struct Dispute {
        Found found;
        const uint8_t* pointer;
        uint64_t others_bits;
    };

    bool is_rival(Turn turn) const {
        return turn >= stretch_start_ && turn != now_ && (turn < warp_start_ || turn >= round_start_);
    }

    void keep(Cell& cell, Use use, LineNumber line) const {
        if (is_rival(cell.turns[use])) return;
        cell.turns[use] = now_;
        cell.lines[use] = line;
    }

    void note(const Cell& cell, Use earlier, Use later, LineNumber line, const Spot& spot);
    Found found_at(const Cell& cell, Use earlier, Use later, LineNumber line, const Spot& spot) const;
    void add(const Found& found);
    void write_again(Cell& cell, LineNumber line, const Spot& spot, const uint8_t* pointer, uint64_t old_bits,
                     bool changes);
    void settle_disputes();
    void report_race(const Found& found) const;

    Turn now_ = 0;
    Turn stretch_start_ = 1;
    Turn warp_start_ = 1;
    Turn round_start_ = 1;
    // Whose each turn of this stretch was.
    std::vector<int32_t> threads_;
    std::vector<Found> found_;
    std::vector<Dispute> disputes_;
};

extern Races races;

}  // namespace tilecalc::simt
