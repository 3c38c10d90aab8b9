// Where junk enters a result. It lists the calls that read junk as it was left, which is known by its pattern.
//
// Most of them are harmless. So a run can change the junk that one of them reads, and Python sees if the result
// follows.
#include <algorithm>
#include <cstring>

#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/observer.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"

namespace tilecalc {
namespace {

class JunkReaders : public Observer {
public:
    JunkReaders() {
        fill_with_junk(pattern_, sizeof(pattern_));
        running_ = this;
        Instruction::before_read = [](const Instruction& call, const Access& access) {
            running_->look_at(access, call.name(), call.site(), false);
        };
    }

private:
    static constexpr int64_t kUnitBytes = 2;

    struct Reader {
        const char* call;
        Site site;
        bool is_scalar;
    };

    // The bytes of a memory that may be looked at.
    struct Room {
        uint8_t* start;
        int64_t bytes;
    };

    bool watches_calls_on(Lane lane) const override { return lane == kScalar; }
    bool watches_flags_and_barriers() const override { return false; }

    // These are seen only afterwards, when it is too late to change what they read.
    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) {
            if (!call.writes) look_at(call.access(), call.name, call.site, true);
        }
    }

    static Room room_of(int32_t memory) {
        if (memory == Access::kUb) return {ub_byte(0), limits().physical_ub_bytes};
        const Allocation& tensor = allocations()[memory];
        return {tensor.start, tensor.has_values ? tensor.allocated_bytes : 0};
    }

    bool matches(const Room& room, int64_t at) const {
        return at >= 0 && at + kUnitBytes <= room.bytes &&
               std::memcmp(room.start + at, pattern_ + at % kJunkPeriodBytes, kUnitBytes) == 0;
    }

    // One unit alone may match by chance, and counts only as the padding of a block.
    bool is_junk(const Room& room, int64_t at) const {
        return matches(room, at) && ((at + kUnitBytes) % limits().block_bytes == 0 || matches(room, at + kUnitBytes) ||
                                     matches(room, at - kUnitBytes));
    }

    void look_at(const Access& access, const char* call, Site site, bool is_scalar) {
        const Room room = room_of(access.memory);
        std::vector<int64_t> junk;
        for (int64_t run = 0; run < access.span.count; ++run) {
            const int64_t start = std::max<int64_t>(access.span.offset + run * access.span.stride, 0);
            const int64_t stop =
                std::min(access.span.offset + run * access.span.stride + access.span.bytes, room.bytes);
            // Global memory gets its junk on first use.
            if (access.memory >= 0 && start < stop)
                GmAccess{access.memory, {start, std::min(stop, allocations()[access.memory].bytes) - start}}.in_place();
            for (int64_t at = start - start % kUnitBytes; at < stop; at += kUnitBytes) {
                if (is_junk(room, at)) junk.push_back(at);
            }
        }
        if (junk.empty()) return;
        const auto is_here = [&](const Reader& each) { return each.site == site; };
        const int64_t index = std::find_if(readers_.begin(), readers_.end(), is_here) - readers_.begin();
        if (index == static_cast<int64_t>(readers_.size())) readers_.push_back({call, site, is_scalar});
        if (index != request().junk_search->changed_reader) return;
        for (const int64_t at : junk) std::memcpy(room.start + at, &kSecondJunk, kUnitBytes);
    }

    void add_to(protocol::KernelAnswer& answer) override {
        for (const Reader& each : readers_)
            answer.junk_readers.push_back({each.call, place_of(each.site), each.is_scalar});
    }

    static inline JunkReaders* running_ = nullptr;
    // Junk depends on its address, and every memory starts on a page.
    alignas(kJunkPeriodBytes) uint8_t pattern_[kJunkPeriodBytes];
    std::vector<Reader> readers_;
};

const bool junk_readers_are_added = add_observer(
    []() -> std::unique_ptr<Observer> { return request().junk_search ? std::make_unique<JunkReaders>() : nullptr; });

}  // namespace
}  // namespace tilecalc
