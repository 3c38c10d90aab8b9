// Register-level code in pairs. The first number chooses the pair, and the second its faulty one.
using namespace Reg;

constexpr uint32_t kCount = 200;
constexpr uint32_t kLanes = 64;

struct Memory {
    GlobalTensor<float> in, out;
    LocalTensor<float> x, y;
    __ubuf__ float *from, *to, *spare;
    bool faulty;
};

__simd_vf__ inline void twice(__ubuf__ float* to, __ubuf__ float* from, uint32_t count, uint16_t rounds) {
    RegTensor<float> value;
    for (uint16_t i = 0; i < rounds; ++i) {
        const MaskReg mask = UpdateMask<float>(count);
        LoadAlign(value, from + i * kLanes);  // @load
        Add(value, value, value, CreateMask<float>());
        StoreAlign(to + i * kLanes, value, mask);  // @store
    }
}

// The last load reads past x in both.
void tail(Memory& m) { asc_vf_call<twice>(m.to, m.from, m.faulty ? 256 : kCount, 4); }

// The buffers have whole registers, so no single store crosses an end.
void rounds(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<float> zero;
        Duplicate(zero, 0);
        for (uint16_t i = 0; i < (m.faulty ? 5 : 4); ++i)
            StoreAlign(m.spare + i * kLanes, zero, CreateMask<float>());  // @round
    }
}

void misaligned(Memory& m) { twice(m.to, m.from + (m.faulty ? 1 : 0), kCount, 4); }

void misaligned_store(Memory& m) {
    twice(m.spare + (m.faulty ? 2 : 8), m.from, 8, 1);
    twice(m.to, m.from, kCount, 4);
}

// Each result is the value times 2 plus 0 times the sum.
void junk_in_sum(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<float> value, sum;
        uint32_t count = m.faulty ? kLanes : 8;
        const MaskReg all = CreateMask<float>();
        LoadAlign(value, m.from + 192);  // @summed
        Reduce(sum, value, UpdateMask<float>(count));
        LoadAlign(value, m.to);
        Axpy(value, sum, 0, all);
        StoreAlign(m.to, value, all);
    }
}

void register_never_set(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<float> value, sum;
        const MaskReg all = CreateMask<float>();
        if (!m.faulty) Duplicate(sum, 0);
        LoadAlign(value, m.to);
        Add(sum, sum, value, all);
        StoreAlign(m.to, sum, all);
    }
}

void unaligned(Memory& m, bool prepares, bool finishes) {
    __VEC_SCOPE__ {
        RegTensor<float> value;
        UnalignReg in, out;
        for (uint16_t row = 0; row < 2; ++row) {
            __ubuf__ float* from = m.from + 100 - row * 100;
            __ubuf__ float* to = m.to + 100 - row * 100;
            if (prepares) LoadUnAlignPre(in, from);
            for (uint16_t i = 0; i < 2; ++i) {
                LoadUnAlign(value, in, from, 50);  // @unprepared
                Muls(value, value, 2, CreateMask<float>());
                StoreUnAlign(to, value, out, 50);  // @unfinished
            }
            if (finishes) StoreUnAlignPost(to, out, 0);
        }
    }
}

void no_pre(Memory& m) { unaligned(m, !m.faulty, true); }
void no_post(Memory& m) { unaligned(m, true, !m.faulty); }

template <MemType from, MemType to>
void barrier_unless(bool faulty) {
    if (!faulty) LocalMemBar<from, to>();
}

void load_after_store(Memory& m) {
    __VEC_SCOPE__ {
        twice(m.spare, m.from, kCount, 4);
        barrier_unless<MemType::VEC_STORE, MemType::VEC_LOAD>(m.faulty);
        RegTensor<float> value;
        uint32_t count = kCount;
        for (uint16_t i = 0; i < 4; ++i) {
            LoadAlign(value, m.spare + i * kLanes);  // @reloaded
            StoreAlign(m.to + i * kLanes, value, UpdateMask<float>(count));
        }
    }
}

