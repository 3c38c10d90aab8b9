#include "tilecalc/kernel/vector/gather.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/vector/equal_places.h"
#include "kernel/vector/overlap.h"
#include "tilecalc/kernel/arch3510/rearrange.h"

namespace tilecalc {
namespace {

// The part of a source that a list of byte offsets picks pieces from.
class Picked {
public:
    Picked(const Local& src, uint32_t base, int64_t piece_bytes) : src_(src), base_(base), piece_bytes_(piece_bytes) {}

    void add(uint32_t offset) {
        const int64_t place = place_of(offset);
        low_ = std::min(low_, place);
        high_ = std::max(high_, place);
        if (place % piece_bytes_ != 0 && misaligned_ == 0) misaligned_ = place;
    }

    // Declares all from the lowest piece to the highest. With no offsets to go by, that is the first piece.
    void read_by(Instruction& call, const char* role) {
        call.reads_anywhere = low_ > high_;
        if (call.reads_anywhere) low_ = high_ = 0;
        start_ = call.reads(src_, {low_, bytes()}, role);
        check_alignment(call, role);
    }

    // Likewise. Gives the operand's first byte.
    uint8_t* written_by(Instruction& call, const char* role) {
        if (low_ > high_) low_ = high_ = 0;
        check_alignment(call, role);
        return call.writes(src_, {low_, bytes()}, role);
    }

    void check_alignment(const Instruction& call, const char* role) const {
        if (misaligned_ == 0) return;
        if (Finding* finding = report(Code::UnalignedUb, call.site(), Severity::Error, 1)) {
            finding->message = text(call.name(), " is given the offset of byte ", misaligned_, " of ", role,
                                    ", which is no multiple of ", piece_bytes_, ".");
            finding->help = text("Offsets count bytes. Multiply each index by ", piece_bytes_, ".");
        }
    }

    void keep_apart_from(const Instruction& call, const Layout& dst, const Lanes& lanes) const {
        if (!call.computes() || !dst.dense(lanes)) return;
        Local part = src_;
        part.address += low_;
        forbid_overlap(call, dst.tensor(), dst.reach(lanes), part, bytes(), "src");
    }

    const uint8_t* at(uint32_t offset) const { return start_ + place_of(offset); }

    // UB addresses have 32 bits, so a large offset moves back.
    int64_t place_of(uint32_t offset) const { return static_cast<int32_t>(base_ + offset); }

private:
    int64_t bytes() const { return high_ - low_ + piece_bytes_; }

