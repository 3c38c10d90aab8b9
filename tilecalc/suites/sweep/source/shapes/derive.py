"""From one stated case to a form: which of its numbers can vary, and which of them must vary together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import gcd, prod
from typing import NamedTuple

from tilecalc.rules.arith import round_up
from tilecalc.spec.axes import Axis, Dim, TensorFamily
from tilecalc.spec.tensors import split_list
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import ANY_LENGTH, NAMES_BY_RANK, Form
from tilecalc.suites.sweep.source.shapes.bounds import Bounds
from tilecalc.suites.sweep.source.shapes.fit import Fit, is_blind_to
from tilecalc.suites.sweep.source.shapes.numbers import CASES_FOR_A_RELATION, Holder, SeedNumbers, Slot, Tie
from tilecalc.suites.sweep.source.shapes.search import Search
from tilecalc.suites.sweep.source.shapes.ties import Ties

_OTHER_NAMES = "KLPQRSTUVW"
_MOST_DIMENSIONS = 6
_LONGEST_FIXED_AXIS = 4
_FAR_LENGTH = 1024
# With fewer cases, a length or a multiple that they share may be chance.
_CASES_FOR_A_LIMIT = 8


class Derived(NamedTuple):
    start: SweptCase
    # Cases beside the form that the host accepts and the kernel fails on.
    outside: list[SweptCase]
    assumptions: list[str]


class Derivation:
    """`seed` is a stated case that ran soundly. `listed` has the cases of case files, and `accepted` all."""

    def __init__(self, search: Search, seed: Fit, listed: Sequence[Form], accepted: Sequence[Form]) -> None:
        self._search, self._prober, self._guesses, self._seed = search, search.prober, search.guesses, seed
        self._seen = SeedNumbers(self._guesses.definition, seed, listed, accepted)
        self._ties = Ties(self._seen)
        self._ranges: dict[str, range] = {}
        self._outside: list[SweptCase] = []
        self._assumptions: list[str] = []

    def derived(self) -> Derived:
        for anchor in self._anchors():
            if anchor not in self._seen.bound and len(self._seen.lengths) < _MOST_DIMENSIONS:
                self._free(anchor)
        bounds = Bounds(self._search, self._seed, self._seen)
        case = bounds.of(self._case(self._seen.bound, self._seen.lengths))
        return Derived(self._renamed(case), [*self._outside, *bounds.outside], self._assumptions)

    def _anchors(self) -> list[Slot]:
        """The axes of the largest input first, and at last the numbers that may give an output's axis."""
        axes = sorted(
            self._seen.slots("input"),
            key=lambda slot: (
                -prod(self._seen.numbers[slot.holder]),
                self._seen.value(slot) == 1,
                self._seen.value(slot) <= _LONGEST_FIXED_AXIS and self._seen.may_be_named(slot),
                -slot.at,
            ),
        )
        outputs = self._seed.report.outputs if self._seed.report else ()
        lengths = {length for each in outputs for length in each.shape if length > 1}
        numbers = [slot for slot in self._seen.slots("attr", "data") if self._seen.value(slot) in lengths]
        return [*axes, *numbers, *self._seen.slots("result")]

    def _free(self, anchor: Slot) -> None:
        value, stated = self._seen.value(anchor), self._seen.stated_lengths(anchor)
        if len(stated) >= _CASES_FOR_A_LIMIT and set(stated) == {value}:
            return
        if anchor.holder.name in self._seed.ignored and len(self._seed.ignored) < len(self._seed.case.form.inputs):
            # Any length would fit.
            return
        if value == 1 and (self._seen.is_broadcast(anchor) or self._guesses.has_numbers(self._seed.case)):
            return
        ties = self._ties.of(anchor)
        own = self._seen.numbers[anchor.holder]
        twins = [slot for slot in self._seen.slots("input") if slot.holder == anchor.holder and own[slot.at] == value]
        if twins[1:] and self._seen.are_always_equal(twins):
            ties = [tie | dict.fromkeys(twins, tie[anchor]) for tie in ties]
        elif twins[1:] and value > 1 and not all(map(self._varies_alone, twins)):
            ties = [tie for tie in ties if set(twins) <= tie.keys()] + ties
        # A kernel that picks some elements reads a smaller share of a larger tensor.
        may_pick = (
            value > 1 and anchor.holder.kind == "input" and Holder("data", anchor.holder.name) not in self._seen.numbers
        )
        fits: list[tuple[Tie, Fit]] = []
        for length in dict.fromkeys([self._longer(value), 2 * value, *([value // 2] if value % 2 == 0 else [])]):
            # In a tiny case a wrong relation can seem to fit. With numbers, that is likelier than a fault of size.
            has_shown = any(fit.result and not fit.did_not_start for _, fit in fits)
            if has_shown and (length < value or self._guesses.has_numbers(self._seed.case)):
                break
            for tie in ties:
                fits.append((tie, fit := self._tried(tie, anchor, length)))
                if fit.is_blocked or (fit.is_no_worse_than(self._seed) and self._is_size(anchor, tie, fit)):
                    if not self._is_fixed(tie, anchor):
                        self._bind(self._with_window(self._pruned(tie, anchor, length), anchor), anchor)
                    return
            if may_pick and (sound := next(((tie, fit) for tie, fit in fits if fit.is_sound), None)):
                if self._is_assumed(anchor, sound[1]):
                    self._assume(anchor, "the host does not look at it")
                    self._outside.append(self._guesses.as_outside(sound[1].case, _unless_fixed(anchor, value)))
                else:
                    self._bind(self._with_window(sound[0], anchor), anchor)
                return
        failed = next(((tie, fit) for tie, fit in fits if fit.misfits), None)
        if failed and anchor.holder.kind == "input" and not any(fit.is_sound for _, fit in fits):
            shown = (tie for tie, fit in fits if self._search.fits_on_other_cores(fit, self._seed))
            self._settle_fault(anchor, *failed, next(shown, None))

    def _is_assumed(self, anchor: Slot, longer: Fit) -> bool:
        """A short inner axis whose length changes no tiling, such as the 2 of a point. A longer one is only unread."""
        is_short = anchor.at > 0 and self._seen.value(anchor) <= _LONGEST_FIXED_AXIS
        if not (is_short and self._guesses.has_numbers(self._seed.case)):
            return False
        return is_blind_to(self._prober.fit(self._case(self._seen.bound, self._seen.lengths)), longer)

    def _assume(self, anchor: Slot, why: str) -> None:
        self._assumptions.append(f"Axis {anchor.at} of {anchor.holder.name} stays {self._seen.value(anchor)}: {why}.")

    def _is_fixed(self, tie: Tie, anchor: Slot) -> bool:
        """A short axis that a number may name, such as the 3 of a cross product, fits only in multiples."""
        value = self._seen.value(anchor)
        if not (
            1 < value <= _LONGEST_FIXED_AXIS and tie[anchor][0] == 1 and self._guesses.has_numbers(self._seed.case)
        ):
            return False
        # Another axis may supply the multiple, so all change.
        name, bound = self._tied(tie)
        lengths = {each: length + 1 for each, length in self._seen.lengths.items()} | {name: self._longer(value) + 1}
        odd = self._tried(tie, anchor, lengths[name])
        if not odd.misfits and self._seen.lengths:
            odd = self._prober.fit(self._case(bound, lengths))
            if self._prober.fit(self._case(bound, lengths | {name: value})).misfits:
                return False
        if not odd.misfits:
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

    def _with_window(self, tie: Tie, anchor: Slot) -> Tie:
        """With the number that says how much of the axis is taken, as a slice's size or end does.

        If it stayed, every case would have the seed's few results.
        """
        if anchor.holder.name not in self._seed.unread or tie[anchor] != (1, 0):
            return tie
        # So long that a number which belongs to another axis passes that one's end.
        length = 2 * max(self._seen.numbers[anchor.holder]) + self._seen.value(anchor)
        plain = self._tried(tie, anchor, length)
        for window in self._ties.windows(anchor):
            fit = self._tried(tie | window, anchor, length)
            fits = fit.is_no_worse_than(plain) or self._search.fits_on_other_cores(fit, plain)
            if fits and fit.output_elements > plain.output_elements:
                return tie | window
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
        far = self._tried(tie, anchor, max(_FAR_LENGTH, 2 * self._seen.value(anchor)))
        return not far.result or (far.is_no_worse_than(self._seed) and not self._seed.unread)

    def _varies_alone(self, slot: Slot) -> bool:
        """Whether it can change while the equal axes of its own tensor stay. In a square matrix none can."""
        ties = (tie for tie in self._ties.of(slot) if sum(each.holder == slot.holder for each in tie) == 1)
        fits = (self._tried(tie, slot, self._longer(self._seen.value(slot))) for tie in ties)
        return any(fit.is_no_worse_than(self._seed) for fit in fits)

    def _longer(self, value: int) -> int:
        """A multiple, which keeps whole blocks whole."""
        return value * (32 if value < 8 and self._seed.case.size <= 2**14 else 8 if value < 32 else 2)

    def _settle_fault(self, anchor: Slot, tie: Tie, fit: Fit, shown: Tie | None) -> None:
        """The host accepts another length, and the kernel fails on it. With the tie `shown`, only on these cores."""
        if shown:
            self._bind(shown, anchor)
            return
        value, seed = self._seen.value(anchor), self._seed.case
        # Single numbers, such as an axis or a dtype, do not fix a length that the case files vary.
        is_varied = len(set(self._seen.stated_lengths(anchor))) >= CASES_FOR_A_RELATION
        may_place = bool(self._seen.lists or seed.form.data) or self._guesses.has_indices(seed)
        if (self._guesses.has_numbers(seed) and (may_place or not is_varied)) or seed.form.results:
            self._assume(anchor, "no other length fitted")
            # With outputs that we sized, the fault is most likely ours.
            self._outside += [self._guesses.as_outside(fit.case, _unless_fixed(anchor, value))] * (
                not seed.form.results
            )
            return
        is_last = anchor.at == len(self._seen.numbers[anchor.holder]) - 1 > 0
        if value == 1 or (is_last and value <= _LONGEST_FIXED_AXIS and not self._tried(tie, anchor, 1).is_sound):
            self._outside.append(self._guesses.as_outside(fit.case, _unless_fixed(anchor, value)))
        else:
            self._bind(tie, anchor)

    def _tied(self, tie: Tie) -> tuple[str, dict[Slot, Dim]]:
        name = f"D{len(self._seen.lengths)}"
        return name, self._seen.bound | {slot: Dim(name, *terms) for slot, terms in tie.items()}

    def _tried(self, tie: Tie, anchor: Slot, length: int) -> Fit:
        name, bound = self._tied(tie)
        times = tie.get(anchor, (1, 0))[0]
        return self._prober.fit(self._case(bound, self._seen.lengths | {name: max(length // times, 1)}))

    def _bind(self, tie: Tie, anchor: Slot) -> None:
        name, self._seen.bound = self._tied(tie)
        times = tie.get(anchor, (1, 0))[0]
        self._seen.lengths[name] = self._seen.value(anchor) // times
        if (least := 1 - min(plus for _, plus in tie.values())) > 1:
            self._ranges[name] = range(least, ANY_LENGTH.stop)
        stated = self._seen.stated_lengths(anchor)
        if (
            len(set(stated)) >= _CASES_FOR_A_LIMIT
            and (step := gcd(self._seen.lengths[name], *(each // times for each in stated))) > 1
        ):
            self._ranges[name] = range(round_up(least, step), ANY_LENGTH.stop, step)
            why = f"where axis {anchor.at} of {anchor.holder.name} is no multiple of {step * times}"
            case = self._case(self._seen.bound, self._seen.lengths | {name: self._seen.lengths[name] + 1})
            self._outside.append(self._guesses.as_outside(case, why))

    def _case(self, bound: Mapping[Slot, Dim], lengths: Mapping[str, int]) -> SweptCase:
        def axes(holder: Holder) -> tuple[Axis, ...]:
            return tuple(bound.get(Slot(holder, at), number) for at, number in enumerate(self._seen.numbers[holder]))

        inputs, results = (
            tuple(TensorFamily(holder.name, axes(holder)) for holder in self._seen.numbers if holder.kind == kind)
            for kind in ("input", "result")
        )
        form = replace(self._seed.case.form, inputs=inputs, results=results)
        for holder in dict.fromkeys(slot.holder for slot in bound):
            text = ",".join(map(str, axes(holder)))
            if holder.kind == "attr":
                form = form.with_attr(holder.name, f"[{text}]" if holder.name in self._seen.lists else text)
            elif holder.kind == "data":
                form = form.with_data(holder.name, text)
        for name in {slot.holder.name for slot in bound if slot.holder.kind == "input"} & dict(form.data).keys():
            # Listed values fit only one shape.
            form = form.with_data(name, _as_range(dict(self._seed.case.form.data)[name]))
        form = form.named(self._ranges, lengths)
        return self._seed.case._replace(form=form, lengths=tuple(lengths[name] for name in form.names))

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
