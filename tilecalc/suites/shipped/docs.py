"""The sentences of an operator's README and docs that hold for one chip, in Chinese or English."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.files import read_bytes
from tilecalc.rules.target import Target

_OTHER_PART = re.compile(
    r"实现|设计|性能|测试|示例|原理|调用|返回值|(?i:design|implement|performance|test|example|return)"
)
# The tables of error codes say what is wrong, and not what is right.
_ERROR_CODE = re.compile(r"ACLNN_ERR_")
# A line, and the list below it, may be for other chips only.
_CHIP = re.compile(r"Atlas|Ascend ?\d|Kirin")
_PRODUCTS_BY_ARCH = {"2201": re.compile(r"Atlas ?A[23]|910(?:B|_93)"), "3510": re.compile(r"Ascend ?950|910_95")}
_HAS_NUMBER = re.compile(r"\d|偶数|even")
_BREAK = re.compile(r"[。\uff1b;|]|\.(?:\s+|$)|</?(?:br|li|td|ul|p)\b[^>]*>")
_MARKUP = re.compile(r"</?[a-z][^<>]*>|\*\*|`|^\s*(?:[-*+>]\s+|\d+\.\s+)+")
# The first cell of a row, with the C type that may follow the name.
_ROW = re.compile(r"(?:<tr\b[^>]*>\s*<td\b[^>]*>|^[ \t]*\|)[\s`*]*(\w*)|</tr>|^[ \t]*$", re.MULTILINE | re.ASCII)


class Sentence(NamedTuple):
    text: str
    file: Path
    line: int


def plain_name(name: str) -> str:
    """The same for a port and for its parameter in an aclnn function."""
    return name.removesuffix("Optional").replace("_", "").lower()


class Docs:
    def __init__(self, folder: Path, target: Target) -> None:
        self._folder, self._our_products = folder, _PRODUCTS_BY_ARCH[target.name]

    def place(self, file: Path, line: int) -> str:
        return f"{file.relative_to(self._folder)}:{line}"

    def sentences(self, telling: re.Pattern[str] = _HAS_NUMBER) -> Iterator[Sentence]:
        """Of the lines that match `telling`."""
        for file, number, line in self._lines:
            for piece in _BREAK.split(html.unescape(line)) if telling.search(line) else ():
                yield Sentence(_MARKUP.sub("", piece).strip(), file, number)

    def parameter_of(self, sentence: Sentence) -> str:
        """The `plain_name` of the table's row that has it, or ""."""
        text, line = self._texts[sentence.file], sentence.line
        starts = ((text.count("\n", 0, row.start()) + 1, row[1] or "") for row in _ROW.finditer(text))
        # A row may end on the line of its last cell.
        names = [name for start, name in starts if start < line or (start == line and name)]
        return plain_name(names[-1]) if names else ""

    @cached_property
    def _texts(self) -> dict[Path, str]:
        files = [*sorted(self._folder.glob("README*.md")), *sorted(self._folder.glob("docs/*.md"))]
        texts = {}
        for file in filter(Path.is_file, files):
            with suppress(InputError):
                texts[file] = read_bytes(file).decode("utf-8-sig", errors="replace")
        return texts

    @cached_property
    def _lines(self) -> list[tuple[Path, int, str]]:
        return [(file, *each) for file, text in self._texts.items() for each in self._lines_of_rules(text)]

    def _lines_of_rules(self, text: str) -> Iterator[tuple[int, str]]:
        is_code = is_error_table = False
        # The level of the heading that began a part on something else.
        other_part = 0
        other_chips_indent: int | None = None
        for number, line in enumerate(text.split("\n"), 1):
            is_code ^= line.lstrip().startswith("```")
            if not is_code and (heading := re.match(r"(#+)\s", line)) and not 0 < other_part < len(heading[1]):
                other_part = len(heading[1]) if len(heading[1]) > 1 and _OTHER_PART.search(line) else 0
            is_error_table |= bool(_ERROR_CODE.search(line)) and line.lstrip().startswith(("<", "|"))
            indent = len(line) - len(line.lstrip())
            if line.strip() and (other_chips_indent is None or indent <= other_chips_indent):
                other_chips_indent = indent if _CHIP.search(line) and not self._our_products.search(line) else None
            if not (is_code or other_part or is_error_table) and other_chips_indent is None:
                yield number, line
            is_error_table &= "</table>" not in line and not line.lstrip().startswith(("|", "#"))
