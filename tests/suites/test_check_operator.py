"""`check --operator`: configs, TTK files and profiles run on an operator's source."""

import json

import pytest

from tests.operators.table import SHAPES_FOLDER, TWINS_FOLDER


def checked(cli, path, text, *flags):
    path.write_text(text)
    result = cli("check", path, "--operator", SHAPES_FOLDER, "-f", "json", *flags)
    return result, json.loads(result.stdout or "{}")


def test_a_ttk_file_has_attributes_and_mixed_dtypes(cli, tmp_path):
    rows = """testcase_name,op_name,input_shapes,input_dtypes,output_dtypes,output_shapes,attributes,input_data_ranges
mixed,shapes,"((4, 8), (8,))","('float32', 'int32')","('float32',)","((4, 8),)",{'kind': 'bias'},"((-1, 1), (0, 5))"
faulty,shapes,"((77778,), (1,))","('float32',)","('float32',)",,{'kind': 'threshold'},
refused,shapes,"((4,), (4,))","('float32',)","('float32',)",,{'kind': 'triples'},
no_row,shapes,"((4,), (4,))","('int8',)","('int8',)",,,
code,shapes,"((4,), (4,))","('float32',)","('float32',)",,dict(kind=1),
other,add,"((4,), (4,))","('float32',)","('float32',)",,,
"""
    result, report = checked(cli, tmp_path / "cases.csv", rows)
    mixed, faulty = report["cases"]
    assert (result.exit_code, mixed["ok"], faulty["findings"][0]["code"]) == (1, True, "uncovered")
    assert mixed["case"]["inputs"] == ["x=4x8:float32", "y=8:int32"]
    assert mixed["case"]["attrs"] == {"kind": "bias", "number": 0, "axis": 0}
    assert mixed["case"]["data"] == {"y": "0..5"}
    reasons = ("does not suit", "no dtype row", "attributes", "is not Shapes")
    assert all(words in each["reason"] for words, each in zip(reasons, report["skipped"], strict=True))


def test_a_profile_gives_the_operators_rows_once_each(cli, tmp_path):
    row = 'Shapes_1,Shapes,"""4,8;8""",FLOAT;INT32,"""4,8""",FLOAT\n'
    other = 'MatMul_1,MatMul,"""4,8;8,8""",FLOAT;FLOAT,"""4,8""",FLOAT\n'
    header = "Name,Type,Input Shapes,Input Data Types,Output Shapes,Output Data Types\n"
    result, report = checked(cli, tmp_path / "kernel_details.csv", header + row + other + row, "--attr", "kind=bias")
    [case] = report["cases"]
    assert (result.exit_code, case["case"]["inputs"], case["tiling"]["extra"]) == (0, ["x=4x8:float32", "y=8:int32"], 8)


def test_a_config_has_a_matrix_and_expectations(cli, tmp_path):
    config = """
[defaults]
attrs = { kind = "threshold" }
scheme = "coef"
[[cases]]
matrix = { shape = [64, 65] }
expect = { block_dim = 1, tiling = { share = 64 } }
[[cases]]
shape = 77778
expect = { findings = ["uncovered"] }
"""
    _, report = checked(cli, tmp_path / "cases.toml", config)
    assert [case["ok"] for case in report["cases"]] == [True, False, True]


def test_a_config_cannot_name_a_golden(cli, tmp_path):
    (tmp_path / "golden.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    result, _ = checked(cli, tmp_path / "cases.toml", f'[[cases]]\nshape = 8\ngolden = "{tmp_path}/golden.py"')
    assert result.exit_code == 2 and "only on the command line" in " ".join(result.stderr.split())
    assert not (tmp_path / "ran").exists()


def test_a_folders_sweep_settings_are_no_config(cli, tmp_path):
    (tmp_path / "tilecalc.toml").write_text('shape = "MxN"\ncases = 50')
    (tmp_path / "cases.toml").write_text("[[cases]]\nshape = 8")
    assert cli("check", tmp_path).exit_code == 0


@pytest.fixture
def with_golden(cli, tmp_path):
    def check(result, *sizes):
        """The exit status, and all that was printed. The kernel copies x."""
        (tmp_path / "golden.py").write_text(f"def golden(x, y): return {result}")
        cases = (f'[[cases]]\ninputs = ["x={size}", "y=1"]\nattrs = {{ kind = "scalar" }}\n' for size in sizes)
        (tmp_path / "cases.toml").write_text("".join(cases))
        done = cli("check", tmp_path / "cases.toml", "--operator", SHAPES_FOLDER, "--golden", tmp_path / "golden.py")
        return done.exit_code, " ".join(done.output.split())

    return check


def test_the_golden_line_counts_the_cases_that_were_compared(with_golden):
    status, text = with_golden("x", 64, 0, 100)
    assert status == 0 and "Golden Compared with golden.py in 2 cases (largest error 0, mean 0). OK 3 passed" in text
    status, text = with_golden("x * 2", 64)
    assert status == 1 and "error[wrong-value]" in text and "in 1 case (largest error 0.5," in text


@pytest.mark.parametrize(
    ("result", "size", "words"),
    [
        ("x", 0, "Nothing was compared with golden.py"),
        ("x", 10**9, "Nothing was compared with golden.py"),
        ("1 / 0", 64, "ZeroDivisionError"),
        ("None", 64, "returned 0 arrays"),
    ],
)
def test_a_golden_that_was_asked_for_and_compared_nothing_is_no_ok(with_golden, result, size, words):
    status, text = with_golden(result, size)
    assert status == 2 and words in text and " OK " not in text


@pytest.mark.parametrize(
    ("cells", "statuses"),
    [
        ("float32,{'knid': 'scalar'}", [1, 1]),
        ("float32,{'kind': 'scalar'", [1, 1]),
        # It may be for another chip.
        ("int8,{'kind': 'scalar'}", [0, 1]),
    ],
)
def test_a_row_that_the_operator_does_not_take(cli, tmp_path, cells, statuses):
    shapes = 'shapes,"((64,), (1,))"'
    rows = f"op_name,input_shapes,input_dtypes,attributes\n{shapes},float32,{{'kind': 'scalar'}}\n{shapes},{cells}\n"
    assert [checked(cli, tmp_path / "a.csv", rows, *flags)[0].exit_code for flags in ((), ["--strict"])] == statuses


def test_a_case_that_needs_flags_keeps_the_others_from_an_ok(with_golden):
    status, text = with_golden("x * (1 if x.size == 64 else float('nan'))", 64, 100)
    assert status == 2 and "cases.toml:4" in text and "gives no number" in text


def test_a_configs_case_that_does_not_end_in_time_keeps_the_others_from_an_ok(cli, tmp_path):
    cases = (f'[[cases]]\nshape = 8\ntimeout = 0.1\nattrs = {{ form = "{form}" }}\n' for form in ("right", "slow"))
    (tmp_path / "cases.toml").write_text("".join(cases))
    done = cli("check", tmp_path / "cases.toml", "--operator", TWINS_FOLDER)
    assert done.exit_code == 2 and "still running" in " ".join(done.output.split())
