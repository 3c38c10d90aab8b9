// A library that a test kernel loads. It adds an observer that writes the global side of each copy to a file.
#include <cstdio>

#include "kernel/core/cores.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"

namespace tilecalc {

class CopyList final : public Observer {
public:
    CopyList(const char* path, int64_t most) : file_(std::fopen(path, "w")), room_(most) {}

    void instruction(const Instruction& call) override {
        for (const Access& each : call.accesses()) {
            if (each.memory < 0 || room_-- <= 0) continue;
            std::fprintf(file_, "%ld %s %ld %ld %ld %ld\n", current_core(), allocations()[each.memory].name.c_str(),
                         each.span.offset, each.span.count, each.span.bytes, each.span.stride);
        }
    }

    void run_ends(bool) override { std::fflush(file_); }

private:
    std::FILE* file_;
    int64_t room_;
};

extern "C" int list_copies(const char* path, int64_t most) {
    // Only a case's first run has the race check.
    if (!request().checks_order || request().second_junk) return 0;
    auto watching = replace_observers({});
    watching.push_back(std::make_unique<CopyList>(path, most));
    replace_observers(std::move(watching));
    return 0;
}

}  // namespace tilecalc
