"""What one run of a kernel did."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tilecalc.native.builds.symbols import line_of_frames
from tilecalc.native.paths import is_users_file
from tilecalc.results.codes import CODES
from tilecalc.results.findings import Finding

# stopped: an error finding says why. too-large: past what the runner can follow.
Status = Literal["finished", "stopped", "slow", "too-large", "not-modelled"]


class SourceLine(NamedTuple):
    # Absolute.
    file: str
    line: int


class DeclaredBuffers(NamedTuple):
    """What one InitBuffer gave: adjacent buffers of one size."""

    source: SourceLine | None
    address: int
    buffers: int
    bytes_each: int


class CoreWork(NamedTuple):
    copies_in: int
    copies_out: int
    # To and from global memory, by copies and by scalar accesses.
    bytes_in: int
    bytes_out: int
    # The part of bytes_out that went to outputs.
    output_bytes: int
    scalar_accesses: int
    vector_calls: int


class WrittenRuns(NamedTuple):
    """Who last wrote each part of an output."""

    # (first byte, end, core), in order.
    runs: tuple[tuple[int, int, int], ...]
    # False if there were too many to list.
    is_whole: bool


class RecordedCopy(NamedTuple):
    """The global side of one copy, in bytes."""

    core: int
    memory: int
    writes: bool
    offset: int
    length: int
    bursts: int
    stride: int


@dataclass(frozen=True)
class Recording:
    status: Status
    # Unless it finished: the call that is not modelled, or where or why it ended, and the line that it had reached.
    reason: str
    ended_at: SourceLine | None
    findings: tuple[Finding, ...]
    # Those from before the first made-up value, which cannot rest on one.
    certain_findings: tuple[Finding, ...]
    # How many scalars were read that a run without values does not have.
    made_up_reads: int
    # Of every address that the kernel used.
    trace_hash: int
    # The layout that reaches furthest into the UB.
    buffers: tuple[DeclaredBuffers, ...]
    cores: tuple[CoreWork, ...]
    # For each memory, in bytes: its longest load, and the end of its furthest. Empty if nothing was loaded.
    loads: tuple[tuple[int, int], ...]
    # By the index of the output's memory.
    written: dict[int, WrittenRuns]
    # The core and the line of the last store to the watched byte.
    watched: tuple[int, SourceLine | None] | None
    # Only with the setting list_copies.
    copies: tuple[RecordedCopy, ...]
    printed: str
    # What the other judges of the run wrote.
    sections: dict[str, Any]


def locate(site: dict[str, Any] | None, library: Path) -> SourceLine | None:
    """The user's line for a site in the runner's answer."""
    if site is None:
        return None
    if "file" in site:
        return SourceLine(os.path.normpath(site["file"]), site["line"]) if is_users_file(site["file"]) else None
    found = line_of_frames(library, site["addresses"])
    return SourceLine(*found) if found else None


def _finding(record: dict[str, Any], library: Path) -> Finding:
    code = CODES[record["code"]]
    source, related = locate(record["site"], library), locate(record["related"], library)
    return Finding(
        code,
        record["message"],
        record["help"],
        core=record["core"] if record["core"] >= 0 else None,
        operand=record["operand"] or None,
        elements=(record["start"], record["stop"]) if record["stop"] > record["start"] else None,
        count=record["count"],
        file=source.file if source else None,
        line=source.line if source else None,
        related=related,
        severity_override=None if record["severity"] == code.severity else record["severity"],
    )


def read_recording(status: Status, answer: dict[str, Any], printed: str, library: Path) -> Recording:
    sections = answer.get("sections", {})
    records = answer.get("findings", [])
    findings = [_finding(record, library) for record in records]
    watched = sections.pop("watched", {"core": -1})
    return Recording(
        status=status,
        reason=answer.get("reason", ""),
        ended_at=locate(answer.get("site"), library),
        findings=tuple(findings),
        certain_findings=tuple(
            finding for finding, record in zip(findings, records, strict=True) if not record["follows_made_up_value"]
        ),
        made_up_reads=answer.get("made_up_values", 0),
        trace_hash=sections.pop("fingerprint", 0),
        buffers=tuple(
            DeclaredBuffers(locate(each["site"], library), each["address"], each["count"], each["bytes"])
            for each in sections.pop("buffers", [])
        ),
        cores=tuple(CoreWork(*counts) for counts in sections.pop("cores", [])),
        loads=tuple(map(tuple, sections.pop("loads", []))),
        written={
            each["memory"]: WrittenRuns(tuple(map(tuple, each["runs"])), each["is_whole"])
            for each in sections.pop("coverage", [])
        },
        watched=(watched["core"], locate(watched["site"], library)) if watched["core"] >= 0 else None,
        copies=tuple(RecordedCopy(*each) for each in sections.pop("copies", [])),
        printed=printed,
        sections=sections,
    )
