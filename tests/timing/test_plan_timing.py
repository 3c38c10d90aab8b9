import json
import random

import pytest

from benchmarks import estimate_agreement
from benchmarks.estimate import fit, measurements, with_figures
from tilecalc import InputError, plan, verify
from tilecalc.model.kernel import timing
from tilecalc.timing.chip import timing_of


def microseconds(**keys):
    return plan(replay="off", **keys).estimate.microseconds


@pytest.mark.parametrize(
    ("quick", "slow"),
    [
        ({"buffer_num": 2}, {"buffer_num": 1}),
        ({"op": "abs", "dtype": "bf16"}, {"op": "exp", "dtype": "bf16"}),
        ({"ub_blocks": 512}, {"ub_blocks": 16}),
        ({"cores": 8}, {"cores": 4}),
        ({"shape": 1024, "cores": 1}, {"shape": 1024, "cores": 48}),
    ],
)
def test_what_engineers_know_to_be_quicker_is(quick, slow):
    case = {"shape": 2**22, "cores": 4}
    assert microseconds(**case | quick) < 0.9 * microseconds(**case | slow)


def use_figures(monkeypatch, **figures):
    monkeypatch.setattr(timing, "timing_of", lambda chip: with_figures(timing_of(chip), figures))


def test_the_vendors_add_is_predicted_by_a_fit_that_never_saw_it(monkeypatch):
    use_figures(monkeypatch, **fit([row for row in measurements("fit") if row.kernel != "tuned_add"]))
    estimate = plan(shape="8192x8192").estimate
    assert estimate.microseconds == pytest.approx(264.02, rel=estimate.error.nine_in_ten)
    assert estimate.bound == "MTE2" and estimate.cold_microseconds < 1.05 * estimate.microseconds


@pytest.mark.parametrize(("op", "tensors"), [("add", 3), ("abs", 2)])
def test_only_tensors_that_are_not_in_the_cache_cost_what_main_memory_does(monkeypatch, op, tensors):
    keys = {"op": op, "scheme": "block-factor", "replay": "off"}
    cached = plan(shape=2**24, **keys).estimate.microseconds
    # So slow that nothing else counts.
    use_figures(monkeypatch, memory_bytes_per_microsecond=1000)
    fitting, huge = plan(shape=2**24, **keys).estimate, plan(shape=2**30, **keys).estimate
    assert fitting.microseconds == cached
    assert fitting.cold_microseconds == pytest.approx(tensors * 2**25 / 1000, rel=0.01)
    assert huge.microseconds == pytest.approx(tensors * 2**31 / 1000, rel=0.01)


def test_no_estimate_without_measurements_or_for_wrong_values(cli):
    assert plan(shape=4096, soc="310P3").to_dict()["estimate"] is None
    assert "Estimate" not in cli("plan", "--shape", 4096, "--soc", "310P3").stdout
    assert verify(shape=4096, scheme="block-factor", tiling="4096,512,512", block_dim=7).estimate is None


def test_an_empty_tensor_takes_the_launch():
    estimate = plan(shape=0).estimate
    assert estimate.microseconds == estimate.launch_microseconds > 0


def test_own_values_stand_beside_the_plan(cli):
    case = {"shape": 2**20, "scheme": "block-factor"}
    estimate = verify(**case, tiling=[2**20, 2**19, 128], block_dim=2).estimate
    assert estimate.plan_microseconds == microseconds(**case) < estimate.microseconds / 50
    assert {note.code for note in estimate.notes} == {"unused-cores", "small-copy"}


def test_a_plans_notes_are_not_findings(cli):
    report = json.loads(cli("plan", "--shape", 1024, "-f", "json").stdout)
    assert [note["code"] for note in report["estimate"]["notes"]] == ["many-cores"]
    assert report["findings"] == []


def test_objective_time_is_never_slower_and_its_case_gives_it_again():
    generator = random.Random(1)
    for _ in range(12):
        rows, columns = (int(2 ** generator.uniform(0, 11)) for _ in range(2))
        keys = {"shape": (rows, columns), "bcast": generator.choice([None, (rows, 1), (columns,)]), "replay": "off"}
        usual, fastest = plan(**keys), plan(**keys, objective="time")
        assert fastest.ok and fastest.scheme == usual.scheme
        assert fastest.estimate.microseconds <= usual.estimate.microseconds
        assert plan(**fastest.to_dict()["case"]).to_dict() == fastest.to_dict()


def test_objective_time_keeps_to_the_users_limits():
    assert plan(shape=1024, objective="time").block_dim == 1
    work = plan(shape=2**21, cores=5, buffer_num=1, ub_blocks=200, objective="time").work
    assert (work.cores, work.buffer_num, work.ub_blocks) == (5, 1, 200)


def test_the_text_gives_the_flags_that_objective_time_chose(cli):
    text = cli("plan", "--shape", 30_000, "--objective", "time", "--full").stdout
    [line] = (line for line in text.splitlines() if line.startswith("Fastest"))
    assert cli("plan", "--shape", 30_000, "--full", *line.split()[1:]).stdout == text.replace(f"{line}\n", "")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"soc": "310P3"}, "no measurements"),
        ({"recipe": "guide"}, "recipe guide"),
        ({"objective": "x"}, "cost or time"),
    ],
)
def test_objective_time_says_why_not(keys, reason):
    with pytest.raises(InputError, match=reason):
        plan(**{"shape": 64, "objective": "time"} | keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys", [*estimate_agreement.DESIGNS[:3], estimate_agreement.DESIGNS[-1]], ids=lambda keys: keys["scheme"]
)
def test_a_plan_and_a_run_of_its_operator_agree(keys):
    pairs = list(estimate_agreement.pairs(keys, 15))
    assert len(pairs) >= 10 and [pair for pair in pairs if abs(pair.difference) > 0.05] == []
