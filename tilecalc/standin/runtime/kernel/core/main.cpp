// The runner: a worker that runs a kernel on every launched core, once for each request.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "child/blocks.h"
#include "child/worker.h"
#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/kernel_file.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/scalar_batch.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "kernel/core/work.h"
#include "tilecalc/kernel/debug.h"
#include "tilecalc/kernel/system.h"

namespace tilecalc {
namespace {

bool kernel_has_started = false;

// As tensor_list.h describes it.
std::vector<uint64_t> list_words(const std::vector<protocol::ListMember>& members) {
    std::vector<uint64_t> words = {0};
    for (size_t index = 0; index < members.size(); ++index) {
        words.push_back(index << 32 | members[index].shape.size());
        words.insert(words.end(), members[index].shape.begin(), members[index].shape.end());
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const auto& member : members) {
        words.push_back(allocations().empty() ? 0 : reinterpret_cast<uint64_t>(allocations()[member.memory].start));
    }
    return words;
}

void map_memory() {
    const std::vector<protocol::Memory>& memories = request().memories;
    std::vector<Allocation> wanted;
    for (const protocol::Memory& each : memories) {
        const int64_t bytes =
            each.role == Role::List ? list_words(each.members).size() * sizeof(uint64_t) : each.size_bytes;
        wanted.push_back({each.name, each.role, bytes, each.element_bytes, each.initialised,
                          each.data ? each.data->number : -1, each.per_byte});
    }
    map_allocations(std::move(wanted));
    for (size_t at = 0; at < memories.size(); ++at) {
        if (memories[at].role == Role::List)
            std::memcpy(allocations()[at].start, list_words(memories[at].members).data(), allocations()[at].bytes);
        for (const protocol::StoredAddress& each : memories[at].addresses) {
            const auto address = reinterpret_cast<uint64_t>(allocations()[each.memory].start);
            std::memcpy(allocations()[at].start + each.byte, &address, sizeof(address));
        }
    }
}

uint8_t* argument_for(int64_t memory) {
    const Allocation& allocation = allocations()[memory];
    // The memory for the shapes that a kernel reports has this role too, and comes before the workspace.
    const auto is_workspace = [](const Allocation& each) { return each.role == Role::Workspace; };
    const bool is_last = std::none_of(allocations().begin() + memory + 1, allocations().end(), is_workspace);
    if (!is_workspace(allocation) || !is_last || !request().framework_launch) return allocation.start;
    // The toolkit wraps the entry, and gives it only the kernel's own part of the workspace.
    set_system_workspace(allocation.start);
    return user_workspace(allocation.start);
}

void run() {
    std::set_new_handler([] { worker::answer(protocol::KernelAnswer{Ending::NoMemory}); });
    start_values();
    map_memory();
    std::vector<uint8_t*> arguments;
    arguments.reserve(request().arguments.size());
    for (const auto& memory : request().arguments) arguments.push_back(memory ? argument_for(*memory) : nullptr);
    start_observers();
    start_watchdog();
    const KernelEntry entry = load_kernel(request().library);
    worker::reached_blocks.follow(reinterpret_cast<const void*>(entry));
    kernel_has_started = true;
    std::atexit([] { stop_kernel("a call of exit", Site::unknown()); });
    run_cores([&] { entry(arguments.data()); });
}

}  // namespace

void end_run(Ending ending, const std::string& reason, Site site) {
    static bool is_ending = false;
    stop_watchdog();
    // An observer may end the run again while it is told of the end.
    const bool tells_observers = kernel_has_started && !is_ending;
    is_ending = true;
    if (tells_observers) {
        for (const auto& observer : observers()) observer->run_ends(ending == Ending::Finished);
    }
    protocol::KernelAnswer answer = {
        ending,         reason,           place_of(site), static_cast<double>(work_done) / 1e9,
        all_findings(), made_up_values(), private_bytes()};
    answer.reached = worker::reached_blocks.bits();
    if (tells_observers) {
        for (const auto& observer : observers()) observer->add_to(answer);
    }
    worker::answer(answer);
}

}  // namespace tilecalc

int main(int count, char** arguments) {
    using namespace tilecalc;
    worker::start(arguments);
    add_rules(worker::parsed<protocol::Rules>({worker::read_opening(), {}}));
    // With a second argument it is under a debugger, and runs one request in this process.
    const bool is_debugged = count > 2;
    if (is_debugged) unseen_scalars.most = 1;
    this_request =
        worker::parsed<protocol::KernelRequest>(is_debugged ? worker::receive() : worker::fork_for_request());
    run();
    end_run(Ending::Finished);
}
