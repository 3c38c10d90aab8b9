// Template tiling keys. A host packs its choices into a key; Python unpacks it into the entry's template arguments.
#pragma once

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In place of a list of dtypes or formats: whatever that input or output has.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

#if defined(TILECALC_SCAN)
// The declarations stay in the preprocessed text, with their values expanded, for Python to read.
#elif defined(TILECALC_KERNEL)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else

#include "tilecalc/host/core.h"

namespace tilecalc::host {

// An argument of any integer or enumeration type.
struct KeyValue {
    template <typename T>
    constexpr KeyValue(T given) : value(static_cast<uint64_t>(given)) {}
    uint64_t value;
};

struct KeyParameter {
    const char* name;
    uint32_t bits;
    // Empty, except for a UINT: the key holds its value's position in this list, which starts with the list's mode.
    std::initializer_list<KeyValue> listed;
};

uint64_t encode_key(std::initializer_list<KeyParameter> parameters, std::initializer_list<KeyValue> values);

}  // namespace tilecalc::host

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    {                                          \
#name, bits, { __VA_ARGS__ }           \
    }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
    {                                    \
#name, 1, {}                     \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
    {                                     \
#name, 8, {}                      \
    }
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) \
    {                                        \
#name, 8, {}                         \
    }
#define ASCENDC_TPL_FORMAT_DECL(name, ...) \
    {                                      \
#name, 8, {}                       \
    }
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
    {                                           \
#name, 8, {}                            \
    }
#define ASCENDC_TPL_ARGS_DECL(op_type, ...)                                                                \
    static uint64_t tilecalc_encode_key(std::initializer_list<tilecalc::host::KeyValue> tilecalc_values) { \
        return tilecalc::host::encode_key({__VA_ARGS__}, tilecalc_values);                                 \
    }
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) tilecalc_encode_key({__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
