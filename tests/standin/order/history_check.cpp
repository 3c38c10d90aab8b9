// Compares the spans and the history of the race check with plain arrays of bytes, on seeded random input.
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include "kernel/checks/order/history.h"

using namespace tilecalc;
using namespace tilecalc::order;

namespace {

constexpr int64_t kBytes = 1 << 15;
std::mt19937_64 generator(11);

int64_t pick(int64_t low, int64_t high) { return low + static_cast<int64_t>(generator() % (high - low + 1)); }

std::vector<int64_t> bytes_in(const Span& span) {
    std::vector<int64_t> bytes;
    for (int64_t run = 0; run < span.count; ++run) {
        for (int64_t byte = 0; byte < span.bytes; ++byte) bytes.push_back(span.offset + run * span.stride + byte);
    }
    return bytes;
}

std::vector<int64_t> shared_units(const Span& a, const Span& b, int64_t unit) {
    std::vector<int64_t> first = bytes_in(a), second = bytes_in(b), shared;
    for (auto* bytes : {&first, &second}) {
        for (int64_t& byte : *bytes) byte = (byte + 4 * kBytes) / unit * unit - 4 * kBytes;
    }
    std::set_intersection(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(shared));
    return shared;
}

int64_t wrong_overlaps() {
    int64_t wrong = 0;
    for (int trial = 0; trial < 40000; ++trial) {
        const auto any = [] {
            return normalised({pick(-300, 900), pick(1, 4), pick(1, 90), 4 * pick(0, 70) + pick(0, 9) / 9});
        };
        const Span a = any(), b = any();
        for (const int64_t unit : {1, 64}) {
            const auto expected = shared_units(a, b, unit);
            const auto found = unit == 1 ? first_overlap(a, b) : first_shared_line(a, b, unit);
            wrong += found.has_value() == expected.empty() || (found && found->start != expected.front());
        }
    }
    return wrong;
}

// Streams, columns, a few buffers used again and again, and scattered elements.
Span next_span(int pattern, int64_t index) {
    switch (pattern) {
        case 0:
            return {index * 8 % (kBytes - 8), pick(0, 50) == 0 ? 4 : 8};
        case 1:
            return {index * 24 % (kBytes - 8), 8};
        case 2:
            return {index % 64 * 4 + index / 64 % 8 * 4096, 4, 8, 512};
        case 3:
            return {pick(0, 15) * 1024, pick(1, 4) * 64};
        case 4:
            return {pick(0, kBytes / 2 - 2) * 2, pick(1, 2)};
        default:
            return normalised({pick(0, kBytes / 2), pick(1, 8), pick(1, 6), pick(0, 40)});
    }
}

int64_t wrong_searches(int pattern, int64_t touches_per_search) {
    History history;
    std::vector<Step> last_touch(kBytes, 0);
    // One clock never moves, as the scalar pipe's seldom does.
    std::vector<Step> clocks = {0, 0, 0, 0};
    Step step = 1;
    int64_t wrong = 0;
    for (int64_t index = 0; index < 12000; ++index) {
        const Span span = next_span(pick(0, 30) == 0 ? 5 : pattern, index);
        for (const int64_t byte : bytes_in(span)) last_touch[byte] = step;
        if (history.add({span, step, Site::here("a", static_cast<int>(pick(20, 40) / 20)), "call"})) {
            std::vector<Step> marks = clocks;
            marks.push_back(step);
            std::sort(marks.begin(), marks.end());
            history.compact(marks);
        }
        if (pick(0, 3) == 0) clocks[3] = step++;
        if (pick(0, 20) == 0) clocks[2] = clocks[3];
        if (pick(0, 900) == 0) clocks[1] = clocks[2];
        if (index % touches_per_search != 0) continue;
        for (const Step complete : clocks) {
            const Span wanted = next_span(pick(0, 1) == 0 ? pattern : 5, pick(0, index));
            const auto bytes = bytes_in(wanted);
            const auto hit = history.find(wanted, complete);
            const auto is_late = [&](int64_t byte) { return last_touch[byte] > complete; };
            wrong += hit.has_value() != std::any_of(bytes.begin(), bytes.end(), is_late);
            wrong += hit && !(is_late(hit->bytes.start) && is_late(hit->bytes.stop - 1));
        }
    }
    std::vector<bool> listed(kBytes, false);
    for (const Touch& touch : history.since(clocks[1])) {
        for (const int64_t byte : bytes_in(touch.span)) listed[byte] = true;
    }
    for (int64_t byte = 0; byte < kBytes; ++byte) wrong += listed[byte] != (last_touch[byte] > clocks[1]);
    return wrong;
}

// The most entries that a stream of tiles ever needs, with a clock that is two tiles behind.
size_t entries_for_stream(Span (*tile)(int64_t)) {
    History history;
    size_t most = 0;
    for (Step step = 3; step < 200000; ++step) {
        if (history.add({tile(step), step, Site::here("a", 1), "call"})) history.compact({0, step - 2, step - 1, step});
        most = std::max(most, history.size());
    }
    return most;
}

}  // namespace

int main() {
    int64_t searches = 0;
    for (int pattern = 0; pattern < 6; ++pattern) searches += wrong_searches(pattern, 1) + wrong_searches(pattern, 400);
    const size_t entries = std::max({
        entries_for_stream([](int64_t tile) {
            return Span{tile * 512, 512};
        }),
        entries_for_stream([](int64_t tile) {
            return Span{(200000 - tile) * 512, 512};
        }),
        entries_for_stream([](int64_t tile) {
            return Span{tile * 512 * 48, 512};
        }),
        entries_for_stream([](int64_t tile) {
            return Span{tile / 7 * 512 * 7 * 48 + tile % 7 * 512, 512};
        }),
        entries_for_stream([](int64_t tile) {
            return Span{tile / 9 * 32 * 4096 + tile % 9 * 64, 64, 32, 4096};
        }),
    });
    std::printf("%lld %lld %zu\n", static_cast<long long>(wrong_overlaps()), static_cast<long long>(searches), entries);
}
