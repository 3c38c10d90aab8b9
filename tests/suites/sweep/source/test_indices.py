"""A fault is blamed on made-up indices only if other indices make it go away."""

from pathlib import Path

import pytest

from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import RunReport
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.blame import better_launch

LAUNCH = Launch(inputs=["x=6x8:float32", "groups=3:int32"])


def report(launch, *codes):
    findings = tuple(Finding(code, "", "") for code in codes)
    return RunReport("Op", Path(), launch, launch.chip(), findings=findings, inputs=launch.inputs)


def better(first, codes_by_indices, given=()):
    def run(launch):
        return report(launch, *codes_by_indices.get(str(launch.data["groups"]), first))

    launch = better_launch(report(LAUNCH, *first), set(given), run)
    return launch and str(launch.data["groups"])


@pytest.mark.parametrize(
    ("first", "others", "indices"),
    [
        ([Code.UNCOVERED], {"6": []}, "6"),
        ([Code.UNCOVERED, Code.UB_OVERFLOW], {"6": [Code.UB_OVERFLOW]}, "6"),
        ([Code.CORE_OVERLAP], {"0..2": []}, "0..2"),
        ([Code.UNCOVERED], {}, None),
        # Another fault is no excuse, and small indices do not excuse a wrong address.
        ([Code.UNCOVERED], {"6": [Code.GM_READ_OOB]}, None),
        ([Code.GM_READ_OOB], {"0..2": []}, None),
    ],
)
def test_which_indices_excuse_a_fault(first, others, indices):
    assert better(first, others) == indices


def test_the_users_indices_are_never_blamed():
    assert better([Code.UNCOVERED], {"6": []}, given=["groups"]) is None
