// Writes its template arguments, its macros and some of its tiling data to y.
#include "echo_tiling.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace matmul;

template <typename T, int mode, bool flag, int format>
__global__ __aicore__ void echo_entry(GM_ADDR x, GM_ADDR bias, GM_ADDR parts, GM_ADDR sizes, GM_ADDR y,
                                      GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(echo::Tiling);
    GET_TILING_DATA(whole, tiling);
    GET_TILING_DATA_MEMBER(echo::Tiling, partSizes, partSizes, tiling);
    GET_TILING_DATA_PTR_WITH_STRUCT(echo::Tiling, pointer, tiling);
    COPY_TILING_WITH_STRUCT(echo::Chip, pointer->chip, chip);
    COPY_TILING_WITH_ARRAY(int32_t, 2, pointer->grid[1], row);
#if ORIG_DTYPE_X == DT_FLOAT16 && FORMAT_X == FORMAT_ND
    const int64_t isPlainHalf = 1;
#else
    const int64_t isPlainHalf = 0;
#endif
    const int64_t values[] = {sizeof(T),      mode,         flag,        format,    sizeof(DTYPE_PARTS), isPlainHalf,
                              whole.lastAxis, partSizes[1], chip->cores, (*row)[0], FROM_BUILD_FILE};
    AscendC::GlobalTensor<int64_t> result;
    result.SetGlobalBuffer((__gm__ int64_t*)y);
    for (int at = 0; at < 11; ++at) result.SetValue(at, values[at]);
}
