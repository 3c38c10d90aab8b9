"""Test cases and profiles: every row is checked or skipped with a reason, however the file was saved."""

import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

CONFIGS = Path(__file__).parents[3] / "configs"
KERNEL = ["testcase_name", "op_name", "input_shapes", "input_dtypes", "output_dtypes", "is_enabled"]
ACLNN = ["testcase_name", "api_name", "tensor_view_shapes", "tensor_dtypes", "output_tensor_indexes"]
PROFILE = ["Op Name", "OP Type", "Input Shapes", "Input Data Types", "Output Data Types"]
GOOD_ROW = ["good", "abs", "((7,),)", "('int32',)", "('int32',)", "True"]


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *flags):
        Path("a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("check", "a.csv", "-f", "json", "--replay", "off", *flags)

    return run


@pytest.fixture
def check(run):
    return lambda *arguments: json.loads(run(*arguments).stdout)


def summary(report):
    case = report["case"]
    return f"{case['op']} {' '.join(case['inputs'])} -> {case['out_dtype']}"


@pytest.mark.parametrize(
    ("header", "cells", "meaning"),
    [
        (KERNEL, ["add", "((4, 8), (8,))", "('half',)", ""], "add 4x8:float16 8:float16 -> float16"),
        (KERNEL, ["RealDiv", "[[4], []]", "'float32'", "['float32']"], "div 4:float32 scalar:float32 -> float32"),
        (KERNEL, ["\uff21bs", "((4,),)", "int32", ""], "abs 4:int32 -> int32"),
        (KERNEL, ["abs", "((4, 8))", "('int32')", "('int32')"], "abs 4x8:int32 -> int32"),
        (KERNEL, ["Neg", "((5,), None)", "('int8', None)", "('int8',)"], "custom 5:int8 -> int8"),
        (KERNEL, ["mul", "((2,), (2,))", "('bfloat16', 'float32')", ""], "mul 2:bfloat16 2:float32 -> float32"),
        (ACLNN, ["aclnnAbs", "((3,), (3,))", "('float32',)", "(1,)"], "abs 3:float32 -> float32"),
        (ACLNN, ["aclnnInplaceAdd", "((3, 2), (2,))", "('int32',)", "(0,)"], "add 3x2:int32 2:int32 -> int32"),
        (PROFILE, ["Less", '"4,8;"', "FLOAT;FLOAT", "BOOL"], "custom 4x8:float32 scalar:float32 -> bool"),
        (PROFILE, ["Cast", '"4,8"', "DT_BF16", "FLOAT"], "cast 4x8:bfloat16 -> float32"),
    ],
)
def test_what_a_row_means(check, header, cells, meaning):
    [report] = check(saved([header, ["mine", *cells]]))["cases"]
    assert (report["name"], report["line"], summary(report)) == ("mine", 2, meaning)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["MatMul", "((4, 4), (4, 4))", "('float16',)", "", ""], "not known to be elementwise"),
        (["abs", "((4,),)", "('complex64',)", "", ""], "complex64"),
        (["abs", "((-1, 4),)", "('float16',)", "", ""], "dynamic"),
        (["abs", "((4,),)", "('float16',)", "", "FALSE"], "disabled"),
        (["abs", "((4,),)", "('float16',)", "", "perhaps"], "True or False"),
        (["add", "((4,), (5,))", "('float16',)", "", ""], "broadcast"),
        (["add", "((4,), (4,))", "('int8', 'int8', 'int8')", "", ""], "2 shapes and 3 dtypes"),
        (["abs", "((2**3,),)", "('float16',)", "", ""], "not a tuple or list"),
        (["abs", "open('made', 'w')", "('float16',)", "", ""], "not a tuple or list"),
        (["abs", "(" * 10_000, "('float16',)", "", ""], "not a tuple or list"),
        (["abs", "((4,),)"], "cut off"),
        (["Abs", "[[7]]", "int32", "", ""], "duplicate of line 2"),
    ],
)
def test_why_a_row_is_skipped(check, cells, reason):
    document = check(saved([KERNEL, GOOD_ROW, ["other", *cells]]))
    [skipped] = document["skipped"]
    assert (len(document["cases"]), skipped["line"]) == (1, 3) and reason in skipped["reason"]
    assert not Path("made").exists()


