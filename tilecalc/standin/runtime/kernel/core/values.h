// Whether a run has values, and what stands in where it has none.
#pragma once

#include <cstdint>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// False for a case that is too large to hold. Calls then declare their accesses and skip the arithmetic.
bool holds_values();

// What memory holds before it is written. It differs between the two runs of a case, which shows who depends on it.
void fill_with_junk(uint8_t* bytes, int64_t count);

// A value for a scalar that the run does not have. It differs between the two runs too, and is counted.
void make_up_value(void* value, int64_t bytes, DType dtype);
// Likewise for a count, such as of the elements that a mask selects.
int64_t make_up_count(int64_t most);
int64_t made_up_values();

void start_values();

}  // namespace tilecalc
