// Barriers and flags between cores.
#include <algorithm>
#include <map>
#include <vector>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/threads.h"
#include "kernel/core/values.h"
#include "tilecalc/kernel/controls.h"
#include "tilecalc/kernel/sync.h"
#include "tilecalc/kernel/system.h"

namespace tilecalc {
namespace {

// Signals are numbered by their meeting, and then by how often it has been held.
int64_t first_signal_number() {
    static int64_t meetings = 0;
    return ++meetings << 40;
}

// A core's n-th wait ends when each of the first `cores` cores has arrived n times.
struct Meeting {
    int64_t first_signal = first_signal_number();
    std::vector<int64_t> arrivals = std::vector<int64_t>(block_dim());
    std::vector<int64_t> waits = std::vector<int64_t>(block_dim());

    bool have_arrived(int64_t cores, int64_t times) const {
        const auto has_arrived = [&](int64_t count) { return count >= times; };
        return cores <= block_dim() && std::all_of(arrivals.begin(), arrivals.begin() + cores, has_arrived);
    }

    void send(pipe_t pipe, Site site) {
        if (pipe == PIPE_V || pipe == PIPE_ALL) finish_threads();
        const Signal signal = {first_signal + ++arrivals[current_core()], pipe, block_dim(), site};
        for (const auto& observer : observers()) observer->sends_signal(signal);
    }

    void receive(int64_t cores, const std::string& what, Site site);
    void hold_barrier(Site site);
};

// A flag of IBSet: a set waits until it is clear, and a wait until it is set. Each tells the other that it got there.
struct CoreFlag {
    int64_t first_signal = first_signal_number();
    int64_t changes = 0;
};

void receive_signal(const Signal& signal) {
    // Writes on either side of the wait may be ordered. The race check says whether they are.
    begin_next_phase();
    for (const auto& observer : observers()) observer->receives_signal(signal);
}

void Meeting::receive(int64_t cores, const std::string& what, Site site) {
    const int64_t times = ++waits[current_core()];
    wait_until([&] { return have_arrived(cores, times); }, what, site);
    receive_signal({first_signal + times, PIPE_ALL, block_dim(), site});
}

void Meeting::hold_barrier(Site site) {
    finish_threads(true);
    for (const auto& observer : observers()) observer->arrives_at_barrier(site);
    const int64_t times = waits[current_core()] = ++arrivals[current_core()];
    if (have_arrived(block_dim(), times)) begin_next_phase();
    wait_until([&] { return have_arrived(block_dim(), times); }, "the other cores at SyncAll", site);
    for (const auto& observer : observers()) observer->leaves_barrier(site);
}

[[noreturn]] void hang(const std::string& message, const std::string& help, Site site) {
    if (Finding* finding = report(Code::Deadlock, site)) {
        finding->message = message;
        finding->help = help;
    }
    end_run(Ending::Stopped, "at a deadlock", site);
}

void require_all_blocks_running(const char* call, Site site) {
    if (block_dim() <= limits().cores) return;
    hang(text(call, " makes cores wait for each other. The block dim is ", block_dim(), ", but only ",
              counted(limits().cores, "core runs", "cores run"), " at once, so the kernel hangs."),
         "A kernel whose cores wait for each other needs a block dim of at most the number of cores.", site);
}

// For the calls that meet through the chip's own scheduler.
void require_scheduler(const char* call, Site site) {
    require_all_blocks_running(call, site);
    if (kernel_type() != KERNEL_TYPE_AIV_ONLY) return;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning)) {
        finding->message = text(call, " needs the chip's scheduler, and KERNEL_TYPE_AIV_ONLY does not start it.");
        finding->help = "Declare the kernel type KERNEL_TYPE_MIX_AIV_1_0.";
    }
}

// SyncAll is made of some of the flags of CrossCoreSetFlag.
void keep_flags_apart(bool is_sync_all, Site site) {
    static bool is_used[2] = {};
    is_used[is_sync_all ? 1 : 0] = true;
    if (!is_used[0] || !is_used[1]) return;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning, 1)) {
        const std::vector<std::string>& ids = rule("SyncAll").words("flag_ids");
        finding->message = "The kernel calls SyncAll, and also sets one of the flags that SyncAll uses.";
        finding->help = text("Give CrossCoreSetFlag an id outside ", ids.front(), " to ", ids.back(), ".");
    }
}

