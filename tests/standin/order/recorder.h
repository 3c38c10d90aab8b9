// Appended to a kernel's source. It stands between the run and its judges, and writes each event to the file "events"
// in the folder RECORDER_FOLDER. It keeps back the events whose numbers the file "removed" there lists.
#include <cstdio>
#include <set>

#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {

class Recorder final : public Observer {
public:
    explicit Recorder(std::vector<std::unique_ptr<Observer>> judges) : judges_(std::move(judges)) {
        std::FILE* listing = std::fopen(RECORDER_FOLDER "/removed", "r");
        for (int number = 0; std::fscanf(listing, "%d", &number) == 1;) removed_.insert(number);
    }

    void instruction(const Instruction& call) override {
        passes("call", pipe_of(call.lane()), pipe_of(call.waits_for_result ? kScalar : call.lane()), 0, call.site());
        for (const Access& each : call.accesses()) write(each);
        for (const auto& judge : judges_) judge->instruction(call);
    }

    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) {
            passes("call", PIPE_S, PIPE_S, 0, call.site);
            write(call.access());
        }
        for (const auto& judge : judges_) judge->scalar_calls(batch);
    }

    void set_flag(const Flag& flag) override {
        if (!passes("set", pipe_of(flag.from), pipe_of(flag.to), flag.id, flag.site)) return;
        for (const auto& judge : judges_) judge->set_flag(flag);
    }

    void wait_flag(const Flag& flag) override {
        if (!passes("wait", pipe_of(flag.from), pipe_of(flag.to), flag.id, flag.site)) return;
        for (const auto& judge : judges_) judge->wait_flag(flag);
    }

    void pipe_barrier(pipe_t pipe, Site site) override {
        if (!passes("barrier", pipe, pipe, 0, site)) return;
        for (const auto& judge : judges_) judge->pipe_barrier(pipe, site);
    }

    void core_starts() override {
        for (const auto& judge : judges_) judge->core_starts();
    }

    void core_ends() override {
        std::fflush(file_);
        for (const auto& judge : judges_) judge->core_ends();
    }

    void run_ends(bool finished) override {
        for (const auto& judge : judges_) judge->run_ends(finished);
    }

    void add_to(protocol::KernelAnswer& answer) override {
        for (const auto& judge : judges_) judge->add_to(answer);
    }

private:
    void write(const Access& access) {
        const Span& span = access.span;
        std::fprintf(file_, " %d %d %ld %ld %ld %ld", access.memory, access.writes, span.offset, span.bytes, span.count,
                     span.stride);
    }

    bool passes(const char* kind, pipe_t from, pipe_t to, int id, Site site) {
        std::fprintf(file_, "\n%s %s %s %d %d", kind, pipe_name(from), pipe_name(to), id, site.line());
        return removed_.count(events_++) == 0;
    }

    std::vector<std::unique_ptr<Observer>> judges_;
    std::FILE* file_ = std::fopen(RECORDER_FOLDER "/events", "w");
    std::set<int> removed_;
    int events_ = 0;
};

const bool is_recording = [] {
    if (!request().checks_order || request().second_junk) return false;
    std::vector<std::unique_ptr<Observer>> alone;
    alone.push_back(std::make_unique<Recorder>(replace_observers({})));
    replace_observers(std::move(alone));
    return true;
}();

}  // namespace tilecalc
