// Counts what each core moves, and keeps a fingerprint of all the addresses that the kernel used.
#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

struct CoreTraffic {
    int64_t copies_in = 0;
    int64_t copies_out = 0;
    int64_t bytes_in = 0;
    int64_t bytes_out = 0;
    int64_t output_bytes = 0;
    int64_t scalar_accesses = 0;
    int64_t vector_calls = 0;
};

// How one allocation was read.
struct Loads {
    int64_t longest_bytes = 0;
    int64_t reach_bytes = 0;
};

// The last store to one byte, for Python to say who wrote a wrong value.
struct Watch {
    int64_t memory = -1;
    int64_t byte = 0;
    int64_t core = -1;
    Site site = Site::unknown();
};

bool contains(const Span& span, int64_t byte) {
    if (byte < span.offset || byte >= span.end()) return false;
    return span.stride <= span.bytes || (byte - span.offset) % span.stride < span.bytes;
}

class Traffic : public Observer {
public:
    Traffic() : cores_(number_setting("block_dim")), lists_copies_(setting("list_copies") == "1") {
        if (!setting("watch_memory").empty()) watch_ = {number_setting("watch_memory"), number_setting("watch_byte")};
    }

private:
    void instruction(const Instruction& call) override {
        CoreTraffic& core = cores_[current_core()];
        core.vector_calls += call.pipe() == PIPE_V ? 1 : 0;
        bool reaches_gm = false;
        for (const Access& access : call.accesses()) {
            const Span& span = access.span;
            fingerprint_ = (fingerprint_ << 7 | fingerprint_ >> 57) * 0x9E3779B97F4A7C15ULL +
                           static_cast<uint64_t>(span.offset) * 31 + static_cast<uint64_t>(span.end()) * 1021 +
                           span.count + access.memory;
            if (access.memory < 0) continue;
            reaches_gm = true;
            // Only whole elements are sure to be moved.
            const int64_t odd_bytes =
                call.pipe() == PIPE_S ? 0 : span.bytes % std::max<int64_t>(call.widest_element_bytes(), 1);
            (access.writes ? core.bytes_out : core.bytes_in) += (span.bytes - odd_bytes) * span.count;
            if (access.writes && allocations()[access.memory].role == Role::Output)
                core.output_bytes += span.bytes * span.count;
            if (access.writes && access.memory == watch_.memory && contains(span, watch_.byte)) {
                watch_.core = current_core();
                watch_.site = call.site();
            }
            if (!access.writes) note_load(access.memory, span);
            if (lists_copies_ && call.pipe() != PIPE_S) copies_.emplace_back(current_core(), access);
        }
        core.copies_in += call.pipe() == PIPE_MTE2 ? 1 : 0;
        core.copies_out += call.pipe() == PIPE_MTE3 ? 1 : 0;
        core.scalar_accesses += call.pipe() == PIPE_S && reaches_gm ? 1 : 0;
    }

    void note_load(int32_t memory, const Span& span) {
        if (loads_.empty()) loads_.resize(allocations().size());
        Loads& loads = loads_[memory];
        loads.longest_bytes = std::max<int64_t>(loads.longest_bytes, span.bytes * span.count);
        loads.reach_bytes = std::max<int64_t>(loads.reach_bytes, span.end());
    }

    void run_ends(bool finished) override {
        const auto is_idle = [](const CoreTraffic& core) { return core.bytes_out == 0; };
        const int64_t idle = std::count_if(cores_.begin(), cores_.end(), is_idle);
        // If no core writes, the output is empty or uncovered.
        if (!finished || idle == 0 || idle == block_dim()) return;
        if (Finding* finding = report("idle-core", Site::unknown(), Severity::Warning)) {
            finding->core = std::find_if(cores_.begin(), cores_.end(), is_idle) - cores_.begin();
            finding->count = idle;
            finding->message =
                text(idle, " of the ", block_dim(), " launched cores ", idle == 1 ? "writes" : "write", " nothing.");
            finding->help = "Compute the block dim again after the share is rounded up.";
        }
    }

    void write_section(Json& json) override {
        json.key("fingerprint").number(static_cast<int64_t>(fingerprint_)).key("cores").open('[');
        for (const CoreTraffic& core : cores_) {
            json.open('[').number(core.copies_in).number(core.copies_out).number(core.bytes_in).number(core.bytes_out);
            json.number(core.output_bytes).number(core.scalar_accesses).number(core.vector_calls).close(']');
        }
        json.close(']')
            .key("watched")
            .open('{')
            .key("core")
            .number(watch_.core)
            .key("site")
            .site(watch_.site)
            .close('}');
        json.key("loads").open('[');
        for (const Loads& loads : loads_) {
            json.open('[').number(loads.longest_bytes).number(loads.reach_bytes).close(']');
        }
        json.close(']');
        json.key("copies").open('[');
        for (const auto& [core, access] : copies_) {
            json.open('[').number(core).number(access.memory).boolean(access.writes).number(access.span.offset);
            json.number(access.span.bytes).number(access.span.count).number(access.span.stride).close(']');
        }
        json.close(']');
    }

    std::vector<CoreTraffic> cores_;
    std::vector<Loads> loads_;
    uint64_t fingerprint_ = 0;
    Watch watch_;
    bool lists_copies_;
    std::vector<std::pair<int64_t, Access>> copies_;
};

const bool registered = add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<Traffic>(); });

}  // namespace
}  // namespace tilecalc
