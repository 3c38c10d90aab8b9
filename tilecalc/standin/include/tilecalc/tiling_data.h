// How a kernel reads its tiling data and key, and how its entry is called.
#pragma once

#include "kernel_operator.h"

// Kernels open these namespaces whether or not they use anything in them.
namespace matmul {}
namespace AscendC {
namespace Reg {}
namespace MicroAPI = Reg;
}  // namespace AscendC
namespace Ops::Base {}

namespace tilecalc {

template <typename T>
struct TilingCopy {
    explicit TilingCopy(const void* source) { __builtin_memcpy(bytes, source, sizeof(T)); }
    T& get() { return *reinterpret_cast<T*>(bytes); }

    alignas(T) unsigned char bytes[sizeof(T)];
};

// The documents give the source of a copy both as a member and as its address.
template <typename T>
const void* address_of_tiling(const T& source) {
    if constexpr (std::is_pointer_v<T>) {
        return source;
    } else {
        return &source;
    }
}

// Becomes whatever pointer the entry takes.
struct PointerArgument {
    template <typename T>
    operator T*() const {
        return reinterpret_cast<T*>(address);
    }
    uint8_t* address;
};

template <size_t Index, typename Function>
struct ParameterOf;
template <size_t Index, typename First, typename... Rest>
struct ParameterOf<Index, void(First, Rest...)> : ParameterOf<Index - 1, void(Rest...)> {};
template <typename First, typename... Rest>
struct ParameterOf<0, void(First, Rest...)> {
    using Type = std::decay_t<First>;
};

}  // namespace tilecalc

#define __tiling_data_ptr__

// With TILECALC_SCAN, what Python must find stays in the preprocessed text.
#ifdef TILECALC_SCAN
#undef __global__
#else

#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR ::tilecalc::tiling_key()
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING

// The variant defines TILECALC_TILING_TYPE, since it may depend on the key.
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(TILECALC_TILING_TYPE, name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) type name = ::tilecalc::TilingCopy<type>(tiling).get();
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) type* name = (type*)(tiling);
#define GET_TILING_DATA_MEMBER(type, member, name, tiling)                                            \
    ::tilecalc::TilingCopy<decltype(type::member)> tilecalc_##name(&((const type*)(tiling))->member); \
    decltype(type::member)& name = tilecalc_##name.get();
#define COPY_TILING_WITH_STRUCT(type, source, name)                                      \
    ::tilecalc::TilingCopy<type> tilecalc_##name(::tilecalc::address_of_tiling(source)); \
    const type* name = &tilecalc_##name.get();
#define COPY_TILING_WITH_ARRAY(type, length, source, name)                                       \
    ::tilecalc::TilingCopy<type[length]> tilecalc_##name(::tilecalc::address_of_tiling(source)); \
    const type(*name)[length] = &tilecalc_##name.get();

#endif
