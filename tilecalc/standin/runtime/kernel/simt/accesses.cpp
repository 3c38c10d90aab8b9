#include "kernel/simt/accesses.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "kernel/core/observer.h"
#include "kernel/core/plain_access.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/watchdog.h"
#include "kernel/simt/cache.h"
#include "kernel/simt/prices.h"
#include "kernel/simt/runs.h"
#include "kernel/simt/settings.h"
#include "kernel/simt/shared_memory.h"

namespace tilecalc::simt {
namespace {

constexpr int64_t kLargestElementBytes = 8;

struct PendingWrite {
    Line* line = nullptr;
    const uint8_t* pointer = nullptr;
    Spot spot = {};
    uint64_t old_bits = 0;
    // In their place, for more than 8 B.
    std::vector<uint8_t> old_bytes;
};

// By memory, with the UB first. An input has none until it is written.
std::vector<std::unique_ptr<Shadow>> shadows;
PendingWrite pending;
// By the atomic that has begun.
Spot updated;
bool follows = true;
int64_t changes = 0;
// Tells whether the bytes are in the tensor, and only lacked their junk or are an input's.
__attribute__((noinline)) bool check_gm(Line& line, uint8_t* pointer, int32_t memory, int64_t bytes, Use use) {
    const Allocation& tensor = allocations()[memory];
    const int64_t offset = pointer - tensor.start;
    const bool is_inside = offset >= 0 && offset + bytes <= tensor.bytes;
    std::unique_ptr<Shadow>& shadow = shadows[memory + 1];
    if (is_inside && (tensor.role != Role::Input || use == kRead)) {
        GmAccess{memory, {offset, bytes}}.in_place();
        return true;
    }
    stop_if_wrapped(line, memory, offset);
    Instruction call(kThread, PIPE_V, line.site());
    const GmAccess access = access_gm(call, pointer, {0, bytes}, use != kRead, use == kUpdate);
    open_for_pointer(access, pointer);
    if (is_inside && !shadow) shadow = std::make_unique<Shadow>(memory);
    if (is_inside) call.drop_writes();
    const bool is_unmapped = offset < 0 || offset >= tensor.allocated_bytes;
    if (use == kRead && is_unmapped && tensor.role != Role::Tiling) fill_with_junk(pointer, bytes);
    return is_inside;
}

[[noreturn]] void stop_at_unaligned(Site site, int64_t bytes) {
    if (Finding* finding = report(Code::KernelFailed, site)) {
        finding->message =
            text("A thread accesses ", bytes, " B at once, at an address that is not a multiple of that.");
        finding->help = "Use a type such as float4 only where the offset fits it, and single elements elsewhere.";
    }
    end_run(Ending::Stopped, "at an unaligned access", site);
}

void note_polled(const Spot& spot) { (spot.memory == Access::kUb ? polled.ub : polled.gm) = true; }

// The tiling and the tables of lists never change, and to read them is no traffic.
TILECALC_INLINE bool is_description(const uint8_t* pointer, int64_t bytes) {
    const int32_t memory = tensor_near(pointer);
    if (memory < 0) return false;
    const Allocation& tensor = allocations()[memory];
    return tensor.role >= Role::Tiling && is_plain_gm_access(tensor, pointer - tensor.start, bytes, false);
}

// Checks the bounds. The spot has no bytes if no shadow is to have the access.
TILECALC_INLINE Spot place_access(Line& line, uint8_t* pointer, int64_t bytes, Use use) {
    const int32_t memory = tensor_near(pointer);
    if (memory < 0) {
        int64_t address = 0;
        if (!find_in_ub(pointer, address)) return {};
        note_step(line.site());
        if (unlikely(!line.room.holds(address, bytes)) &&
            !check_ub(line.room, address, bytes, use != kRead, line.site()))
            return {};
        if (!holds_values() && use != kRead) forget_settings(address, bytes);
        if (!holds_values() && use != kWrite && !is_setting(address, bytes))
            make_up_value(pointer, bytes, DType::Int64);
        return {Access::kUb, address, follows ? bytes : 0};
    }
    const Allocation& tensor = allocations()[memory];
    const int64_t offset = pointer - tensor.start;
    const bool is_plain = is_plain_gm_access(tensor, offset, bytes, use != kRead);
    note_step(line.site());
    const bool is_inside = likely(is_plain) || check_gm(line, pointer, memory, bytes, use);
    if (use != kWrite && !tensor.has_values && !holds_values()) make_up_value(pointer, bytes, DType::Int64);
    if (!is_inside) return {};
    const bool has_shadow = shadows[memory + 1] != nullptr;
    follow_run(line, memory, offset, bytes, use != kRead, !has_shadow);
    if (unlikely(!follows)) work_done += kFarAccessWork;
    return {memory, offset, has_shadow && follows ? bytes : 0};
}

template <typename Judge>
TILECALC_INLINE void mark(Line& line, const Spot& spot, Use use, Judge judge) {
    shadows[spot.memory + 1]->each_cell(spot.offset, spot.bytes, line.hint,
                                        [&](Shadow::Page& page, int64_t at, int64_t offset, int64_t bytes) {
                                            page.used[use] |= uint64_t{1} << at;
                                            judge(page, at, Spot{spot.memory, offset, bytes});
                                        });
}

TILECALC_INLINE uint64_t bits_at(const uint8_t* pointer, int64_t bytes) {
    uint64_t bits = 0;
    copy_element(&bits, pointer, bytes);
    return bits;
}

TILECALC_INLINE void judge_pending() {
    Line& line = *std::exchange(pending.line, nullptr);
    const Spot& whole = pending.spot;
    const uint8_t* old = whole.bytes <= kLargestElementBytes ? reinterpret_cast<const uint8_t*>(&pending.old_bits)
                                                             : pending.old_bytes.data();
    mark(line, whole, kWrite, [&](Shadow::Page& page, int64_t at, const Spot& spot) {
        const uint8_t* pointer = pending.pointer + (spot.offset - whole.offset);
        const uint64_t old_bits = bits_at(old + (spot.offset - whole.offset), spot.bytes);
        const bool differs = old_bits != bits_at(pointer, spot.bytes);
        page.changed |= static_cast<uint64_t>(differs && holds_values()) << at;
        changes += differs ? 1 : 0;
        races.write(page.cells[at], line.number, spot, pointer, old_bits, differs || !holds_values());
    });
    if (unlikely(threads_have_cached) && whole.memory >= 0) write_by_cache(whole);
}

void report_repeat(int32_t memory, const Shadow::Repeat& repeat) {
    Finding* finding = report(Code::CoreOverlap, site_of(repeat.line), Severity::Warning, memory);
    if (finding == nullptr) return;
    finding->message = text("Threads of cores ", repeat.other_core, " and ", current_core(), " both write ",
                            describe(*finding, {memory, repeat.offset, 1}),
                            ". That is harmless if the values are equal, which only a smaller case shows.");
    finding->help = "Give each core places of its own, or use an atomic such as asc_atomic_add.";
}

void declare_shadow(int32_t memory) {
    std::vector<Shadow::Piece> pieces;
    std::vector<Shadow::Repeat> repeats;
    shadows[memory + 1]->hand_over(pieces, repeats);
    if (!repeats.empty() && !holds_values()) report_repeat(memory, repeats[0]);
    std::stable_sort(pieces.begin(), pieces.end(), [](const auto& a, const auto& b) { return a.line < b.line; });
    for (size_t at = 0; at < pieces.size();) {
        const LineNumber line = pieces[at].line;
        Instruction call(kThread, PIPE_V, site_of(line));
        for (; at < pieces.size() && pieces[at].line == line; ++at)
            declare(call, memory, pieces[at].span, pieces[at].use);
    }
}

class LaunchCloser final : public Observer {
    bool watches_calls_on(Lane) const override { return false; }
    bool watches_flags_and_barriers() const override { return false; }

