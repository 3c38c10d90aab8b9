// The chip's limits and the table of modelled calls, as Python gave them. See tilecalc/rules/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// One table of a file in rules/calls/. A value is a list of words; an inner table's keys are joined with dots.
class Rule {
public:
    const std::string& name() const { return name_; }
    bool has(const char* key) const;
    // Empty where the key is missing.
    const std::vector<std::string>& words(const char* key) const;
    // A missing key is a bug in tilecalc, and ends the run.
    int64_t number(const char* key) const;
    // Whether the key's words name this dtype. Quick.
    bool allows(DType dtype, const char* key = "dtypes") const;

private:
    friend void add_rule(const std::string& name, const std::string& key, std::vector<std::string> words);

    struct Entry {
        std::string key;
        std::vector<std::string> words;
        uint32_t dtype_bits;
        int64_t number;
    };
    const Entry* find(const char* key) const;

    std::string name_;
    std::vector<Entry> entries_;
};

void add_rule(const std::string& name, const std::string& key, std::vector<std::string> words);

// Quick, since it remembers the pointer: pass a string literal. A call with no rule ends the run as not modelled.
const Rule& rule(const char* name, Site site = Site::unknown());

// Reports `unsupported` unless the call's rule lists the dtype. The call should still go on if it can.
bool require_dtype(const char* call, DType dtype, Site site, const char* key = "dtypes");

struct Limits {
    int64_t cores;
    int64_t block_bytes;
    int64_t repeat_bytes;
    int64_t usable_ub_bytes;
    int64_t physical_ub_bytes;
    // Some calls write here, whatever the kernel has declared.
    int64_t reserve_start;
    int64_t reserve_bytes;
    // Where the room for a high-level call's temporary ends.
    int64_t temporary_end;
    int64_t buffers;
    int64_t event_ids;
    int64_t cache_line_bytes;
    int64_t system_workspace_bytes;
    int64_t allocator_extra_bytes;
    int64_t allocator_unit_bytes;
};

const Limits& limits();

// What the request says of this run, such as "auto_sync". Empty where it says nothing.
const std::string& setting(const char* name);
int64_t number_setting(const char* name);
void add_setting(const std::string& name, const std::string& value);

}  // namespace tilecalc
