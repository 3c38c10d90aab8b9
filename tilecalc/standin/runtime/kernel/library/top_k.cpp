#include "tilecalc/kernel/library/top_k.h"

#include <algorithm>
#include <cstring>

#include "kernel/library/call.h"
#include "kernel/library/sort_key.h"
#include "shared/estimated_temporaries.h"

namespace tilecalc::library {
namespace {

bool selects(const TopKOptions& options) { return options.config.algo == AscendC::TopKAlgo::RADIX_SELECT; }

bool fits_top_k(Call& call, const TopKOptions& options, const AscendC::TopKInfo& shape, const TopkTiling& tiling) {
    const int64_t unit = call_number("TopK", "inner_unit");
    const int64_t most = options.is_small ? unit : selects(options) ? INT32_MAX : call_number("TopK", "most_inner");
    if (shape.inner % unit != 0 || shape.inner > most || shape.outter < 0) {
        call.refuse(text("TopK cannot take ", counted(int64_t{shape.outter}, "row"), " of ",
                         counted(int64_t{shape.inner}, "element"), "."),
                    text("In this mode, inner must be a multiple of ", unit, ", and at most ", most, "."));
    } else if (options.k < 1 || options.k > shape.n || shape.n > shape.inner) {
        call.refuse(text("TopK is given k = ", int64_t{options.k}, ", n = ", int64_t{shape.n},
                         " and inner = ", int64_t{shape.inner}, "."),
                    "It needs 1 <= k <= n <= inner.");
    } else if (options.is_small && options.has_finished) {
        call.refuse("TopK takes no finishLocal in the small mode.", "Pass false for isHasfinish.");
    } else if (tiling.tmpLocalSize == 0 && !selects(options)) {
        call.refuse("TopK's tiling is empty.", "Fill it on the host, with TopKTilingFunc.");
    } else {
        return true;
    }
    return false;
}

// The places of the first k of a row, and then the others.
std::vector<std::pair<uint64_t, int64_t>> ranked(const Operand& x, DType dtype, int64_t first, int64_t count,
                                                 const TopKOptions& options) {
    const AscendC::TopKOrder wanted = options.config.order;
    const bool falls =
        wanted == AscendC::TopKOrder::UNSET ? options.takes_largest : wanted == AscendC::TopKOrder::LARGEST;
    std::vector<std::pair<uint64_t, int64_t>> order;
    order.reserve(count);
    // NaN comes first in both directions, and equal values keep their order.
    for (int64_t at = first; at < first + count; ++at) {
        const bool is_nan = is_floating(dtype) && std::isnan(x[at]);
        order.emplace_back(is_nan ? 0 : sort_key(x, dtype, at) ^ (falls ? UINT64_MAX : 0), at);
    }
    std::partial_sort(order.begin(), order.begin() + options.k, order.end());
    if (options.config.sorted) return order;
    // As they lie in the row, with those that equal the k-th last.
    const uint64_t last = order[options.k - 1].first;
    std::sort(order.begin(), order.begin() + options.k, [&](const auto& a, const auto& b) {
        return std::pair(a.first == last, a.second) < std::pair(b.first == last, b.second);
    });
    return order;
}

}  // namespace

void top_k(const TopKTensors& tensors, const TopKOptions& options, const Room& room, const AscendC::TopKInfo& shape,
           const TopkTiling& tiling, Site site) {
    const Matrix padded{capped(shape.outter), capped(shape.inner), tensors.src.element_bytes};
    Call call(selects(options) ? "TopK<config>" : "TopK", tensors.src.dtype, padded.elements(), site);
    if (!fits_top_k(call, options, shape, tiling)) return;
    const auto rows_of_k = [&](const Local& tensor) {
        return Region{options.k, padded.rows,
                      options.is_small ? options.k : round_up(options.k, block_bytes() / tensor.element_bytes)};
    };
    const Region value_rows = rows_of_k(tensors.values);
    const Region index_rows = rows_of_k(tensors.indices);
    const Operand& values = call.result(tensors.values, value_rows, "dstValueLocal");
    const Operand& indices = call.result(tensors.indices, index_rows, "dstIndexLocal");
    // A sort takes the padding in too.
    const int64_t taken = selects(options) ? shape.n : padded.columns;
    const Operand& x = call.source(tensors.src, {taken, padded.rows, padded.columns}, "srcLocal");
    const int64_t index_count = options.is_small ? padded.elements() : taken;
    const Operand* given =
        options.has_indices ? &call.source(tensors.src_indices, {index_count}, "srcIndexLocal") : nullptr;
    const Operand* finished =
        options.has_finished ? &call.source(tensors.finished, {padded.rows}, "finishLocal") : nullptr;
    const TopKForm form = {options.is_small, options.has_indices, options.takes_largest};
    const bool merges = options.config.algo == AscendC::TopKAlgo::MERGE_SORT;
    call.temporary(room, merges ? top_k_temporary(padded, form) : selection_temporary(padded, options.is_small));
    if (!call.start()) return;

    for (int64_t row = 0; row < padded.rows; ++row) {
        const auto order = ranked(x, tensors.src.dtype, row * padded.columns, taken, options);
        for (int64_t rank = 0; rank < options.k; ++rank) {
            const int64_t at = order[rank].second;
            std::memcpy(values.bytes_at(row * value_rows.stride + rank), x.bytes_at(at), padded.element_bytes);
            const double index = given != nullptr ? (*given)[options.is_small ? at : at % padded.columns]
                                                  : static_cast<double>(at % padded.columns);
            indices.set(row * index_rows.stride + rank, finished != nullptr && (*finished)[row] != 0 ? shape.n : index);
        }
    }
}

}  // namespace tilecalc::library
