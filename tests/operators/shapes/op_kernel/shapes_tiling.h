#pragma once
#include <cstdint>

constexpr int64_t TILE = 40960;

struct ShapesTiling {
    int64_t length;
    int64_t share;
    // The elements of y that are read.
    int64_t extra;
    int64_t mode;
    bool spoilsValue;
};
