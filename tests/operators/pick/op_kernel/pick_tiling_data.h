#pragma once
#include <cstdint>
struct PickTilingData {
    int64_t rows, cols, count, flip;
};