    Local src_;
    uint32_t base_;
    int64_t piece_bytes_;
    int64_t low_ = INT32_MAX;
    int64_t high_ = INT32_MIN;
    int64_t misaligned_ = 0;
    const uint8_t* start_ = nullptr;
};

// Reads `count` offsets of blocks, and declares what they pick. The list is empty if the call does not compute.
std::vector<uint32_t> pick_blocks(Instruction& call, const Local& offsets, int64_t count, Picked& picked,
                                  const char* role) {
    const uint8_t* listed = call.reads(offsets, {0, count * 4}, "offset");
    std::vector<uint32_t> places(call.computes() ? count : 0);
    for (size_t i = 0; i < places.size(); ++i) picked.add(places[i] = element<uint32_t>(listed, i));
    picked.read_by(call, role);
    return places;
}

// Of a Gather in place. An element that picks itself keeps its value, so another pipe may read it meanwhile.
template <typename OffsetOf>
void declare_only_moves(Instruction& call, const Layout& layout, const Lanes& lanes, OffsetOf offset_of) {
    const Local& dst = layout.tensor();
    call.drop_writes();
    Span moved = {0, 0};
    const auto declare = [&] {
        if (!moved.empty()) call.add(Access::kUb, dst.buffer, {dst.address + moved.offset, moved.bytes}, true, false);
    };
    lanes.for_each_lane([&](int64_t repeat, int64_t lane) {
        const int64_t place = layout.offset(repeat, lane);
        if (place == offset_of(repeat, lane)) return;
        if (place != moved.end()) {
            declare();
            moved = {place, 0};
        }
        moved.bytes += dst.element_bytes;
    });
    declare();
}

// GatherMask's patterns 1 to 7, for eight elements.
constexpr uint8_t kBuiltInPatterns[] = {0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};

uint8_t built_in_pattern(uint8_t number, Site site) {
    if (number >= 1 && number <= std::size(kBuiltInPatterns)) return kBuiltInPatterns[number - 1];
    if (Finding* finding = report(Code::VectorLimit, site)) {
        finding->message = text("GatherMask is given pattern ", number, ", but the built-in patterns are 1 to 7.");
        finding->help = "For any other pattern, pass a tensor of bits.";
    }
    return 0;
}

// The device takes the width of an element from the pattern.
void check_pattern_dtype(const Local& src, DType pattern, Site site) {
    const Rule& facts = rule("GatherMask");
    const char* key = pattern == DType::UInt8    ? "patterns.uint8"
                      : pattern == DType::UInt16 ? "patterns.uint16"
                      : pattern == DType::UInt32 ? "patterns.uint32"
                                                 : "";
    if (facts.allows(src.dtype, key) || !facts.allows(src.dtype)) return;
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("GatherMask takes no ", pattern, " pattern for ", src.dtype, " data.");
        finding->help = text("Pass the pattern through ReinterpretCast<uint", int64_t{8} * src.element_bytes, "_t>.");
    }
}

// `length` elements from each of GatherMask's repeats.
const uint8_t* read_rows(Instruction& call, const Local& src, int64_t length, const AscendC::GatherMaskParams& params) {
    const int64_t bytes = length * src.element_bytes;
    const int64_t block_step = params.src0BlockStride * kBlockBytes;
    const int64_t repeat_step = params.src0RepeatStride * kBlockBytes;
    if (block_step == kBlockBytes) return call.reads(src, repeated(0, bytes, params.repeatTimes, repeat_step), "src0");
    const int64_t blocks = bytes / kBlockBytes;
    const uint8_t* start = nullptr;
    for (int64_t repeat = 0; repeat < params.repeatTimes && blocks > 0; ++repeat) {
        start = call.reads(src, repeated(repeat * repeat_step, kBlockBytes, blocks, block_step), "src0");
    }
    if (bytes % kBlockBytes == 0) return start;
    return call.reads(src, repeated(blocks * block_step, bytes % kBlockBytes, params.repeatTimes, repeat_step), "src0");
}

int64_t count_bits(const uint8_t* bits, int64_t length) {
    int64_t count = 0;
    for (int64_t byte = 0; byte < length / 8; ++byte) count += __builtin_popcount(bits[byte]);
    return length % 8 == 0 ? count : count + __builtin_popcount(bits[length / 8] & ((1U << length % 8) - 1));
}

}  // namespace

void vector_gather(Extent extent, Strided dst, Local src, Local offsets, uint32_t base, Site site) {
    require_dtype("Gather", src.dtype, site);
    const int64_t per_repeat = lanes_per_repeat(element_bits(src));
    const Lanes lanes = resolve("Gather", extent, per_repeat, site);
    if (lanes.empty()) return;
    Instruction call("Gather", PIPE_V, site);
    call.repeats = lanes.repeats();
    const uint8_t* listed = Layout({offsets}, per_repeat).read_by(call, lanes, "srcOffset");
    call.forget_widths();
    const auto offset_of = [&](int64_t repeat, int64_t lane) {
        return element<uint32_t>(listed, repeat * per_repeat + lane);
    };
    Picked picked(src, base, src.element_bytes);
    if (call.computes())
        lanes.for_each_lane([&](int64_t repeat, int64_t lane) { picked.add(offset_of(repeat, lane)); });
    picked.read_by(call, "src");
    const Layout layout(dst, per_repeat);
    uint8_t* to = layout.written_by(call, lanes, "dst");
    picked.keep_apart_from(call, layout, lanes);
    const bool is_in_place = dst.tensor.address == src.address + base;
    if (is_in_place && !call.computes()) call.written.kind = Written::Kind::Shuffle;
    if (!call.computes()) return;
    if (is_in_place) declare_only_moves(call, layout, lanes, offset_of);
    // The offsets may lie where the results go, so all are read first.
    std::vector<uint8_t> rows(lanes.repeats() * kRepeatBytes);
    lanes.for_each_lane([&](int64_t repeat, int64_t lane) {
        copy_element(&rows[repeat * kRepeatBytes + lane * src.element_bytes], picked.at(offset_of(repeat, lane)),
                     src.element_bytes);
    });
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        layout.scatter(&rows[repeat * kRepeatBytes], repeat, lanes.of_repeat(repeat), to);
    }
}

