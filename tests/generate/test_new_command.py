"""What `tilecalc new` writes and refuses."""

import json
import re
import runpy
import shlex

import numpy as np
import pytest

from tilecalc import plan


@pytest.fixture
def new(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda flags: cli("new", *shlex.split(flags))


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def ports(path):
    (description,) = json.loads(path.read_text())
    return {port["name"]: port["type"] for port in description["input_desc"] + description["output_desc"]}


def test_the_layout_and_the_description(new, tmp_path):
    result = new("ops/my_mul --op mul --dtype fp32 --dtype bf16 --dtype float")
    assert "tilecalc sweep ops/my_mul --pattern any --golden ops/my_mul/golden.py" in result.stdout
    assert sorted(files_in(tmp_path / "ops/my_mul")) == [
        "README.md",
        "golden.py",
        "my_mul.json",
        "op_host/my_mul.cpp",
        "op_kernel/my_mul.cpp",
        "op_kernel/my_mul_operands.h",
        "op_kernel/my_mul_tiling_bfloat16.h",
        "op_kernel/my_mul_tiling_float32.h",
    ]
    assert ports(tmp_path / "ops/my_mul/my_mul.json") == {name: ["float", "bfloat16"] for name in ("x1", "x2", "y")}


@pytest.mark.parametrize(
    ("flags", "stem", "op_type"),
    [
        ("my-op", "my_op", "MyOp"),
        ("RMSNorm2X", "rms_norm2_x", "RMSNorm2X"),
        ("my_2d", "my2d", "My2d"),
        ("算子 --name AddCustom", "add_custom", "AddCustom"),
    ],
)
def test_files_and_entry_are_named_as_the_toolkit_expects(flags, stem, op_type, new, tmp_path):
    assert new(flags).exit_code == 0
    files = files_in(tmp_path / flags.split()[0])
    assert f"OP_ADD({op_type});" in files[f"op_host/{stem}.cpp"]
    assert f"__aicore__ void {stem}(" in files[f"op_kernel/{stem}.cpp"]


def test_inputs_are_written_as_for_the_other_commands(new, tmp_path):
    inputs = ("x", "y:int8", "fp16", "4x100000", "8:fp16", "mask=4x1:bool", "w=fp16")
    assert new(f"mix --op custom --dtype fp32 --input {' --input '.join(inputs)}").exit_code == 0
    names = ("x", "y", "x3", "x4", "x5", "mask", "w", "z")
    dtypes = ("float", "int8", "float16", "float", "float16", "bool", "float16", "float")
    assert ports(tmp_path / "mix/mix.json") == {name: [dtype] for name, dtype in zip(names, dtypes, strict=True)}
    assert files_in(tmp_path / "mix")["op_kernel/mix.cpp"].count("YOUR COMPUTATION") == 1


@pytest.mark.parametrize(
    "flags",
    [
        "--op div --dtype bf16 --dtype fp16 --scheme coef --ub-blocks 64 --soc 910_9391",
        "--op custom --input a --input b:int8 --dtype bf16 --scratch fp32 --scratch 64 --reserve 8KiB --buffer-num 1",
        "--op cast --dtype int8 --out-dtype fp32 --min-core-bytes 4KiB",
    ],
)
def test_the_readmes_commands_write_the_same_headers(flags, new, cli, tmp_path, monkeypatch):
    new(f"again {flags}")
    monkeypatch.chdir(tmp_path / "again")
    before = files_in(tmp_path / "again")
    for header in (tmp_path / "again").glob("op_kernel/*_tiling*.h"):
        header.unlink()
    for command in re.findall(r"^tilecalc (codegen .*)", before["README.md"], re.MULTILINE):
        assert cli(*shlex.split(command)).exit_code == 0
    assert files_in(tmp_path / "again") == before


def test_the_golden_is_plain_numpy(new, tmp_path):
    new("narrow --op sub --dtype int32 --out-dtype int8")
    golden = runpy.run_path(str(tmp_path / "narrow/golden.py"))["golden"]
    assert golden(np.int32([[5], [500]]), np.int32([7, 200])).tolist() == [[-2, -128], [127, 127]]


def test_the_golden_saturates_only_where_the_kernel_does(new, tmp_path):
    new("mixed --op add --input a --input b:int8 --dtype int8 --dtype uint8")
    golden = runpy.run_path(str(tmp_path / "mixed/golden.py"))["golden"]
    assert golden(np.int8([100]), np.int8([100])).astype(np.int8).tolist() == [-56]
    assert golden(np.uint8([3, 250]), np.int8([-5, 100])).tolist() == [0, 255]


def test_no_cast_goes_through_a_dtype_that_loses_digits(new, tmp_path):
    new("widen --op cast --dtype int16 --out-dtype int32")
    assert "const LocalTensor<float> cast0" in files_in(tmp_path / "widen")["op_kernel/widen.cpp"]


def test_a_plan_has_room_for_the_stop_of_an_indirect_cast():
    buffers = plan(inputs=["64:int8", "64:float32"], cores=1, scheme="strided").to_dict()["ub"]["buffers"]
    assert [each["bytes"] for each in buffers if each["name"].startswith("cast")] == [64 * 4, 64 * 2]


@pytest.mark.parametrize("taken", ["op_kernel/my_op.cpp", "README.md", "op_kernel"])
def test_nothing_is_written_if_a_file_is_in_the_way(taken, new, tmp_path):
    (tmp_path / "my_op" / taken).parent.mkdir(parents=True)
    (tmp_path / "my_op" / taken).write_text("mine")
    result = new("my_op")
    assert (result.exit_code, files_in(tmp_path / "my_op")) == (2, {taken: "mine"})
    assert taken in result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("2fast", "cannot name an operator"),
        ("""'a"); b'""", "cannot name an operator"),
        ("exp", "C++ or the toolkit has that name"),
        ("NULL", "'NULL' cannot name an operator: C++ or the toolkit has that name"),
        ("class", "C++ or the toolkit has that name"),
        ("my_op --dtype fp61", "--dtype: 'fp61' is not a dtype"),
        ("my_op --input a --input b:fp61", "--input: 'fp61' is not a dtype"),
        ("my_op --input a --input flaot16", "--input: 'flaot16' is not a dtype"),
        ("my_op --input a --input 'b c'", "cannot name an input"),
        ("my_op --input a --input lambda", "already has a meaning"),
        ("my_op --input a --input tiling", "already has a meaning"),
        ("my_op --input a --input a", "two inputs are named a"),
        ("my_op --input a", "add takes 2 inputs, not 1"),
        ("my_op --input fp16 --input fp16 --dtype fp32", "--dtype: has no effect"),
        ("my_op --op cast", "--out-dtype: is missing"),
        ("my_op --op div --dtype fp16 --dtype int32", "has no div for int32"),
        ("my_op --op exp --dtype int8", "exp gives fractions"),
        ("my_op --op sub --dtype bool", "no kernel for sub with a bool result"),
        ("my_op --scheme uniform", "strided-gather, not uniform"),
        ("my_op --scheme coef --op abs", "coef takes two inputs"),
        ("my_op --scheme big-small --op cast --out-dtype fp32", "pass the end of a wider tensor"),
        ("my_op --scheme block-factor --op custom" + " --input fp16" * 5, "take 10 queue buffers"),
        ("my_op --soc 310P3", "--soc: Ascend310P3 is arch 2002"),
    ],
)
def test_what_cannot_be_written_is_refused_with_its_cause(flags, cause, new, tmp_path):
    result = new(flags)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert cause in " ".join(result.stderr.split())
