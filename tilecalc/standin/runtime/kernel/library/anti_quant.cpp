#include "tilecalc/kernel/library/anti_quant.h"

#include "kernel/library/call.h"
#include "shared/estimated_temporaries.h"

namespace tilecalc::library {
namespace {

// How many groups the axis K has. The call takes it from whichever of the two it is told.
int64_t groups_along_k(const AntiQuantShape& shape) {
    const int axis = shape.is_transposed ? 1 : 0;
    const AscendC::AntiQuantShapeInfo& given = shape.given;
    for (const uint32_t groups :
         {axis == 1 ? given.offsetWidth : given.offsetHeight, axis == 1 ? given.scaleWidth : given.scaleHeight,
          shape.offset.shape[axis], shape.scale.shape[axis]}) {
        if (groups != 0) return groups;
    }
    return 0;
}

}  // namespace

void anti_quantise(const Local& dst, const Local& src, const Source& offset, const Source& scale, const Room& room,
                   const AntiQuantShape& shape, Site site) {
    const int64_t elements = capped(shape.elements);
    const int64_t k = shape.k;
    Call call("AscendAntiQuant", dst.dtype, elements, site);
    if (!require_dtype("AscendAntiQuant", src.dtype, site, "sources") || elements == 0) return;
    const int64_t groups = scale.is_tensor ? groups_along_k(shape) : 1;
    if (scale.is_tensor && (k == 0 || elements % k != 0 || groups == 0 || k % groups != 0)) {
        return call.refuse(text("AscendAntiQuant cannot divide ", counted(elements, "element"), " by k = ", k,
                                ", and k into ", counted(groups, "group"), "."),
                           "Give src its exact size, and the shape of scale and offset in an AntiQuantShapeInfo.");
    }
    const int64_t n = scale.is_tensor ? elements / k : 0;
    const int64_t per_byte = src.dtype == DType::Int4 ? 2 : 1;
    const bool has_rows = shape.is_transposed && scale.is_tensor;
    call.require_whole_blocks({has_rows ? n : 1, (has_rows ? k : elements) / per_byte, 1}, "src");
    const Operand& result = call.result(dst, {elements}, "dst");
    const Operand& x = call.source(src, {elements / per_byte}, "src");
    const Operand* offsets = offset.is_tensor ? &call.source(offset.tensor, {groups * n}, "offset") : nullptr;
    const Operand* scales = scale.is_tensor ? &call.source(scale.tensor, {groups * n}, "scale") : nullptr;
    call.temporary(room, anti_quant_temporary(elements, dst.dtype == DType::BFloat16));
    if (!call.start()) return;

    std::vector<float> values(elements);
    load_floats(src.dtype, x.bytes_at(0), values.data(), elements);
    const DType sums_in = dst.dtype == DType::Half ? DType::Half : DType::Float;
    for (int64_t at = 0; at < elements; ++at) {
        const int64_t group = scales == nullptr     ? 0
                              : shape.is_transposed ? at / (k / groups)
                                                    : at / n / (k / groups) * n + at % n;
        const auto shift = static_cast<float>(offsets != nullptr ? (*offsets)[group] : offset.scalar);
        result.set(at, rounded_to(sums_in, values[at] + shift) * (scales != nullptr ? (*scales)[group] : scale.scalar));
    }
}

}  // namespace tilecalc::library