    // A run that ends within a launch still shows its races, and how far its reads have come.
    void run_ends(bool) override {
        if (access_by_thread == nullptr) return;
        watchdog.most_work = INT64_MAX;
        watchdog.is_overdue = 0;
        note_switch();
        races.end_launch();
        report_stale_reads();
        declare_all_input_reads();
    }

    void add_to(protocol::KernelAnswer& answer) override {
        answer.load_steps = std::max(answer.load_steps, most_steps(false));
        answer.store_steps = std::max(answer.store_steps, most_steps(true));
    }
};

const bool closer_is_added =
    add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<LaunchCloser>(); });

}  // namespace

Polled polled;

void finish_write() {
    if (pending.line != nullptr) judge_pending();
}

void note_access(uint8_t* pointer, int64_t bytes, bool writes, PointerUse how, const void* caller) {
    const bool is_unaligned = (how & kAligned) != 0 && (reinterpret_cast<uintptr_t>(pointer) & (bytes - 1)) != 0;
    if (!writes && !is_unaligned && is_description(pointer, bytes)) {
        work_done += kDescriptionWork;
        return;
    }
    Line& line = line_at(caller, writes ? kWrite : kRead);
    if (unlikely(is_unaligned)) stop_at_unaligned(line.site(), bytes);
    // To copy a struct, g++ calls the hook of the store first. So a load of other bytes cannot judge the last write.
    if (pending.line != nullptr &&
        (writes || (pointer < pending.pointer + pending.spot.bytes && pending.pointer < pointer + bytes)))
        judge_pending();
    const Spot spot = place_access(line, pointer, bytes, writes ? kWrite : kRead);
    if (!writes) note_scalar_read(pointer, bytes, true);
    if (spot.bytes == 0) return;
    if (!writes) {
        if (unlikely((how & kVolatile) != 0)) {
            note_polled(spot);
        } else if (spot.memory >= 0) {
            read_by_cache(spot, line.number, *shadows[spot.memory + 1]);
        }
        protocols.note_read(line.number, pointer);
        return mark(line, spot, kRead, [&](Shadow::Page& page, int64_t at, const Spot& each) {
            races.read(page.cells[at], line.number, each);
        });
    }
    pending.line = &line;
    pending.pointer = pointer;
    pending.spot.memory = spot.memory;
    pending.spot.offset = spot.offset;
    pending.spot.bytes = bytes;
    if (bytes <= kLargestElementBytes) {
        pending.old_bits = bits_at(pointer, bytes);
    } else {
        pending.old_bytes.assign(pointer, pointer + bytes);
    }
}

