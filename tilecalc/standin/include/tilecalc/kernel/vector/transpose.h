// Transposes of 16 blocks at a time, and between NCHW and NHWC.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() {}
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() {}
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace tilecalc {

void vector_transpose_square(Local dst, Local src, Site site);
void vector_transpose(Local dst, Local src, Local temporary, const AscendC::TransposeParamsExt& params, Site site);
// Each takes two lists of 16 blocks: as tensors, as addresses, or as addresses that lie in the UB.
void vector_transpose_blocks(const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams& params,
                             Site site);
void vector_transpose_blocks(DType dtype, uint16_t element_bytes, const uint64_t* dst, const uint64_t* src,
                             const AscendC::TransDataTo5HDParams& params, Site site);
void vector_transpose_blocks(DType dtype, uint16_t element_bytes, const Local& dst, const Local& src,
                             const AscendC::TransDataTo5HDParams& params, Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, TILECALC_SITE) {
    tilecalc::vector_transpose_square(dst.operand(), src.operand(), site);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& params, TILECALC_SITE) {
    tilecalc::vector_transpose(dst.operand(), src.operand(), sharedTmpBuffer.operand(), params, site);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    TILECALC_SITE) {
    tilecalc::Local dst[NCHW_CONV_ADDR_LIST_SIZE];
    tilecalc::Local src[NCHW_CONV_ADDR_LIST_SIZE];
    for (int32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dst[i] = dstList[i].operand();
        src[i] = srcList[i].operand();
    }
    tilecalc::vector_transpose_blocks(dst, src, params, site);
}

template <typename T>
void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[], const TransDataTo5HDParams& params,
                    TILECALC_SITE) {
    tilecalc::vector_transpose_blocks(tilecalc::dtype_of<T>(), sizeof(T), dstList, srcList, params, site);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, TILECALC_SITE) {
    tilecalc::vector_transpose_blocks(tilecalc::dtype_of<T>(), sizeof(T), dst.operand(), src.operand(), params, site);
}

}  // namespace AscendC
