"""Reads the layout of a struct from an object file's debug information, which readelf prints."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tilecalc.spec.type_layouts import StructMember, TypeLayout, array, scalar

_ENTRY = re.compile(r" <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+(?: \(DW_TAG_(\w+)\))?\n((?:    .*\n)*)")
_ATTRIBUTE = re.compile(r"DW_AT_(\w+) *: (?:\(.*?\): )*(.*)")
_STRUCTS = ("structure_type", "class_type", "union_type")


class _Entry(NamedTuple):
    depth: int
    tag: str
    attributes: dict[str, str]
    end: int

    def number(self, attribute: str) -> int:
        found = re.search(r"0x[0-9a-f]+|\d+", self.attributes.get(attribute, ""))
        return int(found[0], 0) if found else 0


class DebugTypes:
    def __init__(self, object_file: Path) -> None:
        readelf = shutil.which("readelf")
        self._text = ""
        if readelf:
            command = [readelf, "--debug-dump=info", str(object_file)]
            self._text = subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")

    def structs(self, name_pattern: str) -> Iterator[TypeLayout]:
        """The structs, or names for structs, whose unqualified name matches."""
        for found in re.finditer(rf"DW_AT_name *: (?:\(.*\): )?(?:{name_pattern})$", self._text, re.MULTILINE):
            entry = self._entry(self._text.rfind("\n <", 0, found.start()) + 1)
            if entry.tag in (*_STRUCTS, "typedef") and (layout := self._layout(entry)).members:
                yield layout

    def _entry(self, position: int) -> _Entry:
        found = _ENTRY.match(self._text, position)
        if not found:
            return _Entry(0, "", {}, len(self._text))
        return _Entry(int(found[1]), found[3] or "", dict(_ATTRIBUTE.findall(found[4])), found.end())

    def _children(self, parent: _Entry) -> Iterator[_Entry]:
        entry = self._entry(parent.end)
        while entry.depth > parent.depth:
            if entry.depth == parent.depth + 1:
                yield entry
            entry = self._entry(entry.end)

    def _type_of(self, entry: _Entry) -> TypeLayout:
        position = self._text.find(f"><{entry.number('type'):x}>: Abbrev")
        return self._layout(self._entry(self._text.rfind("\n", 0, position) + 1)) if position >= 0 else TypeLayout(0)

    def _layout(self, entry: _Entry) -> TypeLayout:
        size_bytes = entry.number("byte_size")
        if entry.tag in _STRUCTS:
            return self._struct(entry)
        if entry.tag == "base_type":
            encoding = entry.attributes.get("encoding", "")
            kinds = (("boolean", "b"), ("float", "f"), ("(signed", "i"))
            return scalar(next((kind for word, kind in kinds if word in encoding), "u"), size_bytes)
        if entry.tag == "array_type":
            layout = self._type_of(entry)
            for axis in reversed([child for child in self._children(entry) if child.tag == "subrange_type"]):
                bounded = "upper_bound" in axis.attributes
                layout = array(layout, axis.number("upper_bound") + 1 if bounded else axis.number("count"))
            return layout
        if entry.tag == "pointer_type":
            return scalar("u", 8)
        return self._type_of(entry) if "type" in entry.attributes else scalar("u", size_bytes)

    def _struct(self, entry: _Entry) -> TypeLayout:
        name = entry.attributes.get("name", "")
        if name == "Float16<tilecalc::HalfFormat>":
            return scalar("f", 2)
        members: list[StructMember] = []
        for child in self._children(entry):
            # Static members and bit fields have no bytes of their own.
            if child.tag not in ("member", "inheritance") or child.attributes.keys() & {"declaration", "bit_size"}:
                continue
            offset, layout = child.number("data_member_location"), self._type_of(child)
            if "name" in child.attributes:
                members.append(StructMember(child.attributes["name"], offset, layout))
            else:
                members += [each._replace(offset_bytes=offset + each.offset_bytes) for each in layout.members]
        return TypeLayout(entry.number("byte_size"), members=tuple(members), name=name)
