// The observer that finds races and deadlocks. docs/ordering.md states its rules.
#include <map>
#include <memory>

#include "kernel/checks/order/core_order.h"
#include "kernel/core/cores.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc::order {
namespace {

struct Core {
    CoreOrder order;
    std::shared_ptr<const Stretch> stretch = std::make_shared<Stretch>(Stretch{current_core(), phase(), {}});
};

PerCore<Core> cores;

class OrderCheck final : public Observer {
public:
    void instruction(const Instruction& instruction) override { cores->order.instruction(instruction); }
    void scalar_calls(ScalarBatch batch) override { cores->order.scalar_calls(batch); }
    void set_flag(const Flag& flag) override { cores->order.set_flag(flag); }
    void wait_flag(const Flag& flag) override { cores->order.wait_flag(flag); }
    void lock_mutex(Lane lane, int id, Site site) override { cores->order.lock_mutex(lane, id, site); }
    void unlock_mutex(Lane lane, int id, Site site) override { cores->order.unlock_mutex(lane, id, site); }

    void pipe_barrier(pipe_t pipe, Site site) override {
        if (pipe == PIPE_ALL) {
            cores->order.wait_for_all_pipes(site);
        } else {
            cores->order.pipe_barrier(lane_of(pipe));
        }
    }

    void arrives_at_barrier(Site site) override {
        cores->order.wait_for_all_pipes(site);
        hand_in();
    }

    void leaves_barrier(Site) override {
        // The first core to leave finds all the others stopped at this barrier. It may reach the next before they
        // leave.
        if (left_barriers_++ % block_dim() == 0) across_.judge_and_forget();
        begin_stretch({});
    }

    void sends_signal(const Signal& signal) override {
        hand_in();
        const Clock complete = signal.pipe == PIPE_ALL ? cores->order.wait_for_all_pipes(signal.site)
                                                       : cores->order.finish_pipe(lane_of(signal.pipe), signal.site);
        Knowledge sent = cores->stretch->knowledge;
        sent.resize(static_cast<size_t>(block_dim()));
        sent[static_cast<size_t>(current_core())] = complete;
        advance(signals_[signal.number].knowledge, sent);
        begin_stretch({});
    }

    void receives_signal(const Signal& signal) override {
        hand_in();
        Sent& sent = signals_[signal.number];
        begin_stretch(sent.knowledge);
        if (++sent.received == signal.receivers) signals_.erase(signal.number);
    }

    void keeps_flags_in(int32_t memory, const Span& span) override { across_.keep_flags_in(memory, span); }
    void polls() override { across_.note_polling(); }

    void writes_back_cache(int32_t memory, int64_t offset) override {
        CoreAccesses& accesses = cores->order.accesses();
        if (memory < 0) return accesses.write_back_all();
        accesses.write_back(memory, widened({offset, offset + 1}, limits().cache_line_bytes));
    }

    void core_ends() override {
        cores->order.end();
        hand_in();
    }

    void run_ends(bool) override { across_.judge_and_forget(); }

private:
    struct Sent {
        Knowledge knowledge;
        int64_t received = 0;
    };

    void hand_in() {
        if (block_dim() > 1) cores->order.accesses().hand_in(across_, cores->stretch);
    }

    void begin_stretch(const Knowledge& learned) {
        Knowledge knowledge = cores->stretch->knowledge;
        advance(knowledge, learned);
        cores->stretch = std::make_shared<Stretch>(Stretch{current_core(), phase(), std::move(knowledge)});
        if (block_dim() > 1) cores->order.accesses().hand_in_cached_writes(across_, cores->stretch);
    }

    AcrossCores across_;
    std::map<int64_t, Sent> signals_;
    int64_t left_barriers_ = 0;
};

const bool registered = add_observer([]() -> std::unique_ptr<Observer> {
    if (!request().checks_order) return nullptr;
    return std::make_unique<OrderCheck>();
});

}  // namespace
}  // namespace tilecalc::order
