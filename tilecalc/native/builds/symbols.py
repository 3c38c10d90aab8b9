"""From addresses in a built program to the user's source line."""

import os
import re
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from tilecalc.native.child.process import run_child
from tilecalc.native.paths import is_users_file

_LOOKUP_SECONDS = 20


def line_of_frames(binary: Path, addresses: Sequence[int]) -> tuple[str, int] | None:
    """The first line of the user's among a stack's frames, innermost first. Addresses are offsets in the file."""
    return _line_of_frames(binary, tuple(addresses)) if addresses else None


@lru_cache(maxsize=1024)
def _line_of_frames(binary: Path, addresses: tuple[int, ...]) -> tuple[str, int] | None:
    # Binutils comes with both compilers.
    if not (tool := shutil.which("addr2line")):
        return None
    frames = run_child([tool, "--inlines", "-e", binary, *map(hex, addresses)], _LOOKUP_SECONDS).printed
    places = re.findall(r"^(.+):([1-9]\d*)(?: \(discriminator \d+\))?$", frames, re.MULTILINE)
    return next(((os.path.normpath(file), int(line)) for file, line in places if is_users_file(file)), None)
