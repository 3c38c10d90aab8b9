"""The parameters of a kernel's entry, and what each is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from tilecalc.errors import counted
from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.paths import shown_path
from tilecalc.native.source.definition import Definition
from tilecalc.native.source.kernel_scan import KernelEntry
from tilecalc.spec.type_layouts import TypeLayout

ParameterRole = Literal["input", "output", "shapes", "workspace", "tiling", "pointer", "value", "null"]


@dataclass(frozen=True)
class Parameter:
    """A parameter of the entry. Only a kernel with no host has the roles pointer, value and null."""

    name: str
    role: ParameterRole
    # Of the input or output in the Definition.
    index: int = 0
    # For a struct or a scalar that is passed by value, and for the struct behind an address.
    layout: TypeLayout | None = None

    @property
    def size_bytes(self) -> int:
        return self.layout.size_bytes if self.layout else 0

    @property
    def dtype(self) -> str | None:
        return self.layout.dtype if self.layout else None

    @property
    def is_for_sync(self) -> bool:
        return "sync" in self.name.lower()

    def decode(self, data: bytes) -> Any:
        return self.layout.decode(data) if self.layout else {}

    def encode(self, value: Any) -> bytes:
        return self.layout.encode(value, self.name) if self.layout else b""


@lru_cache(maxsize=64)
def _own_parameters(entry: KernelEntry) -> tuple[Parameter, ...]:
    names = [_declared_name(text, at) for at, text in enumerate(entry.parameters)]
    return tuple(Parameter(name, _role_by_name(name, text)) for name, text in zip(names, entry.parameters, strict=True))


def parameters_of(entry: KernelEntry, definition: Definition | None) -> list[Parameter]:
    if definition is None:
        return list(_own_parameters(entry))
    names = [each.name for each in _own_parameters(entry)]
    inputs, outputs = definition.inputs, definition.outputs
    roles: list[tuple[ParameterRole, int]] = [("input", at) for at in range(len(inputs))]
    roles += [("output", at) for at in range(len(outputs))]
    roles += [("shapes", 0)] * any(port.shape_from_kernel for port in outputs)
    rest: Sequence[ParameterRole] = ("workspace", "tiling")
    if len(names) == len(roles) + 1:
        rest = ("tiling",) if "tiling" in names[-1].lower() else ("workspace",)
    if len(names) != len(roles) + len(rest):
        raise DoesNotCompile(
            f"{shown_path(entry.file)}:{entry.line}: {entry.name} takes {counted(len(names), 'parameter')}, but is "
            f"called with {len(roles) + 2}: the OpDef's {counted(len(inputs), 'input')} and "
            f"{counted(len(outputs), 'output')}, then the workspace and the tiling."
        )
    roles += [(role, 0) for role in rest]
    return [Parameter(name, role, index) for name, (role, index) in zip(names, roles, strict=True)]


def _declared_name(declaration: str, position: int) -> str:
    words = re.findall(r"\w+|\*", re.sub(r"\[\[.*?\]\]|__attribute__\s*\(\(.*\)\)|=.*|\[.*", "", declaration))
    return words[-1] if len(words) > 1 and words[-1] != "*" else f"parameter{position + 1}"


def _role_by_name(name: str, declaration: str) -> ParameterRole:
    if "*" not in declaration:
        return "value"
    if "tiling" in name.lower():
        return "tiling"
    return "workspace" if "workspace" in name.replace("_", "").lower() else "pointer"
