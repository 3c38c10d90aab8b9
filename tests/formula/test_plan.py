"""The tilings that a formula's shapes get, and the forms in which a plan is given."""

import json
import struct

import numpy as np
import pytest

import tilecalc
from tilecalc.formula.planning import in_memory
from tilecalc.formula.planning.copies import trace

NORM = "y = x * rsqrt(mean(x * x, axis=-1) + eps) * gamma"
FLAGS = ("--formula", NORM, "--input", "x=100x1000", "--input", "gamma=1000", "--attr", "eps=0.25")


def norm(rows, columns, **keys):
    return tilecalc.plan(formula=NORM, inputs=[f"x={rows}x{columns}", f"gamma={columns}"], attrs={"eps": 1e-6}, **keys)


def times_moved(report, name, size):
    counts = np.zeros(size, int)

    def count(copy):
        for burst in range(copy.bursts) if copy.operand == name else ():
            counts[copy.offset + burst * copy.stride :][: copy.length] += 1

    trace(report.plan, None, count)
    return set(counts.tolist())


@pytest.mark.parametrize(
    ("rows", "columns", "tiling", "loads"),
    [
        (100_003, 2, "short", 1),
        (1000, 100, "rows", 1),
        (100, 4097, "rows", 1),
        (50, 8192, "rows", 1),
        (48, 30_000, "passes", 1),
        (1, 1_000_000, "passes", 1),
        (48, 200_000, "passes", 2),
    ],
)
def test_a_row_that_fits_is_loaded_once_and_stored_once(rows, columns, tiling, loads):
    report = norm(rows, columns, replay="off")
    assert report.scheme == tiling
    assert (times_moved(report, "x", rows * columns), times_moved(report, "y", rows * columns)) == ({loads}, {1})
    if tiling != "passes":
        assert times_moved(report, "gamma", columns) == {report.block_dim}


@pytest.mark.parametrize(
    ("formula", "inputs"),
    [(NORM.replace("eps", "1"), ["x=1x1000000", "gamma=1000000"]), ("y = sum(x, axis=0)", ["x=100000x8"])],
)
def test_cores_share_a_long_reduction(formula, inputs):
    report = tilecalc.plan(formula=formula, inputs=inputs, dtype="fp32")
    assert (report.replay, report.block_dim > 8, report.to_dict()["workspace"] > 0) == ("passed", True, True)


@pytest.mark.parametrize(
    ("formula", "inputs", "results"),
    [
        ("s = max(abs(x), axis=-1) / 127; y = x / s", ["x=3x16384"], ["y:int8", "s:fp32"]),
        ("a, b, c = split(x, 3, axis=-1); y = concat((c, a * b, b), axis=-1)", ["x=5000x9"], []),
        ("a, b = deinterleave(x); y = interleave(-b, a) * w", ["x=70x66", "w=66"], []),
        ("y = maximum(a * 65537, abs(b))", ["a=9x300:int32", "b=300:int32"], []),
        ("m = x > 0; y = x * keep", ["x=4000x3", "keep=4000x3:bool"], ["y", "m:bool"]),
        ("y = sum(load + shared, axis=0) * store", ["load=10000x16", "shared=10000x16", "store=16"], []),
        ("e = exp(where(x > -3, x, -inf)); y = e / sum(e, axis=-1)", ["x=9x70"], []),
        ("y = mean(x, axis=None) + floor(x)", ["x=7x9x11:uint8"], ["y:fp32"]),
    ],
)
def test_the_replay_passes(formula, inputs, results):
    assert tilecalc.plan(formula=formula, inputs=inputs, results=results, cores=2).replay == "passed"


def test_the_replay_finds_a_wrong_call(monkeypatch):
    monkeypatch.setitem(in_memory._UNARY, "Sqrt", lambda values, out: np.multiply(np.sqrt(values), 1.001, out=out))
    report = norm(10, 100, dtype="fp32")
    assert (report.ok, report.replay, report.findings[0].code) == (False, "failed", "internal-error")


def test_a_huge_case_is_counted_and_not_replayed():
    report = norm(2**20, 2**20)
    assert (report.ok, report.replay, report.movement.bytes_out) == (True, "skipped", 2**41)


def test_many_small_steps_are_not_replayed_unless_asked():
    assert tilecalc.plan(formula="y = sum(x, axis=1)", inputs=["x=100000x2x2"]).replay == "skipped"


def test_an_empty_tensor_moves_nothing():
    report = norm(0, 8)
    assert (report.ok, report.block_dim, report.movement.copies_in) == (True, 1, 0)


def test_a_row_of_one_element_holds_only_that():
    assert tilecalc.plan(formula="y = x - max(x, axis=-1)", inputs=["x=1"]).ub_used_bytes < 4096


def test_a_ub_that_is_too_small_gives_no_plan(cli):
    result = cli("plan", *FLAGS, "--ub", "1024")
    assert result.exit_code == 1 and "no-plan" in result.stdout


def test_json_bytes_and_a_header_have_the_same_struct(cli, tmp_path):
    document = json.loads(cli("plan", *FLAGS, "--format", "json").stdout)
    values = document["tiling"]
    assert (values["rows"], values["columns"], values["eps"], document["results"]) == (
        100,
        1000,
        0.25,
        ["y=100x1000:float16"],
    )
    assert cli("plan", *FLAGS, "-o", tmp_path / "t.bin").exit_code == 0
    assert (tmp_path / "t.bin").read_bytes() == struct.pack(f"<{len(values) - 2}q2f", *values.values())
    header = cli("plan", *FLAGS, "--format", "c", "--struct-name", "NormTiling").stdout
    assert all(word in header for word in ("NormTiling", "float eps;", f"_BLOCK_DIM {document['block_dim']}"))
    assert tilecalc.plan(**document["case"]).to_dict() == document


def test_trace_lists_as_many_copies_as_the_plan_counts(cli):
    movement = json.loads(cli("plan", *FLAGS, "--format", "json").stdout)["movement"]
    copies = [json.loads(line) for line in cli("trace", *FLAGS, "--format", "jsonl").stdout.splitlines()]
    assert len(copies) == movement["copies_in"] + movement["copies_out"]


def test_a_formula_stays_text_in_html_and_c(cli):
    flags = ("--formula", "y = x * (x <b) # </pre><script>*/", "--input", "x=8", "--attr", "b=0")
    page = cli("plan", *flags, "--format", "html").stdout
    assert "x &lt; b" in page and "</pre><script>" not in page
    assert "<script>" not in cli("plan", *flags, "--format", "c").stdout


def test_check_takes_a_formula_from_a_file_beside_the_config(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    (tmp_path / "sum.txt").write_text("y = sum(x, axis=-1)")
    (config := tmp_path / "cases.toml").write_text(
        '[[cases]]\nformula = "@sum.txt"\ninputs = ["x=64x100"]\nheader = "sum.h"\n'
        '[[cases]]\nname = "few"\nformula = "y = x"\ninputs = ["x=64x100"]\nexpect = { max_copies = 1 }\n'
    )
    result = cli("check", config, "--update")
    assert result.exit_code == 1 and "few" in result.stdout and result.stdout.count("FAILED") == 2
    assert "int64_t columns;" in (tmp_path / "sum.h").read_text()
