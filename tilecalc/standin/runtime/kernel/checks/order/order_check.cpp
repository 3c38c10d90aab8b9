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
    OrderCheck() {
        before_store = [](int32_t memory, const Span& span) {
            end_scalar_batch();
            cores->order.before_store(memory, span);
        };
    }

    void instruction(const Instruction& call) override {
        cores->order.instruction(call);
        if (likely(!polling_.is_followed())) return;
        for (const Access& access : call.accesses()) follow_polling(access, call.lane(), call.site());
    }

    void scalar_calls(ScalarBatch batch) override {
        if (likely(!polling_.is_followed())) return cores->order.scalar_calls(batch);
        for (const ScalarCall& call : batch) {
            cores->order.scalar_calls({&call, 1});
            follow_polling(call.access(), kScalar, call.site);
        }
    }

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
        Learned& sent = signals_[signal.number].learned;
        sent.add(cores->stretch->learned);
        sent.add(current_core(), complete);
        begin_stretch({});
    }

    void receives_signal(const Signal& signal) override {
        hand_in();
        Sent& sent = signals_[signal.number];
        begin_stretch(sent.learned);
        if (++sent.received == signal.receivers) signals_.erase(signal.number);
    }

    void keeps_flags_in(int32_t memory, const Span& span) override { across_.keep_flags_in(memory, span); }
    void polls() override { polling_.note_loop(current_core()); }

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
    void add_to(protocol::KernelAnswer& answer) override { answer.has_polled = polling_.has_polled(); }

private:
    struct Sent {
        Learned learned;
        int64_t received = 0;
    };

    void hand_in() {
        if (block_dim() > 1) cores->order.accesses().hand_in(across_, cores->stretch);
    }

    void follow_polling(const Access& access, Lane lane, Site site) {
        if (access.memory == Access::kUb || access.span.empty() || !polling_.is_followed()) return;
        std::shared_ptr<const Stretch>& stretch = cores->stretch;
        // A scalar atomic gives the old value.
        const bool reads = !access.writes || (access.atomic && lane == kScalar);
        if (auto known = reads ? polling_.note_read(access, site, *stretch) : std::nullopt) {
            hand_in();
            stretch = std::make_shared<Stretch>(
                Stretch{stretch->core, stretch->phase, {stretch->learned.surely, std::move(*known)}});
        }
        if (!access.writes) return;
        hand_in();
        polling_.note_write(access, stretch, cores->order.finish_pipe(lane, site));
    }

    void begin_stretch(Learned learned) {
        learned.add(cores->stretch->learned);
        cores->stretch = std::make_shared<Stretch>(Stretch{current_core(), phase(), std::move(learned)});
        if (block_dim() > 1) cores->order.accesses().hand_in_cached_writes(across_, cores->stretch);
    }

    Polling polling_{request().follows_polling};
    AcrossCores across_{polling_};
    std::map<int64_t, Sent> signals_;
    int64_t left_barriers_ = 0;
};

const bool order_check_is_added = add_observer([]() -> std::unique_ptr<Observer> {
    if (!request().checks_order) return nullptr;
    return std::make_unique<OrderCheck>();
});

}  // namespace
}  // namespace tilecalc::order
