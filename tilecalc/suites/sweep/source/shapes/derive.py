"""From one stated case to a form: which of its numbers can vary, and which of them must vary together."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from math import gcd, lcm, prod
from typing import Literal, NamedTuple

from tilecalc.rules.arith import round_up
from tilecalc.spec.tensors import split_list
from tilecalc.suites.sweep.source.axes import Axis, Dim, TensorFamily
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import ANY_LENGTH, NAMES_BY_RANK, Form, changed
from tilecalc.suites.sweep.source.shapes.fit import Fit
from tilecalc.suites.sweep.source.shapes.search import Search

_OTHER_NAMES = "KLPQRSTUVW"
_MOST_DIMENSIONS = 6
_MOST_LISTED_NUMBERS = 16
_LONGEST_FIXED_AXIS = 4
_FAR_LENGTH = 1024
# With fewer cases than these, what they share may be chance.
_CASES_FOR_AN_ORDER, _CASES_FOR_A_RELATION, _CASES_FOR_A_LIMIT = 2, 3, 8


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


class Derived(NamedTuple):
    start: SweptCase
    # Cases beside the form that the host accepts and the kernel fails on.
    outside: list[SweptCase]
    assumptions: list[str]


class Derivation:
    """`seed` is a stated case that ran soundly. `listed` has the cases of case files, and `accepted` all."""

    def __init__(self, search: Search, seed: Fit, listed: Sequence[Form], accepted: Sequence[Form]) -> None:
        self._search, self._prober, self._guesses, self._seed = search, search.prober, search.guesses, seed
        definition = self._guesses.definition
        self._lists = {each.name for each in definition.attributes if each.kind == "list_int"}
        integers = self._lists | {each.name for each in definition.attributes if each.kind == "int"}
        self._numbers = numbers_of(seed.case.form, integers)
        self._stated = [numbers_of(form, integers) for form in listed]
        self._hinted = [numbers_of(form, integers) for form in accepted]
        self._bound: dict[Slot, Dim] = {}
        self._lengths: dict[str, int] = {}
        self._ranges: dict[str, range] = {}
        self._outside: list[SweptCase] = []
        self._assumptions: list[str] = []

    def derived(self) -> Derived:
        for anchor in self._anchors():
            if anchor not in self._bound and len(self._lengths) < _MOST_DIMENSIONS:
                self._free(anchor)
        case = self._case(self._bound, self._lengths)
        for name in self._lengths:
            case = self._with_least_length(case, name)
        for slot in (
            Slot(holder, 0) for holder in self._numbers if holder.kind == "attr" and holder.name not in self._lists
        ):
            case = self._with_divisor(case, slot)
        if self._guesses.has_indices(case):
            case = case._replace(form=replace(case.form, orders=self._orders(case.form.names)))
        return Derived(self._renamed(self._with_index_ranges(case)), self._outside, self._assumptions)

    def _value(self, slot: Slot) -> int:
        return self._numbers[slot.holder][slot.at]

    def _slots(self, *kinds: str) -> list[Slot]:
        """Those that are still open."""
        holders = [each for each in self._numbers if each.kind in kinds]
        holders = [each for each in holders if each.kind != "input" or each.name not in self._seed.host_inputs]
        slots = (Slot(holder, at) for holder in holders for at in range(len(self._numbers[holder])))
        return [slot for slot in slots if slot not in self._bound and self._value(slot) > 0]

    def _anchors(self) -> list[Slot]:
        """The axes of the largest input first, and at last the numbers that may give an output's axis."""
        axes = sorted(
            self._slots("input"), key=lambda slot: (-prod(self._numbers[slot.holder]), self._value(slot) == 1, -slot.at)
        )
        outputs = self._seed.report.outputs if self._seed.report else ()
        lengths = {length for each in outputs for length in each.shape if length > 1}
        numbers = [slot for slot in self._slots("attr", "data") if self._value(slot) in lengths]
        return [*axes, *numbers, *self._slots("result")]

    def _free(self, anchor: Slot) -> None:
        value, stated = self._value(anchor), self._stated_lengths(anchor)
        if len(stated) >= _CASES_FOR_A_LIMIT and set(stated) == {value}:
            return
        if anchor.holder.name in self._seed.ignored and len(self._seed.ignored) < len(self._seed.case.form.inputs):
            # Any length would fit.
            return
        if value == 1 and (self._is_broadcast(anchor) or self._guesses.has_numbers(self._seed.case)):
            return
        ties = self._distinct_ties(anchor)
        own = self._numbers[anchor.holder]
        twins = [slot for slot in self._slots("input") if slot.holder == anchor.holder and own[slot.at] == value]
        if twins[1:] and self._are_always_equal(twins):
            ties = [tie | dict.fromkeys(twins, tie[anchor]) for tie in ties]
        elif twins[1:] and value > 1 and not all(map(self._varies_alone, twins)):
            ties = [tie for tie in ties if set(twins) <= tie.keys()] + ties
        # A kernel that picks some elements reads a smaller share of a larger tensor.
        may_pick = (
            value > 1 and anchor.holder.kind == "input" and Holder("data", anchor.holder.name) not in self._numbers
        )
        fits: list[tuple[Tie, Fit]] = []
        for length in dict.fromkeys([self._longer(value), 2 * value, *([value // 2] if value % 2 == 0 else [])]):
            # In a tiny case a wrong relation can seem to fit. With numbers, that is likelier than a fault of size.
            if any(fit.result for _, fit in fits) and (length < value or self._guesses.has_numbers(self._seed.case)):
                break
            for tie in ties:
                fits.append((tie, fit := self._tried(tie, anchor, length)))
                if fit.is_blocked or (fit.is_no_worse_than(self._seed) and self._is_size(anchor, tie, fit)):
                    if not self._is_fixed(tie, anchor):
                        self._bind(self._pruned(tie, anchor, length), anchor)
                    return
            if may_pick and (tie := next((tie for tie, fit in fits if fit.is_sound), {})):
                self._bind(tie, anchor)
                return
        failed = next(((tie, fit) for tie, fit in fits if fit.misfits), None)
        if failed and anchor.holder.kind == "input" and not any(fit.is_sound for _, fit in fits):
            self._settle_fault(anchor, *failed)

    def _is_fixed(self, tie: Tie, anchor: Slot) -> bool:
        """A short axis that a number may name, such as the 3 of a cross product, fits only in multiples."""
        value = self._value(anchor)
        if not (
            1 < value <= _LONGEST_FIXED_AXIS and tie[anchor][0] == 1 and self._guesses.has_numbers(self._seed.case)
        ):
            return False
        if not (odd := self._tried(tie, anchor, self._longer(value) + 1)).misfits:
            return False
        self._outside.append(self._guesses.as_outside(odd.case, _unless_fixed(anchor, value)))
        return True

    def _pruned(self, tie: Tie, anchor: Slot, length: int) -> Tie:
        """Without the numbers that equal the axis only by chance."""
        for slot in [each for each in tie if each != anchor and each.holder.kind in ("attr", "data")]:
            fewer = {each: terms for each, terms in tie.items() if each != slot}
            if self._tried(fewer, anchor, length).is_no_worse_than(self._seed):
                tie = fewer
        return tie

    def _is_size(self, anchor: Slot, tie: Tie, fit: Fit) -> bool:
        """A number is a size if it changes an output's, and may be far larger than the inputs."""
        if anchor.holder.kind == "input":
            return True
        if not (fit.report and self._seed.report and fit.report.outputs != self._seed.report.outputs):
            return False
        tensors = (each for each in self._seed.report.inputs if each.name not in self._seed.host_inputs)
        if all(prod(each.shape) <= 1 for each in tensors):
            return True
        far = self._tried(tie, anchor, max(_FAR_LENGTH, 2 * self._value(anchor)))
        return not far.result or (far.is_no_worse_than(self._seed) and not self._seed.unread)

    def _distinct_ties(self, anchor: Slot) -> list[Tie]:
        return list({tuple(sorted(tie.items())): tie for tie in self._ties(anchor) if anchor in tie}.values())

    def _is_broadcast(self, slot: Slot) -> bool:
        """An axis of 1 beside a larger input that has more there."""
        own = self._numbers[slot.holder]
        back = slot.at - len(own)
        others = (numbers for holder, numbers in self._numbers.items() if holder.kind == "input")
        return any(prod(each) > prod(own) and (prod(own) == 1 or each[back:][:1] > (1,)) for each in others)

    def _are_always_equal(self, slots: list[Slot]) -> bool:
        """In stated cases of several sizes, as the sides of a square matrix are."""
        holder = slots[0].holder
        backs = [slot.at - len(self._numbers[holder]) for slot in slots]
        shapes = [each[holder] for each in self._hinted if len(each.get(holder, ())) >= -min(backs)]
        lengths = {frozenset(shape[back] for back in backs) for shape in shapes}
        return len(lengths) >= _CASES_FOR_A_RELATION and all(len(each) == 1 for each in lengths)

    def _varies_alone(self, slot: Slot) -> bool:
        """Whether it can change while the equal axes of its own tensor stay. In a square matrix none can."""
        ties = (tie for tie in self._distinct_ties(slot) if sum(each.holder == slot.holder for each in tie) == 1)
        fits = (self._tried(tie, slot, self._longer(self._value(slot))) for tie in ties)
        return any(fit.is_no_worse_than(self._seed) for fit in fits)

    def _longer(self, value: int) -> int:
        """A multiple, which keeps whole blocks whole."""
        return value * (32 if value < 8 and self._seed.case.size <= 2**14 else 8 if value < 32 else 2)

    def _settle_fault(self, anchor: Slot, tie: Tie, fit: Fit) -> None:
        """The host accepts another length, and the kernel fails on it whatever else changes."""
        value, seed = self._value(anchor), self._seed.case
        if self._guesses.has_numbers(seed) or seed.form.results:
            self._assumptions.append(f"Axis {anchor.at} of {anchor.holder.name} stays {value}: no other length fitted.")
            return
        is_last = anchor.at == len(self._numbers[anchor.holder]) - 1 > 0
        if value == 1 or (is_last and value <= _LONGEST_FIXED_AXIS and not self._tried(tie, anchor, 1).is_sound):
            self._outside.append(self._guesses.as_outside(fit.case, _unless_fixed(anchor, value)))
        else:
            self._bind(tie, anchor)

    def _stated_lengths(self, slot: Slot) -> list[int]:
        """Of this axis, counted from the last one, in the case files."""
        back = slot.at - len(self._numbers[slot.holder])
        shapes = {each[slot.holder] for each in self._stated if len(each.get(slot.holder, ())) >= -back}
        return [shape[back] for shape in shapes]

    def _ties(self, anchor: Slot) -> Iterator[Tie]:
        """The likeliest first. A loose tie can fit by chance, so it comes after the tighter ones."""
        value, same = self._value(anchor), (1, 0)
        if shared := self._shared_tie(anchor):
            yield shared
        values = [slot for slot in self._slots("attr", "data") if self._value(slot) == value > 1]
        results = self._slots("result")
        for across_members in (False, True):
            for aligned in (self._aligned(anchor, from_end, across_members) for from_end in (True, False)):
                equal = {slot: same for slot in aligned if self._value(slot) == value}
                shapes = {slot: same for slot in equal if slot.holder.kind in ("input", "result") or slot == anchor}
                yield from (shapes, equal, shapes | dict.fromkeys(values, same))
                yield self._in_proportion([slot for slot in aligned if slot.holder.kind in ("input", "result")], anchor)
                for slot in results:
                    others = {each: tie for each, tie in shapes.items() if each.holder != slot.holder}
                    if self._value(slot) % value == 0:
                        yield others | {slot: (self._value(slot) // value, 0)}
                    if slot in aligned:
                        yield others | {slot: (1, self._value(slot) - value)}
        every = {slot: same for slot in self._slots("input", "result") if self._value(slot) == value > 1} | {
            anchor: same
        }
        yield from (every, every | dict.fromkeys(values, same))
        inputs = [slot.holder for slot in every if slot.holder.kind == "input" and slot.holder != anchor.holder]
        for holder in dict.fromkeys(inputs):
            yield {slot: same for slot in self._aligned(anchor, True, False) if slot in every and slot.holder != holder}
        yield {anchor: same}
        yield from ({anchor: same, slot: (1, self._value(slot) - value)} for slot in results)

    def _aligned(self, anchor: Slot, from_end: bool, across_members: bool) -> list[Slot]:
        """In each other holder, the slot at the anchor's position, or else its only one with the anchor's value."""
        value, own = self._value(anchor), self._numbers[anchor.holder]
        open_slots = self._slots("input", "result", "attr", "data")
        lists = {holder.name for holder in self._numbers if holder.member}
        found = []
        for holder, numbers in self._numbers.items():
            if (
                not across_members
                and {holder.name, anchor.holder.name} <= lists
                and holder.member != anchor.holder.member
            ):
                continue
            slot = Slot(holder, anchor.at + (len(numbers) - len(own) if from_end else 0))
            equal = [each for each in open_slots if each.holder == holder and self._value(each) == value]
            if value == 1:
                found += [slot] if slot in equal and len(numbers) == len(own) else []
            elif slot in equal or (slot in open_slots and len(equal) != 1):
                found.append(slot)
            elif len(equal) == 1:
                found += equal
        return found

    def _in_proportion(self, slots: list[Slot], anchor: Slot) -> Tie:
        """Without those that equal another of the anchor's axes, which they more likely follow."""
        value, related = self._value(anchor), []
        for slot in slots:
            own = self._value(slot)
            is_free = own > 1 and own not in self._numbers[anchor.holder]
            if own == value or (is_free and max(own, value) % min(own, value) == 0):
                related.append(slot)
        unit = gcd(*map(self._value, related))
        return {slot: (self._value(slot) // unit, 0) for slot in related}

    def _shared_tie(self, anchor: Slot) -> Tie:
        """The slots that follow the anchor in all the stated cases that have these ranks."""
        ranks = {holder: len(numbers) for holder, numbers in self._numbers.items() if holder.kind == "input"}
        alike = [
            each for each in self._stated if all(len(each.get(holder, ())) == rank for holder, rank in ranks.items())
        ]
        if (
            anchor.holder not in ranks
            or len({each[anchor.holder][anchor.at] for each in alike}) < _CASES_FOR_A_RELATION
        ):
            return {}

        def follows(slot: Slot) -> bool:
            pairs = [
                (each[anchor.holder][anchor.at], each.get(slot.holder, ())[slot.at : slot.at + 1]) for each in alike
            ]
            return all(own and length * self._value(slot) == own[0] * self._value(anchor) for length, own in pairs)

        related = list(filter(follows, self._slots("input", "result", "attr", "data")))
        unit = gcd(*map(self._value, related))
        return {slot: (self._value(slot) // unit, 0) for slot in related}

    def _tied(self, tie: Tie) -> tuple[str, dict[Slot, Dim]]:
        name = f"D{len(self._lengths)}"
        return name, self._bound | {slot: Dim(name, *terms) for slot, terms in tie.items()}

    def _tried(self, tie: Tie, anchor: Slot, length: int) -> Fit:
        name, bound = self._tied(tie)
        times = tie.get(anchor, (1, 0))[0]
        return self._prober.fit(self._case(bound, self._lengths | {name: max(length // times, 1)}))

    def _bind(self, tie: Tie, anchor: Slot) -> None:
        name, self._bound = self._tied(tie)
        times = tie.get(anchor, (1, 0))[0]
        self._lengths[name] = self._value(anchor) // times
        stated = self._stated_lengths(anchor)
        if (
            len(set(stated)) >= _CASES_FOR_A_LIMIT
            and (step := gcd(self._lengths[name], *(each // times for each in stated))) > 1
        ):
            self._ranges[name] = range(step, ANY_LENGTH.stop, step)
            why = f"where axis {anchor.at} of {anchor.holder.name} is no multiple of {step * times}"
            case = self._case(self._bound, self._lengths | {name: self._lengths[name] + 1})
            self._outside.append(self._guesses.as_outside(case, why))

    def _case(self, bound: Mapping[Slot, Dim], lengths: Mapping[str, int]) -> SweptCase:
        def axes(holder: Holder) -> tuple[Axis, ...]:
            return tuple(bound.get(Slot(holder, at), number) for at, number in enumerate(self._numbers[holder]))

        inputs, results = (
            tuple(TensorFamily(holder.name, axes(holder)) for holder in self._numbers if holder.kind == kind)
            for kind in ("input", "result")
        )
        form = replace(self._seed.case.form, inputs=inputs, results=results)
        for holder in dict.fromkeys(slot.holder for slot in bound):
            text = ",".join(map(str, axes(holder)))
            if holder.kind == "attr":
                form = form.with_attr(holder.name, f"[{text}]" if holder.name in self._lists else text)
            elif holder.kind == "data":
                form = form.with_data(holder.name, text)
        for name in {slot.holder.name for slot in bound if slot.holder.kind == "input"} & dict(form.data).keys():
            # Listed values fit only one shape.
            form = form.with_data(name, _as_range(dict(self._seed.case.form.data)[name]))
        form = form.named(self._ranges, lengths)
        return self._seed.case._replace(form=form, lengths=tuple(lengths[name] for name in form.names))

    def _with_least_length(self, case: SweptCase, name: str) -> SweptCase:
        """A window, a pad or a start needs an axis that is long enough, and hosts often leave that to the caller."""
        numbers = {
            slot.holder: sum(map(abs, self._numbers[slot.holder]))
            for slot in self._slots("attr", "data")
            if slot.holder.kind == "attr" or Slot(Holder("input", slot.holder.name), 0) not in self._bound
        }
        axis = case.form.names.index(name)
        allowed, enough = case.form.ranges[axis], min(self._lengths[name], sum(numbers.values()) + 1)
        longer = range(round_up(enough, allowed.step), allowed.stop, allowed.step)
        if enough <= allowed.start or not any(
            slot.holder.kind == "input" and dim.name == name for slot, dim in self._bound.items()
        ):
            return case
        # In a tensor this small, an overrun can hide in the last block. So a sound run is not enough.
        shortest = self._prober.fit(case.at(changed(case.lengths, axis, allowed.start)))
        is_placing = self._seed.unread or self._seed.changes_lengths
        is_plain = not is_placing or (len(numbers) == 1 and max(numbers.values()) < len(self._guesses.main_axes(case)))
        if is_plain and (shortest.is_sound or not shortest.result):
            return case
        return case._replace(form=case.form.with_range(name, longer))

    def _orders(self, names: Sequence[str]) -> tuple[tuple[Axis, Axis], ...]:
        """With indices, one input may have to fit in another: updates in a cache, or groups in the rows."""
        holders = [holder for holder in self._numbers if holder.kind == "input"]
        orders: list[tuple[Axis, Axis]] = []
        for small, large in permutations(holders, 2):
            ranks = len(self._numbers[small]), len(self._numbers[large])
            alike = {
                (each[small], each[large])
                for each in self._hinted
                if (len(each.get(small, ())), len(each.get(large, ()))) == ranks
            }
            for at in range(min(ranks)) if ranks[0] in (1, ranks[1]) and len(alike) >= _CASES_FOR_AN_ORDER else ():
                low, high = (self._bound.get(Slot(each, at), self._numbers[each][at]) for each in (small, large))
                dims = [each.name for each in (low, high) if isinstance(each, Dim)]
                is_shared = all(ours[at] <= theirs[at] for ours, theirs in alike)
                if is_shared and low not in (1, high) and dims and set(dims) <= set(names):
                    orders.append((low, high))
        return tuple(dict.fromkeys(orders))

    def _with_divisor(self, case: SweptCase, slot: Slot) -> SweptCase:
        """An axis may have to be a multiple of an attribute, as channels are of a number of groups."""
        divisor, own = self._value(slot), self._bound.get(slot)
        for name in case.form.names if divisor >= max(len(self._guesses.main_axes(case)), 2) else ():
            if name not in case.form.names or (own and own.name == name) or case.sizes[name] % divisor:
                continue
            axis = case.form.names.index(name)
            if (odd := self._prober.fit(case.at(changed(case.lengths, axis, case.sizes[name] + 1)))).misfits:
                self._outside.append(self._guesses.as_outside(odd.case, f"where {slot.holder.name} divides no axis"))
                allowed = case.form.ranges[axis]
                step = lcm(divisor, allowed.step)
                form = case.form.with_range(name, range(round_up(allowed.start, step), allowed.stop, step))
                if own and own.name in form.names:
                    form = form.with_axis(own.name, self._lengths[own.name])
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
                names = sorted(
                    (name for name in case.form.names if case.sizes[name] > int(highest)), key=case.sizes.__getitem__
                )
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

    def _renamed(self, case: SweptCase) -> SweptCase:
        """With the names that users know: M and N for the last two of the main tensor."""
        main = self._guesses.main_axes(case)
        own = list(dict.fromkeys(axis.name for axis in main if isinstance(axis, Dim)))[-5:]
        others = [name for name in case.form.names if name not in own]
        names = dict(zip([*own, *others], NAMES_BY_RANK[len(own)] + ("" if own else "N") + _OTHER_NAMES, strict=False))
        form = case.form
        for old, new in names.items():
            form = form.with_axis(old, Dim(new))
        form = replace(form, names=tuple(names[name] for name in case.form.names))
        return self._guesses.reformed(case._replace(form=form), self._shortened(form))

    def _shortened(self, form: Form) -> Form:
        """The main tensor's shape becomes that of all the required inputs which have it."""
        ports = [port for port in self._guesses.definition.inputs if port.presence == "required"]
        plain = [
            each
            for each in form.inputs
            if any(port.name == each.name for port in ports) and each.name not in dict(form.data)
        ]
        main = max(form.inputs, key=lambda each: sum(isinstance(axis, Dim) for axis in each.axes), default=None)
        if main not in plain or not any(isinstance(axis, Dim) for axis in main.axes):
            return form
        return replace(
            form,
            shape=main.axes,
            inputs=tuple(each for each in form.inputs if each not in plain or each.axes != main.axes),
        )


def _unless_fixed(slot: Slot, value: int) -> str:
    return f"where axis {slot.at} of {slot.holder.name} is not {value}"


def _as_range(text: str) -> str | None:
    if ".." in text:
        return text
    try:
        numbers = list(map(int, split_list(text)))
    except ValueError:
        return None
    return f"{min(numbers)}..{max(numbers)}" if numbers else None
