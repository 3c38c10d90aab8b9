#include "kernel/core/rules.h"

#include <cstdlib>
#include <cstring>
#include <map>

#include "kernel/core/by_call.h"
#include "kernel/core/findings.h"

namespace tilecalc {

protocol::KernelRequest this_request;

namespace {

std::map<std::string, Rule> rules;
ByCall<const Rule*> found_rules;

std::vector<std::string> words_in(const std::string& line) {
    std::vector<std::string> words;
    for (size_t start = 0; start < line.size(); start += words.back().size() + 1) {
        words.push_back(line.substr(start, line.find(' ', start) - start));
    }
    return words;
}

uint32_t dtype_bits_of(const std::vector<std::string>& words) {
    uint32_t bits = 0;
    for (int dtype = 0; dtype < static_cast<int>(DType::Other); ++dtype) {
        for (const std::string& word : words) {
            if (word == dtype_name(static_cast<DType>(dtype))) bits |= 1U << dtype;
        }
    }
    return bits;
}

}  // namespace

const Rule::Entry* Rule::find(const char* key) const {
    for (const Entry& entry : entries_) {
        if (entry.key[0] == key[0] && std::strcmp(entry.key.c_str(), key) == 0) return &entry;
    }
    return nullptr;
}

bool Rule::has(const char* key) const { return find(key) != nullptr; }

bool Rule::is(const char* key) const {
    const Entry* entry = find(key);
    return entry != nullptr && entry->number != 0;
}

const std::vector<std::string>& Rule::words(const char* key) const {
    static const std::vector<std::string> none;
    const Entry* entry = find(key);
    return entry != nullptr ? entry->words : none;
}

const Rule::Entry& Rule::required(const char* key) const {
    const Entry* entry = find(key);
    if (entry == nullptr) end_run(Ending::Broken, text("the rule of ", name_, " has no ", key));
    return *entry;
}

int64_t Rule::number(const char* key) const { return required(key).number; }

bool Rule::spans(const char* key, int64_t value) const {
    const Entry& range = required(key);
    return range.number <= value && value <= range.last_number;
}

bool Rule::allows(DType dtype, const char* key) const {
    const Entry* entry = find(key);
    return entry != nullptr && (entry->dtype_bits >> static_cast<int>(dtype) & 1U) != 0;
}

void add_rules(const protocol::Rules& given) {
    for (const auto& [name, facts] : given.calls) {
        Rule& added = rules[name];
        added.name_ = name;
        for (const auto& [key, listed] : facts) {
            const std::vector<std::string> words = words_in(listed);
            const auto number_at = [text = listed.c_str()](size_t at) { return std::strtoll(text + at, nullptr, 10); };
            added.entries_.push_back(
                {key, words, dtype_bits_of(words), number_at(0), number_at(listed.rfind(' ') + 1)});
        }
    }
}

const Rule& rule(const char* name, Site site) {
    return *found_rules.get(name, 0, [=] {
        const auto found = rules.find(name);
        if (found == rules.end()) not_modelled(site, name);
        return &found->second;
    });
}

bool has_rule(const char* name) { return rules.count(name) != 0; }

bool require_dtype(const char* call, DType dtype, Site site, const char* key) {
    const Rule& facts = rule(call, site);
    if (facts.allows(dtype, key)) return true;
    if (Finding* finding = report(Code::Unsupported, site)) {
        finding->message = text(call, " does not take ", dtype, " on this chip.");
        finding->help = text("It takes ", joined(facts.words(key), ", "), ". Cast to one of those first.");
    }
    return false;
}

bool require_range(const char* call, const char* key, int64_t value, Site site) {
    const Rule& facts = rule(call, site);
    if (facts.spans(key, value)) return true;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning, reinterpret_cast<intptr_t>(key))) {
        const std::vector<std::string>& ends = facts.words(key);
        finding->message = text(call, "'s ", std::strrchr(key, '.') + 1, " is ", value, ".");
        finding->help = text("The device promises a result only from ", ends.front(), " to ", ends.back(), ".");
    }
    return false;
}

bool require_mask_dtype(const char* call, DType dtype, Site site) {
    const Rule& facts = rule(call, site);
    if (facts.allows(dtype, "mask_dtypes")) return true;
    if (Finding* finding = report(Code::ApiRule, site, Severity::Warning)) {
        finding->message = text(call, "'s mask is a tensor of ", dtype, ". The API reference lists only ",
                                joined(facts.words("mask_dtypes"), ", "), ".");
        finding->help = "A mask has one bit for each element. Pass it through ReinterpretCast<uint8_t>.";
    }
    return false;
}

}  // namespace tilecalc
