"""A trace as lines of text or of JSON."""

from collections.abc import Callable

from tilecalc.model.kernel.trace import TracedCopy

_TEXT_LINE = "%5s %8s %-7s %14s %6s %8s %10s\n"
# Operand names are identifiers, and need no escaping.
_JSON_LINE = '{"core": %d, "step": %d, "operand": "%s", "offset": %d, "bursts": %d, "length": %d, "stride": %d}\n'


def trace_writer(write: Callable[[str], object], as_json: bool) -> Callable[[TracedCopy], object]:
    """Writes the heading, and gives a function that writes one copy."""
    if not as_json:
        write(_TEXT_LINE % TracedCopy._fields)
    line = _JSON_LINE if as_json else _TEXT_LINE
    return lambda copy: write(line % copy)
