"""The command `sweep`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tilecalc.cli.host_options import host_options
from tilecalc.cli.options import (
    OWN_VALUE_KEYS,
    SCHEME_WORDS,
    case_options,
    flag_keys,
    format_option,
    keys_named_as_flags,
    output_option,
    refuse_recipe_flags,
    strict_option,
)
from tilecalc.cli.streams import emit, is_stdout, json_text, progress_bar
from tilecalc.errors import InputError, counted, printable
from tilecalc.limits import MAX_CASES
from tilecalc.spec.flags import flag_name

if TYPE_CHECKING:
    from tilecalc.results.report import Report
    from tilecalc.results.sweep import SweepOutcome

# The case flags that mean something else here.
_OWN_HELP = {
    "inputs": "One for each input of op custom, or of mixed dtypes. It may be just a dtype.",
    "dtype": "The inputs' dtype.  [default: all that the scheme and the chip take]",
    "scheme": f"Your kernel's: one of {SCHEME_WORDS.removeprefix('auto ')}.  [required]",
    "replay": "Also replay in numpy: auto up to 2^14 elements, on up to 2^22.",
}


def _with_own_help(command: click.Command) -> click.Command:
    for option in command.params:
        if isinstance(option, click.Option) and option.name in _OWN_HELP:
            option.help = _OWN_HELP[option.name]
    return command


@_with_own_help
@click.command()
@case_options("shape", "bcast", *OWN_VALUE_KEYS)
@click.option(
    "--pattern",
    type=click.Choice(("same", "row", "column", "any"), case_sensitive=False),
    help="How the inputs broadcast.  [default: all that the scheme takes]",
)
@host_options
@click.option(
    "--cases", type=click.IntRange(1, MAX_CASES), default=1000, show_default=True, metavar="N", help="How many to try."
)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Another seed gives other cases.")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write the failures as a config: TOML, or JSON for a .json name.",
)
@format_option("text", "json")
@output_option
@strict_option
def sweep(
    pattern: str | None,
    host_cmd: str | None,
    host_timeout: float,
    cases: int,
    seed: int,
    save: Path | None,
    output_format: str,
    output: Path | None,
    strict: bool,
    **flags: Any,
) -> None:
    """Try a tiling function on the shapes where tilings break.

    The values come from a recipe, or from your own function with --host-cmd. The smallest failure of each kind is
    reported. Shapes vary, and so does the dtype unless you give one.

    \b
    tilecalc sweep --scheme coef --recipe guide --ub-blocks 100 --cores 8
    tilecalc sweep --scheme big-small --host-cmd ./host --save failures.toml
    """
    from tilecalc.cli.flag_files import keys_without_shapes
    from tilecalc.output.sweep import render_sweep, sweep_document
    from tilecalc.subjects.host import Host
    from tilecalc.subjects.values import Recipe
    from tilecalc.suites.sweep.run import Sweep
    from tilecalc.suites.sweep.scheme_space import SchemeSpace

    refuse_recipe_flags(flags, None if host_cmd is None else "--host-cmd")
    if save and save.suffix.lower() not in (".toml", ".json"):
        raise InputError(f"--save: {save} is not a config's name. End it in .toml or .json.")
    _check_destinations({"--output": output, "--save": save}, flags)
    with keys_named_as_flags():
        space = SchemeSpace(keys_without_shapes(flags), pattern)
        with Recipe() if host_cmd is None else Host(host_cmd, host_timeout) as subject:
            space.require_told_apart(subject)
            outcome = Sweep(space, subject, flag_keys(flags), strict).run(cases, seed, progress_bar)
    scope = space.scope(host_cmd, outcome)
    try:
        if output_format == "json":
            emit(json_text(sweep_document(outcome)), output)
        else:
            emit(render_sweep(outcome, scope), output)
        sys.stdout.flush()
    finally:
        # Also where the report went to a pipe that was closed.
        if save:
            _save(outcome, save)
    sys.exit(int(not outcome.ok))


def _check_destinations(destinations: dict[str, Path | None], flags: dict[str, Any]) -> None:
    """Before the sweep, which may be long."""
    taken = {os.path.realpath(flags[key]): flag_name(key) for key in ("struct", "platform") if flags[key]}
    for flag, path in destinations.items():
        if path is None or is_stdout(path):
            continue
        if not os.path.isdir(path.parent):
            raise InputError(f"{flag}: there is no folder {path.parent}.")
        if (owner := taken.setdefault(os.path.realpath(path), flag)) != flag:
            raise InputError(f"{flag}: {path} is also the file of {owner}. Name another.")


def _save(outcome: "SweepOutcome[Report]", path: Path) -> None:
    from tilecalc.output.sweep import failures_config, failures_toml

    if outcome.ok:
        news = f"Nothing failed, so {path} was not written."
    else:
        emit(json_text(failures_config(outcome)) if path.suffix.lower() == ".json" else failures_toml(outcome), path)
        news = f"Saved {counted(len(outcome.failures), 'case')} to {path}."
        if any(fault.report.tiling is None for fault in outcome.failures):
            news += " The host-failed one has no values: check it with --host-cmd."
    click.echo(printable(news), err=True)
