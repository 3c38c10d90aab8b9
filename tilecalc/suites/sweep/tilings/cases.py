"""The cases of a sweep, in order: edges of every kind in turn, then seeded random shapes."""

from collections.abc import Callable, Container, Iterator
from itertools import islice
from random import Random

from tilecalc.results.codes import SEVERITIES
from tilecalc.results.judgement import Judgement, ReportT
from tilecalc.results.sweep import faults
from tilecalc.spec.dtypes import DType
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.family import ShapeFamily
from tilecalc.suites.sweep.tilings.space import Space, SweepCandidate
from tilecalc.suites.sweep.turns import in_turn

# A struct of very narrow fields has few cases. This many draws in a row without a new one end the sweep.
_FRUITLESS_DRAWS = 1000


def swept_candidates(
    space: Space[object, ReportT],
    count: int,
    seed: int,
    judge: Callable[[SweepCandidate], ReportT],
    dropped: Container[DType] = (),
) -> Iterator[SweepCandidate]:
    """`judge` is shown one large candidate per dtype, which tells the tile that the other candidates are built around.

    The caller may add to `dropped` as it goes, and gets no more candidates of those dtypes.
    """
    rng = Random(seed)
    large = [SweepCandidate(dtype, space.family.near(space.large_size(dtype))) for dtype in space.dtypes]
    reports = {candidate: judge(candidate) if space.within_reach(candidate) else None for candidate in large}
    scales = {candidate.dtype: space.scale(candidate.dtype, report) for candidate, report in reports.items()}
    # A fault that has already shown must be among the candidates, however few they are.
    large.sort(key=lambda candidate: _gravity(reports[candidate]))
    kinds = [large, *_edge_candidates(space.family, scales, rng)]
    seen: set[SweepCandidate] = set()

    def is_new(candidate: SweepCandidate) -> bool:
        if candidate in seen or candidate.dtype in dropped or not space.within_reach(candidate):
            return False
        seen.add(candidate)
        return True

    # A quarter is kept for random shapes, once every kind of edge has had a turn.
    edge_count = min(count, max(len(kinds), count - count // 4))
    yield from islice(in_turn(filter(is_new, kind) for kind in kinds), edge_count)
    while len(seen) < count:
        draws = (_random_candidate(space.family, scales, rng) for _ in range(_FRUITLESS_DRAWS))
        if (candidate := next(filter(is_new, draws), None)) is None:
            return
        yield candidate


def _gravity(report: Judgement | None) -> int:
    """Errors sort first."""
    severities = [each.severity for each in faults(report)] if report else []
    return min(map(SEVERITIES.index, severities), default=len(SEVERITIES))


def _edge_candidates(family: ShapeFamily, scales: dict[DType, Scale], rng: Random) -> list[Iterator[SweepCandidate]]:
    """For each kind of edge its candidates, mixed so that any first few differ in size, dtype and pattern."""
    kinds: dict[str, list[list[SweepCandidate]]] = {"one": []}
    for dtype, scale in scales.items():
        for kind, members in family.edges(scale, rng):
            candidates = [SweepCandidate(dtype, shapes) for shapes in members]
            rng.shuffle(candidates)
            kinds.setdefault(kind, []).append(candidates)
    for lists in kinds.values():
        rng.shuffle(lists)
    kinds["one"].insert(0, [SweepCandidate(next(iter(scales)), family.smallest())])
    return [in_turn(lists) for lists in kinds.values()]


def _random_candidate(family: ShapeFamily, scales: dict[DType, Scale], rng: Random) -> SweepCandidate:
    dtype = rng.choice(list(scales))
    return SweepCandidate(dtype, family.random(scales[dtype], rng))
