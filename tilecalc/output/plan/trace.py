"""A trace as lines of text or of JSON."""

from collections.abc import Iterator

from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.trace import TracedCopy, trace

_TEXT_LINE = "%5s %8s %-7s %14s %6s %8s %10s\n"
# Operand names are ours and need no escaping.
_JSON_LINE = '{"core": %d, "step": %d, "operand": "%s", "offset": %d, "bursts": %d, "length": %d, "stride": %d}\n'


def trace_lines(schedule: Schedule, core: int | None, as_json: bool) -> Iterator[str]:
    if not as_json:
        yield _TEXT_LINE % TracedCopy._fields
    line = _JSON_LINE if as_json else _TEXT_LINE
    for copy in trace(schedule, core):
        yield line % copy
