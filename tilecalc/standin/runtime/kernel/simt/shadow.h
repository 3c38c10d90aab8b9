// What the threads of one launch did to each element of a memory that can be written.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "kernel/core/instruction.h"

namespace tilecalc::simt {

enum Use : uint8_t { kRead, kWrite, kUpdate };
constexpr size_t kUses = 3;

// A number for each time that a thread starts or goes on. They rise within a launch, from 1.
using Turn = uint32_t;
// The place of an instruction of the kernel, in the list of those that threads have used.
using LineNumber = uint16_t;

struct Cell {
    // By use: the earliest that a later access may still race with. The read is not of its thread's own value.
    std::array<Turn, kUses> turns;
    Turn last_write;
    std::array<LineNumber, kUses> lines;
    // All since the first write that is kept. Whether a write changed the value, and whether one did so again.
    bool is_changed : 1;
    bool has_varied : 1;
    // Whether threads with no order between them wrote it, and whether one read its own write.
    bool is_shared : 1;
    bool is_read_back : 1;
    // The last writer has changed another's value, and its turn's end will show whether for good.
    bool is_disputed : 1;
    uint8_t update;
};

// A cell is as large as the smallest access so far, up to 8 B.
class Shadow {
public:
    static constexpr int kPageBits = 6;
    static constexpr int64_t kPageCells = int64_t{1} << kPageBits;

    struct Page {
        int64_t number;
        // The page that a line went to from here, as the same line of the next thread will.
        Page* next;
        // A bit for each cell.
        std::array<uint64_t, kUses> used;
        uint64_t changed;
        std::array<Cell, kPageCells> cells;
    };

    // Where a line was last. It is good until the launch ends or the cells shrink.
    struct Hint {
        Page* page = nullptr;
        int64_t generation = -1;
    };

    explicit Shadow(int32_t memory) : memory_(memory) {}

    // Calls `visit(page, index in the page, offset, bytes)` for each cell of these bytes.
    template <typename Visit>
    __attribute__((always_inline)) void each_cell(int64_t offset, int64_t bytes, Hint& hint, Visit visit) {
        while (unlikely(((offset | bytes) & (cell_bytes() - 1)) != 0)) halve_cells();
        const int bits = cell_bits_;
        for (int64_t cell = offset >> bits, stop = (offset + bytes) >> bits; cell < stop; ++cell)
            visit(page_at(cell >> kPageBits, hint), cell & (kPageCells - 1), cell << bits, int64_t{1} << bits);
    }

    struct Piece {
        LineNumber line;
        Use use;
        Span span;
    };
    struct Repeat {
        LineNumber line;
        int64_t offset;
        int64_t other_core;
    };

    // Adds what the launch used, and forgets it. A write that only repeats another core's is left out, and the first
    // such is added to `repeats`.
    void hand_over(std::vector<Piece>& pieces, std::vector<Repeat>& repeats);
    bool is_empty() const { return pages_.empty(); }

    // Calls `visit(offset, bytes)` for each cell of these bytes that another core's threads changed in this phase.
    template <typename Visit>
    void each_change_by_others(int64_t offset, int64_t bytes, Visit visit) const {
        const int64_t first = offset >> cell_bits_, last = (offset + bytes - 1) >> cell_bits_;
        for (int64_t page = first >> kPageBits; page <= last >> kPageBits; ++page) {
            for (uint64_t left = changed_by_others(page); left != 0; left &= left - 1) {
                const int64_t cell = page * kPageCells + __builtin_ctzll(left);
                if (cell >= first && cell <= last) visit(cell << cell_bits_, cell_bytes());
            }
        }
    }

private:
    struct Written {
        uint64_t cells = 0;
        int64_t phase = -1;
        // The first core that wrote some of them, and whether another has.
        int32_t core = -1;
        int32_t other_core = -1;
        // The cells whose value the last core to write has changed, and those that the cores before it have.
        int32_t last_core = -1;
        uint64_t changed_by_last = 0;
        uint64_t changed_earlier = 0;
    };

    int64_t cell_bytes() const { return int64_t{1} << cell_bits_; }

    __attribute__((always_inline)) Page& page_at(int64_t number, Hint& hint) {
        if (likely(hint.generation == generation_)) {
            if (hint.page->number == number) return *hint.page;
            if (Page* next = hint.page->next; next != nullptr && next->number == number) return *(hint.page = next);
        }
        return find_page(number, hint);
    }

    Page& find_page(int64_t number, Hint& hint);
    Page& page_numbered(int64_t number);
    uint64_t changed_by_others(int64_t page) const;
    void halve_cells();
    std::vector<Page*> take_pages();
    void drop_repeats(Page& page, std::vector<Repeat>& repeats);

    static inline int64_t generations_ = 0;

    int32_t memory_;
    int cell_bits_ = 3;
    int64_t generation_ = generations_++;
    std::unordered_map<int64_t, Page*> pages_;
    // In global memory, by all launches.
    std::unordered_map<int64_t, Written> written_;
};

}  // namespace tilecalc::simt
