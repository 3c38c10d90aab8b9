"""The `tilecalc` command, and the one place where failures become exit statuses."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TextIO

import click

from tilecalc import __version__
from tilecalc.cli import check, codegen, look_up, new, one_case, run, sweep, tune
from tilecalc.cli.command_line import remember_command
from tilecalc.cli.options import refuse_repeated_flags
from tilecalc.cli.result_files import ResultFiles
from tilecalc.errors import InputError, Problem, printable
from tilecalc.garbage import collect_rarely
from tilecalc.machine import naming_limits

UNUSABLE_INPUT = 2
# As a shell reports death by SIGINT and SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141
_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)


class _Failure(SystemExit):
    def __init__(self, status: int, problems: Sequence[str]) -> None:
        super().__init__(status)
        self.problems = problems


@contextmanager
def _usage_errors_in_files(context: click.Context) -> Iterator[None]:
    try:
        yield
    except click.ClickException as error:
        context.obj.end(error.format_message().splitlines())
        raise


def _fail(status: int, *problems: str | Problem) -> NoReturn:
    try:
        for problem in problems:
            excerpt = problem.excerpt if isinstance(problem, Problem) else ()
            click.echo("\n".join([f"error: {printable(str(problem))}", *excerpt]), err=True)
    except OSError:
        _discard(sys.stderr)
    raise _Failure(status, [line for each in problems for line in (str(each), *getattr(each, "excerpt", ()))])


def _discard(*streams: TextIO) -> None:
    # Python would otherwise flush them again on the way out, complain, and change the exit status.
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _stand_in_for_closed_streams() -> None:
    """Python gives None for them. Messages may then be lost, but writing a result must fail."""
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        remember_command(ctx, args)
        with _usage_errors_in_files(ctx):
            return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            ctx.obj.begin()
            refuse_repeated_flags(command, rest)
        return name, command, rest

    def main(self, args: Sequence[str] | None = None, *more: Any, **keywords: Any) -> Any:
        _stand_in_for_closed_streams()
        collect_rarely()
        atexit.register(gc.freeze)
        # numpy would start a thread for each CPU, and each takes memory and time that no command needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        result_files = ResultFiles(self, sys.argv[1:] if args is None else args)
        try:
            return self._main(args, *more, obj=result_files, **keywords)
        except BaseException as stop:
            result_files.end(stop.problems if isinstance(stop, _Failure) else ())
            raise

    def _main(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().main(*arguments, **keywords)
        except OSError as error:
            if error.errno not in _WRITE_ERRORS or error.filename:
                place = f" ({error.filename})" if error.filename else ""
                _fail(UNUSABLE_INPUT, f"the operating system reports: {error.strerror or error}{place}.")
            _discard(sys.stdout)
            _fail(UNUSABLE_INPUT, f"cannot write the output: {error.strerror}.")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with _usage_errors_in_files(ctx), naming_limits():
                    return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except InputError as error:
            _fail(UNUSABLE_INPUT, *error.records)
        except KeyboardInterrupt:
            _fail(INTERRUPTED, "interrupted.")
        except BrokenPipeError:
            _discard(sys.stdout, sys.stderr)
            sys.exit(PIPE_CLOSED)
        except (click.ClickException, click.exceptions.Exit, click.Abort, OSError):
            raise
        except Exception as error:
            if os.environ.get("TILECALC_DEBUG"):
                raise
            _fail(UNUSABLE_INPUT, f"this is a bug in tilecalc: {error!r}. TILECALC_DEBUG=1 shows where.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="tilecalc %(version)s")
def main() -> None:
    """Plan tilings for Ascend NPU vector operators, and check operator source on a CPU.

    \b
    Start with:  tilecalc plan --shape 32x8 --bcast 32x1 --cores 8
    Exit status: 0 correct, 1 an error was found, 2 no verdict or bad input.
    """
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")


for _command in (
    run.run,
    one_case.plan,
    one_case.verify,
    one_case.trace,
    one_case.compare,
    check.check,
    sweep.sweep,
    tune.tune,
    new.new,
    codegen.codegen,
    look_up.socs,
    look_up.explain,
    check.schema,
):
    main.add_command(_command)
