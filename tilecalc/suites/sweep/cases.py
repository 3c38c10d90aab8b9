"""The cases of a sweep, in order: edges of every kind in turn, then seeded random shapes."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import dropwhile, islice
from math import gcd, prod
from random import Random
from typing import TypeVar

from tilecalc.limits import MAX_MERGED_RANK
from tilecalc.model.kernel.buffers import declare
from tilecalc.results.codes import SEVERITIES
from tilecalc.results.report import Report, details
from tilecalc.results.sweep import faults
from tilecalc.rules.arith import round_up
from tilecalc.rules.vector import MAX_REPEATS, full_mask
from tilecalc.spec.dtypes import DType
from tilecalc.spec.shapes import Shape, broadcast_shape
from tilecalc.suites.sweep.edges import Scale, flat_edges, grid_edges
from tilecalc.suites.sweep.space import Space, Trial

# The report on a trial, or None if there is none.
Judge = Callable[[Trial], Report | None]
_Item = TypeVar("_Item")

# A struct of very narrow fields has few cases. This many draws in a row without a new one end the sweep.
_FRUITLESS_DRAWS = 1000


def swept_trials(space: Space, count: int, seed: int, judge: Judge, dropped: Container[DType] = ()) -> Iterator[Trial]:
    """`judge` is shown one large trial per dtype, which tells the tile that the other trials are built around.

    The caller may add to `dropped` as it goes, and gets no more trials of those dtypes.
    """
    rng = Random(seed)
    large = [_large_trial(space, dtype) for dtype in space.workloads]
    reports = {trial: judge(trial) if space.within_reach(trial) else None for trial in large}
    scales = {trial.dtype: _scale(space, trial.dtype, report) for trial, report in reports.items()}
    # A fault that has already shown must be among the trials, however few they are.
    large.sort(key=lambda trial: _gravity(reports[trial]))
    kinds = [large, *_edge_trials(space, scales, rng)]
    seen: set[Trial] = set()

    def is_new(trial: Trial) -> bool:
        if trial in seen or trial.dtype in dropped or not space.within_reach(trial):
            return False
        seen.add(trial)
        return True

    # A quarter is kept for random shapes, once every kind of edge has had a turn.
    edge_count = min(count, max(len(kinds), count - count // 4))
    yield from islice(_in_turn(filter(is_new, kind) for kind in kinds), edge_count)
    while len(seen) < count:
        draws = (_random_trial(space, scales, rng) for _ in range(_FRUITLESS_DRAWS))
        if (trial := next(filter(is_new, draws), None)) is None:
            return
        yield trial


def _in_turn(lists: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    waiting = [iter(each) for each in lists]
    while waiting:
        items = waiting.pop(0)
        for item in islice(items, 1):
            yield item
            waiting.append(items)


def _large_trial(space: Space, dtype: DType) -> Trial:
    work = space.workloads[dtype]
    size = min(work.cores * 2**21, 2**27, space.most_elements // 2)
    columns = min(256, size)
    return Trial(dtype, space.shapes(space.patterns[0], size // columns, columns))


def _gravity(report: Report | None) -> int:
    """Errors sort first."""
    return min((SEVERITIES.index(each.severity) for each in faults(report)), default=len(SEVERITIES))


def _scale(space: Space, dtype: DType, large: Report | None) -> Scale:
    work = space.workloads[dtype]
    schedule = large and details(large).schedule
    step = max((nest.length for _, nest in schedule.nests), default=0) if schedule else 0
    ub_elements = work.ub_bytes // work.widest_bytes
    tiles = [
        # Some structs count a tile as one step, and some as one step per buffer.
        *([step, step * work.buffer_num] if step <= ub_elements else []),
        (work.ub_blocks or 0) * work.block_elements,
        declare(work, work.block_elements).longest_tile(work),
    ]
    return Scale(
        cores=work.cores,
        buffers=work.buffer_num,
        element_bytes=work.widest_bytes,
        block=work.block_elements,
        tiles=tuple(dict.fromkeys(tile for tile in tiles if tile > 0)) or (work.block_elements,),
        ub=ub_elements,
        full_call=MAX_REPEATS * full_mask(work.compute_dtype),
        reach=space.most_elements,
    )


def _edge_trials(space: Space, scales: dict[DType, Scale], rng: Random) -> list[Iterator[Trial]]:
    """For each kind of edge its trials, mixed so that any first few differ in size, dtype and pattern."""
    kinds: dict[str, list[list[Trial]]] = {}
    for dtype, scale in scales.items():
        for pattern in space.patterns:
            if pattern == "same":
                edges = {kind: [(1, size) for size in sizes if size] for kind, sizes in flat_edges(scale).items()}
            else:
                edges = grid_edges(scale)
            for kind, grids in edges.items():
                trials = [Trial(dtype, space.shapes(pattern, *grid, _short_input(space, rng))) for grid in grids]
                if (pattern, kind) == ("same", "one"):
                    trials.append(Trial(dtype, ((),) * space.input_count))
                rng.shuffle(trials)
                kinds.setdefault(kind, []).append(trials)
    for lists in kinds.values():
        rng.shuffle(lists)
    first_dtype, first_pattern = next(iter(scales)), space.patterns[0]
    smallest = Trial(first_dtype, space.shapes(first_pattern, *((1, 1) if first_pattern == "same" else (2, 2))))
    kinds["one"].insert(0, [smallest])
    return [_in_turn(lists) for lists in kinds.values()]


def _short_input(space: Space, rng: Random) -> int:
    return rng.randrange(space.input_count)


def _log_uniform(rng: Random, highest: int) -> int:
    """In integers only, so that a seed gives the same shapes on every machine."""
    bits = rng.randrange(max(highest, 1).bit_length())
    return rng.randrange(1 << bits, min(2 << bits, max(highest, 1) + 1))


def _random_length(rng: Random, scale: Scale, highest: int) -> int:
    """Half are ragged. The rest divide evenly in some way, where tails of 0 and even splits are."""
    length = _log_uniform(rng, highest)
    if rng.random() < 0.5:
        return length
    pair = scale.block * scale.buffers
    unit = rng.choice((scale.block, pair, scale.cores, scale.cores * pair, rng.choice(scale.tiles)))
    return round_up(length, unit if unit <= highest else scale.buffers)


def _random_trial(space: Space, scales: dict[DType, Scale], rng: Random) -> Trial:
    dtype, pattern = rng.choice(list(scales)), rng.choice(space.patterns)
    scale = scales[dtype]
    highest = min(scale.reach, 2**33 if rng.random() < 0.05 else max(2**16, 16 * scale.cores * scale.tiles[0]))
    if pattern == "any":
        return Trial(dtype, _random_broadcast(rng, scale, highest, space.input_count))
    if pattern == "same":
        # More axes than one catch a host that reads only some of them.
        outer = [_log_uniform(rng, 16) for _ in range(rng.choice((0, 0, 1, 3)))]
        return Trial(dtype, ((*outer, _random_length(rng, scale, highest // prod(outer))),) * space.input_count)
    columns = max(2, _random_length(rng, scale, min(highest, rng.choice((256, 4096, 2 * scale.ub)))))
    rows = max(2, _random_length(rng, scale, highest // columns))
    shapes = space.shapes(pattern, rows, columns, _short_input(space, rng))
    return Trial(dtype, shapes if space.has_two_axes or rng.random() < 0.5 else _in_other_ranks(rng, shapes))


def _in_other_ranks(rng: Random, shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """The same broadcast as a model writes it: 32x8 and 1x8 as 4x8x8 and 8, say."""
    factors = [gcd(size, rng.choice((1, 2, 6, 16))) for size in broadcast_shape(shapes)]

    def spelt(shape: Shape) -> Shape:
        axes: list[int] = []
        for size, factor in zip(shape, factors, strict=True):
            axes += [size] if factor == 1 else [1, 1] if size == 1 else [factor, size // factor]
        return _perhaps_without_leading_ones(rng, axes)

    return tuple(map(spelt, shapes))


def _perhaps_without_leading_ones(rng: Random, axes: list[int]) -> Shape:
    return tuple(dropwhile(lambda size: size == 1, axes) if rng.random() < 0.5 else axes)


def _random_broadcast(rng: Random, scale: Scale, highest: int, input_count: int) -> tuple[Shape, ...]:
    rank = rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, MAX_MERGED_RANK))
    dims: list[int] = []
    for axes_left in range(rank, 0, -1):
        # Leaves each axis to come room for a size of 2 or 3.
        dims.append(max(2, _random_length(rng, scale, highest // prod(dims) // 3 ** (axes_left - 1))))
    rng.shuffle(dims)
    owners = [rng.randrange(input_count) for _ in dims]
    shapes = []
    for index in range(input_count):
        shape = [size if owner == index or rng.random() < 0.4 else 1 for size, owner in zip(dims, owners, strict=True)]
        shapes.append(_perhaps_without_leading_ones(rng, shape))
    return tuple(shapes)
