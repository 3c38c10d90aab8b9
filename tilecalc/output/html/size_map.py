"""A sweep's cases by dtype row and size."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.results.operator_sweep import CaseRecord

# From the gravest, with their looks.
_CASE_KINDS = {"failed": "error", "with a tolerated fault": "warning", "ok": "ok", "skipped": "note"}


class Cell(NamedTuple):
    """The cases of one dtype row whose sizes have the same number of bits."""

    look: str
    tip: str


def size_map(cases: Sequence[CaseRecord]) -> dict[str, list[Cell | None]]:
    """For each dtype row, a cell for 0 elements, for 1, for 2 to 3, for 4 to 7, and so on."""
    columns = range(max((case.elements.bit_length() + 1 for case in cases), default=0))
    binned: dict[str, list[list[CaseRecord]]] = {}
    for case in cases:
        binned.setdefault(case.row, [[] for _ in columns])[case.elements.bit_length()].append(case)
    return {row: [_cell(alike) if alike else None for alike in bins] for row, bins in binned.items()}


def _cell(cases: list[CaseRecord]) -> Cell:
    counts = Counter(map(_kind, cases))
    kinds = [kind for kind in _CASE_KINDS if kind in counts]
    least, most = min(case.elements for case in cases), max(case.elements for case in cases)
    sizes = (f"{least:,} to " if least < most else "") + counted(most, "element")
    codes = ", ".join(dict.fromkeys(code for case in cases for code in case.codes))
    tally = ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds)
    return Cell(_CASE_KINDS[kinds[0]], f"{sizes}: {tally}" + (codes and f" ({codes})"))


def _kind(case: CaseRecord) -> str:
    return (
        "failed" if case.failed else "skipped" if case.skip_reason else "with a tolerated fault" if case.codes else "ok"
    )
