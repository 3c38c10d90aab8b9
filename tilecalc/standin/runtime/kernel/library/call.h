// One high-level call: its operands, its temporary, and the rules that all such calls share.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/core/findings.h"
#include "kernel/core/instruction.h"
#include "kernel/core/rules.h"
#include "kernel/vector/elements.h"
#include "shared/temporaries.h"
#include "tilecalc/kernel/library/room.h"

namespace tilecalc::library {

// A length from the user. The cap is far past the UB, and keeps the product of two lengths from overflowing.
inline int64_t capped(int64_t length) { return std::min(length, int64_t{1} << 28); }

// `rows` runs of `length` elements, which start `stride` elements apart.
struct Region {
    int64_t length;
    int64_t rows = 1;
    int64_t stride = 0;
};

// An operand's elements. A double holds every value but those of 64-bit integers.
class Operand {
public:
    double operator[](int64_t index) const;
    // Rounds to the nearest for floats, and wraps for integers.
    void set(int64_t index, double value) const;
    // For integers, with all their 64 bits.
    int64_t integer(int64_t index) const;
    void set_integer(int64_t index, int64_t value) const;
    void fill(int64_t index, int64_t count, double value) const;
    uint8_t* bytes_at(int64_t index) const { return bytes_ + index * tensor_.element_bytes; }

private:
    friend class Call;

    bool overlaps(const Operand& other) const;

    Local tensor_{};
    Span span_{};
    const char* role_ = nullptr;
    bool is_result_ = false;
    uint8_t* bytes_ = nullptr;
    std::vector<uint8_t> copy_;
};

// Declare the operands and the temporary, and compute if `start()` says so.
class Call {
public:
    // `elements` is how many the call works on, for the time estimate.
    Call(const char* name, DType dtype, int64_t elements, Site site);

    const Operand& source(const Local& tensor, const Region& region, const char* role);
    const Operand& result(const Local& tensor, const Region& region, const char* role);
    // Checks the room, and declares the part that the call writes, if any.
    void temporary(const Room& room, const TemporaryBytes& size, bool written = true);
    // The call leaves junk in this source.
    void spoils(const Operand& source);
    // Reports rows that do not start on a block.
    void require_whole_blocks(const Matrix& rows, const char* role);
    // For isBasicBlock, with which the call takes a quicker way that fits only some shapes.
    void require_basic_block(const Matrix& rows);
    // Reports arguments that the chip has no way to run, and stops the call from computing.
    void refuse(const std::string& message, const std::string& help);

    // Checks overlaps, and fills the temporary with junk. Sources keep their old values while the results are written.
    bool start();

    // Then it needs no temporary, and spoils no source.
    bool works_in_registers() const;
    Instruction& instruction() { return instruction_; }
    const Rule& facts() const { return rule_; }
    bool takes_one_pass() const { return rule_.has("one_pass"); }

private:
    Operand& add(const Local& tensor, const Span& span, const char* role, bool is_result);
    void report_overlap(const Operand& written, const Operand& other);

    static constexpr size_t kMostOperands = 8;

    Instruction instruction_;
    const Rule& rule_;
    DType dtype_;
    int64_t elements_;
    bool is_possible_;
    std::array<Operand, kMostOperands> operands_;
    size_t operand_count_ = 0;
    const Operand* temporary_ = nullptr;
    const Operand* spoiled_ = nullptr;
};

}  // namespace tilecalc::library
