"""The line where each of a config's cases starts, which neither the TOML nor the JSON parser tells."""

import re
from collections.abc import Iterator

_TOML_TABLE = re.compile(r"""^[ \t]*\[\[[ \t]*["']?cases["']?[ \t]*\]\]""", re.MULTILINE)
_TOML_INLINE_TABLE = re.compile(r"^[ \t]*\{", re.MULTILINE)
_JSON_STRING_OR_BRACKET = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|([][{}])')


def case_lines(text: str, is_json: bool, case_count: int) -> list[int | None]:
    """All None where the text does not show exactly as many starts as there are cases."""
    if is_json:
        starts = list(_json_starts(text))
    else:
        starts = [match.start() for match in list(_TOML_TABLE.finditer(text)) or _TOML_INLINE_TABLE.finditer(text)]
    if len(starts) != case_count:
        return [None] * case_count
    lines: list[int | None] = []
    line, counted_to = 1, 0
    for start in starts:
        line += text.count("\n", counted_to, start)
        counted_to = start
        lines.append(line)
    return lines


def _json_starts(text: str) -> Iterator[int]:
    """The objects in a top-level list. Only `cases` is such a list."""
    open_brackets: list[str] = []
    for match in _JSON_STRING_OR_BRACKET.finditer(text):
        if match[1] in ("{", "["):
            open_brackets.append(match[1])
            if open_brackets == ["{", "[", "{"]:
                yield match.start()
        elif match[1]:
            del open_brackets[-1:]
