// Loads and stores at any address. They go through a register that holds one block.
#pragma once

#include "tilecalc/kernel/reg/transfers.h"

namespace tilecalc::reg {

struct Unaligned {
    // For loads: the block that it holds, or -1.
    Address block = -1;
    // For stores: the number under which the runtime keeps its bytes, or 0.
    uint32_t kept = 0;
};

void prepare_load(Unaligned& held, Address address, Site site) noexcept;
// Without `held` these two are complete in themselves.
void load_unaligned(Type type, Register* dst, Unaligned* held, Address address, int64_t stride, Site site) noexcept;
void store_unaligned(Type type, const Register* src, Unaligned* held, Address address, int64_t bytes,
                     Site site) noexcept;
void store_squeezed(bool advances, const Register& src, Unaligned& held, Address base, Site site) noexcept;
void store_mask_unaligned(int width, const Mask& src, Unaligned& held, Address address, Site site) noexcept;
void finish_store(Unaligned& held, Site site) noexcept;

}  // namespace tilecalc::reg

#define TILECALC_REG_UNALIGNED(Pre, Load, Store, Post)                                                                 \
    template <typename T>                                                                                              \
    TILECALC_REG void Pre(UnalignReg& ureg, T* srcAddr, AddrReg areg = {}, TILECALC_SITE) {                            \
        tilecalc::reg::prepare_load(ureg, TILECALC_AT(srcAddr, areg.offset), site);                                    \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U>                                                                    \
    TILECALC_REG void Load(U& dstReg, UnalignReg& ureg, T* srcAddr, TILECALC_SITE) {                                   \
        tilecalc::reg::load_unaligned(tilecalc::reg::kTypeOf<U>, dstReg.reg, &ureg, TILECALC_AT(srcAddr),              \
                                      sizeof(dstReg.reg[0].bytes) * U::REG_NUM, site);                                 \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>              \
    TILECALC_REG void Load(U& dstReg, UnalignReg& ureg, T*& srcAddr, uint32_t postUpdateStride, TILECALC_SITE) {       \
        const int64_t bytes = static_cast<int32_t>(postUpdateStride * sizeof(T));                                      \
        tilecalc::reg::require_update<postMode>(site);                                                                 \
        tilecalc::reg::load_unaligned(tilecalc::reg::kTypeOf<U>, dstReg.reg, &ureg, TILECALC_AT(srcAddr), bytes,       \
                                      site);                                                                           \
        tilecalc::reg::move_by(srcAddr, bytes);                                                                        \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U>                                                                    \
    TILECALC_REG void Load(U& dstReg, UnalignReg& ureg, T* srcAddr, AddrReg areg, uint32_t, TILECALC_SITE) {           \
        tilecalc::reg::load_unaligned(tilecalc::reg::kTypeOf<U>, dstReg.reg, &ureg, TILECALC_AT(srcAddr, areg.offset), \
                                      areg.stride, site);                                                              \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,              \
              TILECALC_IS_REGISTER(U)>                                                                                 \
    TILECALC_REG void Store(T*& dstAddr, const U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride,                 \
                            TILECALC_SITE) {                                                                           \
        const int64_t bytes = static_cast<int32_t>(postUpdateStride * sizeof(T));                                      \
        tilecalc::reg::require_update<postMode>(site);                                                                 \
        tilecalc::reg::store_unaligned(tilecalc::reg::kTypeOf<U>, srcReg.reg, &ureg, TILECALC_AT(dstAddr), bytes,      \
                                       site);                                                                          \
        tilecalc::reg::move_by(dstAddr, bytes);                                                                        \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,              \
              TILECALC_IS_REGISTER(U)>                                                                                 \
    TILECALC_REG void Store(T* dstAddr, const U& srcReg, UnalignReg& ureg, AddrReg areg, TILECALC_SITE) {              \
        tilecalc::reg::store_unaligned(tilecalc::reg::kTypeOf<U>, srcReg.reg, &ureg,                                   \
                                       TILECALC_AT(dstAddr, areg.offset), areg.stride, site);                          \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,              \
              TILECALC_IS_REGISTER(U)>                                                                                 \
    TILECALC_REG void Store(T* dstAddr, const U& srcReg, UnalignReg& ureg, TILECALC_SITE) {                            \
        tilecalc::reg::store_squeezed(postMode == PostLiteral::POST_MODE_UPDATE, srcReg.reg[0], ureg,                  \
                                      TILECALC_AT(dstAddr), site);                                                     \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    TILECALC_REG void Store(T*& dstAddr, const MaskReg& mask, UnalignReg& ureg, TILECALC_SITE) {                       \
        tilecalc::reg::store_mask_unaligned(sizeof(T), mask, ureg, TILECALC_AT(dstAddr), site);                        \
        tilecalc::reg::move_by(dstAddr, sizeof(mask.words) / sizeof(T));                                               \
    }                                                                                                                  \
    template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                                        \
    TILECALC_REG void Post(T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride, TILECALC_SITE) {                   \
        tilecalc::reg::finish_store(ureg, site);                                                                       \
        if constexpr (postMode == PostLiteral::POST_MODE_UPDATE)                                                       \
            tilecalc::reg::move_by(dstAddr, postUpdateStride* int64_t{sizeof(T)});                                     \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    TILECALC_REG void Post(T*, UnalignReg& ureg, TILECALC_SITE) {                                                      \
        tilecalc::reg::finish_store(ureg, site);                                                                       \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    TILECALC_REG void Post(T*, UnalignReg& ureg, AddrReg, TILECALC_SITE) {                                             \
        tilecalc::reg::finish_store(ureg, site);                                                                       \
    }

namespace AscendC::Reg {

using UnalignReg = tilecalc::reg::Unaligned;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

TILECALC_REG_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
TILECALC_REG_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)

template <typename T = DefaultType, typename U, TILECALC_IS_REGISTER(U)>
TILECALC_REG void Load(U& dstReg, T* srcAddr, TILECALC_SITE) {
    tilecalc::reg::load_unaligned(tilecalc::reg::kTypeOf<U>, dstReg.reg, nullptr, TILECALC_AT(srcAddr), 0, site);
}

template <typename T = DefaultType, typename U, TILECALC_IS_REGISTER(U)>
TILECALC_REG void Store(T* dstAddr, const U& srcReg,
                        uint32_t count = tilecalc::reg::kRegisterBytes * U::REG_NUM / sizeof(T), TILECALC_SITE) {
    tilecalc::reg::store_unaligned(tilecalc::reg::kTypeOf<U>, srcReg.reg, nullptr, TILECALC_AT(dstAddr),
                                   count * static_cast<int64_t>(sizeof(T)), site);
}

}  // namespace AscendC::Reg
