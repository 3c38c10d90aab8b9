import json

import pytest

import tilecalc
from tilecalc import Case, InputError, plan, verify
from tilecalc.model.schemes import SCHEMES


def test_the_public_names():
    assert set(tilecalc.__all__) >= {"Case", "Finding", "InputError", "Report", "TilecalcError", "plan", "verify"}
    assert isinstance(tilecalc.plan(shape=8), tilecalc.Report)
    assert isinstance(tilecalc.plan(shape=8).findings[0], tilecalc.Finding)
    assert issubclass(InputError, tilecalc.TilecalcError)


def test_keys_override_a_case():
    case = Case(shape="64x64", cores=4)
    assert plan(case) == plan(shape="64x64", cores=4)
    assert plan(case, cores=2).block_dim == 2


def test_plan_and_verify_keep_to_their_jobs():
    with pytest.raises(InputError, match="Use verify"):
        plan(shape=32, scheme="uniform", tiling=[32, 1])
    with pytest.raises(InputError, match="use plan"):
        verify(shape=32, scheme="uniform")
    with pytest.raises(InputError, match="not a Case"):
        plan("32x8")


@pytest.mark.parametrize(
    ("keys", "scheme", "passed_over"),
    [
        ({"shape": 999}, "former-tail", ""),
        ({"shape": "1x999", "bcast": 999}, "former-tail", ""),
        ({"shape": 999, "dtype": "uint8"}, "block-factor", "Not former-tail: dataType"),
        ({"shape": 2**32}, "block-factor", "uint32"),
        ({"shape": 999, "dtype": "uint8", "soc": "310P3"}, "big-small", "DataCopyPad"),
        ({"inputs": [64] * 5, "op": "custom"}, "strided", "queue buffers"),
        ({"shape": "64x8", "bcast": "scalar"}, "strided", ""),
        ({"shape": "64x1", "bcast": "64x8"}, "coef", ""),
        ({"shape": "4x16x8", "bcast": 8}, "coef", ""),
        ({"shape": "64x9", "bcast": 9}, "strided", "odd"),
        ({"shape": "64x1", "bcast": "1x8"}, "strided", "Not coef"),
        ({"shape": "2x100000", "bcast": "2x1"}, "strided", "no room"),
        ({"shape": "64x9", "bcast": 9, "recipe": "guide"}, "coef", ""),
    ],
)
def test_auto(keys, scheme, passed_over):
    report = plan(**keys)
    reasons = [finding.message for finding in report.findings if finding.code == "scheme-fallback"]
    assert report.scheme == scheme
    assert [passed_over in reason for reason in reasons] == [True] * bool(passed_over)


@pytest.mark.parametrize("scheme", ["auto", *SCHEMES])
def test_an_empty_tensor_launches_one_block(scheme):
    report = plan(shape="0x8", bcast="1x8", scheme=scheme)
    assert (report.ok, report.block_dim, [finding.code for finding in report.findings]) == (True, 1, ["empty"])
    assert not any(report.to_dict()["movement"].values())
    assert not verify(report.case, scheme=report.scheme, tiling=report.tiling, block_dim=0).ok


def test_no_plan_has_no_figures():
    report = plan(shape=1000, scheme="uniform").to_dict()
    assert [report[key] for key in ("block_dim", "tiling", "ub", "vector", "movement")] == [None] * 5


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_plans_values_verify_to_the_same_report(cli, scheme):
    flags = SCHEMES[scheme].example.split()
    planned = plan(**json.loads(cli("plan", "--scheme", scheme, *flags, "-f", "json").stdout)["case"])
    again = verify(planned.case, tiling=planned.tiling, block_dim=planned.block_dim)
    assert planned.ok
    assert {**again.to_dict(), "case": None, "recipe": "best"} == {**planned.to_dict(), "case": None}
