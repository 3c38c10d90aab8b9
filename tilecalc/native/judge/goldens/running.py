"""Runs the Python code of a golden."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilecalc.native.judge.goldens.pytorch import on_one_thread
from tilecalc.native.judge.goldens.results import GoldenError, GoldenTooSlow
from tilecalc.native.launch.user_code import OutOfLines, told, user_code


@contextmanager
def golden_code(path: Path | None, hint: str = "") -> Iterator[None]:
    """What it raises is not our bug."""
    with user_code(path), on_one_thread():
        try:
            yield
        except GoldenError:
            raise
        except OutOfLines:
            reason = "its Python loops are too slow for a case of this size. Name it with --golden to wait for it."
            raise GoldenTooSlow(reason) from None
        except (Exception, SystemExit) as error:
            raise GoldenError(told(error, path, hint)) from error
