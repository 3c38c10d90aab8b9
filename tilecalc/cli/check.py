"""The commands for files of cases: check and schema."""

import codecs
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.host_options import host_options, refuse_lone_timeout
from tilecalc.cli.operator_options import (
    BUILD_KEYS,
    LAUNCH_FLAGS,
    build_options,
    launch_keys_named_as_flags,
    launch_options,
)
from tilecalc.cli.options import (
    CASE_FLAGS,
    case_options,
    flag_keys,
    format_option,
    keys_named_as_flags,
    output_option,
    refuse_recipe_flags,
    strict_option,
    without_flags,
)
from tilecalc.cli.streams import emit, is_stdout, progress_bar, spinner
from tilecalc.errors import InputError, printable, quoted
from tilecalc.output.formats import CHECK_FORMATS, CheckRenderer, json_text

if TYPE_CHECKING:
    from tilecalc.results.check import Tally
    from tilecalc.subjects.values import ValueSubject
    from tilecalc.suites.check import Check

_OPERATOR_KEYS = {*LAUNCH_FLAGS, *BUILD_KEYS} - {*CASE_FLAGS}
_MODEL_KEYS = {*CASE_FLAGS, "update", "host_cmd", "host_timeout"} - {*LAUNCH_FLAGS} | {"block_dim"}


def _overrides(flags: dict[str, Any]) -> dict[str, Any]:
    from tilecalc.cli.flag_files import keys_from_flags
    from tilecalc.suites.config.entry import parsed_flags

    with keys_named_as_flags():
        return parsed_flags(keys_from_flags(flags))


def _checked_encoding(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{quoted(name)} is not an encoding. Give one like gbk or utf-16.") from None
    return codecs.lookup(name).name


def _subject(host_cmd: str | None, host_timeout: float) -> "ValueSubject":
    from tilecalc.subjects.values import AsWritten

    if host_cmd is None:
        return AsWritten()
    from tilecalc.subjects.host import HostCommand

    return HostCommand(host_cmd, host_timeout)


def _model_check(
    paths: tuple[Path, ...],
    strict: bool,
    encoding: str,
    with_documents: bool,
    update: bool,
    host_cmd: str | None,
    host_timeout: float,
    **flags: Any,
) -> "Check":
    from tilecalc.suites.check_values import ValuesCheck
    from tilecalc.suites.jobs import CheckOptions

    refuse_lone_timeout(host_cmd)
    if host_cmd is not None:
        refuse_recipe_flags(flags, "--host-cmd")
    subject = _subject(host_cmd, host_timeout)
    return ValuesCheck(
        paths, subject, CheckOptions(subject, _overrides(flags), strict, update, encoding, with_documents)
    )


def _operator_check(
    paths: tuple[Path, ...],
    operator: Path,
    strict: bool,
    encoding: str,
    include_dirs: tuple[Path, ...],
    defines: tuple[str, ...],
    opbase: Path | None,
    **flags: Any,
) -> "Check":
    from tilecalc.spec.launch import BuildOptions
    from tilecalc.suites.check_operator import OperatorCheck

    with launch_keys_named_as_flags(), spinner("Building the host. The first build on a machine takes a while."):
        return OperatorCheck(
            paths, operator, BuildOptions(include_dirs, defines, opbase), flag_keys(flags), strict, encoding
        )


def _run(run: "Check", renderer: CheckRenderer) -> "Tally":
    from tilecalc.results.check import Tally

    tally = Tally()
    with progress_bar("Checking") as advance, closing(run.outcomes()) as outcomes:
        for done, outcome in enumerate(outcomes, 1):
            tally.count(outcome)
            renderer.add(outcome)
            advance(done, run.size)
    return tally


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@format_option(*CHECK_FORMATS)
@output_option
@strict_option
@click.option("--update", is_flag=True, help="Rewrite the headers that are missing or out of date.")
@click.option(
    "--encoding",
    default="utf-8",
    metavar="NAME",
    callback=_checked_encoding,
    help="The encoding of CSV files, like gbk or utf-16.  [default: utf-8]",
)
@click.option("-v", "--verbose", is_flag=True, help="List every case and every skipped row in the text summary.")
@host_options
@case_options("tiling", "tiling_ut")
@click.option(
    "--operator",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Run the cases on this operator's source, or on a kernel with a launcher. The flags below go with it.",
)
@launch_options(*CASE_FLAGS, "tiling_key", "row")
@build_options
def check(
    paths: tuple[Path, ...],
    output_format: str,
    output: Path | None,
    strict: bool,
    encoding: str,
    verbose: bool,
    operator: Path | None,
    **flags: Any,
) -> None:
    """Check configs, files of test cases, or folders of them.

    A config is TOML or JSON; a CSV file holds TTK or cann-bench cases, or a profile. Case flags override the files.
    With --operator this compiles and executes the code in that folder, and also reads ATK files, tiling tests and
    aclnn examples.

    \b
    tilecalc check configs
    tilecalc check kernel_details.csv --soc Ascend310P3
    tilecalc check add_st.csv --scheme big-small --host-cmd ./host
    tilecalc check add_st.csv --operator my_add
    tilecalc check my_add/tests my_add/examples --operator my_add
    """
    if operator is None:
        flags = without_flags(flags, _OPERATOR_KEYS, "goes with --operator.")
        run = _model_check(paths, strict, encoding, output_format == "json", **flags)
    else:
        flags = without_flags(flags, _MODEL_KEYS, "does not go with --operator, whose source decides this itself.")
        run = _operator_check(paths, operator, strict, encoding, **flags)
    if output is not None and run.reads(output):
        raise InputError(f"--output: {output} is a file that this run checks. Name another.")
    renderer = CHECK_FORMATS[output_format](verbose)
    tally = _run(run, renderer)
    for header in run.headers.write():
        click.echo(f"Updated {printable(str(header))}", err=True)
    if run.has_rows_or_cases and (tally.checked or output_format != "summary"):
        emit(renderer.render(tally), output)
    if not tally.checked:
        why = (
            "every row or case was skipped" if run.has_rows_or_cases else "no config or other file with cases was found"
        )
        raise InputError(f"nothing to check: {why}.")
    if not tally.ok and not is_stdout(output):
        click.echo(f"FAILED: {tally}. See {printable(str(output))}.", err=True)
    sys.exit(int(not tally.ok))


@click.command()
@output_option
def schema(output: Path | None) -> None:
    """Print the JSON Schema of a config, for editors."""
    from tilecalc.suites.config.keys import config_schema

    emit(json_text(config_schema()), output)
