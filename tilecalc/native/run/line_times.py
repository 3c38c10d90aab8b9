"""The busiest core's time by source line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from tilecalc.native.builds.arithmetic import arithmetic_of
from tilecalc.native.builds.symbols import users_lines
from tilecalc.native.child.kernel_records import BlockCycles, Place, Timings
from tilecalc.native.paths import shown_path
from tilecalc.native.run.recording import Recording, SourceLine
from tilecalc.timing.chip import ArithmeticCycles, ChipTiming
from tilecalc.timing.estimate import LineTime
from tilecalc.timing.profile import Pipe


@lru_cache(maxsize=16)
def block_cycles(library: Path, prices: ArithmeticCycles) -> tuple[BlockCycles, ...]:
    cycles: dict[int, float] = defaultdict(float)
    for each in arithmetic_of(library):
        cycles[each.bit] += each.times * prices.of(each.operation)
    return tuple(BlockCycles(*each) for each in sorted(cycles.items()))


def lines_of(places: Iterable[Place], recording: Recording) -> dict[Place, SourceLine | None]:
    """All addresses are looked up at once, since each look-up starts a program."""
    distinct = dict.fromkeys(places)
    in_code = [each for each in distinct if not each.file and each.addresses]
    found = users_lines(recording.library, [each.addresses[0] for each in in_code]) if in_code else []
    located = {place: SourceLine(*lines[0]) for place, lines in zip(in_code, found, strict=False) if lines}
    return {place: recording.locate(place) if place.file else located.get(place) for place in distinct}


def line_times(
    timings: Timings,
    lines: Mapping[Place, SourceLine | None],
    library: Path,
    chip: ChipTiming,
    microseconds_per_cycle: Mapping[Pipe, float],
) -> tuple[LineTime, ...]:
    """Largest first. A line has one for each pipe on which it works."""
    cycles: dict[tuple[SourceLine, Pipe], float] = defaultdict(float)
    for pipe, place, amount in timings.lines:
        if source := lines[place]:
            cycles[source, pipe] += amount
    for source, amount in _arithmetic(timings, library, chip.arithmetic):
        cycles[source, "scalar"] += amount
    times = (
        LineTime(shown_path(file), line, amount * microseconds_per_cycle[pipe], pipe)
        for ((file, line), pipe), amount in cycles.items()
    )
    return tuple(sorted(times, key=lambda each: -each.microseconds))


def _arithmetic(timings: Timings, library: Path, prices: ArithmeticCycles) -> Iterator[tuple[SourceLine, float]]:
    """The busiest core's is shared among the lines as that of all cores is."""
    if not timings.blocks:
        return
    once, total = dict(block_cycles(library, prices)), sum(each.cycles for each in timings.blocks)
    runs = {bit: cycles / once[bit] * timings.arithmetic / total for bit, cycles in timings.blocks}
    for bit, file, line, operation, times in arithmetic_of(library):
        if bit in runs:
            yield SourceLine(file, line), runs[bit] * times * prices.of(operation)
