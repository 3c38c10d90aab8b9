// How lanes flow from loads to stores. A load reads a whole register, but only the bytes that reach a store count.
//
// Each value in a register is a node, with an edge to each of its sources. One pass backwards over the edges gives the
// part of every value that is needed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tilecalc/kernel/reg/registers.h"

namespace tilecalc::reg {

// Bytes of a register.
struct Part {
    int16_t start = 0;
    int16_t stop = 0;

    Part() = default;
    constexpr Part(int first, int end) : start(static_cast<int16_t>(first)), stop(static_cast<int16_t>(end)) {}

    bool empty() const { return start >= stop; }
    Part operator&(Part other) const { return {std::max(start, other.start), std::min(stop, other.stop)}; }
};

constexpr Part kWhole = {0, kRegisterBytes};

// Where in a source the bytes of a result come from: at `offset` + their own place * 2^`scale`.
struct Route {
    static constexpr int8_t kAnywhere = INT8_MAX;

    // A result depends on whole groups of so many bytes.
    uint8_t grain = 1;
    int8_t scale = 0;
    int16_t offset = 0;
};

constexpr int16_t kHalfRegister = kRegisterBytes / 2;
constexpr Route kFromAnywhere = {1, Route::kAnywhere};
constexpr Route in_place(int grain) { return {static_cast<uint8_t>(grain)}; }
// The source is squeezed into one half of the result.
constexpr Route packed(int grain, bool is_high) {
    return {static_cast<uint8_t>(grain), 1, static_cast<int16_t>(is_high ? -kRegisterBytes : 0)};
}
// One half of the source is spread over the result.
constexpr Route spread(int grain, bool is_high) {
    return {static_cast<uint8_t>(grain), -1, is_high ? kHalfRegister : int16_t{0}};
}

class Flow {
public:
    // Nodes from before the last `clear` are as good as none.
    bool has(uint64_t node) const { return node >= first_; }
    uint64_t add_node() { return is_off ? 0 : next_++; }
    // Edges come in the order of their `to`. Only `limit` of the source is used.
    void add_edge(uint64_t to, uint64_t from, Part limit, Route route) {
        // Field by field: copying a struct that was only just written stalls the CPU.
        Edge& edge = edges_.emplace_back();
        edge.to = index_of(to);
        edge.from = index_of(from);
        edge.limit = limit;
        edge.route = route;
    }
    void store(uint64_t node, Part part) {
        if (has(node)) stored_.push_back({index_of(node), part});
    }
    size_t size() const { return edges_.size(); }

    void find_needs();
    Part need_of(uint64_t node) const { return has(node) ? needs_[index_of(node)] : Part(); }
    // After `find_needs`. It gives up with true on a long search.
    bool leads_to(uint64_t from, uint64_t to);
    void clear();

    // Registers then hold no counter, which would hide that a loop is in the same state again.
    bool is_off = false;

private:
    struct Edge {
        uint32_t to;
        uint32_t from;
        Part limit;
        Route route;
    };

    struct Stored {
        uint32_t node;
        Part part;
    };

    uint32_t index_of(uint64_t node) const { return static_cast<uint32_t>(node - first_); }

    uint64_t first_ = 1;
    uint64_t next_ = 1;
    std::vector<Edge> edges_;
    std::vector<Stored> stored_;
    std::vector<Part> needs_;
    // By node: its first edge, and the last search that came to it.
    std::vector<uint32_t> first_edges_;
    std::vector<uint32_t> visits_;
    std::vector<uint32_t> waiting_;
    uint32_t searches_ = 0;
};

extern Flow flow;

// The origin of a call's result. Name all sources before the next one is begun.
struct Derived : Origin {
    Derived() : Origin{0, true} {}

    __attribute__((always_inline)) Derived& from(const Origin& source, Part limit, Route route) {
        is_known &= source.is_known;
        if (!flow.has(source.node)) return *this;
        if (node == 0) node = flow.add_node();
        flow.add_edge(node, source.node, limit, route);
        return *this;
    }

    Derived& from(Type type, const Register* source, Part limit, Route route) {
        from(source->origin, limit, route);
        return type.registers == 2 ? from(source[1].origin, limit, route) : *this;
    }

    void give_to(Type type, Register* result) const { result[0].origin = result[type.registers - 1].origin = *this; }
};

}  // namespace tilecalc::reg
