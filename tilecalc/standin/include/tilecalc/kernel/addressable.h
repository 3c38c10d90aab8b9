// Kernels pass elementwise calls as function pointers. Ours have one more parameter, the site, and so fit no such type.
#pragma once

#include "tilecalc/kernel/base.h"

// `Dst` is a reference only when it is deduced from a pointer's type, so a direct call never takes this form.
// The name is not qualified, so that it also finds the forms that are declared later.
#define TILECALC_ADDRESSABLE(Name)                                                                      \
    template <typename T = void, auto... settings, typename Dst, typename... Rest,                      \
              std::enable_if_t<std::is_reference_v<Dst>, int> = 0>                                      \
    __attribute__((noinline)) void Name(Dst dst, Rest... rest) {                                        \
        const auto site = tilecalc::Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1); \
        if constexpr (sizeof...(settings) == 0) {                                                       \
            Name(dst, rest..., site);                                                                   \
        } else {                                                                                        \
            Name<T, settings...>(dst, rest..., site);                                                   \
        }                                                                                               \
    }
