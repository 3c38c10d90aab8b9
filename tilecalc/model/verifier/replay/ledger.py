"""The replay's record of which core wrote what, kept as runs so that it does not grow with the tensor."""

import numpy as np

from tilecalc.model.verifier.replay.tensors import Offsets

# Puts each core's runs into a range of its own. The replay's tensors have at most 2^32 elements.
_CORE_SPACING = 2**33


class StoreLedger:
    def __init__(self, size: int) -> None:
        self.size = size
        self.cores_overlap = False
        self._starts = self._stops = np.empty(0, np.int64)
        self._open: list[tuple[Offsets, Offsets]] = []

    def record(self, cores: Offsets, starts: Offsets, length: int) -> None:
        """Stores of one length: one row of `starts` for each entry of `cores`."""
        # Steps that each go on where the last one stopped are joined first, which leaves little to sort.
        goes_on = (cores[1:] == cores[:-1]) & (starts[1:] - starts[:-1] == length).all(axis=1)
        heads, tails = (np.flatnonzero(np.concatenate(each)) for each in (([True], ~goes_on), (~goes_on, [True])))
        shift = cores[heads, None] * _CORE_SPACING
        first, last = (np.minimum(np.maximum(edge, 0), self.size) for edge in (starts[heads], starts[tails] + length))
        inside = first < last
        self._open.append(_merged((first + shift)[inside], (last + shift)[inside])[:2])

    def close_cores(self) -> None:
        """The cores recorded so far have finished. What a core wrote twice itself is no overlap."""
        if not self._open:
            return
        starts, stops, _ = _merged(*(np.concatenate(edges) for edges in zip(*self._open, strict=True)))
        self._open = []
        self._starts, self._stops, overlap = _merged(
            np.concatenate([self._starts, starts % _CORE_SPACING]), np.concatenate([self._stops, stops % _CORE_SPACING])
        )
        self.cores_overlap |= overlap

    @property
    def written(self) -> int:
        return int((self._stops - self._starts).sum())


def _merged(starts: Offsets, stops: Offsets) -> tuple[Offsets, Offsets, bool]:
    """The union of some runs, and whether any two of them overlap."""
    if len(starts) < 2:
        return starts, stops, False
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(stops[order])
    breaks = starts[1:] > reach[:-1]
    overlap = bool((starts[1:] < reach[:-1]).any())
    return starts[np.concatenate([[True], breaks])], reach[np.concatenate([breaks, [True]])], overlap
