// What is worked out from a call's rule, kept so that the next such call looks nothing up by its name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace tilecalc {

template <typename Value>
class ByCall {
public:
    // `name` is a string literal, and goes by its address. `form` tells apart all else that `make()` depends on.
    // The reference is good until the next `get`.
    template <typename Make>
    const Value& get(const char* name, uint32_t form, Make make) {
        const Slot& slot = slot_of(name, form);
        return slot.name != nullptr ? slot.value : add(name, form, make);
    }

private:
    struct Slot {
        const char* name = nullptr;
        uint32_t form = 0;
        Value value = {};
    };

    // Its own, or a free one.
    Slot& slot_of(const char* name, uint32_t form) {
        size_t at = (reinterpret_cast<uintptr_t>(name) + form) * 0x9E3779B97F4A7C15ULL >> 40;
        for (;; ++at) {
            Slot& slot = slots_[at & last_];
            if ((slot.name == name && slot.form == form) || slot.name == nullptr) return slot;
        }
    }

    template <typename Make>
    __attribute__((noinline, cold)) const Value& add(const char* name, uint32_t form, Make make) {
        if (2 * ++count_ > last_) {
            last_ = 2 * last_ + 1;
            for (const Slot& old : std::exchange(slots_, std::vector<Slot>(last_ + 1))) {
                if (old.name != nullptr) slot_of(old.name, old.form) = old;
            }
        }
        return (slot_of(name, form) = {name, form, make()}).value;
    }

    size_t last_ = 31;
    size_t count_ = 0;
    std::vector<Slot> slots_ = std::vector<Slot>(last_ + 1);
};

}  // namespace tilecalc
