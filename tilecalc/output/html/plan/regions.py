"""The coloured regions of a picture of the output: a region per step, else per core, else samples."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise

from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.verifier.combs import Comb, glued
from tilecalc.model.verifier.coverage import stored_combs
from tilecalc.model.verifier.extent import MOST_CORES
from tilecalc.output.html.frame import Frame, Grid
from tilecalc.output.html.panels import COLOURS, Layers, Region
from tilecalc.output.html.plan.stores import Loop, PatchFinder, TooDetailed, stores_of
from tilecalc.output.html.rects import Rect, joined
from tilecalc.rules.arith import ceil_div, round_down, round_up

_MOST_PATCHES = 1200
_MOST_CLOSE_UP_PATCHES = 250
_MOST_SAMPLES = 4096
_MOST_CLOSE_UP_SAMPLES = 512
_MOST_SAMPLED_ROWS = 64
_MOST_SAMPLED_CORES = 128


def output_grid(work: Workload) -> Grid:
    """Its rows are those of the merged axes, if there are several, as tiles are boxes of those."""
    axes = work.dims if len(work.dims) > 1 else [size for size in work.out.shape if size > 1]
    return Grid(work.out.name, work.out.shape, work.out.size, axes[-1] if len(axes) > 1 and work.out.size else None)


class SchedulePainter:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.stores = stores_of(schedule)
        self.cores = range(max((group.first_core + group.cores for group in schedule.groups if group.nests), default=0))
        self.tile: Rect | None = None
        if self.stores:
            copy = max((stores.copy for stores in self.stores), key=lambda copy: copy.bursts * copy.length)
            row_length = output_grid(schedule.work).row_length or copy.length
            rows = copy.bursts if copy.stride == row_length else ceil_div(copy.length, row_length)
            self.tile = Rect(0, rows, 0, copy.length)

    def layers(self, frame: Frame, is_close_up: bool) -> Layers:
        """The finest detail that fits."""
        most_patches = _MOST_CLOSE_UP_PATCHES if is_close_up else _MOST_PATCHES
        cores = None
        with suppress(TooDetailed):
            cores = self._core_regions(frame, most_patches)
        with suppress(TooDetailed):
            steps = self._step_regions(frame, most_patches)
            return Layers("steps", steps, steps if is_close_up else cores or [])
        if cores is not None:
            return Layers("cores", cores, cores)
        per_colour = 1 if len(self.cores) <= _MOST_SAMPLED_CORES else ceil_div(len(self.cores), COLOURS)
        samples = self._sampled_regions(frame, per_colour, _MOST_CLOSE_UP_SAMPLES if is_close_up else _MOST_SAMPLES)
        return Layers("samples", samples, samples if per_colour == 1 else [], per_colour)

    def _step_regions(self, frame: Frame, most_patches: int) -> list[Region]:
        """Exactly what each step writes in the window."""
        finder = PatchFinder(frame, most_patches)
        regions: dict[tuple[int, int], Region] = {}
        for stores in self.stores:
            for serial, patch in finder.find(stores.serial, stores.offset, stores.moved, stores.loops):
                place = stores.group.place(serial)
                regions.setdefault(place, Region(*place)).patches.append(patch)
        return [regions[place] for place in sorted(regions)]

    def _core_regions(self, frame: Frame, most_patches: int) -> list[Region]:
        """Exactly what each core writes in the window."""
        if len(self.cores) > MOST_CORES:
            raise TooDetailed
        finder, regions = PatchFinder(frame, most_patches), []
        for core, combs in self._combs_by_core.items():
            rects = [
                rect
                for start, run, loops in combs
                for _, patch in finder.find(0, start, run, [Loop(*loop) for loop in reversed(loops)])
                for rect in patch
            ]
            if rects:
                regions.append(Region(core, None, joined(rects)))
        return regions

    @cached_property
    def _combs_by_core(self) -> dict[int, list[Comb]]:
        combs = {}
        for group in self.schedule.groups:
            # Cutting a nest costs as much for each load as for the store.
            stores = [replace(nest, copies=(nest.store,)) for nest in group.nests]
            for core in range(group.first_core, group.first_core + group.cores) if stores else ():
                combs[core] = glued(stored_combs(self.schedule, _cut_alike(group, stores, core)))
        return combs

    def _sampled_regions(self, frame: Frame, cores_per_colour: int, most_samples: int) -> list[Region]:
        """A grid whose cells go by one of their elements. A region stands for `cores_per_colour` cores from its own."""
        window = frame.window
        rows = _cells(window.top, window.bottom, _MOST_SAMPLED_ROWS)
        columns = _cells(window.left, window.right, min(most_samples // len(rows), 256))
        rects: dict[int, list[Rect]] = {}
        for top, bottom, row in rows:
            cores = (self._core_at(frame.element(row, column)) for _, _, column in columns)
            firsts = [None if core is None else round_down(core, cores_per_colour) for core in cores]
            for first, run in groupby(zip(firsts, columns, strict=True), key=lambda sample: sample[0]):
                cells = [cell for _, cell in run]
                if first is not None:
                    rects.setdefault(first, []).append(Rect(top, bottom, cells[0][0], cells[-1][1]))
        return [Region(core, None, joined(rects[core])) for core in sorted(rects)]

    def _core_at(self, element: int) -> int | None:
        for stores in self.stores:
            if (serial := stores.aimed_at(element)) is not None:
                return stores.group.place(serial)[0]
        return None


def _cut_alike(group: CoreGroup, nests: list[Nest], core: int) -> list[Nest]:
    """A core's steps, with all nests cut at the same loop indices, so that whole and ragged tiles can be glued."""
    start = (core - group.first_core) * group.steps_per_core
    stop = start + group.steps_per_core
    strides = {stride for nest in nests for stride in nest.serial.strides if stride}
    edges = {edge for stride in strides for edge in (round_up(start, stride), round_down(stop, stride))}
    cuts = [start, *sorted(edge for edge in edges if start < edge < stop), stop]
    parts: list[Nest] = []
    for low, high in pairwise(cuts):
        stride = max((each for each in strides if low % each == high % each == 0), default=1)
        # A ragged nest's first step comes a little later, and `between` counts its loop from there.
        parts += [part for nest in nests for part in nest.between(low + nest.serial.base % stride, high)]
    return parts


def _cells(start: int, stop: int, most: int) -> list[tuple[int, int, int]]:
    """Each cell's start, stop and sample. Samples lie unevenly, so that they never fall in step with the cores."""
    count = min(stop - start, most)
    edges = pairwise(start + (stop - start) * at // count for at in range(count + 1))
    golden = 0x9E3779B97F4A7C15
    return [(low, high, low + ((high - low) * (at * golden % 2**64) >> 64)) for at, (low, high) in enumerate(edges, 1)]
