#pragma once

#include <cstdint>

struct PortsTiling {
    int32_t picks;
    int32_t parts;
    int32_t stride;
    int32_t shift;
    int32_t hasBias;
    float scale;
};
