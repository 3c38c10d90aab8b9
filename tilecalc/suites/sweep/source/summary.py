"""From a sweep's ledger to its result."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from tilecalc.errors import InputError, counted
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import INOUT_WITHOUT_GOLDEN
from tilecalc.results.operator_sweep import OperatorScope, OperatorSweep, Verdict
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.results.sweep import Failure, SweepOutcome
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.cases import Setting, SweptCase, row_text
from tilecalc.suites.sweep.source.causes import number_causes
from tilecalc.suites.sweep.source.costs import SMALL_ELEMENTS
from tilecalc.suites.sweep.source.deep import doubt_fixed_work, doubt_shallow_cases
from tilecalc.suites.sweep.source.key_values import doubt_unchecked_keys
from tilecalc.suites.sweep.source.ledger import FaultPlace, Group, Ledger, gravity, place_of
from tilecalc.suites.sweep.source.saved import settings_to_save
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground
from tilecalc.suites.sweep.source.unreached import key_finding, line_finding, measured, unreached_keys


def summarise(state: SweepState, grounds: list[Ground]) -> OperatorSweep:
    ledger = state.ledger
    groups = sorted(_distinct_groups(ledger), key=gravity)
    found = [_failure(state, group) for group in groups]
    keys = unreached_keys(state)
    coverage = measured(state, keys)
    notes = [line_finding(coverage)] if coverage.unreached else []
    if keys.others and (sample := next(ledger.coverage.judged(), None)):
        if (of_keys := key_finding(state, keys)).severity == "note":
            notes.append(of_keys)
        else:
            found.append(_failure_of_no_case(state, of_keys, sample.case))
    accepted = [each for each in found if ledger.is_accepted(each.finding)]
    outcome = SweepOutcome(
        seed=state.keys.seed,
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
    rows = dict.fromkeys(row_text(setting.row) for setting in state.settings)
    # A sweep with saved settings does not read the folder's cases, and must still fail on these.
    failed = [
        case.form
        for case, places in ledger.places.items()
        if not case.lengths and any(each.severity == "error" for each in places)
    ]
    scope = OperatorScope(
        chip=state.chip,
        rows=tuple(row for row in rows if any(mark.row == row for mark in judged)),
        skipped_rows=tuple(row for row in rows if all(mark.row != row for mark in judged)),
        forms=tuple(dict.fromkeys(str(start.form) for ground in grounds for start in ground.starts)),
        origin=state.origin,
        assumptions=(*state.assumptions, *[INOUT_WITHOUT_GOLDEN] * _has_unchecked_inouts(state)),
        attrs=state.keys.attrs,
        value_checks={check: count for check, count in ledger.value_checks.most_common() if check != "none"},
        reached_keys=tuple(sorted(ledger.reached_keys)),
        unreached_keys=keys.others,
        ruled_out_keys=keys.ruled_out,
        coverage=coverage,
        golden=ledger.golden,
        largest_elements=max(ledger.coverage.largest.values(), default=0),
        left_out_for_time=len(state.left_out),
        marks=tuple(ledger.marks),
        settings=settings_to_save([*dict.fromkeys([*state.forms, *failed])], state.keys),
    )
    if stuck := next(_stuck(state), None):
        command = stuck.launch.model_copy(update={"timeout": Launch().timeout}).command(stuck.path, stuck.options)
        ledger.obstacles.setdefault(
            Verdict.NEEDS_FLAGS,
            f"{stuck.description} did not end in time, though a larger case did. Look for a loop count that goes "
            f"below 0, or give a longer --timeout. To see it: {command}",
        )
    if ledger.golden.obstacle:
        ledger.obstacles.setdefault(Verdict.NEEDS_FLAGS, ledger.golden.obstacle)
    # Errors and obstacles keep cases from being deep, and are what to mend first.
    if ledger.value_checks and not (ledger.obstacles or outcome.failures):
        _doubt_idle_rows(state)
        doubt_shallow_cases(state)
        doubt_fixed_work(state)
        doubt_unchecked_keys(state)
    obstacles = ledger.obstacles or ({} if ledger.value_checks else {Verdict.NEEDS_FLAGS: _why_nothing_ran(state)})
    verdicts = [verdict for verdict in Verdict if verdict in obstacles]
    problems = InputError(*(line for verdict in verdicts for line in obstacles[verdict].splitlines())).records
    verdict = Verdict.FAILED if outcome.failures else next(iter(verdicts), Verdict.OK)
    name, path = state.launches.definition.name, state.operator.path
    return OperatorSweep(
        name, path, verdict, problems, outcome, scope, tuple(accepted), tuple(notes), _causes(ledger, groups)
    )


def _inouts_of(state: SweepState, case: SweptCase) -> frozenset[str]:
    return state.operator.bind(state.launches.of(case)).inouts


def _has_unchecked_inouts(state: SweepState) -> bool:
    sample = next(state.ledger.coverage.judged(), None)
    writes_inputs = any(place.code is Code.INPUT_OVERWRITTEN for place in state.ledger.groups)
    has_inouts = writes_inputs or bool(sample and _inouts_of(state, sample.case))
    return has_inouts and not state.ledger.value_checks["golden"]


def _doubt_idle_rows(state: SweepState) -> None:
    """A kernel that works in place need not write everything, so no single case fails if it does nothing."""
    samples = [*state.ledger.coverage.judged()]
    writing = {case.setting.row for case, tried in samples if tried.has_written}
    idle = [case for case, _ in samples if case.setting.row not in writing]
    if not idle:
        return
    case = min(idle, key=lambda each: abs(each.size - SMALL_ELEMENTS))
    if _inouts_of(state, case):
        advice = "Look for an early return, and give indices and attributes with which the kernel has work."
    elif not state.launches.definition.outputs and state.origin != "given":
        advice = "The operator has no output. Give what it updates with --inout, and its numbers with --attr."
    else:
        return
    row = f" in the dtype row {row_text(case.setting.row)}" * bool(writing)
    launch = state.launches.of(case).model_copy(update={"timeout": Launch().timeout})
    command = launch.command(state.operator.path, state.operator.options)
    state.ledger.obstacles.setdefault(
        Verdict.NEEDS_FLAGS, f"No case{row} writes anything, so no update was checked. {advice} To see it: {command}"
    )


def _causes(ledger: Ledger, groups: list[Group]) -> dict[Finding, int]:
    by_place: dict[FaultPlace, set[object]] = {}
    by_setting: dict[Setting, set[object]] = {}
    for case, places in ledger.places.items():
        for place in places:
            by_place.setdefault(place, set()).add(case)
    by_attr: dict[tuple[str, str], set[object]] = {}
    for case, _ in ledger.coverage.judged():
        by_setting.setdefault(case.setting, set()).add(case)
        for attr in case.form.attrs:
            by_attr.setdefault(attr, set()).add(case)
    agreed = {case for case, _ in ledger.agreed}
    wrong_modes = [cases for cases in by_attr.values() if agreed and not cases & agreed]
    cases_of = {group.finding: by_place.get(place_of(group.finding), set()) for group in groups}
    return number_causes(cases_of, [*by_setting.values()], wrong_modes)


def _failure_of_no_case(state: SweepState, finding: Finding, case: SweptCase) -> Failure[RunReport]:
    """The sweep as a whole shows it. `case` is any of the operator's."""
    operator = state.operator
    report = RunReport(
        state.launches.definition.name, operator.path, state.launches.of(case), state.chip, options=operator.options
    )
    command = shlex.join(["tilecalc", "sweep", str(operator.path), *operator.options.flags(), "--strict"])
    return Failure(0, report, finding, True, command)


