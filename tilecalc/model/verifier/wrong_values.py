"""Every output element that a nest computes from a wrong input element. The proof stops at the first."""

from collections.abc import Iterable
from math import prod

import numpy as np
from numpy.typing import NDArray

from tilecalc.model.kernel.schedule import Copy, Nest, Schedule
from tilecalc.model.verifier.pairing import broadcast_terms
from tilecalc.rules.arith import row_major_strides

Elements = NDArray[np.int64]

# Working out a step's offsets takes about as long as checking this many elements.
_ELEMENTS_PER_STEP = 64
# No tensor is this long, so an offset past it is as wrong as any larger one.
_FAR = 2**62 + 2**61


def wrong_elements(schedule: Schedule, nest: Nest, index: int, most_elements: int) -> tuple[Elements, bool]:
    """Those that get the wrong element of input `index`, and whether `most_elements` allowed a look at every step."""
    work, store, load = schedule.work, nest.store, nest.copies[index]
    stored = schedule.moved(store, work.out.dtype.bytes)
    tile = (*store.extents[:-1], stored) if store.length == store.extents[-1] else store.extents
    step_elements = max(prod(tile), store.bursts * stored)
    if step_elements > most_elements or max(store.stride, load.stride, load.length) * store.bursts > _FAR // 4:
        return np.empty(0, np.int64), False
    numbers = _chosen_steps(nest.steps, most_elements // (step_elements + _ELEMENTS_PER_STEP))
    steps = list(map(nest.indices_of, numbers))

    def offsets(copy: Copy) -> Elements:
        return np.array([min(max(copy.offset_at(step), -_FAR), _FAR) for step in steps], np.int64)[:, None]

    positions = np.indices(tile, np.int64).reshape(len(tile), -1)
    target, is_stored = _from_offset(positions, store, stored)
    source, is_loaded = _from_offset(positions, load, schedule.moved(load, work.inputs[index].dtype.bytes))
    targets = offsets(store) + target
    wanted = sum(factor * (targets // divisor) for factor, divisor in broadcast_terms(work.inputs[index], work.dims))
    wrong = targets[is_stored & ~(is_loaded & (offsets(load) + source == wanted))]
    if store.bursts == 1 and load.extents != store.extents:
        # Expansion makes whole rows only. A store that is longer takes the rest from stale memory.
        expanded = row_major_strides((1, *store.extents), store.pitch)[0]
        wrong = np.append(wrong, offsets(store) + np.arange(expanded, stored))
    return wrong[(wrong >= 0) & (wrong < work.out.size)], len(steps) == nest.steps


def _chosen_steps(steps: int, most: int) -> Iterable[int]:
    """All, or else the first ones and as many again that are spread evenly up to the last."""
    half = max(most // 2, 1)
    return range(steps) if steps <= most else {*range(half), *((at + 1) * (steps - 1) // half for at in range(half))}


def _from_offset(positions: Elements, copy: Copy, moved: int) -> tuple[Elements, NDArray[np.bool_]]:
    """For each position in the tile: how far its element lies from the copy's offset, and whether it is moved."""
    strides = row_major_strides(copy.extents, copy.pitch)
    in_ub = np.array([s if extent > 1 else 0 for s, extent in zip(strides, copy.extents, strict=True)]) @ positions
    if copy.bursts == 1:
        return in_ub, in_ub < moved
    burst, in_burst = np.divmod(in_ub, copy.ub_stride)
    return burst * copy.stride + in_burst, (burst < copy.bursts) & (in_burst < moved)


def runs_of(elements: Elements) -> list[tuple[int, int]]:
    """At least one element, in any order and perhaps repeated, as runs of (start, stop) in order."""
    elements = np.sort(elements)
    lasts = np.flatnonzero(np.diff(elements) > 1)
    starts, stops = np.append(elements[0], elements[lasts + 1]), np.append(elements[lasts], elements[-1]) + 1
    return list(zip(starts.tolist(), stops.tolist(), strict=True))
