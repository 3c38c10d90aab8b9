"""Running a sweep: judge each case, count the findings, and shrink each kind."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager

from tilecalc.api import evaluate
from tilecalc.errors import InputError, counted
from tilecalc.results.codes import CODES, Code
from tilecalc.results.report import Report
from tilecalc.results.sweep import Fault, SweepOutcome, faults, skip_reason
from tilecalc.spec.dtypes import DType
from tilecalc.subjects.host import Host
from tilecalc.suites.sweep.cases import swept_trials
from tilecalc.suites.sweep.shrink import shrink, simplicity
from tilecalc.suites.sweep.space import Space, Trial

# How many of a code's smallest trials shrinking starts from.
_STARTS = 4
# A dtype that the host has skipped this often, and never answered, leaves its turns to the others.
_SKIPS_TO_DROP = 20

# From a label, a function to call with the work done and the total, if known.
ProgressBar = Callable[[str], AbstractContextManager[Callable[[int, int | None], None]]]
_Reports = dict[Trial, Report]


def run_sweep(space: Space, host: Host | None, count: int, seed: int, strict: bool, bar: ProgressBar) -> SweepOutcome:
    """Without a host, the values are those of the case's recipe. Raises InputError if no case could be checked."""
    if host and len({work.inputs[0].dtype for work in space.workloads.values()}) < len(space.workloads):
        raise InputError("dtype: is needed, as the host is told only the first input's dtype, and that one is fixed.")
    sweep = _Sweep(space, host, ("error", "warning") if strict else ("error",))
    with bar("Sweeping") as advance:
        for trial in swept_trials(space, count, seed, sweep.preview, sweep.dropped_dtypes):
            sweep.add(trial)
            advance(sweep.tried, count)
    if sweep.tried == sweep.skipped.total():
        raise InputError(sweep.why_nothing_was_checked())
    with bar("Shrinking") as advance:
        found = [sweep.shrunk(code, lambda: advance(0, None)) for code in CODES if code in sweep.counts]
    work, checked_names = next(iter(space.workloads.values())), space.dtype_names(sweep.checked_dtypes)
    return SweepOutcome(
        scheme=space.scheme.name,
        source=f"host {host.command}" if host else f"recipe {space.recipe}",
        op=work.op,
        input_count=space.input_count,
        chip=work.chip.name,
        cores=work.cores,
        ub_bytes=work.ub_bytes,
        dtypes=checked_names,
        skipped_dtypes=tuple(name for name in space.dtype_names(sweep.skips_by_dtype) if name not in checked_names),
        patterns=space.patterns,
        seed=seed,
        tried=sweep.tried,
        failed=sweep.failed,
        replayed=sweep.replayed,
        skipped_by_reason=dict(sweep.skipped.most_common()),
        failures=tuple(fault for fault in found if fault.finding.severity in sweep.failing_severities),
        warnings=tuple(fault for fault in found if fault.finding.severity not in sweep.failing_severities),
    )


class _Sweep:
    def __init__(self, space: Space, host: Host | None, failing_severities: tuple[str, ...]) -> None:
        self.space, self.host, self.failing_severities = space, host, failing_severities
        self.checked_dtypes: set[DType] = set()
        self.dropped_dtypes: set[DType] = set()
        self.skips_by_dtype: Counter[DType] = Counter()
        self.tried = self.failed = self.replayed = 0
        self.skipped: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self._smallest: dict[str, _Reports] = {}
        self._previewed: dict[Trial, Report | None] = {}
        self._codes_while_shrinking: dict[Trial, set[str]] = {}
        self._first_refusal: Report | None = None

    def _judge(self, trial: Trial, proof_only: bool = False, is_final: bool = False) -> Report | None:
        case = self.space.case(trial, proof_only)
        if not self.host:
            return evaluate(case)
        # What is shown to the user must happen with a new process and the whole timeout.
        if is_final:
            self.host.restart()
        self.host.is_hurried = not is_final
        return self.host.evaluate(case)

    def preview(self, trial: Trial) -> Report | None:
        """Judge a trial ahead of its turn."""
        self._previewed[trial] = self._judge(trial)
        return self._previewed[trial]

    def add(self, trial: Trial) -> None:
        report = self._previewed.pop(trial) if trial in self._previewed else self._judge(trial)
        self.tried += 1
        if reason := skip_reason(report):
            self.skipped[reason] += 1
            self._first_refusal = self._first_refusal or report
            self.skips_by_dtype[trial.dtype] += 1
            is_unserved = self.checked_dtypes and trial.dtype not in self.checked_dtypes
            if report is None and is_unserved and self.skips_by_dtype[trial.dtype] >= _SKIPS_TO_DROP:
                self.dropped_dtypes.add(trial.dtype)
            return
        assert report
        self.checked_dtypes.add(trial.dtype)
        findings = faults(report)
        self.replayed += report.replay != "skipped"
        self.failed += any(finding.severity in self.failing_severities for finding in findings)
        for finding in findings:
            self.counts[finding.code] += 1
            smallest = self._smallest.setdefault(finding.code, {})
            smallest[trial] = report
            if len(smallest) > _STARTS:
                del smallest[max(smallest, key=simplicity)]

    def shrunk(self, code: str, on_test: Callable[[], None]) -> Fault:
        reports = self._smallest[code]

        def judge_anew(trial: Trial, proof_only: bool, is_final: bool = False) -> bool:
            on_test()
            report = self._judge(trial, proof_only, is_final) if self.space.within_reach(trial) else None
            self._codes_while_shrinking[trial] = codes = {str(finding.code) for finding in faults(report)}
            if report and code in codes:
                reports[trial] = report
            return code in codes

        def fails(trial: Trial) -> bool:
            # Only a disagreement of the judges needs the replay.
            if code == Code.INTERNAL_ERROR:
                return judge_anew(trial, proof_only=False)
            return code in self._codes_while_shrinking.get(trial, {code}) and judge_anew(trial, proof_only=True)

        # Every host-failed costs a restart, and may cost a timeout.
        starts = sorted(reports, key=simplicity)[: 1 if code == Code.HOST_FAILED else _STARTS]
        trial = shrink(self.space, starts, fails)
        repeats = judge_anew(trial, proof_only=False, is_final=True)
        finding = next(finding for finding in reports[trial].findings if finding.code == code)
        return Fault(self.counts[code], reports[trial], finding, repeats)

    def why_nothing_was_checked(self) -> str:
        problem = f"nothing was checked: the sweep skipped its {counted(self.tried, 'case')}."
        if self._first_refusal:
            finding = self._first_refusal.findings[-1]
            return f"{problem} For the first: {finding.message} {finding.help}"
        if self.skipped:
            return f"{problem} The host said skip to each. Give the --dtype, --pattern, --cores and --ub that it takes."
        return "nothing was checked: the struct's fields are too narrow for any case. Give wider types."
