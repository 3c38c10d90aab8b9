"""The command that tries other numbers in an operator's tiling data."""

import sys
from pathlib import Path
from typing import Any

import click

from tilecalc.cli.operator_options import build_options, in_typed_order, launch_keys_named_as_flags, launch_options
from tilecalc.cli.options import flag_keys, format_option, jobs_option, output_option
from tilecalc.cli.reports import exit_with_verdict, view_for
from tilecalc.cli.streams import emit, is_stdout, progress_bar
from tilecalc.output.formats import TUNE_FORMATS


@click.command()
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--set",
    "settings",
    metavar="FIELD=VALUES",
    multiple=True,
    help="Values to try for a field of the tiling data, or for block_dim: LO..HI[/STEP], or a list such as 1,2,4. "
    "Repeatable.  [default: the cores and the UB size that the host is told]",
)
@click.option("--budget", metavar="SECONDS", help="Work for the candidates, in nominal seconds.  [default: 30]")
@jobs_option
@launch_options()
@build_options
@format_option(*TUNE_FORMATS)
@output_option
@click.option("--full", is_flag=True, help="List every correct candidate.")
def tune(
    path: Path,
    settings: tuple[str, ...],
    budget: str | None,
    jobs: int | None,
    include_dirs: tuple[Path, ...],
    defines: tuple[str, ...],
    opbase: Path | None,
    output_format: str,
    output: Path | None,
    full: bool,
    **flags: Any,
) -> None:
    """Try other tilings of your operator, and list the fastest by estimate.

    A candidate counts only if it has no error and its outputs equal the original's. This command compiles and executes
    the code in DIR.

    \b
    tilecalc tune my_op --shape 1000003
    tilecalc tune my_op --shape 1000003 --set tileLength=1024..16384/1024
    """
    from tilecalc.spec.launch import BuildOptions, Launch
    from tilecalc.tune_api import DEFAULT_BUDGET, tune_launch

    options = BuildOptions(include_dirs, defines, opbase)
    with launch_keys_named_as_flags(), progress_bar("Building and trying candidates", at_once=True) as progress:
        launch = Launch(**flag_keys(in_typed_order(flags)))
        report = tune_launch(
            path, launch, options, settings, DEFAULT_BUDGET if budget is None else budget, jobs, progress
        )
    emit(TUNE_FORMATS[output_format](report, view_for(output, False, full)), output)
    if not report.original.ok:
        exit_with_verdict(report.original, False, output)
    if not (report.ok or is_stdout(output)):
        click.echo("FAILED: every candidate was rejected.", err=True)
    sys.exit(int(not report.ok))
