// Wraps a tiling function in tilecalc's line protocol.
//   reads    DTYPE CORES UB SHAPE [SHAPE...]
//   answers  BLOCK_DIM VALUE...  in the struct's order, or skip
#include <iostream>
#include <sstream>
#include <string>

#include "mul_tiling.h"

// A shape is written like 32x8, or scalar.
static uint64_t CountElements(const std::string& shape) {
    uint64_t elements = 1;
    std::istringstream axes(shape == "scalar" ? "" : shape);
    for (std::string axis; std::getline(axes, axis, 'x');) elements *= std::stoull(axis);
    return elements;
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::string dtype, shape;
        uint64_t cores = 0, ubBytes = 0;
        std::istringstream(line) >> dtype >> cores >> ubBytes >> shape;

        MulTilingData data{};
        uint64_t blockDim = 0;
        const uint64_t elements = CountElements(shape);
        if (dtype == "float16") blockDim = MulTiling(elements, 2, 0, cores, ubBytes, data);
        if (dtype == "float32") blockDim = MulTiling(elements, 4, 0, cores, ubBytes, data);
        // Each bfloat16 input is cast to float32 in a scratch buffer.
        if (dtype == "bfloat16") blockDim = MulTiling(elements, 2, 2 * 4, cores, ubBytes, data);

        // std::endl flushes. Without that, tilecalc would wait for the answer in vain.
        if (blockDim == 0) {
            std::cout << "skip" << std::endl;
        } else {
            std::cout << blockDim << ' ' << data.bigCores << ' ' << data.tile << ' ' << data.bigShare << ' '
                      << data.bigSteps << ' ' << data.bigTail << ' ' << data.smallShare << ' ' << data.smallSteps << ' '
                      << data.smallTail << std::endl;
        }
    }
}
