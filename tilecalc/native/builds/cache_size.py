"""Keeps the build cache to its size, by removing the entries that were used least recently."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.native.builds.cache_locks import KEY, remove_abandoned_drafts, remove_unless_held
from tilecalc.spec.numbers import parse_size

_USUAL_LIMIT = "1GiB"
_DAY_SECONDS = 24 * 3600
_MOST_IDLE_SECONDS = 30 * _DAY_SECONDS
# To measure the cache takes a moment, so each time this share of it is set free.
_SPARE_SHARE = 0.1
# Where release 0.2.0 kept its entries, each with a file named .lock.
_EARLIER_FOLDERS = ("compiler", "linked", "object", "source")


class _Tally(NamedTuple):
    limit_bytes: int
    measured_at: float
    # What may be added before the cache is measured again.
    room_bytes: int


def limit_bytes() -> int:
    try:
        limit = parse_size(os.environ.get("TILECALC_CACHE_SIZE") or _USUAL_LIMIT)
        if limit < 0:
            raise ValueError("a size cannot be negative.")
    except ValueError as error:
        raise InputError(f"TILECALC_CACHE_SIZE: {error}") from None
    return limit


def count_new(entry: Path) -> None:
    """Only a new entry makes the cache grow, so a run that builds nothing does none of this."""
    folder, limit = entry.parent, limit_bytes()
    remove_abandoned_drafts(folder)
    with open(os.open(folder / "size.json", os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        tally = _Tally(0, 0, 0)
        with suppress(ValueError, TypeError):
            tally = _Tally(*json.loads(file.read()))
        tally = tally._replace(room_bytes=tally.room_bytes - _disk_bytes(entry))
        if tally.room_bytes < 0 or tally.limit_bytes != limit or abs(time.time() - tally.measured_at) > _DAY_SECONDS:
            tally = _Tally(limit, time.time(), _trim(folder, limit))
        file.seek(0)
        file.write(json.dumps(tally).encode())
        file.truncate()


def _trim(folder: Path, limit: int) -> int:
    """Gives the room that is left. Entries in use stay, even if they alone pass the limit."""
    entries = []
    for entry in _entries(folder):
        with suppress(FileNotFoundError):
            entries.append((entry.lstat().st_mtime, _disk_bytes(entry), entry))
    total = sum(size for _, size, _ in entries)
    spare = round(limit * _SPARE_SHARE)
    for used_at, size, entry in sorted(entries):
        is_unwanted = total > limit - spare or time.time() - used_at > _MOST_IDLE_SECONDS
        if is_unwanted and remove_unless_held(entry, folder):
            total -= size
    return max(limit - total, spare)


def _entries(folder: Path) -> Iterator[Path]:
    yield from (each for each in folder.iterdir() if KEY.fullmatch(each.name))
    for name in _EARLIER_FOLDERS:
        yield from (lock.parent for lock in (folder.parent / name).glob("*/.lock") if KEY.fullmatch(lock.parent.name))


def _disk_bytes(entry: Path) -> int:
    within = (os.path.join(parent, name) for parent, folders, files in os.walk(entry) for name in (*folders, *files))
    # Some file systems count a new file's blocks only later.
    return sum(max(status.st_blocks * 512, status.st_size) for status in map(os.lstat, (str(entry), *within)))
