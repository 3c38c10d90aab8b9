import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.operators.table import SHAPES_FOLDER, TWINS_FOLDER

FAULTY = [TWINS_FOLDER, "--shape", "1000", "--dtype", "fp32", "--attr", "form=odd_slice"]
KERNEL = TWINS_FOLDER / "op_kernel" / "twins.cpp"
FAULTY_LINE = next(at for at, line in enumerate(KERNEL.read_text().splitlines(), 1) if line.endswith("// odd_slice"))


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_ci_formats_point_at_the_faulty_line(cli, command):
    def written(output_format):
        result = cli(command, *FAULTY, "-f", output_format)
        assert result.exit_code == 1
        return result.stdout

    suites = ElementTree.fromstring(written("junit"))
    [test] = suites.iter("testcase")
    assert (suites.get("failures"), test.find("failure").get("type")) == ("1", "unaligned-ub")
    assert Path(test.get("file")).samefile(KERNEL) and test.get("line") == str(FAULTY_LINE)
    place, _, title = written("github").split("::")[1].rpartition(",")
    assert f"op_kernel/twins.cpp,line={FAULTY_LINE}," in place and title == "title=unaligned-ub in Twins"
    [result] = json.loads(written("sarif"))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], result["level"], place["region"]["startLine"]) == ("unaligned-ub", "error", FAULTY_LINE)
    assert place["artifactLocation"]["uri"].endswith("op_kernel/twins.cpp")


@pytest.mark.parametrize("name", ["failures.toml", "failures.json"])
def test_saved_failures_fail_a_check_and_run_nothing_by_themselves(cli, tmp_path, name):
    assert cli("sweep", *FAULTY, "--save", tmp_path / name).exit_code == 1
    checked = cli("check", tmp_path / name, "--operator", TWINS_FOLDER)
    assert checked.exit_code == 1 and f"twins.cpp:{FAULTY_LINE}" in checked.stdout
    assert cli("check", tmp_path / name, "--operator", TWINS_FOLDER, "--attr", "form=slice").exit_code == 0
    alone = cli("check", tmp_path / name)
    assert alone.exit_code == 2 and "--operator" in alone.stderr


@pytest.mark.slow
def test_each_operator_of_a_folder_has_its_own_settings_and_status(cli, tmp_path):
    settings = {
        "accepting": 'shape = 77778\nattrs = { kind = "threshold" }\naccept = ["uncovered"]',
        "broken": "shape = 8",
        "failing": 'shape = 77778\nattrs = { kind = "threshold" }\naccept = [{ code = "uncovered", line = 3 }]',
        "golden": 'shape = 8\ngolden = "gone.py"',
    }
    for name, text in settings.items():
        (shutil.copytree(SHAPES_FOLDER, tmp_path / name) / "tilecalc.toml").write_text(text)
    with (tmp_path / "broken" / "op_kernel" / "shapes.cpp").open("a") as source:
        source.write("int broken = ;\n")
    result = cli("sweep", tmp_path, "-f", "json")
    document = json.loads(result.stdout)
    accepting, _, _, golden = operators = document["operators"]
    assert (result.exit_code, document["ok"]) == (1, False)
    assert [each["status"] for each in operators] == ["ok", "does not compile", "failed", "needs flags"]
    assert [each["code"] for each in accepting["accepted"]] == ["uncovered"]
    assert "gone.py is not a file" in golden["reason"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([SHAPES_FOLDER, "--scheme", "coef"], "--scheme: is for a sweep of a scheme"),
        (["--scheme", "coef", "--dim", "N=1..8"], "--dim: is for a sweep of an operator"),
        (["--scheme", "coef", "-f", "sarif", "-o", os.devnull], "is for a sweep of an operator"),
        ([SHAPES_FOLDER, "--dim", "N=9..8"], "--dim: 8 is too small"),
        ([SHAPES_FOLDER, "--shape", "MxN", "--dim", "K=1..8"], "--dim: no shape has a dimension K"),
        ([SHAPES_FOLDER, "--attr", "kinds=any"], "Did you mean kind?"),
        ([SHAPES_FOLDER, "--golden", "gone.py"], "gone.py is not a file"),
        ([SHAPES_FOLDER, "--dtype", "int8"], "no dtype row"),
        ([SHAPES_FOLDER, "--pattern", "row", "--shape", "MxN"], "--pattern: chooses the shapes"),
    ],
)
def test_bad_flags(cli, arguments, words):
    result = cli("sweep", *arguments)
    assert (result.exit_code, result.stdout) == (2, "") and words in " ".join(result.stderr.split())
