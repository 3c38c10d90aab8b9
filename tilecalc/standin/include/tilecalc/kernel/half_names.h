// The device's names for its floats. A host does not get them: the DAG templates give it others.
#pragma once

#include "tilecalc/kernel/half.h"

using half = tilecalc::Half;
using bfloat16_t = tilecalc::BFloat16;
// The vendor's compiler has this name for it. Where ours has the name too, it is another type.
#define __bf16 bfloat16_t
using float16_t = tilecalc::Half;
using float32_t = float;
