"""Between the runner's timing observer and the estimate."""

from collections.abc import Callable, Iterable, Mapping
from enum import Flag, auto
from typing import NamedTuple

from tilecalc.native.child.kernel_records import (
    KernelRequest,
    Memory,
    OutlinedCore,
    OutlineRequest,
    Place,
    TimedBar,
    TimedCore,
    TimingRequest,
    Timings,
)
from tilecalc.native.paths import shown_path
from tilecalc.native.run.buffer_names import buffer_name
from tilecalc.native.run.line_times import block_cycles, line_times, lines_of
from tilecalc.native.run.recording import Recording, SourceLine
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.timing.chip import ChipTiming, timing_of
from tilecalc.timing.estimate import Estimate, estimate_of, time_text
from tilecalc.timing.notes import Note, Room
from tilecalc.timing.profile import COPY_PIPES, Pipe, PipeCycles, Profile, busy_microseconds
from tilecalc.timing.tracks import Bar, Interval, Outline, Track

_Search = Callable[[], SourceLine | None]
_Lines = Mapping[Place, SourceLine | None]
# For how many cores the calls are kept, and how many of each.
_TRACKS = (4, 5000)
_OUTLINES = OutlineRequest(cores=72, bars=600, opening_bars=120)
# The kernel's own. They hold a load back however many buffers its queue has.
_OWN_WAITS = ("WaitFlag", "Lock")


class Detail(Flag):
    """What is kept of a timed run. The total always is."""

    TOTAL = auto()
    TIMELINE = auto()
    OUTLINES = auto()


class Timed(NamedTuple):
    estimate: Estimate
    tracks: tuple[Track, ...]
    outlines: tuple[Outline, ...]
    # The estimate's notes, with their lines.
    findings: tuple[Finding, ...]


def with_timing(request: KernelRequest, chip: ChipTiming | None, detail: Detail | None) -> KernelRequest:
    if chip is None or detail is None:
        return request
    reuse_bytes = chip.cache_bytes / max(min(request.block_dim, request.limits.cores), 1)
    shares, blocks = chip.miss_shares(_tensor_bytes(request)), block_cycles(request.library, chip.arithmetic)
    tracks = _TRACKS if Detail.TIMELINE in detail else (0, 0)
    outlines = _OUTLINES if Detail.OUTLINES in detail else None
    return request._replace(timing=TimingRequest(chip, shares, reuse_bytes, *tracks, outlines, blocks))


def plain_estimate(request: KernelRequest, recording: Recording, soc: Chip) -> Estimate | None:
    """With no source lines. None if the run was not timed, or did not get to its end."""
    timings, chip = recording.answer.timings, timing_of(soc)
    if timings is None or chip is None or recording.status != "finished":
        return None
    profile = profile_of(timings, request, chip)
    declared_bytes = sum(each.buffers * each.bytes_each for each in recording.answer.buffers)
    # A kernel that places its tensors itself declares nothing, and uses at least one tile per copy of a step.
    used_bytes = declared_bytes or profile.copied_bytes / profile.steps
    return estimate_of(profile, chip, Room(request.limits.cores, request.limits.usable_ub_bytes / max(used_bytes, 1)))


def timed(
    request: KernelRequest, recording: Recording, soc: Chip, block_dim_line: _Search = lambda: None
) -> Timed | None:
    estimate, timings, chip = plain_estimate(request, recording, soc), recording.answer.timings, timing_of(soc)
    if not (estimate and timings and chip):
        return None
    places = [each.place for each in timings.lines]
    places += (call.place for track in timings.tracks for call in track.calls)
    places += (bar.place for core in timings.outlines for bar in core.bars)
    lines = lines_of(places, recording)
    busy = busy_microseconds(profile_of(timings, request, chip), chip)
    per_cycle = {each.pipe: busy[each.pipe] / (each.busy or 1) for each in timings.pipes}
    estimate = estimate._replace(lines=line_times(timings, lines, recording.library, chip, per_cycle))
    findings = tuple(_finding(note, estimate, timings, recording, block_dim_line) for note in estimate.notes)
    notes = (
        note._replace(file=each.file and shown_path(each.file), line=each.line)
        for note, each in zip(estimate.notes, findings, strict=True)
    )
    launch = estimate.launch_microseconds
    clock = _Clock(launch, (estimate.microseconds - launch) / (timings.cycles or 1), chip.megahertz)
    tracks = tuple(_track(each, clock, lines) for each in timings.tracks)
    outlines = tuple(_outline(each, clock, lines) for each in timings.outlines)
    return Timed(estimate._replace(notes=tuple(notes)), tracks, outlines, findings)


def _tensor_bytes(request: KernelRequest) -> list[int]:
    """By memory. A workspace is mostly the toolkit's part, which no kernel touches."""
    return [0 if memory.role == "workspace" else memory.size_bytes for memory in request.memories]


def _starts_with_values(memory: Memory) -> bool:
    return memory.role == "input" or (memory.role == "output" and memory.initialised)


