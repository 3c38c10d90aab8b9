// Printing and assertions.
#pragma once

#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

struct Printed {
    enum class Kind : uint8_t { Integer, Real, Address } kind;
    int64_t integer;
    double real;
};

template <typename T>
Printed printed(const T& value) {
    using Plain = std::decay_t<const T>;
    if constexpr (std::is_pointer_v<Plain>) {
        return {Printed::Kind::Address, reinterpret_cast<int64_t>(static_cast<Plain>(value)), 0};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return {Printed::Kind::Integer, static_cast<int64_t>(value), static_cast<double>(static_cast<int64_t>(value))};
    } else {
        return {Printed::Kind::Real, 0, static_cast<double>(value)};
    }
}

void print(const char* format, const Printed* values, int count);
void dump(const Local& tensor, uint32_t label, int64_t first, int64_t count);
void dump(const Global& tensor, uint32_t label, int64_t first, int64_t count);
// `what` completes "The kernel stopped at ...".
[[noreturn]] void stop_kernel(const char* what, Site site);
[[noreturn]] void fail_assertion(const char* condition, Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename... Values>
void printf(const char* format, const Values&... values) {
    const tilecalc::Printed list[] = {tilecalc::printed(values)..., {}};
    tilecalc::print(format, list, sizeof...(values));
}

template <typename... Values>
void PRINTF(const char* format, const Values&... values) {
    AscendC::printf(format, values...);
}

template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const ShapeInfo& = {}) {
    tilecalc::dump(tensor.operand(), label, 0, count);
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first, uint32_t count) {
    tilecalc::dump(tensor.operand(), label, first, count);
}

inline void PrintTimeStamp(uint32_t label) { AscendC::printf("time stamp %u\n", label); }
inline void Trap(tilecalc::Site site = tilecalc::Site::here()) { tilecalc::stop_kernel("a call of Trap", site); }

}  // namespace AscendC

using AscendC::printf;
using AscendC::PRINTF;

#define TILECALC_ASSERT(condition, ...) \
    ((condition) ? void() : ::tilecalc::fail_assertion(#condition, ::tilecalc::Site::here()))
// The vendor's release build drops this condition unread, so real kernels leave out AscendC:: in it.
#define ASSERT(...)                       \
    do {                                  \
        using namespace AscendC;          \
        TILECALC_ASSERT((__VA_ARGS__), ); \
    } while (0)
#define ASCENDC_ASSERT(...) TILECALC_ASSERT(__VA_ARGS__, )
#define ASCENDC_DEBUG_ASSERT(...) TILECALC_ASSERT(__VA_ARGS__, )
#define ascendc_assert(...) TILECALC_ASSERT(__VA_ARGS__, )
#undef assert
#define assert(...) TILECALC_ASSERT(__VA_ARGS__, )
// It prints in the vendor's CPU debugger only.
#define KERNEL_LOG(...)
