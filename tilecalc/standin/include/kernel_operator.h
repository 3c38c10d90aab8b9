// tilecalc's stand-in for the Ascend C kernel API, for the vector core.
#pragma once

#include "tilecalc/kernel/base.h"
#include "tilecalc/kernel/chip.h"
#include "tilecalc/kernel/copy.h"
#include "tilecalc/kernel/debug.h"
#include "tilecalc/kernel/half.h"
#include "tilecalc/kernel/library.h"
#include "tilecalc/kernel/pipe.h"
#include "tilecalc/kernel/scalar.h"
#include "tilecalc/kernel/sync.h"
#include "tilecalc/kernel/system.h"
#include "tilecalc/kernel/tensor.h"
#include "tilecalc/kernel/tensor_list.h"
#include "tilecalc/kernel/traits.h"
#include "tilecalc/kernel/vector/all.h"
