#include "tilecalc/host/configured_tiling.h"

#include "library_shapes.h"

namespace AscendC {
namespace {

using namespace tilecalc;
using namespace tilecalc::library;

constexpr int64_t kRadianBytes = 2 * kFloatBytes;
constexpr int64_t kRadianGroup = 32;

}  // namespace

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, uint32_t& most, uint32_t& least) {
    const SortedIndices indices = {config.hasSrcIndex, config.hasDstIndex, ge::GetSizeByDataType(indexType)};
    most = least = narrowed(sort_temporary_bytes(config.type == SortType::MERGE_SORT, shape.GetShapeSize(),
                                                 ge::GetSizeByDataType(valueType), indices, isReuseSource));
}

uint32_t radian_reduction_bytes(const ge::Shape& shape) {
    return narrowed(kRadianBytes * round_up(shape.GetShapeSize(), kRadianGroup) + block_bytes());
}

void radian_reduction_factor(uint32_t element_bytes, uint32_t& factor, uint32_t& extra_bytes) {
    factor = narrowed(kRadianBytes / checked_bytes(element_bytes));
    extra_bytes = element_bytes == kFloatBytes ? narrowed(block_bytes()) : 0;
}

}  // namespace AscendC
