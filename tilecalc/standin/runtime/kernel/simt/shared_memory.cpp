#include "kernel/simt/shared_memory.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "shared/rounding.h"

namespace tilecalc::simt {
namespace {

// Between static variables, so that an overrun of one is not in the next.
constexpr int64_t kGapBytes = 64;
// A row too many is further off. The wider gaps take the room that a launch must leave for the cache anyway.
constexpr int64_t kWideGapBytes = 1024;
constexpr size_t kMostWideGaps = 16;

struct Static {
    int number;
    int32_t buffer;
    // As declared. The buffer is whole blocks.
    int64_t bytes;
};

// The device has the static variables first. Here they are last, so that a buffer keeps its address.
struct SharedUb {
    std::vector<Static> statics;
    int64_t static_bytes = 0;
    int64_t statics_start = limits().usable_ub_bytes;
    // Those that the arguments of this launch point into.
    std::vector<int32_t> given;
    // Threads may use bytes that are in no buffer.
    bool is_open = false;
    bool has_dynamic_array = false;
};

PerCore<SharedUb> shared_ubs;
bool has_launched = false;

bool lies_in(const Buffer& buffer, int64_t address, int64_t bytes) {
    return address >= buffer.address && address + bytes <= buffer.address + buffer.bytes;
}

void require_cache(Site site) {
    const int64_t taken = request().dynamic_ub_bytes.value_or(0) + shared_ubs->static_bytes;
    const int64_t least = rule("Simt::VF_CALL").number("least_cache_bytes");
    if (taken <= limits().usable_ub_bytes - least) return;
    if (Finding* finding = report(Code::KernelFailed, site)) {
        finding->message =
            text("The launch fails: the kernel takes ", taken, " B of the UB, and with SIMT code it may take ",
                 limits().usable_ub_bytes - least, " B.");
        finding->help =
            text("Leave ", least, " B for the threads' cache, in the size that SetLocalMemorySize is given.");
    }
}

void note_given(int64_t address) {
    bool is_in_buffer = false;
    for (int32_t index = 0; is_buffer(index); ++index) {
        if (!lies_in(buffer_at(index), address, 1)) continue;
        shared_ubs->given.push_back(index);
        is_in_buffer = true;
    }
    shared_ubs->is_open |= !is_in_buffer;
}

// What threads may use of it.
Buffer as_declared(int32_t index) {
    Buffer buffer = buffer_at(index);
    for (const Static& each : shared_ubs->statics) {
        if (each.buffer == index) buffer.bytes = each.bytes;
    }
    return buffer;
}

void report_overrun(const Buffer& buffer, int64_t address, int64_t bytes, bool writes, bool is_sure, Site site) {
    Finding* finding = report(Code::BufferOverrun, site, is_sure ? Severity::Error : Severity::Warning);
    if (finding == nullptr) return;
    const int64_t offset = address - buffer.address;
    finding->message = text("A thread ", writes ? "writes" : "reads", " bytes ", range_text(offset, offset + bytes),
                            " of a buffer that has ", buffer.bytes, " B.");
    finding->help = "Check the thread's index against the buffer's length, or make the buffer larger.";
    if (!writes) finding->help += " It is harmless only if no result depends on those bytes.";
    if (writes && !is_sure) finding->help += " It is harmless only if the line is meant to fill the next buffer too.";
    finding->related = buffer.site;
}

// All pipes count: past the declared size lie the threads' stacks and their cache.
class DeclaredSize final : public Observer {
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        for (const Access& access : call.accesses()) note(access, call.name(), call.site());
    }
    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) note(call.access(), call.name, call.site);
    }

    void note(const Access& access, const char* call, Site site) {
        if (access.memory != Access::kUb || !access.writes || access.span.end() <= end_) return;
        // How much of the free UB a high-level call takes is only our estimate.
        const bool is_free_ub = access.span.offset == ub_top() || (ub_top() > 0 && access.span.offset > ub_top());
        if (is_free_ub && access.buffer == Local::kUndeclared && std::strcmp(call, "thread") != 0) return;
        if (shared_ubs->static_bytes > 0 && access.span.offset >= shared_ubs->statics_start) return;
        end_ = access.span.end();
        call_ = call;
        site_ = site;
        core_ = current_core();
    }

    void run_ends(bool) override {
        if (!has_launched || core_ < 0) return;
        if (Finding* finding = report_on(core_, kNoCore, Code::UbOverflow, site_)) {
            const std::optional<int64_t>& declared = request().dynamic_ub_bytes;
            finding->message = text(call_, " writes the UB up to byte ", end_, ", but the launch declares ",
                                    declared ? text(*declared, " B") : "no size",
                                    ". In a kernel with SIMT code, the rest is the threads' own.");
            finding->help = "Give SetLocalMemorySize the size of all buffers, or make the tile smaller.";
        }
    }

    // With no size the cache is at its largest. Shipped operators use the bytes below it.
    int64_t end_ = request().dynamic_ub_bytes.value_or(limits().usable_ub_bytes -
                                                       rule("Simt::VF_CALL").number("most_cache_bytes"));
    const char* call_ = "";
    Site site_ = Site::unknown();
    int64_t core_ = -1;
};

const bool declared_size_is_added =
    add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<DeclaredSize>(); });

}  // namespace

