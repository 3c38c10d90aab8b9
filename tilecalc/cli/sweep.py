"""The command `sweep`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.command_line import typed_command
from tilecalc.cli.host_options import host_options, refuse_lone_timeout
from tilecalc.cli.operator_options import BUILD_KEYS, LAUNCH_FLAGS, build_options, in_typed_order, launch_options
from tilecalc.cli.options import (
    CASE_FLAGS,
    FORMAT_IS_GIVEN,
    OP_WORDS,
    OWN_VALUE_KEYS,
    SCHEME_WORDS,
    case_options,
    flag_keys,
    format_option,
    jobs_option,
    keys_named_as_flags,
    output_option,
    refuse_recipe_flags,
    strict_option,
    without_flags,
)
from tilecalc.cli.streams import emit, progress_bar
from tilecalc.errors import InputError, counted, printable
from tilecalc.limits import MAX_CASES
from tilecalc.output.formats import OPERATOR_SWEEP_FORMATS, SCHEME_SWEEP_FORMATS, json_text

if TYPE_CHECKING:
    from tilecalc.results.report import Report
    from tilecalc.results.sweep import SweepOutcome

# The case flags that mean something else here.
_OWN_HELP = {
    "shape": "With DIR: the shape of the inputs that are not given. An axis may be a name, as in MxN.",
    "bcast": "With DIR: the second input's shape.",
    "inputs": "With DIR: one input, like gamma=N. Else one for each input of op custom, or of mixed dtypes; "
    "it may be just a dtype.",
    "dtype": "The inputs' dtype; with DIR also several, like fp16,bf16.  "
    "[default: all that the operator, or the scheme and the chip, take]",
    "out_dtype": "The output's dtype.",
    "op": f"One of {OP_WORDS}. With DIR it is the golden.  [default without DIR: add]",
    "attrs": "An attribute. Repeat a name to try several values.",
    "timeout": "The limit for one run of the host or the kernel.  [default: by --budget]",
    "scheme": f"Your kernel's: one of {SCHEME_WORDS.removeprefix('auto ')}.  [required without DIR]",
    "replay": "Also replay in numpy: auto up to 2^14 elements, on up to 2^22.",
}
_SHARED_KEYS = {"inputs", "dtype", "out_dtype", "op", "soc", "platform", "cores", "ub"}
_FOR_ONE_CASE = ("row", "block_dim", "tiling", "tiling_key")
_OPERATOR_KEYS = {
    *LAUNCH_FLAGS,
    "dims",
    "max_elements",
    "budget",
    "jobs",
    "lcov",
    "save_settings",
    *BUILD_KEYS,
} - _SHARED_KEYS
_SCHEME_KEYS = {*CASE_FLAGS, "host_cmd", "host_timeout"} - _SHARED_KEYS - _OPERATOR_KEYS
_SCHEME_CASES = 1000


def _with_own_help(command: click.Command) -> click.Command:
    for option in command.params:
        if isinstance(option, click.Option) and option.name in _OWN_HELP:
            option.help = _OWN_HELP[option.name]
    return command


@_with_own_help
@click.command()
@click.argument("paths", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@launch_options(*_FOR_ONE_CASE)
@click.option("--dim", "dims", metavar="NAME=LO..HI[/STEP]", multiple=True, help="A dimension's range. Repeatable.")
@click.option("--max-elements", metavar="N", help="The largest tensor.  [default: 2^31 - 1]")
@click.option(
    "--budget", metavar="SECONDS", help="Work for an operator's large or slow cases, in nominal seconds.  [default: 8]"
)
@jobs_option
@build_options
@case_options(*LAUNCH_FLAGS, *OWN_VALUE_KEYS)
@click.option(
    "--pattern",
    type=click.Choice(("same", "row", "column", "any"), case_sensitive=False),
    help="How the inputs broadcast.  [default: same with DIR, else all that the scheme takes]",
)
@host_options
@click.option(
    "--cases",
    type=click.IntRange(1, MAX_CASES),
    metavar="N",
    help=f"How many cases to try.  [default: 300 with DIR, else {_SCHEME_CASES}]",
)
@click.option("--seed", type=int, metavar="N", help="Another seed gives other cases.  [default: 0]")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write the failures as a config: TOML, or JSON for a .json name.",
)
@click.option(
    "--lcov",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="With DIR: write the kernel lines that were reached, for a coverage viewer.",
)
@click.option("--save-settings", is_flag=True, help="Write the shapes that were swept to the operator's tilecalc.toml.")
@format_option(*OPERATOR_SWEEP_FORMATS)
@output_option
@strict_option
def sweep(
    paths: tuple[Path, ...], save: Path | None, output_format: str, output: Path | None, strict: bool, **flags: Any
) -> None:
    """Try an operator or a tiling function on many shapes.

    DIR is an operator's folder, a kernel's file, or a folder that holds many. This compiles and executes the code in
    it. Without DIR the values come from a recipe, or from your own function with --host-cmd. The smallest failure of
    each kind is reported. Shapes vary, and so does the dtype unless you give one.

    \b
    tilecalc sweep my_op
    tilecalc sweep my_norm --input x=MxN --input gamma=N --dim N=8..8192/8
    tilecalc sweep kernel.cpp --launcher launch.py --input x=MxN --inout y=MxN
    tilecalc sweep . -o sweep.xml
    tilecalc sweep --scheme coef --recipe guide --ub-blocks 100 --cores 8
    tilecalc sweep --scheme big-small --host-cmd ./host --save failures.toml
    """
    if paths:
        flags = without_flags(
            flags, _SCHEME_KEYS, "is for a sweep of a scheme. An operator's source decides this itself."
        )
    else:
        flags = without_flags(flags, _OPERATOR_KEYS, "is for a sweep of an operator. Give its folder too.")
        if output_format not in SCHEME_SWEEP_FORMATS:
            if click.get_current_context().meta.get(FORMAT_IS_GIVEN):
                raise InputError(f"--format: {output_format} is for a sweep of an operator. Give text, json or html.")
            output_format = "text"
    if save and save.suffix.lower() not in (".toml", ".json"):
        raise InputError(f"--save: {save} is not a config's name. End it in .toml or .json.")
    _require_folders({"--output": output, "--save": save, "--lcov": flags.get("lcov")})
    if paths:
        from tilecalc.cli.sweep_operators import SweepFiles, sweep_folders

        jobs, lcov = flags.pop("jobs"), flags.pop("lcov")
        files = SweepFiles(output, output_format, save, lcov, flags.pop("save_settings"))
        sweep_folders(paths, flag_keys(in_typed_order(flags) | {"strict": strict or None}), jobs, files)
    else:
        _sweep_scheme(save=save, output_format=output_format, output=output, strict=strict, **flags)


def _sweep_scheme(
    pattern: str | None,
    host_cmd: str | None,
    host_timeout: float,
    cases: int | None,
    seed: int | None,
    save: Path | None,
    output_format: str,
    output: Path | None,
    strict: bool,
    **flags: Any,
) -> None:
    from tilecalc.cli.flag_files import keys_without_shapes
    from tilecalc.subjects.host import HostCommand
    from tilecalc.subjects.values import Recipe
    from tilecalc.suites.sweep.tilings.run import Sweep
    from tilecalc.suites.sweep.tilings.scheme_space import SchemeSpace

    refuse_lone_timeout(host_cmd)
    refuse_recipe_flags(flags, None if host_cmd is None else "--host-cmd")
    with keys_named_as_flags():
        space = SchemeSpace(keys_without_shapes(flags), pattern)
        with Recipe() if host_cmd is None else HostCommand(host_cmd, host_timeout) as subject:
            space.require_told_apart(subject)
            outcome = Sweep(space, subject, flag_keys(flags), strict).run(
                cases or _SCHEME_CASES, seed or 0, progress_bar
            )
    scope = space.scope(host_cmd, outcome)
    try:
        emit(SCHEME_SWEEP_FORMATS[output_format](outcome, scope, typed_command()), output)
        sys.stdout.flush()
    finally:
        # Also where the report went to a pipe that was closed.
        if save:
            _save(outcome, save)
    sys.exit(int(not outcome.ok))


def _require_folders(destinations: dict[str, Path | None]) -> None:
    """Before the sweep, which may be long."""
    for flag, path in destinations.items():
        if path is not None and not os.path.isdir(path.parent):
            raise InputError(f"{flag}: there is no folder {path.parent}.")


def _save(outcome: "SweepOutcome[Report]", path: Path) -> None:
    from tilecalc.output.sweep.tilings import failures_config, failures_toml

    if outcome.ok:
        news = f"Nothing failed, so {path} was not written."
    else:
        emit(json_text(failures_config(outcome)) if path.suffix.lower() == ".json" else failures_toml(outcome), path)
        news = f"Saved {counted(len(outcome.failures), 'case')} to {path}."
        if any(fault.report.tiling is None for fault in outcome.failures):
            news += " The host-failed one has no values: check it with --host-cmd."
    click.echo(printable(news), err=True)
