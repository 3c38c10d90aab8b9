"""The cases of a sweep, in order: edges of every kind in turn, then seeded random shapes."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import islice
from random import Random
from typing import TypeVar

from tilecalc.results.codes import SEVERITIES
from tilecalc.results.judgement import Judgement, ReportT
from tilecalc.results.sweep import faults
from tilecalc.spec.dtypes import DType
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.family import ShapeFamily
from tilecalc.suites.sweep.space import Space, Trial

_Item = TypeVar("_Item")

# A struct of very narrow fields has few cases. This many draws in a row without a new one end the sweep.
_FRUITLESS_DRAWS = 1000


def swept_trials(
    space: Space[object, ReportT],
    count: int,
    seed: int,
    judge: Callable[[Trial], ReportT],
    dropped: Container[DType] = (),
) -> Iterator[Trial]:
    """`judge` is shown one large trial per dtype, which tells the tile that the other trials are built around.

    The caller may add to `dropped` as it goes, and gets no more trials of those dtypes.
    """
    rng = Random(seed)
    large = [Trial(dtype, space.family.near(space.large_size(dtype))) for dtype in space.dtypes]
    reports = {trial: judge(trial) if space.within_reach(trial) else None for trial in large}
    scales = {trial.dtype: space.scale(trial.dtype, report) for trial, report in reports.items()}
    # A fault that has already shown must be among the trials, however few they are.
    large.sort(key=lambda trial: _gravity(reports[trial]))
    kinds = [large, *_edge_trials(space.family, scales, rng)]
    seen: set[Trial] = set()

    def is_new(trial: Trial) -> bool:
        if trial in seen or trial.dtype in dropped or not space.within_reach(trial):
            return False
        seen.add(trial)
        return True

    # A quarter is kept for random shapes, once every kind of edge has had a turn.
    edge_count = min(count, max(len(kinds), count - count // 4))
    yield from islice(in_turn(filter(is_new, kind) for kind in kinds), edge_count)
    while len(seen) < count:
        draws = (_random_trial(space.family, scales, rng) for _ in range(_FRUITLESS_DRAWS))
        if (trial := next(filter(is_new, draws), None)) is None:
            return
        yield trial


def in_turn(lists: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    waiting = [iter(each) for each in lists]
    while waiting:
        items = waiting.pop(0)
        for item in islice(items, 1):
            yield item
            waiting.append(items)


def _gravity(report: Judgement | None) -> int:
    """Errors sort first."""
    severities = [each.severity for each in faults(report)] if report else []
    return min(map(SEVERITIES.index, severities), default=len(SEVERITIES))


def _edge_trials(family: ShapeFamily, scales: dict[DType, Scale], rng: Random) -> list[Iterator[Trial]]:
    """For each kind of edge its trials, mixed so that any first few differ in size, dtype and pattern."""
    kinds: dict[str, list[list[Trial]]] = {"one": []}
    for dtype, scale in scales.items():
        for kind, members in family.edges(scale, rng):
            trials = [Trial(dtype, shapes) for shapes in members]
            rng.shuffle(trials)
            kinds.setdefault(kind, []).append(trials)
    for lists in kinds.values():
        rng.shuffle(lists)
    kinds["one"].insert(0, [Trial(next(iter(scales)), family.smallest())])
    return [in_turn(lists) for lists in kinds.values()]


def _random_trial(family: ShapeFamily, scales: dict[DType, Scale], rng: Random) -> Trial:
    dtype = rng.choice(list(scales))
    return Trial(dtype, family.random(scales[dtype], rng))