// Rows of 40 in place, from the last. A load covers the row that was just stored, and only the faulty one uses that.
void rows_in_place(Memory& m) {
    __VEC_SCOPE__ {
        RegTensor<float> value, result;
        uint32_t count = m.faulty ? 48 : 40;
        const MaskReg row = UpdateMask<float>(count);
        for (uint16_t i = 0; i < 4; ++i) {
            LoadAlign(value, m.from + 120 - i * 40);  // @row
            Muls(result, value, 1, CreateMask<float>());
            StoreAlign(m.from + 120 - i * 40, result, row);
        }
    }
    twice(m.to, m.from, kCount, 4);
}

void store_after_load(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<float> value, zero;
        const MaskReg all = CreateMask<float>();
        Duplicate(zero, 0);
        LoadAlign(value, m.from);
        StoreAlign(m.spare, value, all);
        barrier_unless<MemType::VEC_LOAD, MemType::VEC_STORE>(m.faulty);
        StoreAlign(m.from, zero, all);  // @overtaking
    }
}

void scalar_after_store(Memory& m) {
    __VEC_SCOPE__ {
        twice(m.to, m.from, kCount, 4);
        barrier_unless<MemType::VEC_STORE, MemType::SCALAR_LOAD>(m.faulty);
        m.spare[0] = m.to[3];  // @scalar
    }
}

// A copy fills the end of x while the function runs. Its third load covers those bytes in both.
void beside_copy(Memory& m) {
    DataCopy(m.x[160], m.in[160], 40);
    twice(m.to, m.from, m.faulty ? 168 : 160, 3);
    PipeBarrier<PIPE_ALL>();
    twice(m.to, m.from, kCount, 4);
}

void endless(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    const uint32_t end = m.faulty ? 70000 : 60000;
    auto* bytes = (__ubuf__ uint8_t*)LocalTensor<uint8_t>(TPosition::VECCALC, 4096, 70000).GetPhyAddr();
    __VEC_SCOPE__ {
        RegTensor<uint8_t> one;
        Duplicate(one, 1);
        const MaskReg all = CreateMask<uint8_t>();
        for (uint16_t i = 0; i < end; ++i)
            StoreAlign<uint8_t, StoreDist::DIST_FIRST_ELEMENT_B8>(bytes + i, one, all);  // @endless
    }
}

void below_zero(Memory& m) { twice(m.to, m.from, m.faulty ? UINT32_MAX : kCount, (m.faulty ? 0 : 5) - 1); }

void gathered(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<int32_t> index;
        RegTensor<float> value;
        const MaskReg all = CreateMask<float>();
        Arange(index, 0);
        Muls(index, index, m.faulty ? 5 : 4, all);
        LoadAlign(value, m.from);
        Scatter(m.spare, value, reinterpret_cast<RegTensor<uint32_t>&>(index), all);  // @scatter
    }
}

void wrong_dtype(Memory& m) {
    twice(m.to, m.from, kCount, 4);
    __VEC_SCOPE__ {
        RegTensor<bfloat16_t> value;
        if (m.faulty) Exp(value, value, CreateMask<half>());  // @dtype
    }
}

// Without values, the second call is known from the first, and does not run.
void repeated(Memory& m) {
    asc_vf_call<twice>(m.to, m.from, kCount, 4);
    PipeBarrier<PIPE_ALL>();
    DataCopy(m.x, m.in, kCount);
    if (!m.faulty) PipeBarrier<PIPE_ALL>();
    asc_vf_call<twice>(m.to, m.from, kCount, 4);
}

// Many equal tiles, and then a shorter one whose store is faulty.
void many_tiles(Memory& m) {
    for (int tile = 0; tile <= 3000; ++tile) {
        const bool is_last = tile == 3000;
        DataCopy(m.x, m.in, is_last ? 8 : kCount);
        PipeBarrier<PIPE_ALL>();
        __VEC_SCOPE__ {
            for (int round = 0; round < 20; ++round)
                twice(m.to + (is_last && m.faulty ? 1 : 0), m.from, is_last ? 8 : kCount, 4);
        }
        PipeBarrier<PIPE_ALL>();
    }
}

