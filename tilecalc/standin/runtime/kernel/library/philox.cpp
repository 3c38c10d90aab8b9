// Philox 4x32, from "Parallel Random Numbers: As Easy as 1, 2, 3" by Salmon, Moraes, Dror and Shaw.
#include <array>
#include <cstring>

#include "kernel/library/call.h"
#include "tilecalc/kernel/arch3510/library.h"

namespace tilecalc::library {
namespace {

using Words = std::array<uint32_t, 4>;

Words philox_words(int rounds, Words words, uint32_t key0, uint32_t key1) {
    for (int round = 0; round < rounds; ++round, key0 += 0x9E3779B9U, key1 += 0xBB67AE85U) {
        const uint64_t first = uint64_t{0xD2511F53U} * words[0];
        const uint64_t second = uint64_t{0xCD9E8D57U} * words[2];
        words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ key0, static_cast<uint32_t>(second),
                 static_cast<uint32_t>(first >> 32) ^ words[3] ^ key1, static_cast<uint32_t>(first)};
    }
    return words;
}

}  // namespace

void philox(int rounds, const Local& dst, const uint32_t* key, const uint32_t* counter,
            AscendC::PhiloxRandomParams rows, Site site) {
    constexpr int64_t kPerCount = std::tuple_size_v<Words>;
    const int64_t columns = capped(rows.column);
    const int64_t count = capped(rows.row) * columns;
    Call call("PhiloxRandom", dst.dtype, count, site);
    if (rows.row > 1 && (rows.column % kPerCount != 0 || rows.stride % kPerCount != 0 || rows.stride < rows.column)) {
        call.refuse("PhiloxRandom is given rows that it cannot make.",
                    "column and stride must be multiples of 4, and stride must be at least column.");
    }
    const Operand& result = call.result(dst, {count}, "dst");
    if (!call.start()) return;
    __uint128_t start = 0;
    std::memcpy(&start, counter, sizeof(start));
    Words words = {};
    for (int64_t at = 0; at < count; ++at) {
        const int64_t place = at / columns * rows.stride + at % columns;
        if (place % kPerCount == 0)
            words = philox_words(rounds, bit_cast<Words>(start + place / kPerCount), key[0], key[1]);
        const uint32_t word = words[place % kPerCount];
        // A float takes the low 23 bits as its fraction.
        result.set(at, dst.dtype == DType::Float ? (word & 0x7FFFFFU) * 0x1p-23 : word);
    }
}

}  // namespace tilecalc::library
