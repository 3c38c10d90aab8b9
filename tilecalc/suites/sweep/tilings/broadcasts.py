"""The family of an elementwise operator: inputs of one shape, or that broadcast."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from math import gcd, prod
from random import Random

from tilecalc.limits import MAX_MERGED_RANK
from tilecalc.spec.shapes import Shape, broadcast_shape, left_padded
from tilecalc.suites.sweep.edges import Scale, flat_edges, grid_edges
from tilecalc.suites.sweep.family import Shapes, log_uniform, random_length, random_size_limit, shorter_lengths


@dataclass(frozen=True)
class Broadcasts:
    input_count: int
    # Some of same, row, column and any.
    patterns: tuple[str, ...]
    # For an operator that takes only matrices.
    has_two_axes: bool = False

    def size(self, shapes: Shapes) -> int:
        return prod(broadcast_shape(shapes))

    def matrices(self, pattern: str, rows: int, columns: int, short_input: int = -1) -> Shapes:
        """The inputs of a two-axis output. Pattern any is a column against a row."""
        if pattern == "same":
            return ((rows * columns,),) * self.input_count
        shapes: list[Shape] = [(1, columns) if pattern == "any" else (rows, columns)] * self.input_count
        shapes[short_input] = (1, columns) if pattern == "row" else (rows, 1)
        return tuple(shapes)

    def smallest(self) -> Shapes:
        side = 1 if self.patterns[0] == "same" else 2
        return self.matrices(self.patterns[0], side, side)

    def near(self, size: int) -> Shapes:
        columns = min(256, size)
        return self.matrices(self.patterns[0], size // columns, columns)

    def edges(self, scale: Scale, rng: Random) -> Iterator[tuple[str, list[Shapes]]]:
        for pattern in self.patterns:
            if pattern == "same":
                edges = {kind: [(1, size) for size in sizes if size] for kind, sizes in flat_edges(scale).items()}
            else:
                edges = grid_edges(scale)
            for kind, grids in edges.items():
                members = [self.matrices(pattern, *grid, rng.randrange(self.input_count)) for grid in grids]
                if (pattern, kind) == ("same", "one"):
                    members.append(((),) * self.input_count)
                yield kind, members
            empty = [self.matrices(pattern, 0, scale.block, rng.randrange(self.input_count))]
            yield "empty", [*empty, ((0, scale.block),) * self.input_count] if pattern == "same" else empty

    def random(self, scale: Scale, rng: Random) -> Shapes:
        pattern, highest = rng.choice(self.patterns), random_size_limit(rng, scale)
        if pattern == "any":
            return _random_broadcast(rng, scale, highest, self.input_count)
        if pattern == "same":
            # More axes than one catch a host that reads only some of them.
            outer = [log_uniform(rng, 16) for _ in range(rng.choice((0, 0, 1, 3)))]
            return ((*outer, random_length(rng, scale, highest // prod(outer))),) * self.input_count
        columns = max(2, random_length(rng, scale, min(highest, rng.choice((256, 4096, 2 * scale.ub)))))
        rows = max(2, random_length(rng, scale, highest // columns))
        shapes = self.matrices(pattern, rows, columns, rng.randrange(self.input_count))
        return shapes if self.has_two_axes or rng.random() < 0.5 else _in_other_ranks(rng, shapes)

    def simpler(self, shapes: Shapes) -> Iterator[Shapes]:
        dims, padded = broadcast_shape(shapes), left_padded(shapes)
        are_equal = len(set(padded)) == 1 and "same" in self.patterns
        if are_equal and len(dims) > 1:
            yield ((prod(dims),),) * len(shapes)
        if len(dims) > 2:
            for axis in range(len(dims)):
                yield tuple(shape[:axis] + shape[axis + 1 :] for shape in padded)
        # An axis of 1 would end a broadcast.
        shortest = 1 if are_equal else 2
        cuts = [(axis, new) for axis, old in enumerate(dims) for new in shorter_lengths(old) if new >= shortest]
        for axis, new in sorted(cuts, key=lambda cut: prod(dims) // dims[cut[0]] * cut[1]):
            yield tuple(_cut(shape, axis - len(dims), new) for shape in shapes)
        if prod(shapes[0]) < prod(shapes[-1]):
            yield shapes[::-1]


def _cut(shape: Shape, axis_from_end: int, longest: int) -> Shape:
    """The shape keeps its rank, on which a fault may depend."""
    return tuple(min(size, longest) if at == axis_from_end else size for at, size in enumerate(shape, -len(shape)))


def _in_other_ranks(rng: Random, shapes: Shapes) -> Shapes:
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


def _random_broadcast(rng: Random, scale: Scale, highest: int, input_count: int) -> Shapes:
    rank = rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, MAX_MERGED_RANK))
    dims: list[int] = []
    for axes_left in range(rank, 0, -1):
        # Leaves room for each later axis to have a size of 2 or 3.
        dims.append(max(2, random_length(rng, scale, highest // prod(dims) // 3 ** (axes_left - 1))))
    rng.shuffle(dims)
    owners = [rng.randrange(input_count) for _ in dims]
    shapes = []
    for index in range(input_count):
        shape = [size if owner == index or rng.random() < 0.4 else 1 for size, owner in zip(dims, owners, strict=True)]
        shapes.append(_perhaps_without_leading_ones(rng, shape))
    return tuple(shapes)
