"""The start of a launcher for a kernel that has none, with the kernel's real parameters."""

import json
from collections.abc import Iterator
from contextlib import suppress
from keyword import iskeyword

from tilecalc.errors import InputError, Problem, printable
from tilecalc.native.builds.variant import Kernel, KernelCall
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.source.parameters import Parameter, parameters_of
from tilecalc.spec.type_layouts import TypeLayout

_INDENT = "    "


def needs_launcher(kernel: Kernel, problem: str) -> NeedsFlags:
    """`problem` is the sentence that leads to the skeleton."""
    start = "A launcher is a Python file like this. Name the tensors with --input, --inout and --result."
    return NeedsFlags(Problem(f"{problem} {start}", excerpt=("", *map(printable, _lines(kernel)))))


def _lines(kernel: Kernel) -> Iterator[str]:
    entries = kernel.likely_entries()
    entry = entries[0]
    structs = {name: str(each) for name, each in kernel.structs_behind(entry).items()}
    parameters: list[Parameter] = parameters_of(entry, None)
    # Without a build the parameters still have their names.
    with suppress(InputError):
        parameters = [
            *kernel.called(KernelCall(kernel.named_entry or entry.name, structs=(*structs.items(),))).parameters
        ]
    tensors = [name for name in kernel.tensor_pointers() if not iskeyword(name)]
    yield f"def launch({', '.join([*tensors, 'chip'])}):"
    yield f"{_INDENT}# A tensor has shape and dtype, and the chip has cores and ub. Raise ValueError to refuse a case."
    yield f"{_INDENT}return {{"
    if entries[1:]:
        yield f'{_INDENT * 2}"entry": "{entry.name}",  # or {", ".join(each.name for each in entries[1:])}'
    elif entry.is_template and not kernel.named_entry:
        yield f'{_INDENT * 2}"entry": "{entry.name}<...>",'
    yield f'{_INDENT * 2}"block_dim": ...,'
    if kernel.runs_in_threads:
        yield f'{_INDENT * 2}"threads": ...,'
    if any(each.role == "workspace" for each in parameters):
        yield f'{_INDENT * 2}"workspace": 0,  # bytes'
    yield f'{_INDENT * 2}"arguments": {{'
    for each in parameters:
        if each.role in ("value", "tiling") or each.name in structs:
            yield from _argument(each, structs.get(each.name, ""))
    yield f"{_INDENT * 2}}},"
    yield f"{_INDENT}}}"


def _argument(parameter: Parameter, struct: str) -> Iterator[str]:
    if parameter.role == "value":
        return _value(parameter.name, parameter.layout, 3)
    opening = f"({json.dumps(struct or 'StructName')}, "
    return _value(parameter.name, parameter.layout or TypeLayout(0), 3, opening, ")")


def _value(name: str, layout: TypeLayout | None, depth: int, opening: str = "", closing: str = "") -> Iterator[str]:
    start = f'{_INDENT * depth}"{name}": {opening}'
    if layout and layout.members and not layout.name.startswith("Float16<"):
        yield f"{start}{{"
        for member in layout.members:
            yield from _value(member.name, member.layout, depth + 1)
        yield f"{_INDENT * depth}}}{closing},"
    elif layout and layout.element:
        yield f"{start}[...],  # up to {layout.size_bytes // max(layout.element.size_bytes, 1)} values"
    else:
        remark = f"  # {layout.dtype}" if layout and layout.dtype else ""
        yield f"{start}{'{...}' if opening else '...'}{closing},{remark}"