__attribute__((noinline)) uint64_t begin_update(void* address, int64_t bytes, Update update) noexcept {
    auto* pointer = static_cast<uint8_t*>(address);
    Line& line = line_at(__builtin_return_address(0), kUpdate);
    if (access_by_thread == nullptr) not_modelled(line.site(), "an atomic of SIMT code outside a SIMT function");
    if ((reinterpret_cast<uintptr_t>(pointer) & (bytes - 1)) != 0) stop_at_unaligned(line.site(), bytes);
    finish_write();
    protocols.note_update(line.number, pointer, update);
    const Spot spot = in_arena(pointer) ? place_access(line, pointer, bytes, kUpdate) : Spot{};
    updated = spot;
    if (spot.bytes != 0) {
        note_polled(spot);
        if (update != Update::Counts) excuse_stale_read(spot);
        mark(line, spot, kUpdate, [&](Shadow::Page& page, int64_t at, const Spot& each) {
            races.update(page.cells[at], line.number, each, update);
            // Its own read before it is no race with the atomics of other cores.
            if (update != Update::Counts && each.memory >= 0) page.used[kRead] &= ~(uint64_t{1} << at);
        });
    }
    note_scalar_read(pointer, bytes, true);
    return bits_at(pointer, bytes);
}

void end_update(void* address, int64_t bytes, uint64_t bits) noexcept {
    changes += bits != bits_at(static_cast<uint8_t*>(address), bytes) ? 1 : 0;
    copy_element(address, &bits, bytes);
    if (threads_have_cached && updated.memory >= 0) write_by_cache(updated);
}

void note_fence() noexcept { protocols.note_fence(); }
void stop_following() { follows = false; }
bool is_following() { return follows; }
int64_t changes_so_far() { return changes; }

void begin_accesses() {
    if (shadows.empty()) {
        shadows.push_back(std::make_unique<Shadow>(Access::kUb));
        for (int32_t memory = 0; memory < static_cast<int32_t>(allocations().size()); ++memory) {
            const Role role = allocations()[memory].role;
            const bool is_written = role != Role::Input || request().expects_input_writes;
            shadows.push_back(is_written ? std::make_unique<Shadow>(memory) : nullptr);
            if (!allocations()[memory].has_values) open_all_without_values(memory);
        }
    }
    access_by_thread = note_access;
    threads_may_order = may_order_across_cores;
}

void end_accesses() {
    finish_write();
    access_by_thread = nullptr;
    races.end_launch();
    report_stale_reads();
    declare_all_input_reads();
    for (int32_t memory = Access::kUb; memory + 1 < static_cast<int32_t>(shadows.size()); ++memory) {
        if (follows && shadows[memory + 1] && !shadows[memory + 1]->is_empty()) declare_shadow(memory);
    }
}

std::string describe(Finding& finding, const Spot& spot) {
    if (spot.memory == Access::kUb)
        return ub_bytes_text(latest_buffer_with(spot.offset, spot.bytes), spot.offset, spot.offset + spot.bytes);
    const Allocation& tensor = allocations()[spot.memory];
    finding.operand = tensor.name;
    finding.start = spot.offset / tensor.element_bytes;
    finding.stop = (spot.offset + spot.bytes - 1) / tensor.element_bytes + 1;
    return text(tensor.name, range_text(finding.start, finding.stop));
}

}  // namespace tilecalc::simt
