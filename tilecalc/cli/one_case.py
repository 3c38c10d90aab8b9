"""The commands that take one case: plan, verify, trace and compare."""

import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.options import (
    FORMULA_FLAGS,
    OWN_VALUE_KEYS,
    case_options,
    flag_keys,
    format_option,
    has_formula,
    keys_named_as_flags,
    output_option,
    refuse_recipe_flags,
    strict_option,
    table_options,
)
from tilecalc.cli.reports import exit_with_verdict, view_for
from tilecalc.cli.streams import emit, emit_to_stderr, is_stdout, progress_bar
from tilecalc.errors import InputError
from tilecalc.output.formats import FORMULA_FORMATS, PLAN_FORMATS, STRUCT_FORMATS, json_text
from tilecalc.spec.flags import flag_name

if TYPE_CHECKING:
    from tilecalc.formula.planning.report import FormulaReport
    from tilecalc.model.kernel.trace import TracedCopy
    from tilecalc.results.report import Report

_report_format = format_option(*PLAN_FORMATS)
_force_option = click.option("--force", is_flag=True, help="Write c, c-macro, bin or ut even for a plan with errors.")
_full_option = click.option("--full", is_flag=True, help="Show the whole text, even if it is longer than one screen.")


def _evaluate(keys: dict[str, Any], objective: str = "cost") -> "Report":
    from tilecalc.api import evaluate
    from tilecalc.cli.flag_files import case_from_flags

    refuse_recipe_flags(keys, next((flag_name(key) for key in ("tiling", "tiling_ut") if keys.get(key)), None))
    with keys_named_as_flags(), progress_bar("Replaying") as progress:
        return evaluate(case_from_flags(keys), progress, objective=objective)


def _plan_formula(flags: dict[str, Any]) -> "FormulaReport":
    from tilecalc.formula.planning.report import plan_formula
    from tilecalc.spec.formula_case import FormulaCase

    with keys_named_as_flags(), progress_bar("Replaying") as progress:
        return plan_formula(FormulaCase(**flag_keys(flags)), progress)


def _complain(report: "Report | FormulaReport", last_word: str = "") -> None:
    from rich.text import Text

    from tilecalc.output.terminal import finding_lines

    lines = finding_lines(each for each in report.findings if each.severity != "note" or each.code == "assumed-field")
    if lines:
        emit_to_stderr(Text("\n").join([*lines, *([Text(last_word)] if last_word else [])]))


def _write_report(
    report: "Report | FormulaReport", output_format: str, output: Path | None, force: bool, strict: bool, full: bool
) -> None:
    from tilecalc.model.planning.one_scheme import guide_baseline
    from tilecalc.results.report import Report

    is_struct = output_format in STRUCT_FORMATS
    if not is_struct or _may_write_struct(report, output_format, output, force):
        view = view_for(output, strict, full)._replace(guide_baseline=guide_baseline)
        if isinstance(report, Report):
            emit(PLAN_FORMATS[output_format](report, view), output)
        else:
            emit(FORMULA_FORMATS[output_format](report, view), output)
    exit_with_verdict(report, strict, None if is_struct else output)


def _may_write_struct(report: "Report | FormulaReport", output_format: str, output: Path | None, force: bool) -> bool:
    """A struct has no room for findings, so they go to stderr."""
    if report.tiling is None:
        _complain(report, "Nothing was written: there are no values.")
        return False
    if not report.ok and not force:
        _complain(report, "Nothing was written. --force writes the values in spite of their errors.")
        return False
    if output_format == "bin" and is_stdout(output) and sys.stdout.isatty():
        raise InputError(
            "--format bin is binary data, which a terminal cannot show. Give -o FILE, or redirect the output."
        )
    _complain(report)
    return True


