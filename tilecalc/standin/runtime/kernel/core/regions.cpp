// Cutting the UB into buffers: TPipe, TBufPool and tensors that the kernel places itself.
#include <algorithm>

#include "kernel/core/blocks.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/observer.h"
#include "kernel/core/queues.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"

namespace tilecalc {
namespace {

using AscendC::TPosition;

// What one InitBuffer declared.
struct Declared {
    Site site;
    int64_t address;
    int64_t count;
    int64_t bytes;

    int64_t end() const { return address + count * bytes; }
};

struct CorePipes {
    std::vector<AscendC::TPipe*> alive;
    AscendC::TPipe* newest = nullptr;
    int32_t regions = 0;
    std::vector<Declared> layout;
};

PerCore<CorePipes> core_pipes;
// The layout that reaches furthest, on any core at any time.
std::vector<Declared> fullest;
int64_t fullest_bytes = 0;
int64_t fullest_core = 0;

void require_vector_position(TPosition position, Site site) {
    const bool is_vector =
        position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
    if (!is_vector && position != TPosition::GM)
        not_modelled(site, "a buffer of the cube unit (matmul is out of scope)");
}

void add_to_layout(const Declared& declared) {
    std::vector<Declared>& layout = core_pipes->layout;
    // Placed tensors may be made again in each step.
    const auto covers = [&](const Declared& each) {
        return each.address <= declared.address && declared.end() <= each.end();
    };
    if (declared.bytes > 0 && std::any_of(layout.begin(), layout.end(), covers)) return;
    layout.push_back(declared);
    if (declared.end() <= fullest_bytes) return;
    fullest = layout;
    fullest_bytes = declared.end();
    fullest_core = current_core();
}

// Gives the address.
int64_t cut(Region& region, int64_t count, int64_t bytes, Site site) {
    const int64_t address = region.start + region.used_bytes;
    region.used_bytes += count * bytes;
    if (region.pool_buffers == 0) {
        ub_top() = region.used_bytes;
        add_to_layout({site, address, count, bytes});
    } else if (region.used_bytes > region.bytes) {
        if (Finding* finding = report(Code::UbOverdeclared, site, Severity::Warning)) {
            finding->message =
                text("The buffers of a TBufPool of ", region.bytes, " B take ", region.used_bytes, " B.");
            finding->help = "Make the pool larger. The excess lies in whatever is declared after it.";
        }
    }
    return address;
}

// Gives the index of the first.
int32_t declare(Region& region, TPosition position, int64_t count, int64_t wanted_bytes, Site site) {
    require_vector_position(position, site);
    const int64_t bytes = whole_blocks(wanted_bytes);
    if (bytes == 0 || count == 0) {
        if (Finding* finding = report(Code::ZeroBuffer, site, Severity::Warning)) {
            finding->message = "InitBuffer is asked for 0 B. The buffer then has the next one's address.";
            finding->help = "Return before InitBuffer on a core with no work, and declare only buffers that are used.";
        }
    }
    region.buffers += static_cast<int32_t>(count);
    if (region.buffers > limits().buffers) {
        if (Finding* finding = report(Code::BufferLimit, site)) {
            finding->message =
                text("This makes ", region.buffers, " buffers, and a kernel may have ", limits().buffers, ".");
            finding->help =
                "Call InitBuffer once for each queue, not in the loop. Slice one TBuf in place of many small ones.";
        }
    }
    if (region.pool_buffers != 0 && region.buffers > region.pool_buffers) {
        if (Finding* finding = report(Code::BufferLimit, site, Severity::Warning)) {
            finding->message =
                text("This makes ", region.buffers, " buffers in a TBufPool for ", region.pool_buffers, ".");
            finding->help = "Raise bufIDSize, the second template argument of TBufPool.";
        }
    }
    const int64_t address = cut(region, count, bytes, site);
    const int32_t first = add_buffer({address, bytes, position, site, 0});
    for (int64_t at = 1; at < count; ++at) add_buffer({address + at * bytes, bytes, position, site, 0});
    return first;
}

class LayoutObserver : public EndObserver {
    void run_ends(bool) override {
        if (fullest_bytes <= limits().usable_ub_bytes || has_finding(Code::UbOverflow)) return;
        const auto first_past = std::find_if(
            fullest.begin(), fullest.end(), [](const Declared& each) { return each.end() > limits().usable_ub_bytes; });
        if (Finding* finding =
                report_on(fullest_core, kNoCore, Code::UbOverdeclared, first_past->site, Severity::Warning, 1)) {
            finding->message = text("The buffers take ", fullest_bytes, " B of ", limits().usable_ub_bytes,
                                    " B. This case touches nothing past the UB's end.");
            finding->help = "Make the tile smaller. A larger shape, or another dtype, may use the excess.";
        }
    }

