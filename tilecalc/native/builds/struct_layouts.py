"""The layouts of a library's structs. They are kept in the build cache, since to read them would slow every run."""

from dataclasses import astuple
from pathlib import Path
from typing import Any

from tilecalc.native.builds.cache import code_digest, digest, remembered
from tilecalc.spec.type_layouts import StructMember, TypeLayout


def structs_in(library: Path, name_pattern: str) -> list[TypeLayout]:
    """The library is from the cache, and was compiled WITH_TYPES."""

    def read() -> object:
        from tilecalc.native.builds.debug_types import read_structs

        return [astuple(layout) for layout in read_structs(library, name_pattern)]

    key = digest(code_digest("native/builds/debug_types.py", "spec/type_layouts.py"), str(library), name_pattern)
    return [_layout(*each) for each in remembered(key, read)]


def _layout(size_bytes: int, dtype: str | None, element: Any, members: Any, name: str) -> TypeLayout:
    fields = tuple(StructMember(field, offset, _layout(*layout)) for field, offset, layout in members)
    return TypeLayout(size_bytes, dtype, element and _layout(*element), fields, name)
