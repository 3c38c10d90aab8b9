// Each case moves in0 through the UB into out0. numbers[0] is the case, and the rest are its parameters.
void kernel(uint8_t** tensors, const int64_t* n) {
    constexpr int kRoomBytes = 4096;
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, kRoomBytes);
    GlobalTensor<int16_t> in, out;
    in.SetGlobalBuffer(reinterpret_cast<int16_t*>(tensors[0]));
    out.SetGlobalBuffer(reinterpret_cast<int16_t*>(tensors[1]));
    LocalTensor<int16_t> ub = buffer.Get<int16_t>();
    const auto wait = [] { PipeBarrier<PIPE_ALL>(); };
    const auto load_all = [&] { DataCopy(ub, in, 512), wait(); };
    const auto store_all = [&] { wait(), DataCopy(out, ub, 512); };
    const DataCopyParams blocks(n[1], n[2], n[3], n[4]);
    const DataCopyExtParams bytes(n[1], n[2], n[3], n[4], 0);
    const SliceInfo sparse[] = {{16, 79, 8, 1, 100}, {0, 2, 1, 1, 3}};
    const SliceInfo dense[] = {{0, 47, 0, 1, 48}, {0, 1, 0, 1, 2}};
    Duplicate(ub, int16_t{-7}, kRoomBytes / 2);
    wait();
    switch (n[0]) {
        case 0:
            return DataCopy(ub[n[3]], in[n[2]], n[1]), store_all();
        case 1:
            return DataCopy(ub, in, blocks), store_all();
        case 2:
            return load_all(), DataCopy(out, ub, blocks);
        case 3:
            return DataCopy(ub[1024], in, 512), wait(), DataCopy(ub, ub[1024], blocks), store_all();
        case 4:
            return DataCopyPad(ub, in, bytes, {n[5] != 0, uint8_t(n[6]), uint8_t(n[7]), 99}), store_all();
        case 5:
            return load_all(), DataCopyPad(out, ub, bytes);
        case 6:
            return DataCopyPad(ub, in, blocks, DataCopyPadParams()), wait(), DataCopyPad(out, ub, blocks);
        case 7:
            return SetPadValue<int16_t>(55), DataCopyPad(ub, in, bytes, {false, 1, 0, 0}), store_all();
        case 8:
            return DataCopy(ub, in, dense, sparse, 2), store_all();
        case 9:
            return load_all(), DataCopy(out, ub, sparse, dense, 2);
        case 10:
            return DataCopy(ub, in, Nd2NzParams(2, 3, 24, 144, 48, 4, 1, 128)), store_all();
        case 11:
            return load_all(), DataCopy(out, ub, Nz2NdParamsFull(1, 4, 32, 1, 4, 40, 1));
        case 12:
            load_all();
            n[1] == 0 ? SetAtomicAdd<int16_t>() : n[1] == 1 ? SetAtomicMax<int16_t>() : SetAtomicMin<int16_t>();
            DataCopy(out, ub, 512);
            return SetAtomicNone();
        case 13:
            return InitGlobalMemory(out, n[1], 3);
        case 14:
            return InitOutput(out, n[1], 4);
        case 15:
            return load_all(), DataCopy(out[n[2] * GetBlockIdx()], ub, n[1]);
        case 16:
            return SetAtomicAdd<uint8_t>(), SetAtomicNone();
        case 17: {
            LocalTensor<half> halves = ub.ReinterpretCast<half>();
            load_all();
            SetAtomicAdd<int16_t>();
            SetAtomicType<half>();
            DataCopy(out.ReinterpretCast<half>(), halves, 512);
            return DisableDmaAtomic();
        }
    }
}
