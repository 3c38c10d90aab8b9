"""More forms from one that works: optional inputs, attributes, list lengths, broadcasts and ranks."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from operator import ne, or_

from tilecalc.native.source.attribute_names import is_axis_name
from tilecalc.native.source.definition import Attribute, Port
from tilecalc.results.codes import Code
from tilecalc.spec.axes import Axes, Dim, dims_in, scaled
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import NAMES_BY_RANK, Form
from tilecalc.suites.sweep.source.host_paths import HostPaths
from tilecalc.suites.sweep.source.shapes.fit import Fit, is_blind_to
from tilecalc.suites.sweep.source.shapes.search import SHORT_AXES, Search, smaller
from tilecalc.suites.sweep.turns import in_turn

_MOST_FORMS = 24
_EFFORT, _MENDING_EFFORT, _REFUSAL_EFFORT = 700, 80, 120
_MOST_SEARCHES = 6
_SHRINKAGE = 4
_OF_MODES = ("bool", "string")
# Kernels take a list in batches, mostly of a power of two, and hosts keep it in arrays of 50 or 256.
# Each length is with whether its members differ.
_LISTS = ((2, True), (3, True), (1, False), (32, False), (33, True), (50, True), (64, False), (256, True))
_LIST_ELEMENTS = 2**16
# With fewer, it may be chance that all have an optional input.
_CASES_FOR_A_NEED = 8
# In a case that fits, these do not depend on what a number means.
_OF_ANY_NUMBER = {Code.RACE, Code.DEADLOCK, Code.QUEUE_MISUSE, Code.UB_OVERFLOW, Code.UNSUPPORTED}


class Variants:
    """Without `varies_shapes`, the user gave them. `stated` are the forms of the folder's own cases."""

    def __init__(
        self,
        search: Search,
        starts: list[Fit],
        varies_shapes: bool,
        stated: Sequence[Form] = (),
        of_rows: Sequence[Fit] = (),
    ) -> None:
        self._search, self._prober, self._guesses = search, search.prober, search.guesses
        self._varies_shapes, self._stated = varies_shapes, stated
        self.fits: list[Fit] = []
        self.outside: list[SweptCase] = []
        # Cases to run once, each with why its errors are in doubt.
        self.doubted: dict[SweptCase, str] = {}
        self.assumptions: list[str] = []
        # Why a variant with a fault has no verdict.
        self.doubts: list[str] = []
        self._paths = HostPaths()
        self._refusals = self._searches = 0
        self._doubted_numbers: set[str] = set()
        # The attributes that may name any axis.
        self._free_axes: set[str] = set()
        self._waiting: deque[Fit] = deque()
        self._firsts = [*starts[:1], *of_rows]
        for each in (*self._firsts, *starts):
            self._keep(each)

    def find(self) -> None:
        """The first form and those `of_rows` get every variant that the host accepts. Others get what is new."""
        for _ in self._firsts:
            if self._waiting and (fit := self._waiting.popleft()).has_run:
                self._vary(fit, is_first=True)
        limit = self._prober.effort + _EFFORT
        while self._waiting and len(self.fits) < _MOST_FORMS and self._prober.effort < limit:
            if (fit := self._waiting.popleft()).has_run:
                self._vary(fit, is_first=False)

    def _keep(self, fit: Fit, goes_on: bool = True) -> None:
        if all(each.case.form != fit.case.form for each in self.fits):
            if goes_on and (any(fit is each for each in self._firsts) or self._is_new(fit.case)):
                self._waiting.append(fit)
            self.fits.append(fit)
            self._paths.enter(fit.answer)

    def _keep_if_blocked(self, fit: Fit, is_declared: bool = False) -> None:
        """If it were dropped, the other forms would say ok. One is enough, and a guess counts if the host takes it."""
        is_meant = is_declared or fit.is_accepted
        if is_meant and fit.is_blocked and not fit.has_run and not any(each.is_blocked for each in self.fits):
            self._keep(fit, goes_on=False)

    def _is_new(self, case: SweptCase) -> bool:
        return self._paths.is_new(self._prober.answer(case))

    def _vary(self, fit: Fit, is_first: bool) -> None:
        guesses, case = self._guesses, fit.case
        optional = [port for port in guesses.inputs if port.presence == "optional"]
        absent = [port for port in optional if not guesses.members(case.form, port)]
        for port in optional:
            if port in absent:
                self._add_inputs(fit, [port], is_first)
            else:
                self._leave_out(fit, [port], is_first)
        if len(absent) > 1:
            self._add_inputs(fit, [port for port in absent if not port.value_dependent], is_first)
        if len(optional) - len(absent) > 1:
            self._leave_out(fit, [port for port in optional if port not in absent], is_first)
        for attribute in guesses.attributes:
            if attribute.kind in (*_OF_MODES, "int", "float", "list_int"):
                self._vary_attribute(fit, attribute, is_first)
        if self._varies_shapes and is_first:
            self._vary_ranks(fit)
            for port in guesses.present(case.form)[1:] if fit.unread else ():
                if guesses.may_be_index(case.setting, port) and port.name not in dict(case.form.data):
                    self._vary_indices(fit, port)
        if self._varies_shapes and any(fit is each for each in self.fits[:2]):
            self._vary_lists(fit)
        if self._varies_shapes and not guesses.has_numbers(case):
            self._broadcast(fit)

    def _vary_attribute(self, parent: Fit, attribute: Attribute, is_first: bool) -> None:
        # A number may be outside what the operator is meant for. A bool, or a word that the host knows, is not.
        is_declared, answers = attribute.kind in _OF_MODES, [parent.answer]
        own = parent.report.attrs.get(attribute.name) if parent.report else None
        if attribute.kind == "int" and isinstance(own, int) and self._is_special_axis(parent.case, own):
            return
        if self._vary_axis(parent, attribute):
            return
        opposite = str(not own).lower() if attribute.kind == "bool" else None
        for case in self._guesses.with_values(parent.case, attribute):
            # A number that follows a dimension fits a few lengths by chance.
            if not is_declared and dims_in(dict(case.form.attrs)[attribute.name]):
                continue
            # The host ignores most words. If it ignores a bool, a golden may show that it should not.
            answer = self._prober.answer(case)
            is_other = answer not in answers or dict(case.form.attrs)[attribute.name] == opposite
            if is_other and (self._is_new(case) or (is_first and (is_declared or self._is_mode(case)))):
                answers.append(answer)
                self._try_value(parent, case, attribute.name, is_declared)

    def _is_mode(self, case: SweptCase) -> bool:
        """A host may pass a number on without a look at it, and leave the choice of code to the kernel."""
        fit = self._prober.fit(case)
        known = reduce(or_, (each.kernel_reached for each in self.fits if each.is_built_like(fit)), 0)
        return bool(fit.kernel_reached & ~known)

    def _vary_axis(self, parent: Fit, attribute: Attribute) -> bool:
        """An operator that works along two axes of its one shape is meant for all. Gives whether it is such a one."""
        guesses, case = self._guesses, parent.case
        main = guesses.main_axes(case)
        has_one_shape = all(axes == main or all(each == 1 for each in axes) for axes in case.form.shapes)
        is_free = all(isinstance(axis, Dim) and axis == Dim(axis.name) for axis in main) and len(set(main)) == len(main)
        if not (is_axis_name(attribute.name) and "int" in attribute.kind and has_one_shape and is_free):
            return False
        if case.form.results or guesses.has_indices(case) or not parent.report or parent.report.guessed_outputs:
            return False
        texts = [str(axis) if attribute.kind == "int" else f"[{axis}]" for axis in (*range(len(main)), -1)]
        fits = [self._prober.fit(case._replace(form=case.form.with_attr(attribute.name, text))) for text in texts]
        working = [fit for fit in fits[:-1] if fit.is_exact]
        # A host that ignores the attribute gives them all one answer.
        if any(fit.answer != working[0].answer for fit in working):
            self._free_axes.add(attribute.name)
        if attribute.name not in self._free_axes:
            return False
        for fit in fits:
            self._keep_if_blocked(fit)
            if fit.misfits or (fit.is_exact and self._is_new(fit.case)):
                self._keep(fit)
        return True

    def _is_special_axis(self, case: SweptCase, number: int) -> bool:
        """Short and fixed, or doubled in one tensor. If a number names it, no other axis can take its place."""
        main = self._guesses.main_axes(case)
        if not -len(main) <= number < len(main):
            return False
        alike = {axes[number] for axes in case.form.shapes if len(axes) == len(main)}
        return main[number] in SHORT_AXES or scaled(main[number], 2) in alike

    def _add_inputs(self, parent: Fit, ports: list[Port], is_first: bool) -> None:
        guesses, case = self._guesses, parent.case
        rivals = (
            guesses.with_optional(case, ports[0]) if len(ports) == 1 else guesses.related(case, ports) if ports else ()
        )
        best: Fit | None = None
        refused = []
        for rival in rivals:
            if is_first or self._is_new(rival):
                fit = self._prober.fit(rival)
                refused.append(fit)
                best = fit if fit.is_accepted and (best is None or fit.flaws < best.flaws) else best
                is_ignored = fit.is_sound and fit.ignored - parent.ignored
                if is_ignored or (fit.is_no_worse_than(parent) and fit.has_several_cores >= parent.has_several_cores):
                    break
        if best is None and refused and len(ports) == 1:
            best = self._past_refusal(min(refused, key=lambda fit: fit.flaws))
        if best is None:
            return
        names = {port.name for port in ports}
        if best.is_sound and names & best.ignored:
            # Any shape would fit. Another form or dtype row may read it.
            return
        has_numbers = any(port.value_dependent or guesses.may_be_index(case.setting, port) for port in ports)
        if best.misfits and not has_numbers:
            best = self._search.best([best.case], self._search.shape_moves, _MENDING_EFFORT)
        is_fault = best.misfits and not has_numbers and self._is_fault(best, ports)
        if best.is_sound or best.is_blocked or is_fault or self._search.fits_on_other_cores(best):
            self._keep(best)
        elif is_first and len(ports) == 1 and (has_numbers or not best.misfits):
            self.assumptions.append(f"No shape that fits was found for {ports[0].name}. --input gives one.")
        elif is_first and len(ports) == 1:
            self._doubt(best, f"--input {ports[0].name}=SHAPE")

    def _is_fault(self, fit: Fit, ports: list[Port]) -> bool:
        """Whether the operator's, and not one of the shape that we gave these inputs."""
        names = {port.name for port in ports}
        if not (
            fit.case.form.results
            or any(each.operand in names or each.code is Code.KERNEL_FAILED for each in fit.misfits)
        ):
            return True
        small = self._prober.fit(smaller(fit.case))
        is_only_shape = not (fit.case.form.results or any(self._search.has_rival(fit.case, port) for port in ports))
        return is_only_shape or (small.is_sound and not (small.overreads or small.unread & names))

    def _doubt(self, fit: Fit, flags: str) -> None:
        assert fit.report is not None
        self.doubts.append(
            f"{fit.case.form} ends in {fit.misfits[0].code}, which may come from a shape that the sweep guessed. Give "
            f"the right ones with {flags}. To see it: {fit.report.command}"
        )

    def _past_refusal(self, refused: Fit, attribute: str = "") -> Fit | None:
        """A mode may need other inputs or shapes too. That is worth a search if the host takes a new way to refuse."""
        if not refused.host_reached & ~self._refusals or self._searches >= _MOST_SEARCHES:
            return None
        self._refusals, self._searches = self._refusals | refused.host_reached, self._searches + 1
        kept = dict(refused.case.form.attrs).get(attribute)

        def moves(fit: Fit) -> Iterator[SweptCase]:
            others = in_turn([self._search.shape_moves(fit), self._search.number_moves(fit)])
            return (case for case in others if dict(case.form.attrs).get(attribute) == kept)

        best = self._search.best([refused.case], moves, _REFUSAL_EFFORT)
        return best if best.is_sound and not best.unread else None

    def _leave_out(self, parent: Fit, ports: list[Port], is_first: bool) -> None:
        case = self._guesses.without(parent.case, ports)
        if not (case.form.inputs or case.form.shape is not None) or not (is_first or self._is_new(case)):
            return
        fit = self._prober.fit(case)
        self._keep_if_blocked(fit, is_declared=True)
        if (fit.has_run or fit.misfits) and not self._sets_aside(fit):
            self._keep(fit)

    def _sets_aside(self, fit: Fit) -> bool:
        """A misfit without an optional input that all stated cases of its mode have. Gives whether it is one."""
        if not fit.misfits:
            return False
        form = fit.case.form
        modes = {each.name: str(each.default).lower() for each in self._guesses.attributes if each.kind in _OF_MODES}

        def mode(of: Form) -> list[str]:
            return [dict(of.attrs).get(name, default).lower() for name, default in modes.items()]

        # A mode is mostly told by one attribute, so the nearest cases stand for it.
        own = mode(form)
        distances = [sum(map(ne, mode(each), own)) for each in self._stated]
        nearest = min(distances, default=0)
        alike = [each for each, distance in zip(self._stated, distances, strict=True) if distance == nearest]
        absent = [port for port in self._guesses.inputs if not self._guesses.members(form, port)]
        lacking = [port.name for port in absent if alike and all(self._guesses.members(each, port) for each in alike)]
        if not lacking or self._search.fits_on_other_cores(fit):
            return False
        why = f"without {' and '.join(lacking)}"
        if len(self._stated) >= _CASES_FOR_A_NEED:
            self.outside.append(self._guesses.as_outside(fit.case, why))
        else:
            self.doubted[fit.case] = f"{why}, unlike in the folder's own cases,"
        return True

    def _try_value(self, parent: Fit, case: SweptCase, name: str, is_declared: bool) -> None:
        fit = self._search.confirmed(case)
        self._keep_if_blocked(fit, is_declared)
        if self._search.fits_on_other_cores(fit):
            self._keep(fit)
            return
        if is_declared and not fit.result:
            fit = self._past_refusal(fit, name) or fit
        elif is_declared and fit.misfits:
            mended = self._search.best([case], self._search.shape_moves, _MENDING_EFFORT)
            # A smaller case, or an input that is left partly unread, only hides the fault.
            is_whole = mended.unread <= parent.unread and _SHRINKAGE * mended.case.size >= case.size
            fit = mended if mended.is_sound and is_whole else fit
        if is_declared and fit.misfits and case.form.results and not self._search.is_borne_out(fit):
            self._doubt(fit, f"--attr {name}=VALUE and --result NAME=SHAPE")
        elif is_declared and (fit.is_sound or fit.misfits):
            if not self._sets_aside(fit):
                self._keep(fit)
        elif (fit.is_sound and not fit.errors) or self._is_fault_of_size(fit):
            self._keep(fit)
        elif fit.has_run and not parent.errors:
            self._weigh_number(parent, fit, name)

    def _weigh_number(self, parent: Fit, fit: Fit, name: str) -> None:
        """The case has an error with a number that we guessed, which may be one that the operator is not meant for."""
        why = f"with {name}={dict(fit.case.form.attrs)[name]}"
        if not fit.is_no_worse_than(parent):
            # Outputs that we sized do not follow the number.
            if name not in self._doubted_numbers and not fit.case.form.results:
                self._doubted_numbers.add(name)
                self.outside.append(self._guesses.as_outside(fit.case, why))
        elif all(each.code in _OF_ANY_NUMBER for each in fit.errors):
            self._keep(fit)
        else:
            self.doubted[fit.case] = f"{why}, which the sweep guessed,"

    def _vary_indices(self, parent: Fit, port: Port) -> None:
        """The usual made-up indices are small, and reach only the start of what they pick from."""
        guesses, case = self._guesses, parent.case
        starts = [case]
        if set(guesses.members(case.form, port)[0]) <= set(guesses.main_axes(case)):
            starts.append(guesses.reformed(case, case.form.with_input(port.name, [(Dim("K"),)])))
        for start in starts:
            for other in guesses.with_indices(start, port):
                fit = self._search.confirmed(other)
                if (
                    fit.is_sound
                    and not (fit.ignored - parent.ignored or fit.overreads)
                    and _read(fit) > _read(self._prober.fit(start))
                ):
                    self._keep(fit, goes_on=False)
                    break

    def _vary_lists(self, parent: Fit) -> None:
        guesses, case = self._guesses, parent.case
        if not any(port.presence == "dynamic" for port in guesses.present(case.form)):
            return
        for count, is_uneven in _LISTS:
            ways = product(dict.fromkeys((is_uneven, False)), (False, True))
            rivals = (self._with_list_length(case, count, *each) for each in ways)
            fits = []
            for rival in dict.fromkeys(rivals):
                fits.append(self._prober.fit(rival))
                if fits[-1].is_no_worse_than(parent):
                    break
            best = min(fits, key=lambda fit: fit.flaws)
            self._keep_if_blocked(best)
            if best.is_sound or (best.misfits and not (case.form.results or guesses.has_numbers(case))):
                self._keep(best, goes_on=False)

    def _with_list_length(self, case: SweptCase, count: int, is_uneven: bool, has_counts: bool) -> SweptCase:
        """With `has_counts`, an input of one value for each member follows the list."""
        guesses, form = self._guesses, case.form
        before = guesses.list_length(form)

        def member(members: list[Axes], at: int) -> Axes:
            axes, more = (members[at % len(members)], at // len(members) % 5) if is_uneven else (members[0], 0)
            return (scaled(axes[0], 1, more), *axes[1:]) if axes else axes

        for port in guesses.present(form):
            members = guesses.members(case.form, port)
            if port.presence == "dynamic" and len(members) == before:
                form = form.with_input(port.name, [member(members, at) for at in range(count)])
            elif has_counts and members == [(before,)]:
                form = form.with_input(port.name, [(count,)]).with_data(port.name, None)
        for port in guesses.outputs:
            if port.presence == "dynamic" and (
                members := [each.axes for each in form.results if each.name == port.name]
            ):
                form = form.with_result(port.name, [member(members, at) for at in range(count)])
        case = guesses.reformed(case, replace(form, growth=count))
        return case.at(case.form.nearest(case.lengths, _LIST_ELEMENTS))

    def _broadcast(self, parent: Fit) -> None:
        """Only the patterns that the host looks at, and the kernel implements."""
        guesses, case = self._guesses, parent.case
        main = guesses.main_axes(case)
        ports = [port for port in guesses.present(case.form) if port.presence != "dynamic" and not port.value_dependent]
        alike = [port for port in ports if _broadcasts(guesses.members(case.form, port)[0], main)]
        for port in (*alike[1:], *alike[:1]) if alike[1:] else ():
            for other in guesses.related(case, [port]):
                if _broadcasts(guesses.members(other.form, port)[0], main) and self._is_new(other):
                    fit = self._search.confirmed(other)
                    self._keep_if_blocked(fit)
                    has_same_outputs = fit.report and parent.report and fit.report.outputs == parent.report.outputs
                    if has_same_outputs and (fit.is_no_worse_than(parent) or self._is_fault_of_size(fit)):
                        self._keep(fit, goes_on=False)

    def _is_fault_of_size(self, fit: Fit) -> bool:
        """The kernel implements the form, and fails only at some sizes."""
        return bool(fit.misfits) and (self._search.fits_if_smaller(fit) or self._search.fits_on_other_cores(fit))

    def _vary_ranks(self, parent: Fit) -> None:
        is_plain = not (parent.unread or parent.changes_lengths)
        for case in self._other_ranks(parent.case):
            # A number may give the rank, or name an axis.
            is_doubtful = self._guesses.has_numbers(case) and not (is_plain and self._is_new(case))
            if is_doubtful or any(each.case.form == case.form for each in self.fits):
                continue
            fit = self._prober.fit(case)
            self._keep_if_blocked(fit)
            if fit.is_no_worse_than(parent) or (fit.result and is_blind_to(parent, fit)) or self._is_fault_of_size(fit):
                self._keep(fit, goes_on=False)
            elif fit.misfits and not (self._guesses.has_numbers(case) or case.form.results):
                why = f"with {len(self._guesses.main_axes(case))} axes".replace(" 1 axes", " 1 axis")
                self.outside.append(self._guesses.as_outside(case, why))
        if sum(is_blind_to(parent, each) for each in self.fits) >= 4 and parent.case.form.shape is not None:
            scalar = self._guesses.reformed(parent.case, replace(parent.case.form, shape=()))
            if not scalar.form.names and (fit := self._prober.fit(scalar)).is_accepted:
                self._keep(fit, goes_on=False)

    def _other_ranks(self, case: SweptCase) -> Iterator[SweptCase]:
        """Of as many elements: the first axis is split, or joined with the next."""
        main, sizes = self._guesses.main_axes(case), case.sizes
        names = "".join(map(str, main))
        if names != NAMES_BY_RANK.get(len(main)) or not main:
            return
        reformed = partial(self._guesses.reformed, case)
        form, lengths = case.form, dict(sizes)
        for at in range(len(names) - 1):
            form = form.with_runs(names[at], ())
            lengths[names[at + 1]] *= lengths[names[at]]
            yield reformed(form, **lengths)
        form, lengths = case.form, dict(sizes)
        for rank in range(len(names) + 1, 5):
            first, second = NAMES_BY_RANK[rank][0], NAMES_BY_RANK[rank][1]
            lengths[first] = next(part for part in (3, 2, 1) if lengths[second] % part == 0)
            lengths[second] //= lengths[first]
            form = form.with_runs(second, (Dim(first), Dim(second)))
            yield reformed(form, **lengths)


def _read(fit: Fit) -> int:
    return sum(use.read or 0 for use in fit.report.input_uses) if fit.report else 0


def _broadcasts(axes: Axes, main: Axes) -> bool:
    return len(axes) <= len(main) and all(a in (1, b) for a, b in zip(axes[::-1], main[::-1], strict=False))