void require_zeroed(const char* call, const GmAccess& flags, Site site) {
    if (!holds_values() || !flags.has_values()) return;
    for (int64_t offset = flags.span.offset; offset < flags.span.end(); offset += limits().block_bytes) {
        int32_t count = 0;
        flags.read(offset, reinterpret_cast<uint8_t*>(&count), sizeof count);
        if (count == 0) continue;
        if (Finding* finding = report(Code::Race, site, Severity::Warning, -1)) {
            finding->message = text(call, " needs a gmWorkspace of zeros, but nothing has zeroed byte ", offset, " of ",
                                    allocations()[flags.memory].name, ". A core may then go on too early, or hang.");
            finding->help = "Unless the caller zeroes it, let each core zero all of it first.";
        }
        return;
    }
}

// The calls that work through memory wait for all pipes, and then copy their flags to the UB and back.
GmAccess use_flags(const char* name, const Global& flags, const Span& span, const Local& copy, Site site) {
    require_all_blocks_running(name, site);
    pipe_barrier(PIPE_ALL, site);
    {
        Instruction call(name, PIPE_S, site);
        uint8_t* bytes = call.writes(copy, {0, span.bytes}, "ubWorkspace");
        if (call.computes()) fill_with_junk(bytes, span.bytes);
    }
    const int32_t memory = tensor_near(flags.address);
    const int64_t offset = memory >= 0 ? flags.address - allocations()[memory].start + span.offset : -1;
    const GmAccess access = {memory, {offset, span.bytes}};
    if (offset >= 0 && access.span.end() <= allocations()[memory].bytes) {
        for (const auto& observer : observers()) observer->keeps_flags_in(memory, access.span);
        return access;
    }
    if (Finding* finding = report(Code::GmWriteOob, site)) {
        finding->message = text(name, " keeps its flags in bytes ", range_text(span.offset, span.end()),
                                " of gmWorkspace, which are outside the memory that the kernel was given.");
        finding->help = "Let the host ask for a workspace that holds them.";
    }
    return {-1, span};
}

void change_core_flag(const char* name, bool sets, const Global& flags, const Local& copy, int64_t slot, Site site) {
    static std::map<uintptr_t, CoreFlag> core_flags;
    const Span span = {slot * limits().block_bytes, limits().block_bytes};
    const GmAccess access = use_flags(name, flags, span, copy, site);
    CoreFlag& flag = core_flags[reinterpret_cast<uintptr_t>(flags.address) + span.offset];
    if (sets && flag.changes == 0) require_zeroed(name, access, site);
    wait_until(
        [&] { return (flag.changes % 2 == 0) == sets; },
        sets ? "an IBWait to clear the flag that IBSet has set before" : "an IBSet with its blockIdx and eventID",
        site);
    if (flag.changes > 0) receive_signal({flag.first_signal + flag.changes, PIPE_ALL, 1, site});
    const Signal signal = {flag.first_signal + ++flag.changes, PIPE_ALL, 1, site};
    for (const auto& observer : observers()) observer->sends_signal(signal);
}

// The cores go in order, round after round. Turn n is that of core n % block_dim in round n / block_dim.
struct Turns {
    int64_t first_signal = first_signal_number();
    std::vector<bool> is_prepared = std::vector<bool>(block_dim());
    std::vector<int64_t> waits = std::vector<int64_t>(block_dim());
    std::vector<int64_t> passes = std::vector<int64_t>(block_dim());
};

Turns& use_turns(const char* name, bool prepares, const Global& flags, const Local& copy, Site site) {
    static std::map<const uint8_t*, Turns> all_turns;
    const int64_t bytes = block_dim() * limits().block_bytes;
    use_flags(name, flags, {0, bytes}, copy, site);
    {
        Instruction call(name, PIPE_S, site);
        uint8_t* start = call.writes(copy, {bytes, limits().block_bytes}, "ubWorkspace");
        if (call.computes()) fill_with_junk(start + bytes, limits().block_bytes);
    }
    Turns& turns = all_turns[flags.address];
    if (prepares) turns.is_prepared[current_core()] = true;
    if (turns.is_prepared[current_core()]) return turns;
    if (Finding* finding = report(Code::Race, site)) {
        finding->message =
            text(name, " uses a gmWorkspace that this core has not prepared. It may go on too early, or hang.");
        finding->help = "Call InitDetermineComputeWorkspace on every core first.";
    }
    return turns;
}

Meeting& cross_core_flag(int id) {
    static std::map<int64_t, Meeting> meetings;
    // The chip keeps the low bits of a larger id.
    return meetings[id % rule("CrossCoreSetFlag").number("ids")];
}

