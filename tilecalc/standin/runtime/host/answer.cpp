// Ends the process with an answer, also when the host's code fails.
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>
#include <set>

#include "case.h"
#include "child/blocks.h"
#include "child/worker.h"
#include "shared/array_overrun.h"
#include "tilecalc/gaps.h"
#include "tilecalc/host/system_log.h"

namespace tilecalc::host {
namespace {

using protocol::FailureKind;

constexpr int kMostFrames = 48;
// Counted work, as for kernels: the nominal time of one basic block of the host's own code.
constexpr double kBlockSeconds = 2e-9;
// This program is not optimised, so to note every block of an endless loop would take too long.
constexpr int64_t kMostNotedBlocks = 1 << 22;

int64_t most_blocks = INT64_MAX;
int64_t blocks = 0;
// It has its room from the start, since the host may damage the heap.
protocol::Failure* failure = nullptr;

[[noreturn, gnu::always_inline]] inline void answer_failure(FailureKind kind, int interrupted_frame = -1) {
    std::array<void*, kMostFrames> frames{};
    const int count = backtrace(frames.data(), kMostFrames);
    for (int frame = 0; frame < count; ++frame) {
        Dl_info place{};
        if (dladdr(frames[frame], &place) != 0 && this_case().request.library == place.dli_fname) {
            // A return address lies after its call; an interrupted instruction is where it is.
            const int back = frame == interrupted_frame ? 0 : 1;
            failure->frames.push_back(static_cast<char*>(frames[frame]) - static_cast<char*>(place.dli_fbase) - back);
        }
    }
    failure->kind = kind;
    worker::answer(protocol::HostReply{this_case().reply.stage, blocks * kBlockSeconds, std::move(*failure)});
}

void on_signal(int number, siginfo_t* /*details*/, void* /*context*/) {
    // The frames before it are this handler and the system's return from it.
    constexpr int interrupted_frame = 2;
    FailureKind kind = FailureKind::Memory;
    if (number == SIGFPE) {
        kind = FailureKind::Division;
    } else if (number == SIGABRT) {
        kind = FailureKind::Abort;
    } else if (number == SIGPROF || number == SIGALRM) {
        kind = FailureKind::Endless;
        blocks = most_blocks;
    } else if (number == SIGILL || number == SIGTRAP) {
        kind = FailureKind::Trap;
    }
    answer_failure(kind, interrupted_frame);
}

// Nothing catches, so the stack is still that of the throw.
[[noreturn]] void on_exception() {
    FailureKind kind = FailureKind::Exception;
    try {
        if (const std::exception_ptr thrown = std::current_exception()) {
            std::rethrow_exception(thrown);
        }
    } catch (const std::bad_array_new_length& error) {
        failure->text = std::string(": ") + error.what();
    } catch (const std::bad_alloc&) {
        kind = FailureKind::NoMemory;
    } catch (const std::exception& error) {
        failure->text = std::string(": ") + error.what();
    } catch (...) {
        failure->text = " that is no std::exception";
    }
    answer_failure(kind);
}

}  // namespace

void watch_for_failures() {
    const protocol::HostRequest& request = this_case().request;
    failure = new protocol::Failure();
    failure->frames.reserve(kMostFrames);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP, SIGPROF, SIGALRM}) {
        worker::handle(number, on_signal);
    }
    std::set_terminate(on_exception);
    std::atexit([] { answer_failure(FailureKind::Exit); });
    most_blocks = std::llround(request.most_work / kBlockSeconds);
    worker::set_guard(request.cpu_seconds);
    // For a host that sleeps.
    constexpr int kClockFactor = 2;
    alarm(static_cast<unsigned>(std::ceil(kClockFactor * request.cpu_seconds)));
}

void fail(const std::string& what) {
    failure->text = what;
    answer_failure(FailureKind::Misuse);
}

void answer() {
    this_case().reply.work = static_cast<double>(blocks) * kBlockSeconds;
    this_case().reply.reached = worker::reached_blocks.bits();
    worker::answer(this_case().reply);
}

void log_error(const char* file, int line, const char* format, ...) {
    constexpr size_t kMostErrors = 16;
    std::array<char, 1024> text{};
    va_list values;
    va_start(values, format);
    std::vsnprintf(text.data(), text.size(), format, values);
    va_end(values);
    if (std::vector<protocol::LoggedError>& errors = this_case().reply.errors; errors.size() < kMostErrors) {
        errors.push_back({file, line, text.data()});
    }
}

extern "C" void __wrap___ubsan_handle_out_of_bounds(const CheckedIndex* checked, uintptr_t index) {
    static std::set<const CheckedIndex*> seen;
    // An earlier call is not the user's case.
    const bool is_asked = this_case().reply.stage != protocol::Stage::EarlierCall;
    if (checked->is_in_stand_in() || !is_asked || !seen.insert(checked).second) {
        return;
    }
    if (checked->changes_element()) {
        fail(checked->description(index));
    }
    this_case().reply.overruns.push_back({checked->file, checked->line, checked->description(index)});
}

// A host is compiled with -fsanitize-coverage=trace-pc, which calls this in each basic block.
extern "C" void __sanitizer_cov_trace_pc() {
    if (++blocks <= kMostNotedBlocks) {
        worker::reached_blocks.note(__builtin_return_address(0));
    } else if (blocks > most_blocks) {
        answer_failure(FailureKind::Endless);
    }
}

}  // namespace tilecalc::host

void tilecalc::reach_gap(const char* what, const char* file, int line) {
    host::failure->text = std::string(what) + "\n" + std::to_string(line) + "\n" + file;
    host::answer_failure(host::protocol::FailureKind::NotModelled);
}
