"""A form: the shapes of an operator's tensors, such as MxN and N, whose named dimensions each run over a range."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any

from tilecalc.rules.arith import largest
from tilecalc.spec.tensors import TensorFamily
from tilecalc.suites.sweep.source.keys import Axes, SweepKeys

# One for each of a form's dimensions.
Lengths = tuple[int, ...]

NAMES_BY_RANK = {0: "", 1: "N", 2: "MN", 3: "BMN", 4: "ABMN", 5: "ABCMN"}
# The first input and the second. A kernel that broadcasts mostly takes the larger first.
_PATTERNS = {
    "row": [("MN", "1N"), ("MN", "N")],
    "column": [("MN", "M1")],
    "any": [
        ("MN", "1N"),
        ("MN", "M1"),
        ("M1", "1N"),
        ("N", "MN"),
        ("N", "N"),
        ("N", "1"),
        ("BMN", "B1N"),
        ("B1N", "M1"),
    ],
}


@dataclass(frozen=True)
class Form:
    """No tensor passes `most_elements`, unless the smallest shapes do."""

    names: tuple[str, ...]
    shape: Axes | None
    bcast: Axes | None
    inputs: tuple[TensorFamily, ...]
    results: tuple[TensorFamily, ...]
    # What probes show narrows these, and the form stays the same one.
    ranges: tuple[range, ...] = field(compare=False)
    most_elements: int = field(compare=False)
    # An output has every dimension, as after a broadcast.
    multiplies: bool = field(default=False, compare=False)

    def __hash__(self) -> int:
        return hash((self.names, self.shape, self.bcast))

    @cached_property
    def _templates(self) -> list[tuple[int, list[int]]]:
        """For each tensor, the product of its fixed axes and the positions of its named ones."""
        shapes = [self.shape, self.bcast, self.names if self.multiplies else None]
        templates = [*filter(None, shapes), *(tensor.axes for tensor in (*self.inputs, *self.results))]
        return [
            (prod(a for a in axes if isinstance(a, int)), [self.names.index(a) for a in axes if isinstance(a, str)])
            for axes in templates
        ]

    def size(self, lengths: Lengths) -> int:
        """The elements of the largest tensor that varies."""
        at = lengths.__getitem__
        return max([fixed * prod(map(at, named)) for fixed, named in self._templates if named], default=1)

    @cached_property
    def least(self) -> Lengths:
        return tuple(allowed[0] for allowed in self.ranges)

    def with_length(self, lengths: Lengths, axis: int, wanted: int, most_elements: int | None = None) -> Lengths:
        """One dimension set to its longest allowed length up to `wanted`, or else to its shortest."""
        allowed, limit = self.ranges[axis], most_elements or self.most_elements
        others = changed(lengths, axis, 1)
        for fixed, named in self._templates:
            rest, power = fixed * prod(others[at] for at in named), named.count(axis)
            if named and rest > limit:
                wanted = 0
            elif power and rest:
                wanted = min(wanted, _root(limit // rest, power))
        count = min(len(allowed), (wanted - allowed.start) // allowed.step + 1)
        return changed(lengths, axis, allowed[max(count, 1) - 1])

    def nearest(self, wanted: Sequence[int], most_elements: int | None = None) -> Lengths:
        """The innermost dimension is served first."""
        lengths = self.least
        for axis in reversed(range(len(lengths))):
            lengths = self.with_length(lengths, axis, wanted[axis], most_elements)
        return lengths

    def filled(self, size: int, row_length: int) -> Lengths:
        """Lengths of at most this size, with rows of about this length if there are rows."""
        wanted = [size, *[2] * (len(self.names) - 2), row_length] if len(self.names) > 1 else [size]
        return self.nearest(wanted, max(size, 1))

    def launch_keys(self, lengths: Lengths) -> dict[str, Any]:
        sizes = dict(zip(self.names, lengths, strict=True))
        shapes = {"shape": self.shape, "bcast": self.bcast}
        return {
            **{
                key: TensorFamily(None, axes, None).sized(sizes).shape
                for key, axes in shapes.items()
                if axes is not None
            },
            "inputs": [tensor.sized(sizes) for tensor in self.inputs],
            "results": [tensor.sized(sizes) for tensor in self.results],
        }

    def with_results(self, names: Sequence[str]) -> "Form":
        """These outputs have the inputs' shape."""
        added = tuple(TensorFamily(name, self.shape or (), None) for name in dict.fromkeys(names))
        return replace(self, results=self.results + added)

    def __str__(self) -> str:
        shapes = [axes_text(axes) for axes in (self.shape, self.bcast) if axes is not None]
        tensors = [f"{each.name}={axes_text(each.axes)}" if each.name else axes_text(each.axes) for each in self.inputs]
        return " with ".join([*shapes, *tensors]) or "its own"


def _root(number: int, power: int) -> int:
    """Rounded down."""
    return number if power == 1 else largest(lambda root: root**power <= number, 2 << number.bit_length() // power)


def changed(lengths: Lengths, axis: int, length: int) -> Lengths:
    return (*lengths[:axis], length, *lengths[axis + 1 :])


def axes_text(axes: Axes) -> str:
    return "x".join(map(str, axes)) or "scalar"


def _ranges(names: Sequence[str], given: Mapping[str, range]) -> tuple[range, ...]:
    return tuple(given.get(name, range(1, 2**62)) for name in names)


def given_form(keys: SweepKeys) -> Form:
    ranges = _ranges(keys.names, keys.dims)
    return Form(keys.names, keys.shape, keys.bcast, keys.inputs, keys.results, ranges, keys.max_elements)


def equal_form(keys: SweepKeys, axes: Sequence[str]) -> Form:
    """Every input that the keys leave open has this shape."""
    return given_form(keys.model_copy(update={"shape": tuple(axes)}))


def broadcast_forms(keys: SweepKeys) -> Iterator[Form]:
    for pair in _PATTERNS[keys.pattern]:
        shape, bcast = (tuple(1 if letter == "1" else letter for letter in letters) for letters in pair)
        names = tuple(sorted(set("".join(pair)) - {"1"}))
        ranges = _ranges(names, keys.dims)
        yield Form(names, shape, bcast, keys.inputs, keys.results, ranges, keys.max_elements, multiplies=True)
