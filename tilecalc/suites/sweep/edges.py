"""The sizes at which tilings break, by kind."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from tilecalc.rules.copies import MAX_BURSTS

# Past these, a count or its bytes outgrow a 16-bit integer, a float's mantissa, and 32-bit integers.
_NARROW_LIMITS = (2**15, 2**16, 2**24)
_HUGE_LIMITS = (2**31, 2**32)

# An output of (rows, columns).
Grid = tuple[int, int]


class Scale(NamedTuple):
    """The lengths, in elements, that one dtype's edges are made of."""

    cores: int
    buffers: int
    element_bytes: int
    block: int
    # Tile lengths that the tiling function is known or likely to use, the likeliest first.
    tiles: tuple[int, ...]
    ub: int
    # What one vector call of 255 repeats covers.
    full_call: int
    # The most that the struct's offsets reach.
    reach: int


def _around(centres: Iterable[int], *distances: int) -> list[int]:
    offsets = [0, 1, -1, *(sign * distance for distance in distances for sign in (1, -1))]
    return list(dict.fromkeys(centre + offset for centre in centres for offset in offsets if centre + offset > 0))


def flat_edges(scale: Scale) -> dict[str, list[int]]:
    """Element counts."""
    cores, block, tile = scale.cores, scale.block, scale.tiles[0]
    huge = [*_HUGE_LIMITS, *(limit // scale.element_bytes for limit in _HUGE_LIMITS)]
    return {
        "one": [1, 2, 3],
        "block": _around([block, 2 * block]),
        "few blocks": _around([(cores - 1) * block, cores * block, cores * scale.buffers * block, cores]),
        "tile": _around([tile], block) + _around([2 * tile, *scale.tiles[1:]]),
        "cores x tile": _around([cores * tile, 2 * cores * tile], block, cores * block)
        + _around([3 * cores * tile, *(cores * other for other in scale.tiles[1:])]),
        "ub": _around([scale.ub]),
        "repeats": _around([scale.full_call, cores * scale.full_call]),
        "narrow": _around(_NARROW_LIMITS),
        "huge": [*_around(size for size in huge if size <= scale.reach + 1), min(scale.reach, 2**33) // 1024 * 1024],
    }


def grid_edges(scale: Scale) -> dict[str, list[Grid]]:
    """Outputs of two axes. Each flat edge comes as a row's length, or as the size of many short rows."""
    cores, block, flat = scale.cores, scale.block, flat_edges(scale)
    few_rows = (2, 3, cores + 1, cores * scale.buffers)
    short_rows = (2, block, 16 * block)

    def as_rows(lengths: Iterable[int]) -> list[Grid]:
        return list(product(few_rows, lengths))

    def as_sizes(sizes: Iterable[int]) -> list[Grid]:
        return [(size // columns + more, columns) for size in sizes for columns in short_rows for more in (-1, 0, 1)]

    row_counts = _around([cores, cores * scale.buffers, 4 * cores, cores * block * scale.buffers])
    long_rows = _around([scale.tiles[0] // 2, scale.tiles[0], 2 * scale.tiles[0], *scale.tiles[1:]])
    edges = {
        "one": list(product((1, 2, 3), (2, 3, block))),
        "block": as_rows(flat["block"]),
        "odd rows": list(product(row_counts, short_rows)),
        "odd row length": list(product((*few_rows, 64 * cores), (3, 7, 3 * block + 1, 255, 1023))),
        "tile": as_sizes(scale.tiles),
        "cores x tile": as_sizes([*(cores * tile for tile in scale.tiles), 3 * cores * scale.tiles[0]]),
        "long row": as_rows(long_rows),
        "ub": as_rows([*flat["ub"], 2 * scale.ub]),
        "repeats": as_rows(_around([scale.full_call])),
        "bursts": list(product(_around([MAX_BURSTS, cores * MAX_BURSTS]), (2, 3, block))),
        "huge": as_sizes(flat["huge"]) + [(2, size // 2) for size in flat["huge"]],
    }
    # Rows of one element are no broadcast.
    return {kind: [grid for grid in grids if grid[0] > 0 and grid[1] > 1] for kind, grids in edges.items()}
