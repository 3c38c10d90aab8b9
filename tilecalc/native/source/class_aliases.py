"""Clang lets `Alias<T>::Init() {…}` define a member of the class template that the alias stands for. g++ does not."""

import re
from collections.abc import Mapping
from pathlib import Path

from tilecalc.native.source.cpp_text import code_only

_ALIAS = re.compile(r"\btemplate\s*<([^<>;{}]*)>\s*using\s+(\w+)\s*=\s*(\w+)\s*<([\w\s,]*)>\s*;")


def with_classes_for_aliases(texts: Mapping[Path, str]) -> dict[Path, str]:
    """Empty if nothing changes."""
    changed = {path: _with_classes(text) for path, text in texts.items()}
    return changed if changed != texts else {}


def _with_classes(text: str) -> str:
    for parameters, alias, original, arguments in _ALIAS.findall(text):
        code = code_only(text)
        passes_all_on = re.findall(r"(\w+)\s*(?:,|$)", parameters) == re.findall(r"\w+", arguments)
        if passes_all_on and "=" not in parameters and re.search(rf"\b(class|struct)\s+{original}\b", code):
            for found in reversed([*re.finditer(rf"\b{alias}(?=\s*<[\w\s,]*>\s*::\s*\w+\s*\()", code)]):
                text = text[: found.start()] + original + text[found.end() :]
    return text
