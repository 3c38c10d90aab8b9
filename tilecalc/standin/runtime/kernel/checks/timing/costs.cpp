#include "kernel/checks/timing/costs.h"

#include <algorithm>

#include "kernel/core/rules.h"

namespace tilecalc::timing {
namespace {

// The share of the bursts that start off a multiple of `unit`, which is a power of two.
double unaligned_part(const Span& span, int64_t unit) {
    const int64_t steps = (span.count > 1 ? span.stride : 0) | unit;
    const int64_t grain = steps & -steps;
    return (span.offset & (grain - 1)) != 0 ? 1 : 1 - static_cast<double>(grain) / static_cast<double>(unit);
}

// A repeat reads half of the bank groups. So two sources meet in one unless they are half a row of banks apart.
bool sources_conflict(const Instruction& call, int64_t row_bytes) {
    const Access* last = nullptr;
    for (const Access& access : call.accesses()) {
        if (access.writes) continue;
        const int64_t apart = last != nullptr ? access.span.offset - last->span.offset : 0;
        if (apart != 0 && (apart & (row_bytes - 1)) != row_bytes / 2) return true;
        last = &access;
    }
    return false;
}

}  // namespace

Costs::Costs()
    : chip(request().timing->chip),
      reuse_bytes(request().timing->reuse_bytes),
      miss_shares(request().timing->miss_shares) {}

CopyCost Costs::copy(const Access& global, int64_t bursts) const {
    const Span& span = global.span;
    int64_t unit = chip.alignment_bytes;
    while (unit > 1 && unit / 2 >= span.bytes) unit /= 2;
    const auto runs = static_cast<double>(span.count);
    const auto length = static_cast<double>(span.bytes);
    const double extra_bytes = runs * unaligned_part(span, unit) *
                               std::min(length * chip.unaligned_share, static_cast<double>(chip.alignment_bytes));
    const double rate = global.writes ? chip.store_bytes_per_cycle : chip.load_bytes_per_cycle;
    const double plain = runs * length / rate;
    const double streamed = plain + extra_bytes / rate;
    const double cycles = std::max(streamed, static_cast<double>(bursts) * chip.burst_cycles);
    return {cycles, bursts > 1 ? cycles - streamed : 0, streamed - plain, runs * length, extra_bytes};
}

Costs::Rate Costs::rate_of(const char* name) const {
    if (const auto listed = chip.vector.find(name); listed != chip.vector.end()) {
        const protocol::VectorRate& given = listed->second;
        return {static_cast<double>(given.calls), {given.narrow_cycles, given.wide_cycles}};
    }
    if (rule(name).has("passes")) {
        return {
            static_cast<double>(rule(name).number("passes")), {chip.high_level_cycles, chip.high_level_cycles}, true};
    }
    return {};
}

VectorCost Costs::vector(const Instruction& call) {
    if (call.register_calls == 0) return {};
    if (call.register_calls > 0) {
        const double streaming = static_cast<double>(call.register_calls) * chip.register_call_cycles;
        return {1, chip.vector_start_cycles + streaming, streaming};
    }
    const Rate& rate = rates_.get(call.name(), 0, [&] { return rate_of(call.name()); });
    double each = rate.cycles[call.widest_element_bytes() > 2 ? 1 : 0];
    if (rate.is_high_level) {
        each *= rate.calls;
    } else {
        each = std::max(each, static_cast<double>(call.bank_turns));
        if (sources_conflict(call, chip.bank_row_bytes)) each = std::max(each, chip.two_source_cycles);
    }
    const double streaming = each * static_cast<double>(call.repeats);
    // A reduction needs its second call only to combine several repeats.
    const double calls = rate.is_high_level || call.repeats > 1 ? rate.calls : 1;
    return {calls, calls * chip.vector_start_cycles + streaming, streaming};
}

}  // namespace tilecalc::timing
