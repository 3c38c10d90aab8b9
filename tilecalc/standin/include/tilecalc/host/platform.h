// The chip, as a host asks about it. Every value comes with the request.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3103 = 3103,
    DAV_3113 = 3113,
    DAV_3505 = 3505,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const;
    void SetCoreNumByCoreType(const std::string& type) { cores_ = GetCoreNumByType(type); }
    void SetCoreNum(uint32_t cores) { cores_ = cores; }
    void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const;
    void GetLocalMemBw(LocalMemType memory, uint64_t& bytes_per_cycle) const;
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformRes(const std::string& section, std::map<std::string, std::string>& values) const;
    template <typename... Arguments>
    bool GetPlatformResWithLock(Arguments&&... arguments) const {
        return GetPlatformRes(arguments...);
    }

private:
    uint32_t cores_ = 0;
};

struct PlatformInfo {
    PlatformInfo();
    struct {
        std::string aic_version, ccec_aic_version, short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt, vector_core_cnt;
        uint64_t l2_size;
    } soc_info{};
    struct {
        uint64_t ub_size, l1_size, l0_a_size, l0_b_size, l0_c_size, ubblock_size;
    } ai_core_spec{};
};

struct OptionalInfo {
    OptionalInfo();
    std::string soc_version, core_type;
    uint32_t ai_core_num = 0;
};

struct OptionalInfos {
    std::string GetSocVersion() const { return OptionalInfo().soc_version; }
};

// There is one chip, so each of its descriptions is complete from the start.
class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    static PlatformInfoManager& GeInstance() { return Instance(); }
    uint32_t InitializePlatformInfo() { return 0; }
    template <typename Info, typename Optional>
    uint32_t GetPlatformInfoWithOutSocVersion(Info& info, Optional& optional) {
        info = Info();
        optional = Optional();
        return 0;
    }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
// clang-format off
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, AS31XM1, ASCEND031, ASCEND035, ASCEND310,
    ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, SD3403,
    KIRINX90, KIRIN9030, MC32DM11A, ASCEND350,
    ASCEND910_95 = ASCEND950, MC62CM12A = MC62, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    // Only Atlas inference chips have vector cores beside their AI cores.
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        return CalcTschNumBlocks(slices, cube_cores, vector_cores);
    }
    uint32_t GetLibApiWorkSpaceSize() const;
    uint32_t GetResCubeGroupWorkSpaceSize() const;
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }
    uint32_t GetVecRegLen() const;
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
    void GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const;
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192U << static_cast<uint32_t>(size); }
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;

private:
    fe::PlatFormInfos* platform_;
    uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc

#define ASCENDC_ASSERT(condition, action) \
    do {                                  \
        if (!(condition)) {               \
            action;                       \
            std::abort();                 \
        }                                 \
    } while (0)
