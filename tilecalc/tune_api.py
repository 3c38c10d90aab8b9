"""An operator's source, a launch and numbers to try in, a TuneReport out."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError
from tilecalc.limits import MAX_GOLDEN_BYTES
from tilecalc.machine import naming_limits, room_for_threads, usable_cpus
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.judge.candidates import Candidates
from tilecalc.native.judge.report import Judged
from tilecalc.native.judge.tuning import Choices, Search
from tilecalc.native.launch.adjusted import fields_of
from tilecalc.native.operator import Operator, chip_named_by
from tilecalc.native.run.timing import Detail
from tilecalc.native.run.trial import Trial
from tilecalc.progress import Progress, no_progress
from tilecalc.results.run_report import RunReport
from tilecalc.results.tuning import TuneReport
from tilecalc.run_api import build_options_of, prepared, require_comparison
from tilecalc.spec.launch import BuildOptions, Launch, real_number
from tilecalc.spec.set_values import parse_choices
from tilecalc.timing.notes import core_counts

DEFAULT_BUDGET = 30
_UB_SHARES = (1, 3 / 4, 1 / 2, 3 / 8, 1 / 4, 1 / 8, 1 / 16)


def tune(
    path: str | PathLike[str],
    /,
    *,
    set: object = (),
    budget: float | str = DEFAULT_BUDGET,
    jobs: int | None = None,
    include_dirs: Iterable[str | PathLike[str]] = (),
    defines: Iterable[str] = (),
    opbase: str | PathLike[str] | None = None,
    **keys: Any,
) -> TuneReport:
    """Try other numbers in the host's tiling data, and rank those that keep the outputs by their estimates.

    The keys are the flags of `tilecalc tune`. `set` maps a field to its values, such as `range(1024, 8193, 1024)`.
    Raises InputError where that command has no verdict.
    """
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise InputError("takes a whole number of at least 1.", key="jobs")
    options = build_options_of(path, include_dirs, defines, opbase)
    return tune_launch(Path(path), Launch(**keys), options, set, budget, jobs)


def tune_launch(
    path: Path,
    launch: Launch,
    options: BuildOptions,
    settings: object,
    budget: float | str,
    jobs: int | None,
    progress: Progress = no_progress,
) -> TuneReport:
    choices = _parsed("set", parse_choices, settings)
    work = _parsed("budget", real_number(0.01, 1e6).parse, budget)
    _, launch, options, _ = prepared(path, launch, options)
    with Operator(path, options, chip_named_by(launch)) as operator, naming_limits():
        require_comparison(operator, launch)
        judged = operator.examine(launch, Detail.TOTAL, held_bytes=MAX_GOLDEN_BYTES)
        original = requiring_golden(judged.report(with_fields=True))
        if original.status == "skipped":
            raise InputError(*original.reason.splitlines())
        if not original.ok:
            return TuneReport(original)
        if original.estimate is None:
            raise InputError(
                "tune ranks candidates by their estimates, and tilecalc has none for a kernel with SIMT threads. "
                "`tilecalc run --set FIELD=VALUE` still checks a candidate, which you can then measure on a device."
            )
        trial = _comparable(judged, original)
        held_at_once = max(MAX_GOLDEN_BYTES // (trial.binding.bytes_with(trial.outputs) or 1), 1)
        at_once = min(room_for_threads(jobs or usable_cpus()), held_at_once)
        search = Search(Candidates(judged.source, trial), trial, choices or _usual_choices(judged, trial))
        search.run(work, at_once, progress)
        return search.report(original)


def _parsed(key: str, parse: Callable[[object], Any], value: object) -> Any:
    try:
        return parse(value)
    except ValueError as error:
        raise InputError(str(error), key=key) from None


def _comparable(judged: Judged, original: RunReport) -> Trial:
    trial = judged.outcome.trial
    if not (trial and trial.holds_values):
        raise InputError("The case is too large to keep its outputs, which tune compares. Try a smaller shape.")
    if 0 < sum(each.size for each in trial.outputs if each not in trial.untouched_outputs) == original.not_finite:
        raise InputError(
            "Every result is NaN or infinite, so equal outputs would show nothing. Give inputs with --data."
        )
    return trial


def _usual_choices(judged: Judged, trial: Trial) -> Choices:
    """The largest come first, so of those with one tiling, the nearest to the real chip is kept."""
    if not judged.source.tiles_any_case:
        raise InputError("A kernel alone has no host to ask for other tilings. Add --set FIELD=LO..HI, or --launcher.")
    fields, chip = fields_of(judged.source, trial.binding, trial.setup), trial.chip
    cores, ub = (f"chip.{name}" if any(each.goes_by(name) for each in fields) else name for name in ("cores", "ub"))
    sizes = (int(chip.ub_bytes * share) // 1024 * 1024 for share in _UB_SHARES[1:])
    return {cores: core_counts(chip.cores)[::-1], ub: [chip.ub_bytes, *dict.fromkeys(filter(None, sizes))]}
