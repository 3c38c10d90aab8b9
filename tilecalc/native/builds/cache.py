"""The build cache. An entry is a folder or a note, named by a digest of what it was made from.

Each has a checksum, and one that is damaged counts as missing.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from tilecalc.machine import MachineLimit
from tilecalc.native.builds.cache_locks import hold, remove, sole_draft
from tilecalc.native.builds.cache_size import count_new, limit_bytes
from tilecalc.native.paths import STANDIN, cache_folder, cache_root

_CHECKSUM_FILE = ".checksum"
# Only precompiled headers are larger. To read all of one would slow every run.
_MOST_CHECKED_BYTES = 2**22


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        content = os.fsencode(part)
        hashed.update(b"%d:%b" % (len(content), content))
    return hashed.hexdigest()[:32]


@cache
def code_digest(*files: str) -> str:
    """For the key of a result that our own Python works out, so that another release works it out again."""
    return digest(*((STANDIN.parent / file).read_bytes() for file in files))


@contextmanager
def drafting(key: str) -> Iterator[Path]:
    """An empty folder in which to make this key's entry, while nobody else does."""
    limit_bytes()
    try:
        with sole_draft(cache_folder(), key) as draft:
            yield draft
    except OSError as error:
        raise MachineLimit(
            f"cannot write the build cache {cache_root()}: {error.strerror}. Set TILECALC_CACHE to another folder."
        ) from None


def found_folder(key: str) -> Path | None:
    entry = cache_folder() / key
    hold(entry)
    with suppress(OSError):
        if (entry / _CHECKSUM_FILE).read_bytes() == _checksum(entry):
            return entry
    return None


def keep_folder(key: str, made: Path) -> Path:
    """`made` lies within a draft."""
    # Another process may be using an equal one.
    if found := found_folder(key):
        return found
    (made / _CHECKSUM_FILE).write_bytes(_checksum(made))
    remove(cache_folder() / key)
    return _keep(key, made)


def found_note(key: str) -> Any:
    """None if there is none."""
    entry = cache_folder() / key
    hold(entry)
    with suppress(OSError):
        checksum, _, text = entry.read_bytes().partition(b"\n")
        if checksum == digest(text).encode():
            return json.loads(text)
    return None


def keep_note(key: str, value: object, draft: Path) -> None:
    """It replaces an earlier one."""
    text = json.dumps(value)
    (draft / "note").write_text(f"{digest(text)}\n{text}")
    _keep(key, draft / "note")


def _keep(key: str, made: Path) -> Path:
    entry = cache_folder() / key
    hold(entry)
    made.rename(entry)
    count_new(entry)
    return entry


def _checksum(folder: Path) -> bytes:
    facts = []
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names if name != _CHECKSUM_FILE):
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                content = file.read() if status.st_size <= _MOST_CHECKED_BYTES else file.read(2**16)
            facts.append(
                f"{path.removeprefix(str(folder))} {status.st_size} {status.st_mode & 0o100} {zlib.crc32(content)}"
            )
    return digest(*sorted(facts)).encode()


def made_once(key: str, name: str, make: Callable[[Path], object]) -> Path:
    """The cached file or folder. If it is missing, `make` writes it at the path that it is given."""
    if not (entry := found_folder(key)):
        with drafting(key) as draft:
            if not (entry := found_folder(key)):
                (draft / "made").mkdir()
                make(draft / "made" / name)
                entry = keep_folder(key, draft / "made")
    return entry / name


def remembered(key: str, work_out: Callable[[], object]) -> Any:
    """A small result that is slow to work out, as it comes back from JSON."""
    if (value := found_note(key)) is None:
        with drafting(key) as draft:
            if (value := found_note(key)) is None:
                value = json.loads(json.dumps(work_out()))
                keep_note(key, value, draft)
    return value


def generated_file(name: str, text: str) -> Path:
    return made_once(digest("file", name, text), name, lambda path: path.write_bytes(os.fsencode(text)))


def generated_folder(files: Mapping[str, str]) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(os.fsencode(text))

    return made_once(digest("folder", *(part for item in sorted(files.items()) for part in item)), "files", write)
