"""Structs as real operators have them: float fields, fields that vary, and strings of 32-bit words."""

import json
import struct

import pytest

from tilecalc import InputError, plan, verify
from tilecalc.output.plan import c

FACTOR = {"shape": 4096, "scheme": "block-factor", "block_dim": 8}
OWN = ["totalNum", "blockFactor", "ubFactor"]
WITH_EXTRAS = {"type": "uint32", "fields": [*OWN, "alpha:float", {"name": "mode", "value": "any"}]}


@pytest.mark.parametrize("words", ["4096 512 512 ", "4096 512 512 0 ", f"{4096 + (512 << 32)} 512 "])
def test_a_unit_test_string_in_either_width_with_or_without_padding(words):
    report = verify(**FACTOR, field_type="uint32", tiling_ut=words)
    assert (report.ok, list(report.tiling.values())) == (True, [4096, 512, 512])


def test_a_wide_word_is_no_32_bit_word():
    with pytest.raises(InputError, match="1 of 64 bits, or 3 of 32"):
        verify(**FACTOR, field_type="uint32", tiling_ut=[2**32 + 4096, 512, 512])


@pytest.mark.parametrize(
    "values",
    [
        {"tiling": "4096,512,512,0.1f,7"},
        {"tiling": "totalNum=4096,blockFactor=512,ubFactor=512,alpha=1e-1,mode=7"},
        {"tiling_ut": struct.unpack("<5i", struct.pack("<3IfI", 4096, 512, 512, 0.1, 7))},
    ],
)
def test_extra_fields_keep_their_values(values):
    report = verify(**FACTOR, struct=WITH_EXTRAS, **values)
    assert (report.ok, report.tiling["alpha"], report.tiling["mode"]) == (True, 0.1, 7)
    assert c.render_bytes(report) == struct.pack("<3IfI", 4096, 512, 512, 0.1, 7)
    assert "float alpha;" in c.render_header(report) and "0.1f, // alpha" in c.render_header(report)


def test_an_infinite_value_survives_a_json_report():
    report = verify(**FACTOR, struct=WITH_EXTRAS, tiling="4096,512,512,-inf,0")
    assert verify(**json.loads(json.dumps(report.to_dict(), allow_nan=False))["case"]).tiling == report.tiling


def test_a_float_constant_is_planned_and_checked():
    own = {"fields": [*OWN, {"name": "eps", "type": "double", "value": 1e-5}]}
    assert plan(shape=4096, scheme="block-factor", struct=own).tiling["eps"] == 1e-5
    assert [verify(**FACTOR, struct=own, tiling=[4096, 512, 512, eps]).ok for eps in (1e-5, 1e-6)] == [True, False]


@pytest.mark.parametrize("tile", [512.5, "512.5", 1e30, "nan"])
def test_the_schemes_fields_stay_integers(tile):
    with pytest.raises(InputError, match="ubFactor is an integer field"):
        verify(**FACTOR, tiling=[4096, 512, tile])
