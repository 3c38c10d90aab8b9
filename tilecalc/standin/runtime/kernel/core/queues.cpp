// Queues, and the event ids that they share with the kernel's own flags.
#include "kernel/core/queues.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/spoilt.h"
#include "kernel/core/sync.h"
#include "kernel/core/ub.h"
#include "kernel/core/watchdog.h"

namespace tilecalc {
namespace {

using AscendC::HardEvent;

// A flag that is set and not yet waited for.
struct Pending {
    HardEvent event = HardEvent::MAX;
    int id = 0;
};

struct Slot {
    int32_t queue = -1;
    bool is_free = false;
    Pending release;
};

struct Entry {
    int32_t buffer;
    Pending filled;
};

struct Queue {
    QueueKind kind;
    int32_t region;
    int32_t first_buffer;
    int32_t count;
    Site site;
    int32_t next = 0;
    int32_t last_buffer = Local::kNeverSet;
    std::vector<Entry> entries = {};
    // The last DeQue that found it empty. The device's count of its tensors is wrong from then on.
    std::optional<Site> empty_dequeue = {};
};

struct CoreQueues {
    std::vector<Queue> queues;
    // By buffer.
    std::vector<Slot> slots;
    // By event: a bit for each id that is taken.
    std::array<uint64_t, 256> taken_ids = {};
};

PerCore<CoreQueues> core_queues;

__attribute__((cold)) void report_misuse(Site site, const std::string& message, const char* help, Site related,
                                         Severity severity = Severity::Error) {
    if (Finding* finding = report(Code::QueueMisuse, site, severity)) {
        finding->message = message;
        finding->help = help;
        finding->related = related;
    }
}

[[noreturn]] void stop_at_missing_queue(const char* call, Site site) {
    report_misuse(site, text(call, " uses a queue that has no buffers."),
                  "Call InitBuffer for the queue first, on every core that uses it.", Site::unknown());
    end_run(Ending::Stopped, "at a queue with no buffers", site);
}

__attribute__((cold, noinline)) void report_foreign_tensor(const Queue& queue, const char* call, Site site) {
    report_misuse(site, text(call, " is given a tensor that is not from this queue."),
                  "Use the queue whose AllocTensor gave the tensor. Another queue orders other pipes.", queue.site,
                  Severity::Warning);
}

bool has_spare_id_in_use = false;

// `id` is the first that is free.
__attribute__((cold, noinline)) void report_lack_of_ids(HardEvent event, int id, Site site) {
    const bool stops = id == kMostEventIds;
    if (!stops && std::exchange(has_spare_id_in_use, true)) return;
    if (Finding* finding = stops ? report(Code::Deadlock, site) : report(Code::ApiRule, site, Severity::Warning)) {
        finding->message = text("This takes event id ", int64_t{id}, " from pipe ", source_of(event), " to pipe ",
                                target_of(event), ", but the ids are 0 to ", limits().event_ids - 1, ".");
        finding->help =
            "Each queued or freed buffer holds one, and so does each AllocEventID until it is released. "
            "Use fewer queue buffers, or call FreeAllEvent on a queue that is done.";
    }
    if (stops) end_run(Ending::Stopped, "where the event ids ran out", site);
}

void give_back_id(HardEvent event, int id) {
    core_queues->taken_ids[static_cast<uint8_t>(event)] &= ~(uint64_t{1} << (id & (kMostEventIds - 1)));
}

__attribute__((always_inline)) inline Queue& queue_at(int32_t number, const char* call, Site site) {
    note_step(site);
    std::vector<Queue>& queues = core_queues->queues;
    if (static_cast<size_t>(number) >= queues.size()) stop_at_missing_queue(call, site);
    return queues[number];
}

// Null, with a finding, if the tensor is no queue's.
__attribute__((always_inline)) inline Slot* slot_of(int32_t buffer, int32_t queue, const char* call, Site site) {
    std::vector<Slot>& slots = core_queues->slots;
    Slot* slot = static_cast<size_t>(buffer) < slots.size() && slots[buffer].queue >= 0 ? &slots[buffer] : nullptr;
    if (slot == nullptr || slot->queue != queue) report_foreign_tensor(core_queues->queues[queue], call, site);
    return slot;
}

__attribute__((always_inline)) inline Pending signal(HardEvent event, const char* call, Site site) {
    const Pending flag = {event, alloc_event_id(event, site)};
    set_flag_in(call, event, flag.id, site);
    return flag;
}

__attribute__((always_inline)) inline void await(Pending& flag, const char* call, Site site) {
    if (flag.event == HardEvent::MAX) return;
    wait_flag_in(call, flag.event, flag.id, site);
    give_back_id(flag.event, flag.id);
    flag = {};
}

Local whole(int32_t buffer) {
    if (!is_buffer(buffer)) return AscendC::LocalTensor<uint8_t>().operand();
    return {buffer_at(buffer).address, buffer_at(buffer).bytes, buffer, 1, DType::UInt8};
}

__attribute__((cold, noinline)) Local dequeue_from_empty(Queue& queue, Site site) {
    const bool has_last = queue.last_buffer != Local::kNeverSet;
    // A deeper queue loses its place, and gives wrong tensors from then on.
    const bool may_be_harmless = has_last && queue.kind.depth == 1;
    if (Finding* finding =
            may_be_harmless ? report_until_used(Code::QueueMisuse, site) : report(Code::QueueMisuse, site)) {
        finding->message = "DeQue finds the queue empty. It gives the last tensor again, and waits for nothing.";
        finding->help = "Call EnQue once before each DeQue. To use a tensor twice, keep what DeQue returned.";
        finding->related = queue.site;
    }
    if (!has_last) end_run(Ending::Stopped, "at an empty queue", site);
    if (may_be_harmless) spoil(room_of_buffer(queue.last_buffer), Code::QueueMisuse, site);
    queue.empty_dequeue = site;
    return whole(queue.last_buffer);
}

void await_releases(const Queue& queue, const char* call, Site site) {
    for (int32_t at = 0; at < queue.count; ++at) await(core_queues->slots[queue.first_buffer + at].release, call, site);
}

}  // namespace

int32_t add_queue(const QueueKind& kind, int32_t region, int32_t first_buffer, int64_t count, Site site) {
    const auto number = static_cast<int32_t>(core_queues->queues.size());
    core_queues->queues.push_back({kind, region, first_buffer, static_cast<int32_t>(count), site});
    core_queues->slots.resize(first_buffer);
    core_queues->slots.resize(first_buffer + count, {number, true, {}});
    return number;
}

Local alloc_tensor(int32_t number, Site site) {
    Queue& queue = queue_at(number, "AllocTensor", site);
    for (int32_t tried = 0; tried < queue.count; ++tried) {
        const int32_t buffer = queue.first_buffer + queue.next;
        queue.next = queue.next + 1 == queue.count ? 0 : queue.next + 1;
        Slot& slot = core_queues->slots[buffer];
        if (!slot.is_free) continue;
        slot.is_free = false;
        await(slot.release, "AllocTensor", site);
        return whole(buffer);
    }
    report_misuse(
        site, text("AllocTensor finds no free buffer among the queue's ", queue.count, ", so the core hangs."),
        "Call FreeTensor for each tensor before the next AllocTensor, or give the queue more buffers.", queue.site);
    end_run(Ending::Stopped, "where the core hangs", site);
}

void enqueue(int32_t number, int32_t buffer, HardEvent event, Site site) {
    Queue& queue = queue_at(number, "EnQue", site);
    slot_of(buffer, number, "EnQue", site);
    if (queue.kind.depth > 0 && static_cast<int64_t>(queue.entries.size()) >= queue.kind.depth) {
        report_misuse(
            site,
            text("EnQue passes the queue's depth of ", queue.kind.depth, ", and the oldest tensor in it is lost."),
            "Call DeQue once for each EnQue, or raise the depth in the queue's type.", queue.site);
        // The device leaks this flag. Clearing it keeps one fault from becoming several findings.
        await(queue.entries.front().filled, "EnQue", site);
        queue.entries.erase(queue.entries.begin());
    }
    const Pending filled = signal(event, "EnQue", site);
    Entry& added = queue.entries.emplace_back();
    added.buffer = buffer;
    added.filled = filled;
}

Local dequeue(int32_t number, HardEvent event, Site site) {
    Queue& queue = queue_at(number, "DeQue", site);
    if (queue.entries.empty()) return dequeue_from_empty(queue, site);
    Entry entry = queue.entries.front();
    queue.entries.erase(queue.entries.begin());
    if (entry.filled.event != event) {
        report_misuse(site, "DeQue names other positions than its EnQue did, so it waits for a flag that nothing sets.",
                      "Give EnQue and DeQue the same pair of positions.", queue.site);
    }
    await(entry.filled, "DeQue", site);
    queue.last_buffer = entry.buffer;
    return whole(entry.buffer);
}

void free_tensor(int32_t number, int32_t buffer, Site site) {
    const Queue& queue = queue_at(number, "FreeTensor", site);
    Slot* slot = slot_of(buffer, number, "FreeTensor", site);
    if (slot == nullptr) return;
    if (slot->is_free) {
        report_misuse(site, "FreeTensor frees a buffer that is already free.", "Free each tensor once.", queue.site);
        return;
    }
    const HardEvent forward = forward_event(queue.kind.from, queue.kind.to);
    slot->is_free = true;
    slot->release = signal(event_between(target_of(forward), source_of(forward)), "FreeTensor", site);
}

void free_all_events(int32_t number, Site site) {
    if (number >= 0) await_releases(queue_at(number, "FreeAllEvent", site), "FreeAllEvent", site);
}

QueueState queue_state(int32_t number) {
    if (static_cast<size_t>(number) >= core_queues->queues.size()) return {0, 0};
    const Queue& queue = core_queues->queues[number];
    if (queue.empty_dequeue)
        raise_to_error(Code::QueueMisuse, *queue.empty_dequeue, "The queue's count", Site::unknown());
    const auto first = core_queues->slots.begin() + queue.first_buffer;
    const auto free_buffers = std::count_if(first, first + queue.count, [](const Slot& slot) { return slot.is_free; });
    const QueueState state = {static_cast<int32_t>(queue.entries.size()), static_cast<int32_t>(free_buffers)};
    note_scalar_read(&state, sizeof(state), false);
    return state;
}

void drain_queues(int32_t region, const char* call, Site site) {
    // A region's queues are among the newest, and a kernel may reset in a loop.
    std::vector<Queue>& queues = core_queues->queues;
    const size_t oldest = queues.size() - std::min<size_t>(queues.size(), 4 * limits().buffers);
    for (size_t at = oldest; at < queues.size(); ++at) {
        if (queues[at].region == region) await_releases(queues[at], call, site);
    }
}

void forget_event_ids() { core_queues->taken_ids = {}; }

bool has_run_out_of_ids() { return has_spare_id_in_use; }

int fetch_event_id(HardEvent event, Site site) {
    const uint64_t free_ids = ~core_queues->taken_ids[static_cast<uint8_t>(event)];
    const int id = free_ids != 0 ? __builtin_ctzll(free_ids) : kMostEventIds;
    if (id >= limits().event_ids) report_lack_of_ids(event, id, site);
    return id;
}

int alloc_event_id(HardEvent event, Site site) {
    const int id = fetch_event_id(event, site);
    core_queues->taken_ids[static_cast<uint8_t>(event)] |= uint64_t{1} << id;
    return id;
}

void release_event_id(HardEvent event, int id, Site site) {
    if ((core_queues->taken_ids[static_cast<uint8_t>(event)] >> (id & (kMostEventIds - 1)) & 1) == 0) {
        report_broken_rule(site, "ReleaseEventID is given an id that is not taken.",
                           "Release each id of AllocEventID once. An id of FetchEventID needs no release.");
    }
    give_back_id(event, id);
}

}  // namespace tilecalc
