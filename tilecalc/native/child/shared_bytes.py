"""Memory that both Python and a child can map, for a tensor's values."""

import ctypes
import mmap
import os
import weakref
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

_LIBC = ctypes.CDLL(None, use_errno=True)
_MFD_CLOEXEC = 1


def memory_file() -> int:
    """The descriptor of a new file in memory. Conda's builds of Python have no os.memfd_create."""
    descriptor: int = _LIBC.memfd_create(b"tilecalc", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class SharedBytes:
    """It starts as zeros, and is freed with its last user."""

    def __init__(self, size_bytes: int) -> None:
        self.size_bytes = size_bytes
        self._view: memoryview | None = None
        self.descriptor = memory_file()
        weakref.finalize(self, os.close, self.descriptor)
        # An empty file cannot be mapped.
        os.ftruncate(self.descriptor, max(size_bytes, 1))

    @classmethod
    def of(cls, content: bytes) -> "SharedBytes":
        shared = cls(len(content))
        shared.fill(content, len(content))
        return shared

    def fill(self, block: bytes, size_bytes: int) -> None:
        """Repeats the block over the first bytes. Writing to the file is quicker than touching each fresh page."""
        at = 0
        while at < size_bytes:
            start = at % len(block)
            at += os.pwrite(self.descriptor, memoryview(block)[start : start + size_bytes - at], at)

    def array(self, dtype: "DTypeLike") -> "NDArray[Any]":
        """A flat view."""
        import numpy as np

        # Most are only written, and then never mapped here.
        self._view = (
            self._view if self._view is not None else memoryview(mmap.mmap(self.descriptor, 0))[: self.size_bytes]
        )
        return np.frombuffer(self._view, dtype)
