"""The command `sweep`, where it is given operators' folders."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from tilecalc.cli.command_line import typed_command
from tilecalc.cli.options import named_as_flag
from tilecalc.cli.streams import emit, is_stdout, progress_bar, spinner
from tilecalc.errors import InputError, counted, printable
from tilecalc.native.source.folder import find_operator
from tilecalc.output.ci.lcov import lcov_text
from tilecalc.output.formats import OPERATOR_SWEEP_FORMATS, json_text
from tilecalc.output.sweep.operators_config import failures_config
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps
from tilecalc.suites.sweep.source.keys import parsed_keys
from tilecalc.suites.sweep.source.many import sweep_operators
from tilecalc.suites.sweep.source.run import sweep_on_each_chip
from tilecalc.suites.sweep.source.saved import save_settings
from tilecalc.suites.sweep.source.selection import select


class SweepFiles(NamedTuple):
    """What the command is to write."""

    output: Path | None
    output_format: str
    save: Path | None
    lcov: Path | None
    saves_settings: bool


def sweep_folders(paths: Sequence[Path], flags: dict[str, Any], jobs: int | None, files: SweepFiles) -> None:
    output, output_format, save, lcov, saves_settings = files
    try:
        parsed_keys(flags)
    except InputError as error:
        raise InputError(*(named_as_flag(problem, flags) for problem in error.records)) from None
    with spinner("Looking for operators."):
        operators, unreadable, not_swept, is_one = select(paths)
    if save and len(operators) > 1:
        raise InputError(f"--save: a config holds the cases of one operator, and there are {len(operators):,}.")
    sweeps = [_with_flag_names(each, flags) for each in _swept(operators, is_one, flags, jobs)] if operators else []
    swept = OperatorSweeps([*sweeps, *unreadable], is_one, typed_command(), not_swept)
    has_nothing = is_one and not any(each.judged for each in swept.sweeps)
    try:
        if not (has_nothing and output_format == "text"):
            emit(OPERATOR_SWEEP_FORMATS[output_format](swept), output)
        sys.stdout.flush()
    finally:
        # Also where the report went to a pipe that was closed.
        if save and sweeps and not has_nothing:
            _save(sweeps, save)
        if lcov and not has_nothing:
            emit(lcov_text(sweeps), lcov)
        for of_operator in OperatorSweeps(sweeps, is_one).by_operator if saves_settings else ():
            _save_settings(next((each for each in of_operator if each.judged), of_operator[0]))
    if has_nothing and output_format != "summary":
        raise InputError(*dict.fromkeys(problem for each in swept.sweeps for problem in each.problems))
    if swept.exit_status and not is_stdout(output):
        verdicts = ", ".join(dict.fromkeys(each.verdict for each in swept.sweeps if each.verdict != "ok"))
        click.echo(
            f"Not ok: {verdicts or 'no operator with a host or a launcher'}. See {printable(str(output))}.", err=True
        )
    sys.exit(swept.exit_status)


def _swept(operators: list[Path], is_one: bool, flags: dict[str, Any], jobs: int | None) -> list[OperatorSweep]:
    with progress_bar(
        "Sweeping" if is_one else f"Sweeping {counted(len(operators), 'operator')}", at_once=True
    ) as advance:
        if is_one:
            return sweep_on_each_chip(operators[0], flags, advance, jobs)
        advance(0, len(operators))
        by_path = {}
        for sweeps in sweep_operators(operators, flags, jobs):
            by_path[sweeps[0].path] = sweeps
            advance(len(by_path), len(operators))
    return [sweep for path in operators for sweep in by_path[path]]


def _with_flag_names(sweep: OperatorSweep, flags: dict[str, Any]) -> OperatorSweep:
    return replace(sweep, problems=tuple(named_as_flag(problem, {*flags, "launcher"}) for problem in sweep.problems))


def _save_settings(sweep: OperatorSweep) -> None:
    news = f"No shapes were found for {sweep.path}, so its settings were not written."
    if sweep.scope and sweep.scope.settings["forms"]:
        try:
            news = f"Saved the shapes to {save_settings(find_operator(sweep.path).path, sweep.scope.settings)}."
        except InputError as error:
            # The verdict stands, and the other operators of a folder are still saved.
            news = str(error)
    click.echo(printable(news), err=True)


def _save(sweeps: list[OperatorSweep], path: Path) -> None:
    failures = [fault for sweep in sweeps for fault in sweep.failures]
    if not any(fault.count for fault in failures):
        click.echo(printable(f"Nothing failed, so {path} was not written."), err=True)
        return
    import tomli_w

    config, report = failures_config(sweeps, path.parent), failures[0].report
    heading = "# The smallest failures from `tilecalc sweep`. `tilecalc check` runs them with --operator.\n\n"
    emit(json_text(config) if path.suffix.lower() == ".json" else heading + tomli_w.dumps(config), path)
    words = ["tilecalc", "check", str(path), "--operator", str(sweeps[0].path), *report.options.flags()]
    words += ["--launcher", str(report.launch.launcher)] if report.launch.launcher else []
    words += ["--golden", str(report.launch.golden)] if report.launch.golden else []
    words += ["--strict"] if any(not fault.report.failed for fault in failures) else []
    news = f"Saved {counted(len(config['cases']), 'case')} to {path}. To run them: {shlex.join(words)}"
    click.echo(printable(news), err=True)