void vector_scatter(Extent extent, Local dst, Strided src, Local offsets, uint32_t base, Site site) {
    require_dtype("Scatter", dst.dtype, site);
    const int64_t per_repeat = lanes_per_repeat(element_bits(dst));
    const Lanes lanes = resolve("Scatter", extent, per_repeat, site);
    if (lanes.empty()) return;
    Instruction call("Scatter", PIPE_V, site);
    call.repeats = lanes.repeats();
    const uint8_t* listed = Layout({offsets}, per_repeat).read_by(call, lanes, "dstOffset");
    const Layout layout(src, per_repeat);
    const uint8_t* from = layout.read_by(call, lanes, "src");
    Picked picked(dst, base, dst.element_bytes);
    // The sources may lie where the results go, so all are read first.
    std::vector<std::pair<uint32_t, uint64_t>> moves;
    if (call.computes()) {
        lanes.for_each_lane([&](int64_t repeat, int64_t lane) {
            auto& [offset, bits] = moves.emplace_back(element<uint32_t>(listed, repeat * per_repeat + lane), 0);
            copy_element(&bits, from + layout.offset(repeat, lane), dst.element_bytes);
            picked.add(offset);
        });
    }
    uint8_t* to = picked.written_by(call, "dst");
    if (!call.computes()) return;
    for (const auto& [offset, bits] : moves) copy_element(to + picked.place_of(offset), &bits, dst.element_bytes);
    judge_equal_places("Scatter", site, dst.element_bytes, [&](auto visit) {
        for (const auto& [offset, bits] : moves) visit(to + picked.place_of(offset), &bits);
    });
}

void vector_gather_blocks(int64_t repeats, Strided dst, Local src, Local offsets, Site site) {
    require_dtype("Gatherb", src.dtype, site);
    reset_mask();
    repeats = repeats_in_range("Gatherb", repeats, site);
    if (repeats == 0) return;
    const Lanes lanes = Lanes::counted(repeats * kMostLanes, kMostLanes);
    const Layout layout({as_16_bit_lanes(dst.tensor), std::max(dst.block_stride, 1), dst.repeat_stride}, kMostLanes);
    Instruction call("Gatherb", PIPE_V, site);
    call.repeats = repeats;
    Picked picked(src, 0, kBlockBytes);
    const std::vector<uint32_t> places = pick_blocks(call, offsets, repeats * kBlocksPerRepeat, picked, "src");
    uint8_t* to = layout.written_by(call, lanes, "dst");
    picked.keep_apart_from(call, layout, lanes);
    if (!call.computes()) return;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        uint8_t row[kRepeatBytes];
        for (int64_t block = 0; block < kBlocksPerRepeat; ++block) {
            std::memcpy(row + block * kBlockBytes, picked.at(places[repeat * kBlocksPerRepeat + block]), kBlockBytes);
        }
        layout.scatter(row, repeat, lanes.mask, to);
    }
}

