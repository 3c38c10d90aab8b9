import json
from itertools import pairwise
from pathlib import Path

import pytest

import tilecalc
from tilecalc.output.estimate_text import costliest_lines
from tilecalc.timing.estimate import LineTime

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_timeline_has_a_track_per_pipe_with_source_lines(cli, tmp_path):
    path = tmp_path / "timeline.json"
    result = cli("run", EXAMPLES / "scaled_add", "--shape", 200_000, "--cores", 5, "--timeline", path, "-f", "json")
    estimate, events = json.loads(result.stdout)["estimate"], json.loads(path.read_text())["traceEvents"]
    names = {(each["pid"], each["args"]["name"]) for each in events if each["name"] == "thread_name"}
    assert names == {(core, pipe) for core in (0, 1, 2, 4) for pipe in estimate["busy"]}
    calls = sorted((each for each in events if each["ph"] == "X"), key=lambda e: (e["pid"], e["tid"], e["ts"]))
    assert max(each["ts"] + each["dur"] for each in calls) == pytest.approx(estimate["microseconds"], abs=0.01)
    for first, second in pairwise(calls):
        if (first["pid"], first["tid"]) == (second["pid"], second["tid"]):
            assert first["ts"] + first["dur"] <= second["ts"] + 1e-9
    for each in calls:
        assert each["name"] in Path(each["args"]["file"]).read_text().splitlines()[each["args"]["line"] - 1]


def test_the_timeline_does_not_replace_the_report(cli, tmp_path):
    result = cli("run", EXAMPLES / "scaled_add", "--shape", 8, "--timeline", tmp_path / "a", "-o", tmp_path / "a")
    assert result.exit_code == 2 and "also a file of --output" in result.stderr


@pytest.mark.parametrize("shape", [100_000, 2**28])
def test_an_elementwise_operator_stands_beside_the_plan(shape):
    estimate = tilecalc.run(EXAMPLES / "scaled_add", shape=shape).estimate
    assert estimate.plan_microseconds == pytest.approx(tilecalc.plan(shape=shape).estimate.microseconds, rel=0.1)


def test_another_operator_does_not_and_its_notes_are_findings():
    report = tilecalc.run(EXAMPLES / "softmax", shape="1000x100")
    assert report.ok and report.estimate.plan_microseconds is None and report.estimate.bound == "scalar"
    [finding] = (each for each in report.findings if each.code == "small-copy")
    assert "The estimate falls from" in finding.message and finding.line


def test_the_text_and_the_json_have_the_costliest_lines(cli):
    flags = ("run", EXAMPLES / "scaled_add", "--shape", 2**22)
    first, *others = json.loads(cli(*flags, "-f", "json").stdout)["estimate"]["lines"]
    assert (
        first.keys() == {"file", "line", "microseconds", "pipe"} and first["microseconds"] >= others[0]["microseconds"]
    )
    source = Path(first["file"]).read_text().splitlines()[first["line"] - 1].strip()
    [shown] = (line for line in cli(*flags).stdout.splitlines() if line.startswith("Lines"))
    assert f"scaled_add.cpp:{first['line']} {source[:15]}" in shown


def test_a_note_on_the_cores_names_the_hosts_line():
    [note] = (
        each for each in tilecalc.run(EXAMPLES / "softmax", shape="48x8").estimate.notes if each.code == "many-cores"
    )
    assert "SetBlockDim" in Path(note.file).read_text().splitlines()[note.line - 1]


def test_only_a_wide_error_shows_a_range(cli):
    narrow, wide = (
        cli("plan", "--shape", size, "--replay", "off", "--full", "--ub-blocks", blocks).stdout
        for size, blocks in ((2**28, 512), (2**22, 2))
    )
    assert "MTE2-bound" in narrow and "is likely" not in narrow
    assert "scalar-bound" in wide and "is likely" in wide


def test_the_pipe_that_limits_the_kernel_has_a_line_in_the_text():
    estimate = tilecalc.plan(shape=2**22, ub_blocks=2, replay="off").estimate
    pipes = ("MTE2", "MTE3", "MTE2", "vector", "scalar", "scalar")
    lines = tuple(LineTime(__file__, at + 1, 9 - at, pipe) for at, pipe in enumerate(pipes))
    shown = costliest_lines(estimate._replace(lines=lines), full=False)
    assert estimate.bound == "scalar" and [each.line for each, _ in shown] == [1, 2, 3, 5]
