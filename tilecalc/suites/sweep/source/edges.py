"""The ordinary cases of one form in one setting: edges of every kind in turn, mixed with seeded random lengths."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import TypeVar

from tilecalc.results.run_report import RunReport
from tilecalc.rules.vector import MAX_REPEATS, REPEAT_BYTES
from tilecalc.spec.chips import BLOCK_BYTES, Chip
from tilecalc.suites.sweep.edges import Grid, Scale, flat_edges, grid_edges
from tilecalc.suites.sweep.family import log_uniform, random_length
from tilecalc.suites.sweep.source.cases import Setting
from tilecalc.suites.sweep.source.forms import Form, Lengths
from tilecalc.suites.sweep.source.landmarks import Landmarks
from tilecalc.suites.sweep.turns import in_turn

# Larger cases are few, and have a part of the budget to themselves.
ORDINARY_ELEMENTS = 2**25
_MOST_SHORT_ROWS = 2**17

_Item = TypeVar("_Item")


def scale_of(setting: Setting, chip: Chip, large: RunReport | None) -> Scale:
    """`large` is the report on a case in which every core runs whole tiles."""
    width = setting.widths[0]
    block, ub = BLOCK_BYTES // min(setting.widths), chip.ub_bytes // width
    loads = [use.longest_load for use in large.input_uses] if large else []
    buffers = [buffer.bytes // width for buffer in large.buffers] if large else []
    tiles = [*dict.fromkeys(tile for tile in (max(loads, default=0), *buffers[:1]) if 1 < tile <= ub)]
    cores = large.block_dim if large and large.block_dim and large.block_dim > 1 else chip.cores
    full_call = MAX_REPEATS * REPEAT_BYTES // max(setting.widths)
    return Scale(cores, 2, width, block, tuple(tiles) or (1024,), ub, full_call, ORDINARY_ELEMENTS)


def ordinary_lengths(form: Form, scale: Scale, landmarks: Landmarks | None, rng: Random) -> Iterator[Lengths]:
    """Without end, and with repeats."""
    most_elements = min(form.most_elements, ORDINARY_ELEMENTS)

    def lengths(grids: list[Grid]) -> Iterator[Lengths]:
        for rows, columns in _mixed(grids, rng):
            yield form.nearest([*_split(rows, len(form.names) - 1, rng), columns], most_elements)

    kinds = list(_edge_kinds(form, scale))
    if landmarks is None:
        # A later form gets few cases in each setting, and would never come to the last kinds.
        rng.shuffle(kinds)
    edges = in_turn([*map(lengths, kinds), _mixed(landmarks.core_steps if landmarks else [], rng)])
    for number in count(1):
        edge = next(edges, None) if number % 4 else None
        yield edge or _random_lengths(form, scale, rng)


def _edge_kinds(form: Form, scale: Scale) -> Iterator[list[Grid]]:
    flat = [sizes for kind, sizes in flat_edges(scale).items() if kind != "huge"]
    if len(form.names) == 1:
        yield from ([(1, size) for size in sizes] for sizes in flat)
    elif form.names:
        yield from (grids for kind, grids in grid_edges(scale).items() if kind != "huge")
        yield [(1, size) for sizes in flat for size in sizes]
        yield [(size, 1) for sizes in flat for size in sizes if size <= _MOST_SHORT_ROWS]


def _mixed(edges: list[_Item], rng: Random) -> list[_Item]:
    """The first is the exact edge of its kind, and stays first."""
    return edges[:1] + rng.sample(edges[1:], len(edges[1:]))


def _split(rows: int, axes: int, rng: Random) -> list[int]:
    """Lengths whose product is `rows`."""
    lengths = []
    for _ in range(axes - 1):
        lengths.append(rng.choice([factor for factor in (1, 2, 3, 4, 5, 7) if rows % factor == 0]))
        rows //= lengths[-1]
    return rng.sample([*lengths, rows], axes) if axes else []


def _random_lengths(form: Form, scale: Scale, rng: Random) -> Lengths:
    """Mostly small, and now and then a few tiles for each core."""
    highest = rng.choice((2**12, 2**16, 2**16, 8 * scale.cores * scale.tiles[0]))
    highest = min(max(highest, 64 * form.size(form.least)), form.most_elements)
    lengths = form.least
    for axis in rng.sample(range(len(lengths)), len(lengths)):
        least = form.least[axis]
        room = form.with_length(lengths, axis, 2**62, highest)[axis] - least + 1
        more = random_length(rng, scale, room) if axis >= len(lengths) - 2 else log_uniform(rng, min(room, 16))
        lengths = form.with_length(lengths, axis, least - 1 + more)
    return lengths