// Each scope starts from the variables as they were before the first. The faulty one counts on the opposite.
void own_copies(Memory& m) {
    __ubuf__ float *from = m.from, *to = m.to;
    uint32_t count = kLanes;
    for (uint32_t done = 0; done < kCount; done += count) {
        count = kCount - done < kLanes ? kCount - done : kLanes;
        __VEC_SCOPE__ {
            RegTensor<float> value;
            const MaskReg mask = UpdateMask<float>(count);
            LoadAlign<float, PostLiteral::POST_MODE_UPDATE>(value, from, kLanes);
            Add(value, value, value, mask);
            StoreAlign<float, PostLiteral::POST_MODE_UPDATE>(to, value, kLanes, mask);
        }
        if (!m.faulty) from += count, to += count;
    }
}

// Core 0 waits until core 1 has stored its results. A vector function looks at each copy of them.
void polls_by_copy(Memory& m) {
    if (GetBlockNum() == 1 || GetBlockIdx() == 1) return twice(m.to, m.from, kCount, 4);
    do {
        DataCopy(m.x, m.out, kCount);
        PipeBarrier<PIPE_ALL>();
        __VEC_SCOPE__ {
            RegTensor<float> value;
            LoadAlign(value, m.from);
            StoreAlign(m.to, value, CreateMask<float>());
        }
        PipeBarrier<PIPE_ALL>();
    } while (m.y.GetValue(1) != 2);
}

// One queue leads a tile through all three pipes.
void by_positions(Memory& m) {
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256 * sizeof(float));
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, m.in, kCount);
    queue.EnQue<TPosition::VECIN, TPosition::VECCALC>(tile);
    tile = queue.DeQue<TPosition::VECIN, TPosition::VECCALC, float>();
    Add(m.y, tile, tile, kCount);
    if (m.faulty) {
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
    } else {
        queue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(tile);
        tile = queue.DeQue<TPosition::VECCALC, TPosition::VECOUT, float>();
    }
    DataCopy(m.out, m.y, kCount);  // @unordered
    queue.FreeTensor(tile);
}

void (*const kPairs[])(Memory&) = {
    tail,        rounds,     misaligned,       misaligned_store, junk_in_sum,      register_never_set,
    no_pre,      no_post,    load_after_store, rows_in_place,    store_after_load, scalar_after_store,
    beside_copy, endless,    below_zero,       gathered,         wrong_dtype,      repeated,
    many_tiles,  own_copies, polls_by_copy,    by_positions};

void kernel(uint8_t** tensors, const int64_t* numbers) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queues[3];
    pipe.InitBuffer(queues[0], 1, 256 * sizeof(float));
    pipe.InitBuffer(queues[1], 1, kCount * sizeof(float));
    pipe.InitBuffer(queues[2], 1, kCount * sizeof(float));
    Memory m;
    m.faulty = numbers[1] != 0;
    m.in.SetGlobalBuffer((__gm__ float*)tensors[0]);
    m.out.SetGlobalBuffer((__gm__ float*)tensors[1]);
    LocalTensor<float> spare = queues[0].AllocTensor<float>();
    m.x = queues[1].AllocTensor<float>();
    m.y = queues[2].AllocTensor<float>();
    m.spare = (__ubuf__ float*)spare.GetPhyAddr();
    m.from = (__ubuf__ float*)m.x.GetPhyAddr();
    m.to = (__ubuf__ float*)m.y.GetPhyAddr();
    DataCopy(m.x, m.in, kCount);
    PipeBarrier<PIPE_ALL>();
    kPairs[numbers[0]](m);
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == GetBlockNum() - 1) DataCopy(m.out, m.y, kCount);
    queues[0].FreeTensor(spare);
    queues[1].FreeTensor(m.x);
    queues[2].FreeTensor(m.y);
}
