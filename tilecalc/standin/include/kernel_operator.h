// tilecalc's stand-in for the Ascend C kernel API, for the vector core.
#pragma once

// Generated from the Target. The other headers depend on its macros.
#include "tilecalc_target.h"

// The API.
#include "tilecalc/kernel/base.h"
#include "tilecalc/kernel/chip.h"
#include "tilecalc/kernel/controls.h"
#include "tilecalc/kernel/copy.h"
#include "tilecalc/kernel/debug.h"
#include "tilecalc/kernel/half_names.h"
#include "tilecalc/kernel/inner.h"
#include "tilecalc/kernel/library.h"
#include "tilecalc/kernel/library/anti_quant.h"
#include "tilecalc/kernel/library/softmax_flash.h"
#include "tilecalc/kernel/library/statistics.h"
#include "tilecalc/kernel/library/top_k.h"
#include "tilecalc/kernel/pipe.h"
#include "tilecalc/kernel/scalar.h"
#include "tilecalc/kernel/sync.h"
#include "tilecalc/kernel/system.h"
#include "tilecalc/kernel/tensor.h"
#include "tilecalc/kernel/tensor_list.h"
#include "tilecalc/kernel/traits.h"
#include "tilecalc/kernel/vector/all.h"

#if __NPU_ARCH__ == 3510
#include "tilecalc/kernel/arch3510/all.h"
#include "tilecalc/kernel/reg/all.h"
#endif
