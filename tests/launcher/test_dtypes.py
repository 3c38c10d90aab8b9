"""Which dtypes a launcher is swept in, where the user names none."""

import json

import pytest

from tests.launcher.conftest import EXAMPLE
from tests.native.host.support import needs_compiler, write
from tilecalc.native.operator import Operator
from tilecalc.suites.sweep.source.keys import parsed_keys
from tilecalc.suites.sweep.source.launched import LauncherLaunches

pytestmark = needs_compiler
ENTRIES = ("k", "k_float16", "k_float32", "k_bf16", "k_other", "k_int64")
KERNEL = '#include "kernel_operator.h"\n' + "".join(f"__global__ void {each}(GM_ADDR x) {{}}\n" for each in ENTRIES)


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("kernels"), {"k.cpp": KERNEL, "generic.cpp": f"{KERNEL}DTYPE_X unused;\n"})
    with Operator(folder / "k.cpp") as plain, Operator(folder / "generic.cpp") as generic:
        yield plain, generic


def swept(operator, entry, tensor="x=N"):
    keys = parsed_keys({"inouts": tensor, "launcher": lambda x: {"block_dim": x.itemsize, "entry": entry(x.dtype)}})
    launches = LauncherLaunches(operator, keys)
    return [row.inputs[0] for row in launches.definition.rows], "--dtype" in launches.doubt_of_dtypes


@pytest.mark.parametrize(
    ("entry", "dtypes", "asks"),
    [
        (lambda dtype: "k", ["float16"], False),
        (lambda dtype: "k_int64", ["float16"], False),
        (lambda dtype: f"k_{dtype}", ["float16", "float32", "int64"], False),
        (lambda dtype: {"bfloat16": "k", "int8": "k"}[dtype], ["bfloat16", "int8"], False),
        (lambda dtype: "k" if dtype == "fp16" else "k_bf16", ["float16", "bfloat16"], False),
        (lambda dtype: "k" if dtype == "fp16" else "k_other", ["float16"], True),
    ],
)
def test_those_that_the_launcher_tells_apart(kernels, entry, dtypes, asks):
    assert swept(kernels[0], entry) == (dtypes, asks)


def test_a_kernel_of_any_dtype_needs_them_named(kernels):
    assert swept(kernels[1], lambda dtype: "k") == (["float16"], True)
    assert swept(kernels[1], lambda dtype: "k", "x=N:fp32") == (["float32"], False)


@pytest.mark.slow
def test_a_fault_in_the_second_dtype_is_found(cli, example):
    folder = example(old='"width": width', new='"width": width + (x.dtype == "float32")')
    settings = (folder / "tilecalc.toml").read_text().replace('dtype = ["fp16", "fp32"]', "")
    write(folder, {"update_cache.cpp": (EXAMPLE / "update_cache.cpp").read_text(), "tilecalc.toml": settings})
    report = json.loads(cli("sweep", folder, "--max-elements", "4000", "--cases", "20", "-f", "json").stdout)
    assert report["status"] == "failed" and all("--dtype float32" in each["command"] for each in report["failures"])
