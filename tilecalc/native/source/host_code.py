"""Leaves the host's code out of a kernel's own files: the <<<…>>> call, main, and what calls ACL or PyTorch."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tilecalc.native.source.cpp_text import DIRECTIVE, blanked_but_directives, code_only, declarations

_HOST_CODE = re.compile(
    r"<<<|\bmain\s*\(|\b(acl(rt|nn|Init|Finalize|Error|Float16)\w*|ACL_\w+|\w+_ACL|ICPU_\w+|Gm(Alloc|Free)|PYBIND11_\w+|TORCH_\w+)\b"
    r"|\b(at|c10|c10_npu|at_npu|torch|pybind11|platform_ascendc|matmul_tiling|optiling|gert)::"
    r"|\bnamespace\s+(at|c10|torch|\w+\s*=\s*pybind11)\b|\bstd::(cout|cerr|vector|string|[io]?fstream)\b"
    r"|\b((BEGIN|END)_TILING_DATA_DEF|TILING_DATA_FIELD_DEF\w*|REGISTER_TILING_DATA_CLASS|ge::Shape|TensorShape)\b"
    r"|\bmem(cpy|set)(_s)?\s*\("
)
_DEVICE_CODE = re.compile(r"\b(__aicore__|__global__|__vector__|__simd_\w+|__simt_\w+)")
_DECLARED_NAME = re.compile(r"\b(?:struct|class)\s+(\w+)\s*[:{]|(\w+)\s*[(=[{]")
_NESTED_NAME = re.compile(
    r"(?:\s|\w+\s*:(?!:))*(?:(?:struct|class|union|enum)\b[^{;]*?(\w+)\s*(?::[^{;]*)?\{"
    r"|(?:using|static\s+const|(?:static\s+)?constexpr)\b[^=(;]*?(\w+)\s*=|typedef\b[^;]*?(\w+)\s*;)"
)
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)(.*)", re.DOTALL)


class _HostClass:
    """The kernel may need the types and constants in it."""

    def __init__(self, name: str, code: str, start: int, end: int) -> None:
        self._name, self._code, self._start, self._end = name, code, start, end
        self._body = code.find("{", start, end) + 1 or end
        self._members: dict[str, tuple[int, int]] = {}
        for each in declarations(code[self._body : end - 1]):
            span = self._body + each.start, self._body + each.end
            if (found := _NESTED_NAME.match(code, *span)) and not _HOST_CODE.search(code, *span):
                self._members[found[found.lastindex or 0]] = span
        # A pattern for its other uses, which are the host's.
        self.use = rf"\b{name}\b(?!\s*::\s*({'|'.join(self._members) or '(?!)'})\b)"

    def needed_by(self, other_code: str) -> list[tuple[int, int]]:
        """Where those members lie, and the frame around them."""
        needed = [name for name in self._members if re.search(rf"\b{self._name}\s*::\s*{name}\b", other_code)]
        for name in needed:
            words = set(re.findall(r"\w+", self._code[slice(*self._members[name])]))
            needed += [each for each in self._members if each in words and each not in needed]
        if not needed:
            return []
        head = re.compile(rf"\b{self._name}\b").search(self._code, self._start)
        assert head is not None
        marks = re.compile(r"\b(public|protected|private)\s*:|;").finditer(self._code, self._body, self._end)
        frame = [(self._start, head.end()), (self._body - 1, self._body), (self._end - 1, self._end)]
        return [*frame, *(each.span() for each in marks), *(self._members[name] for name in needed)]


def without_host_code(texts: Mapping[Path, str]) -> dict[Path, str]:
    """The files with blanks in place of host code, so that every line keeps its number. {} if there is none."""
    codes = {path: code_only(text) for path, text in texts.items()}
    if not any(re.search(r"<<<|\bmain\s*\(", code) for code in codes.values()):
        return {}
    kept = {
        (path, start, end): body
        for path, code in codes.items()
        for start, end, _ in declarations(code)
        if not _DEVICE_CODE.search(body := DIRECTIVE.sub("", code[start:end]))
    }
    on_device = " ".join(
        code[start:end]
        for path, code in codes.items()
        for start, end, _ in declarations(code)
        if (path, start, end) not in kept
    )
    stripped = dict(texts)
    marks = re.compile("|".join([_HOST_CODE.pattern, *(rf"\b{name}\b" for name in _launch_macros(codes.values()))]))
    classes: dict[str, tuple[Path, _HostClass]] = {}
    # What uses host code is host code too.
    while going := [place for place, body in kept.items() if marks.search(body)]:
        names = set()
        for path, start, end in going:
            declared = _DECLARED_NAME.search(kept.pop((path, start, end)).partition("{")[0] + "{")
            names |= {declared[1] or declared[2]} if declared else set()
            if declared and declared[1]:
                classes[declared[1]] = path, _HostClass(declared[1], codes[path], start, end)
            text = stripped[path]
            stripped[path] = text[:start] + blanked_but_directives(codes[path][start:end], text[start:end]) + text[end:]
        names = {name for name in names if not re.search(rf"\b{name}\b", on_device)}
        marks = re.compile(
            "|".join(classes[name][1].use if name in classes else rf"\b{name}\b" for name in names) or "(?!)"
        )
    left = " ".join([on_device, *kept.values()])
    for path, host_class in classes.values():
        for start, end in host_class.needed_by(left):
            stripped[path] = stripped[path][:start] + texts[path][start:end] + stripped[path][end:]
    return stripped


def _launch_macros(codes: Iterable[str]) -> set[str]:
    """Those that hold a <<<…>>> call, also through another macro."""
    defined = (_MACRO.match(each[0]) for code in codes for each in DIRECTIVE.finditer(code))
    macros = [(each[1], each[2]) for each in defined if each and not _DEVICE_CODE.search(each[2])]
    found: set[str] = set()
    new = {name for name, body in macros if "<<<" in body}
    while new:
        found |= new
        new = {name for name, body in macros if new.intersection(re.findall(r"\w+", body))} - found
    return found