void share_ub(const Argument* arguments, size_t count, Site site) {
    has_launched = true;
    require_cache(site);
    SharedUb& shared = *shared_ubs;
    shared.given.clear();
    shared.is_open = false;
    for (const Argument* each = arguments; each != arguments + count; ++each) {
        if (in_arena(each->value)) {
            if (int64_t address = 0; find_in_ub(each->value, address)) note_given(address);
            continue;
        }
        // A struct may have pointers too.
        for (size_t at = 0; at + sizeof(void*) <= each->bytes; at += sizeof(void*)) {
            const void* word = nullptr;
            std::memcpy(static_cast<void*>(&word), static_cast<const char*>(each->value) + at, sizeof(word));
            if (int64_t address = 0; find_in_ub(word, address)) note_given(address);
        }
    }
}

bool check_ub(UbRange& range, int64_t address, int64_t bytes, bool writes, Site site) {
    const SharedUb& shared = *shared_ubs;
    if (address < 0 || address + bytes > limits().physical_ub_bytes) {
        Instruction call("thread", PIPE_V, site);
        if (!check_ub_access(call, local_at(address, DType::UInt8, 1), {address, bytes}, "pointer", writes))
            end_run(Ending::Stopped, "at a pointer that leaves the UB", site);
        return false;
    }
    std::vector<Buffer> usable;
    usable.reserve(shared.given.size() + shared.statics.size());
    for (const int32_t index : shared.given) usable.push_back(as_declared(index));
    for (const Static& each : shared.statics) usable.push_back(as_declared(each.buffer));
    const Buffer* nearest = nullptr;
    const Buffer* left = nullptr;
    const Buffer* entered = nullptr;
    for (const Buffer& buffer : usable) {
        if (lies_in(buffer, address, bytes)) entered = &buffer;
        if (buffer.address == range.start && range.launch == UbRange::launches) left = &buffer;
        const auto distance = [&](const Buffer& each) {
            return std::max(each.address - address, address - each.address - each.bytes);
        };
        if (nearest == nullptr || distance(buffer) < distance(*nearest)) nearest = &buffer;
    }
    if (entered != nullptr) {
        // A pointer does not say which buffer it is of. But a line seldom goes on into the next on purpose.
        if (writes && left != nullptr && left != entered) {
            const bool goes_up = left->address + left->bytes == entered->address;
            if (goes_up || entered->address + entered->bytes == left->address)
                report_overrun(goes_up ? *left : *entered, goes_up ? address : left->address, bytes, true, false, site);
        }
        range = {entered->address, entered->address + entered->bytes, UbRange::launches};
        return true;
    }
    ub_pointer(0);
    const bool is_free = shared.is_open || shared.has_dynamic_array || nearest == nullptr;
    const int64_t free_end = shared.statics.empty() ? limits().physical_ub_bytes : shared.statics_start - kGapBytes;
    if (is_free && address + bytes <= free_end) {
        range = {0, free_end, UbRange::launches};
    } else if (nearest != nullptr) {
        report_overrun(left != nullptr ? *left : *nearest, address, bytes, writes, writes, site);
    }
    return true;
}

int32_t latest_buffer_with(int64_t address, int64_t bytes) {
    auto index = static_cast<int32_t>(running_ub->buffers.size()) - 1;
    while (index >= 0 && !(lies_in(buffer_at(index), address, bytes) && buffer_at(index).site.line() != 0)) --index;
    return index;
}

void* static_ub(int64_t bytes, int number, Site site) noexcept {
    SharedUb& shared = *shared_ubs;
    // Each instance of a template has its own.
    for (const Static& each : shared.statics) {
        if (each.number == number && each.bytes == bytes) return ub_pointer(buffer_at(each.buffer).address);
    }
    // As a TPipe's buffer is, since copies move whole blocks.
    const int64_t room = round_up(bytes, limits().block_bytes);
    const bool has_wide_gap = has_launched && shared.statics.size() < kMostWideGaps;
    shared.static_bytes += room;
    shared.statics_start -= room + (has_wide_gap ? kWideGapBytes : kGapBytes);
    if (shared.statics_start < ub_top()) {
        if (Finding* finding = report(Code::UbOverflow, site)) {
            finding->message = text("The static variables take ", shared.static_bytes, " B of the UB, and the buffers ",
                                    ub_top(), " B. It has ", limits().usable_ub_bytes, " B.");
            finding->help = "Make the tile smaller.";
        }
        end_run(Ending::Stopped, "at a variable that does not fit in the UB", site);
    }
    this_request.limits.temporary_end = std::min(limits().temporary_end, shared.statics_start);
    const int32_t buffer = add_buffer({shared.statics_start, room, AscendC::TPosition::VECCALC, site, 0});
    shared.statics.push_back({number, buffer, bytes});
    if (has_launched) require_cache(site);
    return ub_pointer(shared.statics_start);
}

void* dynamic_ub() noexcept {
    shared_ubs->has_dynamic_array = true;
    return ub_pointer(0);
}

Local local_of(const void* pointer, DType dtype, uint16_t element_bytes) noexcept {
    int64_t address = 0;
    if (!find_in_ub(pointer, address)) not_modelled(Site::unknown(), "a copy with a UB array outside any function");
    Local operand = local_at(address, dtype, element_bytes);
    for (const Static& each : shared_ubs->statics) {
        if (lies_in(buffer_at(each.buffer), address, 1)) operand.buffer = each.buffer;
    }
    return operand;
}

Space space_of(const void* pointer) noexcept {
    return tensor_near(pointer) >= 0 ? Space::Global : in_arena(pointer) ? Space::Ub : Space::Local;
}

}  // namespace tilecalc::simt
