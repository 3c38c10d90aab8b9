// A number for each place in the kernel's source, so that cycles can be summed by place.
#pragma once

#include <cstddef>
#include <vector>

#include "kernel/core/by_call.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc::timing {

class Lines {
public:
    size_t number_of(const Site& site) {
        const char* place = site.line() != 0 ? site.file() : static_cast<const char*>(site.code_address());
        return numbers_.get(place != nullptr ? place : "", site.line(), [&] {
            sites_.push_back(site);
            return sites_.size() - 1;
        });
    }
    const Site& site(size_t number) const { return sites_[number]; }

private:
    ByCall<size_t> numbers_;
    std::vector<Site> sites_;
};

}  // namespace tilecalc::timing
