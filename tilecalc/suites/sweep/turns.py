"""Mixing several streams of cases, so that each kind comes early."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")


def in_turn(lists: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    waiting = [iter(each) for each in lists]
    while waiting:
        items = waiting.pop(0)
        for item in islice(items, 1):
            yield item
            waiting.append(items)
