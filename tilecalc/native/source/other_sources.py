"""Finds the files beside a kernel that define the device functions which it only declares."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tilecalc.native.source.cpp_text import code_only, declarations
from tilecalc.native.source.files import SOURCE_SUFFIXES, read_source

_DEVICE_FUNCTION = re.compile(
    r"[^{};]*\b(?:__aicore__|__simt_callee__|__simd_callee__)\b[^{};()]*?(\w+)\s*\([^{};]*([{;])"
)
# Quick, and true of nearly no kernel that is one source.
_PROTOTYPE = re.compile(r"^(?!.*\binline\b).*\b(?:__aicore__|__simt_callee__|__simd_callee__)\b[^{};]*;", re.MULTILINE)


def other_sources(kernel: Path, texts: Mapping[Path, str]) -> list[Path]:
    """`texts` are the kernel's, with its headers."""
    if not _PROTOTYPE.search(text := "\n".join(texts.values())):
        return []
    functions = set(_functions(text))
    found: list[Path] = []
    beside = {
        each: set(_functions(read_source(each)))
        for each in sorted(kernel.parent.iterdir())
        if each.suffix in SOURCE_SUFFIXES and each not in texts and each.is_file()
    }
    while missing := {(name, True) for name, _ in functions} - functions:
        if not (path := next((path for path, defined in beside.items() if missing & defined), None)):
            break
        found.append(path)
        functions |= beside.pop(path)
    return found


def _functions(text: str) -> Iterator[tuple[str, bool]]:
    """The name of each, and whether it has a body there."""
    code = code_only(text)
    for each in declarations(code):
        if (found := _DEVICE_FUNCTION.match(code, each.start, each.end)) and "__global__" not in found[0]:
            yield each.scope + found[1], found[2] == "{"
