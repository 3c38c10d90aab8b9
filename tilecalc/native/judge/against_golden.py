"""Compares a trial's outputs with the golden, or with the op that the launch names."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from tilecalc.errors import counted
from tilecalc.native.judge.checks import note_not_finite, results_in
from tilecalc.native.judge.doubts import port_names
from tilecalc.native.judge.golden import Golden
from tilecalc.native.judge.goldens.cancellation import Nearby, Reference, Results, explain_by_rounding
from tilecalc.native.judge.goldens.findings import Teller, doubt_of_hooks
from tilecalc.native.judge.goldens.kept import changes_to_kept, leave_out_kept
from tilecalc.native.judge.goldens.ops import op_values
from tilecalc.native.judge.goldens.results import GoldenError, GoldenUnfit, GoldenWithoutNumbers
from tilecalc.native.judge.goldens.tolerance import Comparison, Limits, given_limits, precision_of, usual_limits
from tilecalc.native.judge.state import JudgeState
from tilecalc.native.launch.arrays import Array, Mask, converted, is_inexact, largest_magnitude, not_finite, widened
from tilecalc.native.launch.inputs import Style, is_special
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error
from tilecalc.results.golden_use import GoldenUse, Lapse, drowned_text, errors_text, unapplied_text
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.spec.dtypes import DType
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import SpecialRange

# Judges the launch with this golden, or with none.
JudgeWith = Callable[[Golden | None, Style], JudgeState]

NO_GOLDEN = "--golden checks the formula too."
# Between them, they are in the domain of the usual functions.
_SAFE_RANGES = ((0.25, 0.75), (1.25, 1.75))
# With an input so many times as large, quantised results grow, and those of a mask do not.
_GROWTH = 64


def judged_with_golden(judge: JudgeWith, golden: Golden | None, launch: Launch) -> JudgeState:
    """What a golden does not check gets the checks that need none."""
    if golden and golden.failure:
        outcome = _without_golden(judge, golden.failure)
    elif golden or launch.op:
        outcome = _with_golden(judge, golden, launch)
    else:
        outcome = judge(None, Style())
    note_not_finite(outcome)
    return outcome


def _with_golden(judge: JudgeWith, golden: Golden | None, launch: Launch) -> JudgeState:
    outcome = judge(golden, Style())
    is_special = any(isinstance(each, SpecialRange) for each in launch.data.values())
    # Negative values are outside the domain of a root or a logarithm, and one of them spoils a whole sum.
    if outcome.is_void and not is_special:
        outcome = judge(golden, Style(signed=False))
    use = outcome.golden = outcome.golden or _use_of(golden, launch)
    if is_special:
        outcome.findings = list(map(_as_from_special_values, outcome.findings))
        # A sweep's figures are those of its ordinary values.
        outcome.golden = GoldenUse(use.name, use.is_asked, outputs=use.outputs)
    elif use.problem:
        return _without_golden(judge, use)
    elif use.outputs and outcome.trial and len(use.outputs) < len(outcome.trial.outputs):
        plain = judge(None, Style())
        wrong = (each for each in plain.findings if each.code is Code.WRONG_VALUE)
        outcome.findings += [each for each in wrong if each.operand not in use.outputs]
    elif not use.outputs:
        outcome.values_text = f"{outcome.values_text} {use.name} is not used.".lstrip()
    return outcome


def _use_of(golden: Golden | None, launch: Launch) -> GoldenUse:
    return GoldenUse(golden.name, golden.is_asked) if golden else GoldenUse(str(launch.op), True)


def _without_golden(judge: JudgeWith, use: GoldenUse) -> JudgeState:
    outcome = judge(None, Style())
    others = outcome.values_text.removesuffix(f" {NO_GOLDEN}")
    outcome.golden, outcome.values_text = use, f"{others} The formula is not checked with {use.name}: {use.problem}"
    return outcome


def _as_from_special_values(finding: Finding) -> Finding:
    """An input may hold positions or counts as floats, and then our values are not valid for it."""
    if finding.severity != "error" or finding.code in (Code.WRONG_VALUE, Code.UNDEFINED_VALUE):
        return finding
    return replace(finding, severity_override="warning", help=f"{finding.help} Only special values have shown this.")


def requiring_golden(report: RunReport, is_alone: bool = True) -> RunReport:
    """A golden that should have settled the values, and did not, leaves no verdict. A sweep has other cases for it."""
    reason = _why_unsettled(report, report.golden, is_alone) if report.ok and report.golden else ""
    return replace(report, ending=Ending.NEEDS_FLAGS, reason=reason) if reason else report


def _why_unsettled(report: RunReport, use: GoldenUse, is_alone: bool) -> str:
    if use.drowned and is_alone:
        return f"The comparison shows too little: {drowned_text(use.name, use.drowned)}"
    if not use.is_asked:
        is_grave = use.lapse is Lapse.BROKEN or (use.lapse is Lapse.OF_VALUES and is_alone)
        return unapplied_text(use.name, use.problem) if is_grave else ""
    if use.outputs and not use.problem:
        return ""
    if use.problem:
        why = use.problem
    elif not report.outputs:
        why = "the operator has no output."
    else:
        why = "the output is empty." if report.held_values else "the case is too large to keep in memory."
    return f"Nothing was compared with {use.name}: {why}"


def against_golden(
    trial: Trial, golden: Golden | None, launch: Launch, outcome: JudgeState
) -> tuple[list[Finding] | None, str]:
    """The findings, or None if no number was compared; and a sentence on it."""
    operands, use = trial.binding.inputs, _use_of(golden, launch)
    reference: Reference = (
        partial(golden.values, trial.binding, trial.outputs, trial.chip)
        if golden
        else partial(op_values, use.name, trial.outputs[0])
    )
    inputs = {operand.name: trial.input_values(operand) for operand in operands}
    nearby = Nearby(reference, inputs, {operand.name: operand.dtype for operand in operands})
    try:
        comparisons = _comparisons(trial, golden, launch, nearby)
    except GoldenError as error:
        if use.is_asked or not golden:
            raise
        outcome.golden = golden.unapplied(error)
        return None, "Not checked."
    outcome.golden_values = {trial.outputs[at].name: each.exact for at, each in comparisons.items()}
    changed = dict(changes_to_kept(trial, comparisons, nearby, use.name))
    _leave_out_made_up(comparisons, trial, nearby)
    kept = leave_out_kept(trial, comparisons, nearby)
    explain_by_rounding(comparisons, nearby)
    doubt = doubt_of_hooks(golden.formula, trial, (launch.rtol, launch.atol) != (None, None)) if golden else ""
    teller = Teller(trial, nearby, use.name, use.is_asked, doubt)
    findings = [
        finding
        for at, each in comparisons.items()
        if (finding := changed.get(at) or teller.of(trial.outputs[at], each))
    ]
    if teller.is_unsettled:
        outcome.stop(Ending.NEEDS_FLAGS, f"The results differ from {use.name}. {doubt}")
    errors = [each.errors for each in comparisons.values()]
    use = outcome.golden = use._replace(outputs=tuple(trial.outputs[at].name for at in comparisons))
    has_cause = has_error(outcome.findings) or nearby.not_finite_values.size
    void = [trial.outputs[at].name for at, each in comparisons.items() if each.wanted.size and not each.errors.compared]
    outcome.is_void = bool(void) and not (findings or has_cause)
    if compared := sum(each.compared for each in errors):
        largest, mean = max(each.largest for each in errors), sum(each.total for each in errors) / compared
        drowned = tuple(trial.outputs[at].name for at, each in comparisons.items() if each.is_drowned)
        outcome.golden = use._replace(compared=compared + kept, largest_error=largest, mean_error=mean, drowned=drowned)
        unchecked = f" It gives no number for {', '.join(void)}." * outcome.is_void
        return findings, _sentence(trial, comparisons, findings, outcome.golden) + unchecked
    if findings:
        return findings, f"Differ from {use.name}."
    if comparisons and not void:
        return None, f"There are none to check: the kernel and {use.name} both give an empty output."
    if not outcome.is_void:
        return None, f"No number is compared with {use.name}."
    problem = "it gives no number for these inputs."
    if names := port_names(operands):
        problem += f" Give others with {' '.join(f'--data {name}=LO..HI' for name in names)}."
    lapse = golden.unapplied(GoldenWithoutNumbers(problem)).lapse if golden else Lapse.OF_VALUES
    outcome.golden = use._replace(problem=problem, lapse=lapse)
    return None, "Not checked."


def _comparisons(trial: Trial, golden: Golden | None, launch: Launch, nearby: Nearby) -> dict[int, Comparison]:
    """By the output's place."""

    def limits(at: int, dtype: DType, actual: Array, exact: Array) -> Limits:
        if (launch.rtol, launch.atol) != (None, None):
            return given_limits(dtype, converted(exact, dtype), launch.rtol, launch.atol)
        if not golden:
            return usual_limits(dtype, {})
        may_have_ties = dtype.name in ("int4", "int8", "uint8") and not np.array_equal(actual, exact)
        return usual_limits(dtype, golden.formula.tolerances, may_have_ties and _is_quantised(at, exact, nearby))

    comparisons = {}
    for at, (output, exact) in enumerate(zip(trial.outputs, nearby.reference(nearby.inputs), strict=True)):
        if exact is None:
            continue
        unreliable = partial(trial.unreliable, output)
        unwritten = unreliable(slice(0, output.size)) if golden and golden.formula.is_for_kit else None
        # A golden for the vendor's test kit also gives the outputs that only another mode writes.
        if unwritten is None or not unwritten.all() or len(trial.outputs) == 1:
            actual = results_in(trial, output)
            dtype = precision_of(output.dtype, actual, exact, nearby.dtypes.values()) if golden else output.dtype
            actual = converted(actual, dtype)
            comparisons[at] = Comparison(dtype, actual, exact, limits(at, dtype, actual, exact), unreliable)
    if golden and any(each.wrong.count > each.errors.compared / 8 for each in comparisons.values()):
        _require_same_results(comparisons, nearby.reference(nearby.inputs))
    return comparisons


