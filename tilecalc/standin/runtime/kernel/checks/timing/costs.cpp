#include "kernel/checks/timing/costs.h"

#include <algorithm>

#include "kernel/core/rules.h"

namespace tilecalc::timing {
namespace {

const protocol::ChipTiming& chip_figures() { return request().timing->chip; }

// The share of the bursts that start off a multiple of `unit`, which is a power of two.
double unaligned_part(const Span& span, int64_t unit) {
    const int64_t steps = (span.count > 1 ? span.stride : 0) | unit;
    const int64_t grain = steps & -steps;
    return (span.offset & (grain - 1)) != 0 ? 1 : 1 - static_cast<double>(grain) / static_cast<double>(unit);
}

bool has_two_sources(const Instruction& call) {
    const Access* first = nullptr;
    for (const Access& access : call.accesses()) {
        if (access.writes) continue;
        if (first != nullptr && first->span.offset != access.span.offset) return true;
        first = &access;
    }
    return false;
}

}  // namespace

Costs::Costs()
    : copy_call_cycles(chip_figures().copy_call_cycles),
      vector_call_cycles(chip_figures().vector_call_cycles),
      queue_cycles(chip_figures().queue_cycles),
      handover_cycles(chip_figures().handover_cycles),
      scalar_read_cycles(chip_figures().scalar_read_cycles),
      scalar_write_cycles(scalar_read_cycles * chip_figures().scalar_write_share),
      cache_latency(chip_figures().cache_latency_cycles),
      memory_latency(chip_figures().memory_latency_cycles),
      reuse_bytes(request().timing->reuse_bytes),
      load_bytes_per_cycle_(chip_figures().load_bytes_per_cycle),
      store_bytes_per_cycle_(chip_figures().store_bytes_per_cycle),
      burst_cycles_(chip_figures().burst_cycles),
      vector_start_cycles_(chip_figures().vector_start_cycles),
      two_source_cycles_(chip_figures().two_source_cycles),
      high_level_cycles_(chip_figures().high_level_cycles),
      unaligned_share_(chip_figures().unaligned_share),
      alignment_bytes_(chip_figures().alignment_bytes),
      miss_shares_(request().timing->miss_shares) {}

CopyCost Costs::copy(const Access& global, int64_t bursts) const {
    const Span& span = global.span;
    int64_t unit = alignment_bytes_;
    while (unit > 1 && unit / 2 >= span.bytes) unit /= 2;
    const auto runs = static_cast<double>(span.count);
    const auto length = static_cast<double>(span.bytes);
    const double extra_bytes =
        runs * unaligned_part(span, unit) * std::min(length * unaligned_share_, static_cast<double>(alignment_bytes_));
    const double rate = global.writes ? store_bytes_per_cycle_ : load_bytes_per_cycle_;
    const double plain = runs * length / rate;
    const double streamed = plain + extra_bytes / rate;
    const double cycles = std::max(streamed, static_cast<double>(bursts) * burst_cycles_);
    return {cycles, bursts > 1 ? cycles - streamed : 0, streamed - plain, runs * length, extra_bytes};
}

Costs::Rate Costs::rate_of(const char* name) const {
    if (const auto listed = chip_figures().vector.find(name); listed != chip_figures().vector.end()) {
        const protocol::VectorRate& given = listed->second;
        return {static_cast<double>(given.calls), {given.narrow_cycles, given.wide_cycles}};
    }
    if (rule(name).has("passes")) {
        return {static_cast<double>(rule(name).number("passes")), {high_level_cycles_, high_level_cycles_}, true};
    }
    return {};
}

VectorCost Costs::vector(const Instruction& call) {
    const Rate& rate = rates_.get(call.name(), 0, [&] { return rate_of(call.name()); });
    double each = rate.cycles[call.widest_element_bytes() > 2 ? 1 : 0];
    if (rate.is_high_level) {
        each *= rate.calls;
    } else if (has_two_sources(call)) {
        each = std::max(each, two_source_cycles_);
    }
    const double streaming = each * static_cast<double>(call.repeats);
    // A reduction needs its second call only to combine several repeats.
    const double calls = rate.is_high_level || call.repeats > 1 ? rate.calls : 1;
    return {calls, calls * vector_start_cycles_ + streaming, streaming};
}

}  // namespace tilecalc::timing
