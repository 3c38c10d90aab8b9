#pragma once

#include <cstdint>

struct RowsTiling {
    int64_t length;
    int64_t number;
    int32_t role;
};

// What the attribute `number` is for.
enum Role : int32_t { NOTHING, KERNELS_DTYPE, HOSTS_DTYPE };
