#include "child/worker.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tilecalc::worker {
namespace {

// Python knows this status.
constexpr int kLacksResources = 111;
constexpr size_t kMostDescriptors = 253;
constexpr suseconds_t kGuardIntervalMicroseconds = 200'000;

int channel = -1;
// Shared between the worker and its child.
volatile bool* has_answered = nullptr;

[[noreturn]] void give_up(const char* what) {
    std::perror(what);
    _exit(kLacksResources);
}

// Code that reads a variable which it never set often finds an address there. It should be the same in every run.
void restart_at_fixed_addresses(char** arguments) {
    const int persona = personality(0xFFFFFFFF);
    if ((persona & ADDR_NO_RANDOMIZE) == 0 && personality(persona | ADDR_NO_RANDOMIZE) != -1)
        execv(arguments[0], arguments);
}

void forget_printed() {
    if (lseek(STDOUT_FILENO, 0, SEEK_CUR) > 0 && ftruncate(STDOUT_FILENO, 0) == 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
}

[[noreturn]] void end_as(int status) {
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

}  // namespace

void start(char** arguments) {
    restart_at_fixed_addresses(arguments);
    channel = std::atoi(arguments[1]);
    void* page = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) give_up("mmap");
    has_answered = static_cast<bool*>(page);
    static char signal_stack[1 << 20];
    stack_t alternate = {};
    alternate.ss_sp = signal_stack;
    alternate.ss_size = sizeof(signal_stack);
    sigaltstack(&alternate, nullptr);
}

std::string read_opening() {
    std::string opening;
    char letters[4096];
    for (ssize_t count = 0; (count = read(STDIN_FILENO, letters, sizeof(letters))) > 0;) opening.append(letters, count);
    return opening;
}

Message receive() {
    Message message;
    while (message.line.empty() || message.line.back() != '\n') {
        char letters[4096];
        alignas(cmsghdr) char control[CMSG_SPACE(kMostDescriptors * sizeof(int))];
        iovec room = {letters, sizeof(letters)};
        msghdr header = {};
        header.msg_iov = &room;
        header.msg_iovlen = 1;
        header.msg_control = control;
        header.msg_controllen = sizeof(control);
        const ssize_t received = recvmsg(channel, &header, 0);
        if (received <= 0) _exit(0);
        if ((header.msg_flags & MSG_CTRUNC) != 0) {
            errno = EMFILE;
            give_up("recvmsg");
        }
        message.line.append(letters, received);
        if (const cmsghdr* files = CMSG_FIRSTHDR(&header)) {
            const auto* first = reinterpret_cast<const int*>(CMSG_DATA(files));
            const size_t count = (files->cmsg_len - CMSG_LEN(0)) / sizeof(int);
            message.descriptors.insert(message.descriptors.end(), first, first + count);
        }
    }
    return message;
}

Message fork_for_request() {
    // Otherwise each child would tidy the heap, and copy its pages to do so.
    malloc_trim(0);
    while (true) {
        *has_answered = false;
        const pid_t child = fork();
        if (child < 0) give_up("fork");
        if (child == 0) break;
        int status = 0;
        waitpid(child, &status, 0);
        if (!*has_answered) end_as(status);
    }
    Message message = receive();
    forget_printed();
    return message;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
}

void set_guard(double cpu_seconds) {
    itimerval timer = {};
    timer.it_value.tv_sec = static_cast<time_t>(cpu_seconds);
    timer.it_value.tv_usec = static_cast<suseconds_t>((cpu_seconds - timer.it_value.tv_sec) * 1e6);
    timer.it_interval.tv_usec = kGuardIntervalMicroseconds;
    // It counts CPU time, so a busy machine does not make the user's code slow.
    setitimer(ITIMER_PROF, &timer, nullptr);
}

wire::Writer& begin_answer() {
    set_guard(0);
    std::fflush(stdout);
    static wire::Writer writer(channel);
    return writer;
}

void end_answer() {
    *has_answered = true;
    begin_answer().end_line();
    _exit(0);
}

}  // namespace tilecalc::worker
