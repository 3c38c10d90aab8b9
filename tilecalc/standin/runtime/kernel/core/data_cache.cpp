#include "kernel/core/data_cache.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "tilecalc/kernel/arch3510/copy.h"

namespace tilecalc {
namespace {

// A line has one place here, where the device's has a few. So a line may leave this cache a little earlier.
class DataCache {
public:
    struct Line {
        // Null if the place is empty.
        const uint8_t* start = nullptr;
        Site first_read = Site::unknown();
    };

    explicit DataCache(const char* call) : size_bytes_(rule(call).number("cache_bytes")) {}

    // Calls `visit(line, cached, at, count)` for each piece of these bytes that was in the cache, and caches the rest.
    template <typename Visit>
    void read(int32_t memory, int64_t offset, int64_t bytes, Site site, Visit visit) {
        each_piece(memory, offset, bytes, [&](size_t place, const uint8_t* start, int64_t at, int64_t count) {
            uint8_t* cached = &bytes_[place * line_bytes_];
            if (lines_[place].start == start) return visit(lines_[place], cached + (at & (line_bytes_ - 1)), at, count);
            lines_[place] = {start, site};
            std::memcpy(cached, start, line_bytes_);
        });
    }

    void forget(int32_t memory, int64_t offset, int64_t bytes) {
        each_piece(memory, offset, bytes, [&](size_t place, const uint8_t* start, int64_t, int64_t) {
            if (lines_[place].start == start) lines_[place].start = nullptr;
        });
    }

    void forget_all() { std::fill(lines_.begin(), lines_.end(), Line{}); }

private:
    // Tensors are often read at the same offsets, so their first lines get places that are this far apart.
    static constexpr int64_t kPlacesBetweenTensors = 37;

    template <typename Visit>
    void each_piece(int32_t memory, int64_t offset, int64_t bytes, Visit visit) const {
        for (int64_t at = offset, next = 0; at < offset + bytes; at = next) {
            const int64_t first = at & -line_bytes_;
            next = std::min(first + line_bytes_, offset + bytes);
            const auto place =
                static_cast<size_t>((at >> __builtin_ctzll(line_bytes_)) + memory * kPlacesBetweenTensors);
            visit(place & (lines_.size() - 1), allocations()[memory].start + first, at, next - at);
        }
    }

    // Both are powers of two.
    const int64_t line_bytes_ = limits().cache_line_bytes;
    const int64_t size_bytes_;
    std::vector<Line> lines_ = std::vector<Line>(size_bytes_ / line_bytes_);
    std::unique_ptr<uint8_t[]> bytes_{new uint8_t[size_bytes_]};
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
    const auto compare = [&](const DataCache::Line& line, const uint8_t* cached, int64_t at, int64_t count) {
        uint8_t changed_bits = 0;
        for (int64_t byte = 0; byte < count; ++byte) changed_bits |= cached[byte] ^ tensor.start[at + byte];
        if (likely(changed_bits == 0)) return;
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
    };
    caches->read(memory, offset, bytes, site, compare);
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
