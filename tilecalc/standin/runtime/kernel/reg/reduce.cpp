// Calls that combine lanes.
#include <cmath>

#include "kernel/core/blocks.h"
#include "kernel/reg/function.h"
#include "kernel/reg/selection.h"
#include "kernel/vector/elements.h"
#include "tilecalc/kernel/reg/rearrange.h"

namespace tilecalc::reg {
namespace {

using AscendC::ReduceType;

// Of a register's lanes, in groups of `size`.
struct Reduction {
    Type result;
    Type source;
    int size;
    const uint8_t* elements;
    const Selection& selection;
    uint8_t* out;

    int groups() const { return lanes_of(source) / size; }
    bool takes(int lane) const { return selection.has(lane * width_of(source)); }

    // Lanes that are left out must be 0.
    void sum_floats() const {
        float values[kChunk];
        load_floats(source.dtype, elements, values, lanes_of(source));
        sum_in_tree(source.dtype, values, lanes_of(source), groups());
        store_floats(result.dtype, values, out, groups());
    }

    void sum_integers() const {
        int64_t values[kRegisterBytes];
        load_integers(source.dtype, elements, values, lanes_of(source));
        generate<uint64_t>(values, groups(), [&](int64_t group) {
            uint64_t sum = 0;
            for (int at = 0; at < size; ++at) sum += values[group * size + at];
            return sum;
        });
        // A sum of 16-bit integers has 32 bits.
        const DType wide = source.dtype == DType::Int16    ? DType::Int32
                           : source.dtype == DType::UInt16 ? DType::UInt32
                                                           : source.dtype;
        store_integers(wide, values, out, groups());
    }

    // Numbers in the order of the elements, with the wanted end highest and NaN above all.
    void rank(bool is_max, int64_t* ranks) const {
        const int lanes = lanes_of(source);
        const int64_t flip = is_max ? 0 : -1;
        if (!is_floating(source.dtype)) {
            load_integers(source.dtype, elements, ranks, lanes);
            for (int at = 0; at < lanes; ++at) ranks[at] ^= flip ^ (source.dtype == DType::UInt64 ? INT64_MIN : 0);
            return;
        }
        float values[kChunk];
        load_floats(source.dtype, elements, values, lanes);
        for (int at = 0; at < lanes; ++at) {
            const auto bits = bit_cast<int32_t>(values[at]);
            ranks[at] = std::isnan(values[at]) ? INT64_MAX : (bits < 0 ? bits ^ INT32_MAX : bits) ^ flip;
        }
    }

    void store_far_end(bool is_max, uint8_t* to) const {
        if (is_floating(source.dtype)) {
            const float end = is_max ? -INFINITY : INFINITY;
            return store_floats(source.dtype, &end, to, 1);
        }
        const int64_t end =
            source.dtype == DType::UInt64 ? (is_max ? 0 : -1) : saturate(source.dtype, is_max ? INT64_MIN : INT64_MAX);
        store_integers(source.dtype, &end, to, 1);
    }

    void find_ends(bool is_max) const {
        int64_t ranks[kRegisterBytes];
        rank(is_max, ranks);
        for (int group = 0; group < groups(); ++group) {
            int64_t best = -1;
            for (int lane = group * size; lane < (group + 1) * size; ++lane) {
                if (takes(lane) && (best < 0 || ranks[lane] > ranks[best])) best = lane;
            }
            uint8_t* to = out + group * source.bytes;
            if (best < 0) {
                store_far_end(is_max, to);
                continue;
            }
            copy_element(to, elements + best * source.bytes, source.bytes);
            if (groups() == 1) copy_element(to + source.bytes, &best, source.bytes);
        }
    }
};

}  // namespace

void reduce(ReduceType how, Group group, Type result, Type source, Register* dst, const Register* src, const Mask& mask,
            Site site) noexcept {
    constexpr const char* kNames[] = {"Reg::Reduce", "Reg::ReduceDataBlock", "Reg::PairReduceElem"};
    begin_call(kNames[static_cast<size_t>(group)], source.dtype, site);
    const int width = width_of(source);
    const int size = group == Group::Register ? lanes_of(source)
                     : group == Group::Block  ? static_cast<int>(kBlockBytes) / width
                                              : 2;
    const Selection selection(mask, width);
    const auto scale = static_cast<int8_t>(__builtin_ctz(size * width) - __builtin_ctz(width_of(result)));
    const Route route = group == Group::Register ? kFromAnywhere : Route{static_cast<uint8_t>(size * width), scale};
    Derived().from(mask.origin, kWhole, route).from(source, src, selection.extent(), route).give_to(result, dst);
    if (!computes(dst->origin, 3 * kLanesWork)) return;
    Register chosen[2];
    Row room;
    Row results = {};
    put(source, chosen, elements_of(source, src, room), selection, false);
    const Reduction reduction = {result, source, size, elements_of(source, chosen, room), selection, results.bytes};
    if (how != ReduceType::SUM) {
        reduction.find_ends(how == ReduceType::MAX);
    } else if (is_floating(source.dtype)) {
        reduction.sum_floats();
    } else {
        reduction.sum_integers();
    }
    put_all(result, dst, results.bytes);
}

void histogram(bool is_high, bool accumulates, Register& dst, const Register& src, const Mask& mask,
               Site site) noexcept {
    constexpr int kBins = kRegisterBytes / 2;
    begin_call(site);
    const Selection selection(mask, 1);
    Derived origin;
    origin.from(mask.origin, kWhole, kFromAnywhere).from(src.origin, selection.extent(), kFromAnywhere);
    dst.origin = origin.from(dst.origin, kWhole, in_place(2));
    if (!computes(origin, kSlowLanesWork)) return;
    uint16_t counts[2 * kBins] = {};
    for (int lane = 0; lane < kRegisterBytes; ++lane) counts[src.bytes[lane]] += selection.has(lane) ? 1 : 0;
    for (int bin = 1; accumulates && bin < 2 * kBins; ++bin) counts[bin] += counts[bin - 1];
    generate<uint16_t>(dst.bytes, kBins, [&](int64_t bin) {
        return static_cast<uint16_t>(element<uint16_t>(dst.bytes, bin) + counts[(is_high ? kBins : 0) + bin]);
    });
}

}  // namespace tilecalc::reg
