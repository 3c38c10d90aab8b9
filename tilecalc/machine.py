"""What this machine lets us use. Running out of it is never a verdict on the user's code."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tilecalc.errors import InputError

# By the name of the resource: the option of `ulimit`, what it limits, and the size and name of its unit.
_LIMITS = {
    "AS": ("-v", "virtual memory", 1024, " KiB"),
    "DATA": ("-d", "data", 1024, " KiB"),
    "CPU": ("-t", "CPU time", 1, " s"),
    "NOFILE": ("-n", "open files", 1, ""),
    "FSIZE": ("-f", "the size of files", 1024, " KiB"),
}
_SCARCE = {errno.ENOMEM: None, errno.EFBIG: None, errno.EMFILE: "-n", errno.ENFILE: "-n", errno.EAGAIN: "-u"}
# A thread's stack and heap, and the tensors of its case.
_ADDRESSES_PER_CASE = 2**29
_FILES_PER_CASE = 64
# Every machine has some limit on them.
_USUAL_OPEN_FILES = 1024


def _limit(name: str) -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    soft, _ = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))
    return None if soft == resource.RLIM_INFINITY else soft


def memory_limit_bytes() -> int | None:
    return min((limit for limit in map(_limit, ("AS", "DATA")) if limit is not None), default=None)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def room_for_threads(wanted: int) -> int:
    """How many cases one process can hold at once. No result depends on it."""
    limits = ((memory_limit_bytes(), _ADDRESSES_PER_CASE), (_limit("NOFILE"), _FILES_PER_CASE))
    return max(min([wanted, *(limit // each - 1 for limit, each in limits if limit is not None)]), 1)


class MachineLimit(InputError):
    """Something did not fit this machine. The message names the limits that are set."""

    @classmethod
    def because(cls, cause: str) -> "MachineLimit":
        limits = [
            f"{what} to {limit // unit:,}{unit_name} (ulimit {option})"
            for name, (option, what, unit, unit_name) in _LIMITS.items()
            if (limit := _limit(name)) is not None and (name != "NOFILE" or limit < _USUAL_OPEN_FILES)
        ]
        advice = (
            f"This machine limits {' and '.join(limits)}. Raise that" if limits else "Use a larger or less busy machine"
        )
        return cls(f"There is no verdict, because {cause}. {advice}, or try smaller shapes.")


@contextmanager
def naming_limits() -> Iterator[None]:
    """Turns a lack of memory, files or processes into a MachineLimit."""
    try:
        yield
    except MemoryError:
        raise MachineLimit.because("tilecalc ran out of memory") from None
    except OSError as error:
        if error.errno not in _SCARCE:
            raise
        option = _SCARCE[error.errno]
        cause = f"the system reports: {error.strerror}" + (f" (see ulimit {option})" if option else "")
        raise MachineLimit.because(cause) from None
