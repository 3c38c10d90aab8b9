// A kernel's own hand-overs: one core writes a flag in global memory, and another reads it in a loop.
//
// We cannot tell a flag from data, so any read may pass on what was complete at the last writes of its bytes. A race
// that even this does not order is an error.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "kernel/checks/order/spans.h"
#include "kernel/checks/order/stretch.h"

namespace tilecalc::order {

class Polling {
public:
    explicit Polling(bool is_followed) : is_followed_(is_followed) {}

    bool has_polled() const { return has_polled_; }
    bool is_followed() const { return is_followed_; }
    bool polls_at(Site site) const;

    // The core is in a loop that waits.
    void note_loop(int64_t core);

    // These two are for a run that follows polling.
    void note_write(const Access& write, const std::shared_ptr<const Stretch>& stretch, const Clock& complete);
    // Gives what the reader may know afterwards, if that is more.
    std::optional<Knowledge> note_read(const Access& read, Site site, const Stretch& stretch);

private:
    struct Write {
        Span span;
        std::shared_ptr<const Stretch> stretch;
        Clock complete;
    };

    bool is_followed_;
    bool has_polled_ = false;
    int64_t write_count_ = 0;
    int64_t longest_write_bytes_ = 0;
    // The last one of each core, by memory, first byte, last byte and core.
    std::map<std::tuple<int32_t, int64_t, int64_t, int64_t>, Write> writes_;
    // By core.
    std::map<int64_t, std::vector<Site>> latest_reads_;
    std::vector<Site> polling_sites_;
};

}  // namespace tilecalc::order
