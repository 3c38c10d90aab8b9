"""What a sweep's cases have cost, and so what others will. All seconds here are counted work, not time."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from tilecalc.native.child.work import Meter
from tilecalc.suites.sweep.source.cases import SweptCase

# The number of cases limits the small ones. Only what a case takes beyond this is charged to the budget.
FREE_SECONDS = 0.03
# A case of few elements says little about the cost of one. This makes such a sample err on the high side.
_MARGIN_SECONDS = 0.002
_MOST_FRUITLESS_SEARCHES = 2
# Up to this size, the size does not explain why a case is slow.
SMALL_ELEMENTS = 2**16


class _Sample(NamedTuple):
    setting: int
    size: int
    rows: int
    has_values: bool
    seconds: float


class _Rates(NamedTuple):
    """The least that the samples allow."""

    per_element: float = inf
    per_element_with_values: float = inf
    per_row: float = inf


def _kind(case: SweptCase) -> object:
    """A loop may be endless only in a small case, or only with many short rows."""
    return case.size <= SMALL_ELEMENTS, case.rows > case.size // 4


@dataclass
class Costs:
    spent_seconds: float = 0
    _samples: list[_Sample] = field(default_factory=list)
    # The size and the rows of each case that ran out of work.
    _too_slow: list[tuple[int, int]] = field(default_factory=list)
    _slow_kinds: Counter[object] = field(default_factory=Counter)
    _charged: set[Hashable] = field(default_factory=set)
    # By setting, and under None for all together.
    _rates: dict[int | None, _Rates] = field(default_factory=dict)

    def branch(self) -> "Costs":
        """A copy that has spent nothing yet."""
        return Costs(0, [*self._samples], [*self._too_slow], self._slow_kinds.copy(), {*self._charged}, {**self._rates})

    def join(self, branch: "Costs") -> None:
        self.spent_seconds += branch.spent_seconds
        self._charged |= branch._charged
        self._too_slow = [*dict.fromkeys([*self._too_slow, *branch._too_slow])]
        self._slow_kinds |= branch._slow_kinds
        known = set(self._samples)
        for sample in branch._samples:
            if sample not in known:
                self._add(sample)

    def charge(self, meter: Meter) -> None:
        shared = {key: seconds for key, seconds in meter.shared.items() if key not in self._charged}
        self._charged.update(shared)
        self.spent_seconds += max(meter.seconds + sum(shared.values()) - FREE_SECONDS, 0)

    def note_whole(self, case: SweptCase, has_values: bool, seconds: float) -> None:
        self._add(_Sample(case.setting.number, case.size, case.rows, has_values, seconds))

    def _add(self, sample: _Sample) -> None:
        self._samples.append(sample)
        seconds = sample.seconds + _MARGIN_SECONDS
        per_element = seconds / max(sample.size, 1)
        own = _Rates(per_element, per_element if sample.has_values else inf, seconds / max(sample.rows, 1))
        for key in (sample.setting, None):
            self._rates[key] = _Rates._make(map(min, own, self._rates.get(key, own)))

    def may_seek_endless_loop(self, case: SweptCase) -> bool:
        """The search is slow. Where it has found nothing in a few cases of this kind, the kernel is merely slow too."""
        return self._slow_kinds[_kind(case)] < _MOST_FRUITLESS_SEARCHES

    def note_slow(self, case: SweptCase) -> None:
        self._slow_kinds[_kind(case)] += 1
        # Where a larger case was quick, it is not the size that makes this one slow, but rather a count that wraps.
        if self.least_seconds_of_larger(case) == inf:
            self._too_slow.append((case.size, case.rows))

    def least_seconds_of_larger(self, case: SweptCase) -> float:
        larger = (each for each in self._samples if each.size >= case.size and each.rows >= case.rows)
        return min((each.seconds for each in larger), default=inf)

    def has_shown_slow(self, case: SweptCase, seconds: float, held_bytes: int) -> bool:
        """Whether a smaller case ran out of work, or all those of about this size took longer than `seconds`."""
        size, has_values = case.size, case.size_bytes <= held_bytes
        alike = [
            each.seconds
            for each in self._samples
            if each.has_values == has_values and size / 4 <= each.size <= 4 * size
        ]
        return self.predicted_seconds(case, held_bytes) == inf or min(alike, default=0) > seconds

    def predicted_seconds(self, case: SweptCase, held_bytes: int) -> float:
        """If work grows no faster than the elements or the rows. 0 if nothing tells."""
        size, rows = case.size, case.rows
        if any(size >= slow_size and rows >= slow_rows for slow_size, slow_rows in self._too_slow):
            return inf
        if not (rates := self._rates.get(case.setting.number) or self._rates.get(None)):
            return 0.0
        has_values = case.size_bytes <= held_bytes and rates.per_element_with_values < inf
        return size * (rates.per_element_with_values if has_values else rates.per_element) + (rows - 1) * rates.per_row
