// How serious each kind of race is, and its words. docs/ordering.md gives the reasons.
#pragma once

#include <cstdint>
#include <string>

#include "kernel/checks/order/history.h"
#include "kernel/core/findings.h"

namespace tilecalc::order {

// One of the two accesses of a race.
struct Party {
    const char* call;
    Site site;
    int64_t core;
    Lane lane;
    Use use;
};

// Why a race within a core may do no harm.
enum class Excuse : uint8_t {
    None,
    // The later call waits for a call or a flag that was issued after the scalar write.
    Delay,
    // The compiler may order the two, with the flags that it puts before a scalar write between them.
    CompilerFlags,
    // The later call may leave the bytes as they are.
    SameValues,
    // Threads and scalar code have waited for each other, in loops of their own.
    Polling,
    // Two stores of the same values, as when a last tile is moved back. Or the run has no values.
    StoredTwice,
    // Two stores of different values. A later store may replace them, or nothing may read them.
    MayBeUnused,
};

struct Place {
    // As in an Access.
    int32_t memory;
    int32_t buffer;
    Range bytes;
};

// Why a race between cores may do no harm.
enum class Doubt : uint8_t { None, Polling, Padding };

Severity severity_within_core(const Party& earlier, const Party& later, Excuse excuse);

void report_race_within_core(const Party& earlier, const Party& later, const Place& place, Excuse excuse);
void report_race_across_cores(const Party& first, const Party& second, const Place& place, Doubt doubt);
void report_shared_line(const Party& scalar_write, const Party& other_write, const Place& line);
void report_write_left_in_cache(const Party& scalar_write, const Party& later, const Place& place);
void report_reads_not_followed(const Party& write, int32_t memory);

// "MTE2_V".
std::string event_name(Lane from, Lane to);
// "DataCopy at add.h:31".
std::string call_at(const char* call, Site site);

}  // namespace tilecalc::order
