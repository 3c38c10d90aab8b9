"""`tilecalc run` and `tilecalc.run` as users meet them."""

import json
import pickle
import shlex
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tilecalc
from tests.operators.table import TWINS_FOLDER
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
KERNEL = EXAMPLES / "add_kernel.cpp"


def twins(cli, form, *flags):
    return cli("run", TWINS_FOLDER, "--attr", f"form={form}", *flags)


def test_the_json_report(cli):
    result = twins(cli, "right", "--shape", "10x100", "--dtype", "fp16", "-f", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["format_version"], report["ok"], report["operator"]) == (0, 1, True, "Twins")
    assert (report["block_dim"], report["tiling_key"], report["values"]) == (4, 0, "elementwise")
    assert report["tiling"] == {"length": 1000, "share": 256, "tile": 4096, "form": 0}
    buffers = [("xQueue", 2, 8192), ("yQueue", 2, 8192), ("zQueue", 2, 8192)]
    buffers += [("firstFloats", 1, 16384), ("secondFloats", 1, 16384), ("spareBuffer", 1, 1024)]
    assert [tuple(buffer.values()) for buffer in report["ub"]["buffers"]] == buffers
    assert (report["ub"]["capacity"], report["ub"]["used"]) == (196352, 6 * 8192 + 2 * 16384 + 1024)
    copies = {"copies_in": 8, "copies_out": 4, "bytes_in": 4000, "bytes_out": 2000}
    assert report["movement"] == copies | {"least_bytes": 6000, "busiest_cost": 3 * (512 + 8192)}
    assert "estimate" in report and report["findings"] == []
    assert tilecalc.run(TWINS_FOLDER, **report["case"]).to_dict() == report


def test_the_json_report_has_no_bare_infinity():
    report = tilecalc.run(
        EXAMPLES / "scaled_add", shape=8, dtype="bf16", attrs={"alpha": "-inf"}, no_golden=True
    ).to_dict()
    assert report["tiling"]["alpha"] == report["case"]["attrs"]["alpha"] == "-inf"
    json.dumps(report, allow_nan=False)


def test_a_findings_file_opens_from_the_working_directory(cli, monkeypatch):
    monkeypatch.chdir(TWINS_FOLDER.parent)
    result = cli("run", "twins", "--attr", "form=odd_slice", "--shape", 8, "-f", "json")
    [finding] = json.loads(result.stdout)["findings"]
    assert (result.exit_code, finding["file"]) == (1, "twins/op_kernel/twins.cpp")
    assert finding["related"] is None
    assert "// odd_slice" in Path(finding["file"]).read_text().splitlines()[finding["line"] - 1]


def test_the_text_shows_the_line_with_carets_under_the_call(cli):
    lines = twins(cli, "odd_slice", "--shape", 8).stdout.splitlines()
    assert lines[0] == "FAILED   Twins 8 float32 on Ascend910B1: unaligned-ub"
    at = next(at for at, line in enumerate(lines) if "| return Duplicate(" in line)
    assert lines[at + 1].index("^" * len("Duplicate")) == lines[at].index("Duplicate")
    assert max(len(line) for line in lines if "twins.cpp" not in line) <= 80


def test_under_strict_a_warning_fails(cli):
    lenient, strict = (twins(cli, "all_cores", "--shape", 1000, *flags) for flags in ([], ["--strict"]))
    assert (lenient.exit_code, lenient.stdout.split()[0]) == (0, "OK")
    assert (strict.exit_code, strict.stdout.split()[0]) == (1, "FAILED")


