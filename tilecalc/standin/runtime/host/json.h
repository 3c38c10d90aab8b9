// Writes the JSON in which the host program answers.
#pragma once

#include <map>
#include <string>
#include <type_traits>

namespace tilecalc::host {

// Values are JSON text already.
using JsonMembers = std::map<std::string, std::string>;

std::string json(const std::string& text);
std::string json(double number);
std::string json(const JsonMembers& members);
inline std::string json(const char* text) { return json(std::string(text)); }
inline std::string json(bool value) { return value ? "true" : "false"; }

template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
std::string json(T number) {
    return std::to_string(number);
}

template <typename Items, typename Write>
std::string json_list(const Items& items, Write write) {
    std::string text;
    for (const auto& item : items) {
        text += text.empty() ? "" : ",";
        text += write(item);
    }
    return "[" + text + "]";
}

template <typename Items>
std::string json_list(const Items& items) {
    return json_list(items, [](const auto& item) { return json(item); });
}

}  // namespace tilecalc::host
