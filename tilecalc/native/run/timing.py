"""Between the runner's timing observer and the estimate."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from tilecalc.native.child.kernel_records import KernelRequest, Place, TimingRequest, Timings
from tilecalc.native.paths import shown_path
from tilecalc.native.run.recording import Recording, SourceLine
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.timing.chip import ChipTiming, timing_of
from tilecalc.timing.estimate import Estimate, estimate_of, time_text
from tilecalc.timing.notes import Note, Room
from tilecalc.timing.profile import COPY_PIPES, PipeCycles, Profile
from tilecalc.timing.tracks import Interval, Track


class Detail(Enum):
    """For how many cores the calls are kept, and how many of each."""

    SUMMARY = (1, 200)
    TIMELINE = (4, 5000)


class Timed(NamedTuple):
    estimate: Estimate
    tracks: tuple[Track, ...]
    # The estimate's notes, with their lines.
    findings: tuple[Finding, ...]


def with_timing(request: KernelRequest, chip: ChipTiming | None, detail: Detail | None) -> KernelRequest:
    if chip is None or detail is None:
        return request
    reuse_bytes = chip.cache_bytes / max(min(request.block_dim, request.limits.cores), 1)
    return request._replace(
        timing=TimingRequest(chip, chip.miss_shares(_tensor_bytes(request)), reuse_bytes, *detail.value)
    )


def timed(request: KernelRequest, recording: Recording, soc: Chip) -> Timed | None:
    """None if the run was not timed, or did not get to its end."""
    timings, chip = recording.answer.timings, timing_of(soc)
    if timings is None or chip is None or recording.status != "finished":
        return None

    profile = _profile(timings, request)
    declared_bytes = sum(each.buffers * each.bytes_each for each in recording.answer.buffers)
    # A kernel that places its tensors itself declares nothing, and uses at least one tile per copy of a step.
    used_bytes = declared_bytes or profile.copied_bytes / profile.steps
    estimate = estimate_of(
        profile, chip, Room(request.limits.cores, request.limits.usable_ub_bytes / max(used_bytes, 1))
    )
    findings = (_finding(note, estimate, _line_of(note.code, timings, recording)) for note in estimate.notes)
    return Timed(estimate, tuple(_tracks(timings, estimate, chip, recording)), tuple(findings))


def _tensor_bytes(request: KernelRequest) -> list[int]:
    """By memory. A workspace is mostly the toolkit's part, which no kernel touches."""
    return [0 if memory.role == "workspace" else memory.size_bytes for memory in request.memories]


def _profile(timings: Timings, request: KernelRequest) -> Profile:
    pipes = {
        each.pipe: PipeCycles(each.busy, each.streaming, each.short_bursts.sum, each.unaligned.sum)
        for each in timings.pipes
    }
    # A core that never stops issuing calls has late loads, but not because they wait.
    is_issuing = pipes["scalar"].busy - pipes["scalar"].streaming > 0.9 * timings.cycles
    return Profile(
        request.block_dim,
        timings.cycles,
        pipes,
        timings.copies,
        timings.copied_bytes.sum,
        steps=timings.steps + 1,
        overlaps=timings.early_steps > timings.steps / 4 or is_issuing,
        cache_bytes=timings.cache_bytes,
        memory_bytes=timings.memory_bytes,
        unaligned_bytes=timings.unaligned_bytes,
        tensor_bytes=sum(_tensor_bytes(request)),
    )


def _line_of(code: Code, timings: Timings, recording: Recording) -> SourceLine | None:
    """The call that costs most of what the note is about."""
    tallies = {
        Code.SCALAR_LOOP: [timings.scalar_accesses],
        Code.SMALL_COPY: [timings.copied_bytes],
        Code.SHORT_BURSTS: [pipe.short_bursts for pipe in timings.pipes],
        Code.UNALIGNED_GM: [pipe.unaligned for pipe in timings.pipes],
    }
    return recording.locate(max(tallies[code], key=lambda tally: tally.sum).place) if code in tallies else None


def _finding(note: Note, estimate: Estimate, source: SourceLine | None) -> Finding:
    gain = f"The estimate falls from {time_text(estimate.microseconds)} to {time_text(note.microseconds)}"
    file, line = source or (None, None)
    return Finding(note.code, f"{note.observed} {gain} {note.change}.", note.help, file=file, line=line)


def _tracks(timings: Timings, estimate: Estimate, chip: ChipTiming, recording: Recording) -> Iterator[Track]:
    """The wait for the shared memory is spread evenly. It makes copies longer, and delays the other calls."""
    per_cycle = (estimate.microseconds - estimate.launch_microseconds) / (timings.cycles or 1)
    places: dict[Place, SourceLine | None] = {}
    for track in timings.tracks:
        intervals = []
        for pipe, call, start_cycle, end_cycle, calls, site in track.calls:
            start = estimate.launch_microseconds + start_cycle * per_cycle
            length = (end_cycle - start_cycle) * (per_cycle if pipe in COPY_PIPES else 1 / chip.megahertz)
            if site not in places:
                source = recording.locate(site)
                places[site] = source and source._replace(file=shown_path(source.file))
            file, line = places[site] or (None, None)
            intervals.append(Interval(pipe, call, start, start + length, calls, file, line))
        yield Track(track.core, tuple(intervals), track.is_whole)