def test_what_the_kernel_prints_is_shown_once_and_stays_out_of_the_json(cli):
    assert twins(cli, "prints", "--shape", 100).stdout.count("core 0 has 100") == 1
    assert json.loads(twins(cli, "prints", "--shape", 100, "-f", "json").stdout)["printed"] == "core 0 has 100\n"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--input x=SHAPE --input y=SHAPE"),
        ("--shape 8 --attr form=host_refuses", "This form has no tiling"),
        ("--shape 8 --soc 310P3", "--soc: Ascend310P3 is arch 2002"),
        ("--shape 8 --block-dim 8", "--block-dim: is for a kernel alone"),
        ("--shape 8 --attr from=right", "--attr: the operator has no attribute from. Did you mean form?"),
        ("--shape 8 --golden missing.py", "--golden: missing.py is not a file"),
        ("--shape 8 --rtol 0.1", "--rtol: needs --golden"),
        ("--shape 8 --data x=1,2,3", "--data: x has the shape 8, but is given 3 values"),
        ("--shape 8 --timeout 0", "--timeout: "),
        ("--input x=MxN", "--input: "),
    ],
)
def test_no_verdict_is_status_2(cli, flags, words):
    result = cli("run", TWINS_FOLDER, *flags.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_the_reports_command_gives_the_report_again(cli):
    report = tilecalc.run(TWINS_FOLDER, shape="3x100", attrs={"form": "no_core_offset"}, data={"x": "-2..-1"}, cores=2)
    again = cli(*shlex.split(report.command)[1:], "-f", "json")
    assert not report.ok and json.loads(again.stdout) == report.to_dict()


def test_python_raises_where_there_is_no_verdict():
    with pytest.raises(tilecalc.InputError, match="refused"):
        tilecalc.run(TWINS_FOLDER, shape=8, attrs={"form": "host_refuses"})
    with pytest.raises(tilecalc.InputError, match="unknown key"):
        tilecalc.run(TWINS_FOLDER, shapes=8)


def test_threads_share_an_operator_and_processes_are_sent_one():
    operator = pickle.loads(pickle.dumps(Operator(TWINS_FOLDER)))
    launches = [Launch(shape=size, attrs={"form": "no_core_offset"}) for size in (100, 300, 256, 700) * 2]
    with ThreadPoolExecutor(4) as pool:
        assert [report.ok for report in pool.map(operator.run, launches)] == [True, False] * 4


def test_a_kernel_alone_takes_bytes_fields_or_a_plan(cli, tmp_path):
    keys = {"shape": 1000, "op": "add", "block_dim": 4}
    assert tilecalc.run(KERNEL, tiling=struct.pack("3q", 1000, 256, 96), **keys).ok
    short = tilecalc.run(KERNEL, attrs={"totalNum": 1000, "blockFactor": 240, "ubFactor": 96}, **keys)
    assert [(each.code, each.elements) for each in short.findings] == [("uncovered", (960, 1000))]
    cli("plan", "--scheme", "block-factor", "--shape", 5000, "--cores", 3, "-o", tmp_path / "plan.json")
    planned = tilecalc.run(KERNEL, tiling=tmp_path / "plan.json")
    assert (planned.ok, planned.block_dim, planned.tiling["totalNum"], planned.values) == (True, 3, 5000, "none")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shape": 8}, "Add --block-dim"),
        ({"shape": 8, "block_dim": 1}, "Add --tiling FILE, or --attr totalNum=VALUE"),
        ({"shape": 8, "block_dim": 1, "tiling": bytes(8)}, "has 8 B for tiling, which takes 24"),
        ({"inputs": ["8"], "results": ["8"], "block_dim": 1}, r"takes 3 tensors \(x, y, z\)"),
    ],
)
def test_a_kernel_alone_asks_for_what_it_lacks(keys, words):
    with pytest.raises(tilecalc.InputError, match=words):
        tilecalc.run(KERNEL, **keys)


@pytest.mark.parametrize(
    ("folder", "dtype"),
    [
        ("scaled_add", "bfloat16"),
        ("softmax", "float32"),
        pytest.param("scaled_add", "float16", marks=pytest.mark.slow),
        pytest.param("scaled_add", "float32", marks=pytest.mark.slow),
        pytest.param("softmax", "float16", marks=pytest.mark.slow),
    ],
)
def test_the_examples_are_right_for_every_shape(folder, dtype):
    operator, generator = Operator(EXAMPLES / folder), np.random.default_rng(0)
    shapes = [(), (1,), (0, 8), (49, 17), (3, 8176), (3, 8177), (2, 20001), (48, 9728), (50, 9729)]
    shapes += [tuple(generator.integers(1, 60, 3)) for _ in range(3)]
    for shape in shapes:
        golden = EXAMPLES / folder / "golden.py" if shape else None
        for keys in ({"golden": golden, "auto_sync": False}, {}):
            report = operator.run(Launch(shape=shape, dtype=dtype, **keys))
            assert report.ok and all(finding.severity == "note" for finding in report.findings), report.command


def test_a_kernel_alone_takes_a_list_a_number_and_zeroed_memory_for_sync(tmp_path):
    (tmp_path / "pick.cpp").write_text("""
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void pick(GM_ADDR parts, GM_ADDR y, GM_ADDR syncFlags, int32_t which) {
            AscendC::ListTensorDesc list(parts);
            *(__gm__ int32_t*)y = *list.GetDataPtr<int32_t>(which) + *(__gm__ int32_t*)syncFlags;
        }
    """)
    keys = {"inputs": ["parts=1", "parts=2"], "results": "1", "dtype": "int32", "block_dim": 1, "attrs": {"which": 1}}
    assert tilecalc.run(tmp_path / "pick.cpp", golden=lambda parts, which: parts[which][:1], **keys).ok


def test_a_race_names_the_build_file_that_turns_auto_sync_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("CMakeLists.txt").write_text("\nset(FLAGS --cce-auto-sync=off)\nascendc_compile_options(k PRIVATE ${FLAGS})")
    Path("peek.cpp").write_text("""
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void peek(GM_ADDR y) {
            AscendC::TPipe pipe;
            AscendC::TBuf<> buffer;
            pipe.InitBuffer(buffer, 32);
            AscendC::Duplicate(buffer.Get<float>(), 1.0f, 8);
            *(__gm__ float*)y = buffer.Get<float>().GetValue(0);
        }
    """)
    operator = Operator(Path("peek.cpp"))

    def races(**keys):
        report = operator.run(Launch(results=["y=1"], dtype="float32", block_dim=1, **keys))
        return [finding.help for finding in report.findings if finding.code == "race"]

    [by_file], [by_flag] = races(), races(auto_sync=False)
    assert by_file == f"{by_flag} CMakeLists.txt:2 turns auto-sync off."
    assert races(auto_sync=True) == []
