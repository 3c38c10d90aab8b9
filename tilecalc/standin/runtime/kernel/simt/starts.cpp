// Starts launches, and keeps those whose threads wait for their core's scalar code.
#include <memory>
#include <utility>

#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/watchdog.h"
#include "kernel/simt/accesses.h"
#include "kernel/simt/launch.h"
#include "kernel/simt/shared_memory.h"

dim3 blockIdx, gridDim;

namespace tilecalc::simt {
namespace {

// In a case that is too large to finish, so many cores run their first and their last thread.
constexpr int64_t kSampledCores = 3;

class UnfinishedLaunches final : public WaitingThreads {
public:
    void run(std::unique_ptr<Launch> launch, ScalarCode scalar_code) {
        launch->run(scalar_code);
        if (launch->has_ended()) return;
        *cores_ = {std::move(launch), true};
        waiting_threads = this;
    }

    bool give_turn() override {
        if (!cores_->launch) return false;
        const int64_t changes = changes_so_far();
        run(std::move(cores_->launch), ScalarCode::MayGoOn);
        if (!cores_->launch || changes_so_far() != changes) return true;
        cores_->launch->doubt_deadlock();
        return false;
    }

    void finish(bool holds_scalar_code) override {
        if (cores_->launch)
            run(std::move(cores_->launch), holds_scalar_code ? ScalarCode::Waits : ScalarCode::NeedsVectorPipe);
    }

    bool have_met_scalar_code() override { return cores_->has_waited; }

private:
    struct Core {
        // Null while it runs.
        std::unique_ptr<Launch> launch;
        bool has_waited = false;
    };

    PerCore<Core> cores_;
} unfinished_launches;

void launch(dim3 threads, const Body& body, const Argument* arguments, size_t count, Site site) {
    if (Launch::running != nullptr) not_modelled(site, "a launch of threads by a thread");
    note_step(site);
    finish_threads();
    const int64_t most = rule("Simt::VF_CALL", site).number("most_threads");
    const __uint128_t wanted = __uint128_t{threads.x} * threads.y * threads.z;
    if (wanted > static_cast<uint64_t>(most)) {
        if (Finding* finding = report(Code::KernelFailed, site)) {
            finding->message = text("This starts ", int64_t{threads.x}, " x ", int64_t{threads.y}, " x ",
                                    int64_t{threads.z}, " threads, and a core has at most ", most, ".");
            finding->help = "Start fewer threads, and let each take several elements in a loop.";
        }
        end_run(Ending::Stopped, "at a launch of too many threads", site);
    }
    if (wanted == 0) return report_broken_rule(site, "This starts no thread.", "Skip the launch if there is no work.");
    for (const auto& observer : observers()) observer->starts_threads();
    share_ub(arguments, count, site);
    unfinished_launches.run(std::make_unique<Launch>(threads, body, site), ScalarCode::MayGoOn);
}

// Keeps blockIdx and gridDim, which code outside a SIMT function may read too.
void note_block() {
    const std::vector<int64_t>& grid = request().grid;
    gridDim = grid.empty() ? dim3(block_dim()) : dim3(grid[0], grid[1], grid[2]);
    const auto block = static_cast<unsigned>(current_core());
    blockIdx = dim3(block % gridDim.x, block / gridDim.x % gridDim.y, block / gridDim.x / gridDim.y);
}

class SampleCounter final : public Observer {
    bool watches_calls_on(Lane) const override { return false; }
    bool watches_flags_and_barriers() const override { return false; }

    void core_ends() override {
        if (!is_following() && (++sampled_ == kSampledCores || ++ended_ == block_dim())) end_run(Ending::Slow);
        if (is_following()) ++ended_;
    }
    // Other cores would miss what the skipped threads should have done.
    void arrives_at_barrier(Site site) override {
        if (!is_following()) end_run(Ending::Slow, "", site);
    }

    int64_t sampled_ = 0;
    int64_t ended_ = 0;
};

const bool sample_counter_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    after_switch_of_cores = note_block;
    return request().runs_extremes_first ? std::make_unique<SampleCounter>() : nullptr;
});

}  // namespace

__attribute__((noinline)) void run_threads(dim3 threads, const Body& body, const Argument* arguments, size_t count) {
    launch(threads, body, arguments, count, Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1));
}

void run_entry_threads(const Body& body) {
    const std::vector<int64_t>& threads = request().threads;
    if (threads.empty()) not_modelled(Site::unknown(), "threadIdx in an entry that a host launches");
    launch(dim3(threads[0], threads[1], threads[2]), body, nullptr, 0, Site::unknown());
    finish_threads(true);
}

void require_bound(int64_t most_threads, Site site) noexcept {
    if (Launch::running != nullptr) Launch::running->require_bound(most_threads, site);
}

void wait_for_block(Site site) noexcept { running_launch(site).wait_for_block(site); }
uint32_t lane() noexcept { return running_launch(Site::unknown()).lane(); }

}  // namespace tilecalc::simt
