"""What the keys of a config mean, seen through `check`."""

import json
from pathlib import Path

import jsonschema
import pytest
import tomli_w

from tilecalc.files import read_document

CONFIG_FILES = sorted(path for path in Path(__file__).parents[3].glob("configs/*.*") if path.suffix != ".csv")
# The guide's formulas deal rows out in pairs, and so lose the last of 33.
LOSES_A_ROW = {"shape": "33x8", "bcast": "33x1", "recipe": "guide", "ub_blocks": 100, "cores": 8}
# 8 cores of 2 steps, each with 3 copies; 1,248 B of UB.
DEMO = {"shape": "32x8", "bcast": "32x1", "cores": 8}
# 64 elements in shares of 32 leave the third core with nothing.
IDLE_CORE = {
    "shape": 64,
    "scheme": "block-factor",
    "tiling": {"totalNum": 64, "blockFactor": 32, "ubFactor": 32},
    "block_dim": 3,
}
PLATFORM = """
[version]
SoC_version=Bench1
NpuArch=2201
[SoCInfo]
ai_core_cnt=6
[AICoreSpec]
ub_size=65536
"""


@pytest.fixture(params=["toml", "json"])
def check(request, cli, tmp_path, monkeypatch):
    """Checks cases as a config of either syntax, and gives the exit status and their reports."""
    monkeypatch.chdir(tmp_path)
    dumps = tomli_w.dumps if request.param == "toml" else json.dumps

    def run(*cases, flags=(), folder=".", **top):
        path = Path(folder, f"config.{request.param}")
        path.write_text(dumps({**top, "cases": list(cases)}), "utf-8")
        result = cli("check", path, "--format", "json", *flags)
        assert result.stderr == ""
        document = json.loads(result.stdout)
        assert document["ok"] == (result.exit_code == 0)
        return result.exit_code, document["cases"]

    return run


def resolved(reports, *keys):
    return [tuple(report["case"].get(key) for key in keys) for report in reports]


def codes(report):
    return {finding["code"] for finding in report["findings"]}


def test_a_case_gets_the_report_that_plan_gives(check, cli):
    planned = json.loads(cli("plan", "--shape", "32x8", "--bcast", "32x1", "--cores", 8, "--format", "json").stdout)
    planned["findings"] = [finding | {"expected": False} for finding in planned["findings"]]
    status, [report] = check({"name": "demo", **DEMO})
    assert (status, report["name"], Path(report["file"]).stem) == (0, "demo", "config")
    assert {key: report[key] for key in planned} == planned


def test_repeats_each_get_a_report_in_order(check):
    _, reports = check({"shape": 16}, {"shape": 48}, {"shape": 16})
    assert [(each["name"], each["case"]["shape"]) for each in reports] == [
        ("case 1", [16]),
        ("case 2", [48]),
        ("case 3", [16]),
    ]


def test_defaults_fill_in_what_a_case_leaves_out(check):
    _, reports = check({}, {"dtype": "int32"}, {"shape": 48}, defaults={"shape": 16, "dtype": "fp32", "soc": "910b3"})
    assert resolved(reports, "shape", "dtype", "cores") == [
        ([16], "float32", 40),
        ([16], "int32", 40),
        ([48], "float32", 40),
    ]


def test_inputs_replace_the_default_shapes(check):
    _, reports = check({"inputs": ["16:int32", "16:int32"]}, defaults=DEMO)
    assert resolved(reports, "shape", "inputs") == [(None, ["16:int32", "16:int32"])]


def test_a_matrix_is_one_case_for_each_combination(check):
    _, reports = check({"name": "m", "shape": 64, "matrix": {"dtype": ["fp16", "bf16"], "cores": [2, 4]}})
    assert resolved(reports, "dtype", "cores") == [("float16", 2), ("float16", 4), ("bfloat16", 2), ("bfloat16", 4)]
    assert reports[1]["name"] == "m[dtype=fp16,cores=4]"


def test_a_list_in_a_matrix_of_shapes_is_one_shape(check):
    _, reports = check({"matrix": {"shape": [[4, 8], 16, "2x8"]}})
    assert resolved(reports, "shape") == [([4, 8],), ([16],), ([2, 8],)]


def test_a_case_extends_or_replaces_the_default_matrix(check):
    cases = {"matrix": {"buffer_num": [1, 2]}}, {"cores": 7}, {"matrix": {"cores": [9]}}
    _, reports = check(*cases, defaults={"shape": 64, "matrix": {"cores": [2, 4]}})
    assert resolved(reports, "cores", "buffer_num") == [(2, 1), (2, 2), (4, 1), (4, 2), (7, 2), (9, 2)]


