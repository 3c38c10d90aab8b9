"""Whether a scalar from an old cache line matters. A case's first run gets the new value, and its second the old."""

from collections.abc import Sequence
from dataclasses import replace

from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding


def blame_stale_reads(findings: Sequence[Finding]) -> list[Finding]:
    """A stale read is a warning until the two runs differ. It is then an error, and takes the place of that one."""
    if not {Code.STALE_READ, Code.UNDEFINED_VALUE} <= {each.code for each in findings}:
        return list(findings)
    return [
        replace(each, severity_override=None) if each.code is Code.STALE_READ else each
        for each in findings
        if each.code is not Code.UNDEFINED_VALUE
    ]
