// The basic vector calls.
#pragma once

#include "tilecalc/kernel/vector/arithmetic.h"
#include "tilecalc/kernel/vector/cast.h"
#include "tilecalc/kernel/vector/fill.h"
#include "tilecalc/kernel/vector/select.h"
