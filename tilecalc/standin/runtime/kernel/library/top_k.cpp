#include "tilecalc/kernel/library/top_k.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "kernel/library/call.h"
#include "shared/estimated_temporaries.h"

namespace tilecalc::library {
namespace {

bool fits_top_k(Call& call, const TopKOptions& options, const AscendC::TopKInfo& shape, const TopkTiling& tiling) {
    const int64_t unit = call_number("TopK", "inner_unit");
    const int64_t most = options.is_small ? unit : call_number("TopK", "most_inner");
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
    } else if (tiling.tmpLocalSize == 0) {
        call.refuse("TopK's tiling is empty.", "Fill it on the host, with TopKTilingFunc.");
    } else {
        return true;
    }
    return false;
}

}  // namespace

void top_k(const TopKTensors& tensors, const TopKOptions& options, const Room& room, const AscendC::TopKInfo& shape,
           const TopkTiling& tiling, Site site) {
    const Matrix padded{capped(shape.outter), capped(shape.inner), tensors.src.element_bytes};
    Call call("TopK", tensors.src.dtype, padded.elements(), site);
    if (!fits_top_k(call, options, shape, tiling)) return;
    const auto rows_of_k = [&](const Local& tensor) {
        return Region{options.k, padded.rows,
                      options.is_small ? options.k : round_up(options.k, block_bytes() / tensor.element_bytes)};
    };
    const Region value_rows = rows_of_k(tensors.values);
    const Region index_rows = rows_of_k(tensors.indices);
    const Operand& values = call.result(tensors.values, value_rows, "dstValueLocal");
    const Operand& indices = call.result(tensors.indices, index_rows, "dstIndexLocal");
    // The padding is sorted too.
    const Operand& x = call.source(tensors.src, {padded.elements()}, "srcLocal");
    const int64_t index_count = options.is_small ? padded.elements() : padded.columns;
    const Operand* given =
        options.has_indices ? &call.source(tensors.src_indices, {index_count}, "srcIndexLocal") : nullptr;
    const Operand* finished =
        options.has_finished ? &call.source(tensors.finished, {padded.rows}, "finishLocal") : nullptr;
    call.temporary(room, top_k_temporary(padded, options.is_small));
    if (!call.start()) return;

    std::vector<int64_t> order(padded.columns);
    for (int64_t row = 0; row < padded.rows; ++row) {
        std::iota(order.begin(), order.end(), row * padded.columns);
        // NaN comes first in both directions, and equal values keep their order.
        std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
            if (std::isnan(x[a]) || std::isnan(x[b])) return !std::isnan(x[b]);
            return options.takes_largest ? x[a] > x[b] : x[a] < x[b];
        });
        for (int64_t rank = 0; rank < options.k; ++rank) {
            const int64_t at = order[rank];
            std::memcpy(values.bytes_at(row * value_rows.stride + rank), x.bytes_at(at), padded.element_bytes);
            const double index =
                given != nullptr ? (*given)[at % index_count] : static_cast<double>(at % padded.columns);
            indices.set(row * index_rows.stride + rank, finished != nullptr && (*finished)[row] != 0 ? shape.n : index);
        }
    }
}

}  // namespace tilecalc::library
