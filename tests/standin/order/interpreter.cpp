// Runs the program in its numbers: their count, then eight numbers for each step. A step's line is its place, from 1.
enum Kind {
    kLoad,
    kStore,
    kAtomicStore,
    kVector,
    kGet,
    kSet,
    kGetGlobal,
    kSetGlobal,
    kSetFlag,
    kWaitFlag,
    kBarrier,
    kSyncAll,
    kCrossSet,
    kCrossWait,
    kCoreSet,
    kCoreWait,
    kWriteBack,
    kSoftSync
};

void kernel(uint8_t** tensors, const int64_t* numbers) {
    const LocalTensor<float> ub(TPosition::VECCALC, 0, 1024);
    const LocalTensor<int32_t> flags_copy(TPosition::VECCALC, 4096, 1024);
    GlobalTensor<int32_t> flags;
    flags.SetGlobalBuffer(reinterpret_cast<int32_t*>(tensors[0]));
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(reinterpret_cast<float*>(tensors[1]));
    for (int at = 0; at < numbers[0]; ++at) {
        const int64_t* step = numbers + 1 + 8 * at;
        if (step[0] != GetBlockIdx()) continue;
        const auto site = tilecalc::Site::here("/program", at + 1);
        const int64_t a = step[2], b = step[3], c = step[4];
        // Copies and vector calls count in blocks of 8 elements.
        const DataCopyParams bursts(step[5], c, step[6], step[7]);
        switch (step[1]) {
            case kLoad:
                DataCopy(ub[8 * a], gm[8 * b], bursts, {}, site);
                break;
            case kStore:
                DataCopy(gm[8 * a], ub[8 * b], bursts, {}, site);
                break;
            case kAtomicStore:
                SetAtomicAdd<float>();
                DataCopy(gm[8 * a], ub[8 * b], bursts, {}, site);
                SetAtomicNone();
                break;
            case kVector:
                Abs(ub[8 * a], ub[8 * b], 8 * c, site);
                break;
            case kGet:
                ub.GetValue(a, site);
                break;
            case kSet:
                ub.SetValue(a, 1, site);
                break;
            case kGetGlobal:
                gm.GetValue(a, site);
                break;
            case kSetGlobal:
                gm.SetValue(a, 1, site);
                break;
            case kSetFlag:
                set_flag(pipe_t(a), pipe_t(b), c, site);
                break;
            case kWaitFlag:
                wait_flag(pipe_t(a), pipe_t(b), c, site);
                break;
            case kBarrier:
                tilecalc::pipe_barrier(pipe_t(a), site);
                break;
            case kSyncAll:
                SyncAll(site);
                break;
            case kCrossSet:
                tilecalc::set_cross_core_flag(0, pipe_t(a), b, site);
                break;
            case kCrossWait:
                CrossCoreWaitFlag(a, site);
                break;
            case kCoreSet:
                IBSet(flags, flags_copy, a, b, site);
                break;
            case kCoreWait:
                IBWait(flags, flags_copy, a, b, site);
                break;
            case kWriteBack:
                DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(gm[a]);
                break;
            default:
                SyncAll(flags, flags_copy, a, site);
        }
    }
}
