#include "tilecalc/kernel/reg/unaligned.h"

#include <utility>

#include "kernel/core/blocks.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/spoilt.h"
#include "kernel/reg/accesses.h"
#include "kernel/reg/function.h"
#include "kernel/reg/masks.h"
#include "kernel/reg/repeats.h"
#include "kernel/reg/unaligned.h"
#include "tilecalc/kernel/reg/rearrange.h"

namespace tilecalc::reg {
namespace {

constexpr int64_t block_of(int64_t address) { return address & -kBlockBytes; }

// Bytes of one block that a store has not written yet.
struct Kept {
    uint32_t number;
    uint32_t walk;
    int64_t start;
    int64_t stop;
    uint64_t node;
    uint8_t block[kBlockBytes];
};

struct Lost {
    Span bytes;
    uint32_t walk;
    // Another store took their register.
    bool is_pushed_out;
};

struct Unprepared {
    uint64_t node;
    Part head;
    Site site;
};

struct Squeezed {
    int64_t total = 0;
    int64_t latest = 0;
};

// The chip has 4 such registers. One that is out of scope is never finished.
constexpr size_t kMostKept = 16;
constexpr size_t kMostLost = 4096;

std::vector<Kept> kept;
uint32_t last_number = 0;
std::vector<Lost> lost;
std::vector<Unprepared> unprepared;
PerCore<Squeezed> squeezed_by_core;

Squeezed& squeezed() {
    has_used_squeezed_bytes = true;
    forbid_repeat();
    return *squeezed_by_core;
}

void lose(const Kept& bytes, bool is_pushed_out) {
    forbid_repeat();
    if (lost.size() < kMostLost) lost.push_back({{bytes.start, bytes.stop - bytes.start}, bytes.walk, is_pushed_out});
}

// Empties the register. What it gives is empty if the register was.
Kept take(Unaligned& held) {
    const uint32_t number = std::exchange(held.kept, 0);
    const auto found = std::find_if(kept.begin(), kept.end(), [=](const Kept& each) { return each.number == number; });
    if (found == kept.end()) return {};
    const Kept taken = *found;
    kept.erase(found);
    return taken;
}

void write_out(const Kept& bytes, const void* in_register) {
    if (bytes.start >= bytes.stop) return;
    const Walk& walk = walk_at(bytes.walk);
    store_bytes(walk, bytes.start, bytes.block + (bytes.start - block_of(bytes.start)), bytes.stop - bytes.start);
    note_store(walk, bytes.start, bytes.stop - bytes.start, bytes.node, in_register);
}

// Writes up to the last boundary of a block, and keeps the rest.
void store_through(Unaligned& held, const Walk& walk, int64_t address, const uint8_t* from, int64_t bytes,
                   uint64_t node) {
    Kept open = take(held);
    const bool has_bytes = open.start < open.stop;
    if (has_bytes && (address < open.start || address > open.stop)) lose(open, true);
    if (!has_bytes || address < open.start || address > open.stop) open.start = address;
    open.stop = address;
    const int64_t stop = address + bytes;
    if (const int64_t boundary = block_of(stop); boundary > address) {
        write_out(open, &held);
        store_bytes(walk, address, from, boundary - address);
        note_store(walk, address, boundary - address, node, &held);
        open.start = open.stop = boundary;
    }
    if (open.start == stop) return;
    std::memcpy(open.block + (open.stop - block_of(open.stop)), from + (open.stop - address), stop - open.stop);
    open.stop = stop;
    open.walk = number_of(walk);
    open.node = node;
    if (open.number == 0) open.number = ++last_number;
    held.kept = open.number;
    if (kept.size() == kMostKept) {
        lose(kept.front(), false);
        kept.erase(kept.begin());
    }
    kept.push_back(open);
}

void store_register(const Caller& caller, Type type, const Register* src, Unaligned* held, Address address,
                    int64_t bytes) {
    const int64_t most_bytes = kRegisterBytes * type.registers;
    if (unlikely(bytes < 0 || bytes > most_bytes)) {
        if (Finding* finding = report(Code::ApiRule, caller.site, Severity::Warning)) {
            finding->message = text(caller.name, " is to store ", bytes, " B, but its source has ", most_bytes, " B.");
            finding->help = "Store at most one register's elements in a call.";
        }
        bytes = most_bytes;
    }
    const Walk& walk = aim(caller, kVectorStore, type.bytes, address, type.bytes > 4 ? 4 : type.bytes);
    const uint64_t node = Derived().from(type, src, kWhole, {}).node;
    flow.store(node, {0, static_cast<int>(bytes) / type.registers});
    Row room;
    const uint8_t* from = elements_of(type, src, room);
    if (held != nullptr) return store_through(*held, walk, address, from, bytes, node);
    store_bytes(walk, address, from, bytes);
    note_store(walk, address, bytes, node, src->name);
}

}  // namespace

void prepare_load(Unaligned& held, Address address, Site site) noexcept {
    begin_call(site);
    held.block = static_cast<Address>(block_of(address));
}

void load_unaligned(Type type, Register* dst, Unaligned* held, Address address, int64_t stride, Site site) noexcept {
    begin_call(site);
    const int bytes = kRegisterBytes * type.registers;
    const Walk& walk = aim(TILECALC_CALLER(held != nullptr ? "Reg::LoadUnAlign" : "Reg::Load"), kVectorLoad, type.bytes,
                           address, type.bytes > 4 ? 4 : type.bytes);
    const Origin origin = {flow.add_node(), holds_values()};
    dst[0].origin = dst[type.registers - 1].origin = origin;
    note_load(walk, address, bytes, origin.node, dst->name, kWhole, type.bytes);
    // The bytes up to the first boundary come from the register.
    const bool is_prepared = held == nullptr || held->block == block_of(address);
    const int stale_bytes = is_prepared ? 0 : static_cast<int>(-int64_t{address} & (kBlockBytes - 1));
    if (stale_bytes > 0) unprepared.push_back({origin.node, {0, stale_bytes / type.registers}, site});
    if (held != nullptr) held->block = static_cast<Address>(block_of(address + stride));
    if (!computes(origin, kLanesWork / 2)) return;
    Row room;
    const uint8_t* from = bytes_to_load(walk, address, bytes, room.bytes);
    if (stale_bytes > 0) {
        std::memmove(room.bytes, std::exchange(from, room.bytes), bytes);
        std::memcpy(room.bytes, junk_lanes(), stale_bytes);
    }
    put_all(type, dst, from);
}

void store_unaligned(Type type, const Register* src, Unaligned* held, Address address, int64_t bytes,
                     Site site) noexcept {
    begin_call(site);
    store_register(TILECALC_CALLER(held != nullptr ? "Reg::StoreUnAlign" : "Reg::Store"), type, src, held, address,
                   bytes);
}

void store_squeezed(bool advances, const Register& src, Unaligned& held, Address base, Site site) noexcept {
    begin_call(site);
    const int64_t bytes = std::exchange(squeezed().latest, 0);
    const int64_t offset = squeezed().total - bytes;
    if (!advances) squeezed().total = offset;
    const Walk& walk = aim(TILECALC_CALLER("Reg::StoreUnAlign"), kVectorStore, 1, base, 1);
    flow.store(src.origin.node, {0, static_cast<int>(bytes)});
    store_through(held, walk, base + offset, src.bytes, bytes, src.origin.node);
}

void store_mask_unaligned(int width, const Mask& src, Unaligned& held, Address address, Site site) noexcept {
    begin_call(site);
    const int bytes = kMaskBytes / width;
    uint8_t bits[kMaskBytes];
    thin_bits(bits, bytes_in(src), kMaskWords, width);
    flow.store(src.origin.node, kWhole);
    store_through(held, aim(TILECALC_CALLER("Reg::StoreUnAlign"), kVectorStore, 1, address, bytes), address, bits,
                  bytes, src.origin.node);
}

void finish_store(Unaligned& held, Site site) noexcept {
    begin_call(site);
    write_out(take(held), &held);
    end_unless_open();
}

void note_squeezed(int64_t bytes) {
    squeezed().total += bytes;
    squeezed().latest = bytes;
}

void clear_squeezed_bytes() noexcept { squeezed() = {}; }

int64_t squeezed_bytes() noexcept {
    note_scalar_read(&squeezed().total, sizeof(squeezed().total), false);
    return squeezed().total;
}

void check_prepared_loads() {
    for (const Unprepared& each : unprepared) {
        if ((flow.need_of(each.node) & each.head).empty()) continue;
        report_broken_rule(
            each.site,
            "The register of this LoadUnAlign does not hold the block at its address, so its first lanes are junk.",
            "Call LoadUnAlignPre with this address first.");
    }
    unprepared.clear();
}

void report_lost_stores() {
    for (const Kept& each : kept) lose(each, false);
    for (const Lost& each : lost) {
        const Site site = walk_at(each.walk).site;
        spoil(each.bytes, Code::LostStore, site);
        if (Finding* finding = report_until_used(Code::LostStore, site)) {
            finding->message =
                text("Reg::StoreUnAlign keeps its last ", each.bytes.bytes, " B in a register, and ",
                     each.is_pushed_out ? "a store to another place takes that register" : "the vector function ends",
                     " before they are written to UB bytes ", range_text(each.bytes.offset, each.bytes.end()), ".");
            finding->help = "Call StoreUnAlignPost after the last StoreUnAlign of each run of addresses.";
        }
    }
    kept.clear();
    lost.clear();
}

}  // namespace tilecalc::reg
