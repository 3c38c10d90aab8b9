// Loads and stores at aligned addresses, gathers and scatters, and the barrier between them.
#pragma once

#include "tilecalc/kernel/reg/registers.h"

namespace AscendC::Reg {

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
enum class MaskDist : uint8_t { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = DIST_US };
enum class MemType : uint8_t { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

enum class LoadDist : uint8_t {
    DIST_NORM,
    DIST_BRC_B8,
    DIST_BRC_B16,
    DIST_BRC_B32,
    DIST_US_B8,
    DIST_US_B16,
    DIST_DS_B8,
    DIST_DS_B16,
    DIST_UNPACK_B8,
    DIST_UNPACK_B16,
    DIST_UNPACK_B32,
    DIST_UNPACK4_B8,
    DIST_BLK,
    DIST_E2B_B16,
    DIST_E2B_B32,
    DIST_DINTLV_B8,
    DIST_DINTLV_B16,
    DIST_DINTLV_B32
};

enum class StoreDist : uint8_t {
    DIST_NORM,
    DIST_NORM_B8,
    DIST_NORM_B16,
    DIST_NORM_B32,
    DIST_FIRST_ELEMENT_B8,
    DIST_FIRST_ELEMENT_B16,
    DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16,
    DIST_PACK_B32,
    DIST_PACK_B64,
    DIST_PACK4_B32,
    DIST_INTLV_B8,
    DIST_INTLV_B16,
    DIST_INTLV_B32
};

// In bytes.
struct AddrReg {
    uint32_t offset;
    // Of the innermost loop.
    uint32_t stride;
};

}  // namespace AscendC::Reg

namespace tilecalc::reg {

// As on the device, only the low 32 bits of a pointer count.
using Address = int32_t;

TILECALC_REG Address address_of(const volatile void* pointer, uint32_t offset = 0) {
    return static_cast<Address>(reinterpret_cast<uintptr_t>(pointer) + offset);
}

template <typename T>
TILECALC_REG void move_by(T*& pointer, int64_t bytes) {
    borrow(static_cast<void*>(&pointer), sizeof(pointer));
    pointer = reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + bytes);
}

// `second` is for the modes that have two registers.
void load(AscendC::Reg::LoadDist mode, Type type, Register* first, Register* second, Address address,
          Site site) noexcept;
void store(AscendC::Reg::StoreDist mode, Type type, const Register* first, const Register* second, Address address,
           const Mask& mask, Site site) noexcept;
void load_blocks(Type type, Register& dst, Address address, uint32_t stride, const Mask& mask, Site site) noexcept;
void store_blocks(Type type, const Register& src, Address address, uint32_t stride, const Mask& mask,
                  Site site) noexcept;
void load_mask(AscendC::Reg::MaskDist mode, Mask& dst, Address address, Site site) noexcept;
void store_mask(AscendC::Reg::MaskDist mode, const Mask& src, Address address, Site site) noexcept;

void gather(Type type, int source_bytes, Type index_type, Register* dst, Address base, const Register* index,
            const Mask& mask, Site site) noexcept;
void gather_blocks(Type type, Register& dst, Address base, const Register& index, const Mask& mask, Site site) noexcept;
void scatter(Type type, Type index_type, const Register* src, Address base, const Register* index, const Mask& mask,
             Site site) noexcept;

void barrier(AscendC::Reg::MemType from, AscendC::Reg::MemType to, Site site) noexcept;

}  // namespace tilecalc::reg

#define TILECALC_AT tilecalc::reg::address_of

