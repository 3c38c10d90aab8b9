// The elementwise high-level calls with three operands: Where, Clamp, Fma and SinCos.
#include <cmath>

#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "kernel/vector/calculator.h"
#include "tilecalc/kernel/arch3510/library.h"

namespace tilecalc::library {
namespace {

class Chosen {
public:
    Chosen(Call& call, const Choice& choice, int64_t count, const char* role)
        : tensor_(choice.is_tensor ? &call.source(choice.tensor, {count}, role) : nullptr), bits_(choice.bits) {}

    const uint8_t* at(int64_t index) const {
        return tensor_ != nullptr ? tensor_->bytes_at(index) : reinterpret_cast<const uint8_t*>(&bits_);
    }
    // Null for a tensor.
    const uint64_t* scalar() const { return tensor_ != nullptr ? nullptr : &bits_; }

private:
    const Operand* tensor_;
    uint64_t bits_;
};

}  // namespace

void where(const Local& dst, const Choice& first, const Choice& second, const Local& condition, uint32_t count,
           Site site) {
    Call call("Where", dst.dtype, count, site);
    require_dtype("Where", condition.dtype, site, "mask_dtypes");
    const Operand& result = call.result(dst, {count}, "dst");
    const Chosen choices[] = {{call, second, count, "src1"}, {call, first, count, "src0"}};
    const Operand& truths = call.source(condition, {count}, "condition");
    if (!call.start()) return;
    for (int64_t at = 0; at < count; ++at)
        copy_element(result.bytes_at(at), choices[truths[at] != 0 ? 1 : 0].at(at), dst.element_bytes);
}

void clamp(const Local& dst, const Local& src, const Choice& least, const Choice& most, uint32_t count, Site site) {
    Call call("Clamp", dst.dtype, count, site);
    const Operand& result = call.result(dst, {count}, "dst");
    const Operand& x = call.source(src, {count}, "src");
    const Chosen floor(call, least, count, "min");
    const Chosen ceiling(call, most, count, "max");
    if (!call.start()) return;
    const Calculator raise(Arithmetic::Max, dst.dtype, dst.dtype, floor.scalar());
    const Calculator lower(Arithmetic::Min, dst.dtype, dst.dtype, ceiling.scalar());
    for (int64_t at = 0; at < count; at += kChunk) {
        const int64_t length = std::min(kChunk, count - at);
        raise({result.bytes_at(at), x.bytes_at(at), floor.at(at), at, length});
        lower({result.bytes_at(at), result.bytes_at(at), ceiling.at(at), at, length});
    }
}

void multiply_add(const Local& dst, const Local& src0, const Local& src1, const Local& src2, uint32_t count,
                  Site site) {
    Call call("Fma", dst.dtype, count, site);
    const Operand& result = call.result(dst, {count}, "dst");
    const Operand& x = call.source(src0, {count}, "src0");
    const Operand& y = call.source(src1, {count}, "src1");
    const Operand& z = call.source(src2, {count}, "src2");
    if (!call.start()) return;
    for (int64_t at = 0; at < count; ++at) result.set(at, x[at] * y[at] + z[at]);
}

void sine_and_cosine(const Local& sines, const Local& cosines, const Local& src, uint32_t count, Site site) {
    Call call("SinCos", src.dtype, count, site);
    const Operand& sine = call.result(sines, {count}, "dst0");
    const Operand& cosine = call.result(cosines, {count}, "dst1");
    const Operand& x = call.source(src, {count}, "src");
    if (!call.start()) return;
    for (int64_t at = 0; at < count; ++at) {
        sine.set(at, std::sin(x[at]));
        cosine.set(at, std::cos(x[at]));
    }
}

}  // namespace tilecalc::library
