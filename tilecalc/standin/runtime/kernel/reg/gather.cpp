// Loads and stores at the places that a register gives. Without its values, nothing is known of them.
#include "kernel/core/blocks.h"
#include "kernel/core/ub.h"
#include "kernel/reg/accesses.h"
#include "kernel/reg/function.h"
#include "kernel/reg/selection.h"
#include "kernel/vector/elements.h"
#include "kernel/vector/equal_places.h"

namespace tilecalc::reg {
namespace {

// The selected lanes of a gather or a scatter, and their addresses.
class Places {
public:
    Places(Type type, int element_bytes, Type index_type, Address base, const Register* index, const Mask& mask)
        // A narrow element has the low bytes of its index's lane.
        : lane_bytes(type.bytes == 8 ? 8 : std::max(type.bytes, index_type.bytes)),
          width(lane_bytes / type.registers),
          selection(mask, width),
          element_bytes_(element_bytes) {
        if (!index->origin.is_known || !mask.origin.is_known) return;
        work_done += 3 * kLanesWork;
        // Addresses have 32 bits, so the high half of an index does not count.
        const int index_width = width_of(index_type);
        const int lanes = kRegisterBytes / std::max(width, index_width);
        for (int lane = 0; lane < lanes; ++lane) {
            if (!selection.has(lane * width)) continue;
            const uint32_t number = index_width == 2   ? element<uint16_t>(index->bytes, lane)
                                    : index_width == 1 ? index->bytes[lane]
                                                       : element<uint32_t>(index->bytes, lane * index_width / 4);
            const auto address = static_cast<Address>(static_cast<uint32_t>(base) + number * element_bytes);
            lowest_ = std::min<int64_t>(lowest_, address);
            highest_ = std::max<int64_t>(highest_, address);
            places_[count_++] = {lane, address};
        }
    }

    // Calls `visit(lane, address)`.
    template <typename Visit>
    void for_each(Visit visit) const {
        for (int at = 0; at < count_; ++at) visit(places_[at].lane, places_[at].address);
    }

    // Calls `visit(part, address, bytes)` for lanes that follow each other in memory too.
    template <typename Visit>
    void for_each_run(Visit visit) const {
        for (int first = 0, stop = 1; first < count_; first = stop++) {
            const Place start = places_[first];
            while (stop < count_ && places_[stop].lane == start.lane + stop - first &&
                   places_[stop].address == int64_t{start.address} + (stop - first) * element_bytes_)
                ++stop;
            visit(Part(start.lane * width, (start.lane + stop - first) * width), start.address,
                  (stop - first) * element_bytes_);
        }
    }

    bool lie_in(const Walk& walk) const { return count_ > 0 && walk.holds(lowest_, span_bytes()); }
    int64_t lowest() const { return lowest_; }
    int64_t span_bytes() const { return highest_ - lowest_ + element_bytes_; }

    const int lane_bytes;
    const int width;
    const Selection selection;

private:
    struct Place {
        int lane;
        Address address;
    };

    int element_bytes_;
    int count_ = 0;
    int64_t lowest_ = INT32_MAX;
    int64_t highest_ = INT32_MIN;
    Place places_[kRegisterBytes];
};

// A new node, since the loaded bytes enter it.
Origin gathered(Type index_type, const Register* index, const Mask& mask, Part used, Route route) {
    Derived origin;
    origin.node = flow.add_node();
    origin.is_known = holds_values();
    return origin.from(mask.origin, kWhole, route).from(index_type, index, used, route);
}

}  // namespace

void gather(Type type, int source_bytes, Type index_type, Register* dst, Address base, const Register* index,
            const Mask& mask, Site site) noexcept {
    begin_call(site);
    const Walk& walk = aim(TILECALC_CALLER("Reg::Gather"), kVectorLoad, source_bytes, base, source_bytes);
    const Places places(type, source_bytes, index_type, base, index, mask);
    const Route route = width_of(index_type) == places.width ? in_place(places.width) : spread(4, false);
    const Origin origin = gathered(index_type, index, mask, places.selection.extent(), route);
    const bool is_inside = places.lie_in(walk);
    if (is_inside && !has_stored_near(walk)) {
        note_load(walk, places.lowest(), places.span_bytes(), origin.node, dst->name, places.selection.extent())
            .is_outline = true;
    } else {
        places.for_each_run([&](Part part, Address address, int bytes) {
            note_load(walk, address, bytes, origin.node, dst->name, part, source_bytes);
        });
    }
    dst[0].origin = dst[type.registers - 1].origin = origin;
    if (!computes(origin, 2 * kLanesWork)) return;
    Row results = {};
    places.for_each([&](int lane, Address address) {
        uint8_t room[sizeof(uint64_t)];
        copy_element(results.bytes + lane * places.lane_bytes, bytes_to_load(walk, address, source_bytes, room),
                     source_bytes);
    });
    put_all(type, dst, results.bytes);
}

void gather_blocks(Type type, Register& dst, Address base, const Register& index, const Mask& mask,
                   Site site) noexcept {
    constexpr int kBlock = kBlockBytes;
    begin_call(site);
    const Caller caller = TILECALC_CALLER("Reg::GatherB");
    const Selection selection(mask, type.bytes);
    const Origin origin = gathered({DType::UInt32, 4, 1}, &index, mask, {0, kRegisterBytes / 8}, kFromAnywhere);
    const Walk& walk = aim(caller, kVectorLoad, type.bytes, base, kBlock);
    uint8_t results[kRegisterBytes] = {};
    for (int start = 0; start < kRegisterBytes && index.origin.is_known && mask.origin.is_known; start += kBlock) {
        if ((element<uint32_t>(mask.words, start / kBlock) & lane_starts(type.bytes)) == 0) continue;
        const auto address =
            static_cast<Address>(static_cast<uint32_t>(base) + element<uint32_t>(index.bytes, start / kBlock));
        require_aligned(walk, address, kBlock);
        note_load(walk, address, kBlock, origin.node, dst.name, {start, start + kBlock});
        if (holds_values())
            std::memmove(results + start, bytes_to_load(walk, address, kBlock, results + start), kBlock);
    }
    selection.blend(dst.bytes, results, nullptr);
    dst.origin = origin;
}

void scatter(Type type, Type index_type, const Register* src, Address base, const Register* index, const Mask& mask,
             Site site) noexcept {
    begin_call(site);
    const Walk& walk = aim(TILECALC_CALLER("Reg::Scatter"), kVectorStore, type.bytes, base, type.bytes);
    const Places places(type, type.bytes, index_type, base, index, mask);
    const Route route = width_of(index_type) == places.width ? in_place(places.width) : spread(4, false);
    const uint64_t node =
        under_mask(mask, places.width).from(type, src, kWhole, {}).from(index_type, index, kWhole, route).node;
    if (mask.origin.is_known) flow.store(node, places.selection.extent());
    places.for_each_run([&](Part, Address address, int bytes) { note_store(walk, address, bytes, node, src->name); });
    if (!holds_values()) return;
    Row room;
    const uint8_t* elements = elements_of(type, src, room);
    places.for_each([&](int lane, Address address) {
        store_bytes(walk, address, elements + lane * places.lane_bytes, type.bytes);
    });
    judge_equal_places("Reg::Scatter", site, type.bytes, [&](auto visit) {
        places.for_each([&](int lane, Address address) {
            if (walk.holds(address, type.bytes)) visit(ub_byte(address), elements + lane * places.lane_bytes);
        });
    });
}

}  // namespace tilecalc::reg
