// Copies of lines of global memory, as one core's cache holds them.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "kernel/core/gm.h"

namespace tilecalc {

struct CachedLine {
    // Null if the place is empty.
    const uint8_t* start = nullptr;
    Site first_read = Site::unknown();
};

// For a few bytes it is quicker than memcmp.
inline bool are_equal(const uint8_t* a, const uint8_t* b, int64_t bytes) {
    uint8_t changed_bits = 0;
    for (int64_t byte = 0; byte < bytes; ++byte) changed_bits |= a[byte] ^ b[byte];
    return changed_bits == 0;
}

// A line has one place here, where the device's has a few. So a line may leave this cache a little earlier.
template <typename Line>
class LineCache {
public:
    // Both are powers of two.
    LineCache(int64_t size_bytes, int64_t line_bytes)
        : line_bytes_(line_bytes), lines_(size_bytes / line_bytes), bytes_(new uint8_t[size_bytes]) {}

    // Calls `visit(line, cached, at, count)` for each piece of these bytes that was in the cache. It caches the rest,
    // and calls `fill(line, cached, at)` with the start of each new line.
    template <typename Visit, typename Fill>
    void read(int32_t memory, int64_t offset, int64_t bytes, Site site, Visit visit, Fill fill) {
        each_piece(memory, offset, bytes, [&](size_t place, const uint8_t* start, int64_t at, int64_t count) {
            if (lines_[place].start == start) return visit(lines_[place], copy_of(place, at), at, count);
            Line& line = lines_[place] = {};
            line.start = start;
            line.first_read = site;
            std::memcpy(copy_of(place, 0), start, line_bytes_);
            fill(line, copy_of(place, 0), at & -line_bytes_);
        });
    }

    // The same, but it caches nothing.
    template <typename Visit>
    void each_cached(int32_t memory, int64_t offset, int64_t bytes, Visit visit) {
        each_piece(memory, offset, bytes, [&](size_t place, const uint8_t* start, int64_t at, int64_t count) {
            if (lines_[place].start == start) visit(lines_[place], copy_of(place, at), at, count);
        });
    }

    void forget(int32_t memory, int64_t offset, int64_t bytes) {
        each_cached(memory, offset, bytes, [](Line& line, uint8_t*, int64_t, int64_t) { line.start = nullptr; });
    }

    void forget_all() { std::fill(lines_.begin(), lines_.end(), Line{}); }
    int64_t line_bytes() const { return line_bytes_; }

private:
    // Tensors are often read at the same offsets, so their first lines get places that are this far apart.
    static constexpr int64_t kPlacesBetweenTensors = 37;

    uint8_t* copy_of(size_t place, int64_t at) { return &bytes_[place * line_bytes_ + (at & (line_bytes_ - 1))]; }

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

    int64_t line_bytes_;
    std::vector<Line> lines_;
    std::unique_ptr<uint8_t[]> bytes_;
};

}  // namespace tilecalc
