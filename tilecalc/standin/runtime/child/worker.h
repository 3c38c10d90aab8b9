// A worker stays running, and forks for each request. See native/child/workers.py.
//
// Only the child reads the request. So every request starts from the same memory, whatever came before it.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "child/wire.h"

namespace tilecalc::worker {

// Call it first. The first argument is the descriptor of the socket.
void start(char** arguments);
// All of the standard input, which holds what is the same for every request.
std::string read_opening();

struct Message {
    std::string line;
    std::vector<int> descriptors;
};

Message receive();
// Returns in a new child for each request. If a child ends without an answer, the worker ends in the same way.
Message fork_for_request();

// The handler runs on a stack of its own, so it also works when the user's has overflowed.
void handle(int signal, void (*handler)(int, siginfo_t*, void*));
// SIGPROF comes after so much CPU time, and then at short intervals. 0 stops it.
void set_guard(double cpu_seconds);

wire::Writer& begin_answer();
[[noreturn]] void end_answer();

template <typename Record>
Record parsed(const Message& message) {
    Record record;
    wire::Reader(message.line, message.descriptors).read(record);
    return record;
}

template <typename Record>
[[noreturn]] void answer(const Record& record) {
    begin_answer().write(record);
    end_answer();
}

}  // namespace tilecalc::worker