    void add_to(protocol::KernelAnswer& answer) override {
        for (const Declared& each : fullest)
            answer.buffers.push_back({place_of(each.site), each.address, each.count, each.bytes});
    }
};

const bool layout_observer_is_added =
    add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<LayoutObserver>(); });

}  // namespace

void open_pipe(AscendC::TPipe* pipe, Region& region, Site site) {
    std::vector<AscendC::TPipe*>& alive = core_pipes->alive;
    if (std::find(alive.begin(), alive.end(), pipe) == alive.end()) alive.push_back(pipe);
    if (alive.size() > 1) {
        if (Finding* finding = report(Code::QueueMisuse, site, Severity::Warning)) {
            finding->message =
                "A second TPipe is made while the first is alive. Both give out the same UB, and the core can hang.";
            finding->help = "Make one TPipe and pass it on, or call Destroy on the first.";
        }
    } else {
        forget_event_ids();
        forget_mutex_ids();
    }
    region = {};
    region.number = ++core_pipes->regions;
    core_pipes->newest = pipe;
    core_pipes->layout.clear();
    ub_top() = 0;
}

void close_pipe(AscendC::TPipe* pipe, Region& region, bool waits_for_all_pipes, Site site) {
    std::vector<AscendC::TPipe*>& alive = core_pipes->alive;
    const auto found = std::find(alive.begin(), alive.end(), pipe);
    if (found == alive.end()) return;
    alive.erase(found);
    drain_queues(region.number, "Destroy", site);
    if (waits_for_all_pipes) pipe_barrier(PIPE_ALL, site);
}

AscendC::TPipe* current_pipe() { return core_pipes->newest; }

void reset_region(Region& region, Site site) {
    drain_queues(region.number, "Reset", site);
    region.used_bytes = 0;
    region.buffers = 0;
    if (region.pool_buffers != 0) return;
    forget_event_ids();
    forget_mutex_ids();
    core_pipes->layout.clear();
    ub_top() = 0;
}

Region make_pool(Region& parent, int64_t bytes, int32_t buffers, const Region* shared, Site site) {
    require_range("TBufPool", "ranges.bufIDSize", buffers, site);
    if (shared != nullptr && whole_blocks(bytes) > shared->bytes) {
        if (Finding* finding = report(Code::UbOverdeclared, site, Severity::Warning)) {
            finding->message =
                text("A TBufPool of ", bytes, " B shares the memory of one that has ", shared->bytes, " B.");
            finding->help = "Make the shared pool the larger one. The excess lies in whatever is declared after it.";
        }
    }
    const int64_t start = shared != nullptr ? shared->start : cut(parent, 1, whole_blocks(bytes), site);
    return {start, whole_blocks(bytes), 0, 0, ++core_pipes->regions, std::max(buffers, 1)};
}

Local make_buffer(Region& region, TPosition position, int64_t bytes, Site site) {
    const int32_t index = declare(region, position, 1, bytes, site);
    buffer_at(index).is_tbuf = true;
    return {buffer_at(index).address, buffer_at(index).bytes, index, 1, DType::UInt8};
}

int32_t make_queue(Region& region, const QueueKind& kind, int64_t count, int64_t bytes, Site site) {
    require_vector_position(kind.from, site);
    const int32_t first = declare(region, kind.to == TPosition::GM ? kind.from : kind.to, count, bytes, site);
    return add_queue(kind, region.number, first, count, site);
}

Local place_tensor(TPosition position, int64_t address, int64_t bytes, Site site) {
    require_vector_position(position, site);
    add_to_layout({site, address, 1, bytes});
    return {address, bytes, Local::kUndeclared, 1, DType::UInt8};
}

void report_misplaced_tensor(int64_t offset, int64_t bytes, int64_t buffer_bytes, Site site) {
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning)) {
        finding->message =
            text("A TBuf of ", buffer_bytes, " B is asked for its bytes ", range_text(offset, offset + bytes), ".");
        finding->help = text(
            "The length counts elements, and must fit the buffer. The offset counts bytes, and must be a multiple of ",
            kBlockBytes, ".");
    }
}

Local pop_stack_buffer() { return free_ub(); }

TPosition position_of(int32_t buffer) { return is_buffer(buffer) ? buffer_at(buffer).position : TPosition::VECCALC; }

AscendC::TTagType& tag_of(int32_t buffer) {
    if (!is_buffer(buffer)) not_modelled(Site::unknown(), "a user tag on a tensor that no InitBuffer declared");
    return buffer_at(buffer).tag;
}

}  // namespace tilecalc
