import json

import pytest

from tilecalc.model.schemes import SCHEMES

EXAMPLE = ("--shape", "32x8", "--bcast", "32x1", "--cores", 8)
KEYS = ["core", "step", "operand", "offset", "bursts", "length", "stride"]
# Each core has two steps of two rows.
COPIES = [
    [core, step, operand, (2 * core + step) * length, 1, length, length]
    for core in range(8)
    for step in range(2)
    for operand, length in (("in0", 16), ("in1", 2), ("out", 16))
]


def copies(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_jsonl(cli):
    result = cli("trace", *EXAMPLE, "--format", "jsonl")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [json.dumps(dict(zip(KEYS, copy, strict=True))) for copy in COPIES]


def test_text_of_one_core(cli):
    rows = [line.split() for line in cli("trace", *EXAMPLE, "--core", 7).stdout.splitlines()]
    assert rows == [KEYS, *([str(cell) for cell in copy] for copy in COPIES[-6:])]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_copies_add_up_to_the_reports_movement(cli, scheme):
    bcast = ("--bcast", "100x1") if scheme in ("coef", "strided") else ()
    case = ("--shape", "100x48", *bcast, "--cores", 7, "--ub-blocks", 12, "--scheme", scheme)
    movement = json.loads(cli("plan", *case, "-f", "json").stdout)["movement"]
    traced = copies(cli("trace", *case, "-f", "jsonl"))
    for way in ("in", "out"):
        sizes = [2 * copy["bursts"] * copy["length"] for copy in traced if copy["operand"].startswith(way)]
        assert (len(sizes), sum(sizes)) == (movement[f"copies_{way}"], movement[f"bytes_{way}"])


def test_wrong_values_are_traced_and_their_faults_go_to_stderr(cli):
    result = cli(
        "trace", "--shape", 100, "--scheme", "block-factor", "--tiling", "100,48,32", "--cores", 2, "-f", "jsonl"
    )
    stores = [(copy["offset"], copy["length"]) for copy in copies(result) if copy["operand"] == "out"]
    assert stores == [(0, 32), (32, 16), (48, 32), (80, 16)]
    assert result.exit_code == 1 and "error[uncovered]" in result.stderr


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        ((*EXAMPLE, "--core", 8), 2, "The cores are 0 to 7"),
        (("--shape", 64, "--ub", 64), 1, "no-plan"),
        (("--shape", 0), 0, ""),
    ],
)
def test_nothing_to_trace(cli, flags, status, reason):
    result = cli("trace", *flags)
    assert (result.exit_code, result.stdout) == (status, "") and reason in result.stderr
