#include "empty_last_batch_tiling_data.h"
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void empty_last_batch(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Work);
    GET_TILING_DATA_WITH_STRUCT(Work, work, tiling);
    TPipe pipe;
    ListTensorDesc list((__gm__ void*)x);
    GlobalTensor<half> xGm;
    GlobalTensor<float> yGm;
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TBuf<TPosition::VECCALC> narrowBuffer, wideBuffer;
    pipe.InitBuffer(narrowBuffer, TILE * 32);
    pipe.InitBuffer(wideBuffer, TILE * 64);
    LocalTensor<half> narrow = narrowBuffer.Get<half>();
    LocalTensor<float> wide = wideBuffer.Get<float>();
    // One batch too many if the length of the list is a multiple of 32.
    for (int64_t first = 0; first <= work.length; first += TILE) {
        const uint32_t held = work.length - first < TILE ? work.length - first : TILE;
#ifdef FIXED
        if (held == 0) {
            break;
        }
#endif
        for (uint32_t i = 0; i < held; ++i) {
            xGm.SetGlobalBuffer(list.GetDataPtr<half>(first + i));
            DataCopyPad(narrow[i * 16], xGm, DataCopyExtParams{1, 2, 0, 0, 0},
                        DataCopyPadExtParams<half>{true, 0, 15, 0});
        }
        PipeBarrier<PIPE_ALL>();
#ifdef WITH_COPY
        DataCopy(wide.ReinterpretCast<half>(), narrow, held * 16);
        PipeBarrier<PIPE_V>();
#endif
        Cast(wide, narrow, RoundMode::CAST_NONE, held * 16);
        PipeBarrier<PIPE_ALL>();
        for (uint32_t i = 0; i < held; ++i) {
            DataCopyPad(yGm[first + i], wide[i * 16], DataCopyExtParams{1, 4, 0, 0, 0});
        }
        PipeBarrier<PIPE_ALL>();
    }
}
