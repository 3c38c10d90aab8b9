// Register-level code: the namespace AscendC::Reg of arch 3510.
#pragma once

#include "tilecalc/kernel/reg/arithmetic.h"
#include "tilecalc/kernel/reg/builtins.h"
#include "tilecalc/kernel/reg/masks.h"
#include "tilecalc/kernel/reg/rearrange.h"
#include "tilecalc/kernel/reg/registers.h"
#include "tilecalc/kernel/reg/transfers.h"
#include "tilecalc/kernel/reg/unaligned.h"

namespace AscendC {

// Kernels call these with template arguments and no namespace. Before C++20, g++ must know such a name to be a
// template.
using Reg::DataCopyGather, Reg::DataCopyScatter, Reg::DataCopyUnAlign, Reg::DataCopyUnAlignPost,
    Reg::DataCopyUnAlignPre;
using Reg::Histograms, Reg::Move, Reg::MulDstAdd, Reg::Pack, Reg::ReduceDataBlock, Reg::Squeeze, Reg::UnPack;
using Reg::LoadAlign, Reg::LoadUnAlign, Reg::LoadUnAlignPre, Reg::StoreAlign, Reg::StoreUnAlign, Reg::StoreUnAlignPost;
using Reg::ShiftLefts, Reg::ShiftRights;

}  // namespace AscendC
