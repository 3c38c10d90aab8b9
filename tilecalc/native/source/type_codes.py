"""The toolkit's numbers for dtypes and formats, read from the one table that the C++ uses too."""

import re
from typing import NamedTuple

from tilecalc.native.paths import INCLUDE


class ToolkitDtype(NamedTuple):
    # Such as DT_FLOAT16, 1 and half.
    macro: str
    code: int
    kernel_type: str


_TABLES = (INCLUDE / "tilecalc/host/type_codes.h").read_text(encoding="utf-8")
# By tilecalc's name.
TOOLKIT_DTYPES = {
    name: ToolkitDtype(macro, int(code), kernel_type)
    for macro, code, name, kernel_type in re.findall(r'ROW\((DT_\w+), (\d+), "(\w+)", \d+, "(\w+)"\)', _TABLES)
}
DTYPE_NAMES = {dtype.code: name for name, dtype in TOOLKIT_DTYPES.items()}
FORMAT_CODES = {name: int(code) for name, code in re.findall(r"ROW\(FORMAT_(\w+), (\d+)\)", _TABLES)}
FORMAT_NAMES = {code: name for name, code in FORMAT_CODES.items()}
# The rank of a tensor in a format that names its axes.
FORMAT_RANKS = {"NCL": 3, "NCHW": 4, "NHWC": 4, "HWCN": 4, "NCDHW": 5, "NDHWC": 5, "NC1HWC0": 5, "NDC1HWC0": 6}
# As which PyTorch passes a plain tensor.
PLAIN_FORMAT_OF_RANK = {FORMAT_RANKS[name]: name for name in ("NCL", "NCHW", "NCDHW")}


def kernel_macros() -> str:
    """A kernel compares these in #if, so they cannot be enumerators."""
    codes = {dtype.macro: dtype.code for dtype in TOOLKIT_DTYPES.values()}
    codes |= {f"FORMAT_{name}": code for name, code in FORMAT_CODES.items()}
    return "".join(f"#define {prefix}{name} {code}\n" for name, code in codes.items() for prefix in ("", "C_"))


def types_from_codes(has_small_floats: bool) -> str:
    """TypeFromId, by which a template key's dtype code becomes a type."""
    known = r"\w+" if has_small_floats else r"float|half|double|bool|bfloat16_t|u?int\d+_t"
    return "template <int kCode> struct TypeFromId;\n" + "".join(
        f"template <> struct TypeFromId<{dtype.code}> {{ using type = {dtype.kernel_type}; }};\n"
        for dtype in TOOLKIT_DTYPES.values()
        if re.fullmatch(known, dtype.kernel_type)
    )