#define TILECALC_REG_LOADS(Name)                                                                                       \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U, TILECALC_IS_REGISTER(U)>      \
    TILECALC_REG void Name(U& dstReg, T* srcAddr, AddrReg offset = {}, TILECALC_SITE) {                                \
        tilecalc::reg::load(dist, tilecalc::reg::kTypeOf<U>, dstReg.reg, nullptr, TILECALC_AT(srcAddr, offset.offset), \
                            site);                                                                                     \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, typename U,         \
              TILECALC_IS_REGISTER(U)>                                                                                 \
    TILECALC_REG void Name(U& dstReg, T*& srcAddr, int32_t postUpdateStride, TILECALC_SITE) {                          \
        tilecalc::reg::require_update<postMode>(site);                                                                 \
        tilecalc::reg::load(dist, tilecalc::reg::kTypeOf<U>, dstReg.reg, nullptr, TILECALC_AT(srcAddr), site);         \
        tilecalc::reg::move_by(srcAddr, postUpdateStride* int64_t{sizeof(T)});                                         \
    }                                                                                                                  \
    template <typename T = DefaultType, LoadDist dist, typename U, TILECALC_IS_REGISTER(U)>                            \
    TILECALC_REG void Name(U& dstReg0, U& dstReg1, T* srcAddr, AddrReg offset = {}, TILECALC_SITE) {                   \
        tilecalc::reg::load(dist, tilecalc::reg::kTypeOf<U>, dstReg0.reg, dstReg1.reg,                                 \
                            TILECALC_AT(srcAddr, offset.offset), site);                                                \
    }                                                                                                                  \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U, TILECALC_IS_REGISTER(U)>      \
    TILECALC_REG void Name(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride, TILECALC_SITE) {             \
        tilecalc::reg::require_update<postMode>(site);                                                                 \
        tilecalc::reg::load(dist, tilecalc::reg::kTypeOf<U>, dstReg0.reg, dstReg1.reg, TILECALC_AT(srcAddr), site);    \
        tilecalc::reg::move_by(srcAddr, postUpdateStride* int64_t{sizeof(T)});                                         \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U, TILECALC_IS_REGISTER(U)>                    \
    TILECALC_REG void Name(U& dstReg, T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask, TILECALC_SITE) {      \
        tilecalc::reg::load_blocks(tilecalc::reg::kTypeOf<U>, dstReg.reg[0], TILECALC_AT(srcAddr), dataBlockStride,    \
                                   mask, site);                                                                        \
    }                                                                                                                  \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U,                       \
              TILECALC_IS_REGISTER(U)>                                                                                 \
    TILECALC_REG void Name(U& dstReg, T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride,                    \
                           const MaskReg& mask, TILECALC_SITE) {                                                       \
        const auto address = tilecalc::reg::next_blocks<postMode>(srcAddr, repeatStride);                              \
        tilecalc::reg::load_blocks(tilecalc::reg::kTypeOf<U>, dstReg.reg[0], address, dataBlockStride, mask, site);    \
    }                                                                                                                  \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                         \
    TILECALC_REG void Name(MaskReg& mask, T* srcAddr, AddrReg offset = {}, TILECALC_SITE) {                            \
        tilecalc::reg::load_mask(dist, mask, TILECALC_AT(srcAddr, offset.offset), site);                               \
    }                                                                                                                  \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                   \
    TILECALC_REG void Name(MaskReg& mask, T*& srcAddr, int32_t offset, TILECALC_SITE) {                                \
        tilecalc::reg::require_update<postMode>(site);                                                                 \
        tilecalc::reg::load_mask(dist, mask, TILECALC_AT(srcAddr), site);                                              \
        tilecalc::reg::move_by(srcAddr, offset);                                                                       \
    }

#define TILECALC_REG_STORES(Name)                                                                                     \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, TILECALC_IS_REGISTER(U)>   \
    TILECALC_REG void Name(T* dstAddr, const U& srcReg, const MaskReg& mask, TILECALC_SITE) {                         \
        tilecalc::reg::store(dist, tilecalc::reg::kTypeOf<U>, srcReg.reg, nullptr, TILECALC_AT(dstAddr), mask, site); \
    }                                                                                                                 \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, TILECALC_IS_REGISTER(U)>   \
    TILECALC_REG void Name(T* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask, TILECALC_SITE) {         \
        tilecalc::reg::store(dist, tilecalc::reg::kTypeOf<U>, srcReg.reg, nullptr,                                    \
                             TILECALC_AT(dstAddr, offset.offset), mask, site);                                        \
    }                                                                                                                 \
    template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, typename U,      \
              TILECALC_IS_REGISTER(U)>                                                                                \
    TILECALC_REG void Name(T*& dstAddr, const U& srcReg, int32_t postUpdateStride, const MaskReg& mask,               \
                           TILECALC_SITE) {                                                                           \
        tilecalc::reg::require_update<postMode>(site);                                                                \
        tilecalc::reg::store(dist, tilecalc::reg::kTypeOf<U>, srcReg.reg, nullptr, TILECALC_AT(dstAddr), mask, site); \
        tilecalc::reg::move_by(dstAddr, postUpdateStride* int64_t{sizeof(T)});                                        \
    }                                                                                                                 \
    template <typename T = DefaultType, StoreDist dist, typename U, TILECALC_IS_REGISTER(U)>                          \
    TILECALC_REG void Name(T* dstAddr, const U& srcReg0, const U& srcReg1, const MaskReg& mask, TILECALC_SITE) {      \
        tilecalc::reg::store(dist, tilecalc::reg::kTypeOf<U>, srcReg0.reg, srcReg1.reg, TILECALC_AT(dstAddr), mask,   \
                             site);                                                                                   \
    }                                                                                                                 \
    template <typename T = DefaultType, StoreDist dist, typename U, TILECALC_IS_REGISTER(U)>                          \
    TILECALC_REG void Name(T* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset, const MaskReg& mask,       \
                           TILECALC_SITE) {                                                                           \
        tilecalc::reg::store(dist, tilecalc::reg::kTypeOf<U>, srcReg0.reg, srcReg1.reg,                               \
                             TILECALC_AT(dstAddr, offset.offset), mask, site);                                        \
    }                                                                                                                 \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U, TILECALC_IS_REGISTER(U)>                   \
    TILECALC_REG void Name(T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask,                \
                           TILECALC_SITE) {                                                                           \
        tilecalc::reg::store_blocks(tilecalc::reg::kTypeOf<U>, srcReg.reg[0], TILECALC_AT(dstAddr), dataBlockStride,  \
                                    mask, site);                                                                      \
    }                                                                                                                 \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U,                      \
              TILECALC_IS_REGISTER(U)>                                                                                \
    TILECALC_REG void Name(T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,             \
                           const MaskReg& mask, TILECALC_SITE) {                                                      \
        const auto address = tilecalc::reg::next_blocks<postMode>(dstAddr, repeatStride);                             \
        tilecalc::reg::store_blocks(tilecalc::reg::kTypeOf<U>, srcReg.reg[0], address, dataBlockStride, mask, site);  \
    }                                                                                                                 \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                        \
    TILECALC_REG void Name(T* dstAddr, const MaskReg& mask, AddrReg offset = {}, TILECALC_SITE) {                     \
        tilecalc::reg::store_mask(dist, mask, TILECALC_AT(dstAddr, offset.offset), site);                             \
    }                                                                                                                 \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                  \
    TILECALC_REG void Name(T*& dstAddr, const MaskReg& mask, int32_t offset, TILECALC_SITE) {                         \
        tilecalc::reg::require_update<postMode>(site);                                                                \
        tilecalc::reg::store_mask(dist, mask, TILECALC_AT(dstAddr), site);                                            \
        tilecalc::reg::move_by(dstAddr, offset);                                                                      \
    }

#define TILECALC_REG_SCATTERED(Gather, GatherB, Scatter)                                                            \
    template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4>          \
    TILECALC_REG void Gather(T3& dstReg, T1* baseAddr, const T4& index, const MaskReg& mask, TILECALC_SITE) {       \
        using tilecalc::reg::kTypeOf;                                                                               \
        tilecalc::reg::gather(kTypeOf<T3>, sizeof(T1), kTypeOf<T4>, dstReg.reg, TILECALC_AT(baseAddr), index.reg,   \
                              mask, site);                                                                          \
    }                                                                                                               \
    template <typename T = DefaultType, typename U, typename S>                                                     \
    TILECALC_REG void GatherB(U& dstReg, T* baseAddr, const S& index, const MaskReg& mask, TILECALC_SITE) {         \
        tilecalc::reg::gather_blocks(tilecalc::reg::kTypeOf<U>, dstReg.reg[0], TILECALC_AT(baseAddr), index.reg[0], \
                                     mask, site);                                                                   \
    }                                                                                                               \
    template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>                           \
    TILECALC_REG void Scatter(T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask, TILECALC_SITE) {   \
        using tilecalc::reg::kTypeOf;                                                                               \
        tilecalc::reg::scatter(kTypeOf<S>, kTypeOf<V>, srcReg.reg, TILECALC_AT(baseAddr), index.reg, mask, site);   \
    }

namespace tilecalc::reg {

template <AscendC::Reg::PostLiteral mode>
TILECALC_REG void require_update(Site site) {
    if constexpr (mode != AscendC::Reg::PostLiteral::POST_MODE_UPDATE)
        not_modelled(site, "POST_MODE_NORMAL in a call for which the API reference does not define it");
}

// The stride moves either this access or the pointer.
template <AscendC::Reg::PostLiteral mode, typename T>
TILECALC_REG Address next_blocks(T*& pointer, uint32_t stride) {
    const uint32_t bytes = stride * AscendC::ONE_BLK_SIZE;
    if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return address_of(pointer, bytes);
    const Address address = address_of(pointer);
    move_by(pointer, static_cast<int32_t>(bytes));
    return address;
}

}  // namespace tilecalc::reg

namespace AscendC::Reg {

template <typename T, typename... Inner>
TILECALC_REG AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, Inner... inner) {
    AddrReg sum = {0, static_cast<uint32_t>(stride0 * sizeof(T))};
    const uint32_t offset = index0 * sum.stride;
    if constexpr (sizeof...(Inner) > 0) sum = CreateAddrReg<T>(inner...);
    return {sum.offset + offset, sum.stride};
}

TILECALC_REG_LOADS(LoadAlign)
TILECALC_REG_LOADS(DataCopy)
TILECALC_REG_STORES(StoreAlign)
TILECALC_REG_STORES(DataCopy)
TILECALC_REG_SCATTERED(Gather, GatherB, Scatter)
TILECALC_REG_SCATTERED(DataCopyGather, DataCopyGatherB, DataCopyScatter)

template <MemType src, MemType dst>
TILECALC_REG void LocalMemBar(TILECALC_SITE) {
    tilecalc::reg::barrier(src, dst, site);
}

}  // namespace AscendC::Reg
