#pragma once

#include <cstdint>

// The attribute `form` names one of these. See tests/operators/table.py.
// clang-format off
#define TWINS_FORMS(F) \
    F(right) F(whole_last_share) F(zero_tail) F(narrow_scratch) F(bytes_as_elements) F(rows) F(padded_rows) \
    F(wrap_16) F(wrap_32) F(no_core_offset) F(no_step_offset) F(eight_cores) F(eight_cores_no_core_offset) \
    F(tanh) F(tanh_without_room) F(short_sum) F(scalar) F(junk_scalar) F(slice) F(odd_slice) F(never_freed) \
    F(byte_add) F(host_divides) F(host_refuses) F(wild_pointer) F(endless) F(slow) F(flagged) F(unordered) \
    F(never_set) F(spare_buffer) F(spare_buffer_used) F(shifted_overlap) F(reciprocal) F(rounded_up) F(rounded_down) \
    F(all_cores) F(empty_buffer) F(many_bursts) F(many_buffers) F(no_cores) F(prints) F(branches) F(fails_on_probes) \
    F(index_from_data) \
    F(reads_past) F(uses_what_is_past) F(slow_far_loads) F(asserts_values) F(asserts_count) F(known_scalars) \
    F(input_wrap_32) F(writes_input) F(unset_member) F(junk_minimum) F(padded_sum) F(padded_maximum) \
    F(slot_as_offset) F(narrow_wrap_31)
// clang-format on

#define TWINS_ENUMERATOR(name) name,
enum class Form : int32_t { TWINS_FORMS(TWINS_ENUMERATOR) };

struct TwinsTiling {
    int64_t length;
    int64_t share;
    uint32_t tile;
    int32_t form;
};

constexpr uint32_t LONGEST_TILE = 4096;
