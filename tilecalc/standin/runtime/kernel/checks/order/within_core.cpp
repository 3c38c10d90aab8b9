#include "kernel/checks/order/within_core.h"

#include <algorithm>

#include "kernel/core/cores.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"

namespace tilecalc::order {
namespace {

// Inputs are seldom written, so the scattered reads of a gather are not worth their memory.
constexpr size_t kMostInputReads = 512;

// A second run would not start as the first did.
bool changes_given_values() {
    const auto is_changed = [](const Allocation& each) {
        return each.role == Role::Output && each.initialised && each.has_values;
    };
    return std::any_of(allocations().begin(), allocations().end(), is_changed);
}

// For all cores together.
InputUse& input_use(int32_t memory) {
    static std::vector<InputUse> inputs(allocations().size(),
                                        {request().expects_input_writes || changes_given_values()});
    return inputs[memory];
}

constexpr size_t kHistories = kLanes * kUses;

size_t history_index(Lane lane, Use use) { return lane * kUses + use; }
Lane lane_of_history(size_t index) { return static_cast<Lane>(static_cast<uint8_t>(index) / kUses); }
uint32_t history_bit(Lane lane, Use use) { return 1U << history_index(lane, use); }

// The histories whose touches can race with such an access.
uint32_t rivals_of(Lane later_lane, Use later_use, bool auto_sync) {
    static const bool vector_calls_are_ordered = rule("PipeBarrier").is("vector_calls_in_order");
    uint32_t rivals = 0;
    for (const Lane lane : kAllLanes) {
        if (lane == kScalar && later_lane == kScalar) continue;
        if (lane == kScalar && auto_sync) {
            // The compiler orders every scalar access but an atomic one.
            rivals |= conflicts(kAtomic, later_use) ? history_bit(lane, kAtomic) : 0;
            continue;
        }
        if (lane == kVector && (auto_sync || vector_calls_are_ordered) && later_lane == kVector) continue;
        for (const Use use : {kRead, kWrite, kAtomic}) rivals |= conflicts(use, later_use) ? history_bit(lane, use) : 0;
    }
    return rivals;
}

}  // namespace

CoreAccesses::CoreAccesses(Pipes& pipes, const Flags& flags)
    : pipes_(pipes),
      flags_(flags),
      core_(current_core()),
      auto_sync_(request().auto_sync),
      memories_(allocations().size() + 1) {
    for (const Lane lane : kAllLanes) {
        for (const Use use : {kRead, kWrite, kAtomic}) rivals_[lane][use] = rivals_of(lane, use, auto_sync_);
    }
}

CoreAccesses::Memory& CoreAccesses::add_memory(int32_t index) {
    std::unique_ptr<Memory>& memory = memories_[index + 1];
    memory = std::make_unique<Memory>();
    const Role role = index != Access::kUb ? allocations()[index].role : Role::Workspace;
    if (role != Role::Output && role != Role::Workspace) memory->input = &input_use(index);
    return *memory;
}

bool CoreAccesses::judge(const Call& call, const std::vector<Access>& accesses) {
    has_error_ = false;
    stores_other_values_ = call.lane == kStore && overwritten_.settle();
    if (call.written.kind == Written::Kind::Fill && accesses.size() == 1 && accesses[0].span.count == 1) {
        judge_fill(call, accesses[0]);
    } else {
        judge_operands(call, accesses);
    }
    return has_error_;
}

void CoreAccesses::before_store(int32_t memory, const Span& span) {
    History& stores = memory_at(memory).histories[history_index(kStore, kWrite)];
    const Step complete = pipes_.seen_by(kStore)[kStore];
    const Span runs = normalised(span);
    if (!stores.find(runs, complete)) return;
    std::vector<Range> left;
    for (int64_t index = 0; index < runs.count; ++index) left.push_back(run_of(runs, index));
    while (!left.empty()) {
        const Range range = left.back();
        left.pop_back();
        const auto hit = range.start < range.stop ? stores.find(span_of(range), complete) : std::nullopt;
        if (!hit) continue;
        if (!(auto_sync_ && may_wait_at_scalar_write(kStore, hit->touch.step))) overwritten_.save(memory, hit->bytes);
        left.insert(left.end(), {{range.start, hit->bytes.start}, {hit->bytes.stop, range.stop}});
    }
}

// They may overlap each other, so all are judged before any is remembered.
inline void CoreAccesses::judge_operands(const Call& call, const std::vector<Access>& accesses) {
    const uint32_t unfinished_in_ub = unfinished(call.lane, memory_at(Access::kUb));
    for (const Access& access : accesses) {
        Memory& memory = memory_at(access.memory);
        if (may_race(call.lane, access, memory, access.memory == Access::kUb ? unfinished_in_ub : memory.in_use))
            judge_access(call, access, memory);
    }
    note_call(call.lane);
    // Its barriers end the pipe's earlier work, but not its own last step.
    if (call.has_barriers) pipes_.order(call.lane, call.lane);
    for (const Access& access : accesses) {
        if (!access.span.empty()) remember(call, access, memory_at(access.memory));
    }
}

// Earlier calls cannot race with it where the bytes have its value already. A later write can, anywhere.
__attribute__((noinline)) void CoreAccesses::judge_fill(const Call& call, const Access& access) {
    Memory& ub = memory_at(Access::kUb);
    const Range same = fills_.around(access.span.offset, call.written.word);
    Access changed = access;
    changed.span = span_of({same.stop, access.span.end()});
    if (may_race(call.lane, changed, ub, ub.in_use)) judge_access(call, changed, ub);
    note_call(call.lane);
    remember(call, access, ub);
    fills_.add({same.start, std::max(same.stop, access.span.end())}, call.written.word);
}

inline void CoreAccesses::note_call(Lane lane) {
    if (first_after_scalar_write_[lane] == 0) first_after_scalar_write_[lane] = pipes_.step(lane);
}

void CoreAccesses::judge(ScalarBatch batch) {
    const ScalarCall* last_write = nullptr;
    // The other pipes start nothing during a batch, so what has finished at its start needs no look.
    Memory& ub = memory_at(Access::kUb);
    uint32_t unfinished_in_ub = unfinished(kScalar, ub);
    for (const ScalarCall& each : batch) {
        const bool in_ub = each.memory == Access::kUb;
        Memory& memory = in_ub ? ub : memory_at(each.memory);
        if (may_race(kScalar, each.access(), memory, in_ub ? unfinished_in_ub : memory.in_use)) {
            judge_access({each.name, each.site, kScalar}, each.access(), memory);
            unfinished_in_ub = unfinished(kScalar, ub);
        }
        remember({each.name, each.site, kScalar}, each.access(), memory);
        if (in_ub && each.writes) last_write = &each;
    }
    if (last_write != nullptr) note_scalar_write(*last_write);
}

void CoreAccesses::note_scalar_write(const ScalarCall& write) {
    scalar_write_.span = write.access().span;
    // New steps tell the calls before it from those after it.
    for (const Lane lane : {kVector, kLoad, kStore}) scalar_write_.steps[lane] = pipes_.end_step(lane);
    first_after_scalar_write_ = {};
}

// A bit for each history with a touch that the pipe has not waited for, and that could race with its write.
inline uint32_t CoreAccesses::unfinished(Lane later_lane, const Memory& memory) const {
    uint32_t histories = 0;
    for (uint32_t left = memory.in_use & rivals_[later_lane][kWrite]; left != 0; left &= left - 1) {
        const auto index = static_cast<size_t>(__builtin_ctz(left));
        if (memory.histories[index].latest() > pipes_.seen_by(later_lane)[lane_of_history(index)])
            histories |= 1U << index;
    }
    return histories;
}

// A quick look at these histories, which is enough for most accesses.
__attribute__((always_inline)) inline bool CoreAccesses::may_race(Lane later_lane, const Access& access,
                                                                  const Memory& memory, uint32_t histories) const {
    if (access.span.empty()) return false;
    const Clock& seen = pipes_.seen_by(later_lane);
    for (uint32_t left = histories & rivals_[later_lane][use_of(access)]; left != 0; left &= left - 1) {
        const auto index = static_cast<size_t>(__builtin_ctz(left));
        if (memory.histories[index].may_hold(access.span, seen[lane_of_history(index)])) return true;
    }
    return later_lane != kScalar && memory.cached_writes.latest() > 0;
}

__attribute__((noinline)) void CoreAccesses::judge_access(const Call& call, const Access& access, Memory& memory) {
    const Use later_use = use_of(access);
    const Span span = normalised(access.span);
    const Clock& seen = pipes_.seen_by(call.lane);
    bool has_race = false;
    // Its own pipe comes last, since a missing event from another pipe often explains that race too.
    const uint32_t rivals = memory.in_use & rivals_[call.lane][later_use];
    const uint32_t turned = (rivals | rivals << kHistories) >> (call.lane + 1) * kUses & ((1U << kHistories) - 1);
    for (uint32_t left = turned; left != 0; left &= left - 1) {
        const size_t index = (__builtin_ctz(left) + (call.lane + 1) * kUses) % kHistories;
        const Lane lane = lane_of_history(index);
        const auto use = static_cast<Use>(index % kUses);
        if (const auto hit = memory.histories[index].find(span, seen[lane])) {
            const Party earlier = {hit->touch.call, hit->touch.site, core_, lane, use};
            has_race |= found_unordered(earlier, {call.name, call.site, core_, call.lane, later_use},
                                        {access.memory, access.buffer, hit->bytes},
                                        excuse_for(earlier, hit->touch.step, call, access));
        }
    }
    if (call.lane != kScalar && !has_race && memory.cached_writes.latest() > 0) {
        judge_against_cache({call.name, call.site, core_, call.lane, later_use}, access, memory);
    }
}

Excuse CoreAccesses::excuse_for(const Party& earlier, Step step, const Call& later, const Access& access) {
    if (later.written.kind == Written::Kind::Shuffle && earlier.use == kRead) return Excuse::SameValues;
    if (waiting_threads != nullptr && (earlier.lane == kVector || later.lane == kVector) &&
        waiting_threads->have_met_scalar_code())
        return Excuse::Polling;
    if (earlier.lane == kScalar) {
        const bool is_ub_write = earlier.use == kWrite && access.memory == Access::kUb;
        return is_ub_write && waits_for_work_after_scalar_write(later.lane) ? Excuse::Delay : Excuse::None;
    }
    const bool stores_twice =
        earlier.lane == kStore && later.lane == kStore && earlier.use == kWrite && !access.atomic && access.writes;
    if (stores_twice && stores_other_values_) return Excuse::MayBeUnused;
    if (auto_sync_ && may_wait_at_scalar_write(earlier.lane, step)) return Excuse::CompilerFlags;
    return stores_twice ? Excuse::StoredTwice : Excuse::None;
}

// Another pipe's flag counts by itself. A barrier of its own pipe counts only with a call before it.
bool CoreAccesses::waits_for_work_after_scalar_write(Lane lane) const {
    return std::any_of(std::begin(kAllLanes), std::end(kAllLanes), [&](Lane other) {
        const Step step = other == lane ? first_after_scalar_write_[other] : scalar_write_.steps[other] + 1;
        return other != kScalar && step != 0 && pipes_.seen_by(lane)[other] >= step;
    });
}

// Whether the last scalar write came after this step, and the pipe has read its bytes since. In a loop, that write must
// wait for the read of the pass before. The compiler's flags for it then run in every pass, also in the first.
bool CoreAccesses::may_wait_at_scalar_write(Lane lane, Step step) {
    const Step at_write = scalar_write_.steps[lane];
    History& reads = memory_at(Access::kUb).histories[history_index(lane, kRead)];
    return step <= at_write && reads.find(scalar_write_.span, at_write);
}

// False if the compiler orders the two.
bool CoreAccesses::found_unordered(const Party& earlier, const Party& later, const Place& place, Excuse excuse) {
    const bool compiler_orders = auto_sync_ && later.lane == kScalar && later.use != kAtomic;
    if (!compiler_orders) report_race_within_core(earlier, later, place, excuse);
    const bool is_error = !compiler_orders && severity_within_core(earlier, later, excuse) == Severity::Error;
    // After an error we go on as if it were mended, so that one missing event gives one finding.
    if (compiler_orders || is_error) pipes_.order(earlier.lane, later.lane);
    has_error_ |= is_error;
    return !compiler_orders;
}

void CoreAccesses::judge_against_cache(const Party& copy, const Access& access, Memory& memory) const {
    const Span span = normalised(access.span);
    for (int64_t index = 0; index < span.count; ++index) {
        const Range run = run_of(span, index);
        const Range reach = access.writes ? widened(run, limits().cache_line_bytes) : run;
        if (const auto hit = memory.cached_writes.find(span_of(reach), 0)) {
            const Party write = {hit->touch.call, hit->touch.site, core_, kScalar, kWrite};
            return report_write_left_in_cache(write, copy, {access.memory, -1, hit->bytes});
        }
    }
}

__attribute__((always_inline)) inline void CoreAccesses::remember(const Call& call, const Access& access,
                                                                  Memory& memory) {
    const bool in_ub = access.memory == Access::kUb;
    if (in_ub && access.writes) fills_.overwrite(access.span);
    if (call.lane == kScalar && in_ub && auto_sync_) return;
    const Use use = use_of(access);
    InputUse* input = memory.input;
    if (unlikely(input != nullptr && use != kRead)) {
        if (!input->is_followed) end_run(Ending::WritesInput);
        input->write = Party{call.name, call.site, core_, call.lane, use};
        if (input->reads_dropped) report_reads_not_followed(*input->write, access.memory);
    }
    if (input != nullptr && use == kRead && (!input->is_followed || input->reads_dropped)) return;

    Touch touch = {normalised(access.span), pipes_.step(call.lane), call.site, call.name};
    History& history = memory.histories[history_index(call.lane, use)];
    memory.in_use |= history_bit(call.lane, use);
    if (unlikely(history.add(touch))) {
        compact(history, call.lane);
        if (input != nullptr && !input->write && history.size() > kMostInputReads) input->reads_dropped = true;
    }
    if (call.lane == kScalar && use == kWrite && !in_ub && memory.cached_writes.add(touch)) {
        memory.cached_writes.compact({touch.step});
    }
}

__attribute__((noinline)) void CoreAccesses::compact(History& history, Lane lane) {
    marks_.assign(1, handed_in_[lane]);
    marks_.push_back(scalar_write_.steps[lane]);
    pipes_.add_marks(lane, marks_);
    flags_.add_marks(lane, marks_);
    for (const Clock& clock : held_clocks) marks_.push_back(clock[lane]);
    std::sort(marks_.begin(), marks_.end());
    history.compact(marks_);
}

void CoreAccesses::hand_in(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch) {
    for (size_t index = 1; index < memories_.size(); ++index) {
        if (!memories_[index]) continue;
        for (const Lane lane : kAllLanes) {
            for (const Use use : {kRead, kWrite, kAtomic}) {
                History& history = memories_[index]->histories[history_index(lane, use)];
                if (history.latest() <= handed_in_[lane]) continue;
                compact(history, lane);
                for (const Touch& touch : history.since(handed_in_[lane])) {
                    across.add(static_cast<int32_t>(index - 1), {touch, stretch, lane, use, false});
                }
            }
        }
    }
    for (const Lane lane : kAllLanes) handed_in_[lane] = pipes_.finish(lane)[lane];
}

void CoreAccesses::hand_in_cached_writes(AcrossCores& across, const std::shared_ptr<const Stretch>& stretch) const {
    for (size_t index = 1; index < memories_.size(); ++index) {
        if (!memories_[index]) continue;
        for (Touch touch : memories_[index]->cached_writes.since(0)) {
            touch.step = pipes_.step(kScalar);
            across.add(static_cast<int32_t>(index - 1), {touch, stretch, kScalar, kWrite, true});
        }
    }
}

void CoreAccesses::write_back(int32_t memory, Range bytes) { memory_at(memory).cached_writes.forget(bytes); }

void CoreAccesses::write_back_all() {
    for (const auto& memory : memories_) {
        if (memory) memory->cached_writes = History();
    }
}

}  // namespace tilecalc::order
