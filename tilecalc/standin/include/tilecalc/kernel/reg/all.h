// Register-level code: the namespace AscendC::Reg of arch 3510.
#pragma once

#include "tilecalc/kernel/reg/arithmetic.h"
#include "tilecalc/kernel/reg/builtins.h"
#include "tilecalc/kernel/reg/masks.h"
#include "tilecalc/kernel/reg/rearrange.h"
#include "tilecalc/kernel/reg/registers.h"
#include "tilecalc/kernel/reg/transfers.h"
#include "tilecalc/kernel/reg/unaligned.h"
