// The first number chooses a kernel, and the others are its arguments.
constexpr int kBytes = 8192;
constexpr NdDmaConfig kNearest = {true};
constexpr NdDmaConfig kPadAll = {false, 1, 2};
constexpr auto kIn = DataCopyMVType::OUT_TO_UB;
constexpr auto kOut = DataCopyMVType::UB_TO_OUT;

struct Kernel {
    Kernel(uint8_t** tensors, const int64_t* numbers) : n(numbers) {
        x.SetGlobalBuffer(reinterpret_cast<int16_t*>(tensors[0]));
        y.SetGlobalBuffer(reinterpret_cast<int16_t*>(tensors[1]));
        pipe.InitBuffer(buffer, kBytes);
        ub = buffer.Get<int16_t>();
        Duplicate<int16_t>(ub, -1, kBytes / 2);
        PipeBarrier<PIPE_ALL>();
    }

    void show_ub() {
        PipeBarrier<PIPE_ALL>();
        DataCopy(y, ub, kBytes / 2);
    }

    DataCopyExtParams bursts() const { return {uint16_t(n[1]), uint32_t(n[2]), n[3], n[4], 0}; }
    LoopModeParams loops() const { return LoopModeParams(n[5], n[6], n[7], n[8], n[9], n[10]); }

    // Whether it is compact, then the bursts, then the loops.
    void load() {
        SetLoopModePara(loops(), kIn);
        const DataCopyPadExtParams<int16_t> padding(true, 0, 0, -7);
        if (n[0] != 0) DataCopyPad<int16_t, PaddingMode::Compact>(ub, x, bursts(), padding);
        if (n[0] == 0) DataCopyPad<int16_t, PaddingMode::Normal>(ub, x, bursts(), padding);
        ResetLoopModePara(kIn);
        show_ub();
    }

    void store() {
        DataCopy(ub, x, kBytes / 2);
        PipeBarrier<PIPE_ALL>();
        SetLoopModePara(loops(), kOut);
        if (n[0] != 0) DataCopyPad<int16_t, PaddingMode::Compact>(y, ub, bursts());
        if (n[0] == 0) DataCopyPad(y, ub, bursts());
        ResetLoopModePara(kOut);
    }

    // The config, then five numbers for each axis.
    void load_axes() {
        MultiCopyParams<int16_t, 5> params = {{}, -7};
        NdDmaLoopInfo<5>& axes = params.loopInfo;
        for (int axis = 0; axis < 5; ++axis) {
            const int64_t* given = n + 1 + 5 * axis;
            axes.loopSize[axis] = given[0];
            axes.loopSrcStride[axis] = given[1];
            axes.loopDstStride[axis] = given[2];
            axes.loopLpSize[axis] = given[3];
            axes.loopRpSize[axis] = given[4];
        }
        NdDmaDci();
        if (n[0] == 0) DataCopy(ub, x, params);
        if (n[0] == 1) DataCopy<int16_t, 5, kNearest>(ub, x, params);
        if (n[0] == 2) DataCopy<int16_t, 1, kPadAll>(ub, x, {{{1}, {1}, {3}, {9}, {9}}, -7});
        if (n[0] == 3) DataCopy(ub[3], x, params);
        show_ub();
    }

    void leave_loop_mode() {
        SetLoopModePara({2, 1, 64, 64, 0, 0}, kIn);
        DataCopy(ub, x, 32);
        if (n[0] == 1) ResetLoopModePara(kIn);
        if (n[0] == 2) ResetLoopModePara(kOut);
        if (n[0] == 3) DataCopy(ub[1024], x, 32);  // Alike, and right after.
        if (n[0] != 3) DataCopy(ub[1024], x, 16);  // The other copy.
        if (n[0] == 4) ResetLoopModePara(kIn);
        show_ub();
    }

