"""What a search for operators met besides those that it sweeps."""

from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

NOTHING_FOUND = "No operator with a host or a launcher was found."


class Reason(str, Enum):
    """Why a folder is not swept, though it may hold an operator or a part of one."""

    AI_CPU = "an operator for the AI CPU"
    HOST_CODE_ONLY = "host code with no OpDef and no kernel"
    INSIDE_OPERATOR = "among the tests or build products of the operator that was named"
    INSTALLED = "installed Python packages"
    EDITORS_COPIES = "an editor's copies of files"
    CACHE = "tilecalc's build cache"
    BROKEN_LINK = "a link that leads nowhere"
    LINK_UPWARDS = "a link to a folder that holds it"

    __str__ = str.__str__


class PassedOver(NamedTuple):
    path: Path
    reason: Reason


class NotSwept(NamedTuple):
    """All this is listed, and does not change the exit status."""

    kernels_without_host: Sequence[Path] = ()
    passed_over: Sequence[PassedOver] = ()

    @property
    def by_reason(self) -> dict[str, list[Path]]:
        paths = {"a kernel with no host": list(self.kernels_without_host)} if self.kernels_without_host else {}
        for path, reason in self.passed_over:
            paths.setdefault(str(reason), []).append(path)
        return paths
