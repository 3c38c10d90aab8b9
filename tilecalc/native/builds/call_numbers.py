"""Gives the host program the sizes in the rules, so that host and kernel use the same sizes."""

import json

from tilecalc.native.builds.call_facts import call_facts
from tilecalc.rules.target import Target
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.spec.chips import BLOCK_BYTES

_SOURCE = """#include "shared/temporaries.h"

namespace tilecalc::library {{

int64_t block_bytes() {{ return {block_bytes}; }}
int64_t repeat_bytes() {{ return {repeat_bytes}; }}

int64_t call_number(const char* call, const std::string& key) {{
    static constexpr struct {{ const char *call, *key; int64_t number; }} kNumbers[] = {{
{entries}
    }};
    for (const auto& entry : kNumbers) {{
        if (key == entry.key && __builtin_strcmp(call, entry.call) == 0) return entry.number;
    }}
    return 0;
}}

}}
"""


def call_numbers_source(target: Target) -> str:
    entries = (
        f"        {{{json.dumps(call)}, {json.dumps(key)}, {words}}},"
        for call, facts in call_facts(target).items()
        for key, words in facts.items()
        if words.isdecimal()
    )
    return _SOURCE.format(block_bytes=BLOCK_BYTES, repeat_bytes=REPEAT_BYTES, entries="\n".join(entries))
