#include "tilecalc/kernel/vector/transpose.h"

#include <array>
#include <cstring>
#include <vector>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/vector/overlap.h"

namespace tilecalc {
namespace {

using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

constexpr int64_t kListed = AscendC::NCHW_CONV_ADDR_LIST_SIZE;
constexpr const char* kBlocksName = "TransDataTo5HD";

// `to` may be `from`.
void transpose(const uint8_t* from, uint8_t* to, int64_t rows, int64_t columns, int64_t width) {
    const std::vector<uint8_t> sources(from, from + rows * columns * width);
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) {
            copy_element(to + (column * rows + row) * width, &sources[(row * columns + column) * width], width);
        }
    }
}

// One side of TransDataTo5HD: 16 blocks, which each repeat moves on by the same step.
class BlockList {
public:
    BlockList(const Local* blocks, int64_t repeats, uint16_t stride, bool high_half)
        : blocks_(blocks),
          repeats_(repeats),
          step_(stride * kBlockBytes),
          // Of 8-bit types it takes half a block.
          bytes_(blocks[0].element_bytes == 1 ? kBlockBytes / 2 : kBlockBytes),
          // A single repeat starts one step on.
          offset_((repeats == 1 ? step_ : 0) + (high_half ? kBlockBytes - bytes_ : 0)) {}

    void declare(Instruction& call, const char* role, bool writes) {
        const auto add = [&](const Local& block, const Span& span) {
            return writes ? call.writes(block, span, role) : const_cast<uint8_t*>(call.reads(block, span, role));
        };
        const int64_t gap = blocks_[1].address - blocks_[0].address;
        bool regular = gap > 0 && gap % kBlockBytes == 0;
        for (int64_t i = 1; i < kListed; ++i) {
            regular =
                regular && blocks_[i].buffer == blocks_[0].buffer && blocks_[i].address == blocks_[0].address + i * gap;
        }
        const Span across = repeated(offset_, bytes_, kListed, gap);
        const Span along = repeated(offset_, bytes_, repeats_, step_);
        if (regular && (across.count == 1 || along.count == 1)) {
            starts_[0] = add(blocks_[0], across.count == 1 ? repeated(offset_, across.bytes, repeats_, step_)
                                                           : repeated(offset_, along.bytes, kListed, gap));
            for (int64_t i = 1; i < kListed && call.computes(); ++i) starts_[i] = starts_[0] + i * gap;
        } else {
            for (int64_t i = 0; i < kListed; ++i) starts_[i] = add(blocks_[i], along);
        }
    }

    int64_t bytes() const { return bytes_; }
    Span of_one_block() const { return {offset_, bytes_, repeats_, step_}; }
    uint8_t* at(int64_t repeat, int64_t block) const { return starts_[block] + offset_ + repeat * step_; }

private:
    const Local* blocks_;
    int64_t repeats_;
    int64_t step_;
    int64_t bytes_;
    int64_t offset_;
    std::array<uint8_t*, kListed> starts_{};
};

void transpose_blocks(Instruction& call, const Local* dst, const Local* src, const TransDataTo5HDParams& params) {
    const int64_t repeats = params.repeatTimes;
    if (repeats == 0) return;
    BlockList from(src, repeats, params.srcRepStride, params.srcHighHalf);
    BlockList to(dst, repeats, params.dstRepStride, params.dstHighHalf);
    from.declare(call, "srcList", false);
    to.declare(call, "dstList", true);
    call.repeats = repeats;
    for (int64_t pair = 0; pair < kListed * kListed && repeats > 1 && dst->buffer == src->buffer; ++pair) {
        check_sources_survive(call, dst[pair / kListed], to.of_one_block(), src[pair % kListed], from.of_one_block(),
                              "srcList");
    }
    if (!call.computes()) return;
    const int64_t bytes = from.bytes();
    const int64_t width = src[0].element_bytes;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        uint8_t matrix[kListed * kBlockBytes];
        for (int64_t block = 0; block < kListed; ++block)
            std::memcpy(matrix + block * bytes, from.at(repeat, block), bytes);
        transpose(matrix, matrix, kListed, bytes / width, width);
        for (int64_t block = 0; block < kListed; ++block)
            std::memcpy(to.at(repeat, block), matrix + block * bytes, bytes);
    }
}

void transpose_at_addresses(Instruction& call, DType dtype, uint16_t element_bytes, const void* dst, const void* src,
                            const TransDataTo5HDParams& params) {
    Local blocks[2][kListed];
    for (int64_t i = 0; i < kListed; ++i) {
        blocks[0][i] = local_at(element<uint64_t>(dst, i), dtype, element_bytes);
        blocks[1][i] = local_at(element<uint64_t>(src, i), dtype, element_bytes);
    }
    transpose_blocks(call, blocks[0], blocks[1], params);
}

