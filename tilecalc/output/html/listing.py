"""The user's source, with each line's time, its findings, and whether a sweep reached it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from tilecalc.files import source_line, source_line_count
from tilecalc.output.html.excerpts import places_of, shown_code
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.timing.estimate import LineTime

# For one page.
MOST_LINES = 3000
_CONTEXT_LINES = 2
# A fold takes room too.
_SHORTEST_FOLD = 4
# A line that takes less than this share of the costliest one's time may be folded away.
_NOTABLE_SHARE = 0.02


@dataclass
class LineFacts:
    # The largest first, with one for each pipe.
    times: list[LineTime] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    # None if the line has no code, or nothing was swept.
    is_reached: bool | None = None
    is_costly: bool = False
    # Its id, if links lead to it.
    anchor: str | None = None

    @property
    def is_notable(self) -> bool:
        return bool(self.marks) or self.is_costly or self.is_reached is False


class Passage(NamedTuple):
    numbers: range
    is_folded: bool
    # Empty if the page has no room for them.
    lines: list[tuple[int, str, LineFacts]]


class ListedFile(NamedTuple):
    name: str
    passages: list[Passage]
    is_notable: bool
    # Its lines with code that a sweep reached, and all of them.
    reached: int
    with_code: int


class Listing(NamedTuple):
    files: list[ListedFile]
    longest_microseconds: float
    anchors: Mapping[tuple[str, int], str]


def list_source(
    marker: Marker,
    times: Sequence[LineTime] = (),
    reached: Mapping[tuple[str, int], bool] | None = None,
    most_lines: int = MOST_LINES,
) -> Listing:
    """Files with findings come first, then the costliest. Notable lines get the room before the folded ones do."""
    by_file: dict[str, dict[int, LineFacts]] = {}

    def facts_of(file: str, line: int) -> LineFacts:
        return by_file.setdefault(file, {}).setdefault(line, LineFacts())

    for finding in marker.findings:
        for file, line in places_of(finding):
            if line <= source_line_count(file):
                facts_of(file, line).marks.append(marker.mark(finding, "source", finding.message))
    longest = max((each.microseconds for each in times), default=0)
    for each in times:
        facts = facts_of(each.file, each.line)
        facts.times.append(each)
        facts.is_costly |= each.microseconds >= _NOTABLE_SHARE * longest
    for place, has_run in (reached or {}).items():
        facts_of(*place).is_reached = has_run
    passages = {file: list(_passages(lines, source_line_count(file))) for file, lines in by_file.items()}
    anchors: dict[tuple[str, int], str] = {}
    room = most_lines
    for file, passage in sorted(_with_files(passages), key=lambda each: _rank(each[1], by_file[each[0]])):
        lines = by_file[file]
        # Links lead to the marks.
        if len(passage.numbers) > room and not _has_marks(passage, lines):
            continue
        room -= len(passage.numbers)
        for number in passage.numbers:
            facts = lines.get(number) or LineFacts()
            if facts.times:
                facts.anchor = anchors[file, number] = f"line-{len(anchors)}"
            passage.lines.append((number, shown_code(source_line(file, number)), facts))
    files = [_listed_file(file, passages[file], lines.values()) for file, lines in by_file.items() if passages[file]]
    return Listing(files, longest, anchors)


def _passages(lines: Mapping[int, LineFacts], line_count: int) -> Iterator[Passage]:
    shown = {
        number + offset
        for number, facts in lines.items()
        if facts.is_notable
        for offset in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    }
    every_line = range(1, line_count + 1)
    for is_shown, run in groupby(every_line, shown.__contains__):
        if not is_shown and len(numbers := list(run)) < _SHORTEST_FOLD:
            shown.update(numbers)
    for is_shown, run in groupby(every_line, shown.__contains__):
        numbers = list(run)
        yield Passage(range(numbers[0], numbers[-1] + 1), not is_shown, [])


def _with_files(passages: Mapping[str, list[Passage]]) -> Iterator[tuple[str, Passage]]:
    return ((file, passage) for file, of_file in passages.items() for passage in of_file)


def _has_marks(passage: Passage, lines: Mapping[int, LineFacts]) -> bool:
    return any(lines[number].marks for number in passage.numbers if number in lines)


def _rank(passage: Passage, lines: Mapping[int, LineFacts]) -> tuple[bool, bool]:
    return passage.is_folded, not _has_marks(passage, lines)


def _listed_file(name: str, passages: list[Passage], lines: Iterable[LineFacts]) -> ListedFile:
    reaches = [facts.is_reached for facts in lines if facts.is_reached is not None]
    return ListedFile(name, passages, not all(each.is_folded for each in passages), sum(reaches), len(reaches))