def test_flags_override_defaults_cases_and_whole_axes(check):
    cases = {}, {"cores": 7}, {"matrix": {"cores": [2, 4], "buffer_num": [1, 2]}}
    _, reports = check(*cases, defaults={"shape": 64, "cores": 5}, flags=["--cores", 3])
    assert resolved(reports, "cores", "buffer_num") == [(3, 2), (3, 2), (3, 1), (3, 2)]


@pytest.mark.parametrize(
    ("flags", "key", "in_file", "wanted"),
    [
        (["--shape", "scalar"], "shape", 64, []),
        (["--bcast", "scalar"], "bcast", 64, []),
        (["--input", "8", "--input", "8:fp32"], "inputs", None, ["8:float16", "8:float32"]),
        (["--dtype", "bf16"], "dtype", "int8", "bfloat16"),
        (["--out-dtype", "float"], "out_dtype", "fp16", "float32"),
        (["--op", "RealDiv"], "op", "mul", "div"),
        (["--soc", "310p3"], "soc", "910B3", "Ascend310P3"),
        (["--ub", "64K"], "ub", 4096, 65536),
        (["--scratch", "none"], "scratch", ["fp32"], []),
        (["--scratch", "fp32", "--scratch", "1K"], "scratch", "none", ["float32", 1024]),
        (["--no-in-place"], "in_place", True, False),
        (["--scheme", "strided"], "scheme", "uniform", "strided"),
        (["--min-core-bytes", "0"], "min_core_bytes", 4096, 0),
        (["--replay", "off"], "replay", "on", "off"),
        (["--field-type", "int64"], "field_type", "uint32", "int64"),
        (["--struct-name", "Mine"], "struct_name", "Theirs", "Mine"),
    ],
)
def test_each_kind_of_flag_overrides_its_key(check, flags, key, in_file, wanted):
    _, [report] = check({"shape": 64} | ({} if in_file is None else {key: in_file}), flags=flags)
    assert report["case"][key] == wanted


def test_a_platform_lies_beside_its_config_and_a_flag_beside_the_user(check):
    Path("ops/chips").mkdir(parents=True)
    Path("ops/chips/bench.ini").write_text(PLATFORM)
    Path("other.ini").write_text(PLATFORM.replace("=6\n", "=5\n"))
    cases = {}, {"platform": "chips\\bench.ini"}, {"soc": "910B3"}
    defaults = {"shape": 64, "platform": "chips/bench.ini"}
    assert resolved(check(*cases, defaults=defaults, folder="ops")[1], "cores") == [(6,), (6,), (40,)]
    _, reports = check(*cases, defaults=defaults, folder="ops", flags=["--platform", "other.ini"])
    assert resolved(reports, "cores") == [(5,), (5,), (5,)]


@pytest.mark.parametrize(
    ("met", "missed", "message"),
    [
        ({"max_copies": 48}, {"max_copies": 47}, "max_copies is 47, but the plan makes 48 copies."),
        ({"max_copies": 49}, {"max_copies": 0}, "max_copies is 0, but the plan makes 48 copies."),
        ({"max_ub": 1248}, {"max_ub": 1247}, "max_ub is 1,247, but the plan uses 1,248 B."),
        ({"max_ub": "2KiB"}, {"max_ub": "1KiB"}, "max_ub is 1,024, but the plan uses 1,248 B."),
        ({"block_dim": 8}, {"block_dim": 9}, "block_dim is 9, but the plan's is 8."),
        ({"block_dim": 8}, {"block_dim": 7}, "block_dim is 7, but the plan's is 8."),
        ({"tiling": {"coef": 8}}, {"tiling": {"coef": 8, "xLen": 0}}, "xLen should be 0, but is 256."),
        ({"tiling": "tileNum=1"}, {"tiling": {"tileNumm": 1}}, "Did you mean tileNum?"),
        ({"findings": []}, {"findings": ["uncovered"]}, "Expected uncovered, which did not occur."),
    ],
)
def test_expectations(check, met, missed, message):
    status, [good, bad] = check(*(DEMO | {"scheme": "coef", "expect": each} for each in (met, missed)))
    assert (status, good["ok"], good["findings"], bad["ok"], codes(bad)) == (1, True, [], False, {"expectation"})
    assert message in bad["findings"][0]["message"]


@pytest.mark.parametrize("expect", [{"max_copies": 9}, {"max_ub": 9}, {"block_dim": 1}, {"tiling": {"totalNum": 1}}])
def test_no_plan_meets_no_figure(check, expect):
    status, [report] = check(DEMO | {"scheme": "block-factor", "expect": {"findings": ["no-plan"], **expect}})
    assert (status, codes(report)) == (1, {"no-plan", "expectation"})


def test_an_expected_finding_is_reported_and_does_not_fail(check):
    assert check(LOSES_A_ROW)[0] == 1
    status, [report] = check(LOSES_A_ROW | {"expect": {"findings": ["uncovered"]}})
    assert (status, report["ok"]) == (0, True)
    assert [each["code"] for each in report["findings"] if each["expected"]] == ["uncovered"]


