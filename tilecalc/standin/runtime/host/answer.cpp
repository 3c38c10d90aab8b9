// Ends the process with an answer, also when the host's code fails.
#include <dlfcn.h>
#include <execinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>

#include "case.h"
#include "tilecalc/host/system_log.h"

namespace tilecalc::host {
namespace {

const char* current_stage = "loading";
const char* watched_library = "";
int answer_fd = STDOUT_FILENO;

void write_all(const char* text, size_t bytes) {
    for (ssize_t written = 0; bytes > 0 && (written = write(answer_fd, text, bytes)) > 0; text += written) {
        bytes -= static_cast<size_t>(written);
    }
}

// It allocates nothing, since the host may have damaged the heap. `what` is JSON text.
[[noreturn, gnu::always_inline]] inline void answer_failure(const char* what, int interrupted_frame = -1) {
    constexpr int most_frames = 48;
    std::array<void*, most_frames> frames{};
    const int count = backtrace(frames.data(), most_frames);
    std::array<char, 4096> text{};
    const auto put = [&text](int length) { write_all(text.data(), static_cast<size_t>(length)); };
    put(std::snprintf(text.data(), text.size(), R"({"stage":"%s","frames":[)", current_stage));
    const char* separator = "";
    for (int frame = 0; frame < count; ++frame) {
        Dl_info place{};
        if (dladdr(frames[frame], &place) != 0 && std::strcmp(place.dli_fname, watched_library) == 0) {
            // A return address lies after its call; an interrupted instruction is where it is.
            const int back = frame == interrupted_frame ? 0 : 1;
            const ptrdiff_t offset = static_cast<char*>(frames[frame]) - static_cast<char*>(place.dli_fbase) - back;
            put(std::snprintf(text.data(), text.size(), "%s%td", separator, offset));
            separator = ",";
        }
    }
    put(std::snprintf(text.data(), text.size(), R"(],"failure":)"));
    write_all(what, std::strlen(what));
    write_all("}", 1);
    std::fflush(stdout);
    _exit(0);
}

void on_signal(int number) {
    // The frames before it are this handler and the system's return from it.
    constexpr int interrupted_frame = 2;
    const char* what = R"("memory")";
    if (number == SIGFPE) {
        what = R"("division")";
    } else if (number == SIGABRT) {
        what = R"("abort")";
    } else if (number == SIGPROF || number == SIGALRM) {
        what = R"("endless")";
    } else if (number == SIGILL || number == SIGTRAP) {
        what = R"("trap")";
    }
    answer_failure(what, interrupted_frame);
}

// Nothing catches, so the stack is still that of the throw.
[[noreturn]] void on_exception() {
    std::string what = "threw an exception";
    try {
        if (const std::exception_ptr thrown = std::current_exception()) {
            std::rethrow_exception(thrown);
        }
    } catch (const std::exception& error) {
        what += std::string(": ") + error.what();
    } catch (...) {
        what += " that is no std::exception";
    }
    fail(what);
}

void start_timer(int which, double seconds) {
    itimerval timer{};
    timer.it_value.tv_sec = static_cast<time_t>(seconds);
    timer.it_value.tv_usec = static_cast<suseconds_t>(std::fmod(seconds, 1.0) * 1e6);
    setitimer(which, &timer, nullptr);
}

}  // namespace

void watch_for_failures(const char* library, double seconds) {
    watched_library = library;
    if (const char* fd = std::getenv("TILECALC_ANSWER_FD")) {
        answer_fd = std::atoi(fd);
    }
    // Its first call loads a library, which a signal handler must not do.
    void* frame = nullptr;
    backtrace(&frame, 1);

    static std::array<char, size_t{1} << 17> stack;
    stack_t spare{};
    spare.ss_sp = stack.data();
    spare.ss_size = stack.size();
    sigaltstack(&spare, nullptr);
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP, SIGPROF, SIGALRM}) {
        sigaction(number, &action, nullptr);
    }
    std::set_terminate(on_exception);
    std::atexit([] { answer_failure(R"("exit")"); });
    // Processor time, so that a busy machine raises no false alarm. The clock is for a host that sleeps.
    constexpr int clock_factor = 3;
    start_timer(ITIMER_PROF, seconds);
    start_timer(ITIMER_REAL, clock_factor * seconds);
}

void set_stage(const char* stage) { current_stage = stage; }

void fail(const std::string& what) { answer_failure(json(what).c_str()); }

void answer(JsonMembers members) {
    members["stage"] = json(current_stage);
    members["errors"] = json_list(this_case().logged_errors, [](const std::string& error) { return error; });
    const std::string text = json(members);
    write_all(text.data(), text.size());
    std::fflush(stdout);
    _exit(0);
}

void log_error(const char* file, int line, const char* format, ...) {
    constexpr size_t most_errors = 16;
    std::array<char, 1024> text{};
    va_list values;
    va_start(values, format);
    std::vsnprintf(text.data(), text.size(), format, values);
    va_end(values);
    if (this_case().logged_errors.size() < most_errors) {
        this_case().logged_errors.push_back(
            json(JsonMembers{{"file", json(file)}, {"line", json(line)}, {"text", json(text.data())}}));
    }
}

std::string json(const std::string& text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ') {
            std::array<char, 8> escape{};
            std::snprintf(escape.data(), escape.size(), "\\u%04x", letter);
            quoted += escape.data();
        } else {
            quoted += letter;
        }
    }
    return quoted + '"';
}

std::string json(double number) {
    // Python's reader knows these words.
    if (!std::isfinite(number)) {
        return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.17g", number);
    return text.data();
}

std::string json(const JsonMembers& members) {
    std::string text = json_list(members, [](const auto& member) { return json(member.first) + ":" + member.second; });
    text.front() = '{';
    text.back() = '}';
    return text;
}

}  // namespace tilecalc::host