def profile_of(timings: Timings, request: KernelRequest, chip: ChipTiming) -> Profile:
    pipes = {
        each.pipe: PipeCycles(each.busy, each.streaming, each.short_bursts.sum, each.unaligned.sum)
        for each in timings.pipes
    }
    # A core that never stops issuing calls has late loads, but not because they wait.
    is_issuing = pipes["scalar"].busy - pipes["scalar"].streaming > 0.9 * timings.cycles
    # A tensor that bypasses the cache leaves it to the others.
    sizes = [
        size * (not each.bypasses_cache) for size, each in zip(_tensor_bytes(request), timings.traffic, strict=True)
    ]
    memory_bytes = sum(
        fresh + repeated if bypasses else fresh * share
        for (fresh, repeated, bypasses), share in zip(timings.traffic, chip.miss_shares(sizes), strict=True)
    )
    return Profile(
        request.block_dim,
        timings.cycles,
        pipes,
        timings.copies,
        timings.copied_bytes.sum,
        steps=timings.steps + 1,
        overlaps=timings.early_steps > timings.steps / 4 or is_issuing or not timings.hindrance.call,
        cache_bytes=sum(each.fresh_bytes + each.repeated_bytes for each in timings.traffic) - memory_bytes,
        memory_bytes=memory_bytes,
        unaligned_bytes=timings.unaligned_bytes,
        tensor_bytes=sum(_tensor_bytes(request)),
        input_bytes=sum(each.size_bytes for each in request.memories if _starts_with_values(each)),
        has_host=request.framework_launch,
    )


def _finding(
    note: Note, estimate: Estimate, timings: Timings, recording: Recording, block_dim_line: _Search
) -> Finding:
    """It names the line that costs most of what the note is about."""
    tallies = {
        Code.SMALL_COPY: [timings.copied_bytes],
        Code.SHORT_BURSTS: [pipe.short_bursts for pipe in timings.pipes],
        Code.UNALIGNED_GM: [pipe.unaligned for pipe in timings.pipes],
    }
    related = None
    if note.code in tallies:
        source = recording.locate(max(tallies[note.code], key=lambda tally: tally.sum).place)
    elif note.code is Code.SCALAR_LOOP:
        source = next((SourceLine(each.file, each.line) for each in estimate.lines if each.pipe == "scalar"), None)
    elif note.code is Code.NO_OVERLAP:
        source = recording.locate(timings.hindrance.place)
        note, related = _with_hindrance(note, timings, recording)
    else:
        source = block_dim_line()
    gain = f"The estimate falls from {time_text(estimate.microseconds)} to {time_text(note.microseconds)}"
    file, line = source or (None, None)
    return Finding(
        note.code, f"{note.observed} {gain} {note.change}.", note.help, file=file, line=line, related=related
    )


def _with_hindrance(note: Note, timings: Timings, recording: Recording) -> tuple[Note, SourceLine | None]:
    """And where the buffer is declared, if one is to blame."""
    call, _, holds_scalar_pipe, address = timings.hindrance
    call = "access" if call == "pointer" else call
    if holds_scalar_pipe:
        observed = f"The next tile's loads come after this {call}, which waits, so more buffers alone gain nothing."
        return note._replace(
            observed=observed, help="Start the next tile's loads, into a second buffer, before this line."
        ), None
    if call in _OWN_WAITS:
        observed = f"Each load waits at this {call} for the last tile's work, so more buffers alone gain nothing."
        way_out = "Load into a second buffer, and wait here only for the work on that buffer."
        return note._replace(observed=observed, help=way_out), None
    for place, start, count, bytes_each in recording.answer.buffers:
        if count == 1 and start <= address < start + bytes_each and (declared := recording.locate(place)):
            name = buffer_name(declared)
            observed = f"{name} has one buffer, so each load waits at this {call} until the last tile has left it."
            return note._replace(observed=observed, help=f"Give {name} two buffers."), declared
    observed = f"Each tile's load waits at this {call} until the last tile is computed."
    return note._replace(observed=observed, help="Load into a second buffer, or free the first one sooner."), None


class _Clock(NamedTuple):
    """The wait for the shared memory is spread evenly. It makes copies longer, and delays the other calls."""

    launch_microseconds: float
    per_cycle: float
    megahertz: float

    def at(self, cycle: float) -> float:
        return self.launch_microseconds + cycle * self.per_cycle

    def length(self, pipe: Pipe, cycles: float) -> float:
        return cycles * (self.per_cycle if pipe in COPY_PIPES else 1 / self.megahertz)


def _shown(source: SourceLine | None) -> tuple[str | None, int | None]:
    return (shown_path(source.file), source.line) if source else (None, None)


def _track(track: TimedCore, clock: _Clock, lines: _Lines) -> Track:
    intervals = []
    for pipe, call, start_cycle, end_cycle, calls, place in track.calls:
        start = clock.at(start_cycle)
        end = start + clock.length(pipe, end_cycle - start_cycle)
        intervals.append(Interval(pipe, call, start, end, calls, *_shown(lines[place])))
    return Track(track.core, tuple(intervals), track.is_whole)


def _outline(core: OutlinedCore, clock: _Clock, lines: _Lines) -> Outline:
    def bars(records: Iterable[TimedBar]) -> tuple[Bar, ...]:
        return tuple(
            Bar(pipe, call, *_shown(lines[place]), clock.at(start), clock.length(pipe, cycles), calls)
            for pipe, call, start, cycles, calls, place in records
        )

    start, end = clock.at(core.start), clock.at(core.end)
    return Outline(core.core, start, end, bars(core.bars), core.slice_cycles * clock.per_cycle, bars(core.opening))