void check_image(int64_t channels, int64_t pixels, int64_t width, Site site) {
    const int64_t most = rule("Transpose").number("most_channels_or_pixels");
    if (channels <= most && pixels <= most && pixels * width % kBlockBytes == 0) return;
    if (Finding* finding = report(Code::VectorLimit, site)) {
        finding->message =
            text("Transpose is given ", counted(channels, "channel"), " of ", counted(pixels, "element"), " each.");
        finding->help = text("Both may be at most ", most, ", and a channel must fill whole blocks of 32 bytes.");
    }
}

}  // namespace

void vector_transpose_square(Local dst, Local src, Site site) {
    require_dtype("Transpose", src.dtype, site, "square_dtypes");
    constexpr int64_t kBytes = kListed * kBlockBytes;
    Instruction call("Transpose", PIPE_V, site);
    const uint8_t* from = call.reads(src, {0, kBytes}, "src");
    uint8_t* to = call.writes(dst, {0, kBytes}, "dst");
    if (dst.address != src.address) forbid_overlap(call, dst, kBytes, src, kBytes, "src");
    if (call.computes()) transpose(from, to, kListed, kListed, 2);
}

void vector_transpose(Local dst, Local src, Local temporary, const AscendC::TransposeParamsExt& params, Site site) {
    const TransposeType type = params.transposeType;
    if (type == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if (type == TransposeType::TRANSPOSE_ND2ND_B16) return vector_transpose_square(dst, src, site);
    const bool channels_first = type == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (!channels_first && type != TransposeType::TRANSPOSE_NHWC2NCHW) {
        if (Finding* finding = report(Code::Unsupported, site)) {
            finding->message = "This form of Transpose does not have this TransposeType.";
            finding->help = "It has TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC and TRANSPOSE_NHWC2NCHW.";
        }
        return;
    }
    require_dtype("Transpose", src.dtype, site);
    const int64_t width = src.element_bytes;
    const int64_t channels = params.cSize;
    const int64_t pixels = int64_t{params.hSize} * params.wSize;
    const int64_t image_bytes = channels * pixels * width;
    const int64_t bytes = params.nSize * image_bytes;
    if (bytes == 0) return;
    check_image(channels, pixels, width, site);
    const int64_t used_bytes =
        (channels_first ? channels + 2 : 2 * channels + 1) * (width == 1 ? 2 : 1) * kListed * kBlockBytes;

    Instruction call("Transpose", PIPE_V, site);
    const uint8_t* from = call.reads(src, {0, bytes}, "src");
    uint8_t* used = call.writes(temporary, {0, used_bytes}, "sharedTmpBuffer");
    uint8_t* to = call.writes(dst, {0, bytes}, "dst");
    forbid_overlap(call, dst, bytes, src, bytes, "src");
    if (!call.computes()) return;
    fill_with_junk(used, used_bytes);
    for (int64_t start = 0; start < bytes; start += image_bytes) {
        transpose(from + start, to + start, channels_first ? channels : pixels, channels_first ? pixels : channels,
                  width);
    }
}

void vector_transpose_blocks(const Local* dst, const Local* src, const TransDataTo5HDParams& params, Site site) {
    if (!require_dtype(kBlocksName, src[0].dtype, site)) return;
    Instruction call(kBlocksName, PIPE_V, site);
    transpose_blocks(call, dst, src, params);
}

void vector_transpose_blocks(DType dtype, uint16_t element_bytes, const uint64_t* dst, const uint64_t* src,
                             const TransDataTo5HDParams& params, Site site) {
    if (!require_dtype(kBlocksName, dtype, site)) return;
    Instruction call(kBlocksName, PIPE_V, site);
    transpose_at_addresses(call, dtype, element_bytes, dst, src, params);
}

void vector_transpose_blocks(DType dtype, uint16_t element_bytes, const Local& dst, const Local& src,
                             const TransDataTo5HDParams& params, Site site) {
    if (!require_dtype(kBlocksName, dtype, site)) return;
    Instruction call(kBlocksName, PIPE_V, site);
    const uint8_t* dst_list = call.reads(dst, {0, kListed * sizeof(uint64_t)}, "dst");
    const uint8_t* src_list = call.reads(src, {0, kListed * sizeof(uint64_t)}, "src");
    if (call.computes()) {
        transpose_at_addresses(call, dtype, element_bytes, dst_list, src_list, params);
    } else if (!holds_values()) {
        // The addresses are among the values that this run lacks. Asking for one says so in the report.
        make_up_count(1);
    }
}

}  // namespace tilecalc
