#include "kernel/reg/accesses.h"

#include <unwind.h>

#include <array>
#include <cstring>
#include <utility>

#include "kernel/core/findings.h"
#include "kernel/core/ub.h"
#include "kernel/reg/barriers.h"
#include "kernel/reg/function.h"
#include "kernel/reg/repeats.h"
#include "kernel/reg/unaligned.h"

namespace tilecalc::reg {
namespace {

constexpr int64_t kCounterValues = int64_t{1} << 16;
// A loop with a wider counter may have exactly 2^16 rounds, but hardly so many times in one function.
constexpr int kWrapsOfEndlessLoop = 16;
// A count that wrapped below 0 is this near to 2^16.
constexpr int64_t kNearWrap = 256;

std::vector<Walk> walks;
// Guesses at a walk's number, by a hash of its code.
std::array<uint32_t, 512> walk_numbers;
std::vector<Touch> touches;

Walk& walk_of(const Caller& caller, Unit unit, int element_bytes) {
    uint32_t& number = walk_numbers[reinterpret_cast<uintptr_t>(caller.code) / 8 % walk_numbers.size()];
    if (likely(number < walks.size() && walks[number].code == caller.code)) return walks[number];
    for (number = 0; number < walks.size(); ++number) {
        if (walks[number].code == caller.code) return walks[number];
    }
    walks.push_back({caller.name, caller.site, caller.code, unit, static_cast<uint8_t>(element_bytes)});
    return walks.back();
}

// Of the tensors whose address the kernel took: the latest that has this byte, or else the nearest below it.
int32_t buffer_meant(int64_t address) {
    const PointedAt* below = nullptr;
    for (const PointedAt& each : running_ub->pointed_at) {
        if (address >= each.start && address < each.stop) return each.buffer;
        if (each.start <= address && (below == nullptr || each.start > below->start)) below = &each;
    }
    // A load may begin just before its data.
    for (const PointedAt& each : running_ub->pointed_at) {
        const bool is_nearer = below == nullptr || each.start - address <= address - below->stop;
        if (each.start > address && each.start - address < kRegisterBytes && is_nearer) return each.buffer;
    }
    return below != nullptr ? below->buffer : Local::kUndeclared;
}

void move_to_buffer_of(Walk& walk, int64_t address) {
    walk.buffer = buffer_meant(address);
    const Span room = room_of_buffer(walk.buffer);
    walk.start = room.offset;
    walk.stop = std::min(room.end(), limits().physical_ub_bytes);
}

// In a helper that is called several times, one instruction may serve buffers that follow each other.
bool is_in_same_loop(Walk& walk) {
    if (function.first_register == nullptr || walk.life != function.lives) return false;
    if (!walk.is_beside_registers)
        walk.is_beside_registers = _Unwind_FindEnclosingFunction(const_cast<void*>(walk.code)) ==
                                   _Unwind_FindEnclosingFunction(const_cast<void*>(function.first_register->name));
    return walk.is_beside_registers;
}

void report_wrap(const Walk& walk, const std::string& message) {
    if (Finding* finding = report(Code::LoopWraps, walk.site)) {
        finding->message = message;
        finding->help =
            "A loop in a vector function counts in 16 bits. Keep its count from 0 to 65,535: look for a subtraction "
            "from 0, and split a longer loop in two.";
    }
}

[[noreturn]] void stop_as_wrapped(const Walk& walk) {
    const Walk wrapped = walk;
    settle_accesses();
    report_wrap(wrapped, text("The loop around this ", wrapped.name,
                              " does not end. Its counter starts again at 0 after ", kCounterValues, " rounds."));
    end_run(Ending::Stopped, "in a loop that does not end", wrapped.site);
}

__attribute__((cold)) void report_misaligned(const Walk& walk, Address address, int64_t alignment) {
    if (Finding* finding = report(Code::UnalignedUb, walk.site)) {
        finding->message = text(walk.name, stores(walk.unit) ? " writes" : " reads", " at UB byte ", address,
                                ", which is not a multiple of ", alignment, " B.");
        finding->help = text("Pad each row to a multiple of ", alignment, " B, or use ",
                             stores(walk.unit) ? "StoreUnAlign." : "LoadUnAlign.");
    }
}

// Leaves of a load only the bytes that reach a store.
void trim(Touch& load) {
    const Part need = flow.need_of(load.node) & load.filled;
    const int filled = load.filled.stop - load.filled.start;
    if (need.empty()) {
        load.bytes = 0;
    } else if (need.stop - need.start < filled && !load.is_outline) {
        const int start = (need.start - load.filled.start) * load.bytes / filled & -load.grain;
        const int stop = ((need.stop - load.filled.start) * load.bytes + filled - 1) / filled;
        load.address += start;
        load.bytes = ((stop + load.grain - 1) & -load.grain) - start;
    }
}

// Joins each walk's touches into few spans.
class Summary {
public:
    void add(const Touch& touch) {
        Open& open = open_[touch.walk];
        const int64_t stop = touch.address + touch.bytes;
        open.goes_back |= touch.address < open.highest;
        open.lowest = std::min(open.lowest, touch.address);
        open.highest = std::max(open.highest, stop);
        if (open.stop > open.start && open.buffer == touch.buffer && touch.address <= open.stop && stop >= open.start) {
            open.start = std::min(open.start, touch.address);
            open.stop = std::max(open.stop, stop);
            return;
        }
        close(touch.walk);
        open.buffer = touch.buffer;
        open.start = touch.address;
        open.stop = stop;
        open.began = ++runs_;
    }

