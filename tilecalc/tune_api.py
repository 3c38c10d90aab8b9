"""An operator's source, a launch and numbers to try in, a TuneReport out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice
from math import gcd, prod
from os import PathLike
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError
from tilecalc.limits import MAX_GOLDEN_BYTES
from tilecalc.machine import naming_limits, room_for_threads, usable_cpus
from tilecalc.native.child.work import metered
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.judge.candidates import Accepted, Candidates
from tilecalc.native.judge.report import Judged
from tilecalc.native.launch.adjusted import fields_of
from tilecalc.native.launch.setups import Setup
from tilecalc.native.operator import Operator, target_named_by
from tilecalc.native.run.timing import Detail
from tilecalc.native.run.trial import Trial
from tilecalc.results.run_report import RunReport
from tilecalc.results.tuning import Candidate, TuneReport
from tilecalc.run_api import build_options, prepared, require_comparison
from tilecalc.spec.launch import BuildOptions, Launch, real_number
from tilecalc.spec.settings import Setting, parse_choices
from tilecalc.threads import side_by_side
from tilecalc.timing.notes import core_counts

DEFAULT_BUDGET = 30
_UB_SHARES = (1, 3 / 4, 1 / 2, 3 / 8, 1 / 4, 1 / 8, 1 / 16)
# Our own, for any candidate.
_LEAST_WORK = 0.01
_LARGEST_BATCH = 16
_GOLDEN_SECTION = 0.6180339887

_Choices = Mapping[str, Sequence[Setting]]
_Progress = Callable[[int, int | None], None]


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
    options = build_options(path, include_dirs, defines, opbase)
    return tune_launch(Path(path), Launch(**keys), options, set, budget, jobs)


def tune_launch(
    path: Path,
    launch: Launch,
    options: BuildOptions,
    settings: object,
    budget: float | str,
    jobs: int | None,
    progress: _Progress = lambda _done, _total: None,
) -> TuneReport:
    choices = _parsed("set", parse_choices, settings)
    work = _parsed("budget", real_number(0.01, 1e6).parse, budget)
    _, launch, options, _ = prepared(path, launch, options)
    with Operator(path, options, target_named_by(launch)) as operator, naming_limits():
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
        at_once = min(room_for_threads(jobs or usable_cpus()), max(MAX_GOLDEN_BYTES // (_size_bytes(trial) or 1), 1))
        search = _Search(Candidates(judged.source, trial), trial, choices or _usual_choices(judged, trial))
        search.run(work, at_once, progress)
        return search.report(original)


def _parsed(key: str, parse: Callable[[object], Any], value: object) -> Any:
    try:
        return parse(value)
    except ValueError as error:
        raise InputError(str(error), key=key) from None


def _size_bytes(trial: Trial) -> int:
    return sum(each.size_bytes for each in (*trial.binding.inputs, *trial.outputs))


def _comparable(judged: Judged, original: RunReport) -> Trial:
    trial = judged.outcome.trial
    if not (trial and trial.holds_values):
        raise InputError("The case is too large to keep its outputs, which tune compares. Try a smaller shape.")
    if 0 < sum(each.size for each in trial.outputs if each not in trial.untouched_outputs) == original.not_finite:
        raise InputError(
            "Every result is NaN or infinite, so equal outputs would show nothing. Give inputs with --data."
        )
    return trial


def _usual_choices(judged: Judged, trial: Trial) -> _Choices:
    """The largest come first, so of those with one tiling, the nearest to the real chip is kept."""
    if not judged.source.tiles_any_case:
        raise InputError("A kernel alone has no host to ask for other tilings. Add --set FIELD=LO..HI, or --launcher.")
    fields, chip = fields_of(judged.source, trial.binding, trial.setup), trial.chip
    cores, ub = (f"chip.{name}" if any(each.goes_by(name) for each in fields) else name for name in ("cores", "ub"))
    sizes = (int(chip.ub_bytes * share) // 1024 * 1024 for share in _UB_SHARES[1:])
    return {cores: core_counts(chip.cores)[::-1], ub: [chip.ub_bytes, *dict.fromkeys(filter(None, sizes))]}


def _spread(total: int) -> Iterator[int]:
    """All numbers below `total`, in an order whose every beginning covers them evenly."""
    step = next(each for each in count(max(int(total * _GOLDEN_SECTION), 1)) if gcd(each, total) == 1)
    return (turn * step % total for turn in range(total))


def _identity(setup: Setup) -> object:
    answer, library = setup.answer, setup.variant and setup.variant.library
    return answer.block_dim, answer.tiling_key, answer.tiling, answer.workspace_bytes, library, *setup.by_value.values()


class _Search:
    """It decides by counted work, so its result depends neither on the machine nor on the number of threads."""

    def __init__(self, candidates: Candidates, original: Trial, choices: _Choices) -> None:
        self._candidates, self._original, self._choices = candidates, original, choices
        self._total = prod(map(len, choices.values()))
        # By their numbers among all combinations.
        self._setups: dict[int, Setup | str] = {}
        self._verdicts: dict[object, Accepted | str] = {}

    def _settings(self, number: int) -> dict[str, Setting]:
        picked = {}
        for name, values in reversed([*self._choices.items()]):
            number, at = divmod(number, len(values))
            picked[name] = values[at]
        return {name: picked[name] for name in self._choices}

    def run(self, budget: float, at_once: int, progress: _Progress) -> None:
        # A value that its field cannot hold is the user's slip, and is told before any work.
        for pick in (min, max):
            self._candidates.set_up({name: pick(values) for name, values in self._choices.items()})
        waiting, spent = _spread(self._total), 0.0
        each = max(2 * self._original.first.recording.answer.work, _LEAST_WORK)
        while spent < budget and (batch := [*islice(waiting, min(int((budget - spent) / each) + 1, _LARGEST_BATCH))]):
            self._setups |= (setups := {number: self._candidates.set_up(self._settings(number)) for number in batch})
            new = {_identity(setup): setup for setup in setups.values() if isinstance(setup, Setup)}
            tasks = {key: partial(self._judge, setup) for key, setup in new.items() if key not in self._verdicts}
            for key, (verdict, work) in zip(tasks, side_by_side([*tasks.values()], at_once), strict=True):
                self._verdicts[key] = verdict
                spent += work
            spent += _LEAST_WORK * len(batch)
            each = spent / len(self._setups)
            progress(len(self._setups), min(self._total, max(int(budget / each), len(self._setups))))

    def _judge(self, setup: Setup) -> tuple[Accepted | str, float]:
        with metered() as meter:
            return self._candidates.judge(setup), meter.seconds

    def report(self, original: RunReport) -> TuneReport:
        accepted: dict[object, Candidate] = {}
        rejected: Counter[str] = Counter()
        examples: dict[str, Mapping[str, Setting]] = {}
        for number, setup in sorted(self._setups.items()):
            verdict = setup if isinstance(setup, str) else self._verdicts[_identity(setup)]
            if isinstance(verdict, str):
                rejected[verdict] += 1
                examples.setdefault(verdict, self._settings(number))
            elif isinstance(setup, Setup) and (key := _identity(setup)) not in accepted:
                is_original = key == _identity(self._original.setup)
                accepted[key] = Candidate(self._settings(number), setup.answer.block_dim, *verdict, is_original)
        return TuneReport(
            original,
            tuple(sorted(accepted.values(), key=lambda each: each.microseconds)),
            dict(rejected.most_common()),
            examples,
            repeated=len(self._setups) - len(accepted) - rejected.total(),
            untried=self._total - len(self._setups),
        )
