// Kernels that give the right values here, and may not on a device. `n` breaks each, and 0 is its twin.
#include "kernel_operator.h"
using namespace AscendC;

struct Table {
    int32_t rank;
    int32_t sizes[4];
};

struct Kernels {
    TPipe pipe;
    TBuf<> buffer;
    LocalTensor<float> ones, twos, spare;
    GlobalTensor<float> x, y, shared;
    int64_t core = GetBlockIdx();

    __aicore__ Kernels(GM_ADDR input, GM_ADDR output, GM_ADDR sync) {
        x.SetGlobalBuffer((__gm__ float*)input);
        y.SetGlobalBuffer((__gm__ float*)output);
        shared.SetGlobalBuffer((__gm__ float*)sync);
        pipe.InitBuffer(buffer, 768);
        ones = buffer.Get<float>();
        twos = ones[64];
        spare = ones[128];
        Duplicate(ones, 1.0F, 64);
        Duplicate(twos, 2.0F, 64);
        DataCopy(spare, x, 64);
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ void store(const LocalTensor<float>& values) {
        PipeBarrier<PIPE_ALL>();
        DataCopy(y[64 * core], values, 64);
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ void atomic_mode(int n) {
        store(ones);
        SetAtomicAdd<float>();  // atomic
        store(ones);
        if (n == 0) DisableDmaAtomic();
        if (n == 2) InitSocState();
    }

    __aicore__ void counter_mode(int n) {
        SetMaskCount();  // counter
        SetVectorMask<float, MaskMode::COUNTER>(64);
        Abs<float, false>(ones, ones, MASK_PLACEHOLDER, 1, {});
        store(ones);
        if (n == 0) SetMaskNorm();
        if (n == 2) pipe.Destroy(), TPipe();
    }

    // The second store replaces the tail of the first.
    __aicore__ void stores(int n) {
        DataCopy(y, ones, 40);
        if (n == 0) PipeBarrier<PIPE_MTE3>();
        DataCopy(y[32], n == 2 ? ones[56] : twos, 32);  // stores
        if (n == 3) store(ones);
    }

    __aicore__ void rows(int n) {
        DataCopy(y, ones, {4, 2, 0, 0});
        if (n == 0) PipeBarrier<PIPE_MTE3>();
        DataCopy(y[8], ones[n == 2 ? 0 : 40], {4, 1, 0, 1});  // rows
    }

    // The scalar pipe does not wait for the flag, so it reads before Adds has run.
    __aicore__ void early_wait(int n) {
        if (n == 0) SetFlag<HardEvent::MTE2_V>(0);
        WaitFlag<HardEvent::MTE2_V>(0);
        Adds(ones, ones, 1.0F, 64);
        if (n == 0) PipeBarrier<PIPE_ALL>();
        const float sum = ones.GetValue(0);
        if (n == 1) SetFlag<HardEvent::MTE2_V>(0);
        PipeBarrier<PIPE_ALL>();
        Duplicate(twos, sum, 64);
        store(twos);
    }

    __aicore__ void raise_flag() { DataCopy(shared[128 + 16 * core], ones, 8); }

    __aicore__ void await_flag(int64_t of_core) {
        do {
            DataCopy(spare, shared[128 + 16 * of_core], 8);
            PipeBarrier<PIPE_ALL>();
        } while (spare.GetValue(0) == 0);
    }

    __aicore__ void fetch(int64_t of_core) {
        DataCopy(twos, shared[32 * of_core], 32);  // fetch
        PipeBarrier<PIPE_ALL>();
    }

    // Core 0 hands data to core 1 before any core has to wait, and gets an answer.
    __aicore__ void polling(int n) {
        if (core == 1) {
            if (n == 2) fetch(0);
            await_flag(0);
            if (n != 2) fetch(0);
        }
        if (n == 1) raise_flag();
        PipeBarrier<PIPE_MTE3>();
        DataCopy(shared[32 * core], ones, 32);
        PipeBarrier<PIPE_MTE3>();
        if (n != 1) raise_flag();
        if (core == 0) await_flag(1);
        store(ones);
    }

    // Core 0 learns of core 2's data only through core 1.
    __aicore__ void relay(int n) {
        if (core < 2) await_flag(n == 1 && core == 1 ? 3 : core + 1);
        if (core == 0) fetch(2);
        DataCopy(shared[32 * core], ones, 32);
        PipeBarrier<PIPE_MTE3>();
        raise_flag();
        store(ones);
    }

    __aicore__ void read_array(int n, const Table& table) {
        const int32_t size = table.sizes[3 + n];  // read
        ones.SetValue(64, size);
        store(ones);
    }

    __aicore__ void write_array(int n) {
        int32_t strides[2][4] = {};
        strides[n == 2 ? 2 : 0][n == 1 ? 4 : 3] += 1;  // write
        ++strides[0][n == 3 ? 4 : 3];                  // write
        ones.SetValue(0, strides[0][3]);
        store(ones);
    }

    __aicore__ void call_in_array(int n) {
        GlobalTensor<float> list[2];
        list[1 + 2 * n].SetGlobalBuffer((__gm__ float*)x.GetPhyAddr());  // call
        store(ones);
    }

#if __NPU_ARCH__ == 3510
    // Lanes 0 and 1 have one place. `n` is 1 for different values, 2 for equal ones, and 3 for a place not stored.
    __aicore__ LocalTensor<uint32_t> places(int n, uint32_t unit) {
        const LocalTensor<uint32_t> listed = spare.ReinterpretCast<uint32_t>();
        for (uint32_t at = 0; at < 64; ++at) listed.SetValue(at, unit * (n == 0 || at > 1 ? at : n == 3 ? 64 : 0));
        twos.SetValue(1, n == 2 ? 2.0F : 3.0F);
        PipeBarrier<PIPE_ALL>();
        return listed;
    }

    __aicore__ void scatter(int n) {
        Scatter(ones, twos, places(n, 4), 0, 64);  // scatter
        store(ones);
    }

    __aicore__ void register_scatter(int n) {
        auto* listed = (__ubuf__ uint32_t*)places(n, 1).GetPhyAddr();
        auto* from = (__ubuf__ float*)twos.GetPhyAddr();
        auto* to = (__ubuf__ float*)ones.GetPhyAddr();
        __VEC_SCOPE__ {
            Reg::RegTensor<float> values;
            Reg::RegTensor<uint32_t> indices;
            Reg::MaskReg all = Reg::CreateMask<float>();
            Reg::LoadAlign(values, from);
            Reg::LoadAlign(indices, listed);
            Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
            Reg::Scatter(to, values, indices, all);  // register
        }
        store(ones);
    }
#endif
};

extern "C" __global__ __aicore__ void device_choices(GM_ADDR x, GM_ADDR y, GM_ADDR sync, int32_t kind, int32_t n) {
    Kernels kernels(x, y, sync);
    const Table tables[2] = {};
    if (kind == 0) kernels.atomic_mode(n);
    if (kind == 1) kernels.counter_mode(n);
    if (kind == 2) kernels.stores(n);
    if (kind == 3) kernels.rows(n);
    if (kind == 4) kernels.early_wait(n);
    if (kind == 5) kernels.polling(n);
    if (kind == 6) kernels.relay(n);
    if (kind == 7) kernels.read_array(n, tables[0]);
    if (kind == 8) kernels.write_array(n);
    if (kind == 9) kernels.call_in_array(n);
#if __NPU_ARCH__ == 3510
    if (kind == 10) kernels.scatter(n);
    if (kind == 11) kernels.register_scatter(n);
#endif
}
