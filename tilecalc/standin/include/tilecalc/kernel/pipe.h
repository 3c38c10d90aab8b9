// TPipe, and the queues, buffers and pools that it gives memory to.
#pragma once

#include "tilecalc/kernel/sync.h"
#include "tilecalc/kernel/tensor.h"

namespace AscendC {

class TPipe;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

}  // namespace AscendC

namespace tilecalc {

// A range of the UB from which buffers are cut in order: all of it for a TPipe, a part for a TBufPool.
struct Region {
    int64_t start = 0;
    int64_t bytes = 0;
    int64_t used_bytes = 0;
    int32_t buffers = 0;
    // Tells its queues from those of other regions.
    int32_t number = 0;
    // How many buffers a pool's type has room for. 0 for a TPipe.
    int32_t pool_buffers = 0;
};

struct QueueKind {
    AscendC::TPosition from;
    AscendC::TPosition to;
    int32_t depth;
};

struct QueueState {
    int32_t queued;
    int32_t free_buffers;
};

// The atomic mode, the mask and the loop mode.
void reset_modes();
void open_pipe(AscendC::TPipe* pipe, Region& region, Site site);
void close_pipe(AscendC::TPipe* pipe, Region& region, bool waits_for_all_pipes, Site site);
AscendC::TPipe* current_pipe();
void reset_region(Region& region, Site site);
Region make_pool(Region& parent, int64_t bytes, int32_t buffers, const Region* shared, Site site);
Local make_buffer(Region& region, AscendC::TPosition position, int64_t bytes, Site site);
Local pop_stack_buffer();
void report_misplaced_tensor(int64_t offset, int64_t bytes, int64_t buffer_bytes, Site site);

// A queue is a number, which is negative before InitBuffer.
int32_t make_queue(Region& region, const QueueKind& kind, int64_t count, int64_t bytes, Site site);
Local alloc_tensor(int32_t queue, Site site);
void enqueue(int32_t queue, int32_t buffer, AscendC::HardEvent event, Site site);
Local dequeue(int32_t queue, AscendC::HardEvent event, Site site);
void free_tensor(int32_t queue, int32_t buffer, Site site);
void free_all_events(int32_t queue, Site site);
QueueState queue_state(int32_t queue);

int fetch_event_id(AscendC::HardEvent event, Site site);
int alloc_event_id(AscendC::HardEvent event, Site site);
void release_event_id(AscendC::HardEvent event, int id, Site site);

// The event from the pipe that fills a queue's buffer to the pipe that uses it.
constexpr AscendC::HardEvent forward_event(AscendC::TPosition from, AscendC::TPosition to) {
    using Position = AscendC::TPosition;
    if (from == Position::GM || (from == Position::VECIN && to == Position::VECCALC)) return AscendC::HardEvent::MTE2_V;
    if (to == Position::GM || (from == Position::VECCALC && to == Position::VECOUT)) return AscendC::HardEvent::V_MTE3;
    return AscendC::HardEvent::MTE2_MTE3;
}

}  // namespace tilecalc

