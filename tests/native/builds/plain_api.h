// Calls that do nothing, so that operators/depths is a plain program whose lines gcov can count.
#pragma once

#include <cstdint>
#include <cstdlib>

#define __aicore__
#define __global__
#define __gm__
#define GET_TILING_DATA(name, from) const Given name = given
#define TILING_KEY_IS(wanted) (given.key == (wanted))

using GM_ADDR = uint8_t*;
using half = int16_t;
enum { PIPE_ALL, PIPE_V };

struct Given {
    int64_t key, mode, length, share;
    float forgotten;
} given;

namespace AscendC {
enum class TPosition { VECCALC };
struct DataCopyExtParams {
    uint32_t fields[5];
};
template <typename T>
struct DataCopyPadExtParams {};
template <typename T>
struct LocalTensor {};
template <typename T>
struct GlobalTensor {
    void SetGlobalBuffer(T*) {}
    int operator[](int64_t) { return 0; }
};
template <TPosition>
struct TBuf {
    template <typename T>
    LocalTensor<T> Get() {
        return {};
    }
};
struct TPipe {
    void InitBuffer(...) {}
};
template <int>
void PipeBarrier() {}
inline void Muls(...) {}
inline void DataCopyPad(...) {}
inline int64_t GetBlockIdx() { return 0; }
}  // namespace AscendC

extern "C" void depths(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR);

// The key, the mode and the length.
int main(int, char** words) {
    given = {std::atoi(words[1]), std::atoi(words[2]), std::atoi(words[3]), std::atoi(words[3])};
    depths(nullptr, nullptr, nullptr, nullptr);
}
