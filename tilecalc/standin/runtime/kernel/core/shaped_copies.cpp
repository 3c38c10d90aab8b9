// The forms of DataCopy that know of shapes: slices, and the fractal (NZ) layout.
#include <algorithm>
#include <cstring>
#include <vector>

#include "kernel/core/blocks.h"
#include "kernel/core/findings.h"
#include "kernel/core/loop_mode.h"
#include "kernel/core/rules.h"
#include "kernel/core/transfer.h"

namespace tilecalc {
namespace {

constexpr int64_t kFractalSide = AscendC::BLOCK_CUBE;

// The byte offset of each piece of a slice, in the order of the copy. Axis 0 is the innermost.
std::vector<int64_t> piece_offsets(const AscendC::SliceInfo* axes, int64_t rank, const AscendC::ShapeInfo& shape,
                                   int64_t element_bytes) {
    std::vector<int64_t> offsets = {0};
    int64_t pitch_bytes = element_bytes;
    for (int64_t axis = 0; axis < rank; ++axis) {
        const AscendC::SliceInfo& slice = axes[axis];
        const int64_t length = axis == 0 ? slice.burstLen * kBlockBytes / element_bytes : 1;
        std::vector<int64_t> wider;
        for (int64_t index = slice.startIndex; length > 0 && index + length - 1 <= slice.endIndex;
             index += length + slice.stride) {
            for (const int64_t inner : offsets) wider.push_back(index * pitch_bytes + inner);
        }
        offsets = std::move(wider);
        pitch_bytes *= slice.shapeValue != 0 ? slice.shapeValue : shape.shape[axis];
    }
    return offsets;
}

void check_slice(const AscendC::SliceInfo* axes, int64_t rank, int64_t element_bytes, Site site) {
    for (int64_t axis = 0; axis < rank; ++axis) {
        const AscendC::SliceInfo& slice = axes[axis];
        const int64_t length = axis == 0 ? slice.burstLen * kBlockBytes / element_bytes : 1;
        const int64_t reach = int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride;
        if (axis > 0 && slice.burstLen != 1) {
            report_broken_rule(site, "A SliceInfo after the first has a burstLen other than 1.",
                               "Only the innermost axis has bursts. Give the others a burstLen of 1.");
        } else if (axis == 0 && length > 0 && (reach <= slice.stride || reach % (length + slice.stride) != 0)) {
            report_broken_rule(
                site, "A SliceInfo's endIndex is not the last element of a burst.",
                "From startIndex to endIndex there must be whole bursts, with `stride` elements between them.");
        }
    }
}

template <typename Move>
void each_piece(const Slices& slices, int64_t element_bytes, Site site, const Move& move) {
    if (slices.rank < 1 || slices.rank > AscendC::K_MAX_SHAPE_DIM)
        not_modelled(site, "a DataCopy of slices with no axis, or more than 8");
    check_slice(slices.destination, slices.rank, element_bytes, site);
    check_slice(slices.source, slices.rank, element_bytes, site);
    const auto targets = piece_offsets(slices.destination, slices.rank, slices.destination_shape, element_bytes);
    const auto sources = piece_offsets(slices.source, slices.rank, slices.source_shape, element_bytes);
    if (targets.size() != sources.size() || slices.destination[0].burstLen != slices.source[0].burstLen) {
        not_modelled(site, "a DataCopy between slices of different sizes");
    }
    const int64_t bytes = slices.source[0].burstLen * kBlockBytes;
    for (size_t piece = 0; piece < sources.size(); ++piece)
        move(Span{targets[piece], bytes}, Span{sources[piece], bytes});
}

}  // namespace

void copy_slices(const Local& to, const Global& from, const Slices& slices, Site site) {
    Instruction call("DataCopy", PIPE_MTE2, site);
    each_piece(slices, to.element_bytes, site, [&](const Span& ub, const Span& gm) { load(call, to, ub, from, gm); });
}

void copy_slices(const Global& to, const Local& from, const Slices& slices, Site site) {
    Instruction call("DataCopy", PIPE_MTE3, site);
    each_piece(slices, to.element_bytes, site, [&](const Span& gm, const Span& ub) { store(call, to, gm, from, ub); });
}

void copy_to_fractals(const Local& to, const Global& from, const AscendC::Nd2NzParams& params, Site site) {
    Instruction call("DataCopy", PIPE_MTE2, site);
    if (loops_around(call) != nullptr) not_modelled(site, "a DataCopy to the NZ layout in loop mode");
    const int64_t element_bytes = to.element_bytes;
    require_range("DataCopy", "ranges.Nd2NzParams.ndNum", params.ndNum, site);
    require_range("DataCopy", "ranges.Nd2NzParams.nValue", params.nValue, site);
    require_range("DataCopy", "ranges.Nd2NzParams.srcDValue", params.srcDValue, site);
    require_range("DataCopy", "ranges.Nd2NzParams.dstNzC0Stride", params.dstNzC0Stride, site);
    require_range("DataCopy", "ranges.Nd2NzParams.dstNzNStride", params.dstNzNStride, site);
    const int64_t row_bytes = params.dValue * element_bytes;
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        // A strip is one block of every row.
        for (int64_t strip = 0; strip * kBlockBytes < row_bytes; ++strip) {
            const int64_t bytes = std::min(kBlockBytes, row_bytes - strip * kBlockBytes);
            const Span gm = {matrix * params.srcNdMatrixStride * element_bytes + strip * kBlockBytes, bytes,
                             params.nValue, params.srcDValue * element_bytes};
            const Span ub = {
                matrix * params.dstNzMatrixStride * element_bytes + strip * params.dstNzC0Stride * kBlockBytes,
                kBlockBytes, params.nValue, params.dstNzNStride * kBlockBytes};
            uint8_t* target = load(call, to, ub, from, gm);
            for (int64_t row = 0; call.computes() && row < ub.count; ++row)
                std::memset(target + ub.offset + row * ub.stride + bytes, 0, kBlockBytes - bytes);
        }
    }
}

void copy_from_fractals(const Global& to, const Local& from, const AscendC::Nz2NdParamsFull& params, Site site) {
    if (params.dValue % kFractalSide != 0)
        not_modelled(site, "a DataCopy from the NZ layout whose dValue is no multiple of 16");
    Instruction call("DataCopy", PIPE_MTE3, site);
    const int64_t element_bytes = to.element_bytes;
    require_range("DataCopy", "ranges.Nz2NdParamsFull.ndNum", params.ndNum, site);
    require_range("DataCopy", "ranges.Nz2NdParamsFull.nValue", params.nValue, site);
    require_range("DataCopy", "ranges.Nz2NdParamsFull.dValue", params.dValue, site);
    require_range("DataCopy", "ranges.Nz2NdParamsFull.srcNStride", params.srcNStride, site);
    require_range("DataCopy", "ranges.Nz2NdParamsFull.dstDStride", params.dstDStride, site);
    if (params.ndNum > 1)
        require_range("DataCopy", "ranges.Nz2NdParamsFull.srcNdMatrixStride", params.srcNdMatrixStride, site);
    const int64_t bytes = kFractalSide * element_bytes;
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t strip = 0; strip < params.dValue / kFractalSide; ++strip) {
            const Span ub = {(matrix * params.srcNdMatrixStride * kFractalSide + strip * params.srcNStride) * bytes,
                             bytes, params.nValue, bytes};
            const Span gm = {matrix * params.dstNdMatrixStride * element_bytes + strip * bytes, bytes, params.nValue,
                             params.dstDStride * element_bytes};
            store(call, to, gm, from, ub);
        }
    }
}

}  // namespace tilecalc
