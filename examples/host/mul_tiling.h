// The tiling function of an elementwise Mul whose kernel follows scheme big-small.
// It has one deliberate bug, which docs/host-command.md finds and fixes.
#pragma once

#include <algorithm>
#include <cstdint>

struct MulTilingData {
    uint64_t bigCores;
    uint64_t tile;
    uint64_t bigShare, bigSteps, bigTail;
    uint64_t smallShare, smallSteps, smallTail;
};

constexpr uint64_t kBlockBytes = 32;
// Two inputs and the output, each double buffered.
constexpr uint64_t kQueueBuffers = 3 * 2;

inline uint64_t CeilDiv(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

// The kernel runs steps - 1 whole tiles, and then always the tail.
inline void SplitShare(uint64_t share, uint64_t tile, uint64_t& steps, uint64_t& tail) {
    steps = CeilDiv(share, tile);
    tail = share % tile;
}

// Returns the block dim, or 0 if the UB cannot hold a tile. scratchBytes is per element of the tile.
inline uint64_t MulTiling(uint64_t elements, uint64_t elementBytes, uint64_t scratchBytes, uint64_t cores,
                          uint64_t ubBytes, MulTilingData& data) {
    data = {};
    const uint64_t block = kBlockBytes / elementBytes;
    data.tile = ubBytes / (kQueueBuffers * elementBytes + scratchBytes) / block * block;
    if (data.tile == 0) return 0;
    if (elements == 0) return 1;

    const uint64_t blocks = CeilDiv(elements, block);
    const uint64_t blockDim = std::min(cores, blocks);
    data.bigCores = blocks % blockDim;
    data.smallShare = blocks / blockDim * block;
    data.bigShare = data.smallShare + block;
    SplitShare(data.bigShare, data.tile, data.bigSteps, data.bigTail);
    SplitShare(data.smallShare, data.tile, data.smallSteps, data.smallTail);
    return blockDim;
}