namespace AscendC {

// Its settings only tune the code that the vendor's compiler makes.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

template <TPosition from, TPosition to, int32_t depth, auto config = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(tilecalc::Site site = tilecalc::Site::here()) {
        static_assert(depth != 0, "a queue of depth 0 works in place: write AllocTensor(tensor)");
        return LocalTensor<T>(tilecalc::alloc_tensor(queue_, site));
    }

    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, tilecalc::Site site = tilecalc::Site::here()) {
        static_assert(depth == 0, "AllocTensor(tensor) needs a queue of depth 0: write tensor = AllocTensor<T>()");
        tensor = LocalTensor<T>(tilecalc::alloc_tensor(queue_, site));
    }

    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, tilecalc::Site site = tilecalc::Site::here()) {
        return EnQue<from, to, T>(tensor, site);
    }

    template <TPosition userFrom, TPosition userTo, typename T>
    bool EnQue(const LocalTensor<T>& tensor, tilecalc::Site site = tilecalc::Site::here()) {
        tilecalc::enqueue(queue_, tensor.operand().buffer, tilecalc::forward_event(userFrom, userTo), site);
        return true;
    }

    // With no type, a kernel only waits.
    template <typename T = uint8_t>
    LocalTensor<T> DeQue(tilecalc::Site site = tilecalc::Site::here()) {
        return DeQue<from, to, T>(site);
    }

    template <typename T>
    void DeQue(LocalTensor<T>& tensor, tilecalc::Site site = tilecalc::Site::here()) {
        static_assert(depth == 0, "DeQue(tensor) needs a queue of depth 0: write tensor = DeQue<T>()");
        tensor = LocalTensor<T>(tilecalc::dequeue(queue_, tilecalc::forward_event(from, to), site));
    }

    template <TPosition userFrom, TPosition userTo, typename T>
    LocalTensor<T> DeQue(tilecalc::Site site = tilecalc::Site::here()) {
        static_assert(depth != 0, "a queue of depth 0 works in place: write DeQue(tensor)");
        return LocalTensor<T>(tilecalc::dequeue(queue_, tilecalc::forward_event(userFrom, userTo), site));
    }

    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, tilecalc::Site site = tilecalc::Site::here()) {
        tilecalc::free_tensor(queue_, tensor.operand().buffer, site);
    }

    template <typename T>
    void FreeTensor(const LocalTensor<T>&) {
        static_assert(sizeof(T) == 0, "FreeTensor takes a variable that is not const, and no temporary");
    }

    void FreeAllEvent(tilecalc::Site site = tilecalc::Site::here()) {
        static_assert(depth != 0, "a queue of depth 0 has no FreeAllEvent");
        tilecalc::free_all_events(queue_, site);
    }

    int32_t GetTensorCountInQue() const { return state().queued; }
    bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
    bool VacantInQue() const { return GetTensorCountInQue() < depth; }
    bool HasIdleBuffer() const { return state().free_buffers > 0; }

    void take_memory(tilecalc::Region& region, int64_t count, int64_t bytes, tilecalc::Site site) {
        queue_ = tilecalc::make_queue(region, {from, to, depth}, count, bytes, site);
    }

private:
    tilecalc::QueueState state() const {
        static_assert(depth != 0, "a queue of depth 0 does not tell how full it is");
        return tilecalc::queue_state(queue_);
    }

    int32_t queue_ = -1;
};

template <TPosition position, int32_t depth, auto config = 0>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECOUT ? TPosition::GM : position, depth, config> {};

template <TPosition position = TPosition::LCM>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get() const {
        return LocalTensor<T>(whole_);
    }

    template <typename T>
    LocalTensor<T> Get(uint32_t size, tilecalc::Site site = tilecalc::Site::here()) const {
        return GetWithOffset<T>(size, 0, site);
    }

    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offsetBytes,
                                 tilecalc::Site site = tilecalc::Site::here()) const {
        const int64_t bytes = tilecalc::bytes_of<T>(size);
        if (offsetBytes + bytes > whole_.bytes || offsetBytes % ONE_BLK_SIZE != 0)
            tilecalc::report_misplaced_tensor(offsetBytes, bytes, whole_.bytes, site);
        LocalTensor<T> tensor = Get<uint8_t>()[offsetBytes].template ReinterpretCast<T>();
        tensor.SetSize(size);
        return tensor;
    }

    // A TBuf takes a queue's calls, but they order nothing, as on the device.
    template <typename T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&) const {}
    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}

    void take_memory(tilecalc::Region& region, int64_t bytes, tilecalc::Site site) {
        whole_ = tilecalc::make_buffer(region, position, bytes, site);
    }

private:
    tilecalc::Local whole_ = {0, 0, tilecalc::Local::kNeverSet, 1, tilecalc::DType::UInt8};
};

}  // namespace AscendC

namespace tilecalc {

// What TPipe and TBufPool share.
class RegionOwner {
public:
    template <typename Queue>
    bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes, Site site = Site::here()) {
        queue.take_memory(region_, count, bytes, site);
        return true;
    }

