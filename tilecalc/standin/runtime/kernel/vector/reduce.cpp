#include "tilecalc/kernel/vector/reduce.h"

#include <cmath>
#include <cstring>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/vector/elementwise.h"
#include "kernel/vector/overlap.h"

namespace tilecalc {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

// A value, and for a maximum or minimum the first place that has it.
struct Result {
    float value = 0;
    int64_t index = -1;

    void offer(ReduceType type, float other, int64_t place) {
        const bool beats = type == ReduceType::MAX ? other > value : other < value;
        if (index < 0 || beats || (other != other && value == value)) *this = {other, place};
    }
};

// What the last reductions left for the scalar pipe.
struct ReductionRegisters {
    ReductionRegisters() { fill_with_junk(reinterpret_cast<uint8_t*>(this), sizeof(*this)); }

    uint8_t sum[4];
    uint8_t extreme[4];
    uint32_t index;
};

PerCore<ReductionRegisters> registers;

// Reduces one repeat to `groups` results. An index counts from the repeat's start.
void reduce_repeat(ReduceType type, const Layout& src, const uint8_t* bytes, const Lanes& lanes, int64_t repeat,
                   int64_t groups, Result* results) {
    const DType dtype = src.tensor().dtype;
    const LaneBits active = lanes.of_repeat(repeat);
    uint8_t row[kRepeatBytes] = {};
    float values[kMostLanes];
    src.gather(bytes, repeat, active, row);
    if (type == ReduceType::SUM && groups == 1) {
        // The tree's branches past the last lane hold only zeros. Adding them changes nothing but the sign of a zero.
        int64_t width = lanes.per_repeat;
        while (width > 2 && last_lane(active) < width / 2) width /= 2;
        load_floats(dtype, row, values, width);
        sum_in_tree(dtype, values, width, 1);
        results[0] = {width < lanes.per_repeat ? values[0] + 0.0F : values[0], 0};
        return;
    }
    load_floats(dtype, row, values, lanes.per_repeat);
    if (type == ReduceType::SUM) {
        sum_in_tree(dtype, values, lanes.per_repeat, groups);
        for (int64_t group = 0; group < groups; ++group) results[group] = {values[group], 0};
        return;
    }
    const int shift = __builtin_ctzll(lanes.per_repeat / groups);
    std::fill_n(results, groups, Result{});
    for_each_run(active, [&](int64_t first, int64_t count) {
        for (int64_t lane = first; lane < first + count; ++lane) results[lane >> shift].offer(type, values[lane], lane);
    });
}

// Of some repeats. A sum wraps. An index counts elements from the first of those repeats.
struct IntegerResult {
    IntegerResult(ReduceType type, const Layout& src, const uint8_t* bytes, const Lanes& lanes, int64_t first_repeat,
                  int64_t repeats) {
        const Local& tensor = src.tensor();
        // With the top bit turned, unsigned numbers compare as signed ones do.
        const int64_t turn = tensor.dtype == DType::UInt64 ? INT64_MIN : 0;
        for (int64_t repeat = first_repeat; repeat < first_repeat + repeats; ++repeat) {
            for_each_run(lanes.of_repeat(repeat), [&](int64_t first, int64_t count) {
                for (int64_t lane = first; lane < first + count; ++lane) {
                    int64_t next = 0;
                    load_integers(tensor.dtype, bytes + src.offset(repeat, lane), &next, 1);
                    if (type == ReduceType::SUM) {
                        value = static_cast<int64_t>(static_cast<uint64_t>(value) + next);
                    } else if (index < 0 || (type == ReduceType::MAX ? (next ^ turn) > (value ^ turn)
                                                                     : (next ^ turn) < (value ^ turn))) {
                        value = next;
                        index = repeats == 1 ? lane : src.offset(repeat, lane) / tensor.element_bytes;
                    }
                }
            });
        }
    }