def _write_trace(
    report: "Report | FormulaReport", core: int | None, start: Callable[[], Callable[["TracedCopy"], object]]
) -> None:
    from tilecalc.model.kernel.trace import trace
    from tilecalc.results.report import Report

    if not isinstance(report, Report):
        from tilecalc.formula.planning import copies

        copies.trace(report.plan, core, start())
    elif report.schedule:
        deque(map(start(), trace(report.schedule, core)), maxlen=0)


@click.command()
@case_options(*OWN_VALUE_KEYS)
@table_options(FORMULA_FLAGS)
@click.option(
    "--objective",
    type=click.Choice(["cost", "time"]),
    default="cost",
    help="time chooses the cores, tile and buffers by the estimate. The default is cost.",
)
@_report_format
@output_option
@_force_option
@strict_option
@_full_option
def plan(
    objective: str, output_format: str, output: Path | None, force: bool, strict: bool, full: bool, **flags: Any
) -> None:
    """Choose a tiling and prove that it is correct.

    \b
    tilecalc plan --shape 32x8 --bcast 32x1 --cores 8
    tilecalc plan --shape 4096x1024 --dtype bf16 --format c -o tiling.h
    tilecalc plan --formula 'y = x / sum(x, axis=-1)' --input x=4096x1000
    """
    report = _plan_formula(flags) if has_formula(flags) else _evaluate(flags, objective)
    _write_report(report, output_format, output, force, strict, full)


@click.command()
@case_options()
@_report_format
@output_option
@_force_option
@strict_option
@_full_option
def verify(output_format: str, output: Path | None, force: bool, strict: bool, full: bool, **flags: Any) -> None:
    """Check your own tiling values.

    \b
    tilecalc verify --shape 4096 --scheme block-factor \\
        --tiling 4096,512,512 --block-dim 8
    tilecalc verify --tiling report.json
    """
    if flags["tiling"] is None and flags["tiling_ut"] is None:
        raise InputError("--tiling: is missing. Give your struct's values, or use plan to have them chosen.")
    _write_report(_evaluate(flags), output_format, output, force, strict, full)


@click.command()
@case_options()
@table_options(FORMULA_FLAGS)
@click.option("--core", type=click.IntRange(min=0), metavar="N", help="List only this core's copies.")
@format_option("text", "jsonl")
def trace(core: int | None, output_format: str, **flags: Any) -> None:
    """List every copy, by core, step and operand.

    Offsets and lengths are in elements. A burst is one contiguous piece of a copy, and burst k starts at offset + k *
    stride. The length is the one that the kernel asks for, before DataCopy rounds it down.
    """
    from tilecalc.output.plan.trace import trace_writer

    keys = {"replay": "off", **flag_keys(flags)}
    report = _plan_formula(keys) if has_formula(keys) else _evaluate(keys)
    if core is not None and report.block_dim and core >= report.block_dim > 0:
        raise InputError(f"--core: {core} is not launched. The cores are 0 to {report.block_dim - 1}.")
    _write_trace(report, core, partial(trace_writer, sys.stdout.write, output_format == "jsonl"))
    sys.stdout.flush()
    _complain(report)
    sys.exit(int(not report.ok))


@click.command()
@case_options("scheme", "recipe", "struct", *OWN_VALUE_KEYS)
@format_option("text", "json")
@output_option
def compare(output_format: str, output: Path | None, **flags: Any) -> None:
    """Compare all schemes and recipes for one case.

    The exit status is 0 if at least one of them is correct.
    """
    from tilecalc import api
    from tilecalc.cli.flag_files import case_from_flags
    from tilecalc.output.plan.comparison import render_comparison
    from tilecalc.results.findings import FORMAT_VERSION

    with keys_named_as_flags():
        reports = api.compare(case_from_flags(flags))
    ok = any(report.ok for report in reports)
    if output_format == "json":
        plans = [report.to_dict() for report in reports]
        emit(json_text({"format_version": FORMAT_VERSION, "ok": ok, "plans": plans}), output)
    else:
        emit(render_comparison(reports), output)
    sys.exit(int(not ok))
