"""The errors in the output of g++ or Clang."""

import os
import re
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

_ERROR = re.compile(r"^(.+?):(\d+):(?:(\d+):)? (?:fatal )?error: (.*)", re.MULTILINE)
# g++ says what led to an error before it, and Clang after it.
_LEAD = re.compile(
    r"(?:^.*: +(?:In instantiation of|In substitution of|required from|required by|in '?constexpr).*\n)+\Z", re.M
)
_PLACE = re.compile(
    r"^(.+?):(\d+):(\d+): +(?:required from|note: in (?:expansion|instantiation)|in '?constexpr)", re.MULTILINE
)
# How they say that a name is unknown, or is not known in that form.
_UNKNOWN_NAME = re.compile(
    r"'(?:[\w:]+::)?(?P<a>\w+)'(?: in (?:namespace )?'(?P<owner_a>.*?)')? (?:was not declared|has not been declared|"
    r"does not name a|is not a (?:namespace-name|type|template|class)|is not a member of '(?P<owner_b>.*?)')"
    r"|'(?P<owner_c>[^']*)'(?: \{aka '(?P<owner_d>.*?)'\})? has no member named '(?P<b>\w+)'"
    r"|there are no arguments to '(?P<c>\w+)'"
    r"|(?:undeclared identifier|unknown type name|no (?:member|type|template) named) '(?P<d>\w+)'"
    r"(?: in (?:namespace )?'(?P<owner_e>.*?)')?"
)


class Place(NamedTuple):
    file: Path
    line: int
    column: int

    def offset_in(self, text: str, name: str) -> int:
        """Compilers count tabs and wide letters in their own ways, so the name is looked for near the column."""
        *before, line = text.split("\n")[: self.line]
        column = min(max(self.column - 1, len(line) - len(line.lstrip())), len(line.rstrip()) - 1)
        named = [found.start() for found in re.finditer(rf"\b{name}\b", line)] if name else []
        return sum(len(each) + 1 for each in before) + min(named or [column], key=lambda at: abs(at - column))


class Complaint(NamedTuple):
    message: str
    # All that the compiler says of it.
    report: str
    at: Place
    # In the user's files: the error's own, and then those that led to it.
    places: tuple[Place, ...]
    # The line at the first of those.
    source: str
    # The name that the compiler does not know, and the class or namespace in which it looked, or "".
    name: str
    owner: str


def complaints_in(output: str, texts: Mapping[Path, str]) -> list[Complaint]:
    """`texts` has the user's files."""
    output = output.replace("\N{LEFT SINGLE QUOTATION MARK}", "'").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    errors = list(_ERROR.finditer(output))
    starts = []
    for error, earliest in zip(errors, [0, *(each.end() for each in errors)], strict=False):
        lead = _LEAD.search(output, earliest, error.start())
        starts.append(lead.start() if lead else error.start())
    return [
        _complaint(error, output[start:end], texts) for error, start, end in zip_longest(errors, starts, starts[1:])
    ]


def _complaint(error: re.Match[str], report: str, texts: Mapping[Path, str]) -> Complaint:
    message = re.sub(r" \[-[\w=+-]+\]$", "", error[4])
    found = [error.group(1, 2, 3), *_PLACE.findall(report)]
    places = [Place(Path(os.path.normpath(file)), int(line), int(column or 0)) for file, line, column in found]
    users = tuple(place for place in places if place.file in texts)
    source = "".join(texts[users[0].file].split("\n")[users[0].line - 1 : users[0].line]) if users else ""
    unknown = _UNKNOWN_NAME.search(message)
    groups = {key: value for key, value in unknown.groupdict().items() if value} if unknown else {}
    name = next((value for key, value in groups.items() if len(key) == 1), "")
    owners = [value for key, value in groups.items() if key.startswith("owner")]
    return Complaint(message, report, places[0], users, source, name, owners[-1] if owners else "")
