"""The key `header`, and what `check --update` may write."""

import json
from pathlib import Path

import pytest

DEMO = {"shape": "32x8", "bcast": "32x1", "cores": 8}


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    """Checks ops/a.json from the working directory tmp_path/work."""
    (tmp_path / "work/ops").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")

    def run(*cases, flags=()):
        Path("ops/a.json").write_text(json.dumps({"defaults": DEMO, "cases": cases}))
        return cli("check", "ops/a.json", *flags)

    return run


def headers_under(folder):
    return sorted(path.name for path in folder.rglob("*.h"))


def test_a_header_goes_from_missing_to_current_to_stale_and_back(check, cli):
    case, header = {"header": "generated/demo.h"}, Path("ops/generated/demo.h")
    missing = check(case)
    assert (missing.exit_code, header.parent.exists()) == (1, False)
    assert f"error[stale-file] {header} is missing." in missing.stdout

    updated = check(case, flags=["--update"])
    assert (updated.exit_code, updated.stderr) == (0, f"Updated {header}\n")
    planned = cli("plan", "--shape", "32x8", "--bcast", "32x1", "--cores", 8, "--format", "c").stdout
    assert header.read_text() == planned
    assert check(case, flags=["--replay", "off"]).exit_code == 0
    assert check(case, flags=["--update"]).stderr == ""

    stale = check(case | {"cores": 4})
    assert (stale.exit_code, header.read_text()) == (1, planned)
    assert "is out of date" in stale.stdout
    assert check(case | {"cores": 4}, flags=["--update"]).exit_code == 0
    assert header.read_text() != planned


def test_a_checkout_with_crlf_is_current(check):
    check({"header": "a.h"}, flags=["--update"])
    Path("ops/a.h").write_bytes(Path("ops/a.h").read_bytes().replace(b"\n", b"\r\n"))
    assert check({"header": "a.h"}).exit_code == 0


@pytest.mark.parametrize(
    "keys",
    [
        {"shape": "33x8", "bcast": "33x1", "recipe": "guide"},
        {"shape": "33x8", "bcast": "33x1", "recipe": "guide", "expect": {"findings": ["uncovered"]}},
        {"expect": {"block_dim": 7}},
    ],
)
def test_a_wrong_or_failed_plan_is_never_written(check, keys):
    Path("ops/a.h").write_text("old")
    assert check({"header": "a.h", **keys}, flags=["--update"]).exit_code == 1
    assert Path("ops/a.h").read_text() == "old"


def test_bad_input_writes_no_header(check, tmp_path):
    assert check({"header": "a.h"}, {"cores": 0}, flags=["--update"]).exit_code == 2
    assert headers_under(tmp_path) == []


@pytest.mark.parametrize("header", ["../../a.h", "..\\..\\a.h", "../../work2/a.h", "{top}/a.h", "up/a.h", "link.hpp"])
def test_update_never_writes_outside_the_working_directory(check, tmp_path, header):
    Path("ops/up").symlink_to(tmp_path)
    Path("ops/link.hpp").symlink_to(tmp_path / "a.h")
    result = check({"header": header.format(top=tmp_path)}, flags=["--update"])
    assert (result.exit_code, headers_under(tmp_path)) == (2, [])
    assert "outside the working directory" in result.stderr


def test_a_header_outside_the_working_directory_is_still_compared(check, cli, monkeypatch):
    assert check({"header": "../include/a.h"}, flags=["--update"]).exit_code == 0
    monkeypatch.chdir("ops")
    assert cli("check", "a.json").exit_code == 0
    assert cli("check", "a.json", "--cores", 4).exit_code == 1


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([{"header": "a.json"}], "is not a header file"),
        ([{"header": "kernel.cpp"}], "is not a header file"),
        ([{"header": ""}], "is not a header file"),
        ([{"header": "a\0.h"}], "is not a usable file name"),
        ([{"header": "a.h"}, {"header": "../ops/a.h"}], "is also the header of case 1"),
        ([{"header": "a.h", "matrix": {"cores": [2, 4]}}], "a header holds one"),
    ],
)
def test_what_cannot_be_a_header(check, cases, message):
    result = check(*cases, flags=["--update"])
    assert (result.exit_code, [path.name for path in Path("ops").iterdir()]) == (2, ["a.json"])
    assert message in result.stderr


def test_the_report_cannot_take_the_place_of_a_header(check, tmp_path):
    result = check({"header": "a.h"}, flags=["--update", "-o", "ops/a.h"])
    assert (result.exit_code, headers_under(tmp_path)) == (2, [])


def test_a_header_that_a_flag_made_stale_says_so(check):
    case = {"header": "demo.h"}
    check(case, flags=["--update"])
    assert check(case, flags=["--replay", "off"]).exit_code == 0
    assert "flags override the case" in " ".join(check(case, flags=["--cores", 4]).stdout.split())


@pytest.mark.parametrize("content", [b"#define MINE 1\n", "// 我的\n".encode("gbk")])
def test_a_header_that_tilecalc_did_not_write_is_kept(check, content):
    Path("ops/a.h").write_bytes(content)
    result = check({"header": "a.h"}, flags=["--update"])
    assert (result.exit_code, Path("ops/a.h").read_bytes()) == (1, content)
    assert "left as it is" in result.stdout


@pytest.mark.parametrize("key", ["header", "platform"])
def test_a_backslash_that_became_a_tab_is_named(check, tmp_path, key):
    result = check({key: "generated\tiling.h"}, flags=["--update"])
    assert (result.exit_code, headers_under(tmp_path)) == (2, [])
    assert "control character \\t" in result.stderr and "backslash" in result.stderr
