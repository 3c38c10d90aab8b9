"""The search among guesses. It goes on from the best one so far, one change at a time."""

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count, pairwise

from tilecalc.native.source.definition import Port
from tilecalc.results.codes import Code
from tilecalc.spec.axes import Dim
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.shapes.fit import Fit, Prober
from tilecalc.suites.sweep.source.shapes.guesses import Guesses
from tilecalc.suites.sweep.turns import in_turn

Moves = Callable[[Fit], Iterable[SweptCase]]

SHORT_AXES = (2, 3, 4)
_SMALL_ROWS, _SMALL_ROW, _SMALL_LENGTH = 16, 32, 256
# On one, no core has an offset. On many, no core of a probe has a second row.
_OTHER_CORES = (1, 192)


def smaller(case: SweptCase) -> SweptCase:
    """Too small for most faults of tiling, and large enough to show a wrong relation."""
    most = [*[_SMALL_ROWS] * (len(case.lengths) - 1), _SMALL_ROW] if case.lengths[1:] else [_SMALL_LENGTH]
    return case.at(case.form.nearest(list(map(min, case.lengths, most))))


def turned(case: SweptCase) -> Iterator[SweptCase]:
    """A kernel that takes one axis for another fits only while that other axis is the longer one."""
    lengths = case.lengths
    for other in dict.fromkeys([lengths[::-1], (*lengths[:-2], *lengths[-2:][::-1])]):
        yield case.at(case.form.nearest(other))