namespace {

PerCore<uint64_t> last_gathered;

uint64_t gather_by_bits(Local dst, Local src, const Local* pattern, uint8_t built_in, bool counts, uint32_t count,
                        const AscendC::GatherMaskParams& params, Site site) {
    require_dtype("GatherMask", src.dtype, site);
    if (pattern != nullptr) check_pattern_dtype(src, pattern->dtype, site);
    reset_mask();
    const int64_t width = src.element_bytes;
    const int64_t length = counts ? count : kRepeatBytes / width;
    const int64_t repeats = params.repeatTimes;
    if (length == 0 || repeats == 0) return 0;
    Instruction call("GatherMask", PIPE_V, site);
    call.repeats = repeats * divide_up(length * width, kRepeatBytes);
    const uint8_t* from = read_rows(call, src, length, params);

    const uint8_t fixed = pattern == nullptr ? built_in_pattern(built_in, site) : 0;
    const int64_t bits_step = params.src1RepeatStride * kBlockBytes;
    const uint8_t* bits = nullptr;
    int64_t kept = repeats * (length / 8 * count_bits(&fixed, 8) + count_bits(&fixed, length % 8));
    if (pattern != nullptr) {
        bits = call.reads(*pattern, repeated(0, divide_up(length, 8), repeats, bits_step), "src1Pattern");
        if (!call.computes()) {
            // How much it writes is not known, so only its start is declared.
            call.writes(dst, {0, width}, "dst");
            return holds_values() ? 0 : make_up_count(repeats * length);
        }
        for (int64_t repeat = 0; repeat < repeats; ++repeat) kept += count_bits(bits + repeat * bits_step, length);
    }
    note_scalar_read(&kept, sizeof(kept), false);
    if (kept == 0) return 0;
    uint8_t* to = call.writes(dst, {0, kept * width}, "dst");
    // Only where each repeat keeps as many is it known which wrote what.
    if ((pattern == nullptr || bits_step == 0) && params.src0BlockStride == 1) {
        const int64_t each_bytes = kept / repeats * width;
        check_sources_survive(call, dst, {0, each_bytes, repeats, each_bytes}, src,
                              {0, length * width, repeats, params.src0RepeatStride * kBlockBytes}, "src0");
    }
    if (!call.computes()) return kept;

    // The sources may lie where the results go, so those of a repeat are read first.
    std::vector<uint8_t> results(length * width);
    const uint8_t* end = to + kept * width;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        const uint8_t* row = from + repeat * params.src0RepeatStride * kBlockBytes;
        uint8_t* next = results.data();
        for (int64_t i = 0; i < length; ++i) {
            if (((bits != nullptr ? bits[repeat * bits_step + i / 8] : fixed) >> i % 8 & 1) == 0) continue;
            const int64_t byte = i * width;
            copy_element(next, row + byte / kBlockBytes * params.src0BlockStride * kBlockBytes + byte % kBlockBytes,
                         width);
            next += width;
        }
        // Results that landed on the pattern may have changed how many it keeps.
        const int64_t bytes = std::min(next - results.data(), end - to);
        to = std::copy_n(results.data(), bytes, to);
    }
    return kept;
}

}  // namespace

uint64_t vector_gather_by_bits(Local dst, Local src, const Local* pattern, uint8_t built_in, bool counts,
                               uint32_t count, const AscendC::GatherMaskParams& params, Site site) {
    return *last_gathered = gather_by_bits(dst, src, pattern, built_in, counts, count, params, site);
}

uint64_t last_gathered_count() { return *last_gathered; }

void vector_interpolate(const Interpolation& shape, Local dst, Local src, Local offsets, Local weights, Local temporary,
                        Site site) {
    constexpr const char* kName = "BilinearInterpolation";
    constexpr int64_t kPerBlock = kBlockBytes / sizeof(Half);
    if (!require_dtype(kName, src.dtype, site)) return;
    require_range(kName, "ranges.hRepeat", shape.terms, site);
    require_range(kName, "ranges.vRepeat", shape.rows, site);
    if (shape.rows > 1) require_range(kName, "ranges.vROffset", shape.row_step_elements, site);
    const Lanes lanes = resolve(kName, masked(shape.mask, shape.rows), kMostLanes, site);
    if (lanes.empty() || shape.terms == 0) return;
    const int64_t repeats = lanes.repeats() * shape.terms;
    const int64_t weight_count = shape.weight_per_block ? repeats * kBlocksPerRepeat : repeats;
    const int64_t used_bytes = repeats * kRepeatBytes + weight_count * kBlockBytes;

    Instruction call(kName, PIPE_V, site);
    Picked picked(src, 0, kBlockBytes);
    const std::vector<uint32_t> places = pick_blocks(call, offsets, repeats * kBlocksPerRepeat, picked, "src0");
    const uint8_t* factors = call.reads(weights, {0, weight_count * weights.element_bytes}, "src1");
    uint8_t* used = call.writes(temporary, {0, used_bytes}, "sharedTmpBuffer");
    const Layout layout({dst, shape.dst_block_stride, static_cast<int32_t>(shape.row_step_elements / kPerBlock)},
                        kMostLanes);
    uint8_t* to = layout.written_by(call, lanes, "dst");
    if (!call.computes()) return;
    lanes.for_each_lane([&](int64_t row, int64_t lane) {
        Half sum = 0;
        for (int64_t repeat = row * shape.terms; repeat < (row + 1) * shape.terms; ++repeat) {
            const int64_t block = repeat * kBlocksPerRepeat + lane / kPerBlock;
            const auto weight = element<Half>(factors, shape.weight_per_block ? block : repeat);
            sum = sum + element<Half>(picked.at(places[block]), lane % kPerBlock) * weight;
        }
        std::memcpy(to + layout.offset(row, lane), &sum, sizeof(sum));
    });
    fill_with_junk(used, used_bytes);
}

}  // namespace tilecalc
