// SIMT code of arch 3510. Only a kernel that mentions it is given this header.
#pragma once

#include "kernel_operator.h"
#include "tilecalc/kernel/simt/atomics.h"
#include "tilecalc/kernel/simt/c_api.h"
#include "tilecalc/kernel/simt/c_registers.h"
#include "tilecalc/kernel/simt/casts.h"
#include "tilecalc/kernel/simt/constants.h"
#include "tilecalc/kernel/simt/conversions.h"
#include "tilecalc/kernel/simt/halves.h"
#include "tilecalc/kernel/simt/integers.h"
#include "tilecalc/kernel/simt/launch.h"
#include "tilecalc/kernel/simt/maths.h"
#include "tilecalc/kernel/simt/memory.h"
#include "tilecalc/kernel/simt/older_names.h"
#include "tilecalc/kernel/simt/vectors.h"
#include "tilecalc/kernel/simt/warps.h"
