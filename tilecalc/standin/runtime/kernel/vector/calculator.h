// The arithmetic of the elementwise calls, on elements that lie in a row.
#pragma once

#include "kernel/vector/elementwise.h"
#include "tilecalc/kernel/vector/arithmetic.h"

namespace tilecalc {

constexpr bool reads_dst(Arithmetic operation) { return operation >= Arithmetic::MulAddDst; }

// What differs between chips, and between the configs of a call.
struct Method {
    // Subnormal sources and results count as 0.
    bool flushes = false;
    // Rsqrt and Reciprocal give nine bits.
    bool estimates = false;
    // A product is not rounded before it is added.
    bool fuses = false;
    // The second source is the left operand.
    bool swaps = false;
};

// One call's arithmetic, for chunks of its lanes. It follows the control register.
class Calculator {
public:
    // With `scalar_bits`, the scalar is the second source. An operation with one source must be given one too.
    Calculator(Arithmetic operation, DType source, DType result, const uint64_t* scalar_bits, Method method = {})
        : operation_(operation), source_(source), result_(result), method_(method), scalar_bits_(scalar_bits) {}

    void operator()(const Chunk& chunk) const;

private:
    void as_floats(const Chunk& chunk) const;
    bool as_integers(const Chunk& chunk) const;
    void as_complex(const Chunk& chunk) const;
    // The scalar, at least `count` times.
    const float* scalars(int64_t count) const;

    Arithmetic operation_;
    DType source_;
    DType result_;
    Method method_;
    const uint64_t* scalar_bits_;
    mutable int64_t scalar_count_ = 0;
    mutable float scalars_[kChunk];
};

}  // namespace tilecalc
