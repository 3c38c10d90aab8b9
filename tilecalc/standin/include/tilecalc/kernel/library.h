// The high-level vector calls.
#pragma once

#include "tilecalc/kernel/library/activations.h"
#include "tilecalc/kernel/library/filters.h"
#include "tilecalc/kernel/library/maths.h"
#include "tilecalc/kernel/library/norms.h"
#include "tilecalc/kernel/library/quantisation.h"
#include "tilecalc/kernel/library/reductions.h"
#include "tilecalc/kernel/library/shapes.h"
#include "tilecalc/kernel/library/softmax.h"
#include "tilecalc/kernel/library/sort.h"
