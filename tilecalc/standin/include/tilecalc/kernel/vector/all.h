// The basic vector calls.
#pragma once

#include "tilecalc/kernel/vector/arithmetic.h"
#include "tilecalc/kernel/vector/cast.h"
#include "tilecalc/kernel/vector/fill.h"
#include "tilecalc/kernel/vector/gather.h"
#include "tilecalc/kernel/vector/reduce.h"
#include "tilecalc/kernel/vector/select.h"
#include "tilecalc/kernel/vector/sort.h"
#include "tilecalc/kernel/vector/transpose.h"
#include "tilecalc/kernel/vector/utilities.h"
