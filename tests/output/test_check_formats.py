"""What `check` prints for people and for CI."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.suites.config.test_config import DEMO, IDLE_CORE, LOSES_A_ROW

AWKWARD = "[bold]<a&\"b'>]]>\x1b[2J\n::error::50%,中"


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(cases, *flags, name="a.json"):
        Path(name).write_text('{"cases": [\n' + ",\n".join(map(json.dumps, cases)) + "]}")
        return cli("check", name, *flags)

    return run


@pytest.mark.parametrize(("flags", "failing"), [((), ["uncovered"]), (("--strict",), ["uncovered", "idle-core"])])
def test_junit(check, flags, failing):
    root = ElementTree.fromstring(check([DEMO, LOSES_A_ROW, IDLE_CORE], "-f", "junit", *flags).stdout)
    assert (root.get("tests"), root.get("failures")) == ("3", str(len(failing)))
    assert [test.get("line") for test in root.iter("testcase")] == ["2", "3", "4"]
    assert [failure.get("type") for failure in root.iter("failure")] == failing


def test_junit_lists_skipped_rows(cli):
    result = cli("check", Path(__file__).parents[2] / "configs" / "test_cases.csv", "-f", "junit")
    tests = ElementTree.fromstring(result.stdout).iter("testcase")
    skipped = [test.get("name") for test in tests if test.find("skipped") is not None]
    assert skipped == ["add_complex", "add_dynamic", "add_later"]


def test_github(check):
    result = check([DEMO, LOSES_A_ROW, IDLE_CORE], "-f", "github")
    assert [line.partition(" in ")[0] for line in result.stdout.splitlines()] == [
        f"::error file=a.json,line=3,col=1,endColumn={len(json.dumps(LOSES_A_ROW)) + 2},title=uncovered",
        f"::warning file=a.json,line=4,col=1,endColumn={len(json.dumps(IDLE_CORE)) + 3},title=idle-core",
        "tilecalc: 1 failed, 2 passed",
    ]


def test_names_and_paths_stay_text(check):
    def printed(output_format):
        return check([{"name": AWKWARD, **LOSES_A_ROW}], "-f", output_format, name="[red]a&,b.json").stdout

    assert json.loads(printed("json"))["cases"][0]["name"] == AWKWARD
    spelled_out = AWKWARD.replace("\x1b", "\\x1b").replace("\n", "\\n")
    [test] = ElementTree.fromstring(printed("junit")).iter("testcase")
    assert (test.get("name"), test.get("file")) == (spelled_out, "[red]a&,b.json")
    assert printed("text").startswith(f"FAILED  [red]a&,b.json:2  {spelled_out}\n")
    annotation, _ = printed("github").splitlines()
    assert annotation.startswith("::error file=[red]a&%2Cb.json,line=2,") and annotation.isprintable()
    assert "%0A%3A%3Aerror%3A%3A50%25%2C中::" in annotation


def test_the_summary_of_many_cases_is_short_and_shows_the_rare_fault(check):
    rare = {"name": "rare", "shape": 64, "dtype": "bf16", "soc": "310P3"}
    text = check([*[LOSES_A_ROW] * 999, rare], "--replay", "off").stdout
    assert text.count("\n") < 80 and "999 error[uncovered]" in text and "rare" in text
    assert text.endswith("FAILED  1,000 failed\n")
