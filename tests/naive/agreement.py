"""Holds a report against the naive interpreter."""

from tests.naive.machine import interpret
from tilecalc.model.kernel.trace import trace
from tilecalc.results.codes import CODES

# Advice that the interpreter does not model.
NOT_MODELLED = {"end-padding", "unaligned-gm", "missing-scratch"}


def disagreements(report):
    """What differs, as a table of (tilecalc's, the interpreter's). Raises TooBig where it cannot be told."""
    outcome = interpret(report)
    codes = {finding.code for finding in report.findings} - NOT_MODELLED
    errors = {code for code in outcome.codes if CODES[code].severity == "error"}
    if outcome.device and outcome.device.arch.name == "2201" and outcome.device.most_buffers <= 64:
        errors.discard("buffer-limit")
    pairs = {"ok": (report.ok, not errors)}
    if outcome.trace is None:
        pairs["stopped by"] = (codes & outcome.codes, outcome.codes)
    elif report.schedule is None:
        pairs["codes"] = (codes, outcome.codes)
    else:
        gap = next((finding for finding in report.findings if finding.code == "uncovered"), None)
        pairs |= {
            "codes": (codes, outcome.codes),
            "trace": (list(trace(report.schedule)), outcome.trace),
            "movement": (report.movement._asdict(), outcome.movement),
            "ub": (report.fullest_ub.used_bytes, outcome.ub_bytes),
            "first gap": (gap and [gap.elements[0]], outcome.unwritten[:1] or None),
        }
        if gap and gap.count is not None:
            pairs["unwritten"] = (gap.count, len(outcome.unwritten))
    return {what: pair for what, pair in pairs.items() if pair[0] != pair[1]}
