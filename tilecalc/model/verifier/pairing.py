"""Proof that every output element is computed from the input elements that broadcasting gives it.

The loop indices and the position in the tile are the variables of a box. Over that box, the element that is stored and
the input element that reaches it through the UB are sums of floor-divided affine forms. A floor division is itself
affine wherever no carry can occur, and then the two sides can be compared coefficient by coefficient. A box where that
fails is halved, down to a single element if need be, which also finds the first wrong one.
"""

from collections.abc import Sequence
from math import prod
from operator import add, mul
from typing import NamedTuple

from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import Operand
from tilecalc.model.verifier.collector import FindingCollector, element_range, first_step_where
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.shapes import Shape

# A right plan takes one box per nest and input; a wrong one a few hundred.
_MAX_BOXES = 6000

# The value at the box's first corner, then one coefficient per variable.
Form = list[int]


class _Carry(Exception):
    """A floor division is not affine over the box."""


class _Box(NamedTuple):
    corner: list[int]
    # How far each variable can rise. The leading 1 stands for a form's constant.
    reach: list[int]

    def form(self, base: int, strides: Sequence[int]) -> Form:
        return [base + sum(map(mul, strides, self.corner)), *strides]

    def highest(self, form: Form) -> int:
        highest: int = sum(map(mul, form, self.reach))
        return highest

    def floor(self, form: Form, divisor: int) -> Form:
        if divisor == 1:
            return form
        if self.highest([each % divisor for each in form]) >= divisor:
            raise _Carry
        return [each // divisor for each in form]

    def halves(self) -> "tuple[_Box, _Box] | None":
        for variable, rise in enumerate(self.reach[1:]):
            if rise:
                low, high = _Box(self.corner, self.reach.copy()), _Box(self.corner.copy(), self.reach.copy())
                low.reach[variable + 1] = rise // 2
                high.reach[variable + 1] = rise - rise // 2 - 1
                high.corner[variable] += rise // 2 + 1
                return low, high
        return None


def _plus(form: Form, factor: int, other: Form) -> Form:
    return list(map(add, form, other if factor == 1 else [factor * each for each in other]))


def broadcast_terms(operand: Operand, dims: Shape) -> list[tuple[int, int]]:
    """Factors and divisors such that output element o pairs with the sum of factor * (o // divisor)."""
    terms = []
    out_stride = own_stride = 1
    had_axis = False
    for size, has_axis in zip(reversed(dims), reversed(operand.has_axis), strict=True):
        if has_axis != had_axis:
            terms.append((own_stride if has_axis else -own_stride, out_stride))
        out_stride, own_stride, had_axis = out_stride * size, own_stride * (size if has_axis else 1), has_axis
    return terms


def _element(box: _Box, copy: Copy, moved: int) -> tuple[Form, bool]:
    """The GM element at a position of the tile, and whether the copy reaches every such position."""
    extents = copy.extents
    # An extent of 1 is expanded, so a position along it makes no difference.
    strides, step = [0] * len(box.corner), copy.pitch
    strides[-1] = int(extents[-1] > 1)
    for axis in range(-2, -len(extents) - 1, -1):
        if extents[axis] > 1:
            strides[axis] = step
        step *= extents[axis]
    element = box.form(0, strides)
    if copy.bursts == 1:
        reached = box.highest(element) < moved
    else:
        burst = box.floor(element, copy.ub_stride)
        reached = box.highest(burst) < copy.bursts and box.highest(_plus(element, -copy.ub_stride, burst)) < moved
        element = _plus(element, copy.stride - copy.ub_stride, burst)
    for base, loop_strides, divisor in copy.terms:
        # An offset does not depend on the position in the tile, so its form ends with the loops.
        offset = box.floor(box.form(base, loop_strides), divisor)
        element[: len(offset)] = map(add, element, offset)
    return element, reached


class _Pairing:
    def __init__(self, schedule: Schedule, collector: FindingCollector) -> None:
        self.schedule = schedule
        self.collector = collector
        self.boxes_left = _MAX_BOXES
        self.wanted_terms = [broadcast_terms(operand, schedule.work.dims) for operand in schedule.work.inputs]
        self.whole_inputs = [
            (at, each.dtype.bytes) for at, each in enumerate(schedule.work.inputs) if all(each.has_axis)
        ]

    def check_nest(self, group: CoreGroup, nest: Nest) -> None:
        work, store = self.schedule.work, nest.store
        stored = self.schedule.moved(store, work.out.dtype.bytes)
        tile = list(store.extents)
        if store.length == tile[-1]:
            tile[-1] = stored
        if stored and all(tile):
            whole = _Box([0] * (len(nest.counts) + len(tile)), [1, *nest.last_indices, *(each - 1 for each in tile)])
            self._search(group, nest, stored, whole)
        self._check_unexpanded_end(group, nest, stored)

    def _search(self, group: CoreGroup, nest: Nest, stored: int, whole: _Box) -> None:
        work = self.schedule.work
        # Each box with the inputs that are still in doubt there; earlier steps on top.
        pending = [(whole, list(range(len(work.inputs))))]
        settled: set[int] = set()
        while pending:
            box, doubted = pending.pop()
            doubted = [index for index in doubted if index not in settled]
            if not doubted:
                continue
            self.boxes_left -= len(doubted)
            if self.boxes_left < 0:
                self.collector.undecided.append("which input elements each output element is computed from")
                return
            try:
                target, is_stored = _element(box, nest.store, stored)
            except _Carry:
                pending += [(half, doubted) for half in reversed(box.halves() or ())]
                continue
            if target[0] >= work.out.size or box.highest(target) < 0:
                continue
            # An input that is as large as the output, and is copied just as the output is, arrives where it belongs.
            alike = self._copied_like_the_output(nest, stored) if is_stored else ()
            doubted = [
                index for index in doubted if index not in alike and not self._is_right(box, nest, index, target)
            ]
            if doubted and (halves := box.halves()):
                pending += [(half, doubted) for half in reversed(halves)]
            elif is_stored:
                for index in doubted:
                    settled.add(index)
                    self._report_element(group, nest, box, index, target)

    def _copied_like_the_output(self, nest: Nest, stored: int) -> list[int]:
        return [
            index
            for index, width in self.whole_inputs
            if nest.copies[index] == nest.store and self.schedule.moved(nest.store, width) == stored
        ]

    def _sides(self, box: _Box, nest: Nest, index: int, target: Form) -> tuple[Form, Form, bool]:
        """The input element that arrives, the one that should, and whether it was loaded at all."""
        copy = nest.copies[index]
        source, loaded = _element(box, copy, self.schedule.moved(copy, self.schedule.work.inputs[index].dtype.bytes))
        wanted = [0] * len(target)
        for factor, divisor in self.wanted_terms[index]:
            wanted = _plus(wanted, factor, box.floor(target, divisor))
        return source, wanted, loaded

    def _is_right(self, box: _Box, nest: Nest, index: int, target: Form) -> bool:
        try:
            source, wanted, loaded = self._sides(box, nest, index, target)
        except _Carry:
            return False
        return loaded and (source == wanted or not any(map(mul, _plus(source, -1, wanted), box.reach)))

    def _report_element(self, group: CoreGroup, nest: Nest, point: _Box, index: int, target: Form) -> None:
        source, wanted, loaded = self._sides(point, nest, index, target)
        name = self.schedule.work.inputs[index].name
        cause = (
            f"{name}[{source[0]}] in place of {name}[{wanted[0]}]"
            if loaded
            else f"a part of {name}'s buffer that no copy loaded"
        )
        self._report(group, nest.serial.at(point.corner), name, (target[0], target[0] + 1), cause)

    def _check_unexpanded_end(self, group: CoreGroup, nest: Nest, stored: int) -> None:
        """Expansion makes whole rows only. A store that is longer takes the rest from stale memory."""
        work, store = self.schedule.work, nest.store
        expanded = prod(store.extents[:-1]) * store.pitch
        if store.bursts > 1 or stored <= expanded:
            return
        indices = first_step_where(nest, lambda at: store.offset_at(at) + stored > 0)
        if indices is None or (offset := store.offset_at(indices)) + expanded >= work.out.size:
            return
        stale = max(offset + expanded, 0), min(offset + stored, work.out.size)
        for operand, copy in zip(work.inputs, nest.copies, strict=False):
            if copy.extents != store.extents:
                cause = (
                    f"a part of the tile that {operand.name} never reaches, as a step of {stored:,} is not whole rows"
                )
                self._report(group, nest.serial.at(indices), operand.name, stale, cause)

    def _report(self, group: CoreGroup, serial: int, name: str, elements: tuple[int, int], cause: str) -> None:
        work = self.schedule.work
        rule = (
            "Every operand's copy must move all of a step's elements."
            if work.has_equal_shapes
            else f"Shares and steps must begin and end at row boundaries. A row has {work.dims[-1]:,} elements."
        )
        message = f"{element_range(work.out, *elements)} is computed from {cause}."
        self.collector.add(Finding(Code.WRONG_VALUE, message, rule, *group.place(serial), name, elements))


def check_pairing(schedule: Schedule, collector: FindingCollector) -> None:
    pairing = _Pairing(schedule, collector)
    for group, nest in schedule.nests:
        pairing.check_nest(group, nest)
