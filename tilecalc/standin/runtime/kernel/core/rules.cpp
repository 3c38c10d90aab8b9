#include "kernel/core/rules.h"

#include <cstdlib>
#include <cstring>
#include <map>

#include "kernel/core/findings.h"

namespace tilecalc {
namespace {

std::map<std::string, Rule> rules;
std::map<std::string, std::string> settings;

uint32_t dtype_bits_of(const std::vector<std::string>& words) {
    uint32_t bits = 0;
    for (int dtype = 0; dtype < static_cast<int>(DType::Other); ++dtype) {
        for (const std::string& word : words) {
            if (word == dtype_name(static_cast<DType>(dtype))) bits |= 1U << dtype;
        }
    }
    return bits;
}

std::string listed(const std::vector<std::string>& words) {
    std::string list;
    for (const std::string& word : words) list += (list.empty() ? "" : ", ") + word;
    return list;
}

}  // namespace

const Rule::Entry* Rule::find(const char* key) const {
    for (const Entry& entry : entries_) {
        if (entry.key[0] == key[0] && std::strcmp(entry.key.c_str(), key) == 0) return &entry;
    }
    return nullptr;
}

bool Rule::has(const char* key) const { return find(key) != nullptr; }

const std::vector<std::string>& Rule::words(const char* key) const {
    static const std::vector<std::string> none;
    const Entry* entry = find(key);
    return entry != nullptr ? entry->words : none;
}

int64_t Rule::number(const char* key) const {
    const Entry* entry = find(key);
    if (entry == nullptr) end_run(Ending::Broken, text("the rule of ", name_, " has no ", key));
    return entry->number;
}

bool Rule::allows(DType dtype, const char* key) const {
    const Entry* entry = find(key);
    return entry != nullptr && (entry->dtype_bits >> static_cast<int>(dtype) & 1U) != 0;
}

void add_rule(const std::string& name, const std::string& key, std::vector<std::string> words) {
    Rule& added = rules[name];
    added.name_ = name;
    if (key.empty()) return;
    const uint32_t dtype_bits = dtype_bits_of(words);
    const int64_t number = words.empty() ? 0 : std::strtoll(words[0].c_str(), nullptr, 10);
    added.entries_.push_back({key, std::move(words), dtype_bits, number});
}

const Rule& rule(const char* name, Site site) {
    struct Remembered {
        const char* name;
        const Rule* rule;
    };
    static Remembered remembered[509];
    Remembered& slot = remembered[reinterpret_cast<uintptr_t>(name) % std::size(remembered)];
    if (slot.name != name) {
        const auto found = rules.find(name);
        if (found == rules.end()) not_modelled(site, name);
        slot = {name, &found->second};
    }
    return *slot.rule;
}

bool require_dtype(const char* call, DType dtype, Site site, const char* key) {
    const Rule& facts = rule(call, site);
    if (facts.allows(dtype, key)) return true;
    if (Finding* finding = report("unsupported", site)) {
        finding->message = text(call, " does not take ", dtype, " on this chip.");
        finding->help = text("It takes ", listed(facts.words(key)), ". Cast to one of those first.");
    }
    return false;
}

const Limits& limits() {
    static const Limits given = {
        number_setting("cores"),
        number_setting("block_bytes"),
        number_setting("repeat_bytes"),
        number_setting("usable_ub_bytes"),
        number_setting("physical_ub_bytes"),
        number_setting("reserve_start"),
        number_setting("reserve_bytes"),
        number_setting("temporary_end"),
        number_setting("buffers"),
        number_setting("event_ids"),
        number_setting("cache_line_bytes"),
        number_setting("system_workspace_bytes"),
        number_setting("allocator_extra_bytes"),
        number_setting("allocator_unit_bytes"),
    };
    return given;
}

const std::string& setting(const char* name) {
    static const std::string nothing;
    const auto found = settings.find(name);
    return found != settings.end() ? found->second : nothing;
}

int64_t number_setting(const char* name) {
    if (setting(name).empty()) end_run(Ending::Broken, text("the request has no ", name));
    return static_cast<int64_t>(std::strtoull(setting(name).c_str(), nullptr, 10));
}

void add_setting(const std::string& name, const std::string& value) { settings[name] = value; }

}  // namespace tilecalc
