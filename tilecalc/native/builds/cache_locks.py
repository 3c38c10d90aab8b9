"""How processes share the build cache. The system frees each of these locks when its process ends, in any way."""

import fcntl
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tilecalc.threads import Once

KEY = re.compile(r"[0-9a-f]{32}")


class _Holds:
    """The entries that processes use. Each locks one byte of a shared file, so any number need one descriptor."""

    def __init__(self, folder: Path) -> None:
        # It is never closed, since that would free all of them.
        self._descriptor = os.open(folder / "in-use", os.O_RDWR | os.O_CREAT, 0o666)
        # A process's locks do not stop that process itself.
        self._own: set[str] = set()
        self._lock = threading.Lock()

    def hold(self, name: str) -> None:
        with self._lock:
            if name not in self._own:
                self._set(name, fcntl.LOCK_SH)
                self._own.add(name)

    def remove_unless_held(self, entry: Path) -> bool:
        with self._lock:
            if entry.name in self._own:
                return False
            try:
                self._set(entry.name, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                return False
            try:
                remove(entry)
            finally:
                self._set(entry.name, fcntl.LOCK_UN)
            return True

    def _set(self, name: str, operation: int) -> None:
        fcntl.lockf(self._descriptor, operation, 1, int(name[:15], 16))


_HOLDS: Once[_Holds] = Once()


def _holds(folder: Path) -> _Holds:
    # A forked process does not inherit these locks.
    return _HOLDS.get((folder, os.getpid()), lambda: _Holds(folder))


def hold(entry: Path) -> None:
    """Keeps the entry, or one that is about to be made, until this process ends. Marks it as used now."""
    # A cache that cannot be written can still be read.
    with suppress(OSError):
        _holds(entry.parent).hold(entry.name)
        os.utime(entry)


def remove_unless_held(entry: Path, cache_folder: Path) -> bool:
    return _holds(cache_folder).remove_unless_held(entry)


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def sole_draft(cache_folder: Path, key: str) -> Iterator[Path]:
    """Waits until no other thread or process makes this key, and gives an empty folder to make it in."""
    drafts = cache_folder / "drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    with _drafts_of(drafts / key, fcntl.LOCK_EX):
        # The compiler of a killed build may still write, so no name is used twice.
        yield Path(tempfile.mkdtemp(prefix=f"{key}.", dir=drafts))


def remove_abandoned_drafts(cache_folder: Path) -> None:
    drafts = cache_folder / "drafts"
    for key in filter(KEY.fullmatch, {name.partition(".")[0] for name in os.listdir(drafts)}):
        with suppress(BlockingIOError), _drafts_of(drafts / key, fcntl.LOCK_EX | fcntl.LOCK_NB):
            pass


@contextmanager
def _drafts_of(lock_file: Path, operation: int) -> Iterator[None]:
    """Locks a key. At the end, it removes the key's drafts and the lock's file."""
    while True:
        with lock_file.open("a") as lock:
            fcntl.flock(lock, operation)
            try:
                if not os.path.samestat(os.fstat(lock.fileno()), lock_file.stat()):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield
            finally:
                for path in [*lock_file.parent.glob(f"{lock_file.name}.*"), lock_file]:
                    remove(path)
            return
