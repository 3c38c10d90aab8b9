"""Numbers, sizes, dtypes, ops and C names."""

import ml_dtypes
import numpy as np
import pytest

from tilecalc.spec.dtypes import DTYPES, parse_dtype, promote
from tilecalc.spec.identifiers import parse_identifier
from tilecalc.spec.numbers import parse_integer, parse_size
from tilecalc.spec.ops import parse_op


@pytest.mark.parametrize(
    "written", [2048, 2048.0, "2048", " +2048 ", "2_048", "0x800", "0X800u", "2048ULL", "2048L", np.uint16(2048)]
)
def test_integers(written):
    assert parse_integer(written) == 2048


@pytest.mark.parametrize("written", [True, None, "", "2.5", 2.5, "1e3", "2,048", "٣", "0x", "8ul8", [1], float("nan")])
def test_what_is_no_integer(written):
    with pytest.raises(ValueError, match="is not a whole number"):
        parse_integer(written)


def test_huge_integers_are_refused_and_never_rounded():
    for written in ("9" * 40, "9" * 5000, 10**5000, "0" * 200 + "1"):
        with pytest.raises(ValueError, match="limit of 39 digits"):
            parse_integer(written)
    with pytest.raises(ValueError, match="Write out its digits"):
        parse_integer(1e18)


@pytest.mark.parametrize(
    ("written", "size"),
    [
        *((each, 196_352) for each in (196352, "196352", "196,352", "196352B", "196352 bytes", "191.75KiB")),
        *((each, 196_608) for each in ("192KiB", "192K", "192KB", "192 kb", "192\N{NO-BREAK SPACE}KiB", "0x30000")),
        ("1.5M", 1_572_864),
        ("2GiB", 2_147_483_648),
    ],
    ids=ascii,
)
def test_sizes(written, size):
    assert parse_size(written) == size


@pytest.mark.parametrize("written", ["", "K", "192KiBs", "192.5", "196.352", "1,5K", "19,63", "0.3K", "192*1024", None])
def test_what_is_no_size(written):
    with pytest.raises(ValueError, match=r"like 196352 or 192KiB|whole number of bytes"):
        parse_size(written)


SPELLINGS = {
    "float16": ["fp16", "half", "float16", "DT_FLOAT16", "ge::DT_FLOAT16", "torch.half", "ACL_FLOAT16"],
    "bfloat16": ["bf16", "bfloat16_t", "DT_BF16"],
    "float32": ["float", "fp32", "DT_FLOAT", "ge::DT_FLOAT"],
    "float64": ["double", "DT_DOUBLE", "float64"],
    "bool": ["bool", "DT_BOOL"],
    **{
        name: [name, f"{name}_t", f"ge::DT_{name.upper()}"]
        for name in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
    },
}


@pytest.mark.parametrize("name", DTYPES)
def test_dtypes_in_any_letter_case(name):
    scalar_type = ml_dtypes.bfloat16 if name == "bfloat16" else np.dtype(name).type
    written = [form(each) for each in SPELLINGS[name] for form in (str, str.lower, str.upper)]
    assert {parse_dtype(each).name for each in (*written, np.dtype(scalar_type))} == {name}
    assert DTYPES[name].bytes == np.dtype(scalar_type).itemsize
    if DTYPES[name].is_integer:
        assert (DTYPES[name].values[0], DTYPES[name].values[-1]) == (np.iinfo(name).min, np.iinfo(name).max)


def test_numpys_scalar_types_are_dtypes_and_pythons_are_not():
    assert [parse_dtype(each).name for each in (np.float32, ml_dtypes.bfloat16)] == ["float32", "bfloat16"]
    # Python's float has 64 bits and the word float means 32.
    with pytest.raises(ValueError, match="is not a dtype"):
        parse_dtype(float)


@pytest.mark.parametrize(
    "row",
    [
        "float16 bfloat16 float32",
        "float16 float32 float32",
        "int64 float16 float16",
        "bool bfloat16 bfloat16",
        "int8 uint8 int16",
        "uint8 int32 int32",
        "bool uint8 uint8",
        "int16 int64 int64",
        "uint32 float32 float32",
        "uint16 int32 None",
    ],
)
def test_promotion_is_pytorchs(row):
    first, second, expected = map(DTYPES.get, row.split())
    assert promote(first, second) == promote(second, first) == expected


@pytest.mark.parametrize(
    ("written", "op"),
    [("Add", "add"), ("aclnnAdd", "add"), ("RealDiv", "div"), ("real_div", "div"), ("Maximum", "max"), (" ABS", "abs")],
)
def test_ops(written, op):
    assert parse_op(written) == op


@pytest.mark.parametrize("name", ["x", "_x", "AddTilingData", "class_", "Int"])
def test_identifiers(name):
    assert parse_identifier(name) == name


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((name, "not a C identifier") for name in ("", "1x", "a-b", "a b", "é", "a\n", "a;int b", "x" * 129, 7)),
        *((name, "keyword") for name in ("int", "class", "restrict", "xor")),
        *((name, "reserved") for name in ("_Bool", "a__b", "uint32_t", "INT64_MIN", "NULL", "main", "optiling")),
    ],
    ids=ascii,
)
def test_names_that_c_would_not_take(name, reason):
    with pytest.raises(ValueError, match=reason):
        parse_identifier(name)
