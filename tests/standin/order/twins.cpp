// Kernels as people write them. The first number chooses one, and the second breaks it.
// The tests find a line by the name in its comment.
constexpr int kTile = 64;
constexpr int kTiles = 4;

struct Twin {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<TPosition::VECCALC> scratch;
    GlobalTensor<float> x, y, shared;
    bool broken;
    int core = GetBlockIdx();

    Twin(uint8_t** tensors, bool is_broken) : broken(is_broken) {
        x.SetGlobalBuffer(reinterpret_cast<float*>(tensors[0]));
        y.SetGlobalBuffer(reinterpret_cast<float*>(tensors[1]));
        shared.SetGlobalBuffer(reinterpret_cast<float*>(tensors[2]));
        pipe.InitBuffer(in, 2, kTile * 4);  // in
        pipe.InitBuffer(out, 2, kTile * 4);
        pipe.InitBuffer(scratch, kTile * 8);
    }

    template <HardEvent event>
    void order() {
        const TEventID id = pipe.FetchEventID(event);
        SetFlag<event>(id);
        WaitFlag<event>(id);
    }

    void stream(bool queues_load, bool queues_store, bool frees_early) {
        for (int tile = 0; tile < kTiles; ++tile) {
            LocalTensor<float> source = in.AllocTensor<float>();
            DataCopy(source, x[tile * kTile], kTile);  // load
            if (queues_load) {
                in.EnQue(source);
                source = in.DeQue<float>();
            }
            LocalTensor<float> result = out.AllocTensor<float>();
            if (frees_early) in.FreeTensor(source);
            Abs(result, source, kTile);  // compute
            if (!frees_early) in.FreeTensor(source);
            if (queues_store) {
                out.EnQue(result);
                result = out.DeQue<float>();
            }
            DataCopy(y[tile * kTile], result, kTile);  // store
            out.FreeTensor(result);
        }
    }

    void copy_through(bool waits_for_store, bool names_right_pipes) {
        const LocalTensor<float> tile_copy = scratch.Get<float>();
        for (int tile = 0; tile < kTiles; ++tile) {
            DataCopy(tile_copy, x[tile * kTile], kTile);  // reload
            names_right_pipes ? order<HardEvent::MTE2_MTE3>() : order<HardEvent::MTE2_V>();
            DataCopy(y[tile * kTile], tile_copy, kTile);  // restore
            if (waits_for_store) order<HardEvent::MTE3_MTE2>();
        }
    }

    // The load into the TBuf has no flag of its own.
    void cover_by_later_load() {
        const LocalTensor<float> table = scratch.Get<float>();
        const auto load_table = [&] { DataCopy(table, x, kTile); };  // table
        if (!broken) load_table();
        LocalTensor<float> source = in.AllocTensor<float>();
        DataCopy(source, x, kTile);
        in.EnQue(source);
        if (broken) load_table();
        source = in.DeQue<float>();
        Add(source, source, table, kTile);  // use-table
        in.FreeTensor(source);
    }

    LocalTensor<float> filled(float value) {
        Duplicate(scratch.Get<float>(), value, kTile);
        order<HardEvent::V_MTE3>();
        return scratch.Get<float>();
    }

    void store_twice() {
        const LocalTensor<float> values = filled(1);
        DataCopy(shared, values, 16);  // first-store
        if (!broken) PipeBarrier<PIPE_MTE3>();
        DataCopy(shared[8], values, 16);  // second-store
    }

    void chain_vector_calls() {
        const LocalTensor<float> values = scratch.Get<float>();
        Duplicate(values, 1.0f, kTile);  // fill
        if (!broken) PipeBarrier<PIPE_V>();
        Abs(values[kTile], values, kTile);  // use-fill
    }

    void read_a_load() {
        DataCopy(scratch.Get<float>(), x, kTile);  // load-scalar
        if (!broken) {
            TQueSync<PIPE_MTE2, PIPE_S> sync;
            sync.SetFlag(0);
            sync.WaitFlag(0);
        }
        shared.SetValue(0, reinterpret_cast<float*>(scratch.Get<float>().GetPhyAddr())[3]);  // pointer
    }

    void publish() { DataCopy(shared[core * kTile], filled(core), kTile); }  // publish

    void fetch(int from) { DataCopy(scratch.Get<float>()[kTile], shared[from * kTile], kTile); }  // fetch

    template <typename Meet>
    void exchange(Meet meet) {
        publish();
        meet();
        fetch(1 - core % 2);
    }

    void add_atomically() {
        const LocalTensor<float> zeros = filled(0);
        if (core == 0) DataCopy(y, zeros, kTile);  // clear
        if (!broken) SyncAll();
        SetAtomicAdd<float>();
        if (core != 0) DataCopy(y, zeros, kTile);  // add
        SetAtomicNone();
    }

    void write_scalars() {
        const int share = broken ? 8 : 16;
        for (int at = 0; at < share; ++at) y.SetValue(core * share + at, 1);  // scalar
    }

    void pass_scalar() {
        if (core == 0) shared.SetValue(3, 1);  // cached
        if (!broken) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(shared);
        SyncAll();
        if (core == 1) fetch(0);
    }

