// The instructions of a kernel through which threads reach memory, and what is kept for each.
#pragma once

#include <array>
#include <vector>

#include "kernel/core/plain_access.h"
#include "kernel/simt/protocols.h"
#include "kernel/simt/shared_memory.h"

namespace tilecalc::simt {

// The name of their accesses for the observers.
constexpr const char* kThread = "thread";

// What one thread did at one line: `count` accesses at even steps.
struct Run {
    int32_t memory = 0;
    Turn turn = 0;
    int64_t bytes = 0;
    int64_t last = 0;
    int64_t step = 0;
    int64_t count = 0;
};

struct InputRead {
    int32_t memory;
    Span span;
};

// An instruction of the kernel that loads or stores.
struct Line {
    const void* caller;
    LineNumber number;
    // When the protocols last heard of it.
    int64_t noted_at = -1;
    Run run = {};
    Shadow::Hint hint = {};
    UbRange room = {};
    // Whether `run` is of reads that no shadow has.
    bool is_of_input = false;
    bool is_in_use = false;
    bool writes = false;
    std::vector<InputRead> input_reads = {};

    Site site() const { return Site::at_code(static_cast<const char*>(caller) - 1); }
};

extern std::array<Line*, 1024> recent_lines;
Line* find_line(const void* caller);

TILECALC_INLINE Line& line_at(const void* caller, Use use) {
    Line*& line = recent_lines[reinterpret_cast<uintptr_t>(caller) / 4 % recent_lines.size()];
    if (unlikely(line == nullptr || line->caller != caller)) line = find_line(caller);
    if (unlikely(line->noted_at != protocols.now())) {
        line->noted_at = protocols.now();
        protocols.note_line(line->number, use);
    }
    return *line;
}

Site site_of(LineNumber line);
bool may_order_across_cores(Site a, Site b);
void declare(Instruction& call, int32_t memory, const Span& span, Use use);

}  // namespace tilecalc::simt
