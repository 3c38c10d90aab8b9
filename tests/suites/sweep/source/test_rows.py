"""Dtype rows that differ only in a later output."""

import json
from pathlib import Path

import pytest

import tilecalc
from tests.native.host.support import needs_compiler

pytestmark = needs_compiler
FOLDER = Path(__file__).parents[3] / "operators/two_outputs"


@pytest.mark.parametrize(
    ("defines", "status"),
    [
        ([], "failed"),
        pytest.param(["-DINFERRED=*context->GetAttrs()->GetInt(0)"], "failed", marks=pytest.mark.slow),
        pytest.param(["-DINFERRED=ge::DT_INT32"], "ok", marks=pytest.mark.slow),
    ],
)
def test_each_is_swept_unless_inference_rules_it_out(cli, defines, status):
    report = json.loads(cli("sweep", FOLDER, "--shape", "N", "--cases", "10", "-f", "json", *defines).stdout)
    assert report["status"] == status
    assert all("--row 1" in each["command"] and "count_type=9" in each["command"] for each in report["failures"])


def test_a_run_takes_a_row_by_its_place():
    assert tilecalc.run(FOLDER, shape=8, row=0).ok
    assert not tilecalc.run(FOLDER, shape=8, row=1).ok
    with pytest.raises(tilecalc.InputError, match="has 2 rows"):
        tilecalc.run(FOLDER, shape=8, row=2)
    with pytest.raises(tilecalc.InputError, match="other dtypes"):
        tilecalc.run(FOLDER, shape=8, row=1, results=["count=1:int32"])
