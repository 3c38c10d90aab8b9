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
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)(.*)", re.DOTALL)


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
    # What uses host code is host code too.
    while going := [place for place, body in kept.items() if marks.search(body)]:
        names = set()
        for path, start, end in going:
            declared = _DECLARED_NAME.search(kept.pop((path, start, end)).partition("{")[0] + "{")
            names |= {declared[1] or declared[2]} if declared else set()
            text = stripped[path]
            stripped[path] = text[:start] + blanked_but_directives(codes[path][start:end], text[start:end]) + text[end:]
        names = {name for name in names if not re.search(rf"\b{name}\b", on_device)}
        marks = re.compile(rf"\b({'|'.join(names) or '(?!)'})\b")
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
