// What the statements of test_stated_rules.py work with.
#include <initializer_list>

volatile __gm__ int64_t turn = 0;

struct Rules {
    TPipe pipe;
    TBuf<> small, second, third, fourth, large;
    LocalTensor<float> f, g;
    LocalTensor<half> h;
    LocalTensor<uint8_t> bytes;
    GlobalTensor<float> x, y;

    explicit Rules(uint8_t** tensors) {
        x.SetGlobalBuffer(reinterpret_cast<float*>(tensors[0]));
        y.SetGlobalBuffer(reinterpret_cast<float*>(tensors[1]));
        for (TBuf<>* buffer : {&small, &second, &third, &fourth}) pipe.InitBuffer(*buffer, 4096);
        pipe.InitBuffer(large, 132 << 10);
        f = small.Get<float>();
        g = second.Get<float>();
        h = third.Get<half>();
        bytes = fourth.Get<uint8_t>();
    }

    static GlobalTensor<float> moved(const GlobalTensor<float>& tensor, int64_t by_bytes) {
        return tensor.ReinterpretCast<uint8_t>()[by_bytes].ReinterpretCast<float>();
    }

    LocalTensor<uint32_t> zeros() {
        Duplicate<uint32_t>(f.ReinterpretCast<uint32_t>(), 0, 64);
        return f.ReinterpretCast<uint32_t>();
    }

    void pad_wide(int64_t value) {
        DataCopyPad(f.ReinterpretCast<int64_t>(), x.ReinterpretCast<int64_t>(), {1, 8, 0, 0, 0}, {true, 0, 3, value});
    }

    template <typename Pattern>
    void gather() {
        uint64_t kept = 0;
        GatherMask(f, g, h.ReinterpretCast<Pattern>(), false, 0, {1, 1, 8, 0}, kept);
    }

    template <typename Mask>
    void select(const Mask& mask) {
        Select<float>(f, mask, g, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    }

    void softmax(uint32_t rows, uint32_t columns) {
        const LocalTensor<float> data = large.Get<float>();
        SoftMax<float, false, true>(data, data, SoftMaxTiling(), {rows, columns, rows, columns});
    }

    void rms_norm(uint32_t columns) {
        RmsNormTiling tiling;
        tiling.bLength = 1;
        tiling.sLength = tiling.mainBsLength = 8;
        tiling.hLength = tiling.originalHLength = columns;
        RmsNorm<float, true>(f, f, g, 1.0F, tiling);
    }

    void layer_norm(float padding) {
        LayerNormTiling tiling;
        tiling.bLength = tiling.sLength = 1;
        tiling.hLength = tiling.oneTmpSize = 8;
        tiling.originalHLength = 7;
        Duplicate(f, padding, 8);
        LayerNorm(f, g, g[8], f, g[16], g[24], 1.0F, tiling);
    }

    void pad_rows(uint32_t rows) {
        PadTiling tiling;
        tiling.srcHeight = rows;
        tiling.srcWidth = tiling.srcOriWidth = 7;
        PadParams pads = {0, 1, 0};
        Pad(f, g, pads, tiling);
    }

    // Lists of 4 records, which start `step` floats apart.
    void merge(bool stops, uint16_t repeats, int step) {
        const uint16_t lengths[] = {4, 4, 4, 4};
        MrgSort<float>(f, {g, g[step], g[2 * step], g[3 * step]}, {lengths, stops, 15, repeats});
    }

    // Two bursts of 8, with 8 between them.
    void slice(uint32_t end) {
        const SliceInfo from[] = {{0, end, 8, 1, 256}};
        const SliceInfo to[] = {{0, 15, 0, 1, 16}};
        DataCopy(f, x, to, from, 1);
    }

    void pools(int buffers, uint32_t sharing_bytes) {
        TBufPool<TPosition::VECCALC> pool, sharing;
        TBuf<> each;
        pipe.InitBufPool(pool, 256);
        pipe.InitBufPool(sharing, sharing_bytes, pool);
        while (buffers--) pool.InitBuffer(each, 32);
    }

    void queues(int count) {
        TQue<TPosition::VECIN, 2> in[5];
        for (int at = 0; at < count; ++at) pipe.InitBuffer(in[at], 2, 32);
        for (int step = 0; step < 4 * count; ++step) {
            auto& queue = in[step % count];
            LocalTensor<float> tile = queue.AllocTensor<float>();
            DataCopy(tile, x, 8);
            queue.EnQue(tile);
            tile = queue.DeQue<float>();
            Muls<float>(f, tile, 2, 8);
            queue.FreeTensor(tile);
        }
    }

    // The last 8 elements land in g[0:8].
    void spill() { Duplicate(f, 1.0F, 1032); }

    template <int depth>
    void dequeue_twice(TQue<TPosition::VECIN, depth>& queue, LocalTensor<float>& again) {
        pipe.InitBuffer(queue, 1, 32);
        pass_through(queue);
        again = queue.template DeQue<float>();
    }

    template <int depth>
    void pass_through(TQue<TPosition::VECIN, depth>& queue) {
        LocalTensor<float> tile = queue.template AllocTensor<float>();
        DataCopy(tile, x, 8);
        queue.EnQue(tile);
        tile = queue.template DeQue<float>();
        Abs(f, tile, 8);
        queue.FreeTensor(tile);
    }

    // The last core goes first.
    void take_turns(int64_t first) {
        const int64_t own = first + GetBlockNum() - 1 - GetBlockIdx();
        while (turn != own) continue;
        y.SetValue(16 * GetBlockIdx(), turn + 1);
        turn = own + 1;
    }

    void cache() { y.GetValue(0); }
    void drop(int at) { DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y[at]); }

    void overwrite(int count = 32) {
        DataCopy(g, x, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(y, g, count);
        PipeBarrier<PIPE_ALL>();
    }

    // Core 0 caches y[16:32], and reads there again after core 1 has stored it.
    void publish(bool drops) {
        const bool reads = GetBlockIdx() == 0;
        if (reads) y.GetValue(31);
        SyncAll();
        if (!reads) overwrite();
        SyncAll();
        if (drops) drop(16);
        if (reads) y.SetValue(128, y.GetValue(16));
    }

    void run(int64_t which, int64_t n) {
        switch (which) {
            // The test's cases.
        }
    }
};

void kernel(uint8_t** tensors, const int64_t* numbers) { Rules(tensors).run(numbers[0], numbers[1]); }
