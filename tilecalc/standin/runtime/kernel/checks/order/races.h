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
    // A scalar write after which another pipe has run a whole call, for which the other party waits.
    bool is_long_past = false;
};

struct Place {
    // As in an Access.
    int32_t memory;
    int32_t buffer;
    Range bytes;
};

// Why a race between cores may do no harm.
enum class Doubt : uint8_t { None, Polling, Padding };

Severity severity_within_core(const Party& earlier, const Party& later);

void report_race_within_core(const Party& earlier, const Party& later, const Place& place);
void report_race_across_cores(const Party& first, const Party& second, const Place& place, Doubt doubt);
void report_shared_line(const Party& scalar_write, const Party& other_write, const Place& line);
void report_write_left_in_cache(const Party& scalar_write, const Party& later, const Place& place);
void report_reads_not_followed(const Party& write, int32_t memory);

// "MTE2_V".
std::string event_name(Lane from, Lane to);
// "DataCopy at add.h:31".
std::string call_at(const char* call, Site site);

}  // namespace tilecalc::order
