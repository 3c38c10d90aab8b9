"""Files past a limit are refused before any case runs, in little memory."""

import json
import os
from pathlib import Path

import pytest

from tests.cli.test_process import MEMORY_CAP, TILECALC, plain_surroundings, pytestmark, shell  # noqa: F401

CSV_HEADER = "op_name,input_shapes,input_dtypes\n"


def refusal(name):
    status, output, errors = shell(f"{MEMORY_CAP}; {TILECALC} check {name}")
    assert (status, output) == (2, "")
    return errors


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        ("a.toml", 2**24 + 1, "16 MiB"),
        ("a.json", 2**34, "16 MiB"),
        ("a.csv", 2**30 + 1, "1 GiB"),
        ("a.csv", 2**30, "row is past the limit"),
    ],
)
def test_a_large_file(name, size, limit):
    Path(name).write_text(CSV_HEADER)
    os.truncate(name, size)
    assert limit in refusal(name)


def test_a_matrix_of_too_many_cases():
    matrix = {"shape": list(range(1, 1002)), "cores": list(range(1, 1001))}
    Path("a.json").write_text(json.dumps({"cases": [{"matrix": matrix}]}))
    assert "1,000,000" in refusal("a.json")


@pytest.mark.slow
def test_a_csv_of_too_many_cases():
    Path("a.csv").write_text(CSV_HEADER + "".join(f"abs,[{size}],half\n" for size in range(1_000_001)))
    assert "1,000,000" in refusal("a.csv")
