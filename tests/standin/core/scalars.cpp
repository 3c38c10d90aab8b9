// numbers[0] is the case. A comment names each line that a test expects in a finding.
#include <unistd.h>

#include <cstdlib>

int descend(int depth) {
    volatile int frame[64] = {depth};
    return descend(frame[0] + 1) + frame[1];
}

__attribute__((noinline)) void store_unset(GlobalTensor<int32_t>& out) {
    struct {
        volatile int32_t words[8][12];
        int64_t near_the_top[8];
    } unset;
    for (int at = 0; at < 8; ++at) out.SetValue(at, unset.words[at][4]);
}

void kernel(uint8_t** tensors, const int64_t* n) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    LocalTensor<int32_t> ub = buffer.Get<int32_t>();
    auto* source = reinterpret_cast<int32_t*>(tensors[0]);
    auto* target = reinterpret_cast<int32_t*>(tensors[1]);
    GlobalTensor<int32_t> in, out;
    in.SetGlobalBuffer(source);
    out.SetGlobalBuffer(target);
    switch (n[0]) {
        case 0:
            for (int at = 0; at < n[1]; ++at) ub.SetValue(at, in.GetValue(at) + 1);
            for (int at = 0; at < n[1]; ++at) out.SetValue(at, ub.GetValue(at));
            return;
        case 1:
            for (int at = 0; at < n[1]; ++at) ub(at) = source[at] + 1;
            for (int at = 0; at < n[1]; ++at) target[at + n[2]] = ub(at);  // raw store
            return;
        case 2:
            *reinterpret_cast<volatile int*>(n[1]) = 1;  // wild
            return;
        case 3:
            return out.SetValue(0, n[2] / n[1]);  // division
        case 4:
            return out.SetValue(0, descend(0));
        case 5:
            ASSERT(n[1] == 0 && "no");  // assertion
            return;
        case 6:
            std::exit(0);
        case 7:
            for (volatile uint8_t at = 0; at < n[1];) at = at + 1;  // silent loop
            return;
        case 8:
            for (uint16_t at = 0; at < n[1]; ++at) ub.SetValue(0, at);  // loop of calls
            return;
        case 18:
            for (volatile uint16_t at = 0; at < n[1];) at = at + 1;  // loop without calls
            return;
        case 9:
            for (volatile int64_t at = 0; at < n[1];) at = at + 1;
            return;
        case 10:
            for (ub.SetValue(0, 0); ub.GetValue(0) < n[1];) Adds(ub, ub, 1, 1);
            return;
        case 11:
            return out.SetValue(in.GetValue(0) > 0 && n[1] != 0 ? 1 : 0, 5);
        case 12:
            printf("%d %5.2f %s %x%% %f|", int64_t{-1} << 40, half(1.5), "text", 255U, 2);
            DataCopy(ub, in, 8), PipeBarrier<PIPE_ALL>();
            DumpTensor(ub.ReinterpretCast<DataCopyParams>(), 6, 1);
            return DumpTensor(ub, 7, 3);
        case 13: {
            const int64_t values[] = {GetBitCount<1>(0xF1),
                                      GetSFFValue<0>(7),
                                      CountLeadingZero(1),
                                      CountBitsCntSameAsSignBit(3),
                                      ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F),
                                      Cast<float, int32_t, RoundMode::CAST_RINT>(2.5F),
                                      ScalarCast<float, half, RoundMode::CAST_ODD>(1.0001F).bits,
                                      CeilDivision(7, 2) + max(1, 2U)};
            for (int at = 0; at < 8; ++at) out.SetValue(at, values[at]);
            return;
        }
        case 14:
            for (int at = 0; at < n[1]; ++at) {
                const float value = reinterpret_cast<float*>(source)[at];
                target[3 * at] = half(value).bits, target[3 * at + 1] = bfloat16_t(value).bits;
                reinterpret_cast<float*>(target)[3 * at + 2] = half::from_bits(at);
            }
            return;
        case 15:
            return Trap();
        case 16:
            _exit(3);
        case 19:
            // Each core reads a place of the UB, and then leaves a value there.
            out.SetValue(16 * GetBlockIdx(), ub.GetValue(3));
            return ub.SetValue(3, 7);
        case 20:
            // Two cores store to one element, and the second fails before any other call.
            out.SetValue(0, 1);  // last store
            if (GetBlockIdx() == 1) *reinterpret_cast<volatile int64_t*>(n[1]) = 2;
            return;
        case 22: {
            TBuf<> large;
            pipe.InitBuffer(large, 65536);
            for (uint16_t at = 0; at < n[1]; ++at) Duplicate(large.Get<float>(), 1.0F, 16384);  // loop of long calls
            return;
        }
        case 21:
            return store_unset(out);
        case 17:
            return out.SetValue(0, ub.GetValue(3));
    }
}

// A half in second place must not be cut to a whole number.
static_assert(std::is_same_v<decltype(max(0, half())), decltype(max(half(), 0))>);
