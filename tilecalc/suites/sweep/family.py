"""A family of shapes: which to try, and which are simpler. It knows nothing of what judges them."""

from collections.abc import Iterator
from random import Random
from typing import Protocol

from tilecalc.rules.arith import round_up
from tilecalc.spec.shapes import Shape
from tilecalc.suites.sweep.edges import Scale

# One for each input.
Shapes = tuple[Shape, ...]


class ShapeFamily(Protocol):
    def size(self, shapes: Shapes) -> int:
        """The elements of the largest tensor."""

    def smallest(self) -> Shapes: ...

    def near(self, size: int) -> Shapes:
        """Ordinary shapes of about this size."""

    def edges(self, scale: Scale, rng: Random) -> Iterator[tuple[str, list[Shapes]]]:
        """The shapes at which tilings break, by kind. A kind may come more than once."""

    def random(self, scale: Scale, rng: Random) -> Shapes: ...

    def simpler(self, shapes: Shapes) -> Iterator[Shapes]:
        """Other members, each simpler in one way, with the largest change first."""


def log_uniform(rng: Random, highest: int) -> int:
    """In integers only, so that a seed gives the same shapes on every machine."""
    bits = rng.randrange(max(highest, 1).bit_length())
    return rng.randrange(1 << bits, min(2 << bits, max(highest, 1) + 1))


def random_length(rng: Random, scale: Scale, highest: int) -> int:
    """Half leave a remainder. The rest divide evenly in some way, which tests tails of 0 and even splits."""
    length = log_uniform(rng, highest)
    if rng.random() < 0.5:
        return length
    pair = scale.block * scale.buffers
    unit = rng.choice((scale.block, pair, scale.cores, scale.cores * pair, rng.choice(scale.tiles)))
    return round_up(length, unit if unit <= highest else scale.buffers)


def random_size_limit(rng: Random, scale: Scale) -> int:
    """Mostly a few tiles for each core, and now and then a huge tensor."""
    return min(scale.reach, 2**33 if rng.random() < 0.05 else max(2**16, 16 * scale.cores * scale.tiles[0]))


def shorter_lengths(length: int) -> list[int]:
    """Small numbers, those next to a power of two, fractions of the length, and the steps of a binary search."""
    powers = [1 << bits for bits in range(length.bit_length())]
    lengths = {
        *range(1, 17),
        *(power + offset for power in powers for offset in (-1, 0, 1)),
        *(length // divisor + offset for divisor in (*powers, 3, 5, 7) for offset in (0, 1)),
        *(length - power for power in powers),
    }
    return sorted(each for each in lengths if 0 < each < length)