def _distinct_groups(ledger: Ledger) -> list[Group]:
    """A case without values shows a wrong value as an unread input. One with values says more: it has the line."""
    failing = (place for place, group in ledger.groups.items() if ledger.fails(group.finding))
    has_line = any(place.code is Code.WRONG_VALUE and place.line for place in failing)
    return [
        group
        for place, group in ledger.groups.items()
        if (place.line or group.report.values == "golden" or not (has_line and place.code is Code.WRONG_VALUE))
        # An input may be unused in one mode, or at one size.
        and not (place.code is Code.UNREAD_INPUT and place.operand in ledger.read_inputs)
    ]


def _stuck(state: SweepState) -> Iterator[RunReport]:
    """The small cases whose size does not explain why they were slow."""
    limit = state.keys.launch.get("timeout", LEAST_LIMIT_SECONDS)
    for case, report in state.ledger.slow:
        if case.size <= SMALL_ELEMENTS and state.bench.costs.least_seconds_of_larger(case) < float(limit) / 2:
            yield report


def _failure(state: SweepState, group: Group) -> Failure[RunReport]:
    report = group.report
    if "timeout" not in state.keys.launch and group.finding.code is not Code.HOST_FAILED:
        report = replace(report, launch=report.launch.model_copy(update={"timeout": Launch().timeout}))
    is_warning = group.finding.severity == "warning" and group.finding.code is not Code.SIZE_LIMIT
    return Failure(group.count, report, group.finding, True, report.command + " --strict" * is_warning)


def _why_nothing_ran(state: SweepState) -> str:
    skips = state.ledger.first_skips
    if Ending.SLOW not in skips and (refused := skips.get(Ending.REFUSED)):
        names = list(dict.fromkeys(str(tensor.name) for tensor in refused.inputs))
        flags = " ".join(f"--input {name}=SHAPE" for name in names) if len(names) > 1 else "--shape SHAPE"
        chooser = "launcher" if refused.launch.launcher else "host"
        attributes = ", ".join(each.name for each in state.launches.definition.attributes)
        return (
            f"The {chooser} refused every case. For {refused.description}: {refused.reason}\nGive the shapes that "
            f"it accepts with {flags}. Use shapes like MxN or Mx3, and ranges like --dim N=8..8192/8."
            + (attributes and f" --attr NAME=VALUE sets {attributes}.")
        )
    skipped = counted(len(state.ledger.marks), "case")
    return f"None of {skipped} ended in time. Give smaller shapes with --max-elements, or a longer --timeout."
