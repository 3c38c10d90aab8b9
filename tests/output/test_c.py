"""The C headers, held against a compiler, and the unit-test string."""

import re
import struct

import pytest

from tests.generate.compiler import needs_compiler, run
from tests.spec.test_chips import PLATFORM
from tilecalc import plan, verify
from tilecalc.model.schemes import SCHEMES
from tilecalc.output.plan import c

LANGUAGES = {"c": "-std=c11", "c++": "-std=c++17"}

# Our stand-in for the vendor's header: a plain struct with a setter for each field.
MACROS = """
#pragma once
#include <stdint.h>
#include <string.h>
#define BEGIN_TILING_DATA_DEF(name) struct name {
#define TILING_DATA_FIELD_DEF(type, name) type name##_; void set_##name(type value) { name##_ = value; }
#define TILING_DATA_FIELD_DEF_ARR(type, count, name) \\
    type name##_[count]; void set_##name(type *values) { memcpy(name##_, values, sizeof name##_); }
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(op, name) struct op##name##Registered {};
"""

OWN_STRUCT = {
    "name": "MulCustomTilingData",
    "fields": [
        {"name": "key", "type": "uint8", "value": 7},
        {"name": "tile", "field": "ubFactor", "type": "uint16"},
        {"name": "lowest", "type": "int64", "value": -(2**63)},
        {"name": "share", "field": "blockFactor", "type": "int32"},
        {"name": "highest", "type": "uint64", "value": 2**64 - 1},
        {"name": "n", "field": "totalNum", "type": "uint32"},
        {"name": "sign", "type": "int8", "value": -1},
    ],
}


def own_report():
    return plan(shape=4096, cores=8, ub_blocks=16, scheme="block-factor", struct=OWN_STRUCT)


