// The request, the chip's limits and the table of modelled calls, as Python gave them. See tilecalc/rules/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/protocol.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc {

// One table of a file in rules/calls/. A value is a list of words; an inner table's keys are joined with dots.
class Rule {
public:
    const std::string& name() const { return name_; }
    bool has(const char* key) const;
    // Whether the key is there, and true.
    bool is(const char* key) const;
    // Empty where the key is missing.
    const std::vector<std::string>& words(const char* key) const;
    // A missing key is a bug in tilecalc, and ends the run.
    int64_t number(const char* key) const;
    // Whether the key's words name this dtype. Quick.
    bool allows(DType dtype, const char* key = "dtypes") const;
    // Whether the value is within the key's least and greatest number.
    bool spans(const char* key, int64_t value) const;

private:
    friend void add_rules(const protocol::Rules& given);

    struct Entry {
        std::string key;
        std::vector<std::string> words;
        uint32_t dtype_bits;
        int64_t number;
        int64_t last_number;
    };
    const Entry* find(const char* key) const;
    const Entry& required(const char* key) const;

    std::string name_;
    std::vector<Entry> entries_;
};

void add_rules(const protocol::Rules& given);

// Quick, since it remembers the pointer: pass a string literal. A call with no rule ends the run as not modelled.
const Rule& rule(const char* name, Site site = Site::unknown());

// Whether the chip has the call.
bool has_rule(const char* name);

// Reports `unsupported` unless the call's rule lists the dtype. The call should still go on if it can.
bool require_dtype(const char* call, DType dtype, Site site, const char* key = "dtypes");

// Each gives the warning `api-rule` for a breach, and tells whether the rule is kept. A key ends in the parameter's
// name.
bool require_range(const char* call, const char* key, int64_t value, Site site);
bool require_mask_dtype(const char* call, DType dtype, Site site);

// What this run is asked to do.
extern protocol::KernelRequest this_request;
inline const protocol::KernelRequest& request() { return this_request; }
inline const protocol::Limits& limits() { return this_request.limits; }

}  // namespace tilecalc
