"""The coloured regions of a picture of the output: a region per step, else per core, else samples."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Nest, Schedule
from tilecalc.model.verifier.combs import glued, stored_by
from tilecalc.output.html.frame import Frame, Patch, Rect
from tilecalc.output.html.stores import Loop, PatchFinder, Place, Stores, TooDetailed, copy_text, stores_of

_MOST_CORES = 256
_MOST_SAMPLES = 4096
_MOST_SAMPLED_ROWS = 64


@dataclass(slots=True)
class Region:
    core: int
    # None where the region is not one step's.
    step: int | None = None
    tip: str = ""
    patches: list[Patch] = field(default_factory=list)


def step_regions(schedule: Schedule, frame: Frame, most_patches: int) -> list[Region]:
    """Exactly what each step writes in the window."""
    finder = PatchFinder(frame, most_patches)
    regions: dict[tuple[int, int], Region] = {}
    for stores in stores_of(schedule):
        for place, patch in finder.find(stores.first, stores.moved, stores.loops):
            core, step = stores.group.place(place.serial)
            if (core, step) not in regions:
                written = copy_text(schedule.work.out, place.offset, stores.moved, stores.copy)
                regions[core, step] = Region(core, step, f"core {core}, step {step} writes {written}")
            regions[core, step].patches.append(patch)
    return [regions[key] for key in sorted(regions)]


def core_regions(schedule: Schedule, frame: Frame, most_patches: int) -> list[Region]:
    """Exactly what each core writes in the window."""
    if sum(group.cores for group in schedule.groups if group.nests) > _MOST_CORES:
        raise TooDetailed
    finder, out = PatchFinder(frame, most_patches), schedule.work.out
    regions = []
    for core, nests in _stores_by_core(schedule):
        combs = glued([stored_by(nest, run) for nest in nests if (run := schedule.moved(nest.store, out.dtype.bytes))])
        patches, stops = [], []
        for start, run, comb_loops in combs:
            loops = [Loop(*loop) for loop in reversed(comb_loops)]
            patches += [patch for _, patch in finder.find(Place(0, start), run, loops)]
            stops.append(start + run + sum(loop.stride * (loop.times - 1) for loop in loops))
        if patches:
            verb = "writes" if len(combs) == 1 and not combs[0].loops else "writes within"
            steps = counted(sum(nest.steps for nest in nests), "step")
            tip = f"core {core} {verb} {out.name}[{min(comb.start for comb in combs)}:{max(stops)}] in {steps}"
            regions.append(Region(core, None, tip, patches))
    return regions


def _stores_by_core(schedule: Schedule) -> Iterator[tuple[int, list[Nest]]]:
    for group in schedule.groups:
        # Cutting a nest costs as much for each load as for the store.
        without_loads = replace(group, nests=[replace(nest, copies=(nest.store,)) for nest in group.nests])
        for core in range(group.first_core, group.first_core + group.cores) if group.nests else ():
            yield core, without_loads.nests_of(core)


def sampled_regions(schedule: Schedule, frame: Frame, cores_per_colour: int) -> list[Region]:
    """A grid whose cells go by one of their elements. A region stands for `cores_per_colour` cores from its own."""
    window, all_stores = frame.window, stores_of(schedule)
    rows = _cells(window.top, window.bottom, _MOST_SAMPLED_ROWS)
    columns = _cells(window.left, window.right, min(_MOST_SAMPLES // len(rows), 256))
    regions: dict[int, Region] = {}
    for top, bottom, row in rows:
        elements = (row * frame.row_length + column for _, _, column in columns)
        cores = (_core_at(all_stores, element) if element < frame.size else None for element in elements)
        firsts = [None if core is None else core - core % cores_per_colour for core in cores]
        for first, run in groupby(zip(firsts, columns, strict=True), key=lambda sample: sample[0]):
            cells = [cell for _, cell in run]
            if first is not None:
                regions.setdefault(first, Region(first)).patches.append([Rect(top, bottom, cells[0][0], cells[-1][1])])
    return [regions[core] for core in sorted(regions)]


def _cells(start: int, stop: int, most: int) -> list[tuple[int, int, int]]:
    """Each cell's start, stop and sample. Samples lie unevenly, so that they never fall in step with the cores."""
    count = min(stop - start, most)
    edges = pairwise(start + (stop - start) * at // count for at in range(count + 1))
    golden = 0x9E3779B97F4A7C15
    return [(low, high, low + ((high - low) * (at * golden % 2**64) >> 64)) for at, (low, high) in enumerate(edges, 1)]


def _core_at(all_stores: list[Stores], element: int) -> int | None:
    for stores in all_stores:
        if place := stores.aimed_at(element):
            return stores.group.place(place.serial)[0]
    return None
