"""A run's tensors as .npy files. A file that tilecalc did not write is never replaced."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from tilecalc.errors import InputError, printable
from tilecalc.files import replace_file
from tilecalc.native.launch.arrays import Array, widened

# It follows the array, where numpy does not look. With it comes a checksum of the file's name and content.
_MARK = b"\ntilecalc "
_TRAILER_BYTES = len(_MARK) + 8
_KEY = "save_tensors"


def require_folder(folder: Path) -> None:
    """Before the run, which may be long."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder.", key=_KEY)


def save_tensors(tensors: Mapping[str, Any], folder: Path) -> None:
    paths = {key: folder / f"{key}.npy" for key in tensors}
    try:
        # The user may have given one of them with --data. It stays if it has the same values.
        theirs = {key: path for key, path in paths.items() if os.path.lexists(path) and not _is_ours(path)}
        if taken := [path.name for key, path in theirs.items() if not _holds(path, tensors[key])]:
            problem = f"{printable(str(folder))} has {', '.join(taken)}, which tilecalc did not write."
            raise InputError(f"{problem} Nothing was saved; name another folder.", key=_KEY)
        folder.mkdir(parents=True, exist_ok=True)
        for key, path in paths.items():
            if key not in theirs:
                replace_file(path, _content(path.name, tensors[key]))
        # The golden of an earlier run would pass for this one's.
        for key in (each.removesuffix("out") + "golden" for each in tensors if each.endswith(".out")):
            if key not in tensors and _is_ours(stale := folder / f"{key}.npy"):
                stale.unlink()
    except OSError as error:
        raise InputError(f"cannot write to {printable(str(folder))}: {error.strerror}.", key=_KEY) from None


def _plain(array: Array) -> Array:
    """numpy's files have no bfloat16, and no floats of 8 or 4 bits. float32 holds their values exactly."""
    is_foreign = array.dtype.kind == "V" or (array.dtype.kind, array.itemsize) == ("f", 1)
    return widened(array.reshape(-1)).reshape(array.shape) if is_foreign else array


def _trailer(name: str, content: bytes | memoryview) -> bytes:
    return b"%b%08x" % (_MARK, crc32(content, crc32(name.encode())))


def _content(name: str, array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, _plain(array), allow_pickle=False)
    stream.write(_trailer(name, stream.getbuffer()))
    return stream.getvalue()


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    content = memoryview(path.read_bytes())
    return content[-_TRAILER_BYTES:] == _trailer(path.name, content[:-_TRAILER_BYTES])


def _holds(path: Path, array: Array) -> bool:
    try:
        stored = np.load(path, allow_pickle=False) if path.is_file() else None
    except (ValueError, EOFError):
        return False
    if not isinstance(stored, np.ndarray) or stored.shape != array.shape:
        return False
    return stored.tobytes() == array.tobytes() or (
        stored.dtype.kind in "biufc" and np.array_equal(stored, _plain(array), equal_nan=True)
    )
