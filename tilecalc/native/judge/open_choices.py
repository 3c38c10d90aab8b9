"""Whether it matters what the device does where it has a choice, as between an old cache line and the new value.

A case's first run takes one way, and its second the other.
"""

from collections.abc import Sequence
from dataclasses import replace

from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding


def blame_open_choices(trial: Trial, findings: Sequence[Finding]) -> list[Finding]:
    """Each is a warning until the two runs differ. It is then an error, and takes the place of that one."""
    runs = (run for run in (trial.first, trial.second) if run)
    choices = [each for run in runs for each in run.recording.open_choices if each in findings]
    if not choices or all(each.code is not Code.UNDEFINED_VALUE for each in findings):
        return list(findings)
    return [_as_error(each) if each in choices else each for each in findings if each.code is not Code.UNDEFINED_VALUE]


def _as_error(finding: Finding) -> Finding:
    message = f"{finding.message} The results depend on it."
    return replace(finding, message=message, severity_override=None if finding.code.severity == "error" else "error")
