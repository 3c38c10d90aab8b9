// The runner: reads a request from stdin, runs the kernel on every launched core, and answers in JSON.
//
// The request has one item per line. See native/runner.py, which writes it.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/library.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"
#include "tilecalc/kernel/debug.h"
#include "tilecalc/kernel/system.h"

namespace tilecalc {
namespace {

struct Request {
    std::vector<Allocation> allocations;
    // By allocation: each member's allocation, then its dimensions.
    std::map<int64_t, std::vector<std::vector<int64_t>>> lists;
    // An allocation each, or -1 for a null pointer.
    std::vector<int64_t> arguments;
};

bool kernel_has_started = false;

class Line {
public:
    explicit Line(const char* text) : rest_(text) {}

    std::string word() {
        const size_t length = std::strcspn(rest_, " \n");
        std::string found(rest_, length);
        rest_ += length + std::strspn(rest_ + length, " ");
        return found;
    }
    int64_t number() { return std::strtoll(word().c_str(), nullptr, 10); }
    bool at_end() const { return *rest_ == '\n' || *rest_ == '\0'; }
    std::string rest() const { return {rest_, std::strcspn(rest_, "\n")}; }

private:
    const char* rest_;
};

void read_item(Line line, Request& request) {
    const std::string kind = line.word();
    if (kind == "set") {
        const std::string name = line.word();
        add_setting(name, line.rest());
    } else if (kind == "rule") {
        const std::string name = line.word();
        const std::string key = line.word();
        std::vector<std::string> words;
        while (!line.at_end()) words.push_back(line.word());
        add_rule(name, key, std::move(words));
    } else if (kind == "memory") {
        Allocation& added = request.allocations.emplace_back();
        added.role = static_cast<Role>(line.number());
        added.bytes = line.number();
        added.element_bytes = line.number();
        added.initialised = line.number() != 0;
        added.descriptor = static_cast<int>(line.number());
        added.name = line.rest();
    } else if (kind == "member") {
        std::vector<int64_t>& member = request.lists[line.number()].emplace_back();
        while (!line.at_end()) member.push_back(line.number());
    } else if (kind == "argument") {
        request.arguments.push_back(line.number());
    }
}

Request read_request() {
    Request request;
    char* line = nullptr;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) read_item(Line(line), request);
    std::free(line);
    return request;
}

// As tensor_list.h describes it.
std::vector<uint64_t> list_words(const std::vector<std::vector<int64_t>>& members) {
    std::vector<uint64_t> words = {0};
    for (size_t index = 0; index < members.size(); ++index) {
        words.push_back(index << 32 | (members[index].size() - 1));
        words.insert(words.end(), members[index].begin() + 1, members[index].end());
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const auto& member : members) {
        words.push_back(allocations().empty() ? 0 : reinterpret_cast<uint64_t>(allocations()[member[0]].start));
    }
    return words;
}

void map_memory(Request& request) {
    std::vector<int64_t> lists;
    for (size_t at = 0; at < request.allocations.size(); ++at) {
        if (request.allocations[at].role != Role::List) continue;
        lists.push_back(static_cast<int64_t>(at));
        request.allocations[at].bytes =
            static_cast<int64_t>(list_words(request.lists[lists.back()]).size() * sizeof(uint64_t));
    }
    map_allocations(request.allocations);
    for (const int64_t list : lists)
        std::memcpy(allocations()[list].start, list_words(request.lists[list]).data(), allocations()[list].bytes);
}

uint8_t* argument_for(int64_t memory) {
    if (memory < 0) return nullptr;
    const Allocation& allocation = allocations()[memory];
    // The memory for the shapes that a kernel reports has this role too, and comes before the workspace.
    const auto is_workspace = [](const Allocation& each) { return each.role == Role::Workspace; };
    const bool is_last = std::none_of(allocations().begin() + memory + 1, allocations().end(), is_workspace);
    if (!is_workspace(allocation) || !is_last || setting("framework_launch") != "1") return allocation.start;
    // The toolkit wraps the entry, and gives it only the kernel's own part of the workspace.
    set_system_workspace(allocation.start);
    return user_workspace(allocation.start);
}

void run() {
    Request request = read_request();
    start_values();
    map_memory(request);
    std::vector<uint8_t*> arguments;
    arguments.reserve(request.arguments.size());
    for (const int64_t memory : request.arguments) arguments.push_back(argument_for(memory));
    start_observers();
    start_watchdog();
    const KernelEntry entry = load_kernel(setting("library"));
    kernel_has_started = true;
    std::atexit([] { stop_kernel("a call of exit", Site::unknown()); });
    run_cores([&] { entry(arguments.data()); });
}

}  // namespace

void end_run(Ending ending, const std::string& reason, Site site) {
    static const char* const endings[] = {"finished", "stopped", "slow",  "not-modelled",
                                          "unlinked", "no-room", "broken"};
    static bool is_ending = false;
    stop_watchdog();
    // An observer may end the run again while it is told of the end.
    const bool tells_observers = kernel_has_started && !is_ending;
    is_ending = true;
    if (tells_observers) {
        for (const auto& observer : observers()) observer->run_ends(ending == Ending::Finished);
    }
    Json json;
    json.open('{')
        .key("ending")
        .string(endings[static_cast<int>(ending)])
        .key("reason")
        .string(reason)
        .key("site")
        .site(site);
    write_findings(json.key("made_up_values").number(made_up_values()).key("findings"));
    json.key("sections").open('{');
    if (tells_observers) {
        for (const auto& observer : observers()) observer->write_section(json);
    }
    json.close('}').close('}');
    std::fflush(stdout);
    const char* descriptor = std::getenv("TILECALC_ANSWER_FD");
    std::FILE* answer = descriptor != nullptr ? fdopen(std::atoi(descriptor), "w") : stdout;
    std::fputs(json.written().c_str(), answer);
    std::fflush(answer);
    _exit(0);
}

}  // namespace tilecalc

int main() {
    tilecalc::run();
    tilecalc::end_run(tilecalc::Ending::Finished);
}