    template <AscendC::TPosition position>
    bool InitBuffer(AscendC::TBuf<position>& buffer, uint32_t bytes, Site site = Site::here()) {
        buffer.take_memory(region_, bytes, site);
        return true;
    }

    // The vendor's headers refuse the queue's form for a TBuf too. The condition is false once the form is used.
    template <AscendC::TPosition position>
    bool InitBuffer(AscendC::TBuf<position>& buffer, uint8_t /*count*/, uint32_t /*bytes*/) {
        static_assert(sizeof(buffer) == 0, "a TBuf is one buffer: write InitBuffer(buffer, bytes), with no count");
        return false;
    }

    template <typename Pool>
    bool InitBufPool(Pool& pool, uint32_t bytes, Site site = Site::here()) {
        pool.region_ = make_pool(region_, bytes, Pool::kBuffers, nullptr, site);
        return true;
    }

    template <typename Pool, typename Shared>
    bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared, Site site = Site::here()) {
        pool.region_ = make_pool(region_, bytes, Pool::kBuffers, &shared.region_, site);
        return true;
    }

    void Reset(Site site = Site::here()) { reset_region(region_, site); }

protected:
    Region region_;
};

}  // namespace tilecalc

namespace AscendC {

template <TPosition position, uint32_t bufferCount = 4>
class TBufPool : public tilecalc::RegionOwner {
public:
    static constexpr int32_t kBuffers = bufferCount;
};

inline void InitSocState() { tilecalc::reset_modes(); }

class TPipe : public tilecalc::RegionOwner {
public:
    TPipe(tilecalc::Site site = tilecalc::Site::here()) {
        InitSocState();
        Init(site);
    }
    ~TPipe() { Destroy(tilecalc::calling_site()); }

    void Init(tilecalc::Site site = tilecalc::Site::here()) { tilecalc::open_pipe(this, region_, site); }
    void Destroy(tilecalc::Site site = tilecalc::Site::here()) { tilecalc::close_pipe(this, region_, true, site); }
    void DestroyWithoutPipeAll(tilecalc::Site site = tilecalc::Site::here()) {
        tilecalc::close_pipe(this, region_, false, site);
    }

    TEventID FetchEventID(HardEvent event, tilecalc::Site site = tilecalc::Site::here()) const {
        return static_cast<TEventID>(tilecalc::fetch_event_id(event, site));
    }

    template <HardEvent event>
    TEventID FetchEventID(tilecalc::Site site = tilecalc::Site::here()) const {
        return FetchEventID(event, site);
    }

    template <HardEvent event>
    TEventID AllocEventID(tilecalc::Site site = tilecalc::Site::here()) const {
        return static_cast<TEventID>(tilecalc::alloc_event_id(event, site));
    }

    template <HardEvent event>
    void ReleaseEventID(TEventID id, tilecalc::Site site = tilecalc::Site::here()) const {
        tilecalc::release_event_id(event, id, site);
    }
};

template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor = LocalTensor<T>(tilecalc::pop_stack_buffer());
    return true;
}

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return address_; }

    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t size, tilecalc::Site site = tilecalc::Site::here()) {
        const LocalTensor<T> tensor(position, address_, size, site);
        address_ += tensor.GetLength();
        return tensor;
    }

    template <TPosition position, typename T, uint32_t size>
    LocalTensor<T> Alloc(tilecalc::Site site = tilecalc::Site::here()) {
        return Alloc<position, T>(size, site);
    }

    template <typename T>
    LocalTensor<T> Alloc(uint32_t size, tilecalc::Site site = tilecalc::Site::here()) {
        return Alloc < hardware == Hardware::UB ? TPosition::VECCALC : TPosition::A1, T > (size, site);
    }

    template <typename T, uint32_t size>
    LocalTensor<T> Alloc(tilecalc::Site site = tilecalc::Site::here()) {
        return Alloc<T>(size, site);
    }

private:
    uint32_t address_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return tilecalc::current_pipe(); }

namespace AscendC {
using ::GetTPipePtr;
}
