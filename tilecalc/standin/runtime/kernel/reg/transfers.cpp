// Loads and stores at aligned addresses.
#include "tilecalc/kernel/reg/transfers.h"

#include <utility>

#include "kernel/core/blocks.h"
#include "kernel/core/findings.h"
#include "kernel/reg/accesses.h"
#include "kernel/reg/function.h"
#include "kernel/reg/masks.h"
#include "kernel/vector/elements.h"

namespace tilecalc::reg {
namespace {

using AscendC::Reg::LoadDist;
using AscendC::Reg::MaskDist;
using AscendC::Reg::StoreDist;

constexpr int kBlock = kBlockBytes;

struct LoadMode {
    // It reads `bytes`, in pieces of `piece`.
    enum class Way : uint8_t { Plain, Repeat, Pad, Unzip } way;
    int bytes;
    int piece;
};

// In the order of LoadDist.
constexpr LoadMode kLoadModes[] = {
    {LoadMode::Way::Plain, 256, 1},  {LoadMode::Way::Repeat, 1, 1},   {LoadMode::Way::Repeat, 2, 2},
    {LoadMode::Way::Repeat, 4, 4},   {LoadMode::Way::Repeat, 128, 1}, {LoadMode::Way::Repeat, 128, 2},
    {LoadMode::Way::Unzip, 512, 1},  {LoadMode::Way::Unzip, 512, 2},  {LoadMode::Way::Pad, 128, 1},
    {LoadMode::Way::Pad, 128, 2},    {LoadMode::Way::Pad, 128, 4},    {LoadMode::Way::Pad, 64, 1},
    {LoadMode::Way::Repeat, 32, 32}, {LoadMode::Way::Repeat, 16, 2},  {LoadMode::Way::Repeat, 32, 4},
    {LoadMode::Way::Unzip, 512, 1},  {LoadMode::Way::Unzip, 512, 2},  {LoadMode::Way::Unzip, 512, 4}};

struct StoreMode {
    enum class Way : uint8_t { Masked, First, Zip } way;
    // The bytes of a lane, or 0 for the dtype's, and by how many powers of 2 fewer are stored.
    int width;
    int shrink;
};

// In the order of StoreDist.
constexpr StoreMode kStoreModes[] = {
    {StoreMode::Way::Masked, 0, 0}, {StoreMode::Way::Masked, 1, 0}, {StoreMode::Way::Masked, 2, 0},
    {StoreMode::Way::Masked, 4, 0}, {StoreMode::Way::First, 1, 0},  {StoreMode::Way::First, 2, 0},
    {StoreMode::Way::First, 4, 0},  {StoreMode::Way::Masked, 2, 1}, {StoreMode::Way::Masked, 4, 1},
    {StoreMode::Way::Masked, 8, 1}, {StoreMode::Way::Masked, 4, 2}, {StoreMode::Way::Zip, 1, 0},
    {StoreMode::Way::Zip, 2, 0},    {StoreMode::Way::Zip, 4, 0}};

void report_wrong_mode(const char* name, Site site) {
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text("This form of ", name, " does not have this mode.");
        finding->help = "The modes DIST_DINTLV and DIST_INTLV take two registers, and all others take one.";
    }
}

void arrange(LoadMode mode, uint8_t* first, uint8_t* second, const uint8_t* from) {
    static constexpr uint8_t kZeros[kRegisterBytes] = {};
    if (mode.way == LoadMode::Way::Plain) return void(std::memcpy(first, from, kRegisterBytes));
    Row room;
    if (mode.way == LoadMode::Way::Unzip)
        return unzip(first, second != nullptr ? second : room.bytes, from, mode.piece);
    if (mode.bytes == mode.piece) {
        uint64_t words[kBlock / 8];
        for (int at = 0; at < kBlock; ++at) reinterpret_cast<uint8_t*>(words)[at] = from[at & (mode.piece - 1)];
        for (int at = 0; at < kRegisterBytes; at += kBlock) std::memcpy(first + at, words, kBlock);
        return;
    }
    // Each round doubles the pieces.
    std::memcpy(room.bytes, from, mode.bytes);
    for (int bytes = mode.bytes, piece = mode.piece; bytes < kRegisterBytes; bytes *= 2) {
        zip(room.bytes, room.bytes, mode.way == LoadMode::Way::Pad ? kZeros : room.bytes, piece);
        if (mode.way == LoadMode::Way::Pad) piece *= 2;
    }
    std::memcpy(first, room.bytes, kRegisterBytes);
}

// A node for what a store takes from its registers.
uint64_t stored_node(Type type, const Register* first, const Register* second, const MaskBits& mask, Part part) {
    Derived origin;
    if (type.registers == 1 && second == nullptr && !flow.has(mask.origin.node)) {
        origin.node = first->origin.node;
    } else {
        origin.from(mask.origin, kWhole, {}).from(type, first, kWhole, {});
        if (second != nullptr) origin.from(second->origin, kWhole, {});
    }
    flow.store(origin.node, part);
    return origin.node;
}

void store_whole(const Walk& walk, Address address, const uint8_t* from, int bytes, uint64_t node, const void* source) {
    store_bytes(walk, address, from, bytes);
    note_store(walk, address, bytes, node, source);
}

Origin loaded() { return {flow.add_node(), holds_values()}; }

}  // namespace

