"""A fault is blamed on made-up indices only if other indices make it go away."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tilecalc.native.launch.binding import Operand
from tilecalc.native.source.definition import DtypeRow
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import RunReport
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.blame import with_better_indices

LAUNCH = Launch(inputs=["x=6x8:float32", "groups=3:int32"])
BINDING = SimpleNamespace(
    inputs=[Operand(SimpleNamespace(name=name), 0, shape, dtype) for name, shape, dtype, _ in LAUNCH.inputs],
    row=DtypeRow(("float32", "int32"), ("float32",), (), ()),
)


def judged(launch, *codes, operator="Op", binding=BINDING):
    findings = tuple(Finding(code, "", "") for code in codes)
    report = RunReport(operator, Path(), launch, launch.chip(), findings=findings, inputs=launch.inputs)
    source = SimpleNamespace(binding=binding)
    return SimpleNamespace(launch=launch, source=source, is_clean=not codes, report=lambda: report)


def better(first, codes_by_indices, given=()):
    def judge(launch):
        return judged(launch, *codes_by_indices.get(str(launch.data["groups"]), first))

    indices = with_better_indices(judged(LAUNCH, *first), set(given), judge).launch.data.get("groups")
    return indices and str(indices)


@pytest.mark.parametrize(
    ("first", "others", "indices"),
    [
        ([Code.UNCOVERED], {"6": []}, "6"),
        ([Code.UNCOVERED, Code.UB_OVERFLOW], {"6": [Code.UB_OVERFLOW]}, "6"),
        ([Code.CORE_OVERLAP], {"0..2": []}, "0..2"),
        # One group would hide the race, which even groups still have.
        ([Code.WRONG_VALUE, Code.RACE], {"2,4,6": [Code.RACE], "6": []}, "2,4,6"),
        ([Code.UNCOVERED], {}, None),
        # Another fault is no excuse, and small indices do not excuse a wrong address.
        ([Code.UNCOVERED], {"6": [Code.GM_READ_OOB]}, None),
        ([Code.GM_READ_OOB], {"0..2": []}, None),
    ],
)
def test_which_indices_excuse_a_fault(first, others, indices):
    assert better(first, others) == indices


@pytest.mark.parametrize(
    ("operator", "ids", "data", "sound", "is_excused"),
    [
        ("SegmentSum", "segment_ids=6", "0..2", "0,0,1,1,2,2", True),
        ("SegmentSum", "segment_ids=5000", "0..2", "2", True),
        ("UnsortedSegmentSum", "segment_ids=6", "0..2", "0,0,1,1,2,2", False),
        ("Scatter", "indices=6", "0..2", "0,0,1,1,2,2", False),
        ("Scatter", "indices=6", "3", "0..5", True),
        ("Count", "indices=6", "6", "0", True),
        ("Count", "indices=6", "5", "0", False),
    ],
)
def test_ids_may_have_to_be_sorted_or_to_differ(operator, ids, data, sound, is_excused):
    name = ids.partition("=")[0]
    launch = Launch(inputs=["x=6:float32", f"{ids}:int32"], data={name: data})
    inputs = [
        Operand(SimpleNamespace(name=name), 0, shape, dtype, data=launch.data.get(name))
        for name, shape, dtype, _ in launch.inputs
    ]

    def judge(asked):
        codes = [Code.CORE_OVERLAP] * (str(asked.data[name]) != sound)
        return judged(asked, *codes, operator=operator, binding=SimpleNamespace(inputs=inputs, row=BINDING.row))

    assert with_better_indices(judge(launch), set(), judge).is_clean is is_excused


def test_the_users_indices_are_never_blamed():
    assert better([Code.UNCOVERED], {"6": []}, given=["groups"]) is None
