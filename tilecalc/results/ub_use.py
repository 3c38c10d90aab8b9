"""How much of the UB a core's buffers take, in a plan and in a run."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol


class Buffers(Protocol):
    """What one declaration gives: `count` buffers of `bytes` each."""

    @property
    def name(self) -> str: ...
    @property
    def count(self) -> int: ...
    @property
    def bytes(self) -> int: ...


def used_bytes(declared: Iterable[Buffers]) -> int:
    return sum(each.count * each.bytes for each in declared)


def ub_document(capacity: int, declared: Sequence[Buffers]) -> dict[str, Any]:
    buffers = [{"name": each.name, "count": each.count, "bytes": each.bytes} for each in declared]
    return {"capacity": capacity, "used": used_bytes(declared), "buffers": buffers}
