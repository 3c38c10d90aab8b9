"""A golden that nobody asked for must not send the user's tensors anywhere. Some that are shipped call a server."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from tilecalc.native.judge.goldens.results import GoldenUnfit

_EVENTS = frozenset(f"socket.{name}" for name in ("connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname"))
_REASON = "it uses the network, which only a golden that you name may do. --golden runs it."
_INSIDE = ContextVar("inside", default=False)


class _UsesNetwork(BaseException):
    """No `except Exception` in the golden tries again."""


def _refuse(event: str, _arguments: object) -> None:
    if event in _EVENTS and _INSIDE.get():
        raise _UsesNetwork


@cache
def _watch() -> None:
    """A hook cannot be removed."""
    sys.addaudithook(_refuse)


@contextmanager
def offline() -> Iterator[None]:
    """For this thread. It guards against surprises, and is no sandbox."""
    _watch()
    token = _INSIDE.set(True)
    try:
        yield
    except _UsesNetwork:
        raise GoldenUnfit(_REASON) from None
    finally:
        _INSIDE.reset(token)
