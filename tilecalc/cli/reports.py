"""What plan, verify and run share: how their report is shown, and how they end."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from tilecalc.cli.command_line import typed_command
from tilecalc.cli.streams import is_stdout
from tilecalc.errors import printable
from tilecalc.output.formats import ReportView

if TYPE_CHECKING:
    from tilecalc.results.judgement import Judgement


def view_for(output: Path | None, strict: bool, full: bool) -> ReportView:
    """A file gets the whole text."""
    ascii_only = is_stdout(output) and "utf" not in (sys.stdout.encoding or "").lower()
    return ReportView(typed_command(), strict, full or not is_stdout(output), ascii_only)


def exit_with_verdict(report: "Judgement", strict: bool, findings_file: Path | None) -> NoReturn:
    """A failure that the terminal would not show is named on stderr."""
    from tilecalc.results.findings import fault_codes

    faults = ", ".join(fault_codes(report.findings))
    failed = not report.ok or (strict and bool(faults))
    if failed and report.ok:
        click.echo(f"FAILED under --strict: {faults}.", err=True)
    elif failed and not is_stdout(findings_file):
        click.echo(f"FAILED: {faults}. See {printable(str(findings_file))}.", err=True)
    sys.exit(int(failed))
