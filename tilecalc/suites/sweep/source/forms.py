"""A form: an operator's tensors, such as MxN and N, and the values that go with them. Each name runs over a range."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any

from tilecalc.rules.arith import largest
from tilecalc.spec.axes import (
    Axes,
    Axis,
    Dim,
    TensorFamily,
    dims_in,
    length_of,
    scaled,
    with_axes,
)
from tilecalc.spec.shapes import format_shape
from tilecalc.suites.sweep.source.keys import FormKeys, SweepKeys

# One for each of a form's dimensions.
Lengths = tuple[int, ...]
# Texts by name, as --attr and --data take them.
Values = tuple[tuple[str, str], ...]

NAMES_BY_RANK = {0: "", 1: "N", 2: "MN", 3: "BMN", 4: "ABMN", 5: "ABCMN"}
ANY_LENGTH = range(1, 2**62)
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
    # What probes show narrows these, and the form stays the same one.
    ranges: tuple[range, ...] = field(compare=False)
    most_elements: int = field(compare=False)
    # Of the required inputs that `inputs` leaves out.
    shape: Axes | None = None
    bcast: Axes | None = None
    inputs: tuple[TensorFamily, ...] = ()
    results: tuple[TensorFamily, ...] = ()
    # The user's own override these.
    attrs: Values = ()
    data: Values = ()
    # An output has every dimension, as after a broadcast.
    multiplies: bool = field(default=False, compare=False)
    # An output is so many times larger than that.
    growth: int = field(default=1, compare=False)
    # If the operator is probably not meant for this form: why, worded to follow "Only".
    outside: str = ""
    # Its place in tilecalc.toml, where two may differ only in their ranges.
    number: int = 0
    # In all the stated cases, the first of each pair is at most the second.
    orders: tuple[tuple[Axis, Axis], ...] = field(default=(), compare=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(
            (self.names, self.shape, self.bcast, tuple(each[:2] for each in self.inputs), self.attrs, self.data)
        )

    @cached_property
    def shapes(self) -> list[Axes]:
        given = [axes for axes in (self.shape, self.bcast) if axes is not None]
        return [*given, *(tensor.axes for tensor in (*self.inputs, *self.results))]

    @cached_property
    def _templates(self) -> list[tuple[int, list[tuple[int, int, int]]]]:
        """For each tensor that varies: the product of its fixed axes, and the others as position, times and plus."""
        every = [tuple(map(Dim, self.names))] if self.multiplies else [(Dim(name),) for name in self.names]
        return [
            (
                self.growth * prod(axis for axis in axes if isinstance(axis, int)),
                [(self.names.index(axis.name), axis.times, axis.plus) for axis in axes if isinstance(axis, Dim)],
            )
            for axes in dict.fromkeys([*self.shapes, *every])
            if any(isinstance(axis, Dim) for axis in axes) or not self.names
        ]

    def size(self, lengths: Lengths) -> int:
        """The elements of the largest tensor that varies, or of the largest of all if none does."""
        sizes = [
            fixed * prod([times * lengths[at] + plus for at, times, plus in named]) for fixed, named in self._templates
        ]
        return max(sizes, default=1)

    @property
    def has_long_list(self) -> bool:
        """Such a case takes as long as many others."""
        return len(self.inputs) >= 32

    @cached_property
    def least(self) -> Lengths:
        return tuple(allowed[0] for allowed in self.ranges)

    def with_length(self, lengths: Lengths, axis: int, wanted: int, most_elements: int | None = None) -> Lengths:
        """One dimension set to its longest allowed length up to `wanted`, or else to its shortest."""
        allowed, limit = self.ranges[axis], most_elements or self.most_elements
        for fixed, named in self._templates:
            rest = fixed * prod([times * lengths[at] + plus for at, times, plus in named if at != axis])
            if rest > limit:
                wanted = 0
            elif rest and (own := [(times, plus) for at, times, plus in named if at == axis]):
                wanted = min(wanted, _longest(own, limit // rest))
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
            **{key: [length_of(axis, sizes) for axis in axes] for key, axes in shapes.items() if axes is not None},
            "inputs": [tensor.sized(sizes) for tensor in self.inputs],
            "results": [tensor.sized(sizes) for tensor in self.results],
        }

    def with_input(self, name: str, members: Iterable[Axes]) -> "Form":
        """With no members, an optional input is left out."""
        return replace(self, inputs=_with_port(self.inputs, name, members))

    def with_result(self, name: str, members: Iterable[Axes]) -> "Form":
        return replace(self, results=_with_port(self.results, name, members))

    def with_attr(self, name: str, text: str) -> "Form":
        return replace(self, attrs=_with_value(self.attrs, name, text))

    def with_data(self, name: str, text: str | None) -> "Form":
        return replace(self, data=_with_value(self.data, name, text))

    def with_range(self, name: str, allowed: range) -> "Form":
        ranges = dict(zip(self.names, self.ranges, strict=True)) | {name: allowed}
        return replace(self, ranges=tuple(ranges[each] for each in self.names))

    def with_runs(self, name: str, axes: Axes) -> "Form":
        """Wherever this dimension is an axis of its own, these stand for it."""

        def spliced(old: Axes) -> Axes:
            new = tuple(each for axis in old for each in (axes if axis == Dim(name) else (axis,)))
            return new or (old[:1] and (1,))

        return self._mapped(spliced)

    def with_axis(self, name: str, axis: Axis) -> "Form":
        """It stands for this dimension everywhere, also in the values."""

        def substituted(old: Axes) -> Axes:
            return tuple(
                scaled(axis, each.times, each.plus) if isinstance(each, Dim) and each.name == name else each
                for each in old
            )

        attrs, data = (
            tuple((key, with_axes(text, {name: axis})) for key, text in values) for values in (self.attrs, self.data)
        )
        orders = tuple((low, high) for low, high in map(substituted, self.orders))
        return replace(self._mapped(substituted), attrs=attrs, data=data, orders=orders)

    def _mapped(self, change: Any) -> "Form":
        shape, bcast = (axes and change(axes) for axes in (self.shape, self.bcast))
        inputs, results = (
            tuple(each._replace(axes=change(each.axes)) for each in some) for some in (self.inputs, self.results)
        )
        return replace(self, shape=shape, bcast=bcast, inputs=inputs, results=results)

    def named(self, given: Mapping[str, range], in_values: Iterable[str] = ()) -> "Form":
        """With the names that it now uses. The longest shape gives their order, and its last one stays last."""
        shapes = sorted(self.shapes, key=lambda axes: -sum(isinstance(axis, Dim) for axis in axes))
        by_shape = [[axis.name for axis in axes if isinstance(axis, Dim)] for axes in shapes]
        known = {*self.names, *in_values}
        valued = [dim.name for _, text in (*self.attrs, *self.data) for dim in dims_in(text) if dim.name in known]
        names = list(dict.fromkeys([*(name for some in by_shape for name in some), *valued]))
        if by_shape and len(set(by_shape[0])) > 1:
            names.append(names.pop(names.index(by_shape[0][-1])))
        ranges = {**dict(zip(self.names, self.ranges, strict=True)), **given}
        # So that no axis is shorter than 1.
        least = dict.fromkeys(names, 1)
        for dim in (axis for axes in shapes for axis in axes if isinstance(axis, Dim)):
            least[dim.name] = max(least[dim.name], -((dim.plus - 1) // dim.times))
        allowed = tuple(ranges.get(name, range(least[name], ANY_LENGTH.stop)) for name in names)
        orders = tuple(
            pair for pair in self.orders if all(isinstance(each, int) or each.name in names for each in pair)
        )
        return replace(self, names=tuple(names), ranges=allowed, orders=orders)

    def __str__(self) -> str:
        shapes = [format_shape(axes) for axes in (self.shape, self.bcast) if axes is not None]
        values = dict(self.data)
        parts = [*shapes]
        for name, members in _by_name((*self.inputs, *self.results)):
            if name in values and not any(isinstance(axis, Dim) for axis in members[0]) and ".." not in values[name]:
                continue
            more = f" and {len(members) - 2} more" if members[2:] else ""
            text = f"[{', '.join(map(format_shape, members[:2]))}{more}]" if members[1:] else format_shape(members[0])
            parts.append(f"{name}={text}" if name else text)
        parts += [f"{name}={text}" for name, text in (*self.data, *self.attrs)]
        return f"{parts[0]} with {' '.join(parts[1:])}" if shapes and parts[1:] else " ".join(parts) or "its own"


def _by_name(tensors: Iterable[TensorFamily]) -> Iterator[tuple[str | None, list[Axes]]]:
    named: dict[str, list[Axes]] = {}
    for tensor in tensors:
        if tensor.name is None:
            yield None, [tensor.axes]
        else:
            named.setdefault(tensor.name, []).append(tensor.axes)
    yield from named.items()


def _with_port(tensors: tuple[TensorFamily, ...], name: str, members: Iterable[Axes]) -> tuple[TensorFamily, ...]:
    at = next((at for at, each in enumerate(tensors) if each.name == name), len(tensors))
    others = [each for each in tensors if each.name != name]
    return (*others[:at], *(TensorFamily(name, axes) for axes in members), *others[at:])


def _with_value(values: Values, name: str, text: str | None) -> Values:
    return tuple(sorted((key, each) for key, each in {**dict(values), name: text}.items() if each is not None))


def _longest(axes: list[tuple[int, int]], most: int) -> int:
    """The length at which these axes, each as times and plus, have a product of at most `most`."""
    if len(axes) == 1:
        return (most - axes[0][1]) // axes[0][0]
    bound = 2 << most.bit_length() // len(axes)
    return largest(lambda length: prod(times * length + plus for times, plus in axes) <= most, bound)


def changed(lengths: Lengths, axis: int, length: int) -> Lengths:
    return (*lengths[:axis], length, *lengths[axis + 1 :])


def bare_form(keys: SweepKeys) -> Form:
    """It has only the tensors that the keys fix."""
    return Form((), (), keys.max_elements, inputs=keys.inputs, results=keys.results)


def given_form(keys: SweepKeys) -> Form:
    return replace(bare_form(keys), shape=keys.shape, bcast=keys.bcast).named(keys.dims)


def listed_form(keys: SweepKeys, own: FormKeys) -> Form:
    form = Form((), (), keys.max_elements, own.shape, own.bcast, own.inputs, own.results, number=keys.forms.index(own))
    form = replace(form, attrs=tuple(sorted(own.attrs.items())), data=tuple(sorted(own.data.items())))
    return form.named(own.dims | keys.dims, own.dims)


def equal_form(keys: SweepKeys, names: Sequence[str]) -> Form:
    """Every input that the keys leave open has this shape."""
    return replace(bare_form(keys), shape=tuple(map(Dim, names))).named(keys.dims)


def broadcast_forms(keys: SweepKeys) -> Iterator[Form]:
    for pair in _PATTERNS[keys.pattern]:
        shape, bcast = (tuple(1 if letter == "1" else Dim(letter) for letter in letters) for letters in pair)
        names = tuple(sorted(set("".join(pair)) - {"1"}))
        ranges = tuple(keys.dims.get(name, ANY_LENGTH) for name in names)
        yield replace(bare_form(keys), names=names, ranges=ranges, shape=shape, bcast=bcast, multiplies=True)
