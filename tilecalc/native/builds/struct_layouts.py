"""The layouts of a library's structs. They are kept in the build cache, since to read them would slow every run."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

from tilecalc.native.builds.cache import code_digest, digest, remembered
from tilecalc.spec.type_layouts import StructMember, TypeLayout


def structs_in(built: Path, name_pattern: str, typed: Callable[[], Path] | None = None) -> list[TypeLayout]:
    """`built` is from the cache. Unless it was compiled WITH_TYPES, `typed` builds a library like it that is."""

    def read() -> object:
        from tilecalc.native.builds.debug_types import read_structs

        return [astuple(layout) for layout in read_structs(typed() if typed else built, name_pattern)]

    key = digest(code_digest("native/builds/debug_types.py", "spec/type_layouts.py"), str(built), name_pattern)
    return [_layout(*each) for each in remembered(key, read)]


def _layout(size_bytes: int, dtype: str | None, element: Any, members: Any, name: str) -> TypeLayout:
    fields = tuple(StructMember(field, offset, _layout(*layout)) for field, offset, layout in members)
    return TypeLayout(size_bytes, dtype, element and _layout(*element), fields, name)
