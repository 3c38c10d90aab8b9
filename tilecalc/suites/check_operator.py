"""A run of `check` whose cases go to an operator's own source."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, Problem
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.launch.binding import bind
from tilecalc.native.launch.direct import definition_of
from tilecalc.native.launch.skeleton import needs_launcher
from tilecalc.native.operator import Operator, chip_named_by
from tilecalc.native.source.definition import Definition
from tilecalc.native.source.folder import find_operator
from tilecalc.results.check import Checked, CheckOutcome, Place, Skipped, SkipSeverity, Tally
from tilecalc.results.findings import Finding, in_report_order
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.spec.launch import BuildOptions, Launch
from tilecalc.spec.tensors import Tensor
from tilecalc.subjects.base import CaseTaker
from tilecalc.suites.check import Check, without_ignored
from tilecalc.suites.config.dialect import TABLE_KEYS, LaunchDialect
from tilecalc.suites.csv.launches import CsvLaunches
from tilecalc.suites.discovery import OperatorSource
from tilecalc.suites.expectations import unmet
from tilecalc.suites.jobs import CaseFile, CheckOptions, Job
from tilecalc.suites.shipped.launches import LaunchMaker, WrittenLaunches
from tilecalc.suites.sweep.source.keys import SweepKeys, keys_for

_UNSETTLING_IN_CONFIGS = (Ending.NEEDS_FLAGS, Ending.SLOW, Ending.TOO_LARGE)


class _OpDef(CaseTaker[Launch]):
    def __init__(self, operator_for: Callable[[Launch], Operator]) -> None:
        self._operator_for = operator_for

    def admit(self, case: Launch) -> None:
        if case.launcher:
            self._operator_for(case).bind(case)
            return
        definition = self._operator_for(case).definition
        assert definition is not None
        bind(definition, case)


def _entry_as_definition(operator: Operator, stored: SweepKeys, inouts: Sequence[Tensor]) -> Definition:
    """For rows that give tensors by their places. Unless in-outs or results are named, the last is the output."""
    pointers = operator.direct_kernel.tensor_pointers()
    updated = {each.name for each in inouts} | {each.name for each in stored.inputs if each.is_inout}
    results = {each.name for each in stored.results} or (set() if updated else set(pointers[-1:]))
    inputs = [name for name in pointers if name not in results]
    return definition_of(
        operator.folder.name, Launch(), inputs, [name for name in pointers if name in results | updated], ()
    )


class OperatorCheck(Check):
    """`flags` are launch keys that override the files. tilecalc.toml gives the build's keys, the launcher and more."""

    def __init__(
        self,
        paths: Sequence[Path],
        operator: Path,
        options: BuildOptions,
        flags: Mapping[str, Any],
        strict: bool,
        encoding: str,
    ) -> None:
        given = Launch(**{"shape": 1, **{key: value for key, value in flags.items() if key != "inouts"}})
        inouts = Launch(inouts=flags.get("inouts", ())).inputs
        found = find_operator(operator)
        folder = Path(os.path.relpath(found.path.parent if found.layout == "kernel" else found.path))
        stored = keys_for(found.path, {key: value for key, value in asdict(options).items() if value}, found.entry)
        launcher = given.launcher or stored.launch.get("launcher")
        self._accepted = stored.accept
        self._path, self._options, self._usual_chip = operator, stored.build_options, found.chip
        self._operators: dict[str, Operator] = {}
        self._open_operators = ExitStack()
        # By file, the endings with which a case keeps the others from an OK; and such cases.
        self._unsettling: dict[str, tuple[Ending, ...]] = {}
        self._unsettled: list[Problem] = []
        usual = self._operator_for(given)
        inout_names = found.settings.inout_names
        definition = _entry_as_definition(usual, stored, inouts) if launcher else usual.definition
        if definition is None:
            problem = f"{operator} is a kernel with no host, so nothing can tile the cases. Add --launcher FILE."
            raise needs_launcher(usual.direct_kernel, problem)
        dialect = LaunchDialect(definition.name, {key: getattr(given, key) for key in TABLE_KEYS}, inouts, inout_names)
        parsed = {key: getattr(given, key) for key in flags if key not in (*TABLE_KEYS, "inouts")}
        if launcher:
            usual.launcher(launcher)
            parsed["launcher"] = launcher
        settings = CheckOptions(_OpDef(self._operator_for), parsed, strict, encoding=encoding, dialect=dialect)
        self._launch_maker = LaunchMaker(folder, definition, settings, usual.with_chip(given).chip())
        super().__init__(paths, settings)

    def _operator_for(self, case: Launch) -> Operator:
        """Each case may name its own chip."""
        chip = chip_named_by(case) or self._usual_chip
        if chip.name not in self._operators:
            self._operators[chip.name] = self._open_operators.enter_context(Operator(self._path, self._options, chip))
        return self._operators[chip.name]

    def _csv_file(self, path: Path, is_named: bool, first_places: dict[str, Place], room: int) -> CaseFile:
        # Such files are for a device, and have cases that are far too large for a CPU.
        self._unsettling[str(path)] = (Ending.NEEDS_FLAGS,)
        return CsvLaunches(path, is_named, self._launch_maker, first_places, room)

    def _operators_file(
        self, path: Path, source: OperatorSource, is_named: bool, first_places: dict[str, Place], room: int
    ) -> CaseFile:
        # A test or an example is only a hint of what the kernel gets.
        self._unsettling[str(path)] = ()
        return WrittenLaunches(path, source, is_named, self._launch_maker, first_places, room)

    def _outcomes(self, jobs: Iterator[Job | Skipped]) -> Iterator[CheckOutcome]:
        tally, golden = Tally(), GoldenTally()
        with self._open_operators:
            for outcome in map(self._outcome, jobs):
                tally.count(outcome)
                if isinstance(outcome, Checked) and isinstance(outcome.report, RunReport):
                    golden.add(outcome.report.golden)
                yield outcome
        if tally.ok and self._unsettled:
            raise InputError(*self._unsettled)
        if tally.ok and golden.obstacle:
            raise InputError(golden.obstacle)

    def _is_accepted(self, finding: Finding) -> bool:
        return any(known.covers(finding) for known in self._accepted)

    def _judge(self, job: Job) -> CheckOutcome:
        strict = self._settings.strict
        try:
            # A case that is too slow is skipped, so the clock must not decide that.
            plain = self._operator_for(job.case).run(job.case, most_work=job.case.timeout)
            # An error is a verdict even if the run stopped early, but not one that is accepted.
            rest = replace(plain, findings=tuple(filterfalse(self._is_accepted, plain.findings)))
            # Other cases compare values, where this one has none.
            if not rest.outputs or any(0 not in output.shape for output in rest.outputs):
                rest = requiring_golden(rest, is_alone=False)
            if rest.ending is Ending.NOT_MODELLED and not rest.failed:
                # As a skip, it would let the other cases say OK.
                raise InputError(*rest.reason.splitlines())
        except InputError as error:
            raise InputError(*(problem.at(job.place, job.name) for problem in error.records)) from None
        if rest.status == "skipped":
            needs_flags = rest.ending is Ending.NEEDS_FLAGS
            if rest.ending in self._unsettling.get(job.place.file, _UNSETTLING_IN_CONFIGS):
                self._unsettled.append(Problem(" ".join(rest.reason.splitlines())).at(job.place, job.name))
            severity: SkipSeverity = "warning" if needs_flags else None
            return Skipped(job.place, job.name, str(rest.skip_reason), rest.reason, severity, strict)
        findings = [*without_ignored(plain.findings, job), *(unmet(job.expect, plain) if job.expect else ())]
        unaccepted = {each.code for each in findings if not self._is_accepted(each)}
        expected = frozenset(each.code for each in findings) - unaccepted | (
            job.expect.findings if job.expect else set()
        )
        return Checked(job.place, job.name, replace(plain, findings=in_report_order(findings)), expected, strict)
