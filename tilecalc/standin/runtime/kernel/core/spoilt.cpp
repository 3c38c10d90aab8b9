#include "kernel/core/spoilt.h"

#include <algorithm>
#include <map>

#include "kernel/core/cores.h"
#include "kernel/core/observer.h"
#include "kernel/core/ub.h"

namespace tilecalc {
namespace {

struct Spoilt {
    int64_t stop;
    Code code;
    Site site;
};

// Disjoint, by their start.
PerCore<std::map<int64_t, Spoilt>> spoilt_runs;

// The first run that ends after this byte.
auto spoilt_from(int64_t start) {
    const auto next = spoilt_runs->upper_bound(start);
    return next != spoilt_runs->begin() && std::prev(next)->second.stop > start ? std::prev(next) : next;
}

bool has_spoilt(int64_t start, int64_t stop) {
    const auto run = spoilt_from(start);
    return run != spoilt_runs->end() && run->first < stop;
}

void unspoil(int64_t start, int64_t stop) {
    for (auto run = spoilt_from(start); run != spoilt_runs->end() && run->first < stop;) {
        const Spoilt old = run->second;
        if (run->first < start) {
            (run++)->second.stop = start;
        } else {
            run = spoilt_runs->erase(run);
        }
        if (old.stop > stop) run = spoilt_runs->emplace_hint(run, stop, old);
    }
}

void add_spoilt(int64_t start, const Spoilt& run) {
    if (start >= run.stop) return;
    unspoil(start, run.stop);
    spoilt_runs->emplace(start, run);
}

template <typename Visit>
void for_each_range(const Span& span, Visit visit) {
    for (int64_t run = 0; run < span.count; ++run) {
        const int64_t start = span.offset + run * span.stride;
        visit(start, start + span.bytes);
    }
}

bool judge_spoilt_read(const Span& span, const char* reader, Site site) {
    if (!has_spoilt(span.offset, span.end())) return false;
    bool is_spoilt = false;
    for_each_range(span, [&](int64_t start, int64_t stop) {
        for (auto run = spoilt_from(start); run != spoilt_runs->end() && run->first < stop; ++run) {
            raise_to_error(run->second.code, run->second.site, reader, site);
            is_spoilt = true;
        }
    });
    return is_spoilt;
}

void judge_spoilt_reads(const Instruction& call) {
    for (const Access& each : call.accesses()) {
        if (each.memory != Access::kUb || each.writes) continue;
        judge_spoilt_read(call.reads_anywhere ? room_of_buffer(each.buffer) : each.span, call.name(), call.site());
    }
}

void follow_write(const Access& access) {
    if (access.memory == Access::kUb && access.writes && has_spoilt(access.span.offset, access.span.end()))
        for_each_range(access.span, unspoil);
}

// Whether the access is a write that leaves its buffer.
bool spoil_if_stray(const Access& access, Site site) {
    if (access.memory != Access::kUb || !access.writes) return false;
    const Span room = room_of_buffer(access.buffer);
    if (access.span.offset >= room.offset && access.span.end() <= room.end()) return false;
    for_each_range(access.span, [&](int64_t start, int64_t stop) {
        add_spoilt(start, {std::min(stop, room.offset), Code::BufferOverrun, site});
        add_spoilt(std::max(start, room.end()), {stop, Code::BufferOverrun, site});
    });
    return true;
}

class SpoiltWatcher final : public Observer {
    void instruction(const Instruction& call) override {
        judge_spoilt_reads(call);
        for (const Access& each : call.accesses()) follow_write(each);
        bool has_strayed = false;
        for (const Access& each : call.accesses()) has_strayed |= spoil_if_stray(each, call.site());
        // A call may write over its own source before it has read it.
        if (has_strayed) judge_spoilt_reads(call);
    }

    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) {
            if (call.memory == Access::kUb && !call.writes) judge_spoilt_read(call.access().span, call.name, call.site);
            follow_write(call.access());
            spoil_if_stray(call.access(), call.site);
        }
    }
};

// Only now, so that a kernel with no such fault pays nothing.
void watch_spoilt() {
    static SpoiltWatcher watcher;
    end_scalar_batch();
    for (std::vector<Observer*>& watchers : call_watchers) {
        if (std::find(watchers.begin(), watchers.end(), &watcher) == watchers.end()) watchers.push_back(&watcher);
    }
}

}  // namespace

Finding* report_stray_write(const Instruction& call) {
    watch_spoilt();
    return report_until_used(Code::BufferOverrun, call.site());
}

bool judge_read_of_spoilt(const Instruction& call, const Span& bytes) {
    end_scalar_batch();
    return judge_spoilt_read(bytes, call.name(), call.site());
}

void spoil(const Span& bytes, Code code, Site site) {
    watch_spoilt();
    add_spoilt(bytes.offset, {bytes.end(), code, site});
}

}  // namespace tilecalc
