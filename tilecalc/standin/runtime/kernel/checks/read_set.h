// Which elements of one tensor were read, and whether all were read equally often.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/core/instruction.h"
#include "kernel/protocol.h"

namespace tilecalc {

// Loads are first joined into few spans, as those of nested loops can be. Only what does not join is marked.
class ReadSet {
public:
    ReadSet(int64_t tensor_bytes, int64_t element_bytes, int64_t per_byte);

    __attribute__((always_inline)) void add(const Span& span) {
        Span& last = waiting_[waiting_count_ - 1];
        if (likely(span.count == 1 && last.count == 1 && span.offset == last.offset + last.bytes)) {
            last.bytes += span.bytes;
        } else {
            add_apart(span);
        }
    }

    // Nothing if the loads were too scattered to follow.
    std::optional<protocol::ReadElements> finish();

private:
    static constexpr int kWordBits = 64;
    static constexpr int kPageWords = 64;
    static constexpr int64_t kPageElements = int64_t{kWordBits} * kPageWords;
    static constexpr int32_t kUnread = 0;
    static constexpr int32_t kWhole = -1;

    struct Page {
        std::array<uint64_t, kPageWords> words;
        int whole_words;
    };

    bool join_last_two();
    void add_apart(const Span& span);
    void mark(const Span& span);
    void mark_in_page(int64_t page, int64_t start, int64_t stop);
    uint64_t word(int64_t index) const;
    // The first element from `start` on that is read, or that is not. The tensor's size if there is none.
    int64_t find(int64_t start, bool is_read) const;

    int64_t tensor_bytes_;
    int element_shift_;
    // Elements that share a byte are followed as one.
    int64_t per_byte_;
    int64_t size_;
    std::array<Span, 4> waiting_ = {Span{0, 0}};
    size_t waiting_count_ = 1;
    // For each page of elements: kUnread, kWhole, or 1 + its place in `pages_`.
    std::vector<int32_t> states_;
    std::vector<Page> pages_;
    std::vector<int32_t> free_pages_;
    int64_t further_runs_ = 0;
    bool has_given_up_;
    int64_t loaded_bytes_ = 0;
    uint64_t ends_hash_ = 0;
};

}  // namespace tilecalc
