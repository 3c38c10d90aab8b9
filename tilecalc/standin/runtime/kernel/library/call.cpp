#include "kernel/library/call.h"

#include <algorithm>
#include <cstring>

#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/vector/lanes.h"
#include "kernel/vector/saturation.h"

namespace tilecalc::library {

int64_t call_number(const char* call, const std::string& key) {
    const Rule& found = rule(call);
    return found.has(key.c_str()) ? found.number(key.c_str()) : 0;
}

int64_t block_bytes() { return limits().block_bytes; }
int64_t repeat_bytes() { return limits().repeat_bytes; }

namespace {

template <typename T>
void store(uint8_t* bytes, T value) {
    std::memcpy(bytes, &value, sizeof value);
}

Span span_of(const Local& tensor, const Region& region) {
    const int64_t size = tensor.element_bytes;
    if (region.stride == region.length) return {0, region.rows * region.length * size};
    return {0, region.length * size, region.rows, region.stride * size};
}

bool has_dtype(const char* call, DType dtype, Site site) {
    if (!rule(call).allows(dtype, "unlisted_dtypes")) return require_dtype(call, dtype, site);
    if (Finding* finding = report(Code::Unsupported, site, Severity::Warning)) {
        finding->message = text("The API reference does not list ", dtype, " for ", call, ", but it may work.");
        finding->help = "Use ReinterpretCast to a listed dtype of the same size.";
    }
    return true;
}

}  // namespace

double Operand::operator[](int64_t index) const {
    const uint8_t* bytes = bytes_at(index);
    switch (tensor_.dtype) {
        case DType::Float:
            return element<float>(bytes, 0);
        case DType::Half:
            return HalfFormat::widen(element<uint16_t>(bytes, 0));
        case DType::BFloat16:
            return BFloat16Format::widen(element<uint16_t>(bytes, 0));
        case DType::Int8:
            return element<int8_t>(bytes, 0);
        case DType::Int16:
            return element<int16_t>(bytes, 0);
        case DType::UInt16:
            return element<uint16_t>(bytes, 0);
        case DType::Int32:
            return element<int32_t>(bytes, 0);
        case DType::UInt32:
            return element<uint32_t>(bytes, 0);
        case DType::Int64:
            return static_cast<double>(element<int64_t>(bytes, 0));
        case DType::UInt64:
            return static_cast<double>(element<uint64_t>(bytes, 0));
        default:
            return *bytes;
    }
}

void Operand::set(int64_t index, double value) const {
    uint8_t* bytes = bytes_at(index);
    switch (tensor_.dtype) {
        case DType::Float:
            return store(bytes, static_cast<float>(value));
        case DType::Half:
        case DType::BFloat16:
            store(bytes, tensor_.dtype == DType::Half ? Half(value).bits : BFloat16(value).bits);
            if (saturates_floats()) saturate_floats(tensor_.dtype, bytes, 1);
            return;
        default:
            const auto whole = static_cast<int64_t>(value);
            std::memcpy(bytes, &whole, tensor_.element_bytes);
    }
}

int64_t Operand::integer(int64_t index) const {
    int64_t value = 0;
    load_integers(tensor_.dtype, bytes_at(index), &value, 1);
    return value;
}

void Operand::set_integer(int64_t index, int64_t value) const {
    store_integers(tensor_.dtype, &value, bytes_at(index), 1);
}

void Operand::fill(int64_t index, int64_t count, double value) const {
    for (int64_t at = index; at < index + count; ++at) set(at, value);
}

bool Operand::overlaps(const Operand& other) const {
    return tensor_.address < other.tensor_.address + other.span_.end() &&
           other.tensor_.address < tensor_.address + span_.end();
}

Call::Call(const char* name, DType dtype, int64_t elements, Site site)
    : instruction_(name, PIPE_V, site),
      rule_(rule(name, site)),
      dtype_(dtype),
      elements_(elements),
      is_possible_(has_dtype(name, dtype, site)) {
    if (rule_.has("reserve_bytes")) instruction_.uses_reserve(rule_.number("reserve_bytes"));
    instruction_.has_barriers = true;
    reset_mask();
}

Operand& Call::add(const Local& tensor, const Span& span, const char* role, bool is_result) {
    Operand& operand = operands_.at(operand_count_++);
    operand.tensor_ = tensor;
    operand.span_ = span;
    operand.role_ = role;
    operand.is_result_ = is_result;
    operand.bytes_ = is_result ? instruction_.writes(tensor, span, role)
                               : const_cast<uint8_t*>(instruction_.reads(tensor, span, role));
    return operand;
}

const Operand& Call::source(const Local& tensor, const Region& region, const char* role) {
    return add(tensor, span_of(tensor, region), role, false);
}

const Operand& Call::result(const Local& tensor, const Region& region, const char* role) {
    return add(tensor, span_of(tensor, region), role, true);
}

void Call::temporary(const Room& room, const TemporaryBytes& size, bool written) {
    if ((size.most == 0 && size.least == 0) || works_in_registers()) return;
    const Local tensor = room.given ? room.tensor : free_ub();
    const int64_t bytes = std::max<int64_t>(tensor.bytes, 0);
    // What an unaligned start cuts off is reported as that.
    const int64_t cut_off = written && bytes > 0 ? tensor.address % block_bytes() : 0;
    const bool fails = bytes + cut_off < size.needed;
    if (bytes < std::max(size.needed, size.least)) {
        const int64_t least = std::max(size.needed, size.least);
        if (Finding* finding =
                report(Code::UbOverflow, instruction_.site(), fails ? Severity::Error : Severity::Warning)) {
            finding->message = text(rule_.name(), " needs a temporary of at least ", least, " B, but ",
                                    room.given ? "sharedTmpBuffer has " : "the buffers leave it ", bytes,
                                    room.given ? " B." : " B of the UB.",
                                    fails ? "" : " This is below the stated minimum, but may work.");
            finding->help = room.given
                                ? text("Pass a buffer of at least ", least, " B.")
                                : text("Leave ", least, " B of the UB free when the host chooses the tile length.");
            if (size.most > least) finding->help += text(" With ", size.most, " B the call is fastest.");
        }
    }
    const int64_t used = std::min(bytes, size.most);
    if (written && used > 0) temporary_ = &add(tensor, {0, used}, "sharedTmpBuffer", true);
}

bool Call::works_in_registers() const { return rule_.is("in_registers"); }

void Call::spoils(const Operand& source) {
    if (works_in_registers()) return;
    instruction_.writes(source.tensor_, source.span_, source.role_);
    spoiled_ = &source;
}

void Call::require_whole_blocks(const Matrix& rows, const char* role) {
    if (rows.row_bytes() % block_bytes() == 0) return;
    const Severity severity = rows.rows > 1 ? Severity::Error : Severity::Warning;
    if (Finding* finding = report(Code::UnalignedUb, instruction_.site(), severity)) {
        finding->message = text(rule_.name(), " needs rows of whole ", block_bytes(), " B blocks, but a row of ", role,
                                " has ", rows.row_bytes(), " B.");
        finding->help = text("Pad each row to ", round_up(rows.columns, rows.block_lanes()),
                             " elements in the UB, for example with DataCopyPad.");
    }
}

void Call::require_basic_block(const Matrix& rows) {
    const int64_t row_unit = rule_.number("basic_block.rows");
    const int64_t column_unit = rule_.number("basic_block.columns");
    const int64_t most = rule_.number("basic_block.most_columns");
    const int64_t least = std::max(column_unit, rule_.number("basic_block.least_row_bytes") / rows.element_bytes);
    // That way leaves out the rest of a row, and keeps a row's blocks in 8 bits.
    const bool is_wrong = rows.columns % column_unit != 0 || rows.columns > most;
    if (!is_wrong && rows.rows % row_unit == 0 && rows.columns >= least) return;
    if (Finding* finding = report(Code::ApiRule, instruction_.site(), is_wrong ? Severity::Error : Severity::Warning)) {
        finding->message =
            text(rule_.name(), " has isBasicBlock, but ", counted(rows.rows, "row"), " of ",
                 counted(rows.columns, "element"), " are no basic block.", is_wrong ? " The result is wrong." : "");
        finding->help = text("Turn it off, or use a multiple of ", row_unit, " rows, whose length is a multiple of ",
                             column_unit, " from ", least, " to ", most, ".");
    }
}

void Call::refuse(const std::string& message, const std::string& help) {
    is_possible_ = false;
    if (Finding* finding = report(Code::VectorLimit, instruction_.site())) {
        finding->message = message;
        finding->help = help;
    }
}

void Call::report_overlap(const Operand& written, const Operand& other) {
    const bool is_in_place =
        &written != temporary_ && !other.is_result_ && written.tensor_.address == other.tensor_.address;
    const std::vector<std::string>& allowed = rule_.words("in_place");
    if (is_in_place && std::find(allowed.begin(), allowed.end(), other.role_) != allowed.end()) return;
    const bool is_wrong = is_in_place && rule_.allows(dtype_, (std::string("wrong_in_place.") + other.role_).c_str());
    if (Finding* finding =
            report(Code::OperandOverlap, instruction_.site(), is_wrong ? Severity::Error : Severity::Warning)) {
        finding->message =
            text(rule_.name(), "'s ", written.role_, " overlaps its ", other.role_, ". ",
                 is_wrong ? "The call writes there before it has read all that it needs, so the result is wrong."
                          : "The API reference forbids this, but it may work.");
        finding->help = text("Give ", written.role_, " a buffer of its own.");
    }
}

bool Call::start() {
    const int64_t lane_bytes = rule_.allows(dtype_, "widens") ? kFloatBytes : operands_[0].tensor_.element_bytes;
    instruction_.repeats = divide_up(elements_ * lane_bytes, repeat_bytes());
    if (elements_ == 0 && is_possible_) report_zero_count(instruction_.name(), instruction_.site());
    const auto begin = operands_.begin();
    const auto end = begin + static_cast<ptrdiff_t>(operand_count_);
    if (std::any_of(begin, end, [](const Operand& operand) { return operand.span_.empty(); })) return false;

    const bool computes = is_possible_ && instruction_.computes();
    uint8_t* const spoiled_bytes = spoiled_ != nullptr ? spoiled_->bytes_ : nullptr;
    for (auto other = begin; other != end; ++other) {
        bool is_overwritten = &*other == spoiled_;
        for (auto written = other->is_result_ ? other + 1 : begin; written != end; ++written) {
            if (!written->is_result_ || !written->overlaps(*other)) continue;
            report_overlap(*written, *other);
            is_overwritten = true;
        }
        if (computes && is_overwritten && !other->is_result_) {
            other->copy_.assign(other->bytes_, other->bytes_ + other->span_.end());
            other->bytes_ = other->copy_.data();
        }
    }
    if (computes && temporary_ != nullptr) fill_with_junk(temporary_->bytes_, temporary_->span_.bytes);
    if (computes && spoiled_ != nullptr) fill_with_junk(spoiled_bytes, spoiled_->span_.end());
    return computes;
}

}  // namespace tilecalc::library
