// Each case has a fault if `is_wrong`, and is its twin if not. "// <- name" marks the line of its finding.
// clang-format off
namespace {

constexpr int kThreads = 96;

struct Tensors {
    const int* x;
    int* y;
    int* workspace;
    int size;
    bool is_wrong;
};

__simt_vf__ void reads_past(Tensors t) {
    for (int at = threadIdx.x; at < t.size; at += blockDim.x) t.y[at] = t.x[at + 1000 * t.is_wrong];  // <- reads_past
}

__simt_vf__ void writes_past(Tensors t) {
    for (int at = threadIdx.x; at < t.size + 1000 * t.is_wrong; at += blockDim.x) t.y[at] = 1;  // <- writes_past
}

__simt_vf__ void leaves_tail(Tensors t) {
    for (int at = threadIdx.x; at < t.size - t.is_wrong; at += blockDim.x) t.y[at] = 1;  // <- leaves_tail
}

__simt_vf__ void threads_write_one_place(Tensors t) {
    t.y[threadIdx.x] = 1;
    t.workspace[0] = t.is_wrong ? threadIdx.x : 7;  // <- threads_write_one_place
}

__simt_vf__ void cores_write_one_place(Tensors t) {
    t.y[threadIdx.x] = t.is_wrong ? blockIdx.x : 7;  // <- cores_write_one_place
}

__simt_vf__ void cores_share_workspace(Tensors t) {
    if (blockIdx.x == 0) t.y[threadIdx.x] = 1;
    if (threadIdx.x == 0) t.workspace[0] = t.is_wrong ? blockIdx.x : 7;  // <- cores_share_workspace
}

__simt_vf__ void core_reads_another(Tensors t) {
    if (blockIdx.x == 1) t.workspace[threadIdx.x] = 3;
    if (blockIdx.x == (t.is_wrong ? 0 : 1)) t.y[threadIdx.x] = t.workspace[threadIdx.x];  // <- core_reads_another
}

__simt_vf__ void sums_without_atomic(Tensors t) {
    t.y[threadIdx.x] = 0;
    asc_syncthreads();
    if (t.is_wrong) t.y[0] += t.x[threadIdx.x];  // <- sums_without_atomic
    if (!t.is_wrong) asc_atomic_add(t.y, t.x[threadIdx.x]);
}

__simt_vf__ void reads_before_barrier(Tensors t) {
    __ubuf__ int shared[kThreads];
    shared[threadIdx.x] = t.x[threadIdx.x];
    if (t.is_wrong) asc_threadfence();
    if (!t.is_wrong) asc_syncthreads();
    t.y[threadIdx.x] = shared[kThreads - 1 - threadIdx.x];  // <- reads_before_barrier
}

__simt_vf__ void adds_before_zeroing(Tensors t) {
    t.y[threadIdx.x] = 0;  // <- adds_before_zeroing
    if (!t.is_wrong) asc_syncthreads();
    asc_atomic_add(t.y + threadIdx.x / 2, 1);
}

__simt_vf__ void returns_before_barrier(Tensors t) {
    t.y[threadIdx.x] = 1;
    if (t.is_wrong && threadIdx.x == 40) return;
    asc_syncthreads();  // <- returns_before_barrier
}

__simt_vf__ void overruns_static(Tensors t) {
    __ubuf__ int first[kThreads];
    __ubuf__ int second[kThreads];
    first[threadIdx.x] = 1;
    second[threadIdx.x + t.is_wrong] = 2;  // <- overruns_static
    t.y[threadIdx.x] = first[threadIdx.x];
}

__simt_vf__ void overruns_within_block(Tensors t) {
    volatile __ubuf__ int few[10], more[kThreads];
    more[threadIdx.x] = 1;
    if (threadIdx.x < 10 + t.is_wrong) few[threadIdx.x] = 2;  // <- overruns_within_block
    asc_syncthreads();
    t.y[threadIdx.x] = more[kThreads - 1 - threadIdx.x];
}

__simt_vf__ void overruns_by_a_row(Tensors t) {
    __ubuf__ int first[3][32];
    __ubuf__ __align__(32) int second[3][32];
    first[threadIdx.x / 32][threadIdx.x % 32] = 1;
    if (threadIdx.x < 3) second[threadIdx.x + t.is_wrong][20] = 2;  // <- overruns_by_a_row
    t.y[threadIdx.x] = 1;
}

__simt_vf__ void overruns_buffer(Tensors t, int* buffer) {
    buffer[threadIdx.x + t.is_wrong] = 2;  // <- overruns_buffer
    t.y[threadIdx.x] = 1;
}

// Clang copies a struct as bytes.
#ifdef __clang__
using Wide = int64_t;
#else
using Wide = int4;
#endif

__simt_vf__ void loads_unaligned(Tensors t) {
    const Wide wide = *reinterpret_cast<const Wide*>(t.x + (t.is_wrong ? 1 : 4));  // <- loads_unaligned
    t.y[threadIdx.x] = reinterpret_cast<const int*>(&wide)[threadIdx.x % (sizeof(Wide) / 4)];
}

__simt_vf__ void loops_for_ever(Tensors t) {
    for (volatile int at = threadIdx.x; at < t.size; at = at + (t.is_wrong ? 0 : kThreads)) t.y[at] = 1;  // <- loops_for_ever
}

__simt_vf__ void waits_for_flag(Tensors t) {
    __ubuf__ int flag;
    if (threadIdx.x == 0) flag = 0;
    asc_syncthreads();
    if (threadIdx.x == 50 && !t.is_wrong) asc_atomic_exch(&flag, 1);
    if (threadIdx.x % 45 == 0) while (asc_atomic_cas(&flag, 1, 1) == 0) {}  // <- waits_for_flag
    t.y[threadIdx.x] = 1;
}

__simt_vf__ LAUNCH_BOUND(kThreads) void bounded(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

__simt_vf__ void unbounded(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

__simt_vf__ __launch_bounds__(4096) void generous(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

#define THREADED __simt_vf__ __aicore__
THREADED LAUNCH_BOUND(kThreads) void bounded_behind_macro(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

LAUNCH_BOUND(1500)
__simt_vf__ void bounded_on_line_before(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

template <int kMost>
struct Member {
    __simt_vf__ LAUNCH_BOUND(kMost) static void bounded_in_class(Tensors t);
};
template <int kMost>
__simt_vf__ void Member<kMost>::bounded_in_class(Tensors t) {
    if (threadIdx.x < kThreads) t.y[threadIdx.x] = 1;
}

__simt_vf__ void fills(int* buffer) {
    buffer[threadIdx.x] = 1;  // <- passes_declared_size
}

template <typename Index>
__simt_vf__ void strides(const uint8_t* x, int* y, int64_t size) {
    int sum = 0;
    for (Index at = threadIdx.x; at < size; at += 1 << 28) sum += x[at];  // <- wraps
    y[threadIdx.x] = sum;
}

__simt_vf__ void writes_bytes_of_one_line(Tensors t) {
    if (threadIdx.x % gridDim.x == blockIdx.x) t.y[threadIdx.x] = 1;
}

__simt_vf__ void ends_with_other_value(Tensors t) {
    volatile int* place = t.workspace;
    t.y[threadIdx.x] = 1;
    for (int step = threadIdx.x % 2; step < 2; ++step) *place = step + (t.is_wrong && threadIdx.x == 8);  // <- ends_with_other_value
}

__simt_vf__ void shares_scratch(Tensors t) {
    volatile int* place = t.workspace + (t.is_wrong ? 0 : threadIdx.x);
    *place = threadIdx.x; t.y[threadIdx.x] = *place; *place = 0;  // <- shares_scratch
}

__simt_vf__ void reads_setting(Tensors t, const int* buffer) {
    t.y[threadIdx.x] = buffer[0];  // <- starts_before_scalar_write
}

__simt_vf__ void races_beside_ticket(Tensors t) {
    __ubuf__ int is_last;
    asc_threadfence();
    if (threadIdx.x == 0) is_last = asc_atomic_add(t.workspace, 1) == 0;
    if (!t.is_wrong) asc_syncthreads();
    t.y[threadIdx.x] = is_last;  // <- races_beside_ticket
}

__simt_vf__ void cores_race_before_exchange(Tensors t) {
    if (blockIdx.x == 0) t.y[threadIdx.x] = 1;
    if (threadIdx.x == 0) t.workspace[64] = t.is_wrong ? blockIdx.x : 7;  // <- cores_race_before_exchange
    asc_atomic_cas(t.workspace, 0, 1);
}

// The last thread to take a ticket adds up what all threads of all cores left.
__simt_vf__ void hands_over(Tensors t, uint32_t* ticket) {
    const int all = gridDim.x * blockDim.x;
    if (t.is_wrong) asc_threadfence();
    t.workspace[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + 1;
    if (!t.is_wrong) asc_threadfence();
    if (asc_atomic_add(ticket, 1U) != all - 1) return;
    int sum = 0;
    for (int at = 0; at < all; ++at) sum += t.workspace[at];  // <- hands_over
    for (int at = 0; at < kThreads; ++at) t.y[at] = sum;
}

__simt_vf__ void passes_value_by_flag(Tensors t, volatile int* flag) {
    if (threadIdx.x == 3) {
        t.workspace[0] = 5;
        asc_threadfence();
        asc_atomic_add(const_cast<int*>(flag), 1);
    }
    if (threadIdx.x == 70) while (*flag == 0) {}
    t.y[threadIdx.x] = threadIdx.x == 70 ? t.workspace[0] : 5;
}

// To read its own part back, a core caches those of the others too.
__simt_vf__ void leaves_part(Tensors t) {
    if (threadIdx.x == 0) t.workspace[blockIdx.x] = 10 + blockIdx.x;
    asc_syncthreads();
    if (threadIdx.x == 1) t.workspace[512 + blockIdx.x] = t.workspace[blockIdx.x];
}

enum Read { kPlain, kPastCache, kVolatile, kAfterLine, kAfterAll, kAfterOtherLine, kBeforeExchange, kAfterStore };

__simt_vf__ void reads_part(Tensors t, int* part, int how) {
    if (how == kAfterLine || how == kAfterOtherLine) asc_dcci_single(part + (how == kAfterLine ? 8 : 32));
    if (how == kAfterAll) asc_dcci_entire(part);
    if (how == kAfterStore && threadIdx.x == 0) part[8] = 1;
    asc_syncthreads();
    if (how == kPastCache) return void(t.y[threadIdx.x] = asc_ldcg(part));
    if (how == kVolatile) return void(t.y[threadIdx.x] = *static_cast<volatile int*>(part));
    const int value = *part;  // <- reads_part
    t.y[threadIdx.x] = how == kBeforeExchange ? asc_atomic_cas(part, value, value) : value;
}

void reads_part_of_other_core(Tensors t, int how, int reader) {
    asc_vf_call<leaves_part>(dim3(2), t);
    SyncAll();
    if (GetBlockIdx() == reader) asc_vf_call<reads_part>(dim3(kThreads), t, t.workspace + 1 - reader, how);
}

void reads_what_copy_stored(Tensors t, const LocalTensor<int>& buffer) {
    GlobalTensor<int> workspace;
    workspace.SetGlobalBuffer(t.workspace);
    for (int value = 1; value <= 2; ++value) {
        Duplicate(buffer, value, 8);
        PipeBarrier<PIPE_ALL>();
        DataCopy(workspace, buffer, 8);
        PipeBarrier<PIPE_ALL>();
        asc_vf_call<reads_part>(dim3(kThreads), t, t.workspace, t.is_wrong ? kPlain : kAfterAll);
    }
}

// Each warp asks for its row of x, and the scalar code copies it. box[0] has the question, and box[1] the answer.
__simt_vf__ void asks_for_rows(int* y, volatile int* box, const int* row) {
    for (int asked = 1; asked <= kThreads / 32; ++asked) {
        if (threadIdx.x == 0) box[0] = asked;
        if (threadIdx.x / 32 + 1 == asked) {
            while (box[1] != asked) {}  // <- waits_for_scalar_code
            y[threadIdx.x] = row[31 - threadIdx.x % 32];
        }
        asc_syncthreads();
    }
}

__attribute__((noinline)) void starts_asking(int* y, int* box, int* row) { asc_vf_call<asks_for_rows>(dim3(kThreads), y, box, row); }

void serves_threads(Tensors t, bool adds_vector_work) {
    __ubuf__ int box[2];
    __ubuf__ int row[32];
    box[0] = box[1] = 0;
    asc_sync_pipe(PIPE_ALL);
    starts_asking(t.y, box, row);
    if (adds_vector_work) asc_vf_call<bounded>(dim3(kThreads), t);
    for (int served = 1; served <= kThreads / 32 - t.is_wrong; ++served) {
        while (static_cast<volatile int*>(box)[0] != served) {}
        asc_copy_gm2ub_align(row, t.x + 32 * (served - 1), sizeof(row));
        asc_sync_notify(PIPE_MTE2, PIPE_S, EVENT_ID0);
        asc_sync_wait(PIPE_MTE2, PIPE_S, EVENT_ID0);
        static_cast<volatile int*>(box)[1] = served;
    }
}

__simt_vf__ void divides_by_setting(Tensors t, const int* setting) { t.y[threadIdx.x + kThreads / *setting - 1] = 1; }

void leaves_setting(Tensors t, const LocalTensor<int>& buffer, int how) {
    GlobalTensor<int> x;
    x.SetGlobalBuffer(const_cast<int*>(t.x));
    buffer.SetValue(0, how == 1 ? x.GetValue(0) : kThreads);
    PipeBarrier<PIPE_ALL>();
    if (how == 2) DataCopy(buffer, x, 8);
    PipeBarrier<PIPE_ALL>();
    asc_vf_call<divides_by_setting>(dim3(kThreads), t, reinterpret_cast<__ubuf__ int*>(buffer.GetPhyAddr()));
}

__ubuf__ int global_row[kThreads];
extern __ubuf__ int global_rest[];
__simt_callee__ int mirrored(const int* global_row) { return global_row[kThreads - 1 - threadIdx.x]; }

__simt_vf__ void overruns_global(Tensors t) {
    global_row[threadIdx.x + t.is_wrong] = t.x[threadIdx.x];  // <- overruns_global
    asc_syncthreads();
    t.y[threadIdx.x] = mirrored(global_row);
}

__simt_vf__ void races_in_global(Tensors t) {
    global_rest[threadIdx.x] = t.x[threadIdx.x];
    if (!t.is_wrong) asc_syncthreads();
    t.y[threadIdx.x] = global_rest[kThreads - 1 - threadIdx.x];  // <- races_in_global
}

__simt_vf__ void casts(const float* x, int64_t* y, bool is_implicit) {
    const float value = x[threadIdx.x];
    int64_t* row = y + 7 * threadIdx.x;
    row[0] = static_cast<int32_t>(value);
    row[1] = (uint32_t)value;
    row[2] = (int64_t)(value);
    row[3] = static_cast<uint64_t>(value) >> 1;
    __ubuf__ half halves[kThreads];
    static_cast<volatile half*>(halves)[threadIdx.x] = static_cast<half>(value);
    half loaded;
    loaded = static_cast<volatile half*>(halves)[threadIdx.x];
    row[4] = static_cast<int>(loaded) + (static_cast<volatile half*>(halves)[threadIdx.x] < loaded);
    row[5] = static_cast<int32_t>(row[2]);
    row[6] = is_implicit ? value : 0;
}

__simt_vf__ void reverses(const int* from, int* to) { to[threadIdx.x] = from[kThreads - 1 - threadIdx.x]; }

// Of 64 elements: 3 x - 1 where 20 < x and x != 30, or else max(x / 2, 9).
__simd_vf__ void chooses(int* to, int* from) {
    uint32_t count = 64;
    vector_bool all = asc_update_mask_b32(count), above, other;
    vector_int32_t x, a, b, constant;
    asc_loadalign(x, from);
    asc_mul_scalar(a, x, 3, all);
    asc_add_scalar(a, a, -1, all);
    asc_duplicate_scalar(constant, 2);
    asc_div(b, x, constant, all);
    asc_duplicate_scalar(constant, 9);
    asc_max(b, b, constant, all);
    asc_duplicate_scalar(constant, 20);
    asc_lt(above, constant, x, all);
    asc_ne_scalar(other, x, 30, all);
    asc_and(above, above, other, all);
    asc_select(a, a, b, above);
    asc_storealign(to, a, all);
}

void chooses_in_registers(Tensors t) {
    __ubuf__ int row[kThreads];
    asc_copy_gm2ub_align(row, t.x, sizeof(row));
    asc_sync_pipe(PIPE_ALL);
    chooses(row, row);
    asc_sync_pipe(PIPE_ALL);
    asc_copy_ub2gm_align(t.y, row, sizeof(row));
}

void reverses_rows(Tensors t) {
    __ubuf__ int loaded[kThreads];
    __ubuf__ int reversed[kThreads];
    asc_copy_gm2ub_align(loaded, t.x, 3, 128, 0, 0, false, 0, 128, t.is_wrong ? 160 : 128);  // <- copies_past_static
    asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
    asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
    asc_lock(PIPE_V, 0);
    asc_vf_call<reverses>(dim3(kThreads), loaded, reversed);
    asc_unlock(PIPE_V, 0);
    asc_lock(PIPE_MTE3, 0);
    asc_copy_ub2gm_align(t.y, reversed, sizeof(reversed));
    asc_unlock(PIPE_MTE3, 0);
}

void kernel(uint8_t** tensors, const int64_t* numbers) {
    const Tensors t = {reinterpret_cast<int*>(tensors[0]), reinterpret_cast<int*>(tensors[1]),
                       reinterpret_cast<int*>(tensors[2]), kThreads, numbers[1] != 0};
    const int more = t.is_wrong ? 1 : 0;
    TPipe pipe;
    TBuf<> first, second;
    pipe.InitBuffer(first, kThreads * sizeof(int));
    pipe.InitBuffer(second, kThreads * sizeof(int));
    const auto pointer_to = [](TBuf<>& buffer) { return reinterpret_cast<__ubuf__ int*>(buffer.Get<int>().GetPhyAddr()); };
    GlobalTensor<int> y;
    y.SetGlobalBuffer(t.y);
    switch (numbers[0]) {
        case 0: return asc_vf_call<reads_past>(dim3(32), t);
        case 1: return Simt::VF_CALL<writes_past>(Simt::Dim3(32), t);
        case 2: return asc_vf_call<leaves_tail>(dim3(32), t);
        case 3: return asc_vf_call<threads_write_one_place>(dim3(kThreads), t);
        case 4: return asc_vf_call<cores_write_one_place>(dim3(kThreads), t);
        case 5: return asc_vf_call<cores_share_workspace>(dim3(kThreads), t);
        case 6: return asc_vf_call<core_reads_another>(dim3(kThreads), t);
        case 7: return asc_vf_call<sums_without_atomic>(dim3(kThreads), t);
        case 8: return asc_vf_call<reads_before_barrier>(dim3(kThreads), t);
        case 9: return asc_vf_call<adds_before_zeroing>(dim3(kThreads), t);
        case 10: return asc_vf_call<returns_before_barrier>(dim3(kThreads), t);
        case 11: return asc_vf_call<overruns_static>(dim3(kThreads), t);
        case 12: return asc_vf_call<overruns_buffer>(dim3(kThreads), t, pointer_to(first));
        case 13: return asc_vf_call<loads_unaligned>(dim3(kThreads), t);
        case 14: return asc_vf_call<loops_for_ever>(dim3(kThreads), t);
        case 15: return asc_vf_call<waits_for_flag>(dim3(kThreads), t);
        case 16: return asc_vf_call<bounded>(dim3(kThreads + more), t);  // <- passes_bound
        case 17: return asc_vf_call<unbounded>(dim3(1024 + more), t);    // <- passes_default_bound
        case 18: return asc_vf_call<generous>(dim3(2048 + more), t);     // <- passes_most_threads
        case 19:
            asc_vf_call<fills>(dim3(kThreads), pointer_to(t.is_wrong ? second : first));
            return asc_vf_call<bounded>(dim3(kThreads), t);
        case 20:
            asc_vf_call<fills>(dim3(kThreads), pointer_to(first));
            if (!t.is_wrong) PipeBarrier<PIPE_ALL>();
            return DataCopy(y, first.Get<int>(), kThreads);  // <- copies_before_threads_end
        case 21:
            if (t.is_wrong) return asc_vf_call<strides<uint32_t>>(dim3(kThreads), tensors[0], t.y, numbers[2]);
            return asc_vf_call<strides<int64_t>>(dim3(kThreads), tensors[0], t.y, numbers[2]);
        case 22: return asc_vf_call<strides<int32_t>>(dim3(kThreads), tensors[0], t.y, numbers[2]);
        case 23: return asc_vf_call<writes_bytes_of_one_line>(dim3(kThreads), t);
        case 24: return reverses_rows(t);
        case 25: return asc_vf_call<ends_with_other_value>(dim3(kThreads), t);
        case 26: return asc_vf_call<shares_scratch>(dim3(kThreads), t);
        case 27:
            first.Get<int>().SetValue(0, 4);
            if (!t.is_wrong) DataSyncBarrier<MemDsbT::UB>();
            return asc_vf_call<reads_setting>(dim3(kThreads), t, pointer_to(first));
        case 28: return asc_vf_call<overruns_within_block>(dim3(kThreads), t);
        case 29: return asc_vf_call<overruns_by_a_row>(dim3(kThreads), t);
        case 30: return asc_vf_call<bounded_behind_macro>(dim3(kThreads + more), t);  // <- passes_bound_behind_macro
        case 31: return asc_vf_call<bounded_on_line_before>(dim3(1500 + more), t);  // <- passes_bound_on_line_before
        case 32: return asc_vf_call<Member<kThreads>::bounded_in_class>(dim3(kThreads + more), t);  // <- passes_bound_in_class
        case 33: return asc_vf_call<races_beside_ticket>(dim3(kThreads), t);
        case 34: return asc_vf_call<cores_race_before_exchange>(dim3(kThreads), t);
        case 35: return asc_vf_call<overruns_global>(dim3(kThreads), t);
        case 36: return asc_vf_call<races_in_global>(dim3(kThreads), t);
        case 37: return asc_vf_call<hands_over>(dim3(numbers[2]), Tensors{t.x, t.y, (int*)tensors[3], kThreads, t.is_wrong}, (uint32_t*)tensors[2]);
        case 38: return asc_vf_call<passes_value_by_flag>(dim3(kThreads), Tensors{t.x, t.y, (int*)tensors[3], kThreads, t.is_wrong}, (int*)tensors[2]);
        case 39: return asc_vf_call<casts>(dim3(numbers[2]), (const float*)t.x, (int64_t*)t.y, t.is_wrong);
        case 41:
            first.Get<int>().SetValue(0, 4);
            asc_sync_data_barrier(t.is_wrong ? mem_dsb_t::DSB_DDR : mem_dsb_t::DSB_UB);
            return asc_vf_call<reads_setting>(dim3(kThreads), t, pointer_to(first));
        case 42: return reads_part_of_other_core(t, numbers[1], numbers[2]);
        case 43: return reads_what_copy_stored(t, first.Get<int>());
        case 44: return serves_threads(t, false);
        case 45: return serves_threads(t, true);
        case 46: {
            TBuf<> large;
            pipe.InitBuffer(large, (120 << 10) - 2 * kThreads * sizeof(int) + 32 * more);
            asc_vf_call<fills>(dim3(kThreads), pointer_to(large) + large.Get<int>().GetSize() - kThreads);
            return asc_vf_call<bounded>(dim3(kThreads), t);
        }
        case 47: return leaves_setting(t, first.Get<int>(), numbers[1]);
        case 40: return chooses_in_registers(t);
        default: return asc_vf_call<bounded>(dim3(kThreads), t);  // <- leaves_no_cache
    }
}

}  // namespace
