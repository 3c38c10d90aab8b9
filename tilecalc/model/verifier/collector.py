"""Collecting the proof's findings: one per code and operand, at its first occurrence."""

from collections.abc import Callable
from dataclasses import replace

from tilecalc.model.kernel.schedule import Nest
from tilecalc.model.kernel.workload import Operand
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import largest
from tilecalc.spec.shapes import coordinates


class FindingCollector:
    def __init__(self) -> None:
        self._first: dict[tuple[str, str | None], Finding] = {}
        # What the proof could not decide. With any entry, the report is not ok.
        self.undecided: list[str] = []

    def add(self, finding: Finding) -> None:
        key = finding.code, finding.operand
        if other := self._first.get(key):
            count = other.count and finding.count and other.count + finding.count
            finding = min(other, finding, key=lambda each: (each.core or 0, each.step or 0))
            if finding.count != count:
                finding = replace(finding, count=count)
        self._first[key] = finding

    @property
    def findings(self) -> list[Finding]:
        return list(self._first.values())


def element_range(operand: Operand, start: int, stop: int) -> str:
    """Such as 'out[256:264] (at [32, 0] to [32, 7])'."""
    flat = f"{operand.name}[{start}]" if stop - start == 1 else f"{operand.name}[{start}:{stop}]"
    if len(operand.shape) < 2:
        return flat
    ends = dict.fromkeys(str(coordinates(index, operand.shape)) for index in (start, stop - 1))
    return f"{flat} (at {' to '.join(ends)})"


def first_step_where(nest: Nest, holds: Callable[[list[int]], bool]) -> list[int] | None:
    """The earliest loop indices at which a condition holds. Raising an index must never make it false."""
    indices = nest.last_indices
    if not holds(indices):
        return None
    for loop, last in enumerate(nest.last_indices):

        def holds_lower(drop: int, loop: int = loop, last: int = last) -> bool:
            return holds([*indices[:loop], last - drop, *indices[loop + 1 :]])

        indices[loop] = last - largest(holds_lower, last)
    return indices
