// What a store writes over, where an earlier store of its core may still be under way.
#pragma once

#include <vector>

#include "kernel/checks/order/spans.h"
#include "kernel/core/gm.h"
#include "kernel/core/rules.h"

namespace tilecalc::order {

class Overwritten {
public:
    // Before the store.
    void save(int32_t memory, Range bytes) {
        Piece& piece = pieces_.emplace_back(Piece{{memory, span_of(bytes)}, {}});
        piece.old = piece.held();
    }

    // After it: whether it has changed any of them. In the run with the second junk, the earlier store then wins.
    bool settle() {
        bool has_changed = false;
        for (const Piece& piece : pieces_) has_changed |= piece.held() != piece.old;
        for (const Piece& piece : pieces_) {
            if (request().second_junk)
                piece.place.write(piece.place.span.offset, piece.old.data(), piece.place.span.bytes);
        }
        pieces_.clear();
        return has_changed;
    }

private:
    struct Piece {
        GmAccess place;
        std::vector<uint8_t> old;

        std::vector<uint8_t> held() const {
            std::vector<uint8_t> bytes(place.span.bytes);
            place.read(place.span.offset, bytes.data(), place.span.bytes);
            return bytes;
        }
    };

    std::vector<Piece> pieces_;
};

}  // namespace tilecalc::order