    int64_t value = 0;
    int64_t index = -1;
};

// A bit for each group that has an active lane. The others' results are not written.
LaneBits active_groups(LaneBits active, int64_t width) {
    LaneBits groups = 0;
    for_each_run(active, [&](int64_t first, int64_t count) {
        groups |= leading_lanes((first + count - 1) / width + 1) & ~leading_lanes(first / width);
    });
    return groups;
}

int64_t result_bytes(ReduceOrder order, int64_t element_bytes) {
    if (order == ReduceOrder::ORDER_ONLY_INDEX) return sizeof(uint32_t);
    return order == ReduceOrder::ORDER_ONLY_VALUE ? element_bytes : 2 * element_bytes;
}

// An index is stored as an integer of the element's width.
template <typename AnyResult>
void store_result(const AnyResult& result, ReduceOrder order, const Local& dst, uint8_t* to) {
    const int64_t width = dst.element_bytes;
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
        std::memcpy(to, &result.index, sizeof(uint32_t));
        return;
    }
    const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
    if constexpr (std::is_same_v<AnyResult, Result>) {
        store_floats(dst.dtype, &result.value, to + (index_first ? width : 0), 1);
    } else {
        store_integers(dst.dtype, &result.value, to + (index_first ? width : 0), 1);
    }
    if (order != ReduceOrder::ORDER_ONLY_VALUE) std::memcpy(to + (index_first ? 0 : width), &result.index, width);
}

void keep(DType dtype, float value, uint8_t (&in_register)[4]) {
    if (dtype == DType::Half || dtype == DType::Float) store_floats(dtype, &value, in_register, 1);
}

// The bytes of the work buffer that the rounds write. A count's partial repeat is a round of its own, at the start.
int64_t work_bytes(ReduceType type, bool with_index, const Lanes& lanes, int64_t element_bytes) {
    if (type == ReduceType::SUM) return lanes.repeats() * element_bytes;
    int64_t round_bytes = 2 * std::max<int64_t>(lanes.masked_repeats, 1) * element_bytes;
    if (!with_index) return round_bytes;
    int64_t earlier_bytes = 0;
    do {
        earlier_bytes += divide_up(round_bytes, kBlockBytes) * kBlockBytes;
        round_bytes = 2 * divide_up(round_bytes, kRepeatBytes) * element_bytes;
    } while (round_bytes > 2 * element_bytes);
    return earlier_bytes + round_bytes;
}

float sum_of_repeats(DType dtype, std::vector<float>& sums, int64_t per_repeat, bool in_order) {
    if (in_order) {
        float total = 0;
        for (const float sum : sums) total = rounded_to(dtype, total + sum);
        return total;
    }
    while (sums.size() > 1) {
        const int64_t trees = divide_up(static_cast<int64_t>(sums.size()), per_repeat);
        sums.resize(trees * per_repeat);
        for (int64_t tree = 0; tree < trees; ++tree) {
            sum_in_tree(dtype, &sums[tree * per_repeat], per_repeat, 1);
            sums[tree] = sums[tree * per_repeat];
        }
        sums.resize(trees);
    }
    return sums.front();
}

void read_register(const void* held, DType dtype, void* value) {
    const int64_t bytes = dtype == DType::Half ? 2 : 4;
    if (holds_values()) {
        std::memcpy(value, held, bytes);
    } else {
        make_up_value(value, bytes, dtype);
    }
    note_scalar_read(value, bytes, false);
}

}  // namespace

void vector_reduce_groups(GroupReduction reduction, Extent extent, Local dst, int32_t dst_repeat_stride, Strided src,
                          Site site) {
    require_result(reduction.name, src.tensor.dtype, dst.dtype, site);
    const int64_t per_repeat = lanes_per_repeat(element_bits(src.tensor));
    const Lanes lanes = resolve(reduction.name, extent, per_repeat, site);
    if (lanes.empty()) return;
    const int64_t groups = reduction.group == Group::Pair    ? per_repeat / 2
                           : reduction.group == Group::Block ? kBlocksPerRepeat
                                                             : 1;
    const int64_t width = per_repeat / groups;
    const int64_t each_bytes = result_bytes(reduction.order, dst.element_bytes);
    const int64_t repeat_step = static_cast<uint16_t>(dst_repeat_stride) * groups * each_bytes;

    Instruction call(reduction.name, PIPE_V, site);
    call.repeats = lanes.repeats();
    const Layout from(src, per_repeat);
    const uint8_t* sources = from.read_by(call, lanes, "src");
    uint8_t* to = nullptr;
    lanes.for_each_stretch([&](int64_t first_repeat, int64_t repeats, LaneBits active) {
        for_each_run(active_groups(active, width), [&](int64_t first, int64_t count) {
            const Span span =
                repeated(first_repeat * repeat_step + first * each_bytes, count * each_bytes, repeats, repeat_step);
            to = call.writes(dst, span, "dst", std::min(groups * each_bytes, kBlockBytes));
            if (first_repeat > 0) return;
            check_sources_survive(call, dst, {first * each_bytes, count * each_bytes, repeats, repeat_step}, from,
                                  lanes, "src");
        });
    });
    if (!call.computes()) return;

    if (!is_floating(dst.dtype) && groups == 1) {
        for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat)
            store_result(IntegerResult(reduction.type, from, sources, lanes, repeat, 1), reduction.order, dst,
                         to + repeat * repeat_step);
        return;
    }
    Result overall;
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        Result results[kMostLanes / 2];
        reduce_repeat(reduction.type, from, sources, lanes, repeat, groups, results);
        for_each_run(active_groups(lanes.of_repeat(repeat), width), [&](int64_t first, int64_t count) {
            for (int64_t group = first; group < first + count; ++group) {
                store_result(results[group], reduction.order, dst, to + repeat * repeat_step + group * each_bytes);
            }
        });
        overall.offer(reduction.type, results[0].value, repeat * per_repeat + results[0].index);
    }
    if (reduction.group == Group::Repeat && reduction.type != ReduceType::SUM) {
        keep(dst.dtype, overall.value, registers->extreme);
        registers->index = static_cast<uint32_t>(overall.index);
    }
}

