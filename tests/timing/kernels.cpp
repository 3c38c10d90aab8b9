// The cases of test_run_timing.py. numbers: the case, then its settings.
namespace {

struct Copier {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    GlobalTensor<half> x;
    GlobalTensor<half> y;

    Copier(uint8_t** tensors, int64_t buffers, int64_t length) {
        x.SetGlobalBuffer(reinterpret_cast<half*>(tensors[0]));
        y.SetGlobalBuffer(reinterpret_cast<half*>(tensors[1]));
        pipe.InitBuffer(in, buffers, length * sizeof(half));
        pipe.InitBuffer(out, buffers, length * sizeof(half));
    }
};

enum Body { kAbs, kExp, kElements, kFirstElement, kOwnFlag, kShortCalls };

void tiles(uint8_t** tensors, int64_t buffers, int64_t length, int64_t steps, int64_t body) {
    Copier core(tensors, buffers, length);
    for (int64_t step = 0; step < steps; ++step) {
        const int64_t offset = (GetBlockIdx() * steps + step) * length;
        LocalTensor<half> source = core.in.AllocTensor<half>();
        DataCopy(source, core.x[offset], length);
        core.in.EnQue(source);
        source = core.in.DeQue<half>();
        LocalTensor<half> result = core.out.AllocTensor<half>();
        if (body == kAbs) Abs(result, source, length);
        if (body == kExp) Exp(result, source, length);
        for (int64_t at = 0; body == kElements && at < length; ++at) result.SetValue(at, source.GetValue(at));
        if (body == kFirstElement) {
            Exp(result, source, length);
            Duplicate(result, result.GetValue(0), 16);
        }
        if (body == kOwnFlag) {
            Exp(result, source, length);
            SetFlag<HardEvent::V_MTE2>(EVENT_ID7);
            WaitFlag<HardEvent::V_MTE2>(EVENT_ID7);
        }
        for (int64_t at = 0; body == kShortCalls && at < length; at += 1024) Exp(result[at], source[at], 1024);
        core.out.EnQue(result);
        core.in.FreeTensor(source);
        result = core.out.DeQue<half>();
        DataCopy(core.y[offset], result, length);
        core.out.FreeTensor(result);
    }
}

void loads(uint8_t** tensors, int64_t copies, int64_t bursts, int64_t bytes, int64_t gap, int64_t step) {
    Copier core(tensors, 1, 32768);
    const LocalTensor<half> target = core.in.AllocTensor<half>();
    const DataCopyExtParams params{uint16_t(bursts), uint32_t(bytes), uint32_t(gap), 0, 0};
    for (int64_t copy = 0; copy < copies; ++copy) DataCopyPad(target, core.x[copy * step], params, {});
}

// Each core computes in one of the phases, while the others wait.
void phases(uint8_t** tensors) {
    Copier core(tensors, 1, 12800);
    const LocalTensor<half> target = core.in.AllocTensor<half>();
    for (int64_t phase = 0; phase < GetBlockNum(); ++phase) {
        if (phase == GetBlockIdx()) Duplicate(target, half(0), 12800);
        SyncAll();
    }
}

void cube_pipes(uint8_t** tensors, bool names_them) {
    Copier core(tensors, 1, 12800);
    const LocalTensor<half> target = core.in.AllocTensor<half>();
    DataCopy(target, core.x, 12800);
    if (names_them) {
        set_flag(PIPE_MTE2, PIPE_M, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_M, EVENT_ID0);
        PipeBarrier<PIPE_FIX>();
    }
    Duplicate(core.out.AllocTensor<half>(), half(0), 12800);
}

void strided_reads(uint8_t** tensors, int64_t passes, int64_t count, int64_t step) {
    Copier core(tensors, 1, 16);
    for (int64_t pass = 0; pass < passes; ++pass) {
        for (int64_t at = 0; at < count; ++at) core.x.GetValue(at * step);
    }
}

void divisions(uint8_t** tensors, int64_t count, int64_t divisor) {
    Copier core(tensors, 1, 16);
    int64_t state = 1;
    for (int64_t at = 0; at < count; ++at) {
        state = (state + at) % divisor;  // divides
    }
    core.in.AllocTensor<int64_t>().SetValue(0, state);
}

void banks(uint8_t** tensors, int64_t apart, int64_t block_stride) {
    Copier core(tensors, 1, 32768);
    const LocalTensor<half> from = core.in.AllocTensor<half>(), to = core.out.AllocTensor<half>();
    Add(to, from, from[apart], 128, 10, {uint8_t(block_stride), 1, 1, 1, 8, 8});
}

void bypassing(uint8_t** tensors) {
    Copier core(tensors, 1, 8192);
    core.x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    const LocalTensor<half> tile = core.in.AllocTensor<half>();
    DataCopy(tile, core.x, 8192);
    DataCopy(core.y, tile, 4096);
}

}  // namespace

void kernel(uint8_t** tensors, const int64_t* numbers) {
    if (numbers[0] == 0) tiles(tensors, numbers[1], numbers[2], numbers[3], numbers[4]);
    if (numbers[0] == 1) loads(tensors, numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]);
    if (numbers[0] == 2) phases(tensors);
    if (numbers[0] == 3) cube_pipes(tensors, numbers[1] != 0);
    if (numbers[0] == 4) strided_reads(tensors, numbers[1], numbers[2], numbers[3]);
    if (numbers[0] == 5) divisions(tensors, numbers[1], numbers[2]);
    if (numbers[0] == 6) banks(tensors, numbers[1], numbers[2]);
    if (numbers[0] == 7) bypassing(tensors);
}
