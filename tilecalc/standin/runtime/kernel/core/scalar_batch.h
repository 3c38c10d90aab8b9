// Calls of the scalar pipe come by the billion, so observers see them in batches.
//
// A batch ends before anything else that an observer sees or asks about: any other event, a finding, the first made-up
// value, the next phase, and a switch of cores. So what an observer makes of it does not depend on where it ends.
#pragma once

#include <array>
#include <cstddef>

#include "kernel/core/instruction.h"

namespace tilecalc {

// An Instruction of the scalar pipe. It has one access, of one run of bytes.
struct ScalarCall {
    const char* name = "";
    Site site = Site::unknown();
    int64_t offset = 0;
    int64_t bytes = 0;
    int32_t memory = 0;
    int32_t buffer = 0;
    bool writes = false;
    bool atomic = false;

    Access access() const { return {memory, buffer, {offset, bytes}, writes, atomic}; }
};

struct ScalarBatch {
    const ScalarCall* first;
    size_t count;

    const ScalarCall* begin() const { return first; }
    const ScalarCall* end() const { return first + count; }
};

struct UnseenScalars {
    static constexpr size_t kRoom = 64;
    size_t count = 0;
    // 1 under a debugger, which must stop at the faulty call itself.
    size_t most = kRoom;
    std::array<ScalarCall, kRoom> calls;
};
extern UnseenScalars unseen_scalars;

void show_scalar_batch();

inline void end_scalar_batch() {
    if (unseen_scalars.count != 0) show_scalar_batch();
}

inline void add_to_scalar_batch(const char* name, Site site, const Access& access) {
    const size_t count = unseen_scalars.count;
    ScalarCall& added = unseen_scalars.calls[count];
    added.name = name;
    added.site.assign(site);
    added.offset = access.span.offset;
    added.bytes = access.span.bytes;
    added.memory = access.memory;
    added.buffer = access.buffer;
    added.writes = access.writes;
    added.atomic = access.atomic;
    unseen_scalars.count = count + 1;
    if (unlikely(count + 1 == unseen_scalars.most)) show_scalar_batch();
}

}  // namespace tilecalc
