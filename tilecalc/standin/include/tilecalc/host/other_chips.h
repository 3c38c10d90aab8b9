// A host that serves several chips names these types of the DAG templates, also where the modelled one does not use
// them.
#pragma once

#include "tilecalc/host/math_util.h"
#include "tilecalc/host/platform_util.h"
#include "tilecalc/host/tiling_util.h"

namespace Ops::Base {

struct EleBaseTilingData;
using EleBaseTilingDataV2 = EleBaseTilingData;

struct ElewiseCompileInfo {
    bool isAscendC = false;
    uint64_t coreNum = 0, ubSize = 0;
};

struct BroadcastCompileInfo : ElewiseCompileInfo {};

struct ReduceOpCompileInfo {
    uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};

}  // namespace Ops::Base
