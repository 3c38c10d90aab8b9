// Who writes each byte of each output: finds bytes that no core writes, and bytes that two cores write.
#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "kernel/checks/core_runs.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {
namespace {

// Each run takes about 100 B of memory.
constexpr size_t kMostRuns = 6'000'000;

struct Run {
    int64_t stop;
    int32_t core;
    // Runs of earlier phases, and atomic ones, overlap with nothing.
    int32_t phase;
    // The call that wrote its end.
    Site site;
};

constexpr int32_t kAtomicPhase = -1;

class OutputCoverage {
public:
    explicit OutputCoverage(int32_t memory)
        : memory_(memory), tensor_(allocations()[memory]), due_bytes_(tensor_.initialised ? 0 : tensor_.bytes) {}

    __attribute__((always_inline)) void add(int64_t start, int64_t stop, int32_t phase, const char* call,
                                            const Site& site) {
        const auto core = static_cast<int32_t>(current_core());
        if (unlikely(start < 0 || stop > tensor_.bytes)) {
            hidden_.add(start, std::min<int64_t>(stop, 0), core);
            hidden_.add(std::max(start, tensor_.bytes), stop, core);
            start = std::max<int64_t>(start, 0);
            stop = std::min(stop, tensor_.bytes);
        }
        if (start >= stop) return;
        // Most stores continue the last one.
        if (stop <= room_end_ && last_->second.stop == start && last_->second.core == core &&
            last_->second.phase == phase) {
            last_->second.stop = stop;
            last_->second.site.assign(site);
            last_rewrites_ = 0;
            return;
        }
        insert(start, {stop, core, phase, site}, call);
    }

    // A rank and eight sizes, of 64 bits each. Bit 31 of the rank says that they have so many.
    void take_shape(const protocol::ShapeReport& place) {
        std::array<uint64_t, 9> words = {};
        const GmAccess shapes = {static_cast<int32_t>(place.memory), {}};
        shapes.read(place.byte, reinterpret_cast<uint8_t*>(words.data()), sizeof(words));
        const uint64_t rank = words[0] & ~(uint64_t{1} << 31);
        if (!shapes.has_values() || rank == 0 || rank >= words.size()) return;
        uint64_t bytes = tensor_.element_bytes;
        for (size_t axis = 1; axis <= rank; ++axis) {
            if (words[axis] > INT64_MAX || __builtin_mul_overflow(bytes, words[axis], &bytes)) return;
        }
        bytes = bytes / tensor_.per_byte + (bytes % tensor_.per_byte != 0 ? 1 : 0);
        if (bytes > static_cast<uint64_t>(tensor_.bytes)) return;
        due_bytes_ = static_cast<int64_t>(bytes);
        reported_shape_.assign(words.begin() + 1, words.begin() + 1 + rank);
    }

    void report_gaps() const {
        Finding* finding = nullptr;
        int64_t missing_elements = 0;
        int64_t gaps = 0;
        each_gap([&](int64_t start, int64_t stop, const Run* before) {
            missing_elements += elements_to(stop) - tensor_.element_at(start);
            if (finding != nullptr && before != nullptr) finding->cores.insert(before->core);
            if (++gaps > 1) return;
            const Run* neighbour = before != nullptr ? before : runs_.empty() ? nullptr : &runs_.begin()->second;
            finding = report_on(neighbour != nullptr ? neighbour->core : kNoCore, kNoCore, Code::Uncovered,
                                neighbour != nullptr ? neighbour->site : Site::unknown(), Severity::Error, memory_);
            if (finding == nullptr) return;
            describe(*finding, start, stop);
            finding->message =
                text("No core writes ", tensor_.name, range_text(finding->start, finding->stop), " of ",
                     reported_shape_.empty() ? "" : "the reported ", counted(elements_to(due_bytes_), "element"), ".");
            if (before != nullptr) finding->message += text(" Core ", before->core, " stops short of it.");
            finding->help =
                "Look for a division that drops its remainder, a tail of 0, or a copy length that is rounded down.";
        });
        if (finding == nullptr) return;
        finding->count = missing_elements;
        if (gaps > 1)
            finding->message += text(" In all, ", missing_elements, " elements in ", gaps, " places are not written.");
    }

    // They are reported as uncovered, and must not show as junk as well.
    void zero_gaps() const {
        if (tensor_.has_values)
            each_gap(
                [&](int64_t start, int64_t stop, const Run*) { std::memset(tensor_.start + start, 0, stop - start); });
    }

    void list_runs(std::vector<protocol::Written>& outputs) const {
        protocol::Written& written = outputs.emplace_back(protocol::Written{memory_});
        written.last_rewrites = last_rewrites_;
        written.reported_shape = reported_shape_;
        for (const auto& [start, run] : runs_) {
            written.distinct_bytes += run.stop - start;
            if (runs_.size() <= CoreRuns::kMost) written.runs.push_back({start, run.stop, run.core});
        }
        written.hidden = hidden_.listed();
        written.overlaps = overlaps_.listed();
        if (runs_.size() <= CoreRuns::kMost && hidden_.is_whole()) return;
        CoreExtents extents = hidden_.extents();
        for (const auto& [start, run] : runs_) extents.add(start, run.stop, run.core);
        written.extents = extents.listed();
    }

private:
    using Runs = std::map<int64_t, Run>;

    static bool same_writer(const Run& a, const Run& b) { return a.core == b.core && a.phase == b.phase; }
    int64_t elements_to(int64_t byte) const { return tensor_.elements_to(byte); }

    void describe(Finding& finding, int64_t start, int64_t stop) const {
        finding.operand = tensor_.name;
        finding.start = tensor_.element_at(start);
        finding.stop = elements_to(stop);
    }

