"""Sweeping one operator: probe it, try the edges that the probes show, and shrink each fault."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from tilecalc.errors import InputError, counted
from tilecalc.native.binding import bind
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.folder import find_operator
from tilecalc.native.operator import Operator
from tilecalc.results.codes import CODES, SEVERITIES, Code
from tilecalc.results.operator_sweep import OperatorScope, OperatorSweep, Verdict
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.results.sweep import Failure, SweepOutcome
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.cases import in_turn
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.bench import USUAL_HELD_BYTES, Bench
from tilecalc.suites.sweep.source.cases import Case, Launches, Setting, row_text
from tilecalc.suites.sweep.source.edges import ORDINARY_ELEMENTS, ordinary_lengths, scale_of
from tilecalc.suites.sweep.source.forms import Form, broadcast_forms, changed, equal_form, given_form
from tilecalc.suites.sweep.source.keys import SweepKeys, keys_for
from tilecalc.suites.sweep.source.landmarks import Landmarks, find_landmarks
from tilecalc.suites.sweep.source.ledger import Group, Ledger, Place, verdict_of
from tilecalc.suites.sweep.source.ranks import find_ranks
from tilecalc.suites.sweep.source.shrink import shrink

_DEFAULT_CASES = 300
_LEAST_CASES_PER_SETTING = 10
# The parts of the budget.
_SURVEY, _LARGEST, _ORDINARY, _SHRINKING = 0.2, 0.4, 0.25, 0.15
# Enough for a host's fault, a total that wraps, or a fault in the first steps.
_GLANCE_SECONDS = 0.1
_LEAST_LIMIT_SECONDS = 0.5
# A case this quick is tried even when the time for slow ones is used up.
_QUICK_SECONDS = 0.015
# With so many cases that need flags, more would only cost time.
_MOST_DOUBTED_CASES = 20
# One case of a setting has values in several steps of every core.
_DEEP_HELD_BYTES = 2**25
_PAST_LIMITS = (2**32 + 2**13, 2**31 + 2**13)
_SHRINKING_STEPS = {"error": 24, "warning": 8}
_MOST_SHRINKING_STEPS = 120
# This many draws in a row without a new case end a form that has few.
_FRUITLESS_DRAWS = 200

Progress = Callable[[int, int | None], None]


def sweep_operator(
    path: Path, flags: Mapping[str, Any], advance: Progress = lambda _done, _total: None
) -> OperatorSweep:
    """Trouble with the operator, or with the flags for it, is told by the verdict."""
    name = path.resolve().name
    try:
        folder = find_operator(path)
        name = folder.name
        if folder.layout == "kernel":
            raise NeedsFlags(f"{path} is a kernel with no host, so nothing can tile other shapes. Use `tilecalc run`.")
        keys = keys_for(Path(os.path.relpath(folder.path)), flags)
        return _Sweep(Operator(path, keys.build_options), keys, advance).run()
    except InputError as error:
        return OperatorSweep(name, path, verdict_of(error), error.records)


class _Ground(NamedTuple):
    """What the probes showed of one setting."""

    # One for each form. The first has the ranges that the host accepts.
    starts: list[Case]
    landmarks: Landmarks
    scale: Scale


class _Sweep:
    def __init__(self, operator: Operator, keys: SweepKeys, advance: Progress) -> None:
        definition = operator.definition
        assert definition is not None
        self._operator, self._keys, self._advance = operator, keys, advance
        self._chip = Launch(**keys.launch).chip()
        self._launches = Launches(definition, keys)
        self._bench, self._ledger = Bench(operator, self._launches), Ledger(keys)
        self._rng = Random(keys.seed)
        self._landmarks: dict[object, Landmarks] = {}
        self._left_out: set[Case] = set()
        self._deadline = 0.0
        self._given_forms = self._forms_from_keys()
        sample = self._given_forms[0] if self._given_forms else equal_form(keys, "N")
        self._settings, not_modelled = self._launches.settings(sample)
        self._count = keys.cases or max(_DEFAULT_CASES, _LEAST_CASES_PER_SETTING * len(self._settings))
        if not_modelled:
            rows = ", ".join(map(row_text, not_modelled))
            self._ledger.obstacles[Verdict.NOT_MODELLED] = (
                f"tilecalc does not model the dtypes of {rows}. The gap is ours, not yours. --dtype picks others."
            )

    def _forms_from_keys(self) -> list[Form]:
        """None if the probes are to find them."""
        keys = self._keys
        forms = [given_form(keys)] if keys.pattern == "same" else list(broadcast_forms(keys))
        if keys.pattern == "same" and not keys.names and keys.shape is None and self._lacks_shapes(forms[0]):
            forms = []
        names = sorted({name for form in forms for name in form.names}) if forms else ["A", "B", "M", "N"]
        if unknown := [name for name in keys.dims if name not in names]:
            known = f"The dimensions are {', '.join(names)}." if names else "Name one in a shape, like --shape MxN."
            raise InputError(f"no shape has a dimension {unknown[0]}. {known}", key="dims")
        return forms

    def _lacks_shapes(self, form: Form) -> bool:
        definition = self._launches.definition
        attrs = tuple((name, values[0]) for name, values in self._keys.attrs.items())
        try:
            launch = self._launches.of(Case(Setting(0, definition.rows[0], attrs), form, ()))
            if definition.inputs:
                return not bind(definition, launch).inputs
        except InputError:
            return True
        return not (definition.infers_shapes or launch.results)

    def run(self) -> OperatorSweep:
        self._allow(_SURVEY)
        grounds = [
            ground for _, each in groupby(self._settings, lambda each: each.attrs) for ground in self._survey([*each])
        ]
        self._allow(_LARGEST)
        for _, alike in groupby(grounds, lambda ground: ground.starts[0].setting.attrs):
            self._try_largest(list(alike))
        self._allow(_ORDINARY)
        self._try_ordinary(grounds)
        self._allow(_SHRINKING)
        self._shrink_all()
        self._ledger.settle_size_limits()
        return self._result(grounds)

    def _allow(self, part: float) -> None:
        self._deadline = self._bench.spent_seconds + part * self._keys.budget

    @property
    def _seconds_left(self) -> float:
        return self._deadline - self._bench.spent_seconds

    def _try(self, case: Case, seconds: float, held_bytes: int = USUAL_HELD_BYTES) -> RunReport | None:
        """The report, if the case is new and has a verdict."""
        if case in self._ledger.places:
            return None
        self._left_out.discard(case)
        result = self._bench.run(case, seconds, held_bytes)
        self._ledger.add(case, result)
        self._advance(len(self._ledger.marks), self._count)
        return result if isinstance(result, RunReport) and result.status == "judged" else None

    def _try_within(self, case: Case, seconds: float, held_bytes: int = USUAL_HELD_BYTES) -> RunReport | None:
        """Only if it is likely to take no longer."""
        if self._bench.predicted_seconds(case, held_bytes) <= seconds:
            return self._try(case, max(2 * seconds, _LEAST_LIMIT_SECONDS), held_bytes)
        if case not in self._ledger.places:
            self._left_out.add(case)
        return None

    def _survey(self, settings: list[Setting]) -> Iterator[_Ground]:
        """Of settings that differ only in their dtype rows."""
        shapes = self._starts_of_given_forms(settings) if self._given_forms else self._starts_of_ranks(settings)
        for setting in settings if shapes else ():
            starts = [start._replace(setting=setting) for start in shapes]
            # This builds the kernel. Other rows may need other lengths, as of whole blocks.
            self._try(starts[0], _LEAST_LIMIT_SECONDS)
            if self._bench.is_refused(starts[0]):
                if (start := self._accepted(setting, starts[0].form)) is None:
                    continue
                self._try(start, _LEAST_LIMIT_SECONDS)
                starts[0] = start
            alike = (setting.attrs, setting.widths)
            if alike not in self._landmarks:
                seconds = max(self._seconds_left / 2, _GLANCE_SECONDS)
                self._landmarks[alike] = find_landmarks(self._bench, starts[0], self._chip.cores, seconds)
            landmarks = self._landmarks[alike]
            starts[0] = starts[0]._replace(form=landmarks.form)
            yield _Ground(starts, landmarks, self._scale(starts[0]))

    def _starts_of_given_forms(self, settings: list[Setting]) -> list[Case]:
        for setting in settings:
            if starts := [start for form in self._given_forms if (start := self._accepted(setting, form))]:
                return starts
            form = self._given_forms[0]
            self._try(Case(setting, form, form.filled(512, 32)), _LEAST_LIMIT_SECONDS)
        return []

    def _starts_of_ranks(self, settings: list[Setting]) -> list[Case]:
        for setting in settings:
            ranks = find_ranks(self._bench, setting)
            for probe in ranks.probes:
                self._ledger.add(*probe)
            for doubt in ranks.doubts:
                self._ledger.obstacles.setdefault(Verdict.NEEDS_FLAGS, doubt)
            if ranks.starts or ranks.doubts or Verdict.NEEDS_FLAGS in self._ledger.obstacles:
                return ranks.starts
        return []

    def _accepted(self, setting: Setting, form: Form) -> Case | None:
        """An ordinary case that the host does not refuse."""
        usual = [form.filled(512, 32), form.filled(49_152, 256)]
        even = [form.nearest([length] * len(form.names)) for length in (16, 1, 2, 3, 4, 8, 64, 128, 1024)]
        drawn = islice(ordinary_lengths(form, scale_of(setting, self._chip, None), None, Random(0)), 30)
        cases = (Case(setting, form, lengths) for some in (usual, even, drawn) for lengths in some)
        return next((case for case in cases if not self._bench.is_refused(case)), None)

    def _scale(self, start: Case) -> Scale:
        """The tile shows in a case that gives every core more than its UB holds."""
        ub_elements = self._chip.ub_bytes // start.setting.widths[0]
        form, large = start.form, None
        # The first tells how long the others take.
        for size in (2**13, 2**16, self._chip.cores * ub_elements):
            case = start.at(form.filled(min(size, form.most_elements), min(size // 2, ub_elements)))
            if size > 2**13 or not self._bench.knows_costs:
                large = self._try_within(case, max(self._seconds_left / 4, _GLANCE_SECONDS), 0) or large
        return scale_of(start.setting, self._chip, large)

    def _try_largest(self, grounds: list[_Ground]) -> None:
        """Offsets in bytes overflow first in wide dtypes, and narrow ones reach a count in the fewest steps."""
        wide = max(grounds, key=lambda ground: min(ground.starts[0].setting.widths[0], 4))
        narrow = min(grounds, key=lambda ground: max(ground.starts[0].setting.widths))
        start, row_length = wide.starts[0], 2**13
        fullest = start.at(start.form.filled(start.form.most_elements, row_length))
        self._reach_for(fullest, self._seconds_left * 0.8)
        for case in map(start.at, wide.landmarks.largest):
            self._reach_for(case, self._seconds_left / 4)
        start = narrow.starts[0]
        for size in _PAST_LIMITS:
            if (case := start.at(start.form.filled(size, row_length))).is_past_limits:
                report = self._reach_for(case, self._seconds_left * 0.8)
                if report and report.ok:
                    # What goes wrong past the lower limit does so past the higher one too.
                    break
        for axis, name in enumerate(start.form.names):
            if name not in self._keys.dims:
                self._try(start.at(changed(start.lengths, axis, 0)), _LEAST_LIMIT_SECONDS)

    def _reach_for(self, case: Case, seconds: float) -> RunReport | None:
        """If it would take too long, it gets a glance, and the largest like it that there is time for is judged."""
        if case in self._ledger.places or not case.lengths:
            return None
        axis = case.lengths.index(max(case.lengths))

        def affordable(part: float) -> Case:
            smaller = case
            while self._bench.predicted_seconds(smaller) > part * seconds and smaller.size > 2**16:
                if (
                    shorter := case.form.with_length(case.lengths, axis, smaller.lengths[axis] // 2)
                ) == smaller.lengths:
                    break
                smaller = case.at(shorter)
            return smaller

        limit = max(2 * seconds, _LEAST_LIMIT_SECONDS)
        # Each of these tells the time better than the smaller cases before it.
        for part in (1 / 8, 1):
            if self._bench.predicted_seconds(case) > seconds and not (case.is_past_limits and part == 1):
                self._try(affordable(part), limit)
        return self._try(case, limit if self._bench.predicted_seconds(case) <= seconds else _GLANCE_SECONDS)

    def _try_ordinary(self, grounds: list[_Ground]) -> None:
        for ground in grounds:
            start, scale = ground.starts[0], ground.scale
            size = min(scale.cores * scale.tiles[0] * 5 // 4 + 3, start.form.most_elements)
            deep = start.at(start.form.filled(size, scale.tiles[0] + 3))
            self._try_within(deep, self._seconds_left / 4, _DEEP_HELD_BYTES)
        for case in in_turn(map(self._ordinary_cases, grounds)):
            if self._is_done:
                return
            if self._seconds_left < -max(self._keys.budget / 2, 1) or len(self._left_out) > 4 * self._count:
                self._doubt_few_cases()
                return
            self._try_within(case, max(self._seconds_left / 12, _QUICK_SECONDS))

    @property
    def _is_done(self) -> bool:
        # A refusal costs little and shows little, so by default more cases make up for them.
        refused = 0 if self._keys.cases else self._ledger.skipped["the host refused"] * 2 // 3
        is_futile = self._ledger.skipped["needs flags"] >= _MOST_DOUBTED_CASES
        return len(self._ledger.marks) - refused >= self._count or is_futile

    def _doubt_few_cases(self) -> None:
        if (judged := self._ledger.judged) < self._count // 4:
            self._ledger.obstacles.setdefault(
                Verdict.NEEDS_FLAGS,
                f"The kernel is slow, and there was time to judge only {counted(judged, 'case')}. "
                "Give more with --budget, or smaller shapes with --max-elements.",
            )

    def _ordinary_cases(self, ground: _Ground) -> Iterator[Case]:
        first, *others = ground.starts
        yield first.at(first.form.least)
        for case in map(first.at, ground.landmarks.turns):
            # The larger ones are the business of the widest row.
            if case.size <= ORDINARY_ELEMENTS or ground.scale.element_bytes == 4:
                yield case
        main = self._new_cases(first, ground.scale, ground.landmarks)
        rest = in_turn(self._new_cases(start, ground.scale, None) for start in others)
        yield from in_turn([main, main, rest] if self._given_forms else [main, main, main, rest])

    def _new_cases(self, start: Case, scale: Scale, landmarks: Landmarks | None) -> Iterator[Case]:
        fruitless = 0
        for case in map(start.at, ordinary_lengths(start.form, scale, landmarks, self._rng)):
            fruitless += 1
            if case not in self._ledger.places and case not in self._left_out:
                fruitless = 0
                yield case
            elif fruitless > _FRUITLESS_DRAWS:
                return

    def _shrink_all(self) -> None:
        steps: Counter[Place] = Counter()

        def fails(place: Place, case: Case) -> bool:
            has_steps = steps[place] < _SHRINKING_STEPS[place.severity] and steps.total() < _MOST_SHRINKING_STEPS
            held_bytes = (
                _DEEP_HELD_BYTES if place.code in (Code.WRONG_VALUE, Code.UNDEFINED_VALUE) else USUAL_HELD_BYTES
            )
            has_time = self._bench.predicted_seconds(case, held_bytes) <= max(self._seconds_left, 0) + _QUICK_SECONDS
            if case not in self._ledger.places and has_steps and has_time and self._seconds_left > -1:
                steps[place] += 1
                result = self._bench.run(case, max(self._seconds_left, _LEAST_LIMIT_SECONDS), held_bytes)
                self._ledger.add_while_shrinking(case, result)
                self._advance(len(self._ledger.marks), None)
            return place in self._ledger.places.get(case, ())

        for place, group in sorted(self._ledger.groups.items(), key=lambda entry: _gravity(entry[1])):
            if not self._ledger.is_accepted(group.finding):
                shrink(group.case, partial(fails, place))

    def _result(self, grounds: list[_Ground]) -> OperatorSweep:
        ledger = self._ledger
        found = [self._failure(group) for group in sorted(ledger.groups.values(), key=_gravity)]
        accepted = [each for each in found if ledger.is_accepted(each.finding)]
        outcome = SweepOutcome(
            seed=self._keys.seed,
            tried=len(ledger.marks),
            failed=sum(mark.failed for mark in ledger.marks),
            with_values=ledger.value_checks.total() - ledger.value_checks["none"],
            checked_dtypes=frozenset(),
            skipped_dtypes=frozenset(),
            skipped_by_reason=dict(ledger.skipped.most_common()),
            failures=tuple(each for each in found if ledger.fails(each.finding)),
            warnings=tuple(each for each in found if not (ledger.fails(each.finding) or each in accepted)),
        )
        judged = [mark for mark in ledger.marks if not mark.skip_reason]
        rows = dict.fromkeys(row_text(setting.row) for setting in self._settings)
        scope = OperatorScope(
            chip=self._chip,
            rows=tuple(row for row in rows if any(mark.row == row for mark in judged)),
            skipped_rows=tuple(row for row in rows if all(mark.row != row for mark in judged)),
            forms=tuple(dict.fromkeys(str(start.form) for ground in grounds for start in ground.starts)),
            attrs=self._keys.attrs,
            value_checks={check: count for check, count in ledger.value_checks.most_common() if check != "none"},
            reached_keys=tuple(sorted(ledger.reached_keys)),
            unreached_keys=tuple(sorted(ledger.declared_keys - ledger.reached_keys)),
            largest_elements=max((mark.elements for mark in judged), default=0),
            left_out_for_time=len(self._left_out),
            marks=tuple(ledger.marks),
        )
        obstacles = ledger.obstacles or ({} if ledger.value_checks else {Verdict.NEEDS_FLAGS: self._why_nothing_ran()})
        verdicts = [verdict for verdict in Verdict if verdict in obstacles]
        problems = InputError(*(line for verdict in verdicts for line in obstacles[verdict].splitlines())).records
        verdict = Verdict.FAILED if outcome.failures else next(iter(verdicts), Verdict.OK)
        name, path = self._launches.definition.name, self._operator.path
        return OperatorSweep(name, path, verdict, problems, outcome, scope, tuple(accepted))

    def _failure(self, group: Group) -> Failure[RunReport]:
        report = group.report
        if "timeout" not in self._keys.launch and group.finding.code is not Code.HOST_FAILED:
            report = replace(report, launch=report.launch.model_copy(update={"timeout": Launch().timeout}))
        is_warning = group.finding.severity == "warning" and group.finding.code is not Code.SIZE_LIMIT
        return Failure(group.count, report, group.finding, True, report.command + " --strict" * is_warning)

    def _why_nothing_ran(self) -> str:
        if refused := self._ledger.first_skips.get(Ending.REFUSED):
            names = list(dict.fromkeys(str(tensor.name) for tensor in refused.inputs))
            flags = " ".join(f"--input {name}=SHAPE" for name in names) if len(names) > 1 else "--shape SHAPE"
            attributes = ", ".join(each.name for each in self._launches.definition.attributes)
            return (
                f"The host refused every case. For {refused.description}: {refused.reason}\n"
                f"Give what it takes with {flags}, with shapes like MxN or Mx3, and ranges like --dim N=8..8192/8."
                + (attributes and f" --attr NAME=VALUE sets {attributes}.")
            )
        skipped = counted(len(self._ledger.marks), "case")
        return f"None of {skipped} ended in time. Give smaller shapes with --max-elements, or a longer --timeout."


def _gravity(group: Group) -> tuple[object, ...]:
    finding = group.finding
    return SEVERITIES.index(finding.severity), list(CODES).index(finding.code), finding.file or "", finding.line or 0
