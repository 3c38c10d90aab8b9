// What takes the place of things that tilecalc does not model, in a copy of the user's source.
#pragma once

namespace tilecalc {

// For a member, a constant or a parameter. It can only be passed on, so each real use is found by the compiler.
template <int gap>
struct Unmodelled {};
template <int gap>
inline constexpr Unmodelled<gap> unmodelled{};

// For a type. It has no size either.
template <int gap>
struct UnmodelledType;

// Ends the case, which then has no verdict. The host's program and the kernel's each define it.
[[noreturn]] void reach_gap(const char* what, const char* file, int line);

}  // namespace tilecalc
