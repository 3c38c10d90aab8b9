"""The command that runs an operator's own source."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.operator_options import build_options, in_typed_order, launch_keys_named_as_flags, launch_options
from tilecalc.cli.options import flag_keys, format_option, output_option, strict_option
from tilecalc.cli.reports import exit_with_verdict, view_for
from tilecalc.cli.streams import emit, emit_to_stderr, is_stdout, spinner
from tilecalc.errors import InputError, counted, printable
from tilecalc.output.formats import RUN_FORMATS

if TYPE_CHECKING:
    from tilecalc.native.judge.report import Judged
    from tilecalc.results.run_report import RunReport


def _write_timeline(report: "RunReport", path: Path) -> None:
    import json

    from tilecalc.output.run.timeline import timeline_of

    if report.tracks:
        emit(json.dumps(timeline_of(report), separators=(",", ":")) + "\n", path)
    else:
        click.echo("No timeline was written: the kernel has SIMT threads, or did not run to its end.", err=True)


def _save_tensors(judged: "Judged", folder: Path) -> None:
    from tilecalc.native.judge.tensor_files import save_tensors

    if tensors := judged.tensors():
        save_tensors(tensors, folder)
        news = f"Saved {counted(len(tensors), 'tensor')} to {printable(str(folder))}."
    elif judged.outcome.trial:
        news = "No tensors were saved: the case is too large to hold its values. Try a smaller shape."
    else:
        news = "No tensors were saved: the kernel did not start."
    click.echo(news, err=True)


def _debug(judged: "Judged", strict: bool) -> None:
    from tilecalc.native.run.debugger import debug

    trial, findings = judged.outcome.trial, judged.outcome.findings
    if trial is None:
        click.echo("There is nothing to debug: the kernel did not start.", err=True)
        return
    errors, warnings = ([each for each in findings if each.severity == kind] for kind in ("error", "warning"))
    sys.stdout.flush()
    debug(trial, errors or warnings * strict)


def _give_up(report: "RunReport", full: bool) -> None:
    """There is no verdict. What the operator printed may say why."""
    if report.printed and report.block_dim is not None:
        from rich.text import Text

        from tilecalc.output.run.text import printed_lines

        emit_to_stderr(Text("\n").join(printed_lines(report.printed, full)))
    raise InputError(*report.reason.splitlines())


@click.command()
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@launch_options()
@click.option(
    "--set",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Change a field of the tiling data, or block_dim, after the host has run. Repeatable.",
)
@build_options
@format_option(*RUN_FORMATS)
@output_option
@strict_option
@click.option(
    "--timeline",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the estimated pipeline as Chrome trace events.",
)
@click.option(
    "--save-tensors",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write NAME.npy for each input, NAME.out.npy for each output, and NAME.golden.npy for the golden's.",
)
@click.option("--debug", is_flag=True, help="Start the kernel under gdb, stopped at the first error.")
@click.option("--full", is_flag=True, help="Show the whole text, with nothing shortened.")
def run(
    path: Path,
    include_dirs: tuple[Path, ...],
    defines: tuple[str, ...],
    opbase: Path | None,
    output_format: str,
    output: Path | None,
    strict: bool,
    timeline: Path | None,
    save_tensors: Path | None,
    debug: bool,
    full: bool,
    **flags: Any,
) -> None:
    """Run your operator's host and kernel on the CPU, and check them.

    DIR is an operator's folder, or the file of a kernel without a host. This command compiles and executes the code in
    it.

    \b
    tilecalc run my_op --shape 1000003 --dtype bf16
    tilecalc run my_norm --input x=100x1001 --input gamma=1001 \\
        --attr epsilon=1e-5 --golden reference.py
    tilecalc run kernel.cpp --shape 2048 --block-dim 8 --tiling tiling.bin
    tilecalc run kernel.cpp --launcher launch.py --input x=4x64 --inout cache=9x64
    """
    from tilecalc.native.judge.tensor_files import require_folder
    from tilecalc.native.run.timing import Detail
    from tilecalc.run_api import run_launch
    from tilecalc.spec.launch import BuildOptions, Launch

    if timeline and is_stdout(timeline) and is_stdout(output):
        raise InputError("--timeline: the report goes there too. Name another file.")
    detail = Detail.TIMELINE if timeline else Detail.TOTAL
    if output_format == "html":
        detail |= Detail.OUTLINES
    options = BuildOptions(include_dirs, defines, opbase)
    with launch_keys_named_as_flags():
        launch = Launch(**flag_keys(in_typed_order(flags)))
        if save_tensors:
            require_folder(save_tensors)
        if debug:
            from tilecalc.native.run.debugger import require_gdb

            require_gdb()
        with spinner("Building and running. The first build on a machine takes a while."):
            report, judged = run_launch(path, launch, options, detail, bool(save_tensors))
        if save_tensors:
            _save_tensors(judged, save_tensors)
    if report.status == "judged" or output_format == "html" or (output_format == "json" and not is_stdout(output)):
        emit(RUN_FORMATS[output_format](report, view_for(output, strict, full)), output)
    if debug:
        _debug(judged, strict)
    if report.status == "skipped":
        _give_up(report, full)
    if timeline:
        _write_timeline(report, timeline)
    exit_with_verdict(report, strict, output)
