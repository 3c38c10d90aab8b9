#include "kernel/core/data_cache.h"

#include <cstring>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/line_cache.h"
#include "kernel/core/rules.h"
#include "tilecalc/kernel/arch3510/copy.h"

namespace tilecalc {
namespace {

struct DataCache : LineCache<CachedLine> {
    explicit DataCache(const char* call) : LineCache(rule(call).number("cache_bytes"), limits().cache_line_bytes) {}
};

struct ScalarCache : DataCache {
    static constexpr const char* kHelp =
        "Call DataCacheCleanAndInvalid for that address after the change, and before this read.";
    ScalarCache() : DataCache("GetValue") {}
};

struct NdDmaCache : DataCache {
    static constexpr const char* kHelp = "Call NdDmaDci after the change, and before this copy.";
    NdDmaCache() : DataCache("NdDmaDci") {}
};

PerCore<ScalarCache> data_caches;
PerCore<NdDmaCache> nddma_caches;
bool has_nddma_lines = false;

auto old_in_second_run(void* value, int64_t offset) {
    return [=](const uint8_t* cached, int64_t at, int64_t count) {
        if (request().second_junk) std::memcpy(static_cast<uint8_t*>(value) + (at - offset), cached, count);
    };
}

// Calls `use_old(cached, at, count)` for each piece of these bytes that has changed since it was cached.
template <typename Cache, typename UseOld>
void find_stale(PerCore<Cache>& caches, const char* reader, Severity severity, int32_t memory, int64_t offset,
                int64_t bytes, Site site, UseOld use_old) {
    const Allocation& tensor = allocations()[memory];
    const auto compare = [&](const CachedLine& line, const uint8_t* cached, int64_t at, int64_t count) {
        if (likely(are_equal(cached, tensor.start + at, count))) return;
        use_old(cached, at, count);
        Finding* finding = report(Code::StaleRead, site, severity, memory);
        if (finding == nullptr) return;
        finding->operand = tensor.name;
        finding->start = tensor.element_at(at);
        finding->stop = tensor.elements_to(at + count);
        finding->related = line.first_read;
        finding->message = text(reader, " reads ", tensor.name, range_text(finding->start, finding->stop),
                                ", which a copy or another core has changed since this core cached its line. The "
                                "device may give the old value.");
        finding->help = Cache::kHelp;
        finding->is_open_choice = true;
    };
    caches->read(memory, offset, bytes, site, compare, [](CachedLine&, uint8_t*, int64_t) {});
}

}  // namespace

bool has_cached_lines = false;

void read_through_cache(int32_t memory, int64_t offset, int64_t bytes, void* value, Site site) {
    has_cached_lines = true;
    find_stale(data_caches, "GetValue", Severity::Warning, memory, offset, bytes, site,
               old_in_second_run(value, offset));
}

void load_through_cache(int32_t memory, int64_t offset, int64_t bytes, void* value, Site site) {
    has_nddma_lines = true;
    find_stale(nddma_caches, "An NDDMA copy", Severity::Warning, memory, offset, bytes, site,
               old_in_second_run(value, offset));
}

void point_through_cache(int32_t memory, int64_t offset, int64_t bytes, Site site) {
    has_cached_lines = true;
    // The compiler drops a load whose value is not used.
    find_stale(data_caches, "A pointer", Severity::Error, memory, offset, bytes, site,
               [](const uint8_t*, int64_t, int64_t) {});
}

void forget_cached(int32_t memory, int64_t offset, int64_t bytes) {
    if (has_cached_lines) data_caches->forget(memory, offset, bytes);
}

void refresh_nddma_cache() {
    if (has_nddma_lines) nddma_caches->forget_all();
}

void forget_all_cached() {
    if (has_cached_lines) data_caches->forget_all();
}

}  // namespace tilecalc
