"""The family of any operator: shapes such as MxN and N, whose named dimensions each run over a range."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from random import Random

from tilecalc.rules.arith import largest
from tilecalc.suites.sweep.edges import Scale, flat_edges, grid_edges
from tilecalc.suites.sweep.family import Shapes, random_length, random_size_limit, shorter_lengths

# An input's axes, each a fixed length or a dimension's name.
Template = tuple[int | str, ...]
_Lengths = dict[str, int]


class NamedDimensions:
    """A dimension with no range runs from 1. No tensor passes `most_elements`, unless the smallest shapes do."""

    def __init__(self, templates: Sequence[Template], ranges: Mapping[str, range], most_elements: int) -> None:
        self._templates, self._most_elements = templates, most_elements
        names = (axis for template in templates for axis in template if isinstance(axis, str))
        self._ranges = {name: ranges.get(name, range(1, most_elements + 1)) for name in names}
        self._least = {name: allowed[0] for name, allowed in self._ranges.items()}

    def size(self, shapes: Shapes) -> int:
        return max(map(prod, shapes))

    def smallest(self) -> Shapes:
        return self._shapes(self._least)

    def near(self, size: int) -> Shapes:
        lengths = self._least
        for at, name in enumerate(reversed(self._ranges), 1):
            lengths = self._with(lengths, name, size if at == len(self._ranges) else 256, size)
        return self._shapes(lengths)

    def edges(self, scale: Scale, rng: Random) -> Iterator[tuple[str, list[Shapes]]]:
        for name in self._ranges:
            yield "largest", [self._shapes(self._with(self._least, name, self._most_elements))]
            for kind, sizes in flat_edges(scale).items():
                yield kind, [self._shapes(self._with(self._least, name, size)) for size in sizes]
        names = list(self._ranges)
        if len(names) < 2:
            return
        for kind, grids in grid_edges(scale).items():
            # The last dimension is the row's length, and any other gives the rows.
            rows_of = (self._with(self._least, names[-1], columns) for _, columns in grids)
            lengths = (
                self._with(row, rng.choice(names[:-1]), rows) for row, (rows, _) in zip(rows_of, grids, strict=True)
            )
            yield kind, list(map(self._shapes, lengths))

    def random(self, scale: Scale, rng: Random) -> Shapes:
        lengths, highest = self._least, random_size_limit(rng, scale)
        for name in rng.sample(list(self._ranges), len(self._ranges)):
            room = self._with(lengths, name, highest, highest)[name] - self._least[name]
            lengths = self._with(lengths, name, self._least[name] - 1 + random_length(rng, scale, room + 1))
        return self._shapes(lengths)

    def simpler(self, shapes: Shapes) -> Iterator[Shapes]:
        pairs = (pair for both in zip(self._templates, shapes, strict=True) for pair in zip(*both, strict=True))
        lengths = {axis: length for axis, length in pairs if isinstance(axis, str)}
        cuts = [
            self._shapes(lengths | {name: allowed[count - 1]})
            for name, allowed in self._ranges.items()
            for count in shorter_lengths(allowed.index(lengths[name]) + 1)
        ]
        return iter(sorted(cuts, key=self.size))

    def _shapes(self, lengths: _Lengths) -> Shapes:
        return tuple(tuple(lengths[a] if isinstance(a, str) else a for a in template) for template in self._templates)

    def _with(self, lengths: _Lengths, name: str, wanted: int, most_elements: int | None = None) -> _Lengths:
        """One dimension set to its longest allowed length up to `wanted`, or else to its shortest."""
        allowed, limit = self._ranges[name], min(most_elements or self._most_elements, self._most_elements)

        def fits(count: int) -> bool:
            length = allowed[count - 1]
            return length <= wanted and self.size(self._shapes(lengths | {name: length})) <= limit

        return lengths | {name: allowed[max(largest(fits, len(allowed)), 1) - 1]}
