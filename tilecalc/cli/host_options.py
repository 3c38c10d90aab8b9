"""The flags that name the user's own tiling function."""

import click

from tilecalc.cli.options import Command, without_flags

DEFAULT_TIMEOUT_SECONDS = 5.0
_LONGEST_TIMEOUT_SECONDS = 3600


def _checked_timeout(_context: click.Context, _parameter: click.Parameter, seconds: float) -> float:
    # click.FloatRange lets nan through.
    if not 0 < seconds <= _LONGEST_TIMEOUT_SECONDS:
        raise click.BadParameter(f"{seconds:g} is not above 0 and at most {_LONGEST_TIMEOUT_SECONDS}.")
    return seconds


def refuse_lone_timeout(host_cmd: str | None) -> None:
    if host_cmd is None:
        without_flags({}, {"host_timeout"}, "has no effect without --host-cmd. Remove it.")


def host_options(command: Command) -> Command:
    """Adds the parameters host_cmd (None if not given) and host_timeout."""
    command = click.option(
        "--host-timeout",
        type=float,
        default=DEFAULT_TIMEOUT_SECONDS,
        callback=_checked_timeout,
        metavar="SECONDS",
        help=f"How long to wait for each answer.  [default: {DEFAULT_TIMEOUT_SECONDS:g}]",
    )(command)
    return click.option(
        "--host-cmd",
        metavar="CMD",
        help="Your tiling function: it reads lines 'DTYPE CORES UB SHAPE...' and answers 'BLOCK_DIM VALUE...'.",
    )(command)
