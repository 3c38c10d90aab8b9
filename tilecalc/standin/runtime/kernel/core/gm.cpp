#include "kernel/core/gm.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "kernel/core/arena.h"
#include "kernel/core/findings.h"
#include "kernel/core/kernel_file.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "shared/rounding.h"

namespace tilecalc {
namespace {

constexpr size_t kMostOpenedPages = 4096;

// Pages that are mapped only so that a pointer of the kernel does not crash.
std::set<uint8_t*> opened_pages;
// Some of them, by their number in units of the smallest page. This is quicker to ask.
constexpr uintptr_t kLeastPageBytes = 4096;
std::array<uintptr_t, 251> lately_opened;

void prepare(int32_t memory, int64_t start, int64_t stop) {
    Allocation& tensor = mapped_allocations[memory];
    if (tensor.lacks_junk.empty()) return;
    for (int64_t piece = start / kJunkPieceBytes; piece * kJunkPieceBytes < std::min(stop, tensor.bytes); ++piece) {
        if (tensor.lacks_junk[piece] == 0) continue;
        tensor.lacks_junk[piece] = 0;
        const int64_t offset = piece * kJunkPieceBytes;
        fill_with_junk(tensor.start + offset, std::min(kJunkPieceBytes, tensor.bytes - offset));
    }
}

void close_opened_pages() {
    for (uint8_t* page : opened_pages) unmap_pages(page, page_bytes());
    opened_pages.clear();
    lately_opened = {};
}

void open_unmapped(uint8_t* pointer, int64_t bytes, const uint8_t* mapped_start, const uint8_t* mapped_stop) {
    if (opened_pages.size() > kMostOpenedPages) close_opened_pages();
    for (uint8_t* page = pointer - reinterpret_cast<uintptr_t>(pointer) % page_bytes(); page < pointer + bytes;
         page += page_bytes()) {
        const bool is_mapped = page >= mapped_start && page < mapped_stop;
        if (!is_mapped && opened_pages.insert(page).second) map_pages(page, page_bytes());
    }
}

void report_wild(const Instruction& call, const void* address, bool writes) {
    if (Finding* finding = report(writes ? Code::GmWriteOob : Code::GmReadOob, call.site(), Severity::Error, -1)) {
        const bool is_null = reinterpret_cast<uintptr_t>(address) < (uintptr_t{1} << 32);
        finding->message = text(call.name(), writes ? " writes" : " reads",
                                is_null ? " through a null address." : " at an address that is far from every tensor.");
        finding->help = is_null ? "Call SetGlobalBuffer first. An optional input that is left out has a null address."
                                : "Check the offset for a negative number or a wrong type.";
    }
}

const char* help_for(const Allocation& tensor, const Span& span, Severity severity) {
    if (tensor.role == Role::Workspace)
        return "The host must ask for the system's workspace (GetLibApiWorkSpaceSize) plus the kernel's own.";
    if (severity == Severity::Note)
        return "That is harmless for a tensor with its own allocation, and wrong for a view into a larger one.";
    if (span.offset < 0) return "Check the offset for a subtraction that goes below 0.";
    return "Shorten the last core's share and the last tile to what is left, and copy the rest with DataCopyPad.";
}

void report_outside(const Instruction& call, int32_t memory, const Span& span, bool writes) {
    const Allocation& tensor = allocations()[memory];
    const int64_t block_end = round_up(tensor.bytes, limits().block_bytes);
    const bool is_beyond = span.offset < 0 || span.end() > tensor.allocated_bytes;
    const bool is_in_slack = !is_beyond && span.end() > block_end;
    const Severity severity = is_beyond || (is_in_slack && writes) ? Severity::Error
                              : is_in_slack                        ? Severity::Warning
                                                                   : Severity::Note;
    // The tiling data is padded, by how much is not stated.
    if (tensor.role == Role::Tiling && !is_beyond) return;
    const Code code = severity == Severity::Error     ? (writes ? Code::GmWriteOob : Code::GmReadOob)
                      : severity == Severity::Warning ? Code::AllocatorSlack
                                                      : Code::EndPadding;
    Finding* finding = report(code, call.site(), severity, memory);
    if (finding == nullptr) return;
    const int64_t first = tensor.element_at(span.offset);
    const int64_t last = tensor.elements_to(span.end());
    const int64_t size = tensor.element_at(tensor.bytes);
    finding->message =
        text(call.name(), writes ? " writes " : " reads ", tensor.name, range_text(first, last), " of ",
             counted(size, tensor.element_bytes == 1 && tensor.role > Role::Output ? "byte" : "element"), ": ");
    finding->message += span.offset < 0 ? text(-span.offset, " B before its start.")
                                        : text(span.end() - tensor.bytes, " B past its end.");
    if (is_in_slack)
        finding->message += " PyTorch's allocator adds that much, but a view or another allocator does not.";
    finding->help = help_for(tensor, span, severity);
    finding->operand = tensor.name;
    finding->start = span.offset < 0 ? first : std::max(first, size);
    finding->stop = span.offset < 0 ? std::min<int64_t>(last, 0) : last;
}

void report_input_written(const Instruction& call, int32_t memory, const Span& span) {
    const Allocation& tensor = allocations()[memory];
    if (span.end() <= 0 || span.offset >= tensor.bytes) return;
    Finding* finding = report(Code::InputOverwritten, call.site(), Severity::Warning, memory);
    if (finding == nullptr) return;
    finding->operand = tensor.name;
    finding->start = tensor.element_at(std::max<int64_t>(span.offset, 0));
    finding->stop = tensor.elements_to(std::min(span.end(), tensor.bytes));
    finding->message =
        text(call.name(), " writes ", tensor.name, range_text(finding->start, finding->stop), ", which is an input.");
    finding->help =
        "If the kernel is meant to update it, give it with --inout. Otherwise keep results in an output or the "
        "workspace.";
}

}  // namespace

std::vector<Allocation> mapped_allocations;
int64_t gm_writes_so_far = 0;

void map_allocations(std::vector<Allocation> wanted) {
    mapped_allocations = std::move(wanted);
    int64_t largest_bytes = 0;
    for (const Allocation& each : mapped_allocations) largest_bytes = std::max(largest_bytes, each.bytes);
    place_arena(std::min(limits().cores, request().block_dim), static_cast<int64_t>(mapped_allocations.size()),
                largest_bytes);
    for (size_t at = 0; at < mapped_allocations.size(); ++at) {
        Allocation& each = mapped_allocations[at];
        each.start = tensor_slot(static_cast<int64_t>(at));
        const bool is_written = each.role == Role::Output || each.role == Role::Workspace;
        // Without values nothing is stored, so what a store should have changed cannot be trusted.
        each.has_values = is_written ? holds_values() : each.descriptor >= 0 || each.role == Role::List;
        // The allocator gives an empty tensor no memory at all.
        each.allocated_bytes =
            each.bytes == 0 ? 0 : round_up(each.bytes + limits().allocator_extra_bytes, limits().allocator_unit_bytes);
        if (!each.has_values) continue;
        map_pages(each.start, each.allocated_bytes);
        if (each.descriptor >= 0) map_pages(each.start, each.bytes, each.descriptor, each.role == Role::Output);
        if (each.role != Role::Tiling) fill_with_junk(each.start + each.bytes, each.allocated_bytes - each.bytes);
        if (is_written && !each.initialised) each.lacks_junk.assign(each.bytes / kJunkPieceBytes + 1, 1);
    }
}

bool GmAccess::has_values() const { return memory >= 0 ? allocations()[memory].has_values : table != nullptr; }

uint8_t* GmAccess::in_place() const {
    if (memory < 0 || !has_values() || span.empty()) return nullptr;
    // Runs that lie far apart would give junk to pieces that nothing touches.
    if (span.offset < 0 || span.end() > allocations()[memory].bytes ||
        (span.count > 1 && span.stride > kJunkPieceBytes))
        return nullptr;
    prepare(memory, span.offset, span.end());
    return allocations()[memory].start + span.offset;
}

void GmAccess::read(int64_t offset, uint8_t* to, int64_t bytes) const {
    if (table != nullptr) {
        // What follows a table on the device is not what follows it here.
        const int64_t known = std::clamp<int64_t>(bytes_left_in_variable(table) - offset, 0, bytes);
        std::memcpy(to, table + offset, known);
        fill_with_junk(to + known, bytes - known);
        return;
    }
    const int64_t start = std::max<int64_t>(offset, 0);
    const int64_t stop = has_values() ? std::min(offset + bytes, allocations()[memory].allocated_bytes) : 0;
    if (stop - start != bytes) fill_with_junk(to, bytes);
    if (start >= stop) return;
    prepare(memory, start, stop);
    std::memcpy(to + (start - offset), allocations()[memory].start + start, stop - start);
}

void GmAccess::write(int64_t offset, const uint8_t* from, int64_t bytes) const {
    const int64_t start = std::max<int64_t>(offset, 0);
    const int64_t stop = has_values() ? std::min(offset + bytes, allocations()[memory].allocated_bytes) : 0;
    if (start >= stop) return;
    prepare(memory, start, stop);
    std::memcpy(allocations()[memory].start + start, from + (start - offset), stop - start);
}

GmAccess access_gm(Instruction& call, const void* address, const Span& span, bool writes, bool atomic) {
    const int32_t memory = tensor_near(address);
    if (span.empty()) return {memory, span};
    if (memory < 0) {
        if (!writes && is_kernel_data(address, span.end())) return {memory, span, static_cast<const uint8_t*>(address)};
        report_wild(call, address, writes);
        return {memory, span};
    }
    Span placed = span;
    placed.offset += static_cast<const uint8_t*>(address) - allocations()[memory].start;
    if (placed.offset < 0 || placed.end() > allocations()[memory].bytes) report_outside(call, memory, placed, writes);
    if (writes && allocations()[memory].role == Role::Input) report_input_written(call, memory, placed);
    const bool is_dense = placed.count == 1 || placed.stride == placed.bytes;
    if (is_dense) {
        call.add(memory, Local::kUndeclared, {placed.offset, placed.bytes * placed.count}, writes, atomic);
    } else {
        call.add(memory, Local::kUndeclared, placed, writes, atomic);
    }
    gm_writes_so_far += writes ? 1 : 0;
    if (call.lane() == kStore && writes && !atomic && before_store != nullptr && call.computes())
        before_store(memory, placed);
    return {memory, placed};
}

void open_for_pointer(const GmAccess& access, uint8_t* pointer) {
    const Allocation& tensor = allocations()[access.memory];
    const int64_t mapped_bytes =
        tensor.has_values || tensor.is_open ? round_up(tensor.allocated_bytes, page_bytes()) : 0;
    const int64_t start = std::max<int64_t>(access.span.offset, 0);
    if (const int64_t stop = std::min(access.span.end(), tensor.bytes); tensor.has_values && start < stop)
        prepare(access.memory, start, stop);
    if (access.span.offset >= 0 && access.span.end() <= mapped_bytes) return;
    open_unmapped(pointer, access.span.bytes, tensor.start, tensor.start + mapped_bytes);
}

void open_without_values(uint8_t* pointer, int64_t bytes) {
    const uintptr_t piece = reinterpret_cast<uintptr_t>(pointer) / kLeastPageBytes;
    uintptr_t& known = lately_opened[piece % lately_opened.size()];
    if (known == piece && reinterpret_cast<uintptr_t>(pointer + bytes - 1) / kLeastPageBytes == piece) return;
    const int32_t memory = tensor_near(pointer);
    if (memory < 0 || !allocations()[memory].is_open) open_unmapped(pointer, bytes, nullptr, nullptr);
    known = piece;
}

void open_all_without_values(int32_t memory) {
    constexpr int64_t kMostPieces = 256;
    constexpr int64_t kLeastPieceBytes = int64_t{1} << 20;
    Allocation& tensor = mapped_allocations[memory];
    const int64_t bytes = round_up(tensor.allocated_bytes, page_bytes());
    const int64_t piece_bytes = round_up(bytes / kMostPieces + 1, kLeastPieceBytes);
    close_opened_pages();
    void* piece = mmap(nullptr, piece_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (int64_t done = 0; done < bytes; done += piece_bytes) {
        // With an old size of 0, it maps the same pages again.
        const int64_t size = std::min(piece_bytes, bytes - done);
        if (piece == MAP_FAILED ||
            mremap(piece, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, tensor.start + done) == MAP_FAILED)
            end_run(Ending::NoMemory, text("no room for the addresses of ", tensor.name));
    }
    munmap(piece, piece_bytes);
    tensor.is_open = true;
}

}  // namespace tilecalc
