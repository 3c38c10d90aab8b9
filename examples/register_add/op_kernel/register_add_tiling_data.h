#pragma once

#include <cstdint>

// All lengths are elements.
struct RegisterAddTilingData {
    int64_t length;
    int64_t share;  // Of each core but the last, which takes what is left.
    uint32_t tile;
};