def _require_same_results(comparisons: Mapping[int, Comparison], again: Results) -> None:
    for at, comparison in comparisons.items():
        if (values := again[at]) is None or values[: comparison.exact.size].tobytes() != comparison.exact.tobytes():
            raise GoldenUnfit("it gives other results each time, so it seems to be random.")


def _is_quantised(at: int, exact: Array, nearby: Nearby) -> bool:
    """Whether these integers are rounded from floats that were computed. A plain cast, a mask or a sign is exact."""
    floats = {name: widened(nearby.inputs[name]) for name in nearby.floats}
    alike = (each.reshape(-1) for each in floats.values() if each.size == exact.size)
    if not floats or any(np.all(np.abs(each - widened(exact)) < 1) for each in alike):
        return False
    if largest_magnitude(exact) > 1:
        return True
    name = max(floats, key=lambda name: floats[name].size)
    grown = nearby.results({name: converted(np.asarray(floats[name] * _GROWTH), nearby.dtypes[name])})
    return not grown or (values := grown[at]) is None or largest_magnitude(values) > 1


def _leave_out_made_up(comparisons: Mapping[int, Comparison], trial: Trial, nearby: Nearby) -> None:
    """Our own values may lie outside the operator's domain, where a kernel may give anything."""
    operands = trial.binding.inputs
    ours = [each.name for each in operands if each.data is None or is_special(each)]
    for comparison in comparisons.values() if any(map(is_special, operands)) else ():
        if comparison.errors.missed.count:
            # Whether a sum with infinities is NaN or infinite depends on its order.
            comparison.leave_out(not_finite(comparison.actual) & not_finite(comparison.wanted))
        if comparison.dtype.kind in ("int", "uint") and comparison.wrong.count:
            # numpy's cast has no meaning for a value that the dtype does not hold.
            held, exact = comparison.dtype.values, widened(comparison.exact)
            comparison.leave_out(~((held.start <= exact) & (exact < held.stop)) | bool(nearby.not_finite_values.size))
    missed = {at: each for at, each in comparisons.items() if is_inexact(each.dtype) and each.errors.missed.count}
    if not (ours and missed):
        return
    floats = [name for name in ours if name in nearby.floats]
    # NaN and infinity are meant, whoever chose them. But only the results that they spoil are their doing.
    if meant := {name: where for name in floats if (where := not_finite(nearby.inputs[name])).any()}:
        for at, is_number in _numbers_if_safe(meant, missed, nearby).items():
            missed[at].leave_out(not_finite(missed[at].wanted) & ~is_number)
    elif len(ours) < len(operands):
        for at, is_number in _numbers_if_safe(dict.fromkeys(floats, True), missed, nearby).items():
            missed[at].leave_out(not_finite(missed[at].wanted) & is_number)
    else:
        for comparison in missed.values():
            comparison.leave_out(not_finite(comparison.wanted))
    if any(not (each.errors.compared or each.errors.missed.count) for each in missed.values()):
        # Integers cannot show that they come from NaN too, as quantised values do from their scale.
        for comparison in comparisons.values():
            if not is_inexact(comparison.dtype) and comparison.wrong.count:
                comparison.leave_out(np.ones(comparison.wanted.size, bool))


