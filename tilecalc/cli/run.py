"""The command that runs an operator's own source."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.command_line import typed_command
from tilecalc.cli.operator_options import build_options, launch_keys_named_as_flags, launch_options
from tilecalc.cli.options import flag_keys, format_option, output_option, strict_option
from tilecalc.cli.streams import emit, emit_to_stderr, is_stdout, json_text, spinner
from tilecalc.errors import InputError, printable

if TYPE_CHECKING:
    from tilecalc.results.run_report import RunReport


def _write_report(report: "RunReport", output_format: str, output: Path | None, strict: bool, full: bool) -> None:
    if output_format == "json":
        emit(json_text(report.to_dict()), output)
    elif output_format == "html":
        from tilecalc.output.html import render_run_html

        emit(render_run_html(report, typed_command(), strict).encode(), output)
    elif output_format in ("junit", "github", "sarif"):
        from tilecalc.output.operator_ci import CI_FORMATS, of_run

        emit(CI_FORMATS[output_format]([of_run(report, strict)]), output)
    else:
        from tilecalc.output.run_text import render_run

        ascii_only = is_stdout(output) and "utf" not in (sys.stdout.encoding or "").lower()
        emit(render_run(report, strict, ascii_only, full or not is_stdout(output)), output)


def _write_timeline(report: "RunReport", path: Path) -> None:
    import json

    from tilecalc.output.timeline import timeline_of

    if report.tracks:
        emit(json.dumps(timeline_of(report), separators=(",", ":")) + "\n", path)
    else:
        click.echo("No timeline was written: the kernel did not run to its end.", err=True)


def _give_up(report: "RunReport", full: bool) -> None:
    """There is no verdict. What the operator printed may say why."""
    if report.printed and report.block_dim is not None:
        from rich.text import Text

        from tilecalc.output.run_text import printed_lines

        emit_to_stderr(Text("\n").join(printed_lines(report.printed, full)))
    raise InputError(*report.reason.splitlines())


@click.command()
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@launch_options()
@build_options
@format_option("text", "json", "html", "junit", "github", "sarif")
@output_option
@strict_option
@click.option(
    "--timeline",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the estimated pipeline as Chrome trace events.",
)
@click.option("--full", is_flag=True, help="Show the whole text, with nothing shortened.")
def run(
    path: Path,
    include_dirs: tuple[Path, ...],
    defines: tuple[str, ...],
    output_format: str,
    output: Path | None,
    strict: bool,
    timeline: Path | None,
    full: bool,
    **flags: Any,
) -> None:
    """Run your operator's host and kernel on the CPU, and check them.

    DIR is an operator's folder, or the file of a kernel without a host. This command compiles and executes the code in
    it.

    \b
    tilecalc run my_op --shape 1000003 --dtype bf16
    tilecalc run my_norm --input x=100x1001 --input gamma=1001 \\
        --attr epsilon=1e-5 --golden golden.py
    tilecalc run kernel.cpp --shape 2048 --block-dim 8 --tiling tiling.bin
    """
    from tilecalc.native.timing import Detail
    from tilecalc.run_api import run_launch
    from tilecalc.spec.launch import BuildOptions, Launch

    if timeline and (is_stdout(timeline) if is_stdout(output) else timeline == output):
        raise InputError("--timeline: the report goes there too. Name another file.")
    detail = Detail.TIMELINE if timeline else Detail.SUMMARY
    with launch_keys_named_as_flags(), spinner("Building and running. The first build on a machine takes a while."):
        report = run_launch(path, Launch(**flag_keys(flags)), BuildOptions(include_dirs, defines), detail)
    if report.status == "skipped":
        if output_format == "html":
            _write_report(report, output_format, output, strict, full)
        _give_up(report, full)
    _write_report(report, output_format, output, strict, full)
    if timeline:
        _write_timeline(report, timeline)
    faults = ", ".join(dict.fromkeys(each.code for each in report.findings if each.severity != "note"))
    failed = report.failed or (strict and bool(faults))
    if failed and report.ok:
        click.echo(f"FAILED under --strict: {faults}.", err=True)
    elif failed and not is_stdout(output):
        click.echo(f"FAILED: {faults}. See {printable(str(output))}.", err=True)
    sys.exit(int(failed))
