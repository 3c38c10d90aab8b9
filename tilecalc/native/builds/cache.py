"""The build cache: files named by what they were made from, which concurrent runs share safely."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.native.paths import cache_root


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        content = os.fsencode(part)
        hashed.update(b"%d:%b" % (len(content), content))
    return hashed.hexdigest()[:32]


@contextmanager
def workshop(folder: Path) -> Iterator[Path]:
    """Locks a folder of the cache, and gives a scratch folder within it. Finished files are renamed out of that."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            scratch = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"cannot write the build cache {cache_root()}: {error.strerror}. Set TILECALC_CACHE to another folder."
        ) from None


def made_once(kind: str, key: str, name: str, make: Callable[[Path], object]) -> Path:
    """The cached file or folder. If it is missing, `make` writes it at the path that it is given."""
    path = cache_root() / kind / key / name
    if not os.path.exists(path):
        with workshop(path.parent) as scratch:
            if not path.exists():
                make(scratch / name)
                (scratch / name).rename(path)
    return path


def generated_file(name: str, text: str) -> Path:
    return made_once("source", digest(name, text), name, lambda path: path.write_bytes(os.fsencode(text)))


def generated_folder(files: Mapping[str, str]) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(os.fsencode(text))

    return made_once("source", digest(*(part for item in sorted(files.items()) for part in item)), "files", write)
