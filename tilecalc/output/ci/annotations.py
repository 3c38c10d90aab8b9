"""Messages at lines of files, as GitHub's annotations and SARIF both show them: one for each place, the worst first."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from tilecalc.output.terminal import located_message
from tilecalc.results.check import Place
from tilecalc.results.findings import Finding

# These stand where a finding has its code.
BAD_ROW, NO_VERDICT = "bad-row", "no-verdict"
_MOST_ALIKE = 3
# A reason names its line as compilers do, or in brackets. It may come from a golden, a launcher or a host command.
_LINE_NUMBER = re.compile(r":([1-9]\d{0,8})(?=: |\))")
_START_OF_A_PATH = re.compile(r"^|(?<=[.:] )|(?<=\()")


class Gravity(IntEnum):
    """Orders the annotations of one level."""

    BROKEN = 0
    WARNING = 1
    NOT_JUDGED = 2


class Annotation(NamedTuple):
    level: Literal["error", "warning"]
    # A finding's code, BAD_ROW or NO_VERDICT.
    rule: str
    # Its file is "" if there is none. It may be a folder.
    place: Place
    # The operator, the case or the command.
    owner: str
    message: str
    details: Sequence[str] = ()
    # Other places, each with a label.
    related: Sequence[tuple[str, Place]] = ()
    gravity: Gravity = Gravity.BROKEN
    # One annotation of each group comes before the second of any.
    group: str = ""


def of_finding(finding: Finding, fails: bool, owner: str, whole: Place, case: str, command: str) -> Annotation:
    """`whole` is the place for a finding that has none, such as an unwritten output."""
    details = {"help": finding.help, "case": case, "reproduce": command}
    return Annotation(
        "error" if fails else "warning",
        str(finding.code),
        Place(finding.file, finding.line) if finding.file else whole,
        owner,
        located_message(finding),
        [f"{label}: {text}" for label, text in details.items() if text],
        [("see also", Place(*finding.related))] if finding.related else [],
        Gravity.BROKEN if finding.severity == "error" else Gravity.WARNING,
    )


def of_reasons(lines: Sequence[str], owner: str, whole: str = "") -> Iterator[Annotation]:
    """Why there is no verdict. Each reason that names a line of a file starts another annotation."""
    parts: list[tuple[Place, list[str]]] = []
    for line in lines:
        if (place := _place_in(line)) or not parts:
            parts.append((place or Place(whole), []))
        parts[-1][1].append(line)
    for place, (message, *details) in parts:
        yield Annotation("error", NO_VERDICT, place, owner, message, details)


def _place_in(reason: str) -> Place | None:
    """The last one, because a reason names a case before the source that the case ran into."""
    for number in reversed(list(_LINE_NUMBER.finditer(reason))):
        for start in _START_OF_A_PATH.finditer(reason, 0, number.start()):
            if os.path.isfile(file := reason[start.end() : number.start()]):
                return Place(file, int(number[1]))
    return None


def worst_first(annotations: Iterable[Annotation]) -> list[Annotation]:
    """Those of one rule at one line become one, as code scanning would keep only one of them."""
    by_place: dict[object, list[Annotation]] = {}
    for each in sorted(annotations, key=_seriousness):
        by_place.setdefault((each.rule, os.path.abspath(each.place.file), each.place.line or 1), []).append(each)
    turns: Counter[object] = Counter()

    def rank(annotation: Annotation) -> tuple[object, ...]:
        turns[queue := (_seriousness(annotation), annotation.group)] += 1
        return _seriousness(annotation), turns[queue]

    return sorted((_joined(*alike) for alike in by_place.values()), key=rank)


def _seriousness(annotation: Annotation) -> tuple[bool, Gravity]:
    return annotation.level != "error", annotation.gravity


def _joined(first: Annotation, *others: Annotation) -> Annotation:
    lines = [f"also in {each.owner}: {each.message}" for each in others[:_MOST_ALIKE]]
    lines += [f"and {len(others) - _MOST_ALIKE:,} more at this place"] * (len(others) > _MOST_ALIKE)
    return first._replace(details=[*first.details, *lines])
