"""The generated header in a user's build."""

import json
import re

import pytest

from tests.generate.compiler import SANITIZERS, build, needs_compiler, run
from tilecalc.generate import GENERATED_SCHEMES


@pytest.fixture
def header(cli):
    def generate(scheme, *flags):
        result = cli("codegen", "--scheme", scheme, *flags)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout

    return generate


def program(*statements, before=""):
    return "\n".join([before, "#include <cstdio>", "int main() {", *statements, "}", ""])


@needs_compiler
@pytest.mark.parametrize("scheme", GENERATED_SCHEMES)
def test_a_sweep_of_the_compiled_main_is_clean(scheme, cli, header, tmp_path):
    flags = ("--dtype", "bfloat16", "--replay", "off")
    host = build(tmp_path, {"host.cpp": header(scheme, *flags, "--main")})
    result = cli("sweep", "--scheme", scheme, *flags, "--host-cmd", host, "--cases", 150, "--format", "json")
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["tried"], outcome["failures"]) == (0, 150, [])


@needs_compiler
def test_the_main_skips_lines_that_it_cannot_answer(header, tmp_path):
    host = build(tmp_path, {"host.cpp": header("block-factor", "--main")}, *SANITIZERS)
    bad = [
        "",
        "float32 8 196352 2048 2048",
        "float16 8 196352 2048",
        "float16 8 196352 2048 2048 2048",
        "float16 -8 196352 2048 2048",
        "float16 8 196352 32x 32x",
        f"float16 8 196352 {2**64} {2**64}",
        f"float16 8 196352 {'1x' * 32}1 1",
        "float16 8 196352 2048 2048" + " " * 20_000 + "7",
    ]
    assert run([host], [*bad, " float16\t8 196352 2048 2048\r"]) == [*["skip"] * len(bad), "8 2048 256 256"]


@needs_compiler
def test_each_refusal_has_its_reason(header, tmp_path):
    calls = {
        "plan(same, 1, 8, 9600)": "the number of shapes must be 2, one per input",
        "plan(nullptr, 2, 8, 9600)": "the number of shapes must be 2, one per input",
        "plan(same, 2, 0, 9600)": "cores must be 1 to 65535",
        "plan(same, 2, 8, UINT64_MAX)": "ub_bytes must be 32 to 4294967296",
        # Six buffers of one block take 192 B.
        "plan(same, 2, 8, 191)": "the UB has no room for the smallest tile",
        "plan(same, 2, 8, 192)": "planned",
        "of({4, -1}, {4, -1})": "a shape has a negative axis",
        "of({4, 8}, {3, 8})": "the shapes do not broadcast",
        "of({4, 8}, {4, 1})": "the scheme needs inputs of one shape",
        "of({65536, 65536}, {65536, 65536})": "totalLength does not fit uint32",
        # The product wraps to 0 in 64 bits.
        "of({4294967296, 4294967296}, {1, 1})": "a tensor is past the limit of 2^62 bytes",
        "of({INT64_MAX, 0}, {1, 1})": "an axis is past the limit of 2^62",
    }
    before = """
        #include "add.h"
        using add::plan;
        const int64_t axes[] = {4, 8};
        const tilecalc::Shape same[] = {{axes, 2}, {axes, 2}};
        auto of(const int64_t (&x)[2], const int64_t (&y)[2]) {
            const tilecalc::Shape shapes[] = {{x, 2}, {y, 2}};
            return plan(shapes, 2, 8, 9600);
        }
        const char *told(const tilecalc::Plan<add::Tiling> &made) { return made.reason ? made.reason : "planned"; }
    """
    source = program(*(f"std::puts(told({call}));" for call in calls), before=before)
    files = {"add.h": header("former-tail", "--namespace", "add"), "use.cpp": source}
    assert run([build(tmp_path, files, *SANITIZERS)]) == list(calls.values())


@needs_compiler
def test_headers_share_a_translation_unit_with_each_other_and_with_a_plans_constants(cli, header, tmp_path):
    files = {f"{scheme}.h": header(scheme) for scheme in GENERATED_SCHEMES}
    files["wide.h"] = header("block-factor", "--dtype", "float32", "--namespace", "wide")
    files["constants.h"] = cli("plan", "--shape", 2048, "--scheme", "block-factor", "--format", "c").stdout
    source = program(
        "const int64_t dims[] = {1600};",
        "const tilecalc::Shape shapes[] = {{dims, 1}, {dims, 1}};",
        *(
            f'std::printf("%d\\n", int({space}::plan(shapes, 2, 1, 192).tiling.ubFactor));'
            for space in ("tilecalc_BlockFactorTilingData", "wide")
        ),
        before="\n".join(f'#include "{name}"' for name in [*files, *files]),
    )
    # The UB holds six buffers of one block.
    assert run([build(tmp_path, {**files, "use.cpp": source})]) == ["16", "8"]


