"""What a derived form's lengths and indices must keep to, beyond the relations between its axes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from math import lcm

from tilecalc.rules.arith import round_up
from tilecalc.spec.axes import Axis, Dim
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import changed
from tilecalc.suites.sweep.source.shapes.fit import Fit
from tilecalc.suites.sweep.source.shapes.numbers import Holder, SeedNumbers, Slot
from tilecalc.suites.sweep.source.shapes.search import Search

_CASES_FOR_AN_ORDER = 2


class Bounds:
    def __init__(self, search: Search, seed: Fit, seen: SeedNumbers) -> None:
        self._search, self._seed, self._seen = search, seed, seen
        self._prober, self._guesses = search.prober, search.guesses
        # Cases past the bounds that the host accepts and the kernel fails on.
        self.outside: list[SweptCase] = []

    def of(self, case: SweptCase) -> SweptCase:
        for name in self._seen.lengths:
            case = self._with_least_length(case, name)
        for holder in self._seen.numbers:
            if holder.kind == "attr" and holder.name not in self._seen.lists:
                case = self._with_divisor(case, Slot(holder, 0))
        if self._guesses.has_indices(case):
            case = case._replace(form=replace(case.form, orders=self._orders(case.form.names)))
        return self._with_index_ranges(case)

    def _with_least_length(self, case: SweptCase, name: str) -> SweptCase:
        """A window, a pad or a start needs an axis that is long enough, and hosts often leave that to the caller."""
        numbers = {
            slot.holder: sum(map(abs, self._seen.numbers[slot.holder]))
            for slot in self._seen.slots("attr", "data")
            if slot.holder.kind == "attr" or Slot(Holder("input", slot.holder.name), 0) not in self._seen.bound
        }
        axis = case.form.names.index(name)
        allowed, enough = case.form.ranges[axis], min(self._seen.lengths[name], sum(numbers.values()) + 1)
        longer = range(round_up(enough, allowed.step), allowed.stop, allowed.step)
        if enough <= allowed.start or not any(
            slot.holder.kind == "input" and dim.name == name for slot, dim in self._seen.bound.items()
        ):
            return case
        # In a tensor this small, an overrun can hide in the last block. So a sound run is not enough.
        shortest = self._prober.fit(case.at(changed(case.lengths, axis, allowed.start)))
        is_placing = self._seed.unread or self._seed.changes_lengths
        is_plain = not is_placing or (len(numbers) == 1 and max(numbers.values()) < len(self._guesses.main_axes(case)))
        if is_plain and (shortest.is_sound or not shortest.result):
            return case
        # With no sign of a window, the numbers are to blame only if others make the fault go away.
        if not is_placing and not any(self._prober.fit(each).is_sound for each in self._search.number_moves(shortest)):
            return case
        if is_plain and shortest.misfits:
            self.outside.append(self._guesses.as_outside(shortest.case, f"where an axis is shorter than {enough}"))
        return case._replace(form=case.form.with_range(name, longer))

    def _orders(self, names: Sequence[str]) -> tuple[tuple[Axis, Axis], ...]:
        """With indices, one input may have to fit in another: updates in a cache, or groups in the rows."""
        holders = [holder for holder in self._seen.numbers if holder.kind == "input"]
        orders: list[tuple[Axis, Axis]] = []
        for small, large in permutations(holders, 2):
            ranks = len(self._seen.numbers[small]), len(self._seen.numbers[large])
            alike = {
                (each[small], each[large])
                for each in self._seen.accepted
                if small in each and large in each and (len(each[small]), len(each[large])) == ranks
            }
            for at in range(min(ranks)) if ranks[0] in (1, ranks[1]) and len(alike) >= _CASES_FOR_AN_ORDER else ():
                low, high = (
                    self._seen.bound.get(Slot(each, at), self._seen.numbers[each][at]) for each in (small, large)
                )
                dims = [each.name for each in (low, high) if isinstance(each, Dim)]
                is_shared = all(ours[at] <= theirs[at] for ours, theirs in alike)
                if is_shared and low not in (1, high) and dims and set(dims) <= set(names):
                    orders.append((low, high))
        return tuple(dict.fromkeys(orders))

    def _with_divisor(self, case: SweptCase, slot: Slot) -> SweptCase:
        """An axis may have to be a multiple of an attribute, as channels are of a number of groups."""
        divisor, own = self._seen.value(slot), self._seen.bound.get(slot)
        for name in case.form.names if divisor >= max(len(self._guesses.main_axes(case)), 2) else ():
            if name not in case.form.names or (own and own.name == name) or case.sizes[name] % divisor:
                continue
            axis = case.form.names.index(name)
            if (odd := self._prober.fit(case.at(changed(case.lengths, axis, case.sizes[name] + 1)))).misfits:
                self.outside.append(self._guesses.as_outside(odd.case, f"where {slot.holder.name} divides no axis"))
                allowed = case.form.ranges[axis]
                step = lcm(divisor, allowed.step)
                form = case.form.with_range(name, range(round_up(allowed.start, step), allowed.stop, step))
                if own and own.name in form.names:
                    form = form.with_axis(own.name, self._seen.lengths[own.name])
                case = self._guesses.reformed(case, form)
        return case

    def _with_index_ranges(self, case: SweptCase) -> SweptCase:
        """Stated values that all lie on an axis are taken as positions on it."""
        for port in self._guesses.present(case.form):
            lowest, dots, highest = dict(case.form.data).get(port.name, "").partition("..")
            if not dots or port.value_dependent:
                continue
            plain = case._replace(form=case.form.with_data(port.name, None))
            options = [plain, case]
            is_index = self._guesses.may_be_index(case.setting, port) and len(self._guesses.present(case.form)) > 1
            if is_index and lowest.isdigit() and highest.isdigit():
                # An axis that the indices lack is likelier than one of their own: a row's label picks a column.
                own = {axis.name for axis in self._guesses.members(case.form, port)[0] if isinstance(axis, Dim)}
                long = [name for name in case.form.names if case.sizes[name] > int(highest)]
                names = sorted(long, key=lambda name: (name in own, case.sizes[name]))
                # Values that end at an axis's length are the ends of groups.
                texts = [name for name in case.form.names if case.sizes[name] == int(highest) > 1]
                texts += [f"0..{name}-1" for name in names]
                options[:0] = [case._replace(form=case.form.with_data(port.name, text)) for text in texts]
            case = next(filter(self._is_sound_on_every_axis, options), plain)
        return case

    def _is_sound_on_every_axis(self, case: SweptCase) -> bool:
        form = case.form
        lengths = [
            form.least,
            *(form.with_length(case.lengths, axis, 64 * length, 2**18) for axis, length in enumerate(case.lengths)),
        ]
        return not any(self._prober.fit(case.at(each)).misfits for each in lengths)
