// sums[row] = the sum of x[row, :], in SIMT code. A core takes one row at a time, and its threads share the row.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

constexpr uint32_t kThreads = 128;

__simt_vf__ __launch_bounds__(kThreads) inline void sum_rows(__gm__ const float* x, __gm__ float* sums, int64_t rows,
                                                             int64_t width) {
    __ubuf__ float parts[kThreads];
    for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
        float part = 0;
        for (int64_t column = threadIdx.x; column < width; column += blockDim.x) part += x[row * width + column];
        parts[threadIdx.x] = part;
        asc_syncthreads();  // All parts are there.
        if (threadIdx.x == 0) {
            float sum = 0;
            for (uint32_t thread = 0; thread < kThreads; ++thread) sum += parts[thread];
            sums[row] = sum;
        }
        asc_syncthreads();  // The next row may replace them.
    }
}

__global__ __vector__ void row_sums(__gm__ float* x, __gm__ float* sums, int64_t rows, int64_t width) {
    asc_vf_call<sum_rows>(dim3(kThreads), x, sums, rows, width);
}