def test_a_dtype_that_the_chip_lacks_fails_its_row(check):
    rows = [KERNEL, ["a", "abs", "((16,),)", "bfloat16", ""], ["b", "abs", "((16,),)", "float16", ""]]
    lacking, fine = check(saved(rows), "--soc", "310P3")["cases"]
    assert ([each["code"] for each in lacking["findings"]], fine["ok"]) == (["unsupported"], True)


WAYS_TO_SAVE = {
    "bom and crlf": lambda rows: "\ufeff" + saved(rows, lineterminator="\r\n"),
    "semicolons": lambda rows: saved(rows, delimiter=";"),
    "tabs": lambda rows: saved(rows, delimiter="\t"),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "title": lambda rows: saved([["Cases; final", "", ""], [], *rows]),
    "blank rows": lambda rows: saved([each for row in rows for each in (row, [], [""] * len(row))]),
    "other headers": lambda rows: saved([[f" {title.upper().replace('_', ' ')} " for title in rows[0]], *rows[1:]]),
    "other order": lambda rows: saved([row[::-1] for row in rows]),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("name", ["test_cases.csv", "kernel_details.csv"])
def test_how_a_file_was_saved_makes_no_difference(check, name, way):
    text = (CONFIGS / name).read_text()
    clean, other = check(text), check(WAYS_TO_SAVE[way](list(csv.reader(text.splitlines()))))
    assert [each | {"line": 0} for each in other["cases"]] == [each | {"line": 0} for each in clean["cases"]]
    assert len(other["cases"]) + len(other["skipped"]) == text.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved([KERNEL, GOOD_ROW]).encode("utf-16"), "UTF-8"),
        (saved([KERNEL]) + 'a,abs,"((4,),)\n' + saved([GOOD_ROW]), "a quote is left open"),
        (saved([KERNEL]) + '"a,abs,((4,)),int8,int8,1\nb",abs,((5)),int8,int8,1\n', "a quote is left open"),
        (saved([KERNEL[:3], GOOD_ROW[:3]]), "no input_dtypes"),
        (saved([[*KERNEL, "Op Name"], GOOD_ROW]), "two columns"),
        ("a,b\n1,2\n", "Neither test cases nor a profile"),
        (saved([KERNEL]), "nothing to check"),
        (saved([KERNEL, [*GOOD_ROW[:-1], "False"]]), "nothing to check"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_used(run, content, cause):
    result = run(content)
    assert result.exit_code == 2 and cause in result.stderr


def test_no_row_of_the_vendors_files_is_lost(check, reference_data):
    paths = sorted((reference_data / "samples").glob("*.csv"))
    assert paths
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream)
            lines = [reader.line_num for row in reader if any(row)][1:]
        document = check(path.read_bytes())
        assert sorted(each["line"] for each in document["cases"] + document["skipped"]) == lines
        assert not [each for each in document["skipped"] if "is not a tuple" in each["reason"]]


PIECES = [*"()[],;'\" ", "1", "0", "-1", "9" * 30, "None", "float16", "FLOAT", "((4,),)", "\x1b", "×"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=6).filter(str.isprintable)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([KERNEL, ACLNN, PROFILE]), st.sampled_from(["abs", "add", "less"]), CELLS, CELLS, CELLS)
def test_any_cells_are_checked_or_skipped(check, header, op, shapes, dtypes, outputs):
    document = check(saved([header, ["fuzzed", op, shapes, dtypes, outputs]]))
    assert len(document["cases"]) + len(document["skipped"]) == 1


TYPOS = [
    ["add", "((4,), (4,)", "float16", "", ""],
    ["abs", "((4,),)", "flaot16", "", ""],
    ["add", "((4,), (5,))", "float16", "", ""],
    ["abs", "((4,),)"],
]
FINE_ROW = ["fine", "abs", "((16,),)", "float16", "", ""]


