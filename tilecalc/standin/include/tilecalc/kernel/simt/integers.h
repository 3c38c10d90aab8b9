// Integer arithmetic of a thread.
#pragma once

#include "tilecalc/kernel/simt/runtime.h"

constexpr int __mulhi(int a, int b) { return static_cast<int>(int64_t{a} * b >> 32); }
constexpr unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(uint64_t{a} * b >> 32); }
constexpr long long __mul64hi(long long a, long long b) { return static_cast<long long>(__int128_t{a} * b >> 64); }
constexpr unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}
constexpr long long __mul_i32toi64(int a, int b) { return int64_t{a} * b; }
constexpr unsigned long long __mul_i32toi64(unsigned a, unsigned b) { return uint64_t{a} * b; }
constexpr unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFFU) * (b & 0xFFFFFFU); }
constexpr int __mul24(int a, int b) {
    const auto low = [](int64_t all) { return (all & 0x7FFFFF) - (all & 0x800000); };
    return static_cast<int>(low(a) * low(b));
}

constexpr int __hadd(int a, int b) { return static_cast<int>((int64_t{a} + b) >> 1); }
constexpr int __rhadd(int a, int b) { return static_cast<int>((int64_t{a} + b + 1) >> 1); }
constexpr unsigned __uhadd(unsigned a, unsigned b) { return static_cast<unsigned>((uint64_t{a} + b) >> 1); }
constexpr unsigned __urhadd(unsigned a, unsigned b) { return static_cast<unsigned>((uint64_t{a} + b + 1) >> 1); }
constexpr unsigned __sad(int a, int b, unsigned c) {
    return static_cast<unsigned>(a > b ? int64_t{a} - b : int64_t{b} - a) + c;
}
constexpr unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a > b ? a - b : b - a) + c; }

constexpr unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
constexpr unsigned umin(unsigned a, unsigned b) { return b < a ? b : a; }
constexpr long long llmax(long long a, long long b) { return a < b ? b : a; }
constexpr long long llmin(long long a, long long b) { return b < a ? b : a; }
constexpr unsigned long long ullmax(unsigned long long a, unsigned long long b) { return a < b ? b : a; }
constexpr unsigned long long ullmin(unsigned long long a, unsigned long long b) { return b < a ? b : a; }

namespace tilecalc::simt {

// A narrower integer counts as one of 32 bits.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

}  // namespace tilecalc::simt

template <typename T>
constexpr int __popc(T value) {
    return __builtin_popcountll(static_cast<tilecalc::simt::Word<T>>(value));
}
template <typename T>
constexpr int __ffs(T value) {
    return __builtin_ffsll(static_cast<long long>(value));
}
template <typename T>
constexpr int __clz(T value) {
    const auto word = static_cast<tilecalc::simt::Word<T>>(value);
    return 8 * static_cast<int>(sizeof(word)) - (word == 0 ? 0 : 64 - __builtin_clzll(word));
}
template <typename T>
constexpr tilecalc::simt::Word<T> __brev(T value) {
    uint64_t bits = __builtin_bswap64(static_cast<tilecalc::simt::Word<T>>(value));
    bits = (bits & 0x0F0F0F0F0F0F0F0FULL) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0FULL);
    bits = (bits & 0x3333333333333333ULL) << 2 | (bits >> 2 & 0x3333333333333333ULL);
    bits = (bits & 0x5555555555555555ULL) << 1 | (bits >> 1 & 0x5555555555555555ULL);
    return static_cast<tilecalc::simt::Word<T>>(sizeof(T) == 8 ? bits : bits >> 32);
}

constexpr unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const auto byte = [=](int at) {
        return static_cast<unsigned>((uint64_t{high} << 32 | low) >> 8 * (selectors >> 4 * at & 7) & 0xFF) << 8 * at;
    };
    return byte(0) | byte(1) | byte(2) | byte(3);
}
