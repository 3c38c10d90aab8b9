"""Between the runner's timing observer and the estimate."""

from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.native.paths import shown_path
from tilecalc.native.run.recording import Recording, SourceLine, locate
from tilecalc.native.run.runner import KernelRequest
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.timing.chip import ChipTiming, timing_of
from tilecalc.timing.estimate import Estimate, estimate_of, time_text
from tilecalc.timing.notes import Note, Room
from tilecalc.timing.profile import COPY_PIPES, PIPES, PipeCycles, Profile
from tilecalc.timing.tracks import Interval, Track

# The observer's JSON.
Section = dict[str, Any]


class Detail(Enum):
    """For how many cores the calls are kept, and how many of each."""

    SUMMARY = (1, 200)
    TIMELINE = (4, 5000)


class Timed(NamedTuple):
    estimate: Estimate
    tracks: tuple[Track, ...]
    # The estimate's notes, with their lines.
    findings: tuple[Finding, ...]


def timing_settings(request: KernelRequest, chip: ChipTiming | None, detail: Detail | None) -> dict[str, str]:
    """With these among its settings, the request is timed."""
    if chip is None or detail is None:
        return {}
    figures: dict[str, Any] = chip._asdict()
    figures |= {f"vector.{call}": rate for call, rate in figures.pop("vector").items()}
    figures["miss_shares"] = chip.miss_shares(_tensor_bytes(request))
    figures["reuse_bytes"] = chip.cache_bytes / max(min(request.block_dim, request.cores), 1)
    figures["tracked_cores"], figures["track_intervals"] = detail.value
    return {
        f"timing.{name}": " ".join(map(str, value)) if isinstance(value, Sequence) else str(value)
        for name, value in figures.items()
    }


def timed(request: KernelRequest, recording: Recording, soc: Chip) -> Timed | None:
    """None if the run was not timed, or did not get to its end."""
    section, chip = recording.sections.get("timing"), timing_of(soc)
    if section is None or chip is None or recording.status != "finished":
        return None

    profile = _profile(section, request)
    declared_bytes = sum(each.buffers * each.bytes_each for each in recording.buffers)
    # A kernel that places its tensors itself declares nothing, and uses at least one tile per copy of a step.
    used_bytes = declared_bytes or profile.copied_bytes / profile.steps
    estimate = estimate_of(profile, chip, Room(request.cores, request.ub_bytes / max(used_bytes, 1)))
    findings = (
        _finding(note, estimate, locate(_site_of(note.code, section), request.library)) for note in estimate.notes
    )
    return Timed(estimate, tuple(_tracks(section, estimate, chip, request.library)), tuple(findings))


def _tensor_bytes(request: KernelRequest) -> list[int]:
    """By memory. A workspace is mostly the toolkit's part, which no kernel touches."""
    return [0 if memory.role == "workspace" else memory.size_bytes for memory in request.memories]


def _profile(section: Section, request: KernelRequest) -> Profile:
    pipes = {
        name: PipeCycles(each["busy"], each["streaming"], each["short_bursts"][0], each["unaligned"][0])
        for name, each in zip(PIPES, section["pipes"], strict=True)
    }
    # A core that never stops issuing calls has late loads, but not because they wait.
    is_issuing = pipes["scalar"].busy - pipes["scalar"].streaming > 0.9 * section["cycles"]
    return Profile(
        request.block_dim,
        section["cycles"],
        pipes,
        section["copies"],
        section["copied_bytes"][0],
        steps=section["steps"] + 1,
        overlaps=section["early_steps"] > section["steps"] / 4 or is_issuing,
        cache_bytes=section["cache_bytes"],
        memory_bytes=section["memory_bytes"],
        unaligned_bytes=section["unaligned_bytes"],
        tensor_bytes=sum(_tensor_bytes(request)),
    )


def _site_of(code: Code, section: Section) -> Section | None:
    """The call that costs most of what the note is about."""
    tallies = {
        Code.SCALAR_LOOP: [section["scalar_accesses"]],
        Code.SMALL_COPY: [section["copied_bytes"]],
        Code.SHORT_BURSTS: [pipe["short_bursts"] for pipe in section["pipes"]],
        Code.UNALIGNED_GM: [pipe["unaligned"] for pipe in section["pipes"]],
    }
    site: Section | None = max(tallies.get(code, [[0, None]]), key=lambda tally: tally[0])[1]
    return site


def _finding(note: Note, estimate: Estimate, source: SourceLine | None) -> Finding:
    gain = f"The estimate falls from {time_text(estimate.microseconds)} to {time_text(note.microseconds)}"
    file, line = source or (None, None)
    return Finding(note.code, f"{note.observed} {gain} {note.change}.", note.help, file=file, line=line)


def _tracks(section: Section, estimate: Estimate, chip: ChipTiming, library: Path) -> Iterator[Track]:
    """The wait for the shared memory is spread evenly. It makes copies longer, and delays the other calls."""
    per_cycle = (estimate.microseconds - estimate.launch_microseconds) / (section["cycles"] or 1)
    places: dict[str, SourceLine | None] = {}
    for track in section["tracks"]:
        intervals = []
        for lane, call, start_cycle, end_cycle, calls, site in track["intervals"]:
            start = estimate.launch_microseconds + start_cycle * per_cycle
            length = (end_cycle - start_cycle) * (per_cycle if PIPES[lane] in COPY_PIPES else 1 / chip.megahertz)
            if (key := repr(site)) not in places:
                source = locate(site, library)
                places[key] = source and source._replace(file=shown_path(source.file))
            file, line = places[key] or (None, None)
            intervals.append(Interval(PIPES[lane], call, start, start + length, calls, file, line))
        yield Track(track["core"], tuple(intervals), track["is_whole"])
