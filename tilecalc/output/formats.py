"""The formats of each kind of result. A command offers those in its table, and the first is its default.

Renderers are imported when they are used, so that --help stays instant and no format pays for another's library.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from rich.text import Text

    from tilecalc.formula.planning.report import FormulaReport
    from tilecalc.output.ci.records import CiReport
    from tilecalc.results.check import CheckOutcome, Tally
    from tilecalc.results.operator_sweep import OperatorSweeps
    from tilecalc.results.report import Report
    from tilecalc.results.run_report import RunReport
    from tilecalc.results.sweep import SchemeScope, SweepOutcome
    from tilecalc.results.tuning import TuneReport

    Rendered = str | bytes | Text


class ReportView(NamedTuple):
    """How the user asked to see a report."""

    # As it was typed.
    command: str
    strict: bool
    full: bool
    ascii_only: bool
    # For a plan: gives the vendor's recipe for the same case, to compare with.
    guide_baseline: Callable[[Report], Report | None] = lambda _report: None


class CheckRenderer(Protocol):
    """It is given the outcomes one by one, since a check may have too many to keep."""

    def add(self, outcome: CheckOutcome) -> None: ...

    def render(self, tally: Tally) -> Rendered: ...


def json_text(document: object) -> str:
    import json

    return json.dumps(document, indent=2) + "\n"


def _report_json(report: Report | FormulaReport | RunReport | TuneReport, _view: ReportView) -> str:
    return json_text(report.to_dict())


def _plan_text(report: Report, view: ReportView) -> Text:
    from tilecalc.output.plan.text import render_text

    return render_text(report, view.guide_baseline(report), view.ascii_only, view.full, view.strict)


def _plan_struct(name: str, report: Report | FormulaReport, _view: ReportView) -> str | bytes:
    from tilecalc.output.plan.c import STRUCT_RENDERERS

    return STRUCT_RENDERERS[name](report)


def _plan_html(report: Report, view: ReportView) -> bytes:
    from tilecalc.output.html import render_plan_html

    return render_plan_html(report, view.command, view.strict).encode()


def _formula_text(report: FormulaReport, view: ReportView) -> Text:
    from tilecalc.output.formula.text import render_formula

    return render_formula(report, view.ascii_only, view.full)


def _formula_html(report: FormulaReport, view: ReportView) -> bytes:
    from tilecalc.output.html.formula import render_formula_html

    return render_formula_html(report, view.command, view.strict).encode()


def _run_text(report: RunReport, view: ReportView) -> Text:
    from tilecalc.output.run.text import render_run

    return render_run(report, view.strict, view.ascii_only, view.full)


def _run_html(report: RunReport, view: ReportView) -> bytes:
    from tilecalc.output.html import render_run_html

    return render_run_html(report, view.command, view.strict).encode()


def _tune_text(report: TuneReport, view: ReportView) -> Text:
    from tilecalc.output.run.tuning import render_tuning

    return render_tuning(report, view.ascii_only, view.full)


def for_ci(name: str, records: CiReport) -> str:
    return str(import_module(f"tilecalc.output.ci.{name}").render(records))


def _run_for_ci(name: str, report: RunReport, view: ReportView) -> str:
    from tilecalc.output.ci.operators import of_run

    return for_ci(name, of_run(report, view.strict))


def _run_summary(report: RunReport, view: ReportView) -> str:
    from tilecalc.output.summary import of_run

    return of_run(report, view.strict)


def _scheme_sweep_text(outcome: SweepOutcome[Report], scope: SchemeScope, _command: str) -> Text:
    from tilecalc.output.sweep.tilings import render_sweep

    return render_sweep(outcome, scope)


def _scheme_sweep_json(outcome: SweepOutcome[Report], _scope: SchemeScope, _command: str) -> str:
    from tilecalc.output.sweep.tilings import sweep_document

    return json_text(sweep_document(outcome))


def _scheme_sweep_html(outcome: SweepOutcome[Report], scope: SchemeScope, command: str) -> bytes:
    from tilecalc.output.html import render_scheme_sweep_html

    return render_scheme_sweep_html(outcome, scope, command).encode()


def _sweeps_text(swept: OperatorSweeps) -> Text:
    from tilecalc.output.sweep.operators import render_sweeps

    return render_sweeps(swept)


def _sweeps_json(swept: OperatorSweeps) -> str:
    from tilecalc.output.sweep.operators_json import sweeps_document

    return json_text(sweeps_document(swept))


def _sweeps_html(swept: OperatorSweeps) -> bytes:
    from tilecalc.output.html import render_sweeps_html

    return render_sweeps_html(swept).encode()


def _sweeps_for_ci(name: str, swept: OperatorSweeps) -> str:
    from tilecalc.output.ci.operators import of_sweeps

    return for_ci(name, of_sweeps(swept))


def _sweeps_summary(swept: OperatorSweeps) -> str:
    from tilecalc.output.summary import of_sweeps

    return of_sweeps(swept)


def _check_summary(_verbose: bool) -> CheckRenderer:
    from tilecalc.output.summary import CheckSummary

    return CheckSummary()


def _check_text(verbose: bool) -> CheckRenderer:
    from tilecalc.output.check.text import TextSummary

    return TextSummary(verbose)


def _check_json(_verbose: bool) -> CheckRenderer:
    from tilecalc.output.check.json import JsonReport

    return JsonReport()


def _check_for_ci(name: str, _verbose: bool) -> CheckRenderer:
    from tilecalc.output.ci.check import CheckRecords

    return CheckRecords(partial(for_ci, name))


# These hold only a plan's values, and none of its findings.
STRUCT_FORMATS = ("c", "c-macro", "bin", "ut")
CI_FORMATS = ("junit", "github", "sarif")

PLAN_FORMATS: dict[str, Callable[[Report, ReportView], Rendered]] = {
    "text": _plan_text,
    "json": _report_json,
    **{name: partial(_plan_struct, name) for name in STRUCT_FORMATS},
    "html": _plan_html,
}
FORMULA_FORMATS: dict[str, Callable[[FormulaReport, ReportView], Rendered]] = {
    "text": _formula_text,
    "json": _report_json,
    **{name: partial(_plan_struct, name) for name in STRUCT_FORMATS},
    "html": _formula_html,
}
RUN_FORMATS: dict[str, Callable[[RunReport, ReportView], Rendered]] = {
    "text": _run_text,
    "json": _report_json,
    "summary": _run_summary,
    "html": _run_html,
    **{name: partial(_run_for_ci, name) for name in CI_FORMATS},
}
SCHEME_SWEEP_FORMATS: dict[str, Callable[[SweepOutcome[Report], SchemeScope, str], Rendered]] = {
    "text": _scheme_sweep_text,
    "json": _scheme_sweep_json,
    "html": _scheme_sweep_html,
}
OPERATOR_SWEEP_FORMATS: dict[str, Callable[[OperatorSweeps], Rendered]] = {
    "text": _sweeps_text,
    "json": _sweeps_json,
    "summary": _sweeps_summary,
    "html": _sweeps_html,
    **{name: partial(_sweeps_for_ci, name) for name in CI_FORMATS},
}
CHECK_FORMATS: dict[str, Callable[[bool], CheckRenderer]] = {
    "text": _check_text,
    "json": _check_json,
    "summary": _check_summary,
    **{name: partial(_check_for_ci, name) for name in CI_FORMATS},
}
TUNE_FORMATS: dict[str, Callable[[TuneReport, ReportView], Rendered]] = {"text": _tune_text, "json": _report_json}

# What the name of an output file implies, where no format is given.
FORMATS_BY_SUFFIX = {
    ".json": "json",
    ".h": "c",
    ".hpp": "c",
    ".bin": "bin",
    ".html": "html",
    ".xml": "junit",
    ".sarif": "sarif",
}
