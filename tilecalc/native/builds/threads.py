"""Sharing builds among threads."""

from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from typing import Generic, TypeVar

from tilecalc.machine import usable_cpus

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


class Once(Generic[_Value]):
    """Each key's value is made once, however many threads ask. Other keys do not wait for it. An error is not kept."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}
        self._values: dict[Hashable, _Value] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        if key not in self._values:
            with self._locks.setdefault(key, Lock()):
                if key not in self._values:
                    self._values[key] = make()
        return self._values[key]


def in_parallel(function: Callable[[_Item], _Value], items: Sequence[_Item]) -> list[_Value]:
    """If several fail, the error is that of the first in the list."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(usable_cpus()) as pool:
        return list(pool.map(function, items))