void load(LoadDist dist, Type type, Register* first, Register* second, Address address, Site site) noexcept {
    begin_call(site);
    LoadMode mode = kLoadModes[static_cast<size_t>(dist)];
    if (unlikely((dist >= LoadDist::DIST_DINTLV_B8) != (second != nullptr))) report_wrong_mode("Reg::LoadAlign", site);
    if (type.registers == 2) {
        mode = {LoadMode::Way::Unzip, 2 * kRegisterBytes, width_of(type)};
        second = first + 1;
    }
    const Walk& walk =
        aim(TILECALC_CALLER("Reg::LoadAlign"), kVectorLoad, type.bytes, address, std::min(mode.bytes, kBlock));
    first->origin = loaded();
    if (second != nullptr) second->origin = first->origin;
    note_load(walk, address, mode.bytes, first->origin.node, first->name, kWhole, mode.piece);
    if (!computes(first->origin, kLanesWork / 2)) return;
    Row room;
    arrange(mode, first->bytes, second != nullptr ? second->bytes : nullptr,
            bytes_to_load(walk, address, mode.bytes, room.bytes));
}

void store(StoreDist dist, Type type, const Register* first, const Register* second, Address address, const Mask& mask,
           Site site) noexcept {
    begin_call(site);
    const StoreMode mode = kStoreModes[static_cast<size_t>(dist)];
    const Caller caller = TILECALC_CALLER("Reg::StoreAlign");
    if (unlikely((mode.way == StoreMode::Way::Zip) != (second != nullptr))) return report_wrong_mode(caller.name, site);
    Row room;
    if (mode.way == StoreMode::Way::First) {
        return store_whole(aim(caller, kVectorStore, type.bytes, address, mode.width), address, first->bytes,
                           mode.width, stored_node(type, first, nullptr, kAllSelected, {0, mode.width}), first->name);
    }
    if (mode.way == StoreMode::Way::Zip) {
        if (holds_values()) zip(room.bytes, first->bytes, second->bytes, mode.width);
        return store_whole(aim(caller, kVectorStore, type.bytes, address, kBlock), address, room.bytes,
                           2 * kRegisterBytes, stored_node(type, first, second, kAllSelected, kWhole), first->name);
    }
    const int width = mode.width == 0 || type.registers == 2 ? width_of(type) : mode.width;
    const Selection selection(mask, width);
    const Part used = mask.origin.is_known ? selection.extent() : Part();
    const Walk& walk = aim(caller, kVectorStore, type.bytes, address, used.empty() ? 1 : kBlock);
    if (used.empty()) return;
    const uint64_t node = stored_node(type, first, nullptr, mask, used);
    const uint8_t* from = first->bytes;
    if (holds_values()) {
        work_done += kLanesWork / 2;
        from = elements_of(type, first, room);
        const int kept = width >> mode.shrink;
        if (mode.shrink > 0)
            copy_elements(room.bytes, kept, std::exchange(from, room.bytes), width, kept, kRegisterBytes / width);
    }
    selection.for_each_run([&](Part run) {
        const int start = run.start * type.registers >> mode.shrink;
        const int bytes = (run.stop * type.registers >> mode.shrink) - start;
        store_bytes(walk, int64_t{address} + start, from + start, bytes);
        note_store(walk, int64_t{address} + start, bytes, node, first->name);
    });
}