def test_other_errors_still_fail_beside_an_expected_one(check):
    runs_over = LOSES_A_ROW | {"shape": "64x256", "bcast": "64x1", "expect": {"findings": ["core-overlap"]}}
    status, [report] = check(runs_over)
    assert status == 1
    assert "gm-write-oob" in codes(report) and "expectation" not in codes(report)


def test_expect_is_merged_with_the_defaults_key_by_key(check):
    cases = {"expect": {"block_dim": 8}}, {"expect": {"max_copies": 48}}
    _, reports = check(*cases, defaults=DEMO | {"expect": {"max_copies": 47}})
    assert [each["ok"] for each in reports] == [False, True]


def test_ignore_leaves_out_only_its_codes_and_a_case_replaces_the_default(check):
    cases = {}, {"ignore": []}, {"ignore": ["small-copy"]}
    _, reports = check(*cases, defaults={"shape": 1999, "scheme": "former-tail", "ignore": ["end-padding"]})
    assert [codes(each) for each in reports] == [set(), {"end-padding"}, {"end-padding"}]


def test_strict_fails_warnings_that_are_neither_ignored_nor_expected(check):
    status, [report] = check(IDLE_CORE)
    assert (status, codes(report)) == (0, {"idle-core"})
    cases = {}, {"ignore": ["idle-core"]}, {"expect": {"findings": ["idle-core"]}}
    status, reports = check(*cases, defaults=IDLE_CORE, flags=["--strict"])
    assert (status, [each["ok"] for each in reports]) == (1, [False, True, True])


def test_strict_lets_notes_pass(check):
    status, [report] = check({"shape": 1999, "scheme": "former-tail"}, flags=["--strict"])
    assert (status, codes(report)) == (0, {"end-padding"})


def test_the_case_of_a_report_is_a_config_case(check):
    mixed = {"inputs": ["4x1x8:bf16", "8x8:fp32"], "scratch": ["fp32", 64], "scheme": "strided"}
    _, first = check(DEMO | {"scheme": "coef"}, LOSES_A_ROW, IDLE_CORE, mixed)
    _, second = check(*(report["case"] for report in first))
    assert [report | {"line": None} for report in second] == [report | {"line": None} for report in first]


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.toml", "# [[cases]]\n[[cases]]\nshape = 16\n\n[[ cases ]]\nshape = 16\n", [2, 5]),
        ("a.toml", "\ufeff[[cases]]\r\nshape = 16\r\n[[cases]]\r\nshape = 16", [1, 3]),
        ("a.toml", "cases = [\n  { shape = 16 },\n  { shape = 16 },\n]\n", [2, 3]),
        ("a.toml", '[[cases]]\nshape = 16\nname = """\n[[cases]]\n"""\n', [None]),
        ("a.JSON", '\ufeff{"cases": [\n{"name": "[{\\"", "shape": [16]},\n\n{"shape": 16}]}', [2, 4]),
    ],
)
def test_a_case_has_its_line_or_none_but_never_a_wrong_one(cli, tmp_path, name, text, lines):
    (tmp_path / name).write_bytes(text.encode())
    assert [each["line"] for each in json.loads(cli("check", tmp_path / name, "-f", "json").stdout)["cases"]] == lines


def test_a_config_of_format_version_1_is_read_whole(cli):
    result = cli("check", Path(__file__).parents[2] / "fixtures" / "config_v1.toml", "-f", "json")
    *matrix, _, custom, own, unit_test = json.loads(result.stdout)["cases"]
    assert result.exit_code == 0
    assert resolved(matrix, "dtype", "cores") == [("float16", 4), ("float16", 8), ("bfloat16", 4), ("bfloat16", 8)]
    keys = ("soc", "out_dtype", "ub", "buffer_num", "scratch", "min_core_bytes", "replay")
    assert resolved([custom], *keys) == [("Ascend910B3", "bool", 65536, 1, ["float32", 1024], 512, "on")]
    assert (own["tiling"], own["case"]["in_place"]) == (
        {"mode": 2, "count": 4096, "blockFactor": 512, "ubFactor": 512},
        True,
    )
    assert (unit_test["tiling"]["blockFactor"], unit_test["ub"]["capacity"]) == (1024, 65536 - 256)


@pytest.mark.parametrize(
    "path", [*CONFIG_FILES, *Path(__file__).parents[2].glob("fixtures/*.toml")], ids=lambda p: p.name
)
def test_the_schema_takes_real_configs_and_no_unknown_key(cli, path):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").stdout))
    document = read_document(path)
    validator.validate(document)
    document["cases"][0]["coers"] = 8
    assert not validator.is_valid(document)


def test_the_example_configs_pass(cli):
    assert cli("check", CONFIG_FILES[0].parent).exit_code == 0
