#include "kernel/simt/protocols.h"

#include "kernel/core/cores.h"

namespace tilecalc::simt {
namespace {

constexpr uint8_t kBothScopes = kWithinCore | kAcrossCores;

struct Received {
    bool by_some_thread = false;
};

PerCore<Received> received;

}  // namespace

Protocols protocols;

void Protocols::begin_stretch() {
    stretch_start_ = now_ + 1;
    core_receives_ = received->by_some_thread ? kAcrossCores : 0;
}

__attribute__((noinline)) void Protocols::note_line(LineNumber line, Use use) {
    if (line >= parts_.size()) parts_.resize(line + 1);
    Part& part = parts_[line];
    if (part.core != current_core()) part.first_use = now_;
    part.core = current_core();
    part.last_use = now_;
    part.reads = use == kRead;
    part.receives |= receives_;
    if (part.is_flag) receive();
}

void Protocols::receive() {
    if (receives_ == kBothScopes) return;
    receives_ = warp_receives_ = kBothScopes;
    received->by_some_thread = true;
    ++now_;
}

bool Protocols::has_core_received() const { return received->by_some_thread; }

void Protocols::note_flag(LineNumber line) {
    parts_[line].is_flag = true;
    receive();
}

void Protocols::note_update(LineNumber line, const void* place, Update kind) {
    has_update_ = true;
    if (has_fence_ || kind == Update::Compares) flag_places_.insert(place);
    if (kind != Update::Compares) return receive();
    has_exchange_ = true;
    note_flag(line);
}

void Protocols::note_fence() {
    has_fence_ = true;
    for (Part& part : parts_) {
        if (part.core != current_core()) continue;
        if (part.last_use >= own_start()) part.sends = kBothScopes;
        if (part.first_use < stretch_start_) part.sends |= kAcrossCores;
    }
}

void Protocols::note_polling() {
    has_polling_ = true;
    for (Part& part : parts_) part.is_flag |= part.reads && part.last_use >= turn_start_;
    receive();
}

bool Protocols::may_order(int32_t line, int32_t other_line, Scope scope) const {
    // Locks and barriers are often built without a fence, since a thread's writes to global memory go out at once.
    const bool needs_no_fence = has_polling_ || (has_exchange_ && scope == kAcrossCores);
    if (!needs_no_fence && !(has_fence_ && has_update_)) return false;
    const auto part_of = [&](int32_t number) {
        return number == kNoThread ? Part{-1, 0, 0, kBothScopes, kBothScopes} : parts_[number];
    };
    const auto hands_over = [&](const Part& from, const Part& to) {
        return to.is_flag || ((needs_no_fence || (from.sends & scope) != 0) && (to.receives & scope) != 0);
    };
    return hands_over(part_of(line), part_of(other_line)) || hands_over(part_of(other_line), part_of(line));
}

}  // namespace tilecalc::simt
