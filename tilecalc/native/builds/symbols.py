"""From addresses in a built program to the user's source lines."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from tilecalc.errors import printable
from tilecalc.machine import MachineLimit
from tilecalc.native.builds.cache import code_digest, digest, remembered
from tilecalc.native.paths import is_template_file, is_users_file

# As in child/blocks.h.
BYTES_PER_BIT = 4
_PLACE = re.compile(r"^(.+):([1-9]\d*)(?: \(discriminator \d+\))?$", re.MULTILINE)

FileLine = tuple[str, int]


def binutil(name: str, *arguments: str | Path, given: str = "") -> str:
    """What one of the binutils prints, or "" if it is missing. They come with both compilers."""
    if not (tool := shutil.which(name)):
        return ""
    ended = subprocess.run([tool, *arguments], input=given.encode(), capture_output=True, check=False)
    if ended.returncode:
        raise MachineLimit(f"{name} cannot read what was compiled: {printable(os.fsdecode(ended.stderr).strip())}")
    return os.fsdecode(ended.stdout)


def users_lines(binary: Path, addresses: Iterable[int]) -> list[list[FileLine]]:
    """For each address, its line and those of the calls that were inlined to give it, innermost first."""
    printed = binutil("addr2line", "--addresses", "--inlines", "-e", binary, given="\n".join(map(hex, addresses)))
    return [
        [
            (os.path.normpath(file), int(line))
            for file, line in _PLACE.findall(frames)
            if is_users_file(file) and not is_template_file(file)
        ]
        for frames in re.split(r"^0x[0-9a-f]+$", printed, flags=re.MULTILINE)[1:]
    ]


def line_of_frames(binary: Path, addresses: Sequence[int]) -> FileLine | None:
    """The first line of the user's among a stack's frames, innermost first. Addresses are offsets in the file."""
    return _line_of_frames(binary, tuple(addresses)) if addresses else None


@lru_cache(maxsize=1024)
def _line_of_frames(binary: Path, addresses: tuple[int, ...]) -> FileLine | None:
    return next((lines[0] for lines in users_lines(binary, addresses) if lines), None)


def users_blocks(library: Path) -> int:
    """The bits of the functions that the user wrote, and not the C++ library or we. It must have no inlining."""

    def read() -> str:
        symbols = binutil("nm", "--defined-only", "--print-size", library)
        found = re.findall(r"^([0-9a-f]+) ([0-9a-f]+) [tTW] ", symbols, re.MULTILINE)
        sizes = {int(start, 16): int(size, 16) for start, size in found}
        bits = 0
        for (start, size), lines in zip(sizes.items(), users_lines(library, sizes), strict=False):
            if lines:
                bits |= (1 << (start + size) // BYTES_PER_BIT) - (1 << start // BYTES_PER_BIT)
        return hex(bits)

    return int(remembered(digest(code_digest("native/builds/symbols.py"), str(library)), read), 16)
