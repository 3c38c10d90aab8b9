#include "kernel/simt/runs.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "kernel/simt/accesses.h"
#include "kernel/simt/prices.h"

namespace tilecalc::simt {
namespace {

// More reads of inputs than this are told to the observers at once.
constexpr size_t kMostKeptRuns = size_t{1} << 18;

std::vector<Line*> lines_in_use;
size_t kept_runs = 0;
// For loads and for stores.
std::array<int64_t, 2> longest_runs;

// The threads' runs lie side by side, so in their order they join into few.
void declare_input_reads(Line& line) {
    std::vector<InputRead>& reads = line.input_reads;
    if (reads.empty()) return;
    std::sort(reads.begin(), reads.end(), [](const InputRead& a, const InputRead& b) {
        return std::tie(a.memory, a.span.stride, a.span.count, a.span.offset, a.span.bytes) <
               std::tie(b.memory, b.span.stride, b.span.count, b.span.offset, b.span.bytes);
    });
    Instruction call(kThread, PIPE_V, line.site());
    for (size_t at = 0; at < reads.size();) {
        const int32_t memory = reads[at].memory;
        Span span = reads[at].span;
        for (++at; at < reads.size() && reads[at].memory == memory; ++at) {
            const Span& next = reads[at].span;
            if (next.offset != span.offset + span.bytes || next.count != span.count || next.stride != span.stride)
                break;
            span.bytes += next.bytes;
        }
        declare(call, memory, span.stride == span.bytes ? Span{span.offset, span.bytes * span.count} : span, kRead);
    }
    kept_runs -= reads.size();
    reads.clear();
}

void end_run_of(Line& line) {
    const Run& run = line.run;
    if (run.count == 0) return;
    if (allocations()[run.memory].role <= Role::Output)
        longest_runs[line.writes] = std::max(longest_runs[line.writes], run.step != 0 ? run.count : 1);
    if (!line.is_of_input || !is_following()) return;
    const int64_t first = run.last - (run.count - 1) * run.step;
    const auto keep = [&](const Span& span) {
        line.input_reads.push_back({run.memory, span});
        work_done += kScatteredWork;
        ++kept_runs;
    };
    // Any two accesses are at an even step.
    if (run.count <= 2) {
        keep({first, run.bytes});
        if (run.count == 2) keep({run.last, run.bytes});
    } else if (std::abs(run.step) == run.bytes) {
        keep({std::min(first, run.last), run.bytes * run.count});
    } else {
        keep({std::min(first, run.last), run.bytes, run.count, std::abs(run.step)});
    }
}

}  // namespace

void stop_if_wrapped(const Line& line, int32_t memory, int64_t offset) {
    const Run& run = line.run;
    const int64_t jump = run.last + run.step - offset;
    if (likely(static_cast<uint32_t>(jump) != 0) || run.turn != races.now() || run.memory != memory || run.count <= 2)
        return;
    const Allocation& tensor = allocations()[memory];
    const int64_t unit = std::abs(jump) >> 32;
    if (unit != 1 && unit != run.bytes && unit != tensor.element_bytes) return;
    // An axis of 2^32 elements may be meant to come round.
    if (offset >= 0 && offset < tensor.bytes && tensor.bytes > std::abs(jump) && tensor.bytes % jump == 0) return;
    if (Finding* finding = report(Code::IndexWraps, line.site())) {
        const int64_t size = tensor.element_bytes;
        finding->operand = tensor.name;
        finding->message =
            text("A 32-bit index wraps. After element ", run.last / size, " of ", tensor.name,
                 ", a thread's next step leads to ", offset / size, " and not to ", (offset + jump) / size, ".");
        finding->help = "Use 64 bits for the index and for each product in it, or have the host refuse such a size.";
    }
    end_run(Ending::Stopped, "where an index wrapped", line.site());
}

__attribute__((noinline)) void begin_run(Line& line, int32_t memory, int64_t offset, int64_t bytes, bool writes,
                                         bool is_of_input) {
    Run& run = line.run;
    const bool goes_on = run.turn == races.now() && run.memory == memory && run.bytes == bytes && run.count > 0;
    if (goes_on && run.count == 1) {
        run = {memory, run.turn, bytes, offset, offset - run.last, 2};
        return;
    }
    if (goes_on) stop_if_wrapped(line, memory, offset);
    end_run_of(line);
    if (kept_runs > kMostKeptRuns) {
        for (Line* each : lines_in_use) declare_input_reads(*each);
    }
    if (!std::exchange(line.is_in_use, true)) lines_in_use.push_back(&line);
    run = {memory, races.now(), bytes, offset, 0, 1};
    line.is_of_input = is_of_input;
    line.writes = writes;
}

void declare_all_input_reads() {
    for (Line* line : std::exchange(lines_in_use, {})) {
        end_run_of(*line);
        line->run = {};
        line->is_in_use = false;
        declare_input_reads(*line);
    }
}

int64_t most_steps(bool of_stores) { return longest_runs[of_stores ? 1 : 0]; }

}  // namespace tilecalc::simt
