#include "kernel/reg/flow.h"

namespace tilecalc::reg {
namespace {

void widen(Part& part, Part more) {
    if (more.empty()) return;
    part = part.empty() ? more : Part(std::min(part.start, more.start), std::max(part.stop, more.stop));
}

Part source_of(Part need, Route route) {
    if (route.scale == Route::kAnywhere) return kWhole;
    int start = need.start;
    int stop = need.stop;
    if (route.scale > 0) {
        start <<= route.scale;
        stop <<= route.scale;
    } else if (route.scale < 0) {
        start >>= -route.scale;
        stop = ((stop - 1) >> -route.scale) + 1;
    }
    return {(start & -route.grain) + route.offset, ((stop + route.grain - 1) & -route.grain) + route.offset};
}

}  // namespace

Flow flow;

void Flow::find_needs() {
    const uint32_t nodes = index_of(next_);
    needs_.assign(nodes, {});
    first_edges_.assign(nodes, UINT32_MAX);
    visits_.resize(std::max<size_t>(visits_.size(), nodes));
    for (const Stored& each : stored_) widen(needs_[each.node], each.part);
    for (auto at = static_cast<uint32_t>(edges_.size()); at-- > 0;) {
        const Edge& edge = edges_[at];
        first_edges_[edge.to] = at;
        if (const Part need = needs_[edge.to]; !need.empty())
            widen(needs_[edge.from], source_of(need, edge.route) & edge.limit);
    }
}

bool Flow::leads_to(uint64_t from, uint64_t to) {
    constexpr int kMostVisits = 2048;
    if (!has(from) || to < from) return false;
    const uint32_t wanted = index_of(from);
    ++searches_;
    waiting_.assign(1, index_of(to));
    for (int visited = 0; !waiting_.empty(); ++visited) {
        const uint32_t node = waiting_.back();
        waiting_.pop_back();
        if (node == wanted || visited == kMostVisits) return true;
        for (size_t at = first_edges_[node]; at < edges_.size() && edges_[at].to == node; ++at) {
            const uint32_t source = edges_[at].from;
            if (source < wanted || visits_[source] == searches_) continue;
            visits_[source] = searches_;
            waiting_.push_back(source);
        }
    }
    return false;
}

void Flow::clear() {
    first_ = next_;
    edges_.clear();
    stored_.clear();
}

}  // namespace tilecalc::reg