    void lock_in_turn() {
        const MutexID id = n[0] == 5 ? 28 : n[0] == 6 ? 32 : AllocMutexID();
        for (int tile = 0; tile < 3; ++tile) {
            Mutex::Lock<PIPE_MTE2>(id);
            DataCopy(ub, x[tile * 64], 64);
            if (n[0] == 7) Mutex::Unlock<PIPE_V>(id);
            if (n[0] != 2 && n[0] != 7) Mutex::Unlock<PIPE_MTE2>(id);
            if (n[0] != 3) Mutex::Lock<PIPE_V>(n[0] == 1 ? id + 1 : id);
            Adds<int16_t>(ub, ub, 1, 64);
            Muls<int16_t>(ub, ub, 2, 64);
            Mutex::Unlock<PIPE_V>(n[0] == 1 ? id + 1 : id);
            Mutex::Lock<PIPE_MTE3>(id);
            DataCopy(y[tile * 64], ub, 64);
            if (n[0] != 4 || tile != 2) Mutex::Unlock<PIPE_MTE3>(id);
        }
        if (n[0] != 5) ReleaseMutexID(id);
        while (n[0] == 8) AllocMutexID();
    }

    void lock_on_one_pipe() {
        for (int turn = 0; turn < 2; ++turn) {
            Mutex::Lock<PIPE_MTE2>(0);
            DataCopy(ub, x[turn * 64], 64);
            Mutex::Unlock<PIPE_MTE2>(0);
            if (n[0] == 1) PipeBarrier<PIPE_MTE2>();
        }
        show_ub();
    }

    void update_atomically() {
        auto* words = reinterpret_cast<uint32_t*>(y.GetPhyAddr());
        const auto core = static_cast<uint32_t>(GetBlockIdx());
        AtomicAdd(words, core + 1);
        AtomicMax(words + 1, core);
        AtomicMin(reinterpret_cast<int32_t*>(words + 2), -static_cast<int32_t>(core));
        AtomicCas(words + 3, core, core + 1);
        AtomicCas(words + 4, 9U, 1U);
        AtomicAdd(words + 6, AtomicExch(words + 5, 5U));
        AtomicAdd(reinterpret_cast<float*>(words + 7), 0.5F);
        DataCopy(y[64 + 16 * GetBlockIdx()], ub, 16);
    }

    void store_and_update() {
        auto* word = reinterpret_cast<int32_t*>(y.GetPhyAddr());
        if (n[0] == 0) AtomicAdd(word, 1);
        DataCopy(y, ub, 16);
        if (n[0] == 2) PipeBarrier<PIPE_ALL>();
        if (n[0] != 0) AtomicAdd(word, 1);
    }

    void read_a_sum() {
        const auto floats = ub.ReinterpretCast<float>();
        ReduceSum(floats, floats[64], floats[128], 64);
        if (n[0] == 1) PipeBarrier<PIPE_ALL>();
        floats.GetValue(0);
        show_ub();
    }

    // Loads y, stores x over it, and loads it again.
    void load_axes_twice() {
        const NdDmaParams<int16_t, 1> params = {{{1}, {1}, {16}, {0}, {0}}, 0};
        DataCopy(ub, y, params);
        DataCopy(ub[16], x, 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(y, ub[16], 16);
        PipeBarrier<PIPE_ALL>();
        if (n[0] != 0) NdDmaDci();
        DataCopy(ub, y, params);
        show_ub();
    }

    const int64_t* n;
    TPipe pipe;
    TBuf<> buffer;
    GlobalTensor<int16_t> x, y;
    LocalTensor<int16_t> ub;
};

void kernel(uint8_t** tensors, const int64_t* numbers) {
    constexpr void (Kernel::*kKernels[])() = {&Kernel::load,
                                              &Kernel::store,
                                              &Kernel::load_axes,
                                              &Kernel::leave_loop_mode,
                                              &Kernel::lock_in_turn,
                                              &Kernel::lock_on_one_pipe,
                                              &Kernel::update_atomically,
                                              &Kernel::read_a_sum,
                                              &Kernel::store_and_update,
                                              &Kernel::load_axes_twice};
    (Kernel(tensors, numbers + 1).*kKernels[numbers[0]])();
}
