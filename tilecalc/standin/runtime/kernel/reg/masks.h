// Masks as they lie in memory.
#pragma once

#include "kernel/reg/selection.h"

namespace tilecalc::reg {

constexpr int kMaskBytes = kRegisterBytes / 8;

inline uint8_t* bytes_in(MaskBits& mask) { return reinterpret_cast<uint8_t*>(mask.words); }
inline const uint8_t* bytes_in(const MaskBits& mask) { return reinterpret_cast<const uint8_t*>(mask.words); }

// Fills a mask's words with each bit `factor` times.
void stretch_bits(uint64_t* to, const uint8_t* from, int factor);
// Keeps one bit in `factor` of so many words.
void thin_bits(uint8_t* to, const uint8_t* from, int words, int factor);

}  // namespace tilecalc::reg