def _numbers_if_safe(
    replaced: Mapping[str, Mask | bool], comparisons: Mapping[int, Comparison], nearby: Nearby
) -> dict[int, Mask]:
    """The results for which the golden gives a number, with harmless values in these places of the inputs."""
    found: dict[int, Mask] = {}
    for safe in _SAFE_RANGES:
        changed = {
            name: np.where(where, nearby.between(name, *safe), nearby.inputs[name]) for name, where in replaced.items()
        }
        for at, values in enumerate(nearby.results(changed)):
            if at in comparisons and values is not None and values.size == comparisons[at].wanted.size:
                found[at] = ~not_finite(converted(values, comparisons[at].dtype)) | found.get(at, False)
    return found


def _sentence(trial: Trial, comparisons: Mapping[int, Comparison], findings: list[Finding], use: GoldenUse) -> str:
    differs = any(each.code is Code.WRONG_VALUE for each in findings)
    limits = "; ".join(dict.fromkeys(str(each.limits) for each in comparisons.values()))
    errors = errors_text(use.largest_error or 0, use.mean_error or 0)
    sentence = f"{'Differ from' if differs else 'Agree with'} {use.name}: {errors} (limits: {limits})."
    if explained := sum(each.errors.explained for each in comparisons.values()):
        sentence += f" Cancellation explains {counted(explained, 'larger error')}."
    if unchecked := [output.name for output in trial.outputs if output.name not in use.outputs]:
        sentence += f" It leaves out {', '.join(unchecked)}."
    if use.compared < (size := sum(each.wanted.size for each in comparisons.values())):
        sentence += f" Of {size:,} elements, {use.compared:,} are compared as numbers."
    return sentence
