#include "kernel/simt/cache.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernel/core/arena.h"
#include "kernel/core/cores.h"
#include "kernel/core/data_cache.h"
#include "kernel/core/findings.h"
#include "kernel/core/line_cache.h"
#include "kernel/core/rules.h"
#include "kernel/simt/accesses.h"

namespace tilecalc::simt {
namespace {

// Older compilers call the same hook for a volatile read as for a plain one.
#ifdef __clang__
constexpr bool kKnowsVolatile = __clang_major__ >= 11;
#else
constexpr bool kKnowsVolatile = __GNUC__ >= 11;
#endif

struct ThreadsLine : CachedLine {
    // When it was cached, if some of its bytes then had no sure value.
    int64_t unsure_at = -1;
    // The reference does not say whether a plain store or an atomic drops the line.
    bool is_stored_to = false;
};

struct ThreadsCache : LineCache<ThreadsLine> {
    ThreadsCache()
        : LineCache(rule("Simt::VF_CALL").number("least_cache_bytes"), rule("thread").number("cache_line_bytes")) {}
};

struct StaleRead {
    Spot spot;
    LineNumber line;
    Turn turn;
    ThreadsLine cached;
};

PerCore<ThreadsCache> threads_caches;
// It waits for an excuse.
std::optional<StaleRead> latest_stale_read;

// It grows whenever this core may have learnt that another has written.
int64_t knowledge() { return 2 * phase() + (protocols.has_core_received() ? 1 : 0); }

// Cores that ran earlier here may run later on the device. So what they changed may not yet be in a new line.
void spoil_unsure_bytes(ThreadsLine& line, uint8_t* cached, int64_t start, const Spot& wanted, const Shadow& shadow) {
    if (protocols.has_core_received()) return;
    bool is_wanted = false;
    shadow.each_change_by_others(wanted.offset, wanted.bytes, [&](int64_t, int64_t) { is_wanted = true; });
    // Then the race check judges the read.
    if (is_wanted) return;
    shadow.each_change_by_others(start, threads_caches->line_bytes(), [&](int64_t offset, int64_t bytes) {
        line.unsure_at = knowledge();
        for (int64_t at = offset - start; at < offset - start + bytes; ++at) cached[at] = ~cached[at];
    });
}

}  // namespace

bool threads_have_cached = false;

void read_by_cache(const Spot& spot, LineNumber line, const Shadow& shadow) {
    const Allocation& tensor = allocations()[spot.memory];
    if (!kKnowsVolatile || !may_go_stale(tensor) || !tensor.has_values) return;
    threads_have_cached = true;
    const auto compare = [&](const ThreadsLine& held, const uint8_t* cached, int64_t at, int64_t count) {
        if (likely(are_equal(cached, tensor.start + at, count)) || held.unsure_at == knowledge()) return;
        report_stale_reads();
        latest_stale_read = {{spot.memory, at, count}, line, races.now(), held};
    };
    const auto fill = [&](ThreadsLine& held, uint8_t* cached, int64_t start) {
        spoil_unsure_bytes(held, cached, start, spot, shadow);
    };
    threads_caches->read(spot.memory, spot.offset, spot.bytes, site_of(line), compare, fill);
}

void write_by_cache(const Spot& spot) {
    const auto update = [&](ThreadsLine& held, uint8_t* cached, int64_t at, int64_t count) {
        held.is_stored_to = true;
        std::copy_n(allocations()[spot.memory].start + at, count, cached);
    };
    threads_caches->each_cached(spot.memory, spot.offset, spot.bytes, update);
}

void excuse_stale_read(const Spot& spot) {
    const std::optional<StaleRead>& read = latest_stale_read;
    if (read && read->turn == races.now() && read->spot.memory == spot.memory && read->spot.offset == spot.offset)
        latest_stale_read.reset();
}

void report_stale_reads() {
    const std::optional<StaleRead> read = std::exchange(latest_stale_read, std::nullopt);
    if (!read) return;
    const bool is_sure = !read->cached.is_stored_to;
    Finding* finding =
        report(Code::StaleRead, site_of(read->line), is_sure ? Severity::Error : Severity::Warning, read->spot.memory);
    if (finding == nullptr) return;
    finding->related = read->cached.first_read;
    finding->message = text("A thread reads ", describe(*finding, read->spot),
                            ", which a copy, scalar code or another core may have changed since this core's threads "
                            "cached its line. The device may give the old value",
                            is_sure ? "." : ", unless their own store to that line has dropped it.");
    finding->help = "Read it with asc_ldcg or through a volatile pointer, or call asc_dcci_single before the read.";
}

void refresh_cache(const void* place) noexcept {
    if (!threads_have_cached) return;
    finish_write();
    if (place == nullptr) return threads_caches->forget_all();
    if (const int32_t memory = tensor_near(place); memory >= 0)
        threads_caches->forget(memory, static_cast<const uint8_t*>(place) - allocations()[memory].start, 1);
}

}  // namespace tilecalc::simt