class Search:
    def __init__(self, prober: Prober, guesses: Guesses) -> None:
        self.prober, self.guesses = prober, guesses
        # For a main shape that has a fixed axis or is square: the fit of the wider guess that it mended.
        self.widest: dict[object, Fit] = {}

    def fits(self, starts: Iterable[SweptCase], moves: Moves, effort: int) -> list[Fit]:
        """All that were worth going on from, the best first."""
        limit, order = self.prober.effort + effort, count()
        waiting: list[tuple[tuple[int, ...], int, Fit, Iterator[SweptCase]]] = []
        found: list[Fit] = []
        reached = 0

        def enter(fit: Fit) -> bool:
            nonlocal reached
            reached |= fit.host_reached
            found.append(fit)
            heappush(waiting, (fit.flaws, next(order), fit, iter(moves(fit))))
            return fit.is_perfect or fit.is_blocked

        is_over = False
        for start in starts:
            fit = self.confirmed(start, is_first=True)
            if (is_over := enter(fit)) or (fit.is_sound and fit.has_several_cores):
                break
        while waiting and not is_over and self.prober.effort < limit:
            _, _, parent, others = waiting[0]
            if (case := next(others, None)) is None:
                heappop(waiting)
                # A guess on one core may hide what the others would do, and so what a refused one leads to.
                may_spread = any(each.has_several_cores for each in found) or any(
                    not each[2].result for each in waiting
                )
                is_spread = parent.has_several_cores or not may_spread
                is_over = parent.is_sound and is_spread and not parent.unread
            elif _is_progress(fit := self.confirmed(case), parent, reached):
                # Two guesses may each look better than the other, and a known one takes no effort.
                is_over = all(fit is not each for each in found) and enter(fit)
        return sorted(found, key=lambda fit: fit.flaws)

    def best(self, starts: Iterable[SweptCase], moves: Moves, effort: int) -> Fit:
        return self.fits(starts, moves, effort)[0]

    def confirmed(self, case: SweptCase, is_first: bool = False) -> Fit:
        fit = self.prober.fit(case)
        if not fit.is_sound or (is_first and not fit.unread):
            return fit
        return next((other for other in map(self.prober.fit, turned(case)) if other.misfits), fit)

    def is_borne_out(self, fit: Fit) -> bool:
        """Whether the guess is so likely right that its faults are the operator's."""
        if fit.is_sound or fit.is_blocked:
            return True
        if self.fits_if_smaller(fit) or self.fits_on_other_cores(fit):
            return True
        guessed_outputs = fit.case.form.results or (fit.report and fit.report.guessed_outputs)
        if not fit.misfits or self.guesses.has_numbers(fit.case) or guessed_outputs:
            return False
        ports = self.guesses.present(fit.case.form)
        overrun = {each.operand for each in fit.misfits if each.code is Code.GM_READ_OOB}
        doubted = [port for port in ports if not fit.has_run or (port.name in overrun and ports[0].name not in overrun)]
        # A host that takes no other relation has said which one it means.
        return len(ports) < 2 or not any(self.has_rival(fit.case, port) for port in doubted)

    def fits_if_smaller(self, fit: Fit) -> bool:
        small = self.prober.fit(smaller(fit.case))
        return small.is_sound and not (small.unread or small.overreads)

    def fits_on_other_cores(self, fit: Fit, parent: Fit | None = None) -> bool:
        """Shapes and numbers mean the same on any number of cores. So such a misfit is a fault of the tiling."""
        codes = {each.code for each in fit.misfits}
        # Equal indices make cores collide.
        if not codes or (codes == {Code.CORE_OVERLAP} and self.guesses.has_indices(fit.case)):
            return False
        others = (self.prober.fit(fit.case._replace(overrides=(("cores", cores),))) for cores in _OTHER_CORES)
        return any(each.is_no_worse_than(parent) if parent else each.is_exact for each in others)

    def has_rival(self, case: SweptCase, port: Port) -> bool:
        """Whether the host takes this input in another shape too. One on which it fails alike is no rival."""
        others = (self.prober.fit(each) for each in self.guesses.related(case, [port]))
        own, failure = self.guesses.members(case.form, port), self.prober.fit(case).host_failure
        return any(
            each.result and not (failure and each.host_failure == failure)
            for each in others
            if self.guesses.members(each.case.form, port) != own
        )

    def every_move(self, fit: Fit) -> Iterator[SweptCase]:
        return in_turn([self.shape_moves(fit), self.number_moves(fit), self._narrowings(fit)])

    def shape_moves(self, fit: Fit) -> Iterator[SweptCase]:
        guesses, case = self.guesses, fit.case
        ports = [port for port in guesses.present(case.form) if not port.value_dependent]
        if case.form.shape is None and ports:
            # The main tensor is what the others relate to.
            main = guesses.main_axes(case)
            ports.remove(next((port for port in ports if main in guesses.members(case.form, port)), ports[0]))
            groups = [[port] for port in ports] + [ports]
        else:
            groups = [*(ports[at:] for at in range(1, len(ports))), *([port] for port in (*ports[1:], *ports[:1]))]
            groups = groups if ports[1:] else []
        overrun = [port for port in ports if any(each.operand == port.name for each in fit.misfits)]
        if 0 < len(overrun) < len(guesses.present(case.form)) and len(overrun) == len(
            {each.operand for each in fit.misfits}
        ):
            groups = [overrun, *([port] for port in overrun)]
        if fit.is_sound:
            # Indices pick from the first input, whatever its shape.
            picked = ports[:1] if case.form.shape is not None and guesses.has_indices(case) else []
            unread = [port for port in ports if port.name in fit.unread and port not in picked]
            blamed = [unread, *([port] for port in unread)] if len(unread) < len(guesses.present(case.form)) else []
            groups = blamed + ([] if fit.has_several_cores else groups[:1])
        moves = [guesses.related(case, group) for group in dict.fromkeys(map(tuple, groups)) if group]
        if not fit.is_sound:
            guessed = {*(fit.report.guessed_outputs if fit.report else ()), *(each.name for each in case.form.results)}
            outputs = [port for port in guesses.outputs if port.name in guessed or not guesses.definition.infers_shapes]
            # Neighbours, such as a mean and a deviation, are often checked by the same code.
            together = [*([port] for port in outputs), *map(list, pairwise(outputs))]
            moves += [guesses.related(case, group, are_outputs=True) for group in together]
        if not fit.is_accepted:
            absent = [port for port in guesses.inputs if not guesses.members(case.form, port)]
            moves += [guesses.with_optional(case, port) for port in absent]
        yield from in_turn(moves)

    def number_moves(self, fit: Fit) -> Iterator[SweptCase]:
        guesses, case = self.guesses, fit.case
        if fit.is_sound and not fit.errors and not fit.unread:
            return
        # A default is the operator's own word, so a fault that comes with it is not ours.
        attributes = [each for each in guesses.attributes if each.required or each.default is None or not fit.has_run]
        moves = [guesses.with_values(case, each) for each in attributes if each.kind != "float" or each.default is None]
        yield from in_turn([*moves, self.data_moves(fit)])

    def data_moves(self, fit: Fit) -> Iterator[SweptCase]:
        guesses, case, moves = self.guesses, fit.case, []
        for port in guesses.present(case.form):
            is_index = guesses.may_be_index(case.setting, port)
            if port.value_dependent or (is_index and (not fit.is_sound or port.name in fit.unread)):
                moves.append(guesses.with_numbers(case, port))
            if is_index and fit.misfits and not port.value_dependent:
                moves.append(guesses.with_indices(case, port))
        return in_turn(moves)

    def _narrowings(self, fit: Fit) -> Iterator[SweptCase]:
        case, shape = fit.case, fit.case.form.shape or ()
        if (
            fit.is_sound
            or len(shape) < 2
            or len(set(shape)) < len(shape)
            or any(each != Dim(str(each)) for each in shape)
        ):
            return
        narrower = [self.guesses.squared(case)]
        for length in SHORT_AXES if fit.result else (*SHORT_AXES, 1, 8, 16, 32, 64, 128):
            # Many faults need long rows. Only an axis that works at this length alone is meant to have it.
            others = (self.guesses.with_fixed_axis(case, other) for other in (length + 1, 2 * length))
            fixed = self.guesses.with_fixed_axis(case, length)
            if not fit.result or (
                self.prober.fit(fixed).flaws < fit.flaws and all(self.prober.fit(each).misfits for each in others)
            ):
                narrower.append(fixed)
        for each in narrower:
            if fit.misfits:
                self.widest.setdefault(each.form.shape, fit)
            yield each


def _is_progress(fit: Fit, parent: Fit, reached: int) -> bool:
    if not fit.has_run:
        return fit.flaws[0] < parent.flaws[0] or (not parent.has_run and bool(fit.host_reached & ~reached))
    if fit.has_several_cores and not parent.has_several_cores and fit.unread >= parent.unread and parent.is_sound:
        return True
    if fit.misfits and parent.has_run:
        # Fewer faults count only if none is new, and not if they go because less is done.
        ours, theirs = ({(each.code, each.operand) for each in one.misfits} for one in (fit, parent))
        if not ours <= theirs or fit.has_several_cores < parent.has_several_cores:
            return False
    # A tensor that we made larger than the kernel reads only hides an overrun.
    return fit.flaws < parent.flaws and not _has_padded(fit, parent)


def _has_padded(fit: Fit, parent: Fit) -> bool:
    if not (fit.report and parent.report and parent.has_run):
        return False
    before = {each.name: each.shape for each in parent.report.inputs}
    return any(
        each.name in fit.unread and each.shape[-1:] > before.get(each.name, each.shape)[-1:]
        for each in fit.report.inputs
    )