    void start() {
        open_.assign(walks.size(), {});
        spans_.clear();
    }

    const Declaration& finish(int64_t calls) {
        for (uint32_t walk = 0; walk < open_.size(); ++walk) close(walk);
        std::sort(spans_.begin(), spans_.end(), [](const Joined& a, const Joined& b) { return a.began < b.began; });
        declaration_.calls = calls;
        declaration_.accesses.clear();
        for (const Joined& each : spans_) {
            const Walk& walk = walks[each.walk];
            const Local operand = {0, 0, each.buffer, walk.element_bytes, DType::Other};
            declaration_.accesses.push_back({walk.name, walk.site, operand, each.span, stores(walk.unit)});
        }
        return declaration_;
    }

    // In most functions no store comes near any other access.
    bool may_have_race() const {
        for (size_t at = 0; at < open_.size(); ++at) {
            const Open& store = open_[at];
            const auto meets = [&](const Open& other) {
                return &other != &store && other.lowest < store.highest && store.lowest < other.highest;
            };
            if (stores(walks[at].unit) && (store.goes_back || std::any_of(open_.begin(), open_.end(), meets)))
                return true;
        }
        return false;
    }

private:
    struct Open {
        int64_t start = 0;
        int64_t stop = 0;
        int32_t buffer = 0;
        int64_t began = 0;
        // The walk's latest span.
        size_t joined = SIZE_MAX;
        // Of all its touches.
        int64_t lowest = INT64_MAX;
        int64_t highest = INT64_MIN;
        bool goes_back = false;
    };

    struct Joined {
        Span span;
        int32_t buffer;
        uint32_t walk;
        int64_t began;
    };

    // Tells whether the span now has the run.
    static bool extend(Span& span, int64_t start, int64_t bytes) {
        const int64_t distance = start - span.offset;
        if (bytes != span.bytes || distance < 0) return false;
        if (span.count == 1 && distance > 0) span.stride = distance;
        if (distance == span.count * span.stride && distance > 0) return ++span.count > 0;
        return distance == 0 || (start < span.end() && distance % span.stride == 0);
    }

    void close(uint32_t walk) {
        Open& open = open_[walk];
        const int64_t bytes = open.stop - open.start;
        if (bytes == 0) return;
        if (open.joined != SIZE_MAX && spans_[open.joined].buffer == open.buffer &&
            extend(spans_[open.joined].span, open.start, bytes))
            return;
        open.joined = spans_.size();
        spans_.push_back({{open.start, bytes}, open.buffer, walk, open.began});
    }

