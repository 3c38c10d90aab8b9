// The open repositories' short ways to ask about the chip.
#pragma once

#include "tilecalc/host/log.h"

namespace tilecalc::host {
// A value of the platform's description, by its section and key as in a platform file.
uint64_t platform_number(const std::string& section, const std::string& key);
uint32_t usable_ub_bytes();
}  // namespace tilecalc::host

#define TILECALC_PLATFORM_QUERY(name, answer)                 \
    template <typename Context>                               \
    uint32_t name(const Context* /*context*/) {               \
        return static_cast<uint32_t>(tilecalc::host::answer); \
    }

namespace Ops::Base {

TILECALC_PLATFORM_QUERY(GetAivCoreNum, platform_number("SoCInfo", "vector_core_cnt"))
TILECALC_PLATFORM_QUERY(GetAicCoreNum, platform_number("SoCInfo", "cube_core_cnt"))
TILECALC_PLATFORM_QUERY(GetUbSize, usable_ub_bytes())
TILECALC_PLATFORM_QUERY(GetUbBlockSize, platform_number("AICoreSpec", "ubblock_size"))
TILECALC_PLATFORM_QUERY(GetVRegSize, platform_number("Library", "vector_bytes"))
TILECALC_PLATFORM_QUERY(GetCacheLineSize, platform_number("Library", "cache_line_bytes"))
TILECALC_PLATFORM_QUERY(GetSectorCacheLineSize, platform_number("Library", "cache_line_bytes") / 2)
TILECALC_PLATFORM_QUERY(GetWorkspaceSize, platform_number("Library", "system_workspace_bytes"))
TILECALC_PLATFORM_QUERY(GetSimtMaxThreadNum, platform_number("Library", "simt_threads"))
TILECALC_PLATFORM_QUERY(GetSimtMaxDCacheSize, platform_number("Library", "simt_cache_bytes"))
TILECALC_PLATFORM_QUERY(GetNddmaDcacheSize, platform_number("Library", "nddma_cache_bytes"))

}  // namespace Ops::Base
