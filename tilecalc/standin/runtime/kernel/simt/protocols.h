// Which lines of a kernel its own fences, atomics and flags may put in order.
//
// A thread hands data over with a fence after its access, and another takes it with an atomic or a flag before its own.
// Two lines that never stand so have no order, whatever else the kernel does.
#pragma once

#include <unordered_set>
#include <vector>

#include "kernel/simt/shadow.h"
#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

// Bits. Within a core, a barrier has ordered all that came before it. Across cores it passes a hand-over on.
enum Scope : uint8_t { kWithinCore = 1, kAcrossCores = 2 };

class Protocols {
public:
    void begin_stretch();
    void begin_warp() {
        warp_start_ = now_ + 1;
        warp_receives_ = 0;
    }
    void begin_round() {
        round_start_ = now_ + 1;
        round_receives_ = warp_receives_;
    }
    void begin_turn() {
        turn_start_ = ++now_;
        receives_ = core_receives_ | (round_start_ > warp_start_ ? round_receives_ : 0);
    }
    // A line must be noted again once this has changed.
    int64_t now() const { return now_; }

    void note_line(LineNumber line, Use use);
    void note_read(LineNumber line, const void* place) {
        if (unlikely(!flag_places_.empty()) && flag_places_.count(place) != 0) note_flag(line);
    }
    void note_update(LineNumber line, const void* place, Update kind);
    void note_fence();
    // The running thread waits for another thread or core, in a loop of its own.
    void note_polling();

    // Whether a thread of this core has used an atomic or read a flag.
    bool has_core_received() const;

    // For a copy or scalar code, which may stand anywhere.
    static constexpr int32_t kNoThread = -1;
    bool may_order(int32_t line, int32_t other_line, Scope scope) const;

private:
    struct Part {
        // On this core, which was the last to run the line.
        int64_t core = -1;
        int64_t first_use = 0;
        int64_t last_use = 0;
        // The scopes in which a fence has followed it, and those in which an atomic or a flag came before it.
        uint8_t sends = 0;
        uint8_t receives = 0;
        bool reads = false;
        // It is meant to meet the writes of others.
        bool is_flag = false;
    };

    void note_flag(LineNumber line);
    void receive();
    // Warp calls order a thread with what its whole warp did before.
    int64_t own_start() const { return round_start_ > warp_start_ ? warp_start_ : turn_start_; }

    std::vector<Part> parts_;
    // Of each compare-and-swap, and of the atomics that followed a fence.
    std::unordered_set<const void*> flag_places_;
    int64_t now_ = 0;
    int64_t stretch_start_ = 1;
    int64_t warp_start_ = 1;
    int64_t round_start_ = 1;
    int64_t turn_start_ = 1;
    uint8_t receives_ = 0;
    uint8_t round_receives_ = 0;
    uint8_t warp_receives_ = 0;
    uint8_t core_receives_ = 0;
    bool has_fence_ = false;
    bool has_update_ = false;
    bool has_exchange_ = false;
    bool has_polling_ = false;
};

extern Protocols protocols;

}  // namespace tilecalc::simt
