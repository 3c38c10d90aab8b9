// Counts what each core moves, and keeps a fingerprint of all the addresses that the kernel used.
#include <algorithm>

#include "kernel/checks/read_set.h"
#include "kernel/core/cores.h"
#include "kernel/core/debugger.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/stack.h"

namespace tilecalc {
namespace {

using protocol::CoreWork;

struct Loading {
    int64_t longest_bytes = 0;
    int64_t reach_bytes = 0;
    Site longest_site = Site::unknown();
    // For a tensor that the caller gives values.
    std::optional<ReadSet> read;
};

// The last store to one byte, for Python to say who wrote a wrong value.
struct Watch {
    int64_t memory = -1;
    int64_t byte = 0;
    int64_t core = -1;
    Site site = Site::unknown();
    std::vector<const void*> callers = {};
};

bool contains(const Span& span, int64_t byte) {
    if (byte < span.offset || byte >= span.end()) return false;
    return span.stride <= span.bytes || (byte - span.offset) % span.stride < span.bytes;
}

inline uint64_t with_access(uint64_t fingerprint, const Access& access) {
    const Span& span = access.span;
    return (fingerprint << 7 | fingerprint >> 57) * 0x9E3779B97F4A7C15ULL +
           (static_cast<uint64_t>(span.offset) * 31 + static_cast<uint64_t>(span.end()) * 1021 + span.count +
            access.memory);
}

class Traffic : public Observer {
public:
    Traffic() : cores_(request().block_dim), loads_(allocations().size()) {
        for (size_t at = 0; at < loads_.size() && !request().second_junk; ++at) {
            const Allocation& tensor = allocations()[at];
            if (tensor.role == Role::Input || (tensor.role == Role::Output && tensor.initialised))
                loads_[at].read.emplace(tensor.bytes, tensor.element_bytes, tensor.per_byte);
        }
        if (const auto& watch = request().watch) watch_ = {watch->memory, watch->byte};
    }

private:
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        CoreWork& core = cores_[current_core()];
        for (const Access& access : call.accesses()) {
            fingerprint_ = with_access(fingerprint_, access);
            if (access.memory < 0) continue;
            // Only whole elements are sure to be moved.
            count(core, access, access.span.bytes % std::max<int64_t>(call.widest_element_bytes(), 1), call.site());
        }
        core.copies_in += call.lane() == kLoad ? 1 : 0;
        core.copies_out += call.lane() == kStore ? 1 : 0;
    }

    void scalar_calls(ScalarBatch batch) override {
        CoreWork& core = cores_[current_core()];
        uint64_t fingerprint = fingerprint_;
        for (const ScalarCall& call : batch) {
            fingerprint = with_access(fingerprint, call.access());
            if (call.memory >= 0) count(core, call.access(), 0, call.site);
        }
        fingerprint_ = fingerprint;
    }

    __attribute__((always_inline)) void count(CoreWork& core, const Access& access, int64_t odd_bytes,
                                              const Site& site) {
        const Span& span = access.span;
        if (!access.writes) {
            core.bytes_in += (span.bytes - odd_bytes) * span.count;
            return note_load(loads_[access.memory], span, site);
        }
        core.bytes_out += (span.bytes - odd_bytes) * span.count;
        if (allocations()[access.memory].role == Role::Output) core.output_bytes += span.bytes * span.count;
        if (access.memory == watch_.memory && contains(span, watch_.byte)) {
            watch_.core = current_core();
            watch_.site = site;
            watch_.callers = call_stack();
            tell_debugger(DebugEvent::WatchedStore);
        }
    }

    __attribute__((always_inline)) static void note_load(Loading& loads, const Span& span, const Site& site) {
        if (unlikely(span.bytes * span.count > loads.longest_bytes)) {
            loads.longest_bytes = span.bytes * span.count;
            loads.longest_site = site;
        }
        if (loads.read) loads.read->add(span);
        loads.reach_bytes = std::max<int64_t>(loads.reach_bytes, span.end());
    }

    void run_ends(bool finished) override {
        const auto is_idle = [](const CoreWork& core) { return core.bytes_out == 0; };
        const int64_t idle = std::count_if(cores_.begin(), cores_.end(), is_idle);
        // If no core writes, the output is empty or uncovered.
        if (!finished || idle == 0 || idle == block_dim()) return;
        const int64_t first = std::find_if(cores_.begin(), cores_.end(), is_idle) - cores_.begin();
        if (Finding* finding = report_on(first, kNoCore, Code::IdleCore, Site::unknown(), Severity::Warning)) {
            for (int64_t core = first; core < block_dim(); ++core) {
                if (is_idle(cores_[core])) finding->cores.insert(core);
            }
            finding->count = idle;
            finding->message =
                text(idle, " of the ", block_dim(), " launched cores ", idle == 1 ? "writes" : "write", " nothing.");
            finding->help = "Compute the block dim again after the share is rounded up.";
        }
    }

    void add_to(protocol::KernelAnswer& answer) override {
        answer.trace_hash = fingerprint_;
        answer.cores = cores_;
        for (Loading& each : loads_) {
            answer.loads.push_back({each.longest_bytes, each.reach_bytes, place_of(each.longest_site),
                                    each.read ? each.read->finish() : std::nullopt});
        }
        if (watch_.core >= 0) answer.watched = {watch_.core, place_of(watch_.site, watch_.callers)};
    }

    std::vector<CoreWork> cores_;
    std::vector<Loading> loads_;
    uint64_t fingerprint_ = 0;
    Watch watch_;
};

const bool traffic_is_added = add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<Traffic>(); });

}  // namespace
}  // namespace tilecalc
