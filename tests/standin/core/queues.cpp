// numbers[0] is the case. Cases that have a result write it to out0.
constexpr TPosition kIn = TPosition::VECIN;
constexpr TPosition kOut = TPosition::VECOUT;

void kernel(uint8_t** tensors, const int64_t* n) {
    TPipe pipe;
    TQue<kIn, 1> queue;
    TQue<kOut, 2> deep;
    TBuf<> buffer, last;
    pipe.InitBuffer(queue, 2, 100);
    pipe.InitBuffer(deep, 2, 64);
    pipe.InitBuffer(buffer, 256);
    auto* result = reinterpret_cast<int64_t*>(tensors[0]);
    const auto note = [&](int64_t value) { *result++ = value; };
    const auto note_address = [&](const auto& tensor) { note(static_cast<uint32_t>(tensor.GetPhyAddr())); };
    LocalTensor<float> a = queue.AllocTensor<float>();
    switch (n[0]) {
        case 0:
            note_address(a), note(a.GetSize()), queue.FreeTensor(a);
            for (int turn = 0; turn < 2; ++turn) a = queue.AllocTensor<float>(), note_address(a), queue.FreeTensor(a);
            note_address(buffer.Get<half>()[16]), note(buffer.Get<half>()[16].GetSize());
            note_address(buffer.GetWithOffset<float>(8, 64)),
                note(buffer.Get<float>(8).ReinterpretCast<half>().GetSize());
            return;
        case 1: {
            const auto first = deep.AllocTensor<float>(), second = deep.AllocTensor<float>();
            note(deep.HasIdleBuffer()), deep.EnQue(second), note(deep.VacantInQue()), deep.EnQue(first[8]);
            note(deep.GetTensorCountInQue()), note_address(deep.DeQue<float>()), note_address(deep.DeQue<float>());
            return note(deep.HasTensorInQue());
        }
        case 2: {
            TBufPool<TPosition::VECCALC> one, other;
            pipe.InitBufPool(one, 1024), pipe.InitBufPool(other, 1024, one);
            one.InitBuffer(buffer, 32), one.InitBuffer(last, 32), note_address(last.Get<float>());
            other.InitBuffer(last, n[1]), note_address(last.Get<float>());
            PopStackBuffer<float, TPosition::LCM>(a), note_address(a), note(a.GetLength());
            pipe.Reset(), pipe.InitBuffer(last, 32), note_address(last.Get<float>());
            LocalMemAllocator<Hardware::UB> allocator;
            allocator.Alloc<half, 64>();
            return note_address(allocator.Alloc<float>(8));
        }
        case 3:
            for (int more = 0; more < n[1]; ++more) queue.AllocTensor<float>();
            return;
        case 4:
            return queue.EnQue(a), queue.EnQue(queue.AllocTensor<float>()), void(queue.DeQue<float>());
        case 5:
            return void(queue.DeQue<float>());
        case 6:
            return queue.FreeTensor(a), queue.FreeTensor(a);
        case 7:
            return deep.FreeTensor(a);
        case 8:
            for (int id = 0; id < n[1]; ++id) pipe.AllocEventID<HardEvent::MTE2_V>();
            return;
        case 9:
            for (int more = 0; more < n[1]; ++more) pipe.InitBuffer(last, 32);
            return;
        case 10:
            return pipe.InitBuffer(last, n[1]), Duplicate(last.Get<float>(), 1.0F, n[2] / 4);
        case 11: {
            pipe.InitBuffer(last, n[1]);
            const auto data = last.Get<float>(), other = buffer.Get<float>();
            Duplicate(data, 1.0F, n[2] / 4), Duplicate(other, 0.0F, 64);
            Select(other, other.ReinterpretCast<uint8_t>(), other, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
            return Adds(data, data, 1.0F, n[2] / 4);
        }
        case 12:
            return Duplicate(last.Get<float>(), 1.0F, 8);
        case 13: {
            const TPipe second;
            return;
        }
        case 14: {
            TQue<TPosition::A1, 1> cube;
            return static_cast<void>(pipe.InitBuffer(cube, 1, 512));
        }
        case 15:
            return note(TOTAL_UB_SIZE), note(TMP_UB_OFFSET), note(RESERVED_WORKSPACE), note(ONE_BLK_SIZE),
                   note(ONE_REPEAT_BYTE_SIZE);
    }
}
