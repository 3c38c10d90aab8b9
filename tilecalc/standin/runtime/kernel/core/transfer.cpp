#include "kernel/core/transfer.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/data_cache.h"
#include "kernel/core/findings.h"
#include "kernel/core/loop_mode.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/watchdog.h"

namespace tilecalc {
namespace {

struct AtomicMode {
    Atomic operation = Atomic::None;
    DType dtype = DType::Float;
    Site set_at = Site::unknown();
};

PerCore<AtomicMode> atomic_modes;

template <typename T>
void combine(Atomic operation, uint8_t* held, const uint8_t* added, int64_t bytes) {
    // Integers wrap, so they are summed in a type that cannot overflow.
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
    for (int64_t at = 0; at + static_cast<int64_t>(sizeof(T)) <= bytes; at += sizeof(T)) {
        T pair[2];
        std::memcpy(&pair[0], held + at, sizeof(T));
        std::memcpy(&pair[1], added + at, sizeof(T));
        const auto a = static_cast<Wide>(pair[0]);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
        const auto b = static_cast<Wide>(pair[1]);  // NOLINT(bugprone-signed-char-misuse)
        const auto result = static_cast<T>(operation == Atomic::Add   ? a + b
                                           : operation == Atomic::Max ? std::max(a, b)
                                                                      : std::min(a, b));
        std::memcpy(held + at, &result, sizeof(T));
    }
}

void store_atomically(const AtomicMode& mode, const GmAccess& target, int64_t offset, const uint8_t* from,
                      int64_t bytes) {
    static std::vector<uint8_t> held;
    held.resize(bytes);
    target.read(offset, held.data(), bytes);
    const auto apply = mode.dtype == DType::Int8       ? combine<int8_t>
                       : mode.dtype == DType::Int16    ? combine<int16_t>
                       : mode.dtype == DType::Int32    ? combine<int32_t>
                       : mode.dtype == DType::Half     ? combine<Half>
                       : mode.dtype == DType::BFloat16 ? combine<BFloat16>
                                                       : combine<float>;
    apply(mode.operation, held.data(), from, bytes);
    target.write(offset, held.data(), bytes);
}

void copy_runs(uint8_t* to, int64_t to_stride, const uint8_t* from, int64_t from_stride, int64_t bytes, int64_t count) {
    for (int64_t run = 0; run < count; ++run) copy_element(to + run * to_stride, from + run * from_stride, bytes);
}

// A loop may have no turn.
bool moves_any(const Instruction& call, const CopyAxes& axes, const Span& gm) {
    const bool has_turns = axes[1].count > 0 && axes[2].count > 0;
    if (!has_turns) report_zero_copy(call);
    return has_turns && !gm.empty();
}

__attribute__((noinline)) uint8_t* load_in_loops(Instruction& call, const Local& to, const Span& ub, const Global& from,
                                                 const Span& gm) {
    const CopyAxes axes = begin_looped_copy(call, ub, gm);
    if (!moves_any(call, axes, gm)) return ub_byte(to.address);
    uint8_t* target = declare_nest(call, to, ub.offset, ub.bytes, axes, true);
    load_nest(call, target + ub.offset, from.address + gm.offset, gm.bytes, axes);
    return target;
}

__attribute__((noinline)) void store_in_loops(Instruction& call, const Global& to, const Span& gm, const Local& from,
                                              const Span& ub) {
    const CopyAxes axes = begin_looped_copy(call, ub, gm);
    if (!moves_any(call, axes, gm)) return;
    const uint8_t* source = declare_nest(call, from, ub.offset, ub.bytes, axes, false);
    store_nest(call, to.address + gm.offset, source + ub.offset, gm.bytes, axes);
}

}  // namespace

bool require_copy_range(const Instruction& call, const char* field, int64_t value, int64_t least, int64_t most) {
    if (likely(least <= value && value <= most)) return true;
    if (Finding* finding = report(Code::CopyLimit, call.site())) {
        finding->message = text(call.name(), "'s ", field, " is ", value, ", and may be at ",
                                value > most ? "most " : "least ", value > most ? most : least, ".");
        finding->help = "Split the copy into several, and check the value for a subtraction that goes below 0.";
    }
    return false;
}

void report_zero_copy(const Instruction& call) {
    if (Finding* finding = report(Code::ZeroCopy, call.site(), Severity::Warning)) {
        finding->message = text(call.name(), " is asked to copy nothing.");
        finding->help =
            "Skip the copy when its length is 0. If a tail of 0 stands for a whole tile, use the tile's length.";
    }
}

bool stores_atomically() { return atomic_modes->operation != Atomic::None; }
Site atomic_mode_site() { return atomic_modes->set_at; }
void reset_atomic_mode() { *atomic_modes = {}; }

void store_run(const GmAccess& target, int64_t offset, const uint8_t* from, int64_t bytes) {
    if (stores_atomically()) return store_atomically(*atomic_modes, target, offset, from, bytes);
    target.write(offset, from, bytes);
}

uint8_t* load(Instruction& call, const Local& to, const Span& ub, const Global& from, const Span& gm) {
    if (loops_around(call) != nullptr) return load_in_loops(call, to, ub, from, gm);
    call.bursts = gm.count;
    const GmAccess source = access_gm(call, from.address, gm, false);
    uint8_t* target = call.writes(to, ub, "dst");
    if (!call.computes()) return target;
    watchdog.has_loaded_results |= source.memory >= 0 && may_go_stale(allocations()[source.memory]);
    if (const uint8_t* first = source.in_place()) {
        copy_runs(target + ub.offset, ub.stride, first, gm.stride, gm.bytes, gm.count);
        return target;
    }
    for (int64_t burst = 0; burst < gm.count; ++burst) {
        source.read(source.span.offset + burst * gm.stride, target + ub.offset + burst * ub.stride, gm.bytes);
    }
    return target;
}

void store(Instruction& call, const Global& to, const Span& gm, const Local& from, const Span& ub) {
    if (loops_around(call) != nullptr) return store_in_loops(call, to, gm, from, ub);
    call.bursts = gm.count;
    const AtomicMode& mode = *atomic_modes;
    const uint8_t* source = call.reads(from, ub, "src");
    const GmAccess target = access_gm(call, to.address, gm, true, mode.operation != Atomic::None);
    if (!call.computes()) return;
    if (uint8_t* first = mode.operation == Atomic::None ? target.in_place() : nullptr) {
        return copy_runs(first, gm.stride, source + ub.offset, ub.stride, gm.bytes, gm.count);
    }
    for (int64_t burst = 0; burst < gm.count; ++burst) {
        store_run(target, target.span.offset + burst * gm.stride, source + ub.offset + burst * ub.stride, gm.bytes);
    }
}

void set_atomic(const char* call, Atomic operation, DType dtype, Site site) {
    atomic_modes->operation = operation;
    atomic_modes->set_at = site;
    if (operation != Atomic::None && require_dtype(call, dtype, site)) atomic_modes->dtype = dtype;
}

void set_atomic_dtype(DType dtype, Site site) {
    if (require_dtype("SetAtomicType", dtype, site)) atomic_modes->dtype = dtype;
}

}  // namespace tilecalc
