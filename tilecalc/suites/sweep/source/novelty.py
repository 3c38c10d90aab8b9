"""Which cases reached code that no case before them had."""

from pathlib import Path

from tilecalc.native.source.definition import HostAnswer
from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import SweptCase


class Novelty:
    def __init__(self) -> None:
        self.corpus: list[SweptCase] = []
        self._host = 0
        self._kernels: dict[Path | None, int] = {}
        # Also by the cases that were only offered, so that one of each kind is enough.
        self._promised = 0
        self._keys: set[object] = set()

    @property
    def host_blocks(self) -> int:
        return self._host.bit_count()

    def add(self, case: SweptCase, tried: Tried) -> None:
        kernel = self._kernels.get(tried.library, 0)
        if tried.host_reached & ~self._host or tried.reached & ~kernel:
            self.corpus.append(case)
        self._host |= tried.host_reached
        self._kernels[tried.library] = kernel | tried.reached
        self._keys.add((case.setting.number, tried.tiling_key))

    def promises(self, case: SweptCase, answer: HostAnswer) -> bool:
        """Whether the host takes a new path for it, or chooses a key that its dtype row has not run."""
        key = (case.setting.number, answer.tiling_key)
        is_new = bool(answer.reached & ~(self._host | self._promised)) or key not in self._keys
        self._promised |= answer.reached
        self._keys.add(key)
        return is_new
