// Reads the request: words with blanks between them. Text and data are in hexadecimal, after an x.
#include <cstdlib>
#include <cstring>
#include <deque>

#include "case.h"

namespace tilecalc::host {
namespace {

int64_t read_number(std::istream& request) {
    int64_t number = 0;
    request >> number;
    return number;
}

// With zeros after the end, since hosts read an attribute as a wider type than it has.
void* keep(std::string bytes) {
    constexpr size_t spare_bytes = 32;
    static std::deque<std::string> kept;
    return kept.emplace_back(bytes.append(spare_bytes, '\0')).data();
}

void read_tensor(std::istream& request, gert::Tensor& tensor) {
    tensor.SetDataType(static_cast<ge::DataType>(read_number(request)));
    tensor.SetOriginFormat(static_cast<ge::Format>(read_number(request)));
    tensor.SetStorageFormat(tensor.GetOriginFormat());
    const int64_t rank = read_number(request);
    gert::Shape shape = rank < 0 ? gert::Shape::tilecalc_unset() : gert::Shape();
    for (int64_t axis = 0; axis < rank; ++axis) {
        shape.AppendDim(read_number(request));
    }
    tensor.MutableOriginShape() = tensor.MutableStorageShape() = shape;
    if (read_number(request) != 0) {
        tensor.tilecalc_set_values(keep(read_bytes(request)));
    }
}

void read_tensors(std::istream& request, Tensors& tensors) {
    for (int64_t ports = read_number(request); ports > 0; --ports) {
        const int64_t members = read_number(request);
        tensors.declared.emplace_back(tensors.all.size(), members);
        for (int64_t member = 0; member < members; ++member) {
            read_tensor(request, tensors.all.emplace_back());
        }
    }
}

// "value BYTES", "list COUNT BYTES", or "lists COUNT" and that many lists.
const void* read_attribute(std::istream& request) {
    static std::deque<gert::ContinuousVector> lists;
    std::string form;
    request >> form;
    if (form == "value") {
        return keep(read_bytes(request));
    }
    const auto count = static_cast<size_t>(read_number(request));
    if (form == "list") {
        return &lists.emplace_back(keep(read_bytes(request)), count);
    }
    auto* rows = static_cast<const void**>(keep(std::string(count * sizeof(void*), '\0')));
    for (size_t row = 0; row < count; ++row) {
        rows[row] = read_attribute(request);
    }
    return &lists.emplace_back(rows, count);
}

}  // namespace

Case& this_case() {
    static Case only;
    return only;
}

std::string read_bytes(std::istream& request) {
    std::string word;
    request >> word;
    const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
    std::string bytes;
    for (size_t at = 1; at + 1 < word.size(); at += 2) {
        bytes += static_cast<char>(digit(word[at]) * 16 + digit(word[at + 1]));
    }
    return bytes;
}

void read_platform(std::istream& request) {
    for (int64_t values = read_number(request); values > 0; --values) {
        std::string section;
        std::string key;
        request >> section >> key;
        this_case().platform[section][key] = read_bytes(request);
    }
}

void read_case(std::istream& request) {
    read_tensors(request, this_case().inputs);
    read_tensors(request, this_case().outputs);
    for (int64_t attributes = read_number(request); attributes > 0; --attributes) {
        this_case().attributes.push_back(read_attribute(request));
    }
}

}  // namespace tilecalc::host
