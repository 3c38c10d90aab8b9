#include "kernel/simt/shadow.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/work.h"
#include "kernel/simt/prices.h"

namespace tilecalc::simt {
namespace {

// They take about 1.6 GB.
constexpr size_t kMostPages = (size_t{1} << 20) + 1024;

std::deque<Shadow::Page> all_pages;
std::vector<Shadow::Page*> free_pages;

// Each bit of one half of the mask, twice.
uint64_t doubled(uint64_t mask, int half) {
    uint64_t result = 0;
    for (int bit = 0; bit < 32; ++bit) result |= (mask >> (32 * half + bit) & 1) * (uint64_t{3} << 2 * bit);
    return result;
}

// Adds `next`, which is one run and starts no earlier, if one span can hold both.
bool append_run(Span& span, const Span& next) {
    const int64_t shift = next.offset - span.offset;
    if (span.bytes != next.bytes || shift < span.bytes || (span.count > 1 && shift != span.count * span.stride))
        return false;
    span.stride = shift / span.count;
    ++span.count;
    return true;
}

}  // namespace

Shadow::Page& Shadow::page_numbered(int64_t number) {
    Page*& page = pages_[number];
    if (page != nullptr) return *page;
    work_done += kPageWork;
    if (free_pages.empty()) {
        if (all_pages.size() >= kMostPages)
            end_run(Ending::TooLarge, "one core's threads use too much memory to follow");
        work_done += kNewPageWork;
        page = &all_pages.emplace_back();
    } else {
        page = free_pages.back();
        free_pages.pop_back();
        *page = {};
    }
    page->number = number;
    return *page;
}

__attribute__((noinline)) Shadow::Page& Shadow::find_page(int64_t number, Hint& hint) {
    Page& page = page_numbered(number);
    if (hint.generation == generation_) hint.page->next = &page;
    hint = {&page, generation_};
    return page;
}

std::vector<Shadow::Page*> Shadow::take_pages() {
    std::vector<Page*> taken;
    taken.reserve(pages_.size());
    for (const auto& [number, page] : pages_) taken.push_back(page);
    std::sort(taken.begin(), taken.end(), [](const Page* a, const Page* b) { return a->number < b->number; });
    pages_.clear();
    generation_ = generations_++;
    return taken;
}

__attribute__((noinline)) void Shadow::halve_cells() {
    --cell_bits_;
    for (Page* old : take_pages()) {
        for (const int half : {0, 1}) {
            Page& page = page_numbered(2 * old->number + half);
            for (size_t use = 0; use < kUses; ++use) page.used[use] = doubled(old->used[use], half);
            page.changed = doubled(old->changed, half);
            for (int64_t at = 0; at < kPageCells; ++at) page.cells[at] = old->cells[(half * kPageCells + at) / 2];
        }
        free_pages.push_back(old);
    }
    for (const auto& [number, old] : std::exchange(written_, {})) {
        for (const int half : {0, 1}) {
            Written& each = written_[2 * number + half] = old;
            for (uint64_t* mask : {&each.cells, &each.changed_by_last, &each.changed_earlier})
                *mask = doubled(*mask, half);
        }
    }
}

uint64_t Shadow::changed_by_others(int64_t page) const {
    const auto found = written_.find(page);
    if (found == written_.end() || found->second.phase != phase()) return 0;
    const Written& written = found->second;
    return written.changed_earlier | (written.last_core != current_core() ? written.changed_by_last : 0);
}

void Shadow::drop_repeats(Page& page, std::vector<Repeat>& repeats) {
    Written& before = written_[page.number];
    const auto core = static_cast<int32_t>(current_core());
    if (before.phase != phase()) before = {0, phase(), core};
    const int32_t other_core = before.core != core ? before.core : before.other_core;
    const uint64_t repeated = other_core >= 0 ? before.cells & page.used[kWrite] & ~page.changed : 0;
    before.cells |= page.used[kWrite];
    if (before.core != core) before.other_core = core;
    if (std::exchange(before.last_core, core) != core)
        before.changed_earlier |= std::exchange(before.changed_by_last, 0);
    before.changed_by_last |= page.changed;
    if (repeated == 0) return;
    const int first = __builtin_ctzll(repeated);
    if (repeats.empty())
        repeats.push_back(
            {page.cells[first].lines[kWrite], (page.number * kPageCells + first) << cell_bits_, other_core});
    page.used[kWrite] &= ~repeated;
}

void Shadow::hand_over(std::vector<Piece>& pieces, std::vector<Repeat>& repeats) {
    const std::vector<Page*> pages = take_pages();
    for (Page* page : pages) {
        if (memory_ != Access::kUb && page->used[kWrite] != 0 && block_dim() > 1) drop_repeats(*page, repeats);
    }
    for (const Use use : {kRead, kWrite, kUpdate}) {
        Piece run = {0, use, {0, 0}};
        const auto end_piece = [&] {
            if (run.span.empty()) return;
            const bool is_alike = !pieces.empty() && pieces.back().line == run.line && pieces.back().use == use;
            if (!is_alike || !append_run(pieces.back().span, run.span)) pieces.push_back(run);
        };
        for (const Page* page : pages) {
            for (uint64_t left = page->used[use]; left != 0; left &= left - 1) {
                const int at = __builtin_ctzll(left);
                const int64_t offset = (page->number * kPageCells + at) << cell_bits_;
                const LineNumber line = page->cells[at].lines[use];
                if (offset != run.span.offset + run.span.bytes || line != run.line) {
                    end_piece();
                    run = {line, use, {offset, 0}};
                }
                run.span.bytes += cell_bytes();
            }
        }
        end_piece();
    }
    free_pages.insert(free_pages.end(), pages.begin(), pages.end());
}

}  // namespace tilecalc::simt
