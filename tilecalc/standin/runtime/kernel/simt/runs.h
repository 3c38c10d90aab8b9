// Follows the even steps that a thread takes at one line. They sum up the reads of inputs, and show an index that
// wraps.
#pragma once

#include "kernel/simt/lines.h"
#include "kernel/simt/races.h"

namespace tilecalc::simt {

void begin_run(Line& line, int32_t memory, int64_t offset, int64_t bytes, bool writes, bool is_of_input);

TILECALC_INLINE void follow_run(Line& line, int32_t memory, int64_t offset, int64_t bytes, bool writes,
                                bool is_of_input) {
    Run& run = line.run;
    if (likely(offset == run.last + run.step && run.turn == races.now() && run.memory == memory &&
               run.bytes == bytes)) {
        run.last = offset;
        ++run.count;
    } else {
        begin_run(line, memory, offset, bytes, writes, is_of_input);
    }
}

// For an access that does not continue the line's run.
void stop_if_wrapped(const Line& line, int32_t memory, int64_t offset);
void declare_all_input_reads();
// The most that one thread made at one line.
int64_t most_steps(bool of_stores);

}  // namespace tilecalc::simt
