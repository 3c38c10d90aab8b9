"""g++ 12 crashes on `Sort<half, false, kConfig>(…)` in a class template whose member kConfig is. `*&kConfig` works."""

import re
from collections.abc import Mapping
from pathlib import Path

from tilecalc.native.source.cpp_text import code_only

_MEMBER = re.compile(r"^[ \t]+(?:static\s+constexpr|constexpr\s+static)\s+[\w:]+Config\s+(\w+)", re.MULTILINE)


def with_configs_by_address(texts: Mapping[Path, str]) -> dict[Path, str]:
    """Empty if nothing changes."""
    names = {name for text in texts.values() if "Config" in text for name in _MEMBER.findall(text)}
    if not names:
        return {}
    argument = re.compile(rf"[<,]\s*(?=(?:{'|'.join(sorted(names))})\s*>\s*\()")
    changed = dict(texts)
    for path, text in texts.items():
        for found in reversed([*argument.finditer(code_only(text))]):
            changed[path] = f"{changed[path][: found.end()]}*&{changed[path][found.end() :]}"
    return changed if changed != texts else {}
