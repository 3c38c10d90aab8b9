"""The plain structs that a kernel gets in place of its host's BEGIN_TILING_DATA_DEF classes."""

from collections.abc import Callable

from tilecalc.native.source.definition import Definition
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES
from tilecalc.spec.type_layouts import TypeLayout


def struct_for_key(definition: Definition, tiling_key: int) -> str:
    by_registered_name = dict(definition.tiling_classes)
    layout = by_registered_name.get(f"{definition.name}_{tiling_key}") or by_registered_name.get(definition.name)
    return layout.name if layout else ""


def struct_declarations(definition: Definition, is_defined: Callable[[str], bool]) -> str:
    """`is_defined` tells the structs that the kernel's own source has."""
    declared: dict[str, str] = {}

    def declare(layout: TypeLayout) -> None:
        if layout.name in declared or layout.name in definition.library_classes or is_defined(layout.name):
            return
        lines, after_struct = [], False
        for name, _, member in layout.members:
            element = member.element or member
            if not element.dtype:
                declare(element)
            type_name = TOOLKIT_DTYPES[element.dtype].kernel_type if element.dtype else element.name
            length = f"[{member.size_bytes // element.size_bytes}]" if member.element else ""
            # The host gives a nested struct a whole number of 8 B words.
            aligned = "alignas(8) " if after_struct or not element.dtype else ""
            lines.append(f"    {aligned}{type_name} {name}{length} = {{}};\n")
            after_struct = not element.dtype
        declared[layout.name] = f"struct {layout.name} {{\n{''.join(lines)}}};\n"

    for _, layout in definition.tiling_classes:
        declare(layout)
    return "".join(declared.values())
