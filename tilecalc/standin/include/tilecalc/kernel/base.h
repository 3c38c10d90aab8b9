// What every call shares: the language's keywords, operands and call sites.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tilecalc/kernel/arch.h"
#include "tilecalc/kernel/dtypes.h"

// The vendor's compiler defines these. A CPU has one address space and one kind of function.
#define __aicore__
#define __global__
#define __host__
#define __vector__
#define __schedmode__(mode)
// Any other mix has cube cores, and stays an unknown name.
#define __mix__(cube, vector) __mix_##cube##_##vector##__
#define __mix_0_1__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __BLOCK_LOCAL__
#define __block_local__
#define __forceinline__ inline
#define __simd_callee__
#define __no_simd_vf_fusion__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __check_sync_alias__
#ifndef GM_ADDR
#define GM_ADDR uint8_t*
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,
    CAST_ZERO,
    UNKNOWN
};

constexpr int32_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t ONE_BLK_HALF_NUM = 16;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B8_BYTE_SIZE = 1;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B64_BYTE_SIZE = 8;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint64_t MASK_PLACEHOLDER = 0;

}  // namespace AscendC

namespace tilecalc {

// Where the user's code made a call. As a default argument, `Site site = Site::here()` gives the caller's line.
class Site {
public:
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
    // For operators and raw accesses, which take no default argument. The line is looked up later.
    static Site at_code(const void* address) { return Site(static_cast<const char*>(address), 0); }
    static constexpr Site unknown() { return Site(nullptr, 0); }

    constexpr const char* file() const { return line_ != 0 ? place_ : nullptr; }
    constexpr int line() const { return line_; }
    constexpr const void* code_address() const { return line_ != 0 ? nullptr : place_; }
    // Field by field, for a site that was only just written. A wide load of it would stall the CPU.
    void assign(const Site& other) {
        place_ = other.place_;
        line_ = other.line_;
    }
    constexpr bool operator==(const Site& other) const { return line_ == other.line_ && place_ == other.place_; }

private:
    explicit constexpr Site(const char* place, int line) : place_(place), line_(line) {}

    const char* place_;
    int line_;
};

// The site of the code that calls this, or of the user's line into which that code is inlined.
Site calling_site();

// A tensor in the Unified Buffer (UB), as the runtime sees it.
struct Local {
    // Values of `buffer` that are no index of a declared buffer.
    static constexpr int32_t kNeverSet = -1;
    static constexpr int32_t kUndeclared = -2;

    int64_t address;  // Bytes from the UB's start.
    int64_t bytes;    // The tensor's length. Accesses are checked against its buffer, not against this.
    int32_t buffer;
    uint16_t element_bytes;  // 1 for the dtypes of 4 bits.
    DType dtype;
};

// A place in global memory (GM).
struct Global {
    uint8_t* address;
    uint16_t element_bytes;
    DType dtype;
};

// The bits of a scalar argument, lowest byte first.
template <typename T>
inline uint64_t bits_of(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
    return bits;
}

// Ends the run, which then has no verdict. `what` is a noun phrase, such as "DataCopy with Nd2NzParams".
[[noreturn]] void not_modelled(Site site, const char* what);

// Keeps a parameter out of template argument deduction.
template <typename T>
using Exactly = typename std::enable_if<true, T>::type;

}  // namespace tilecalc
