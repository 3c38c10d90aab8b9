"""What makes a kernel's build quick changes no result."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.native.host.support import needs_compiler, write, written_numbers
from tilecalc.native.builds import toolchain
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.source.folder import find_operator

pytestmark = needs_compiler

ENTRY = '#include "kernel_operator.h"\n{}\n__global__ __aicore__ void one(__gm__ int64_t* y) {{ y[0] = {}; }}\n'


def kernel_of(folder, expression, before="", **options):
    source = write(folder, {"one.cpp": ENTRY.format(before, expression)}) / "one.cpp"
    return Kernel(find_operator(source, **options), None)


def result_of(*arguments, **options):
    return written_numbers(kernel_of(*arguments, **options).variant(), "y", 1, {})[0]


def test_a_macro_of_the_users_reaches_our_headers(tmp_path):
    version = "inline uint32_t version() { uint32_t found; AscendC::GetArchVersion(found); return found; }"
    assert result_of(tmp_path, "version()", version, defines=["__CCE_AICORE__=200"]) == 200


def test_a_new_header_of_the_users_hides_one_that_only_ours_include(tmp_path):
    assert result_of(tmp_path, "1") == 1
    write(tmp_path, {"type_traits": "#error hidden"})
    with pytest.raises(DoesNotCompile, match="hidden"):
        result_of(tmp_path, "1")


def test_a_kernel_may_use_the_libraries_of_c_and_cpp(tmp_path):
    before = "#include <cmath>\n#include <string>\nvolatile double eight = 8;"
    assert result_of(tmp_path, "std::to_string(std::cbrt(eight)).size()", before) == len("2.000000")


def test_threads_build_each_variant_once_and_different_ones_at_the_same_time(tmp_path, monkeypatch):
    kernel = kernel_of(tmp_path, "TILING_KEY_VAR")
    both_started, run_compiler, compiled = threading.Barrier(2, timeout=60), toolchain.run_compiler, []

    def noting(words, output):
        if any(word.endswith("variant.cpp") for word in words):
            compiled.append(words)
            both_started.wait()
        return run_compiler(words, output)

    monkeypatch.setattr(toolchain, "run_compiler", noting)
    with ThreadPoolExecutor(6) as pool:
        variants = list(pool.map(lambda key: kernel.variant(None, key), [3, 4] * 3))
    assert len(compiled) == 2
    assert [written_numbers(each, "y", 1, {})[0] for each in variants[:2]] == [3, 4]
    assert variants[2:] == variants[:2] * 2