@needs_compiler
def test_the_linker_keeps_two_dtypes_in_one_namespace_apart(header, tmp_path):
    files = {}
    for dtype in ("float16", "float32"):
        files[f"{dtype}.cpp"] = header("block-factor", "--dtype", dtype) + (
            f"int {dtype}(const tilecalc::Shape *shapes)"
            "{ return int(tilecalc_BlockFactorTilingData::plan(shapes, 2, 1, 192).tiling.ubFactor); }\n"
        )
    files["use.cpp"] = program(
        "const int64_t dims[] = {1600};",
        "const tilecalc::Shape shapes[] = {{dims, 1}, {dims, 1}};",
        'std::printf("%d %d\\n", float16(shapes), float32(shapes));',
        before=header("strided") + "int float16(const tilecalc::Shape *), float32(const tilecalc::Shape *);",
    )
    assert run([build(tmp_path, files)]) == ["16 8"]


@needs_compiler
@pytest.mark.parametrize("scheme", GENERATED_SCHEMES)
def test_every_function_of_the_walker_takes_the_qualifier(scheme, cli, header, tmp_path):
    """As __aicore__ code may call only __aicore__ code, constexpr code may call only constexpr code."""
    case = ("--scheme", scheme, "--shape", "8x256", "--cores", 2, *["--bcast", "8x1"] * (scheme in ("coef", "strided")))
    values = json.loads(cli("plan", *case, "--format", "json").stdout)["tiling"].values()
    initializer = json.dumps(list(values)).replace("[", "{").replace("]", "}")
    source = f"""
        #define TILECALC_KERNEL_ONLY
        #define TILECALC_QUALIFIER constexpr
        #include "op.h"
        constexpr op::Walker walker(op::Tiling{initializer}, 1);
        constexpr op::Step last = walker.step(walker.steps() - 1);
        static_assert(last.out.offset + (last.out.bursts - 1) * last.out.stride + last.out.length == 8 * 256);
        static_assert(walker.buffers().out_bytes == 2 * last.length);
        // This would clash with the host's side.
        int tilecalc;
        int main() {{}}
    """
    build(tmp_path, {"op.h": header(scheme, "--namespace", "op", "--main"), "kernel.cpp": source}, "-nostdinc++")


@needs_compiler
def test_the_functions_call_no_library(header, tmp_path):
    """So they neither allocate nor throw."""
    for number, scheme in enumerate(GENERATED_SCHEMES):
        (tmp_path / f"{number}.h").write_text(header(scheme, "--namespace", f"n{number}"))
    lines = [f'#include "{number}.h"' for number in range(len(GENERATED_SCHEMES))]
    flags = ("-std=c++17", "-fkeep-inline-functions", "-fno-stack-protector", "-c", "-x", "c++")
    run(["g++", *flags, "-", "-o", "all.o"], lines, tmp_path)
    symbols = run(["nm", "-C", "all.o"], folder=tmp_path)
    assert sum(bool(re.search(r"::plan\(", symbol)) for symbol in symbols) == len(GENERATED_SCHEMES)
    # The compiler itself may clear and copy a struct with these, and lists its unwinder for any noexcept.
    harmless = {"memset", "memcpy", "__gxx_personality_v0", "std::terminate()", "_GLOBAL_OFFSET_TABLE_"}
    assert {symbol.split(maxsplit=1)[1] for symbol in symbols if symbol.split()[0] == "U"} <= harmless


@needs_compiler
@pytest.mark.parametrize(("struct", "namespace"), [("Tiling", "detail"), ("Walker", "plan")])
def test_users_names_may_be_those_that_the_header_uses(struct, namespace, header, tmp_path):
    roles = {"tiling": "totalNum", "values": "blockFactor", "BUFSIZ": "ubFactor"}
    fields = [{"name": name, "field": role, "type": "int64"} for name, role in roles.items()]
    (tmp_path / "struct.json").write_text(json.dumps({"name": struct, "fields": fields}))
    source = header("block-factor", "--struct", tmp_path / "struct.json", "--namespace", namespace, "--main")
    assert run([build(tmp_path, {"host.cpp": source})], ["float16 8 196352 2048 2048"]) == ["8 2048 256 256"]
