// The Sort that takes a SortConfig: of any count, and of integers too.
#include <algorithm>

#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "kernel/library/sort_key.h"
#include "tilecalc/kernel/arch3510/library.h"

namespace tilecalc::library {

void stable_sort(const SortedTensors& tensors, AscendC::SortConfig config, bool reuses_source, const Room& room,
                 uint32_t count, Site site) {
    const Local& src = tensors.src;
    const bool merges = config.type == AscendC::SortType::MERGE_SORT;
    Call call("Sort<config>", src.dtype, count, site);
    if (merges && count % kSortGroup != 0)
        call.refuse("Sort with MERGE_SORT needs a count that is a multiple of 32.",
                    "Pad the source, or use RADIX_SORT.");
    const Operand& values = call.result(tensors.dst, {count}, "dst");
    const Operand* places = tensors.dst_index ? &call.result(*tensors.dst_index, {count}, "dstIndex") : nullptr;
    const Operand& x = call.source(src, {count}, "src");
    const Operand* labels = tensors.src_index ? &call.source(*tensors.src_index, {count}, "srcIndex") : nullptr;
    const SortedIndices indices = {labels != nullptr, places != nullptr,
                                   labels != nullptr ? tensors.src_index->element_bytes : 0};
    call.temporary(room, exactly(sort_temporary_bytes(merges, count, src.element_bytes, indices, reuses_source)));
    if (reuses_source) call.spoils(x);
    if (!call.start()) return;

    std::vector<std::pair<uint64_t, int64_t>> order(count);
    for (int64_t at = 0; at < count; ++at)
        order[at] = {sort_key(x, src.dtype, at) ^ (config.isDescend ? UINT64_MAX : 0), at};
    std::sort(order.begin(), order.end());
    for (int64_t at = 0; at < count; ++at) {
        const int64_t from = order[at].second;
        copy_element(values.bytes_at(at), x.bytes_at(from), src.element_bytes);
        if (places != nullptr) places->set_integer(at, labels != nullptr ? labels->integer(from) : from);
    }
}

}  // namespace tilecalc::library