void load_blocks(Type type, Register& dst, Address address, uint32_t stride, const Mask& mask, Site site) noexcept {
    begin_call(site);
    const Walk& walk = aim(TILECALC_CALLER("Reg::LoadAlign"), kVectorLoad, type.bytes, address, kBlock);
    dst.origin = loaded();
    for (int start = 0; start < kRegisterBytes; start += kBlock) {
        const int64_t place = address + int64_t{static_cast<uint16_t>(stride)} * start;
        const bool is_taken = (element<uint32_t>(mask.words, start / kBlock) & lane_starts(type.bytes)) != 0;
        if (is_taken && mask.origin.is_known)
            note_load(walk, place, kBlock, dst.origin.node, dst.name, {start, start + kBlock});
        if (!holds_values()) continue;
        uint8_t room[kBlock] = {};
        std::memcpy(dst.bytes + start, is_taken ? bytes_to_load(walk, place, kBlock, room) : room, kBlock);
    }
}

void store_blocks(Type type, const Register& src, Address address, uint32_t stride, const Mask& mask,
                  Site site) noexcept {
    begin_call(site);
    const Selection selection(mask, type.bytes);
    const Part used = mask.origin.is_known ? selection.extent() : Part();
    const Walk& walk =
        aim(TILECALC_CALLER("Reg::StoreAlign"), kVectorStore, type.bytes, address, used.empty() ? 1 : kBlock);
    if (used.empty()) return;
    const uint64_t node = stored_node(type, &src, nullptr, mask, used);
    selection.for_each_run([&](Part run) {
        for (int start = run.start; start < run.stop; start = (start | (kBlock - 1)) + 1) {
            const int64_t place = address + int64_t{static_cast<uint16_t>(stride)} * (start & -kBlock) + start % kBlock;
            const int bytes = std::min<int>(run.stop, (start | (kBlock - 1)) + 1) - start;
            store_bytes(walk, place, src.bytes + start, bytes);
            note_store(walk, place, bytes, node, src.name);
        }
    });
}

void load_mask(MaskDist mode, Mask& dst, Address address, Site site) noexcept {
    begin_call(site);
    const int bytes = mode == MaskDist::DIST_US   ? kMaskBytes / 2
                      : mode == MaskDist::DIST_DS ? 2 * kMaskBytes
                                                  : kMaskBytes;
    const Walk& walk = aim(TILECALC_CALLER("Reg::LoadAlign"), kVectorLoad, 1, address, std::min(bytes, kBlock));
    dst = kAllSelected;
    dst.origin = loaded();
    note_load(walk, address, bytes, dst.origin.node, &dst);
    if (computes(dst.origin, kLanesWork / 2)) {
        Row room;
        const uint8_t* from = bytes_to_load(walk, address, bytes, room.bytes);
        if (mode == MaskDist::DIST_DS) {
            thin_bits(bytes_in(dst), from, 2 * kMaskWords, 2);
        } else {
            stretch_bits(dst.words, from, kMaskBytes / bytes);
        }
    }
    end_unless_open();
}

void store_mask(MaskDist mode, const Mask& src, Address address, Site site) noexcept {
    begin_call(site);
    const int factor = mode == MaskDist::DIST_PACK ? 2 : 1;
    uint8_t bits[kMaskBytes];
    thin_bits(bits, bytes_in(src), kMaskWords, factor);
    flow.store(src.origin.node, kWhole);
    store_whole(aim(TILECALC_CALLER("Reg::StoreAlign"), kVectorStore, 1, address, kMaskBytes / factor), address, bits,
                kMaskBytes / factor, src.origin.node, &src);
    end_unless_open();
}

}  // namespace tilecalc::reg
