import ctypes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilecalc import InputError
from tilecalc.model.kernel.layout import SchemeField, lay_out
from tilecalc.model.schemes import SCHEMES
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.structs import StructSpec

INTEGER_TYPES = [name for name, dtype in DTYPES.items() if dtype.is_integer]
FIELDS = (
    SchemeField("total", DTYPES["int64"], "", optional=True),
    SchemeField("share", DTYPES["int64"], ""),
    SchemeField("dims", DTYPES["uint16"], "", 3),
)


def plain(*types):
    return lay_out("Plain", tuple(SchemeField(f"f{at}", DTYPES[name], "") for at, name in enumerate(types)), None, None)


def own(forced_type=None, **struct):
    return lay_out("Mine", FIELDS, StructSpec(**struct), DTYPES.get(forced_type))


def test_the_plain_size_and_the_macro_forms():
    layout = plain("uint8", "uint32", "uint8", "uint32", "uint32")
    values = layout.from_given((1, 2, 3, 4, 5))
    packed = layout.pack(values)
    assert packed.hex(" ", 4) == "01000000 02000000 03000000 04000000 05000000"
    assert layout.unpack(packed) == layout.unpack(packed + b"\xee" * 4) == values
    with pytest.raises(InputError, match="got 21 B, but Plain has 20 or 24 B"):
        layout.unpack(packed + b"\0")


def test_two_32_bit_fields_fuse_and_an_odd_last_one_is_not_printed():
    layout = plain("uint32", "uint32", "uint32")
    assert layout.to_words(layout.from_given((4, 2048, 9))) == [8796093022212]
    values, unprinted = layout.from_words([8796093022212])
    assert (values, [member.name for member in unprinted]) == ({"f0": 4, "f1": 2048, "f2": 0}, ["f2"])
    assert layout.from_words([8796093022212, 9]) == ({"f0": 4, "f1": 2048, "f2": 9}, [])
    with pytest.raises(InputError, match="got 5 words, but Plain has 1"):
        layout.from_words([1, 2, 3, 4, 5])


def test_words_are_signed():
    assert plain("uint64").to_words({"f0": 2**64 - 1}) == [-1]
    assert plain("uint64").from_words([-1])[0] == {"f0": 2**64 - 1}


@given(st.lists(st.sampled_from(INTEGER_TYPES), min_size=1, max_size=7), st.data())
def test_bytes_are_those_of_ctypes(types, data):
    class Struct(ctypes.LittleEndianStructure):
        _fields_ = tuple((f"f{at}", getattr(ctypes, f"c_{name}")) for at, name in enumerate(types))

    layout = plain(*types)
    numbers = tuple(data.draw(st.integers(-(2**65), 2**65)) for _ in types)
    expected = Struct(*numbers)
    assert layout.pack(layout.from_given(numbers)) == bytes(expected)
    assert layout.unpack(bytes(expected)) == {name: getattr(expected, name) for name, _ in Struct._fields_}


def test_the_schemes_sizes():
    sizes = {name: lay_out("S", scheme.fields, None, None).size_bytes for name, scheme in SCHEMES.items()}
    published = {"former-tail": 68, "coef": 80, "big-small": 64, "block-factor": 24, "block-former": 80, "uniform": 8}
    assert sizes == published | {"strided": 136, "strided-gather": 144}


def test_own_names_order_types_and_constants():
    layout = own(type="uint32", fields=["dims:uint8", {"name": "key", "value": 7}, {"name": "n", "field": "share"}])
    values = layout.from_roles({"total": 99, "share": 5, "dims": (1, 2)})
    assert list(values.items()) == [("dims", (1, 2, 0)), ("key", 7), ("n", 5)]
    assert layout.pack(values).hex(" ", 4) == "01020000 07000000 05000000"
    assert layout.from_given({"n": 5, "dims": (1, 2)}) == layout.from_given((1, 2, 0, 7, 5)) == values


def test_field_type_overrides_the_schemes_fields_but_not_a_typed_constant():
    layout = own("int32", fields=["share:uint64", "dims", {"name": "key", "type": "uint8", "value": 1}])
    assert [member.type.name for member in layout.members] == ["int32", "int32", "uint8"]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (["share"], "needs dims"),
        (["shares", "dims"], "no field 'shares'. Did you mean share?"),
        (["share", "dims", {"name": "again", "field": "share"}], "'share' appears twice"),
        (["share", "dims", {"name": "dims", "value": 1}], "'dims' appears twice"),
        (["share", "dims", {"name": "key", "type": "uint8", "value": 256}], "256 of key does not fit uint8"),
        (["share", "dims", {"name": "Mine", "value": 1}], "both the struct and a field"),
    ],
)
def test_unusable_structs(fields, reason):
    with pytest.raises(InputError, match=reason):
        own(fields=fields)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ((1, 2), r"got 2 values, but Mine has 5: total share dims\[3\]"),
        ({"Share": 1}, "Did you mean share?"),
        ({"zzz": 1}, "Its fields are total, share, dims"),
        ({"share": (1, 2)}, "one number, not a list"),
        ({"dims": (1, 2, 3, 4)}, "at most 3 numbers, not 4"),
    ],
)
def test_values_that_do_not_fit_the_struct(given, reason):
    with pytest.raises(InputError, match=reason):
        own().from_given(given)
