// Registers, and the vector functions in which they live.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

// Inlined, so that the runtime can tell two calls in one line apart by where they return to.
#define TILECALC_REG __attribute__((always_inline)) inline
// Keeps a template away from masks and tensors.
#define TILECALC_IS_REGISTER(U) typename = typename U::ActualT

namespace tilecalc::reg {

constexpr int kRegisterBytes = 256;

// Where the contents of a register come from.
struct Origin {
    // Its place in the function's flow of data, or 0 if no load leads to it.
    uint64_t node;
    // False if the run does not have these values.
    bool is_known;
};

// Kernels cast registers to other element types, so all have this layout.
struct Register {
    uint8_t bytes[kRegisterBytes];
    Origin origin;
    // The code that declares it. Its address would not tell it from an earlier variable.
    const void* name;
};

template <typename T>
struct RegisterOf : Register {};

// A bit for each byte of a register. If it is not known, it has all the bits that may be set.
struct MaskBits {
    uint64_t words[kRegisterBytes / 64];
    Origin origin;
};

struct Mask : MaskBits {
    // Full of junk.
    Mask() noexcept;
    Mask(const MaskBits& bits) : MaskBits(bits) {}
};

struct Type {
    DType dtype;
    uint8_t bytes;
    // With 2, the first has the elements' low halves, and the second their high halves.
    uint8_t registers;
};

template <typename U>
inline constexpr Type kTypeOf = {dtype_of<typename U::ActualT>(), sizeof(typename U::ActualT), U::REG_NUM};

// Fills them with junk. A function that no scope or call marks lasts as long as its first register.
void add_registers(Register* first, int count) noexcept;
void drop_registers(const Register* first) noexcept;

struct Scope {
    Scope() noexcept;
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
};

bool skips_scope() noexcept;

// A scope works on copies of the variables around it. Call this before changing one, and it is set back at the end.
void borrow(void* variable, size_t bytes) noexcept;

// Tells whether the runtime knows what this call does, and has done that. `pointers` has a bit for each that is one.
bool repeat_function(const uint64_t* arguments, int count, uint64_t pointers) noexcept;

template <typename T>
constexpr bool kIsPlainValue = std::is_scalar_v<T> || (!std::is_reference_v<T> && dtype_of<T>() != DType::Other);

template <typename Result, typename... Parameters>
TILECALC_REG bool repeats_call(Result (*function)(Parameters...), Exactly<Parameters>... arguments) {
    if constexpr ((kIsPlainValue<Parameters> && ...) && sizeof...(Parameters) < 64) {
        const uint64_t bits[] = {bits_of(arguments)..., bits_of(function)};
        uint64_t pointers = 0;
        int at = 0;
        ((pointers |= uint64_t{std::is_pointer_v<Parameters>} << at++), ...);
        return repeat_function(bits, at + 1, pointers);
    }
    return false;
}

// It calls the function by name. Through a pointer, g++ leaves out a template that is defined after its caller.
template <auto function, typename... Arguments>
TILECALC_REG void call_function(Arguments&... arguments) {
    if (repeats_call(function, arguments...)) return;
    const Scope scope;
    function(arguments...);
}

}  // namespace tilecalc::reg

#define __simd_vf__
#define __VEC_SCOPE__                                                            \
    if (::tilecalc::reg::Scope tilecalc_scope; ::tilecalc::reg::skips_scope()) { \
    } else

namespace AscendC {

template <auto function, typename... Arguments>
auto asc_vf_call(Arguments&&... arguments) -> decltype(void(function(arguments...))) {
    tilecalc::reg::call_function<function>(arguments...);
}

template <auto function, typename... Arguments>
auto VF_CALL(Arguments&&... arguments) -> decltype(void(function(arguments...))) {
    tilecalc::reg::call_function<function>(arguments...);
}

namespace Reg {

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <typename T>
struct TypeGet;

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = tilecalc::reg::RegisterOf<T>;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    TILECALC_REG RegTensor() noexcept { tilecalc::reg::add_registers(reg, REG_NUM); }
    TILECALC_REG ~RegTensor() { tilecalc::reg::drop_registers(reg); }
    RegTensor(const RegTensor&) = default;
    RegTensor& operator=(const RegTensor&) = default;

    operator RegType&() { return reg[0]; }

    RegType reg[REG_NUM];
};

template <typename Element>
struct TypeGet {
    using T = tilecalc::reg::RegisterOf<Element>;
};

using MaskReg = tilecalc::reg::Mask;

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };
enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

using AscendC::asc_vf_call;