// A core's counter holds the rounds that all cores have set and that it has not waited for.
void require_room_in_counter(const Meeting& meeting, Site site) {
    const int64_t most = rule("CrossCoreSetFlag").number("most_pending");
    // Only its own sets are sure to come before its next wait.
    if (meeting.arrivals[current_core()] - meeting.waits[current_core()] <= most) return;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning, 2)) {
        finding->message = text("CrossCoreSetFlag sets one flag more than ", most,
                                " times with no wait. If the other cores keep up, its counter overflows.");
        finding->help = "Call CrossCoreWaitFlag once for each set.";
    }
}

}  // namespace

void sync_all(bool vector_cores_only, Site site) {
    require_scheduler("SyncAll", site);
    keep_flags_apart(true, site);
    if (!vector_cores_only) {
        hang("SyncAll<false> also waits for the cube cores, and a vector kernel starts none.", "Call SyncAll<true>.",
             site);
    }
    static Meeting meeting;
    meeting.hold_barrier(site);
}

void sync_all_through_memory(const Global& flags, const Local& copy, int64_t cores, Site site) {
    static std::map<const uint8_t*, Meeting> meetings;
    if (cores < 0 || cores > block_dim()) {
        hang(text("SyncAll waits for ", cores, " cores, but the block dim is ", block_dim(), "."),
             "Pass a usedCores of at most the block dim, or 0 for all cores.", site);
    }
    if (cores == 0) cores = block_dim();
    const GmAccess access = use_flags("SyncAll", flags, {0, cores * limits().block_bytes}, copy, site);
    Meeting& meeting = meetings[flags.address];
    const bool is_first_time = meeting.waits[current_core()] == 0;
    if (cores == block_dim()) {
        meeting.hold_barrier(site);
    } else {
        pipe_barrier(PIPE_ALL, site);
        if (current_core() < cores) meeting.send(PIPE_ALL, site);
        meeting.receive(cores, text("the first ", cores, " cores at SyncAll"), site);
    }
    if (is_first_time && current_core() == 0) require_zeroed("SyncAll", access, site);
}

int64_t core_flag_slot(bool vector_cores_only, int64_t core, int64_t event) {
    return (vector_cores_only ? 1 : 2) * block_dim() * event + core;
}

void set_core_flag(const Global& flags, const Local& copy, int64_t slot, Site site) {
    change_core_flag("IBSet", true, flags, copy, slot, site);
}

void wait_core_flag(const Global& flags, const Local& copy, int64_t slot, Site site) {
    change_core_flag("IBWait", false, flags, copy, slot, site);
}

void prepare_turns(const Global& flags, const Local& copy, Site site) {
    use_turns("InitDetermineComputeWorkspace", true, flags, copy, site);
}

void wait_for_turn(const Global& flags, const Local& copy, Site site) {
    Turns& turns = use_turns("WaitPreBlock", false, flags, copy, site);
    const int64_t last = turns.waits[current_core()]++ * block_dim() + current_core() - 1;
    if (last < 0) return;
    const int64_t core = last % block_dim();
    wait_until([&] { return turns.passes[core] > last / block_dim(); }, text("NotifyNextBlock of core ", core), site);
    receive_signal({turns.first_signal + last, PIPE_ALL, 1, site});
}

void pass_turn(const Global& flags, const Local& copy, Site site) {
    Turns& turns = use_turns("NotifyNextBlock", false, flags, copy, site);
    const int64_t turn = turns.passes[current_core()]++ * block_dim() + current_core();
    for (const auto& observer : observers()) observer->sends_signal({turns.first_signal + turn, PIPE_ALL, 1, site});
}

void set_cross_core_flag(int mode, pipe_t pipe, int id, Site site) {
    if (mode != 0) not_modelled(site, "CrossCoreSetFlag in a mode other than 0");
    if (pipe == PIPE_S || pipe == PIPE_ALL) {
        report_broken_rule(site, "CrossCoreSetFlag does not take PIPE_S or PIPE_ALL.",
                           "Name the pipe whose work the other cores wait for, such as PIPE_MTE3.");
    } else if (lane_of(pipe) == kNoLane) {
        not_modelled(site, "CrossCoreSetFlag on a pipe of the cube unit");
    }
    require_scheduler("CrossCoreSetFlag", site);
    if (rule("SyncAll").spans("flag_ids", id)) keep_flags_apart(false, site);
    Meeting& meeting = cross_core_flag(id);
    meeting.send(pipe, site);
    require_room_in_counter(meeting, site);
}

void wait_cross_core_flag(int id, Site site) {
    cross_core_flag(id).receive(block_dim(), text("every core's CrossCoreSetFlag with id ", int64_t{id}), site);
}

}  // namespace tilecalc