void vector_reduce_all(const char* name, ReduceType type, bool with_index, Extent extent, Local dst, Strided src,
                       const Local* work, Site site) {
    require_dtype(name, dst.dtype, site);
    const int64_t per_repeat = lanes_per_repeat(element_bits(dst));
    const Lanes lanes = resolve(name, extent, per_repeat, site, true);
    if (lanes.empty()) return;
    const ReduceOrder order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;

    Instruction call(name, PIPE_V, site);
    call.repeats = lanes.repeats();
    if (with_index && dst.dtype == DType::Half) require_range(name, "ranges.float16.index", lanes.end() - 1, site);
    static const bool stays_on_vector_pipe = rule("ReduceSum").is("stays_on_vector_pipe");
    // Else the scalar pipe stores the result, unless a sum needs a third round.
    call.waits_for_result =
        !stays_on_vector_pipe && (type != ReduceType::SUM || work == nullptr || lanes.repeats() <= per_repeat);
    const bool sums_in_order = work == nullptr && !stays_on_vector_pipe;
    if (stays_on_vector_pipe && lanes.repeats() == 1) work = nullptr;
    const Layout from(src, per_repeat);
    const uint8_t* sources = from.read_by(call, lanes, "src");
    const int64_t used_bytes = work_bytes(type, with_index, lanes, dst.element_bytes);
    uint8_t* used = work != nullptr ? call.writes(*work, {0, used_bytes}, "sharedTmpBuffer") : nullptr;
    if (work != nullptr) {
        const int64_t each_bytes = (type == ReduceType::SUM ? 1 : 2) * dst.element_bytes;
        check_sources_survive(call, *work, {0, each_bytes, lanes.repeats(), each_bytes}, from, lanes, "src");
    }
    uint8_t* to = call.writes(dst, {0, result_bytes(order, dst.element_bytes)}, "dst", dst.element_bytes);
    if (!call.computes()) return;

    if (!is_floating(dst.dtype)) {
        const IntegerResult result(type, from, sources, lanes, 0, lanes.repeats());
        if (used != nullptr) fill_with_junk(used, used_bytes);
        return store_result(result, order, dst, to);
    }
    Result overall;
    static std::vector<float> sums;
    sums.clear();
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        Result result;
        reduce_repeat(type, from, sources, lanes, repeat, 1, &result);
        if (type == ReduceType::SUM) {
            sums.push_back(result.value);
        } else {
            overall.offer(type, result.value, from.offset(repeat, result.index) / dst.element_bytes);
        }
    }
    if (type == ReduceType::SUM) overall.value = sum_of_repeats(dst.dtype, sums, per_repeat, sums_in_order);
    if (type != ReduceType::SUM || work == nullptr) {
        keep(dst.dtype, overall.value, type == ReduceType::SUM ? registers->sum : registers->extreme);
    }
    // The register keeps only an index within the last round.
    if (type != ReduceType::SUM) fill_with_junk(reinterpret_cast<uint8_t*>(&registers->index), sizeof(uint32_t));
    // The work buffer may be the source, or hold dst.
    if (used != nullptr) fill_with_junk(used, used_bytes);
    store_result(overall, order, dst, to);
}

void read_last_sum(const char* name, DType dtype, void* value, Site site) {
    if (require_dtype(name, dtype, site)) read_register(registers->sum, dtype, value);
}

void read_last_extreme(const char* name, DType dtype, void* value, void* index, Site site) {
    if (!require_dtype(name, dtype, site)) return;
    read_register(registers->extreme, dtype, value);
    read_register(&registers->index, dtype, index);
}

}  // namespace tilecalc
