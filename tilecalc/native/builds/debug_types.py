"""Reads the layouts of structs from a library's debug information."""

import re
from collections.abc import Iterator
from pathlib import Path

from elftools.dwarf.die import DIE
from elftools.dwarf.enums import ENUM_DW_ATE
from elftools.elf.elffile import ELFFile

from tilecalc.spec.type_layouts import StructMember, TypeLayout, array, scalar

_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_SCOPES = (*_STRUCTS, "DW_TAG_namespace", "DW_TAG_subprogram", "DW_TAG_lexical_block")
# Most of the entries lie in these, and reading an entry is slow.
_LIBRARY_NAMESPACES = ("std", "__gnu_cxx")
_KINDS = {
    ENUM_DW_ATE[f"DW_ATE_{name}"]: kind
    for name, kind in {"boolean": "b", "float": "f", "complex_float": "f", "signed": "i", "signed_char": "i"}.items()
}


def read_structs(library: Path, name_pattern: str) -> list[TypeLayout]:
    """The structs, or names for structs, whose unqualified name matches."""
    with library.open("rb") as file:
        units = ELFFile(file).get_dwarf_info(follow_links=False).iter_CUs()
        types = (entry for unit in units for entry in _types_in(unit.get_top_DIE()))
        layouts = (_layout(entry) for entry in types if re.fullmatch(name_pattern, _name(entry)))
        return [layout for layout in layouts if layout.members]


def _types_in(scope: DIE) -> Iterator[DIE]:
    for entry in scope.iter_children():
        if entry.tag in (*_STRUCTS, "DW_TAG_typedef"):
            yield entry
        if entry.tag in _SCOPES and _name(entry) not in _LIBRARY_NAMESPACES:
            yield from _types_in(entry)


def _name(entry: DIE) -> str:
    name = entry.attributes.get("DW_AT_name")
    return str(name.value.decode(errors="replace")) if name else ""


def _number(entry: DIE, attribute: str) -> int:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return found.value if found and isinstance(found.value, int) else 0


def _type_of(entry: DIE) -> TypeLayout:
    return _layout(entry.get_DIE_from_attribute("DW_AT_type"))


def _layout(entry: DIE) -> TypeLayout:
    size_bytes = _number(entry, "byte_size")
    if entry.tag in _STRUCTS:
        return _struct(entry)
    if entry.tag == "DW_TAG_base_type":
        return scalar(_KINDS.get(_number(entry, "encoding"), "u"), size_bytes)
    if entry.tag == "DW_TAG_array_type":
        layout = _type_of(entry)
        for axis in reversed([child for child in entry.iter_children() if child.tag == "DW_TAG_subrange_type"]):
            bounded = "DW_AT_upper_bound" in axis.attributes
            layout = array(layout, _number(axis, "upper_bound") + 1 if bounded else _number(axis, "count"))
        return layout
    if entry.tag in ("DW_TAG_pointer_type", "DW_TAG_reference_type"):
        return scalar("u", 8)
    return _type_of(entry) if "DW_AT_type" in entry.attributes else scalar("u", size_bytes)


def _struct(entry: DIE) -> TypeLayout:
    if _name(entry) == "Float16<tilecalc::HalfFormat>":
        return scalar("f", 2)
    members: list[StructMember] = []
    for child in entry.iter_children():
        # Static members and bit fields have no bytes of their own.
        has_no_bytes = child.attributes.keys() & {"DW_AT_declaration", "DW_AT_bit_size"}
        if child.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or has_no_bytes:
            continue
        offset, layout = _number(child, "data_member_location"), _type_of(child)
        if _name(child):
            members.append(StructMember(_name(child), offset, layout))
        else:
            members += [each._replace(offset_bytes=offset + each.offset_bytes) for each in layout.members]
    return TypeLayout(_number(entry, "byte_size"), members=tuple(members), name=_name(entry))
