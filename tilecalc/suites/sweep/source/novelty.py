"""Which cases reached code that no case before them had."""

from pathlib import Path

from tilecalc.native.source.definition import HostAnswer
from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.host_paths import HostPaths


class Novelty:
    def __init__(self) -> None:
        self.corpus: list[SweptCase] = []
        self._host = 0
        self._kernels: dict[Path | None, int] = {}
        # Also by the cases that were only offered, so that one of each kind is enough.
        self._promised = HostPaths()

    @property
    def host_blocks(self) -> int:
        return self._host.bit_count()

    def add(self, case: SweptCase, tried: Tried) -> None:
        kernel = self._kernels.get(tried.library, 0)
        if tried.host_reached & ~self._host or tried.reached & ~kernel:
            self.corpus.append(case)
        self._host |= tried.host_reached
        self._kernels[tried.library] = kernel | tried.reached
        self._promised.add(tried.host_reached, tried.tiling_key, case.setting)

    def promises(self, case: SweptCase, answer: HostAnswer) -> bool:
        """Whether the host takes a new path for it, or chooses a key that its dtype row has not run."""
        return self._promised.enter(answer, case.setting)