    std::vector<Open> open_;
    std::vector<Joined> spans_;
    int64_t runs_ = 0;
    Declaration declaration_;
};

Summary summary;

Touch& add_touch(const Walk& walk, int64_t address, int64_t bytes, uint64_t node, const void* in_register) {
    work_done += kTouchWork;
    Touch& touch = touches.emplace_back();
    touch.node = node;
    touch.in_register = in_register;
    touch.address = address;
    touch.bytes = static_cast<int32_t>(bytes);
    touch.buffer = walk.buffer;
    touch.walk = number_of(walk);
    touch.unit = walk.unit;
    return touch;
}

}  // namespace

Walk& aim(const Caller& caller, Unit unit, int element_bytes, Address address, int alignment) {
    Walk& walk = walk_of(caller, unit, element_bytes);
    auto step = static_cast<Address>(static_cast<uint32_t>(address) - static_cast<uint32_t>(walk.last));
    const bool keeps_step = step == walk.step;
    if (unlikely(!walk.holds(address, 1))) {
        if (!keeps_step || step == 0 || !is_in_same_loop(walk)) {
            const int32_t before = walk.buffer;
            move_to_buffer_of(walk, address);
            if (walk.runs == 0 || (walk.buffer != before && walk.holds(address, 1))) step = 0;
        }
        walk.has_left_ub |= !is_in_ub(address, 1);
        if (walk.has_left_ub && walk.runs > kWrapsOfEndlessLoop * kCounterValues) stop_as_wrapped(walk);
    }
    if (unlikely(walk.same_steps == kCounterValues - 2) && walk.step != 0 &&
        step == static_cast<Address>((1 - kCounterValues) * walk.step) && ++walk.wraps == kWrapsOfEndlessLoop)
        stop_as_wrapped(walk);
    walk.same_steps = keeps_step ? walk.same_steps + 1 : 0;
    walk.step = step;
    walk.last = address;
    walk.life = function.lives;
    ++walk.runs;
    require_aligned(walk, address, alignment);
    return walk;
}

void require_aligned(const Walk& walk, Address address, int alignment) {
    if (unlikely((address & (alignment - 1)) != 0)) report_misaligned(walk, address, alignment);
}

uint32_t number_of(const Walk& walk) { return static_cast<uint32_t>(&walk - walks.data()); }
Walk& walk_at(uint32_t number) { return walks[number]; }

const uint8_t* bytes_to_load(const Walk& walk, int64_t address, int64_t bytes, uint8_t* room) {
    if (likely(walk.holds(address, bytes) && Instruction::before_read == nullptr)) return ub_byte(address);
    // After a write past a buffer, those bytes may be the kernel's own data.
    const bool is_open = is_buffer(walk.buffer) && buffer_at(walk.buffer).was_written_past;
    const int64_t start = std::max(address, is_open ? 0 : walk.start);
    const int64_t stop = std::min(address + bytes, is_open ? limits().physical_ub_bytes : walk.stop);
    for (int64_t at = 0; at < bytes; ++at) room[at] = junk_lanes()[(address + at) & (kRegisterBytes - 1)];
    if (start >= stop) return room;
    // The search for junk must see the bytes before they are used.
    if (Instruction::before_read != nullptr)
        Instruction(walk.name, PIPE_V, walk.site).add(Access::kUb, walk.buffer, {start, stop - start}, false, false);
    std::memcpy(room + (start - address), ub_byte(start), stop - start);
    return room;
}

void store_bytes(const Walk& walk, int64_t address, const uint8_t* from, int64_t bytes) {
    if (unlikely(!walk.holds(address, bytes))) {
        if (!is_in_ub(address, 1)) return;
        bytes = std::min(bytes, limits().physical_ub_bytes - address);
        if (is_buffer(walk.buffer)) buffer_at(walk.buffer).was_written_past = true;
    }
    if (holds_values()) std::memcpy(ub_byte(address), from, bytes);
}

Touch& note_load(const Walk& walk, int64_t address, int64_t bytes, uint64_t node, const void* in_register, Part filled,
                 int grain) {
    Touch& touch = add_touch(walk, address, bytes, node, in_register);
    touch.filled = filled;
    touch.grain = static_cast<uint8_t>(grain);
    return touch;
}

Touch& note_store(const Walk& walk, int64_t address, int64_t bytes, uint64_t node, const void* in_register) {
    return add_touch(walk, address, bytes, node, in_register);
}

void note_barrier(uint16_t orders) {
    if (touches.empty()) return;
    Touch& touch = touches.emplace_back();
    touch.unit = kUnits;
    touch.orders = orders;
}

void note_scalar_access(int64_t address, int64_t bytes, bool writes, Site site) {
    begin_call(site);
    const Caller caller = {"pointer", site, site.code_address()};
    const Walk& walk = aim(caller, writes ? kScalarStore : kScalarLoad, 1, static_cast<Address>(address), 1);
    add_touch(walk, address, bytes, 0, nullptr);
}

bool has_stored_near(const Walk& walk) {
    return std::any_of(walks.begin(), walks.end(),
                       [&](const Walk& other) { return stores(other.unit) && other.buffer == walk.buffer; });
}

bool has_accesses() { return !walks.empty(); }
size_t noted_touches() { return touches.size(); }

void settle_accesses() {
    flow.find_needs();
    summary.start();
    for (Touch& touch : touches) {
        if (touch.unit == kVectorLoad) trim(touch);
        if (touch.bytes > 0) summary.add(touch);
    }
    check_prepared_loads();
    function.stop = 0;
    const Declaration& declaration = summary.finish(std::exchange(function.calls, 1));
    if (request().checks_order && summary.may_have_race()) check_barriers(touches);
    touches.clear();
    flow.clear();
    declare(declaration);
}

void end_walks() {
    for (const Walk& walk : walks) {
        if (walk.has_left_ub && walk.runs % kCounterValues >= kCounterValues - kNearWrap) {
            report_wrap(walk, text("This ", walk.name, " runs ", walk.runs,
                                   " times and leaves the UB, as it would if its loop's count had wrapped below 0."));
        }
    }
    walks.clear();
}

}  // namespace tilecalc::reg