    template <typename Visit>
    void each_gap(const Visit& visit) const {
        int64_t covered_to = 0;
        const Run* before = nullptr;
        for (const auto& [start, run] : runs_) {
            if (start >= due_bytes_) break;
            if (start > covered_to) visit(covered_to, start, before);
            covered_to = run.stop;
            before = &run;
        }
        if (covered_to < due_bytes_) visit(covered_to, due_bytes_, before);
    }

    void report_overlap(int64_t start, int64_t stop, const Run& earlier, const Run& later, const char* call) {
        overlaps_.add(start, stop, earlier.core);
        Finding* finding = report_on(later.core, earlier.core, Code::CoreOverlap, later.site, Severity::Error, memory_);
        if (finding == nullptr) return;
        describe(*finding, start, stop);
        finding->message = text("Cores ", earlier.core, " and ", later.core, " both write ", tensor_.name,
                                range_text(finding->start, finding->stop), ", and nothing decides which is last.");
        finding->help = text("Each core must stop at the end of its share. ",
                             std::strcmp(call, "DataCopy") == 0
                                 ? "DataCopy moves whole 32 B blocks; DataCopyPad stores an exact length."
                                 : "Check the last tile's length and the core's offset.");
        if (!(earlier.site == later.site)) finding->related = earlier.site;
    }

    __attribute__((noinline)) void insert(int64_t start, const Run& run, const char* call) {
        auto next = runs_.upper_bound(start);
        if (next != runs_.begin() && std::prev(next)->second.stop > start) --next;
        const bool is_rewrite = next != runs_.end() && next->first <= start && next->second.stop >= run.stop;
        last_rewrites_ = is_rewrite && run.phase != kAtomicPhase ? last_rewrites_ + 1 : 0;
        while (next != runs_.end() && next->first < run.stop) {
            const auto [old_start, old] = *next;
            if (old.core != run.core) {
                const int64_t from = std::max(start, old_start);
                const int64_t to = std::min(run.stop, old.stop);
                hidden_.add(from, to, old.core);
                if (old.phase == run.phase && run.phase != kAtomicPhase) report_overlap(from, to, old, run, call);
            }
            if (old_start < start) {
                (next++)->second.stop = start;
            } else {
                next = runs_.erase(next);
            }
            if (old.stop > run.stop) next = runs_.emplace_hint(next, run.stop, old);
        }
        if (next != runs_.begin() && std::prev(next)->second.stop == start &&
            same_writer(std::prev(next)->second, run)) {
            last_ = std::prev(next);
            last_->second = run;
        } else {
            last_ = runs_.emplace_hint(next, start, run);
        }
        if (next != runs_.end() && next->first == run.stop && same_writer(next->second, run)) {
            last_->second = next->second;
            next = runs_.erase(next);
        }
        room_end_ = next != runs_.end() ? next->first - 1 : tensor_.bytes;
        if (runs_.size() > kMostRuns)
            end_run(Ending::TooLarge,
                    text("the kernel writes ", tensor_.name, " in too many separate pieces to follow"));
    }

    int32_t memory_;
    const Allocation& tensor_;
    // So many must be written.
    int64_t due_bytes_;
    std::vector<int64_t> reported_shape_;
    int64_t last_rewrites_ = 0;
    // By first byte. They do not overlap: a later write replaces an earlier one.
    Runs runs_;
    Runs::iterator last_;
    // See protocol::Written.
    CoreRuns hidden_;
    CoreRuns overlaps_;
    // How far the last run can grow without meeting the next. 0 while there is none.
    int64_t room_end_ = 0;
};

class Coverage : public Observer {
public:
    Coverage() : outputs_(allocations().size()) {
        for (size_t at = 0; at < outputs_.size(); ++at) {
            if (allocations()[at].role == Role::Output)
                outputs_[at] = std::make_unique<OutputCoverage>(static_cast<int32_t>(at));
        }
    }

private:
    bool watches_calls_on(Lane lane) const override {
        return lane == kStore || lane == kScalar || (lane == kVector && has_rule("thread"));
    }
    bool watches_flags_and_barriers() const override { return false; }

    void instruction(const Instruction& call) override {
        for (const Access& access : call.accesses()) {
            if (!access.writes || access.memory < 0 || !outputs_[access.memory]) continue;
            const int32_t written_in = access.atomic ? kAtomicPhase : static_cast<int32_t>(phase());
            for (int64_t burst = 0; burst < access.span.count; ++burst) {
                const int64_t start = access.span.offset + burst * access.span.stride;
                outputs_[access.memory]->add(start, start + access.span.bytes, written_in, call.name(), call.site());
            }
        }
    }

    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) {
            if (!call.writes || call.memory < 0 || !outputs_[call.memory]) continue;
            outputs_[call.memory]->add(call.offset, call.offset + call.bytes,
                                       call.atomic ? kAtomicPhase : static_cast<int32_t>(phase()), call.name,
                                       call.site);
        }
    }

    void run_ends(bool finished) override {
        if (!finished) return;
        for (const protocol::ShapeReport& place : request().shape_reports) outputs_[place.output]->take_shape(place);
        for (const auto& output : outputs_) {
            if (!output) continue;
            output->report_gaps();
            output->zero_gaps();
        }
    }

    void add_to(protocol::KernelAnswer& answer) override {
        for (const auto& output : outputs_) {
            if (output) output->list_runs(answer.written);
        }
    }

    std::vector<std::unique_ptr<OutputCoverage>> outputs_;
};

const bool coverage_is_added = add_observer([]() -> std::unique_ptr<Observer> { return std::make_unique<Coverage>(); });

}  // namespace
}  // namespace tilecalc