    // The sum shows if a kernel that adds to its output is run twice on the same memory.
    void overwrite_input() {
        y.SetValue(0, y.GetValue(0) + 1);
        DataCopy(scratch.Get<float>()[kTile], x, kTile);  // read-input
        const LocalTensor<float> values = filled(2);
        if (!broken) order<HardEvent::MTE2_MTE3>();
        DataCopy(x, values, kTile);  // write-input
    }

    // Both calls keep their value in the same free bytes of the UB.
    void fill_twice(bool spoils_between) {
        InitOutput(shared, kTile, 1.0f);  // first-fill
        if (spoils_between) {
            PipeBarrier<PIPE_ALL>();
            LocalTensor<float> free_bytes;
            PopStackBuffer<float, TPosition::LCM>(free_bytes);
            if (broken) Duplicate(free_bytes, 2.0f, kTile);
            order<HardEvent::V_MTE3>();
            DataCopy(shared[kTile], free_bytes, kTile);  // between-fills
        }
        InitOutput(y, kTile, broken && !spoils_between ? 2.0f : 1.0f);  // second-fill
    }

    // Nothing waits for a store before its half of the TBuf is filled again.
    void fill_each_tile() {
        for (int tile = 0; tile < kTiles; ++tile) {
            const LocalTensor<float> values = scratch.Get<float>()[tile % 2 * kTile];
            Duplicate(values, broken ? 1.0f * tile : 1.0f, 8 + 8 * tile);  // refill
            order<HardEvent::V_MTE3>();
            DataCopy(y[tile * kTile], values, 8 + 8 * tile);  // store-fill
        }
    }

    void load_over_a_second_fill() {
        const LocalTensor<float> values = filled(0);
        PipeBarrier<PIPE_ALL>();
        Duplicate(values, 0.0f, kTile);  // same-fill
        if (!broken) order<HardEvent::V_MTE2>();
        DataCopy(values, x, 8);  // load-over
    }

    // Spreads the first element over its block, while a store reads that element, or the first two.
    void spread_in_place() {
        const LocalTensor<uint32_t> offsets = scratch.Get<uint32_t>()[kTile];
        Duplicate(offsets, 0U, 8);
        const LocalTensor<float> values = filled(1);
        DataCopyPad(y, values, DataCopyExtParams{1, broken ? 8U : 4U, 0, 0, 0});  // store-head
        Gather(values, values, offsets, 0, 8);                                    // spread
    }

    // The first buffer of `in` lies before the second.
    void overrun_into_a_load() {
        const LocalTensor<float> first = in.AllocTensor<float>(), second = in.AllocTensor<float>();
        Duplicate(out.AllocTensor<float>(), 0.0f, kTile + 8);
        Abs(scratch.Get<float>(), first, kTile + 8);  // overrun
        DataCopy(broken ? first : second, x, kTile);  // load-beside
    }

    void sync_through_memory(int cores, bool zeroes) {
        const GlobalTensor<int32_t> flags = shared[8 * kTile].ReinterpretCast<int32_t>();
        if (zeroes) DataCopy(shared[8 * kTile], filled(0), kTile);
        PipeBarrier<PIPE_ALL>();
        exchange([&] { SyncAll(flags, in.AllocTensor<int32_t>(), cores); });  // soft
    }
};

void kernel(uint8_t** tensors, const int64_t* numbers) {
    const bool broken = numbers[1] != 0;
    Twin twin(tensors, broken);
    switch (numbers[0]) {
        case 0:
            return twin.stream(!broken, true, false);
        case 1:
            return twin.stream(true, !broken, false);
        case 2:
            return twin.stream(true, true, broken);
        case 3:
            return twin.copy_through(!broken, true);
        case 4:
            return twin.copy_through(true, !broken);
        case 5:
            return twin.cover_by_later_load();
        case 6:
            return twin.store_twice();
        case 7:
            return twin.chain_vector_calls();
        case 8:
            return twin.read_a_load();
        case 9:
            return twin.exchange([&] { broken ? PipeBarrier<PIPE_ALL>() : SyncAll(); });
        case 10:
            return twin.exchange([&] {
                broken ? CrossCoreSetFlag<0, PIPE_MTE2>(3) : CrossCoreSetFlag<0, PIPE_MTE3>(3);
                CrossCoreWaitFlag(3);
            });
        case 11:
            return twin.add_atomically();
        case 12:
            return twin.write_scalars();
        case 13:
            return twin.pass_scalar();
        case 14:
            return twin.sync_through_memory(broken ? 1 : 2, true);
        case 15:
            return twin.sync_through_memory(0, !broken);
        case 17:
            return twin.overwrite_input();
        case 18:
            return twin.fill_twice(false);
        case 19:
            return twin.fill_twice(true);
        case 20:
            return twin.spread_in_place();
        case 21:
            return twin.overrun_into_a_load();
        case 22:
            return twin.fill_each_tile();
        case 23:
            return twin.load_over_a_second_fill();
        default:
            return SyncAll<false>();
    }
}
