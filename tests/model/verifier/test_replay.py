import pytest

from tilecalc import InputError, plan, verify
from tilecalc.model.verifier import coverage, proof
from tilecalc.model.verifier.replay import machine
from tilecalc.rules import vector
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.ops import INPUT_COUNTS


@pytest.mark.parametrize("op", INPUT_COUNTS)
def test_every_op_and_dtype_replays(op):
    shapes = {"shape": "7x33", "bcast": "7x1"} if INPUT_COUNTS[op] == 2 else {"shape": 231}
    reports = [
        plan(**shapes, op=op, dtype=dtype, soc=soc, cores=3, in_place=in_place)
        for dtype in DTYPES
        for soc, in_place in (("910B1", False), ("950PR_9579", True))
    ]
    runnable = [report for report in reports if report.tiling]
    assert {report.replay for report in runnable} == {"passed"}
    assert {report.findings[0].code for report in reports if not report.tiling} <= {"unsupported"}
    assert len(runnable) >= 6


def test_the_vector_calls_are_really_issued(monkeypatch):
    def with_the_tik_listings_offset(length, dtype):
        *full, last = vector.vector_calls(length, dtype)
        return [*full, last._replace(offset=0)]

    keys = {"shape": 32641, "scheme": "block-factor", "buffer_num": 1, "in_place": True, "block_dim": 1}
    assert verify(**keys, tiling=[32641] * 3).replay == "passed"
    monkeypatch.setattr(machine, "vector_calls", with_the_tik_listings_offset)
    assert verify(**keys, tiling=[32641] * 3).replay == "failed"


def test_judges_that_disagree_are_an_error(monkeypatch):
    monkeypatch.setattr(proof, "check_coverage", lambda *_: None)
    report = verify(shape=4096, scheme="block-factor", tiling=[4096, 512, 512], block_dim=7)
    assert (report.ok, report.replay, report.findings[0].code) == (False, "failed", "internal-error")


def test_what_the_proof_cannot_decide_is_not_ok(monkeypatch):
    monkeypatch.setattr(coverage, "_MAX_RUNS", 0)
    report = plan(shape="3x8", bcast="3x1", cores=1)
    assert (report.ok, report.findings[0].code) == (False, "internal-error")


@pytest.mark.parametrize(
    ("shape", "mode", "status"),
    [(2**22, "auto", "passed"), (2**22 + 1, "auto", "skipped"), (2**22 + 1, "on", "passed"), (64, "off", "skipped")],
)
def test_when_the_replay_runs(shape, mode, status):
    report = plan(shape=shape, dtype="float32", replay=mode)
    assert report.replay == status
    assert bool(report.to_dict()["replay_skip_reason"]) == (status == "skipped")


def test_a_replay_past_the_limit_is_refused_and_never_suggested():
    assert "replay on" in plan(shape=2**32).to_dict()["replay_skip_reason"]
    assert "replay on" not in plan(shape=2**32 + 1).to_dict()["replay_skip_reason"]
    with pytest.raises(InputError, match=r"limit of 2\^32"):
        plan(shape=2**32 + 1, replay="on")


def test_huge_values_skip_the_replay_with_a_reason():
    report = verify(shape=512, scheme="big-small", tiling=[256, 0, 0, 2**40, 128, 128, 0, 0], block_dim=2, replay="on")
    assert not report.ok
    assert "2^32" in report.to_dict()["replay_skip_reason"]


def test_progress_counts_every_step():
    report = plan(shape=2**20, ub_blocks=2, replay="off")
    calls = []
    machine.run(report.schedule, lambda done, total: calls.append((done, total)))
    assert len(calls) > 1
    assert calls == sorted(calls)
    assert calls[-1] == (report.to_dict()["movement"]["copies_out"],) * 2
