// The DataCopy of up to five axes (NDDMA).
#include <algorithm>
#include <utility>

#include "kernel/core/findings.h"
#include "kernel/core/nests.h"
#include "kernel/core/rules.h"
#include "kernel/core/transfer.h"
#include "kernel/core/values.h"
#include "tilecalc/kernel/arch3510/copy.h"

namespace tilecalc {
namespace {

constexpr const char* kAxesCopy = "DataCopy<NdDma>";

struct AxisPads {
    int64_t left = 0;
    int64_t right = 0;
};

int64_t pad_length(uint16_t of_all_axes, uint8_t own) {
    return of_all_axes == AscendC::NdDmaConfig::unsetPad ? own : static_cast<uint8_t>(of_all_axes);
}

int64_t axis_field(const Instruction& call, const char* name, uint64_t value, const char* key) {
    const int64_t most = rule(kAxesCopy).number(key);
    require_copy_range(call, name, static_cast<int64_t>(value), 0, most);
    return static_cast<int64_t>(value) & most;
}

// Widens the filled part by one axis. `filled` has its counts, and `first` is its first element.
void pad_axis(uint8_t*& first, CopyAxes& filled, size_t axis, AxisPads pads, const AxesCopy& copy,
              int64_t element_bytes) {
    const int64_t stride = filled[axis].ub_stride;
    const int64_t size = std::exchange(filled[axis].count, 1);
    const auto fill = [&](int64_t index, int64_t nearest) {
        for_each_turn(filled, [&](int64_t offset, int64_t) {
            const void* value = &copy.pad_bits;
            if (copy.config.isNearestValueMode) value = first + offset + nearest * stride;
            copy_element(first + offset + index * stride, value, element_bytes);
        });
    };
    for (int64_t index = -pads.left; index < 0; ++index) fill(index, 0);
    for (int64_t index = size; index < size + pads.right; ++index) fill(index, std::max<int64_t>(size - 1, 0));
    first -= pads.left * stride;
    filled[axis].count = pads.left + size + pads.right;
}

}  // namespace

void copy_axes(Local to, Global from, AxesCopy copy, Site site) {
    const int64_t width = to.element_bytes;
    if (width > static_cast<int64_t>(sizeof(uint64_t))) not_modelled(site, "an NDDMA copy of structs");
    rule(kAxesCopy, site);
    Instruction call("DataCopy", PIPE_MTE2, site);
    CopyAxes data;
    CopyAxes padded;
    std::array<AxisPads, std::tuple_size_v<CopyAxes>> pads;
    int64_t data_offset = 0;
    bool has_pads = false;
    for (int axis = 0; axis < copy.rank; ++axis) {
        pads[axis] = {pad_length(copy.config.loopLpSize, copy.left_pads[axis]),
                      pad_length(copy.config.loopRpSize, copy.right_pads[axis])};
        const int64_t size = axis_field(call, "loopSize", copy.sizes[axis], "most_size");
        const int64_t length = pads[axis].left + size + pads[axis].right;
        // The stride of an axis with one element is never used.
        data[axis] = {
            size,
            length <= 1 ? 0
                        : width * axis_field(call, "loopDstStride", copy.destination_strides[axis], "most_ub_stride"),
            size <= 1 ? 0 : width * axis_field(call, "loopSrcStride", copy.source_strides[axis], "most_gm_stride")};
        padded[axis] = {length, data[axis].ub_stride};
        data_offset += pads[axis].left * data[axis].ub_stride;
        has_pads |= length != size;
    }
    if (has_pads && width == sizeof(uint64_t) && (copy.config.isNearestValueMode || copy.pad_bits != 0)) {
        report_broken_rule(site, "An NDDMA copy can pad a 64-bit type only with the constant 0.",
                           "Pad with 0, and write any other value after the copy.");
    }
    const auto is_empty = [](const CopyAxes& axes) {
        return std::any_of(axes.begin(), axes.end(), [](const CopyAxis& axis) { return axis.count == 0; });
    };
    if (is_empty(padded)) return report_zero_copy(call);
    // It moves single elements. The reference asks no more of dst, and the vendor's broadcast templates rely on that.
    uint8_t* first = declare_nest(call, to, 0, width, padded, true, width) + data_offset;
    if (!is_empty(data)) load_nest(call, first, from.address, width, data, true);
    if (!has_pads || !call.computes()) return;
    for (int axis = 0; axis < copy.rank; ++axis) pad_axis(first, data, axis, pads[axis], copy, width);
}

}  // namespace tilecalc
