#include "kernel/reg/barriers.h"

#include "kernel/checks/order/races.h"
#include "kernel/core/blocks.h"
#include "kernel/core/findings.h"
#include "kernel/core/ub.h"
#include "kernel/reg/function.h"

namespace tilecalc::reg {
namespace {

using AscendC::Reg::MemType;

constexpr const char* kUnitNames[kUnits] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
constexpr int64_t kLongestSearch = 1024;

constexpr bool is_scalar(Unit unit) { return unit >= kScalarStore; }
constexpr uint16_t bit_of_pair(int earlier, int later) {
    return static_cast<uint16_t>(1U << (earlier * kUnits + later));
}

bool covers(MemType type, Unit unit) {
    return type < MemType::VEC_ALL ? static_cast<Unit>(type) == unit : is_scalar(unit) == (type == MemType::SCALAR_ALL);
}

// Touches are numbered through the whole run, so nothing needs to be cleared for the next function.
struct BlockUse {
    int64_t latest = -1;
    // Those that the function has touched.
    uint32_t bytes = 0;
};

struct BlockUses {
    BlockUse stored;
    BlockUse loaded;
};

std::vector<BlockUses> blocks;
int64_t earlier_touches = 0;

void report_unordered(const Touch& earlier, const Touch& later) {
    const Walk& first = walk_at(earlier.walk);
    const Walk& second = walk_at(later.walk);
    // Shipped operators count on a store not overtaking what came before it.
    const Severity severity = stores(later.unit) ? Severity::Warning : Severity::Error;
    Finding* finding = report(Code::MissingBarrier, second.site, severity, first.site.line());
    if (finding == nullptr) return;
    const auto verb = [](const Touch& touch) { return stores(touch.unit) ? " writes" : " reads"; };
    const int64_t stop = std::min(earlier.address + earlier.bytes, later.address + later.bytes);
    finding->message = text(order::call_at(second.name, second.site), verb(later), " bytes ",
                            range_text(std::max(earlier.address, later.address), stop),
                            " of the UB. Before it in this vector function, ", order::call_at(first.name, first.site),
                            verb(earlier), " them, and no barrier or register orders the two.");
    finding->help = text("Call LocalMemBar<MemType::", kUnitNames[earlier.unit], ", MemType::", kUnitNames[later.unit],
                         ">() between the two.");
    finding->related = first.site;
}

class BarrierCheck {
public:
    explicit BarrierCheck(const std::vector<Touch>& touches) : touches_(touches), first_(earlier_touches) {
        earlier_touches += static_cast<int64_t>(touches.size());
        blocks.resize(limits().physical_ub_bytes / kBlockBytes);
    }

    void run() {
        for (now_ = 0; now_ < static_cast<int64_t>(touches_.size()); ++now_) {
            const Touch& touch = touches_[now_];
            if (touch.unit == kUnits) {
                pass_barrier(touch.orders);
            } else if (touch.bytes > 0 && !touch.is_outline && is_in_ub(touch.address, touch.bytes)) {
                look_at(touch);
            }
        }
    }

private:
    void pass_barrier(uint16_t orders) {
        for (int earlier = 0; earlier < kUnits; ++earlier) {
            for (int later = 0; later < kUnits; ++later) {
                // A store most often depends on a load that has waited at the barrier.
                if ((orders & bit_of_pair(earlier, later)) != 0 || stores(static_cast<Unit>(later)))
                    open_from_[earlier][later] = now_;
            }
        }
    }

    void look_at(const Touch& touch) {
        const bool is_store = stores(touch.unit);
        if (touch.walk >= latest_nodes_.size()) latest_nodes_.resize(touch.walk + 1);
        latest_nodes_[touch.walk] = touch.node;
        has_scalars_ |= is_scalar(touch.unit);
        int64_t last_store = -1;
        int64_t last_load = -1;
        const int64_t stop = touch.address + touch.bytes;
        for (int64_t start = touch.address; start < stop; start = (start | (kBlockBytes - 1)) + 1) {
            const int64_t offset = start & (kBlockBytes - 1);
            const auto bytes =
                static_cast<uint32_t>(((uint64_t{1} << std::min(stop - start, kBlockBytes)) - 1) << offset);
            BlockUses& block = blocks[static_cast<uint64_t>(start) / kBlockBytes];
            if ((block.stored.bytes & bytes) != 0) last_store = std::max(last_store, block.stored.latest);
            if ((block.loaded.bytes & bytes) != 0) last_load = std::max(last_load, block.loaded.latest);
            BlockUse& use = is_store ? block.stored : block.loaded;
            use.bytes = (use.latest >= first_ ? use.bytes : 0) | bytes;
            use.latest = first_ + now_;
        }
        if (last_store >= first_) judge(touch, last_store - first_, kVectorStore, kScalarStore);
        if (is_store && last_load >= first_) judge(touch, last_load - first_, kVectorLoad, kScalarLoad);
    }

    // Against the latest touch of its bytes by one of two units, which is at `from` or before.
    void judge(const Touch& later, int64_t from, Unit vector, Unit scalar) {
        const int64_t open =
            std::min(open_from_[vector][later.unit], has_scalars_ ? open_from_[scalar][later.unit] : now_);
        for (int64_t at = from; at >= std::max(open, from - kLongestSearch); --at) {
            const Touch& earlier = touches_[at];
            if ((earlier.unit != vector && earlier.unit != scalar) || earlier.is_outline || earlier.bytes == 0 ||
                earlier.address >= later.address + later.bytes || later.address >= earlier.address + earlier.bytes)
                continue;
            if (at >= open_from_[earlier.unit][later.unit] && !are_tied(earlier, later))
                report_unordered(earlier, later);
            return;
        }
    }

    bool are_tied(const Touch& earlier, const Touch& later) const {
        // A scalar that is loaded may lead to any later store, unseen.
        if (earlier.unit == kScalarLoad || earlier.in_register == later.in_register) return true;
        if (!stores(later.unit)) return false;
        // A later round of the same load waits for its register.
        const uint64_t latest = latest_nodes_[earlier.walk];
        return flow.leads_to(earlier.node, later.node) || (!stores(earlier.unit) && flow.leads_to(latest, later.node));
    }

    const std::vector<Touch>& touches_;
    int64_t first_;
    int64_t now_ = 0;
    bool has_scalars_ = false;
    // By walk.
    std::vector<uint64_t> latest_nodes_;
    // By an earlier and a later unit: the first touch that no barrier has ordered.
    int64_t open_from_[kUnits][kUnits] = {};
};

}  // namespace

void check_barriers(const std::vector<Touch>& touches) { BarrierCheck(touches).run(); }

void barrier(MemType from, MemType to, Site site) noexcept {
    begin_call(site);
    uint16_t orders = 0;
    for (const Unit earlier : {kVectorStore, kVectorLoad, kScalarStore, kScalarLoad}) {
        for (const Unit later : {kVectorStore, kVectorLoad, kScalarStore, kScalarLoad})
            orders |= covers(from, earlier) && covers(to, later) ? bit_of_pair(earlier, later) : 0;
    }
    note_barrier(orders);
    end_unless_open();
}

}  // namespace tilecalc::reg
