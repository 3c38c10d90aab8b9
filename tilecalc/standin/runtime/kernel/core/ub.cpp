#include "kernel/core/ub.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/spoilt.h"
#include "kernel/core/values.h"
#include "tilecalc/kernel/tensor.h"

namespace tilecalc {
namespace {

// Memory behind the UB, so that a kernel that overflows still computes, and shows its other faults.
constexpr int64_t kSpareBytes = int64_t{2} << 20;
constexpr int64_t kNearBytes = int64_t{1} << 31;

PerCore<CoreUb> ubs;
std::vector<bool> is_mapped;

int64_t mapped_bytes() { return limits().physical_ub_bytes + kSpareBytes; }

void give_junk(int64_t start, int64_t stop) {
    const int64_t ub_bytes = limits().physical_ub_bytes;
    start = std::max<int64_t>(start, 0);
    stop = std::min(stop, ub_bytes);
    if (start >= stop) return;
    const uint64_t pieces = running_ub->lacks_junk & ub_pieces(start, stop);
    const int64_t piece_bytes = int64_t{1} << running_ub->piece_bits;
    for (uint64_t left = pieces; left != 0; left &= left - 1) {
        const int64_t offset = __builtin_ctzll(left) * piece_bytes;
        fill_with_junk(ub_byte(offset), std::min(piece_bytes, ub_bytes - offset));
    }
    running_ub->lacks_junk &= ~pieces;
}

void report_never_set(const Instruction& call, const char* role) {
    if (Finding* finding = report(Code::BufferOverrun, call.site())) {
        finding->message = text(call.name(), "'s ", role, " has no buffer.");
        finding->help =
            "Call InitBuffer for its queue or TBuf, and take the tensor with AllocTensor or Get before this call.";
    }
}

bool leaves(const Buffer& buffer, const Span& span) {
    return span.offset < buffer.address || span.end() > buffer.address + buffer.bytes;
}

// Whether the bytes lie in this TBuf and those right after it. Only there does one case show who uses them: a queue's
// buffers hold other tiles as soon as a case has more, and the calls' use of the free UB and the reserve is estimated.
bool stays_in_tbufs(int32_t index, const Span& span) {
    int64_t reach = buffer_at(index).address;
    if (span.offset < reach || span.end() > running_ub->reserve_start) return false;
    for (; reach < span.end() && is_buffer(index) && buffer_at(index).is_tbuf && buffer_at(index).address == reach;
         ++index)
        reach += buffer_at(index).bytes;
    return reach >= span.end();
}

// Of several runs, only those that lie wholly inside.
Span part_inside(const Buffer& buffer, const Span& span) {
    const int64_t end = buffer.address + buffer.bytes;
    if (span.count == 1 || span.stride == 0) {
        const int64_t start = std::max(span.offset, buffer.address);
        return {start, std::min(span.end(), end) - start};
    }
    const int64_t skipped = (std::max<int64_t>(buffer.address - span.offset, 0) + span.stride - 1) / span.stride;
    const int64_t start = span.offset + skipped * span.stride;
    const int64_t fitting = start + span.bytes > end ? 0 : (end - start - span.bytes) / span.stride + 1;
    return {start, span.bytes, std::min(fitting, span.count - skipped), span.stride};
}

uint8_t* copy_amid_junk(const Buffer& buffer) {
    struct Copy {
        std::vector<uint8_t> bytes;
        // The part that is not junk.
        Span used = {0, 0};
    };
    // Each source of one call needs its own, and a transpose has 16.
    static std::array<Copy, 16> copies;
    static size_t made = 0;
    Copy& copy = copies[made++ % copies.size()];
    const int64_t bytes = limits().physical_ub_bytes;
    if (copy.bytes.empty()) copy = {std::vector<uint8_t>(bytes), {0, bytes}};
    fill_with_junk(copy.bytes.data() + copy.used.offset, copy.used.bytes);
    const int64_t start = std::min(buffer.address, bytes);
    copy.used = {start, std::min(buffer.bytes, bytes - start)};
    give_junk(start, copy.used.end());
    std::memcpy(copy.bytes.data() + start, ub_byte(start), copy.used.bytes);
    return copy.bytes.data();
}

void describe_overrun(Finding* finding, const Instruction& call, const Local& operand, const Span& span,
                      const char* role, bool writes) {
    if (finding == nullptr) return;
    const Buffer& buffer = running_ub->buffers[operand.buffer];
    finding->message = text(call.name(), writes ? " writes" : " reads", " bytes ",
                            range_text(span.offset - buffer.address, span.end() - buffer.address), " of its ", role,
                            ", whose buffer has ", buffer.bytes, " B.");
    finding->help = text("InitBuffer counts bytes, and this operand's elements have ", operand.element_bytes,
                         " B. Make the buffer larger or the count smaller.");
    finding->related = buffer.site;
}

void report_overflow(const Instruction& call, const Span& span, const char* role, bool writes) {
    if (Finding* finding = report(Code::UbOverflow, call.site())) {
        finding->message =
            text(call.name(), writes ? " writes" : " reads", " UB bytes ", range_text(span.offset, span.end()),
                 " as its ", role, ", but the UB has ", limits().physical_ub_bytes, " B.");
        if (running_ub->top > limits().usable_ub_bytes)
            finding->message += text(" The buffers take ", running_ub->top, " B.");
        finding->help = "Make the tile smaller. Count every buffer of every queue, and every TBuf.";
    }
}

void report_lost_to_reserve(const Instruction& call, const char* role) {
    if (Finding* finding = report(Code::UbOverflow, running_ub->reserve_site)) {
        finding->message =
            text(running_ub->reserve_user, " overwrites the UB's reserve, from byte ", running_ub->reserve_start,
                 ". A buffer there holds data that ", call.name(), " then reads as its ", role, ".");
        finding->help =
            text("Leave the last ", limits().reserve_bytes, " B of the UB free in a kernel that uses this call.");
        finding->related = call.site();
    }
}

std::vector<ReserveBlock>& reserve_blocks() {
    running_ub->reserve.resize(limits().reserve_bytes / limits().block_bytes);
    return running_ub->reserve;
}

// Data in the reserve is lost only if it is written, then overwritten by a call, then read.
void follow_reserve(const Instruction& call, const Span& span, const char* role, bool writes) {
    if (!writes && running_ub->reserve_site == Site::unknown()) return;
    std::vector<ReserveBlock>& blocks = reserve_blocks();
    const auto count = static_cast<int64_t>(blocks.size());
    for (int64_t run = 0; run < span.count; ++run) {
        const int64_t start = span.offset + run * span.stride - running_ub->reserve_start;
        const auto first = blocks.begin() + std::clamp<int64_t>(start / AscendC::ONE_BLK_SIZE, 0, count);
        const auto last =
            blocks.begin() +
            std::clamp<int64_t>((start + span.bytes + AscendC::ONE_BLK_SIZE - 1) / AscendC::ONE_BLK_SIZE, 0, count);
        if (writes) {
            std::fill(first, last, ReserveBlock::HoldsData);
        } else if (std::memchr(&*blocks.begin() + (first - blocks.begin()), static_cast<int>(ReserveBlock::Overwritten),
                               last - first) != nullptr) {
            report_lost_to_reserve(call, role);
            return;
        }
    }
}

}  // namespace

CoreUb* running_ub = nullptr;
void (*note_pointer_in_function)(int64_t, int64_t, bool, Site) = nullptr;

int32_t add_buffer(const Buffer& buffer) {
    running_ub->buffers.push_back(buffer);
    return static_cast<int32_t>(running_ub->buffers.size() - 1);
}

Span room_of_buffer(int32_t index) {
    return is_buffer(index) ? Span{buffer_at(index).address, buffer_at(index).bytes}
                            : Span{0, limits().physical_ub_bytes};
}

int64_t& ub_top() { return running_ub->top; }

std::string ub_bytes_text(int32_t index, int64_t start, int64_t stop) {
    if (is_buffer(index)) {
        const Buffer& buffer = buffer_at(index);
        if (buffer.site.line() != 0 && start >= buffer.address && stop <= buffer.address + buffer.bytes) {
            return text("bytes ", range_text(start - buffer.address, stop - buffer.address),
                        " of the UB buffer declared at ", line_of(buffer.site));
        }
    }
    return text("bytes ", range_text(start, stop), " of the UB");
}

uint8_t* ub_pointer(int64_t address) {
    if (running_ub->lacks_junk != 0) give_junk(0, limits().physical_ub_bytes);
    return ub_byte(address);
}

uint8_t* point_into(int64_t address, int64_t bytes, int32_t buffer) {
    constexpr size_t kMostKept = 128;
    std::vector<PointedAt>& all = running_ub->pointed_at;
    const Span room = is_buffer(buffer) ? room_of_buffer(buffer) : Span{address, bytes};
    const PointedAt added = {room.offset, room.end(), is_buffer(buffer) ? buffer : Local::kUndeclared};
    auto old = std::find_if(all.begin(), all.end(), [&](const PointedAt& each) {
        return each.stop == added.stop && each.buffer == added.buffer;
    });
    if (old == all.end()) old = all.size() < kMostKept ? all.insert(old, added) : old - 1;
    *old = {old->stop == added.stop ? std::min(old->start, added.start) : added.start, added.stop, added.buffer};
    std::rotate(all.begin(), old, old + 1);
    return ub_pointer(address);
}

Local free_ub() {
    return {running_ub->top, std::max<int64_t>(limits().temporary_end - running_ub->top, 0), Local::kUndeclared, 1,
            DType::UInt8};
}

Local local_at(uint64_t address, DType dtype, uint16_t element_bytes) {
    const auto offset = static_cast<int32_t>(address);
    return {offset, limits().physical_ub_bytes - offset, Local::kUndeclared, element_bytes, dtype};
}

bool check_ub_access(const Instruction& call, const Local& operand, const Span& span, const char* role, bool writes) {
    const int64_t end = span.end();
    give_junk(span.offset, end);
    bool leaves_buffer = false;
    if (is_buffer(operand.buffer)) {
        leaves_buffer = leaves(running_ub->buffers[operand.buffer], span);
        if (leaves_buffer) {
            const bool may_be_harmless = writes && stays_in_tbufs(operand.buffer, span);
            Finding* finding = may_be_harmless ? report_stray_write(call) : report(Code::BufferOverrun, call.site());
            describe_overrun(finding, call, operand, span, role, writes);
            buffer_at(operand.buffer).was_written_past |= writes;
        }
    } else if (operand.buffer != Local::kUndeclared) {
        report_never_set(call, role);
        return false;
    }
    if (span.offset >= 0 && end <= running_ub->reserve_start) return true;
    if (span.offset < 0 || end > limits().physical_ub_bytes) {
        if (!leaves_buffer || running_ub->top > limits().physical_ub_bytes) report_overflow(call, span, role, writes);
        return span.offset >= 0 && end <= mapped_bytes();
    }
    // A temporary is dead when its call ends, so it holds nothing to lose.
    if (operand.buffer != Local::kUndeclared) follow_reserve(call, span, role, writes);
    return true;
}

uint8_t* contain_stray_read(const Instruction& call, const Local& operand, Span& span, const char* role) {
    if (!is_buffer(operand.buffer) || !leaves(running_ub->buffers[operand.buffer], span)) return nullptr;
    // A store takes the bytes to global memory.
    if (call.lane() == kStore || span.offset < 0 || span.end() > limits().physical_ub_bytes) return nullptr;
    // After a write past a buffer, they may be the kernel's own data.
    if (!call.works_in_place && (judge_read_of_spoilt(call, span) || buffer_at(operand.buffer).was_written_past))
        return nullptr;
    if (Finding* finding = report(Code::BufferOverrun, call.site(), Severity::Warning)) {
        describe_overrun(finding, call, operand, span, role, false);
        finding->help += " It is harmless only if no result depends on those bytes.";
    }
    const Buffer& buffer = running_ub->buffers[operand.buffer];
    give_junk(span.offset, span.end());
    span = part_inside(buffer, span);
    return holds_values() ? copy_amid_junk(buffer) : running_ub->start;
}

Span within_buffer(const Local& operand, const Span& span) {
    if (!is_buffer(operand.buffer) || !leaves(buffer_at(operand.buffer), span)) return span;
    return part_inside(buffer_at(operand.buffer), span);
}

void overwrite_reserve(const Instruction& call, int64_t bytes) {
    if (limits().reserve_bytes == 0) return;
    running_ub->reserve_user = call.name();
    running_ub->reserve_site = call.site();
    std::vector<ReserveBlock>& blocks = reserve_blocks();
    const int64_t count = std::min<int64_t>((bytes + limits().block_bytes - 1) / limits().block_bytes, blocks.size());
    std::replace(blocks.begin(), blocks.begin() + count, ReserveBlock::HoldsData, ReserveBlock::Overwritten);
    if (running_ub->top <= running_ub->reserve_start) return;
    if (Finding* finding = report(Code::UbOverdeclared, call.site(), Severity::Warning)) {
        finding->message = text(call.name(), " uses the UB's reserve, from byte ", running_ub->reserve_start,
                                ", and the buffers take ", running_ub->top, " B.");
        finding->help = text("Leave the last ", limits().reserve_bytes,
                             " B of the UB free. With a full tile, data there can be lost.");
    }
}

void enter_ub(int64_t physical_core, bool fresh) {
    running_ub = &*ubs;
    if (!fresh) return;
    running_ub->start = ub_slot(physical_core);
    running_ub->reserve_start = limits().reserve_start;
    is_mapped.resize(limits().cores);
    if (!is_mapped[physical_core]) map_pages(running_ub->start, mapped_bytes());
    is_mapped[physical_core] = true;
    const int64_t last_byte = limits().physical_ub_bytes - 1;
    while (last_byte >> running_ub->piece_bits >= 64) ++running_ub->piece_bits;
    if (holds_values()) running_ub->lacks_junk = ub_pieces(0, last_byte + 1);
}

bool find_in_ub(const void* pointer, int64_t& address) {
    address =
        static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(running_ub->start));
    return address >= -kNearBytes && address < kNearBytes;
}

}  // namespace tilecalc
