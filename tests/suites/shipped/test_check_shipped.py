"""`check` on ATK files, tiling tests, aclnn examples and cann-bench's cases."""

import json
import shutil

import pytest

from tests.operators.table import SHAPES_FOLDER

TILING_TEST = """
void Try(int64_t n, const char* kind, ge::graphStatus expected) {
    gert::TilingContextPara para("Shapes",
        {{{{n}, {n}}, ge::DT_FLOAT, ge::FORMAT_ND}, {{{1}, {1}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{{{1}, {1}}, ge::DT_FLOAT, ge::FORMAT_ND}}, {{"kind", AnyValue::CreateFrom<std::string>(kind)}}, &info);
    ExecuteTestCase(para, expected);
}
TEST(Tiling, small) { Try(64, "scalar", ge::GRAPH_SUCCESS); }
TEST(Tiling, refused) { Try(4, "triples", ge::GRAPH_FAILED); }
"""
EXAMPLE = """
int main() {
    aclrtSetDevice(0);
    aclTensor *x = nullptr, *y = nullptr;
    CreateAclTensor(values, {77778}, &memory, ACL_FLOAT, &x);
    CreateAclTensor(values, {1}, &memory, ACL_FLOAT, &y);
    aclnnShapesGetWorkspaceSize(x, y, "threshold", x, &size, &run);
}
"""


def atk(dtype="fp32", api="Shapes"):
    inputs = [
        {"name": "self", "type": "tensor", "dtype": dtype, "shape": [4, 8], "range_values": [-1, 1]},
        {"name": "other", "type": "tensor", "dtype": "int32", "shape": [8], "range_values": [0, 5]},
        {"name": "kind", "type": "attr", "dtype": "string", "shape": None, "range_values": "bias"},
    ]
    return {"id": 0, "aclnn_name": api, "inputs": inputs}


def checked(cli, *paths, operator=SHAPES_FOLDER):
    result = cli("check", *paths, "--operator", operator, "-f", "json")
    return result.exit_code, json.loads(result.stdout)


def test_a_folder_of_an_operators_tests(cli, tmp_path):
    (tmp_path / "atk.json").write_text(json.dumps([atk(), atk("fp64"), atk(api="Sort")]))
    (tmp_path / "example.cpp").write_text(EXAMPLE)
    (tmp_path / "helpers.cpp").write_text("int twice(int n) { return 2 * n; }")
    (tmp_path / "test_tiling.cpp").write_text(TILING_TEST.replace('"Shapes"', '"shapes"'))
    status, report = checked(cli, tmp_path)
    assert status == 1
    assert [(each["name"], each["line"], each["case"]["inputs"], each["ok"]) for each in report["cases"]] == [
        ("id 0", 1, ["x=4x8:float32", "y=8:int32"], True),
        ("aclnnShapes", 7, ["x=77778:float32", "y=1:float32"], False),
        ("small", 8, ["x=64:float32", "y=1:float32"], True),
    ]
    reasons = ("no dtype row with float64", "is not Shapes", "expects this case to be refused")
    assert all(words in each["reason"] for words, each in zip(reasons, report["skipped"], strict=True))


@pytest.mark.slow
def test_cases_that_do_not_reach_this_kernel_as_written_are_skipped(cli, tmp_path):
    operator = shutil.copytree(SHAPES_FOLDER, tmp_path / "shapes")
    files = {
        "op_api/aclnn_shapes.cpp": "auto wide = l0op::BroadcastTo(other, shape, executor);",
        "tests/a/atk.json": json.dumps([atk()]),
        "tests/arch35/test_tiling.cpp": TILING_TEST,
        "tests/b/atk.json": json.dumps([atk()]),
        "tests/b/executor.py": "input_data.kwargs['other'] = zeros",
    }
    for name, text in files.items():
        (operator / name).parent.mkdir(parents=True, exist_ok=True)
        (operator / name).write_text(text)
    status, report = checked(cli, operator / "tests", operator=operator)
    reasons = ("may broadcast", "another chip", "script beside")
    assert status == 2 and all(words in each["reason"] for words, each in zip(reasons, report["skipped"], strict=True))


def test_cann_benchs_cases(cli, tmp_path):
    row = """Shapes,7,"[[4, 8], [8]]","[""float32"", ""int32""]","{""kind"": ""bias""}","[[-1, 1], [0, 5]]",small"""
    (tmp_path / "cases.csv").write_text(f"operator,case_id,input_shape,dtype,attrs,value_range,note\n{row}")
    status, report = checked(cli, tmp_path / "cases.csv")
    [case] = report["cases"]
    assert (status, case["name"], case["case"]["attrs"], case["case"]["data"]) == (
        0,
        "7",
        {"kind": "bias", "number": 0, "axis": 0},
        {"y": "0..5"},
    )


@pytest.mark.parametrize("extra", ["Total,,,", "Total,1", ",合计,1,", "(text),(text),(axes),(type)", "-,-,-,-"])
def test_a_row_of_totals_or_units_costs_no_other_row(cli, tmp_path, extra):
    rows = f"""testcase_name,op_name,input_shapes,input_dtypes\n{extra}\na,my_op,"((4,), (1,))",float32\n{extra}"""
    (tmp_path / "cases.csv").write_text(rows, encoding="utf-8")
    status, report = checked(cli, tmp_path / "cases.csv", "--strict", "--attr", "kind=scalar")
    assert (status, len(report["cases"]), len(report["skipped"])) == (0, 1, 2)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.json", json.dumps([atk()]), "An ATK file"),
        ("a.cpp", TILING_TEST, "A tiling test"),
        ("a.cc", EXAMPLE, "example"),
    ],
)
def test_without_an_operator_the_message_says_to_name_one(cli, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    result = cli("check", tmp_path / name)
    message = " ".join(result.stderr.split())
    assert result.exit_code == 2 and words in message and "Add --operator" in message
    (tmp_path / "cases.toml").write_text("[[cases]]\nshape = 8")
    result = cli("check", tmp_path)
    assert result.exit_code == 0 and words in " ".join(result.stdout.split())


def test_a_damaged_atk_file_is_an_error_even_in_a_folder(cli, tmp_path):
    (tmp_path / "atk.json").write_text(json.dumps([atk(), atk()], indent=1)[:-20])
    result = cli("check", tmp_path, "--operator", SHAPES_FOLDER)
    assert result.exit_code == 2 and "not valid JSON" in " ".join(result.stderr.split())
