"""What a sweep's cases really did: the code that they reached, and on how many cores and steps they had values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import Setting, SweptCase, row_text

# The third tile of a core is the first to reuse a double buffer.
DEEP_STEPS = 3


class Kind(NamedTuple):
    setting: Setting
    tiling_key: int


class Sample(NamedTuple):
    case: SweptCase
    tried: Tried


@dataclass
class Depth:
    """Of some cases, also of those that ran out of work."""

    samples: list[Sample] = field(default_factory=list)

    @property
    def with_values(self) -> list[Tried]:
        return [tried for _, tried in self.samples if tried.held_values and tried.is_judged]

    def lacking_cores(self) -> list[Sample]:
        """Those that show that several cores can work, if none with values had them."""
        # A kernel may leave all its work to one of the launched cores.
        shares = any(tried.cores > 1 for _, tried in self.samples)

        def has_several(tried: Tried) -> bool:
            return (tried.cores if shares else tried.block_dim) > 1

        is_checked = any(map(has_several, self.with_values))
        return [] if is_checked else [each for each in self.samples if has_several(each.tried)]

    def lacking_steps(self) -> list[Sample]:
        """Those that show that a core's loop can run three times, if it never did with values."""
        is_checked = any(max(tried.steps) >= DEEP_STEPS for tried in self.with_values)
        return [] if is_checked else [each for each in self.samples if max(each.tried.steps) >= DEEP_STEPS]


@dataclass
class Reach:
    """Of one build of the kernel."""

    blocks: int = 0
    declared_keys: set[int] = field(default_factory=set)


class Coverage:
    def __init__(self) -> None:
        self.by_library: dict[Path, Reach] = {}
        # Of the cases within the sweep's limits.
        self.by_kind: dict[Kind, Depth] = {}
        self.overall = Depth()
        # By dtype row, the most elements of a judged case. An error past the limits does not count.
        self.largest: dict[str, int] = {}
        self.largest_with_offsets = 0

    def add(self, case: SweptCase, tried: Tried) -> None:
        """Takes every case that was tried, also without a verdict and also a second time."""
        if tried.is_judged and (tried.ok or not case.is_past_limits):
            row = row_text(case.setting.row)
            self.largest[row] = max(self.largest.get(row, 0), tried.elements)
            if tried.checks_offsets:
                self.largest_with_offsets = max(self.largest_with_offsets, tried.elements)
        if tried.library is None or tried.tiling_key is None:
            return
        if tried.is_judged:
            reach = self.by_library.setdefault(tried.library, Reach())
            reach.blocks |= tried.reached
            reach.declared_keys.update(tried.declared_keys)
        if not case.is_past_limits:
            self.overall.samples.append(sample := Sample(case, tried))
            self.by_kind.setdefault(Kind(case.setting, tried.tiling_key), Depth()).samples.append(sample)

    def judged(self) -> Iterator[Sample]:
        return (each for each in self.overall.samples if each.tried.is_judged)
