// What SIMT code asks of the runtime. Values pass as their bits.
#pragma once

#include "tilecalc/kernel/base.h"

// Inlined, so that the runtime finds the user's line by where its call returns to.
#define TILECALC_SIMT __attribute__((always_inline)) inline

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned first = 1, unsigned second = 1, unsigned third = 1) : x(first), y(second), z(third) {}
};

constexpr int32_t warpSize = 32;

namespace tilecalc::simt {

template <typename T>
T value_from(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

struct Argument {
    const void* value;
    size_t bytes;
};

// Each thread calls `run` with a copy of the closure.
struct Body {
    void (*run)(void*);
    const void* closure;
    size_t closure_bytes;
};

// The arguments show which buffers of the UB the threads may use.
void run_threads(dim3 threads, const Body& body, const Argument* arguments, size_t count);
// For an entry that is itself a SIMT function. The launch says how many threads it has.
void run_entry_threads(const Body& body);

// tilecalc puts these three into a copy of the user's source.
void require_bound(int64_t most_threads, Site site = Site::here()) noexcept;
void* static_ub(int64_t bytes, int number, Site site = Site::here()) noexcept;
void* dynamic_ub() noexcept;
// The operand at a pointer into the UB. If that is of a static variable, the variable is its buffer.
Local local_of(const void* pointer, DType dtype, uint16_t element_bytes) noexcept;

void wait_for_block(Site site) noexcept;
void note_fence() noexcept;
// Drops the line of this place from the threads' cache, or all lines if it is null.
void refresh_cache(const void* place) noexcept;

// What an atomic update means for another thread's plain read.
enum class Update : uint8_t {
    // The result shows how many threads came before.
    Counts,
    // Kernels read first, to skip an update that would change nothing.
    Settles,
    // It checks what was read.
    Compares,
};
uint64_t begin_update(void* address, int64_t bytes, Update update) noexcept;
void end_update(void* address, int64_t bytes, uint64_t bits) noexcept;

enum class Shuffle : uint8_t { From, Up, Down, Xor };
enum class Reduction : uint8_t { Add, Max, Min };
uint64_t shuffle(Shuffle kind, uint64_t bits, int64_t number, int32_t width, Site site) noexcept;
uint64_t reduce(Reduction kind, DType dtype, uint64_t bits, Site site) noexcept;
uint32_t ballot(bool vote, Site site) noexcept;
uint32_t lane() noexcept;

uint64_t convert(DType source, DType result, AscendC::RoundMode mode, bool asks_to_saturate, uint64_t bits) noexcept;
// a * b + c of a 16-bit float, rounded once.
uint64_t multiply_add(DType dtype, float a, float b, float c) noexcept;

enum class Space : uint8_t { Global, Ub, Local };
Space space_of(const void* pointer) noexcept;

}  // namespace tilecalc::simt
