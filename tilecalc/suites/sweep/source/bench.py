"""Runs a sweep's cases on several CPUs, and accounts for them in an order that does not depend on how many."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from threading import Semaphore
from typing import NamedTuple, TypeVar

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit, room_for_threads
from tilecalc.native.child.work import Meter, metered
from tilecalc.native.failures import HostRefusal, OperatorFault
from tilecalc.native.judge.goldens.results import GoldenError
from tilecalc.native.judge.report import Judged
from tilecalc.native.operator import Operator
from tilecalc.native.run.recording import Recording
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.codes import Code
from tilecalc.results.golden_use import GoldenUse
from tilecalc.results.run_report import Ending, RunReport, ValueCheck
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.blame import with_better_indices
from tilecalc.suites.sweep.source.cases import Launches, SweptCase
from tilecalc.suites.sweep.source.costs import Costs
from tilecalc.threads import side_by_side

# The most that a case's tensors may take in all, to be run with values.
USUAL_HELD_BYTES = 2**21

_Result = TypeVar("_Result")


class Attempt(NamedTuple):
    case: SweptCase
    # The most work for its first run, unless the user gave --timeout.
    seconds: float
    held_bytes: int = USUAL_HELD_BYTES
    # Even if it passes.
    needs_report: bool = False


class Tried(NamedTuple):
    """What a sweep keeps of a case."""

    # None if it passed with no warning.
    report: RunReport | None
    # None if the kernel did not start.
    reached_key: int | None
    tiling_key: int | None
    declared_keys: tuple[int, ...]
    values: ValueCheck
    held_values: bool
    # Of the largest tensor.
    elements: int
    has_written: bool
    # The basic blocks that ran, as bits: of the host, and of the kernel in this library.
    host_reached: int = 0
    library: Path | None = None
    reached: int = 0
    block_dim: int = 0
    # Those that moved data.
    cores: int = 0
    moved_bytes: int = 0
    # The most of one core, through an input and through an output.
    steps: tuple[int, int] = (0, 0)
    golden: GoldenUse | None = None
    checks_offsets: bool = False
    read_inputs: frozenset[str] = frozenset()
    # In a run without values: the code and line of each finding that came after a scalar read had to make one up.
    after_made_up: frozenset[tuple[Code, int | None]] = frozenset()

    @property
    def ending(self) -> Ending:
        return self.report.ending if self.report else Ending.JUDGED

    @property
    def ok(self) -> bool:
        return not self.report or self.report.ok

    @property
    def is_judged(self) -> bool:
        return not self.report or self.report.status == "judged"


# An InputError stands for a case that could not be run at all.
Result = Tried | InputError


def _kept(judged: Judged, attempt: Attempt) -> Tried:
    outcome = judged.outcome
    setup, trial = outcome.setup, outcome.trial
    recording = trial.first.recording if trial else None
    cores = recording.cores if recording else ()
    tiling_key = setup.answer.tiling_key if setup else None
    tensors = (*judged.source.binding.inputs, *(setup.outputs if setup else ()))
    return Tried(
        report=None if judged.is_clean and not attempt.needs_report else judged.report(),
        reached_key=tiling_key if cores else None,
        tiling_key=tiling_key,
        declared_keys=trial.variant.tiling_keys if trial else (),
        values=outcome.values,
        golden=outcome.golden,
        held_values=bool(trial and trial.holds_values),
        elements=max((each.size for each in tensors), default=attempt.case.size),
        has_written=any(core.bytes_out for core in cores),
        read_inputs=frozenset(each.name for each, loads in (trial.input_loads if trial else ()) if loads.reach_bytes),
        host_reached=setup.answer.reached if setup else 0,
        library=recording.library if recording else None,
        reached=recording.answer.reached if recording else 0,
        block_dim=setup.answer.block_dim if setup else 0,
        cores=sum(core.bytes_in + core.bytes_out > 0 for core in cores),
        moved_bytes=sum(core.bytes_in + core.bytes_out for core in cores),
        steps=(recording.answer.load_steps, recording.answer.store_steps) if recording else (0, 0),
        checks_offsets=outcome.checks_offsets,
        after_made_up=_after_made_up(recording) if recording and recording.answer.made_up_reads else frozenset(),
    )


def _after_made_up(recording: Recording) -> frozenset[tuple[Code, int | None]]:
    certain = recording.certain_findings
    return frozenset((each.code, each.line) for each in recording.findings if each not in certain)


def _rival_of(judged: Judged, judge: Callable[[Launch], Judged], rival: Launch) -> Judged:
    """A golden that fails on the indices that we try must not take the verdict from the case itself."""
    try:
        return judge(rival)
    except GoldenError:
        return judged


class Bench:
    def __init__(self, operator: Operator, launches: Launches, cpus: int) -> None:
        self.operator, self.launches, self.keys = operator, launches, launches.keys
        self.costs = Costs()
        # One more keeps the CPUs busy while a thread waits for Python's lock.
        self._at_once = room_for_threads(cpus + (cpus > 1))
        self._turns = Semaphore(self._at_once)
        self._answers: dict[SweptCase, HostAnswer | HostRefusal | None] = {}

    def in_branches(self, tasks: Sequence[Callable[["Bench"], _Result]]) -> list[_Result]:
        """Each task gets a bench of its own, and so learns nothing from how far the others have got."""
        branches = [copy(self) for _ in tasks]
        for branch in branches:
            branch.costs, branch._answers = self.costs.branch(), {**self._answers}
        results = side_by_side(
            [partial(task, bench) for task, bench in zip(tasks, branches, strict=True)], self._at_once
        )
        for branch in branches:
            self.costs.join(branch.costs)
            self._answers |= branch._answers
        return results

    def run(self, attempts: Sequence[Attempt]) -> list[Result]:
        outcomes = side_by_side([partial(self._judge, each) for each in attempts], self._at_once)
        for attempt, (result, meter) in zip(attempts, outcomes, strict=True):
            self.costs.charge(meter)
            if isinstance(result, InputError):
                continue
            if result.ending is Ending.SLOW:
                self.costs.note_slow(attempt.case)
            # A run that ended early says nothing of a whole one.
            elif result.ending is Ending.JUDGED and (result.has_written or result.ok):
                self.costs.note_whole(attempt.case, result.values != "none", meter.seconds)
        return [result for result, _ in outcomes]

    def _judge(self, attempt: Attempt) -> tuple[Result, Meter]:
        with self._turns, metered() as meter:
            try:
                launch = self.launches.of(attempt.case)
                most_work = self._most_work(launch, attempt.seconds)
                judge = partial(
                    self.operator.judge,
                    held_bytes=attempt.held_bytes,
                    most_work=most_work,
                    explains_slowness=self.costs.may_seek_endless_loop(attempt.case),
                )
                # A host's forms may have been saved from guesses. A launcher's are all the user's own.
                given = {*self.keys.data, *(dict(attempt.case.form.data) if launch.launcher else ())}
                judged = judge(launch)
                return _kept(with_better_indices(judged, given, partial(_rival_of, judged, judge)), attempt), meter
            except InputError as error:
                return error.with_traceback(None), meter

    def ask_host(self, case: SweptCase) -> HostAnswer | HostRefusal | None:
        """None if the host fails, or it cannot be asked about this case."""
        if case not in self._answers:
            with self._turns, metered() as meter:
                try:
                    self._answers[case] = self.operator.ask_host(self.launches.of(case))
                except HostRefusal as refusal:
                    self._answers[case] = refusal.with_traceback(None)
                except MachineLimit:
                    raise
                except (OperatorFault, InputError):
                    self._answers[case] = None
            self.costs.charge(meter)
        return self._answers[case]

    def answers(self) -> list[tuple[SweptCase, HostAnswer]]:
        """Of the cases that the host was asked about, and accepted."""
        return [(case, answer) for case, answer in self._answers.items() if isinstance(answer, HostAnswer)]

    def probe(self, case: SweptCase, seconds: float) -> tuple[RunReport | InputError, int]:
        """One run, for its accesses alone. With the kernel's basic blocks that ran, as bits."""
        result: RunReport | InputError
        with self._turns, metered() as meter:
            try:
                launch = self.launches.of(case)
                most_work = self._most_work(launch, seconds)
                judged = self.operator.judge(launch, USUAL_HELD_BYTES, most_work, accesses_only=True)
                trial = judged.outcome.trial
                result, reached = judged.report(), trial.first.recording.answer.reached if trial else 0
            except InputError as error:
                result, reached = error.with_traceback(None), 0
        self.costs.charge(meter)
        return result, reached

    def _most_work(self, launch: Launch, seconds: float) -> float:
        return launch.timeout if "timeout" in self.keys.launch else seconds

    def is_refused(self, case: SweptCase) -> bool:
        return isinstance(self.ask_host(case), HostRefusal)
