"""Kernels that break what the API reference states, through the command. Each passes once its lines are mended."""

import json
import shutil
from pathlib import Path

import pytest

from tests.faults.copies import patched

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (shutil.which("g++") or shutil.which("clang++")), reason="needs a C++ compiler"),
]
KERNELS = Path(__file__).parents[1] / "faults/kernels"
HALF, FLOAT = "--shape 256 --dtype fp16 --block-dim 1", "--shape 256 --dtype fp32 --block-dim 1"
TWO_CORES = "--shape 512 --dtype fp16 --block-dim 2"
DROP = "DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(Y); float second"

# The flags, the findings, and the changes that mend it.
FAULTS = {
    "scalar_cache": ("--shape 16 --dtype fp32 --block-dim 1", {"error stale-read"}, {"float second": DROP}),
    "softmax_basic_block": ("--shape 120 --dtype fp32 --block-dim 1", {"error api-rule"}, {"true>": "false>"}),
    "pad64": ("--shape 256 --dtype int64 --block-dim 1", {"warning api-rule", "error undefined-value"}, {"-7": "0"}),
    "pattern_dtype": (
        FLOAT,
        {"error unsupported", "warning api-rule"},
        {"uint16_t": "uint32_t", "0xFFFF": "0xFFFFFFFF", "Get<half>": "Get<uint8_t>"},
    ),
    "brcb_stride0": (HALF, {"warning api-rule", "error undefined-value"}, {"{0, 8}": "{1, 8}"}),
    "barrier_s": (HALF, {"error api-rule"}, {"PIPE_S": "PIPE_V"}),
    "gm_misaligned": (FLOAT, {"warning api-rule"}, {"x + 1": "x + 4"}),
    "syncall_aiv_only": (TWO_CORES, {"warning api-rule"}, {"AIV_ONLY": "MIX_AIV_1_0"}),
}


@pytest.fixture
def run(cli, tmp_path):
    def run(name, flags, changes=None):
        text = (KERNELS / f"{name}.cpp").read_text()
        for old, new in (changes or {}).items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "k.cpp").write_text(text)
        return cli("run", str(tmp_path / "k.cpp"), *flags.split(), "--format", "json", "--strict")

    return run


def faults(result):
    findings = json.loads(result.stdout)["findings"]
    return {f"{each['severity']} {each['code']}" for each in findings if each["severity"] != "note"}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_and_its_twin(run, name):
    flags, found, changes = FAULTS[name]
    assert faults(run(name, flags)) == found
    assert run(name, flags, changes).exit_code == 0


def test_an_old_value_that_is_not_used_is_a_warning(run):
    result = run("scalar_cache", FAULTS["scalar_cache"][0], {"first + second": "first + 0 * (second > 0)"})
    assert faults(result) == {"warning stale-read"}


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        (
            "scalar_type",
            "the scalar of Duplicate",
            {"Duplicate(": "Duplicate<T>(", "0.5f": "T(0.5f)", " 1, N": " T(1), N"},
        ),
        (
            "queue_compile",
            "depth 0",
            {"VECIN, 1": "VECIN, 0", "const LocalTensor<T> u = q.DeQue<T>()": "auto u = t; q.DeQue(u)"},
        ),
    ],
)
def test_a_kernel_that_the_vendor_cannot_compile(run, name, words, changes):
    result = run(name, HALF)
    assert result.exit_code == 2
    assert "does not compile" in result.stderr
    assert words in result.stderr
    assert run(name, HALF, changes).exit_code == 0


@pytest.mark.parametrize("name", ["mix_qualifier", "schedmode"])
def test_the_qualifiers_of_a_kernel_with_barriers(run, name):
    assert run(name, TWO_CORES).exit_code == 0


def test_a_mix_with_cube_cores_has_no_verdict(run):
    result = run("mix_qualifier", TWO_CORES, {"__mix__(0, 1)": "__mix__(1, 2)"})
    assert result.exit_code == 2
    assert "does not model" in result.stderr


def test_a_store_within_the_allocators_slack_is_an_error(cli, tmp_path):
    folder = patched("scaled_add.write_into_slack", tmp_path)

    def found(shape):
        return faults(cli("run", str(folder), "--shape", shape, "--dtype", "fp32", "--format", "json"))

    assert (found("1"), found("128")) == ({"error gm-write-oob"}, set())


def test_an_empty_last_batch_is_a_warning(cli):
    command = ["run", str(KERNELS.with_name("operators") / "empty_last_batch"), "--format", "json"]
    assert faults(cli(*command, *["--input=x=5"] * 32)) == {"warning zero-count"}
    assert faults(cli(*command, *["--input=x=5"] * 31)) == set()
    assert faults(cli(*command, *["--input=x=5"] * 32, "-D", "FIXED")) == set()