@pytest.mark.parametrize("cells", TYPOS)
def test_a_row_with_a_mistake_fails(run, cli, cells):
    content = saved([KERNEL, FINE_ROW, ["typo", *cells]])
    assert (run(content).exit_code, run(content, "--strict").exit_code) == (1, 1)
    assert cli("check", "a.csv", "-f", "github").stdout.startswith("::error file=a.csv,line=3,")
    assert 'tests="2" failures="1"' in cli("check", "a.csv", "-f", "junit").stdout
    assert cli("check", "a.csv").stdout.startswith("FAILED  a.csv:3  typo")


@pytest.mark.parametrize("dtype", ["complex64", "hifloat8", "float8_e4m3fn", "float4_e2m1", "DT_INT4"])
def test_a_real_dtype_that_is_not_modelled_is_no_mistake(run, dtype):
    assert run(saved([KERNEL, FINE_ROW, ["other", "abs", "((4,),)", dtype, "", ""]]), "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["add_n", "(((4, 8), (4, 8)),)", "(('int8', 'int8'),)", ""], "4x8:int8 4x8:int8"),
        (["add_n", "(((4,), (4,), (4,)),)", "('int8',)", ""], "4:int8 4:int8 4:int8"),
        (["mish_grad", "((4,), (4,), None)", "int8", ""], "4:int8 4:int8"),
        (["bias_add", "((2, 3, 5, 3), (3,))", "int8", "{'data_format': 'NCHW'}"], "2x3x5x3:int8 3x1x1:int8"),
        (["bias_add", "((2, 3, 5, 3), (3,))", "int8", "{'data_format': 'NHWC'}"], "2x3x5x3:int8 3:int8"),
        (["select", "((2,), (2, 8), (2, 8))", "int8", ""], "2x1:int8 2x8:int8 2x8:int8"),
    ],
)
@pytest.mark.parametrize("titles", [["input_shapes", "input_dtypes"], ["stc_inputs", "stc_input_dtypes"]])
def test_lists_gradients_and_vectors_along_another_axis(check, titles, cells, meaning):
    [report] = check(saved([["op_name", *titles, "attributes"], cells]))["cases"]
    assert summary(report) == f"custom {meaning} -> int8"


def test_the_gradient_of_a_bias_is_a_sum(check):
    assert not check(saved([KERNEL, ["a", "bias_add_grad", "((4, 8),)", "float16", "", ""]]))["cases"]


@pytest.mark.parametrize(
    "rows",
    [
        [ACLNN, ["a", "aclnnInplaceAdd", "((33, 8), (33, 1))", "float16", "(0,)"]],
        [[*KERNEL[:4], "output_inplace_indexes"], ["a", "add", "((33, 8), (33, 1))", "float16", "(0,)"]],
    ],
)
def test_a_row_in_place_gets_a_plan_that_computes_nothing_twice(check, rows):
    [report] = check(saved(rows), "--cores", 8)["cases"]
    assert (report["ok"], report["case"]["alias"], report["movement"]["bytes_out"]) == (True, 0, 33 * 8 * 2)


@pytest.mark.parametrize(
    ("op", "flags", "reserve"),
    [("SelectV2", (), 8192), ("aclnnSign", (), 8192), ("Neg", (), None), ("Sign", ("--soc", "950PR_9599"), None)],
)
def test_the_reserve_is_kept_for_the_ops_that_use_it(check, op, flags, reserve):
    [report] = check(saved([KERNEL, ["a", op, "((64,),)", "float16", "", ""]]), *flags)["cases"]
    assert report["case"].get("reserve") == reserve


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_read_when_it_is_named(run, check, encoding):
    content = saved([KERNEL, ["用例", *FINE_ROW[1:]]]).encode(encoding)
    assert "--encoding" in run(content).stderr
    assert [each["name"] for each in check(content, "--encoding", encoding)["cases"]] == ["用例"]
