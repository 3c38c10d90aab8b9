"""Unusable input: status 2, a message with the value and the fix, and no file touched."""

import shlex
from pathlib import Path

import pytest

from tilecalc import api

FILES = {
    "old.h": "old",
    "empty.toml": "# Nothing yet.\n",
    "table.toml": "[struct]\n",
    "null.json": "null",
    "names.toml": 'name = "my struct"\nfields = ["totalLength", "tileNum:half"]',
    "struct.toml": "name = Mine",
    "chip.ini": "[version]\nSoC_version=\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content)


@pytest.mark.parametrize(
    ("line", "value", "fix"),
    [
        ("plan --shape 32x8 --bcast 31x1", "32x8 and 31x1 do not broadcast", "equal or 1"),
        ("plan --shape 1,024", "--shape: '1,024'", "1024, or 1x24"),
        ("plan --input 8y", "--input: '8y'", "like 32x8"),
        ("plan", "--shape: is missing", "like 32x8"),
        ("plan --shape 8 --cores 0", "--cores: 0", "at least 1"),
        ("plan --shape 8 --dtype fp17", "--dtype: 'fp17'", "Did you mean fp16?"),
        ("plan --shape 8 --soc 910B5", "--soc: '910B5'", "tilecalc socs"),
        ("plan --shape 8 --soc 910B", "--soc: '910B' is ambiguous", "Ascend910B3"),
        ("plan --shape 8 --ub 31", "--ub: 31 B", "like 196352 or 192KiB"),
        ("plan --shape 8 --ub-blocks ten", "--ub-blocks: 'ten'", "whole number"),
        ("plan --shape 8 --op tanh", "--op: 'tanh'", "custom"),
        ("plan --shape 8 --scheme coeff", "--scheme: 'coeff'", "Did you mean coef?"),
        ("plan --shape 8 --scheme strided --recipe guide", "--recipe: scheme strided has no guide", "best"),
        ("plan --shape 8 --struct-name class", "--struct-name: 'class'", "another name"),
        ("plan --shape 8 --struct empty.toml", "--struct: empty.toml describes no struct", "name, type or fields"),
        ("plan --shape 8 --struct table.toml", "--struct: table.toml describes no struct", "name, type or fields"),
        ("plan --shape 8 --struct null.json", "--struct: null.json describes no struct", "name, type or fields"),
        ("plan --shape 8 --struct names.toml", "--struct: name: 'my struct'", "letters, digits and _"),
        ("plan --shape 8 --struct names.toml", "--struct: fields[1].type: 'half'", "int8 to int64"),
        ("plan --shape 8 --struct struct.toml", "error: struct.toml is not valid TOML", "line 1"),
        ("plan --shape 8 --platform chip.ini", "chip.ini", "no value for SoC_version"),
        ("plan --shape 8 --platform none.ini", "none.ini", "No such file"),
        ("plan --shape 8 --shapes 8", "--shapes", "Did you mean"),
        ("verify --shape 8 --scheme uniform", "--tiling: is missing", "use plan"),
        ("verify --shape 8 --tiling 8,1", "--tiling: values can be checked only", "Name one of"),
        ("verify --shape 8 --scheme uniform --tiling 8,1,1", "--tiling: got 3 values", "totalLength tileNum"),
        ("verify --shape 8 --scheme uniform --tiling-ut '1 2 3'", "--tiling-ut: got 3 words", "Check the scheme"),
        ("compare --shape 8 --cores -1", "--cores: -1", "at least 1"),
    ],
)
@pytest.mark.parametrize("output", ["old.h", "new.h"])
def test_refusals(cli, line, value, fix, output):
    result = cli(*shlex.split(line), "-o", output)
    assert (result.exit_code, result.stdout) == (2, "")
    assert value in result.stderr and fix in result.stderr, result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_every_problem_has_its_own_line_and_no_escape_gets_through(cli):
    lines = cli("plan", "--shape", "8\n\x1b[2J", "--cores", "0", "--dtype", "x").stderr.splitlines()
    assert [line.split()[1] for line in lines] == ["--shape:", "--dtype:", "--cores:"]
    assert "'8\\n\\x1b[2J'" in lines[0]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (KeyError("x"), "a bug in tilecalc"),
        (MemoryError(), "out of memory"),
        (OSError(24, "Too many open files"), "system reports: Too many open files (see ulimit -n)."),
        (PermissionError(13, "Permission denied", "op_host/a.cpp"), "Permission denied (op_host/a.cpp)."),
        (OSError("no number"), "no number."),
    ],
)
def test_a_failure_of_our_own_is_one_line_and_no_verdict(cli, monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.delenv("TILECALC_DEBUG")
    monkeypatch.setattr(api, "evaluate", fail)
    result = cli("plan", "--shape", 8)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1) and message in result.stderr
