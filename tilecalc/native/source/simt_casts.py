"""In SIMT code a float saturates when it becomes an integer. These edits make a CPU's compiler do the same."""

import re
from collections.abc import Iterator

from tilecalc.native.source.cpp_text import arguments_at

_STATIC_CAST = re.compile(r"\bstatic_cast\s*<\s*(?!(?:float|double|half|bool|void)\b)([\w: ]+)>\s*\(\s*")
_C_CAST = re.compile(
    r"(?:(?<=[^\w\s])|\breturn|\belse)\s*"
    r"\(\s*(u?int(?:32|64)_t|int|unsigned(?: int)?|(?:unsigned )?long(?: long)?)\s*\)"
    r"(?=[\s(*]*(\w+))"
)
_NO_VARIABLE = ("nullptr", "const", "noexcept", "override", "final", "__attribute__")


def saturating_casts(code: str) -> Iterator[tuple[int, int, str]]:
    """Insertions. See simt/casts.h for what they call."""
    for found in _STATIC_CAST.finditer(code):
        operand = arguments_at(code, code.rindex("(", 0, found.end()))
        # An #if may give it two ends.
        if len(operand) == 1 and "#" not in operand[0] and _has_variable(operand[0]):
            end = found.end() + len(operand[0])
            yield found.end(), found.end(), f"(::tilecalc::simt::CastTo<{found[1]}>(), "
            yield end, end, ")"
    for found in _C_CAST.finditer(code):
        if _has_variable(found[2]):
            yield found.end(), found.end(), f"(::tilecalc::simt::Integer<{found[1]}>)"


def _has_variable(code: str) -> bool:
    """Literals and macros are left as they are, since tiling keys and null pointers are read from them."""
    return any(not word.isupper() and word not in _NO_VARIABLE for word in re.findall(r"\b[A-Za-z_]\w*", code))
