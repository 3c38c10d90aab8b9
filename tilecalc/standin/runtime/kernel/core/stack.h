// Looking at the kernel's stack and registers from within the runtime.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tilecalc {

// The addresses of the calls that led here, innermost first.
std::vector<const void*> call_stack();

// The kernel's variables at one call of the API: its own frames, and its registers as the runtime has saved them.
class KernelVariables {
public:
    // `frame` is below all saved registers. Both calls must come through the same functions.
    void save(const uint64_t* frame);
    bool are_as_saved(const uint64_t* frame);
    void forget() { frame_ = nullptr; }

private:
    struct Word {
        const uint64_t* place;
        uint64_t value;
    };

    const uint64_t* frame_ = nullptr;
    std::vector<Word> words_;
    // Most likely a loop's counter, so it is compared first.
    size_t last_changed_ = 0;
};

}  // namespace tilecalc
