// What a kernel can ask about its launch and its core.
#pragma once

#include "tilecalc/kernel/tensor.h"

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX
};

namespace tilecalc {

uint64_t tiling_key();
void declare_kernel_type(KernelMetaType type, bool is_default, Site site);
// KERNEL_TYPE_MAX if the kernel declares none.
KernelMetaType kernel_type();
uint8_t* system_workspace();
void set_system_workspace(uint8_t* workspace);
uint8_t* user_workspace(uint8_t* workspace);
int64_t usable_ub_bytes();
int64_t next_cycle();

}  // namespace tilecalc

// Variables that the vendor's compiler builds in.
extern int64_t block_idx;
extern int64_t block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }

// Kernels may leave out the semicolon.
#define KERNEL_TASK_TYPE_DEFAULT(type) ::tilecalc::declare_kernel_type(type, true, ::tilecalc::Site::here());
#define KERNEL_TASK_TYPE(key, type)                                               \
    (::tilecalc::tiling_key() == static_cast<uint64_t>(key)                       \
         ? ::tilecalc::declare_kernel_type(type, false, ::tilecalc::Site::here()) \
         : void());

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)

inline uint8_t* GetSysWorkSpacePtr() { return tilecalc::system_workspace(); }

namespace AscendC {

using ::GetSysWorkSpacePtr;

inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
inline int64_t GetTaskRation() { return 1; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
inline uint32_t GetRuntimeUBSize() { return static_cast<uint32_t>(tilecalc::usable_ub_bytes()); }
// It only grows, and is no time.
inline int64_t GetSystemCycle() { return tilecalc::next_cycle(); }

inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return tilecalc::user_workspace(workspace); }
inline void SetSysWorkspace(uint8_t* workspace) { tilecalc::set_system_workspace(workspace); }
inline void SetSysWorkSpace(uint8_t* workspace) { SetSysWorkspace(workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }

// Hints, which change no result.
inline void ICachePreLoad(int64_t) {}
#define PRELOAD(length) AscendC::ICachePreLoad(length)
inline int64_t GetICachePreloadStatus() { return 0; }
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
inline void Barrier() {}
template <int count = 1>
void Nop() {}
template <typename T>
void OOMCheckAddrRange(T*, uint64_t) {}

}  // namespace AscendC

namespace PlatformSocInfo {

// As a template, it gives way to a repository that defines it.
template <typename = void>
constexpr bool IsDataCopyPadSupport() {
    return true;
}

}  // namespace PlatformSocInfo
