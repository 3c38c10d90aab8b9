#include "tilecalc/host/configured_tiling.h"

#include "library_shapes.h"

namespace AscendC {
namespace {

using namespace tilecalc;
using namespace tilecalc::library;

constexpr int64_t kMergeRecordBytes = 8;
constexpr int64_t kRadixBucketBytes = 512;
constexpr int64_t kRadianBytes = 2 * kFloatBytes;

int64_t in_whole_groups(const ge::Shape& shape) { return divide_up(shape.GetShapeSize(), 32) * 32; }

// For each element. A sort of wider values makes several passes, and copies what it may not overwrite.
int64_t radix_bytes(int64_t value_bytes, int64_t index_bytes, bool reuses_source, const SortConfig& config) {
    const bool makes_indices = config.hasDstIndex && !config.hasSrcIndex;
    if (value_bytes == 1) return makes_indices ? 5 : 7;
    const int64_t copied = reuses_source ? 0 : value_bytes + (config.hasSrcIndex ? index_bytes : 0);
    return 7 + copied + (makes_indices ? 4 : 0);
}

}  // namespace

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, uint32_t& most, uint32_t& least) {
    const int64_t each =
        radix_bytes(ge::GetSizeByDataType(valueType), ge::GetSizeByDataType(indexType), isReuseSource, config);
    most = least = narrowed(config.type == SortType::MERGE_SORT ? kMergeRecordBytes * shape.GetShapeSize()
                                                                : each * in_whole_groups(shape) + kRadixBucketBytes);
}

uint32_t radian_reduction_bytes(const ge::Shape& shape) {
    return narrowed(kRadianBytes * in_whole_groups(shape) + block_bytes());
}

void radian_reduction_factor(uint32_t element_bytes, uint32_t& factor, uint32_t& extra_bytes) {
    factor = narrowed(kRadianBytes / checked_bytes(element_bytes));
    extra_bytes = element_bytes == kFloatBytes ? narrowed(block_bytes()) : 0;
}

}  // namespace AscendC