def planned(scheme, rows=1023, **keys):
    bcast = (rows, 1) if scheme in ("coef", "strided") else None
    return plan(shape=(rows, 96), bcast=bcast, scheme=scheme, replay="off", **keys)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Plans whose headers all go into one program."""
    platform = tmp_path_factory.mktemp("chip") / "chip.ini"
    platform.write_text(PLATFORM.replace("Ascend910B9", "*/ ??/ \\"))
    arrays = {"name": "Narrow", "fields": [f"{field.name}:uint16" for field in reversed(SCHEMES["strided"].fields)]}
    wrapping = {"scheme": "uniform", "struct_name": "Wraps", "field_type": "int8"}
    return [
        *(planned(scheme) for scheme in SCHEMES),
        # These share a struct with one above, and differ from it in one key.
        planned("coef", rows=33),
        planned("coef", cores=8),
        planned("coef", recipe="guide"),
        planned("coef", dtype="float32"),
        planned("big-small", scratch=["float32"]),
        planned("big-small", platform=platform),
        planned("strided", rows=2**33),
        planned("strided", struct=arrays),
        planned("former-tail", rows=0),
        own_report(),
        *(verify(shape=4096, **wrapping, tiling=[length, -300], block_dim=8) for length in (200, 201)),
    ]


def printed(folder, language, headers, statements):
    """Compiles the headers, each included twice, and runs the statements, which may call show(value, block_dim)."""
    for number, header in enumerate(headers):
        (folder / f"plan{number}.h").write_text(header)
    source = [
        *[f'#include "plan{number}.h"' for number in range(len(headers))] * 2,
        "#include <stdio.h>",
        "static void dump(const void *value, size_t size, long block_dim) {",
        '    for (size_t at = 0; at < size; at++) printf("%02x", ((const unsigned char *)value)[at]);',
        '    printf(" %ld\\n", block_dim);',
        "}",
        "#define show(value, block_dim) dump(&value, sizeof value, block_dim)",
        "int main(void) {",
        *statements,
        "}",
    ]
    flags = (LANGUAGES[language], "-Wall", "-Wextra", "-Wpedantic", "-Werror")
    run(["g++", "-x", language, *flags, "-I.", "-", "-o", "program"], source, folder)
    return run([folder / "program"])


def constant_name(header):
    return re.search(r"#define (\w+)_BLOCK_DIM", header)[1]


def expected_lines(reports):
    return [f"{c.render_bytes(report).hex()} {report.block_dim}" for report in reports]


@needs_compiler
@pytest.mark.parametrize("language", LANGUAGES)
def test_headers_compile_together_and_hold_the_bytes_of_bin(reports, tmp_path, language):
    headers = [c.render_header(report) for report in reports]
    statements = [f"show({name}, {name}_BLOCK_DIM);" for name in map(constant_name, headers)]
    assert printed(tmp_path, language, headers, statements) == expected_lines(reports)


@needs_compiler
@pytest.mark.parametrize("language", LANGUAGES)
def test_an_unused_constant_draws_no_warning(tmp_path, language):
    flags = (LANGUAGES[language], "-Wall", "-Wextra", "-Werror")
    assert run(["g++", "-x", language, *flags, "-c", "-"], [c.render_header(own_report())], tmp_path) == []


@needs_compiler
def test_macro_headers_compile_together_and_set_the_bytes_of_bin(reports, tmp_path):
    (tmp_path / "register").mkdir()
    (tmp_path / "register" / "tilingdata_base.h").write_text(MACROS)
    headers = [c.render_macro_header(report) for report in reports]
    statements = ["using namespace optiling;"]
    for header in headers:
        name, struct_name = constant_name(header), re.search(r"BEGIN_TILING_DATA_DEF\((\w+)\)", header)[1]
        statements.append(f"{{ static {struct_name} tiling; Set_{name}(tiling); show(tiling, {name}_BLOCK_DIM); }}")
    assert printed(tmp_path, "c++", headers, statements) == expected_lines(reports)


def test_an_own_structs_bytes():
    assert c.render_bytes(own_report()) == struct.pack("<BxH4xqi4xQIb3x", 7, 256, -(2**63), 512, 2**64 - 1, 4096, -1)


def test_the_macro_form_registers_the_op():
    assert "REGISTER_TILING_DATA_CLASS(MulCustom, MulCustomTilingData)" in c.render_macro_header(own_report())
    assert "REGISTER_TILING_DATA_CLASS(SubCustom, " in c.render_macro_header(planned("big-small", op="sub"))


@pytest.mark.parametrize("render", [c.render_header, c.render_macro_header])
def test_wrong_values_are_labelled(render):
    keys = {"shape": 1000, "scheme": "uniform", "recipe": "guide", "cores": 8}
    assert "WRONG: uncovered, unaligned-copy" in render(plan(**keys))
    assert "WRONG" not in render(plan(**keys | {"shape": 2048}))


def test_the_unit_test_string_fuses_32_bit_fields():
    report = verify(shape=2048, scheme="uniform", tiling=[2048, 4], block_dim=8)
    assert c.render_unit_test_string(report) == f"{2048 + 4 * 2**32} \n"


def test_the_unit_test_string_is_the_structs_whole_words(reports):
    for report in reports:
        packed = c.render_bytes(report)
        words = struct.unpack_from(f"<{len(packed) // 8}q", packed)
        assert c.render_unit_test_string(report) == "".join(f"{word} " for word in words) + "\n"


@pytest.mark.parametrize("rows", [1023, 1024])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_unit_test_string_reads_back(scheme, rows):
    report = planned(scheme, rows)
    again = verify(report.case, tiling_ut=c.render_unit_test_string(report), block_dim=report.block_dim)
    assert (again.ok, again.tiling) == (True, report.tiling)
    # Only former-tail's 17 fields of 32 bits end in half a word.
    assert ("assumed-field" in [finding.code for finding in again.findings]) == (scheme == "former-tail")


def test_an_own_structs_unit_test_string_reads_back():
    report = own_report()
    assert verify(report.case, tiling_ut=c.render_unit_test_string(report), block_dim=8).tiling == report.tiling
