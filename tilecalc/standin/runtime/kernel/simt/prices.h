// The counted work of threads, in the unit of core/work.h. Each access costs kCallWork too.
#pragma once

#include <cstdint>

namespace tilecalc::simt {

constexpr int64_t kThreadWork = 60;
// In place of kCallWork, for a read of the tiling or of a list's table.
constexpr int64_t kDescriptionWork = 8;
constexpr int64_t kWaitWork = 900;
constexpr int64_t kStackWork = 8000;
// A page of the shadow, and more for one that is used for the first time.
constexpr int64_t kPageWork = 400;
constexpr int64_t kNewPageWork = 1200;
// Of an input's reads that do not continue the line's last.
constexpr int64_t kScatteredWork = 60;
// In a huge tensor, where nearly every access of a thread is a page fault.
constexpr int64_t kFarAccessWork = 400;

}  // namespace tilecalc::simt
