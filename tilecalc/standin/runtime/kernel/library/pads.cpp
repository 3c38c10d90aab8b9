// Pad and UnPad.
#include <cstring>

#include "kernel/core/values.h"
#include "kernel/library/call.h"
#include "tilecalc/kernel/library/shapes.h"

namespace tilecalc::library {

void pad(const Local& dst, const Local& src, const AscendC::PadParams& pads, const Room& room, const PadTiling& tiling,
         Site site) {
    const Matrix from{capped(tiling.srcHeight), capped(tiling.srcWidth), src.element_bytes};
    const int64_t width = whole_blocks(from.row_bytes()) / from.element_bytes;
    // Rows of whole blocks stay where they are, and their last elements are replaced.
    const bool is_aligned = width == from.columns;
    const int64_t left = is_aligned ? 0 : pads.leftPad;
    const int64_t kept = is_aligned ? tiling.srcOriWidth : from.columns;
    Call call("Pad", src.dtype, from.elements(), site);
    if (from.elements() == 0 || left + kept + pads.rightPad > width) {
        call.refuse(text("Pad cannot fit ", left, " + ", kept, " + ", pads.rightPad, " elements in ",
                         counted(from.rows, "row"), " of ", width, "."),
                    "Fill the tiling with PadTilingFunc, and pad a row only to the end of its last block.");
    }
    if (from.rows * from.row_bytes() % block_bytes() != 0) {
        report_broken_rule(site, "Pad's source is not a whole number of blocks in all.",
                           "Choose a number of rows that makes it whole blocks.");
    }
    const Operand& result = call.result(dst, {from.rows * width}, "dst");
    const Operand& x = call.source(src, {from.elements()}, "src");
    if (!is_aligned) call.temporary(room, pad_temporary(from));
    if (!call.start()) return;

    for (int64_t row = 0; row < from.rows; ++row) {
        if (is_aligned) {
            std::memcpy(result.bytes_at(row * width), x.bytes_at(row * width), from.row_bytes());
        } else {
            fill_with_junk(result.bytes_at(row * width), width * from.element_bytes);
            std::memcpy(result.bytes_at(row * width + left), x.bytes_at(row * kept), from.row_bytes());
        }
        result.fill(row * width, left, pads.padValue);
        result.fill(row * width + (is_aligned ? width - pads.rightPad : left + kept), pads.rightPad, pads.padValue);
    }
}

void unpad(const Local& dst, const Local& src, const AscendC::UnPadParams& pads, const UnPadTiling& tiling, Site site) {
    const Matrix from{capped(tiling.srcHeight), capped(tiling.srcWidth), src.element_bytes};
    const int64_t kept = from.columns - pads.rightPad;
    Call call("UnPad", src.dtype, from.elements(), site);
    if (kept <= 0) {
        return call.refuse(
            text("UnPad cannot drop ", counted(pads.rightPad, "element"), " from a row of ", from.columns, "."),
            "Fill the tiling with UnPadTilingFunc.");
    }
    call.require_whole_blocks(from, "src");
    const Operand& result = call.result(dst, {from.rows * kept}, "dst");
    const Operand& x = call.source(src, {kept, from.rows, from.columns}, "src");
    if (!call.start()) return;
    for (int64_t row = 0; row < from.rows; ++row) {
        std::memcpy(result.bytes_at(row * kept), x.bytes_at(row * from.columns), kept * from.element_bytes);
    }
}

}  // namespace tilecalc::library
