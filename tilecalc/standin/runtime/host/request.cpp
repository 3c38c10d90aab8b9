// Turns the request's tensors and attributes into those of the toolkit's API.
#include <cstring>
#include <deque>

#include "case.h"

namespace tilecalc::host {
namespace {

// With zeros after the end, since hosts read an attribute as a wider type than it has.
void* keep(std::string bytes) {
    constexpr size_t kSpareBytes = 32;
    static std::deque<std::string> kept;
    return kept.emplace_back(bytes.append(kSpareBytes, '\0')).data();
}

void set_tensor(gert::Tensor& tensor, const protocol::HostOperand& given) {
    tensor.SetDataType(static_cast<ge::DataType>(given.dtype));
    tensor.SetOriginFormat(static_cast<ge::Format>(given.format));
    tensor.SetStorageFormat(tensor.GetOriginFormat());
    gert::Shape shape = given.shape ? gert::Shape() : gert::Shape::tilecalc_unset();
    for (const int64_t size : given.shape.value_or(std::vector<int64_t>())) {
        shape.AppendDim(size);
    }
    tensor.MutableOriginShape() = tensor.MutableStorageShape() = shape;
    if (given.values) {
        tensor.tilecalc_set_values(keep(given.values->data));
    }
}

void set_tensors(Tensors& tensors, const std::vector<std::vector<protocol::HostOperand>>& ports, bool are_inputs) {
    for (const auto& members : ports) {
        const bool is_gap = are_inputs && !members.empty() && !members[0].shape;
        tensors.declared.emplace_back(tensors.all.size(), is_gap ? 0 : members.size());
        for (const protocol::HostOperand& member : members) {
            set_tensor(tensors.all.emplace_back(), member);
        }
    }
}

const void* attribute_of(const protocol::Packed& value) {
    static std::deque<gert::ContinuousVector> lists;
    void* data = keep(value.data.data + std::string(value.rows.size() * sizeof(void*), '\0'));
    for (size_t row = 0; row < value.rows.size(); ++row) {
        static_cast<const void**>(data)[row] = attribute_of(value.rows[row]);
    }
    return value.length ? &lists.emplace_back(data, static_cast<size_t>(*value.length)) : data;
}

}  // namespace

Case& this_case() {
    // Never destroyed: a call of exit still needs it.
    static Case* only = new Case();
    return *only;
}

void begin_call(const protocol::HostCase& asked) {
    Call& now = this_case();
    now = {};
    set_tensors(now.inputs, asked.inputs, true);
    set_tensors(now.outputs, asked.outputs, false);
    for (const protocol::Packed& value : asked.attributes) {
        now.attributes.push_back(attribute_of(value));
    }
    if (this_case().request.has_junk) {
        std::memset(now.tiling.GetData(), kJunkByte, now.tiling.GetCapacity());
    }
}

}  // namespace tilecalc::host
