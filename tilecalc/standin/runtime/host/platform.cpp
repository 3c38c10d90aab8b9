// Answers questions about the chip from the values in the request.
#include "case.h"
#include "tilecalc/host/platform_util.h"
#include "tilecalc/host/tiling_util.h"

using tilecalc::host::platform_number;

namespace {

std::string platform_text(const std::string& section, const std::string& key) {
    std::string value;
    fe::PlatFormInfos().GetPlatformRes(section, key, value);
    return value;
}

uint32_t small_number(const char* section, const char* key) {
    return static_cast<uint32_t>(platform_number(section, key));
}

uint64_t memory_bytes(size_t memory) {
    // In the order of CoreMemType.
    static constexpr std::array<std::pair<const char*, const char*>, 9> keys = {{{"AICoreSpec", "l0_a_size"},
                                                                                 {"AICoreSpec", "l0_b_size"},
                                                                                 {"AICoreSpec", "l0_c_size"},
                                                                                 {"AICoreSpec", "l1_size"},
                                                                                 {"SoCInfo", "l2_size"},
                                                                                 {"AICoreSpec", "ub_size"},
                                                                                 {"SoCInfo", "memory_size"},
                                                                                 {"AICoreSpec", "fb0_size"},
                                                                                 {"AICoreSpec", "bt_size"}}};
    return memory < keys.size() ? platform_number(keys[memory].first, keys[memory].second) : 0;
}

}  // namespace

namespace tilecalc::host {

uint64_t platform_number(const std::string& section, const std::string& key) {
    return std::strtoull(platform_text(section, key).c_str(), nullptr, 10);
}

uint32_t usable_ub_bytes() { return small_number("AICoreSpec", "ub_size") - small_number("Library", "reserved_bytes"); }

}  // namespace tilecalc::host

bool Ops::Base::IsRegbaseSocVersion(const gert::ExtendedKernelContext* /*context*/) {
    return platform_number("Library", "has_vector_registers") != 0;
}

namespace fe {

uint32_t PlatFormInfos::GetCoreNum() const { return cores_ != 0 ? cores_ : GetCoreNumByType("VectorCore"); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
    return small_number("SoCInfo",
                        type == "VectorCore" || type == "MIX_VECTOR_CORE" ? "vector_core_cnt" : "ai_core_cnt");
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
    bytes = memory_bytes(static_cast<size_t>(memory));
}

void PlatFormInfos::GetLocalMemBw(LocalMemType memory, uint64_t& bytes_per_cycle) const {
    const char* key = memory == LocalMemType::L2 ? "l2_rate" : memory == LocalMemType::HBM ? "ddr_rate" : "";
    bytes_per_cycle = platform_number("AICoreMemoryRates", key);
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, std::map<std::string, std::string>& values) const {
    const auto& platform = tilecalc::host::this_case().request.platform;
    const auto found = platform.find(section);
    if (found != platform.end()) {
        values = found->second;
    }
    return found != platform.end();
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
    std::map<std::string, std::string> values;
    const bool known = GetPlatformRes(section, values) && values.count(key) > 0;
    if (known) {
        value = values[key];
    }
    return known;
}

PlatformInfo::PlatformInfo()
    : str_info{platform_text("version", "AIC_version"), platform_text("version", "CCEC_AIC_version"),
               platform_text("version", "Short_SoC_version")},
      soc_info{small_number("SoCInfo", "ai_core_cnt"), small_number("SoCInfo", "vector_core_cnt"),
               platform_number("SoCInfo", "l2_size")},
      ai_core_spec{platform_number("AICoreSpec", "ub_size"),   platform_number("AICoreSpec", "l1_size"),
                   platform_number("AICoreSpec", "l0_a_size"), platform_number("AICoreSpec", "l0_b_size"),
                   platform_number("AICoreSpec", "l0_c_size"), platform_number("AICoreSpec", "ubblock_size")} {}

OptionalInfo::OptionalInfo()
    : soc_version(platform_text("version", "SoC_version")),
      core_type("AiCore"),
      ai_core_num(small_number("SoCInfo", "ai_core_cnt")) {}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager manager;
    return manager;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNum() const { return platform_->GetCoreNum(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return small_number("SoCInfo", "cube_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return small_number("SoCInfo", "vector_core_cnt"); }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return small_number("Library", "system_workspace_bytes"); }
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
    return small_number("Library", "group_workspace_bytes");
}
uint32_t PlatformAscendC::GetVecRegLen() const { return small_number("Library", "vector_bytes"); }
SocVersion PlatformAscendC::GetSocVersion() const {
    return static_cast<SocVersion>(small_number("Library", "soc_version"));
}
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(small_number("version", "NpuArch")); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || cube_cores > vector_cores) {
        return slices;
    }
    const uint32_t slices_per_block = vector_cores / cube_cores;
    return (slices + slices_per_block - 1) / slices_per_block;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
    bytes = memory_bytes(static_cast<size_t>(memory));
    if (memory == CoreMemType::UB || memory == CoreMemType::L1) {
        bytes -= platform_number("Library", "reserved_bytes") + (memory == CoreMemType::UB ? reserved_bytes_ : 0);
    }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const {
    platform_->GetLocalMemBw(static_cast<fe::LocalMemType>(memory), bytes_per_cycle);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*soc*/) {
    static PlatformAscendC platform(gert::TilingContext().GetPlatformInfo());
    return &platform;
}

}  // namespace platform_ascendc
