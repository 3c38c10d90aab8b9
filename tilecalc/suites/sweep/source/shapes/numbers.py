"""The whole numbers of a stated case: its axes, attributes and constants, and the dimensions that they follow."""

from collections.abc import Sequence
from contextlib import suppress
from math import prod
from typing import Literal, NamedTuple

from tilecalc.native.source.definition import Definition
from tilecalc.spec.axes import Dim
from tilecalc.spec.tensors import split_list
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.shapes.fit import Fit

_MOST_LISTED_NUMBERS = 16
# With fewer cases, what they share may be chance.
CASES_FOR_A_RELATION = 3


class Holder(NamedTuple):
    """A tensor's shape, or the whole numbers of an attribute or an input."""

    kind: Literal["input", "result", "attr", "data"]
    name: str
    member: int = 0


class Slot(NamedTuple):
    holder: Holder
    at: int


# What each slot is in terms of one dimension, whose name is not yet known: times and plus.
Tie = dict[Slot, tuple[int, int]]
Numbers = dict[Holder, tuple[int, ...]]


def numbers_of(form: Form, integer_attrs: set[str]) -> Numbers:
    """Of a form with no dimensions."""
    numbers: Numbers = {}
    for kind, tensors in (("input", form.inputs), ("result", form.results)):
        for at, tensor in enumerate(tensors):
            member = sum(each.name == tensor.name for each in tensors[:at])
            numbers[Holder(kind, str(tensor.name), member)] = tensor.sized({}).shape  # type: ignore[arg-type]
    attrs = [(name, text) for name, text in form.attrs if name in integer_attrs]
    for kind, values in (("attr", attrs), ("data", form.data)):
        for name, text in values:
            with suppress(ValueError):
                if len(entries := split_list(text)) <= _MOST_LISTED_NUMBERS:
                    numbers[Holder(kind, name)] = tuple(map(int, entries))  # type: ignore[arg-type]
    return numbers


class SeedNumbers:
    """`listed` has the cases of case files, and `accepted` all that the host accepts."""

    def __init__(self, definition: Definition, seed: Fit, listed: Sequence[Form], accepted: Sequence[Form]) -> None:
        self.lists = {each.name for each in definition.attributes if each.kind == "list_int"}
        integers = self.lists | {each.name for each in definition.attributes if each.kind == "int"}
        self.numbers = numbers_of(seed.case.form, integers)
        self.listed, self.accepted = ([numbers_of(form, integers) for form in some] for some in (listed, accepted))
        self.bound: dict[Slot, Dim] = {}
        # Of each dimension in the seed.
        self.lengths: dict[str, int] = {}
        self._host_inputs = seed.host_inputs

    def value(self, slot: Slot) -> int:
        return self.numbers[slot.holder][slot.at]

    def slots(self, *kinds: str) -> list[Slot]:
        """Those that are still open."""
        holders = [each for each in self.numbers if each.kind in kinds]
        holders = [each for each in holders if each.kind != "input" or each.name not in self._host_inputs]
        slots = (Slot(holder, at) for holder in holders for at in range(len(self.numbers[holder])))
        return [slot for slot in slots if slot not in self.bound and self.value(slot) > 0]

    def is_broadcast(self, slot: Slot) -> bool:
        """An axis of 1 beside a larger input that has more there."""
        own = self.numbers[slot.holder]
        back = slot.at - len(own)
        others = (numbers for holder, numbers in self.numbers.items() if holder.kind == "input")
        return any(prod(each) > prod(own) and (prod(own) == 1 or each[back:][:1] > (1,)) for each in others)

    def may_be_named(self, slot: Slot) -> bool:
        """Whether an attribute has this axis's number."""
        names = {slot.at, slot.at - len(self.numbers[slot.holder])}
        return any(holder.kind == "attr" and names & {*numbers} for holder, numbers in self.numbers.items())

    def are_always_equal(self, slots: list[Slot]) -> bool:
        """In stated cases of several sizes, as the sides of a square matrix are."""
        holder = slots[0].holder
        backs = [slot.at - len(self.numbers[holder]) for slot in slots]
        shapes = [each[holder] for each in self.accepted if len(each.get(holder, ())) >= -min(backs)]
        lengths = {frozenset(shape[back] for back in backs) for shape in shapes}
        return len(lengths) >= CASES_FOR_A_RELATION and all(len(each) == 1 for each in lengths)

    def stated_lengths(self, slot: Slot) -> list[int]:
        """Of this axis, counted from the last one, in the case files."""
        back = slot.at - len(self.numbers[slot.holder])
        shapes = {each[slot.holder] for each in self.listed if len(each.get(slot.holder, ())) >= -back}
        return [shape[back] for shape in shapes]
