"""What an object file was compiled from, so that it is used again only while all of that is unchanged."""

import os
import re
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from tilecalc.native.builds.cache import digest

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
# A file system's clock is coarse, so a file this young can change again and keep its times.
_SETTLED_NANOSECONDS = 2 * 10**9


def included_files(make_rule: str) -> list[str]:
    """The files in what the compiler's -MMD writes."""
    words = re.findall(r"(?:\\[ #]|\S)+", make_rule.replace("\\\n", " ").partition(": ")[2].partition("\n")[0])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def state_of(path: Path) -> str:
    """A file's content; or a folder's headers and subfolders by name, since a new one can hide another."""
    try:
        status = path.stat()
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NANOSECONDS
        return (_read_state if is_settled else _read_state.__wrapped__)(path, status.st_ctime_ns, status.st_ino)
    except OSError:
        return "missing"


@lru_cache(maxsize=8192)
def _read_state(path: Path, _changed_nanoseconds: int, _inode: int) -> str:
    if not path.is_dir():
        return digest(path.read_bytes())
    with os.scandir(path) as entries:
        names = [each.name for each in entries if each.name.endswith(_HEADER_SUFFIXES) or each.is_dir()]
    return digest(*sorted(name for name in names if not name.startswith((".", "__"))))


def changed_since(paths: Iterable[Path], nanoseconds: int) -> bool:
    return any(path.is_file() and path.stat().st_ctime_ns > nanoseconds for path in paths)
