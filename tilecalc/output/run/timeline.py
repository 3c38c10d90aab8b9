"""A run's estimated pipeline as Chrome trace events, which ui.perfetto.dev and chrome://tracing open."""

from collections.abc import Iterator
from typing import Any

from tilecalc.results.run_report import RunReport
from tilecalc.timing.profile import PIPES
from tilecalc.timing.tracks import Interval, Track


def timeline_of(report: RunReport) -> dict[str, Any]:
    return {
        "displayTimeUnit": "ns",
        "otherData": {"case": report.description, "note": "An estimate by tilecalc. Nothing here was measured."},
        "traceEvents": [event for track in report.tracks for event in _events(track)],
    }


def _events(track: Track) -> Iterator[dict[str, Any]]:
    """A core is a process, and a pipe is a thread."""
    title = f"core {track.core} (estimate{'' if track.is_whole else f', first {len(track.intervals):,} calls'})"
    yield {"name": "process_name", "ph": "M", "pid": track.core, "tid": 0, "args": {"name": title}}
    for number, pipe in enumerate(PIPES, 1):
        yield {"name": "thread_name", "ph": "M", "pid": track.core, "tid": number, "args": {"name": pipe}}
    yield from (_event(track.core, interval) for interval in track.intervals)


def _event(core: int, interval: Interval) -> dict[str, Any]:
    # Both ends are rounded alike, so that neighbours do not come to overlap.
    start, end = round(interval.start_microseconds, 3), round(interval.end_microseconds, 3)
    source = {"file": interval.file, "line": interval.line} if interval.file else {}
    return {
        "name": interval.call if interval.calls == 1 else "scalar work",
        "cat": interval.pipe,
        "ph": "X",
        "pid": core,
        "tid": PIPES.index(interval.pipe) + 1,
        "ts": start,
        "dur": round(end - start, 3),
        "args": source | ({"calls": interval.calls} if interval.calls > 1 else {}),
    }
