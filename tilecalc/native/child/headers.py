"""Writes the protocol's records as C++. After a change to them, run `python -m tilecalc.native.child.headers`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from tilecalc.native.child import host_records, kernel_records
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.child.wire import Bits, Unsigned, is_enum, is_record, without_none
from tilecalc.native.paths import STANDIN

_PLAIN = {
    bool: "bool",
    int: "int64_t",
    Unsigned: "uint64_t",
    Bits: "wire::Bits",
    float: "double",
    str: "std::string",
    Path: "std::string",
    bytes: "wire::Bytes",
    SharedBytes: "wire::Descriptor",
}
_HEADER = """\
// Written by `python -m tilecalc.native.child.headers` from {source},
// which explains each field.
// clang-format off
#pragma once

#include "child/wire.h"

namespace tilecalc::{namespace} {{

{declarations}
}}  // namespace tilecalc::{namespace}
"""


class _Header:
    def __init__(self, module: ModuleType) -> None:
        self._names = {value: name for name, value in vars(module).items() if get_origin(value) is Literal}
        # Each after those that it uses.
        self.declarations: dict[Any, str] = {}

    def type_of(self, kind: Any) -> str:
        if kind in _PLAIN:
            return _PLAIN[kind]
        if inner := without_none(kind):
            return f"std::optional<{self.type_of(inner)}>"
        if get_origin(kind) in (tuple, Sequence):
            return f"std::vector<{self.type_of(get_args(kind)[0])}>"
        if get_origin(kind) is Mapping:
            return f"std::map<std::string, {self.type_of(get_args(kind)[1])}>"
        name: str = self._names.get(kind) or kind.__name__
        if kind not in self.declarations:
            self.declarations[kind] = ""
            words = [each.value for each in kind] if is_enum(kind) else get_args(kind)
            text = self._struct(name, kind) if is_record(kind) else _enum(name, words)
            del self.declarations[kind]
            self.declarations[kind] = text
        return name

    def _struct(self, name: str, record: Any) -> str:
        fields = get_type_hints(record)
        members = "".join(f"    {self.type_of(kind)} {field}{{}};\n" for field, kind in fields.items())
        return f"struct {name} {{\n{members}    TILECALC_FIELDS({', '.join(fields)})\n}};\n"


def _enum(name: str, words: Sequence[str]) -> str:
    members = "".join(f"    {''.join(map(str.capitalize, re.split('[-_ ]', word)))},\n" for word in words)
    spelled = ", ".join(f'"{word}"' for word in words)
    return f"enum class {name} : uint8_t {{\n{members}}};\nTILECALC_WORDS({name}, {spelled})\n"


def headers() -> dict[Path, str]:
    """The text that each header should have."""
    texts = {}
    for module, side in ((kernel_records, "kernel"), (host_records, "host")):
        header = _Header(module)
        for message in module.MESSAGES:
            header.type_of(message)
        texts[STANDIN / "runtime" / side / "protocol.h"] = _HEADER.format(
            source=f"{module.__name__.replace('.', '/')}.py",
            namespace="protocol" if side == "kernel" else "host::protocol",
            declarations="\n".join(header.declarations.values()),
        )
    return texts


if __name__ == "__main__":
    for path, text in headers().items():
        path.write_text(text, encoding="utf-8")
