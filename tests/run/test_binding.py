"""Flags meet the operator's definition."""

import numpy as np
import pytest

from tests.operators.table import PORTS_FOLDER
from tilecalc import InputError
from tilecalc.native.launch.attributes import typed_attributes
from tilecalc.native.launch.binding import bind
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import Attribute, Definition, DtypeRow, Port
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch

ROWS = [("float16", "float16", "float16"), ("float16", "float32", "float32"), ("bfloat16", "float32", "float32")]
NORM = Definition(
    "Norm",
    (Port("x"), Port("gamma"), Port("beta", "optional")),
    (Port("y"),),
    (Attribute("epsilon", "float", False, 0.5),),
    tuple(DtypeRow(row, row[:1], ("ND",) * 3, ("ND",)) for row in ROWS),
)


def golden(parts, indices, stride, counter, bias, scale, shifts, negate):
    picked = sum(part[indices * stride + sum(shifts)] for part in parts)
    return (-scale if negate else scale) * picked + (0 if bias is None else bias), counter + 1


@pytest.mark.parametrize(
    ("keys", "bound"),
    [
        ({"shape": "4x8"}, "x=4x8:float16 gamma=4x8:float16"),
        ({"shape": "4x8", "bcast": 8, "dtype": "bf16"}, "x=4x8:bfloat16 gamma=8:float32"),
        ({"shape": "4x8", "inputs": ["gamma=8:fp32"]}, "x=4x8:float16 gamma=8:float32"),
        ({"inputs": ["4x8", "8", "8"]}, "x=4x8:float16 gamma=8:float16 beta=8:float16"),
        ({"inputs": ["8", "x=4x8:bf16"]}, "x=4x8:bfloat16 gamma=8:float32"),
        ({"inputs": {"x": (4, 8), "gamma": "8"}, "results": "4x8:bf16"}, "x=4x8:bfloat16 gamma=8:float32"),
        ({"shape": "4x2", "data": {"gamma": "1,2"}}, "x=4x2:float16 gamma=2:float16"),
        ({"shape": "4x2", "data": {"beta": np.ones((1, 2))}}, "x=4x2:float16 gamma=4x2:float16 beta=1x2:float16"),
    ],
)
def test_tensors_find_their_ports(keys, bound):
    assert " ".join(str(operand.tensor) for operand in bind(NORM, Launch(**keys)).inputs) == bound


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "Add --input x=SHAPE --input gamma=SHAPE, or --shape"),
        ({"inputs": ["x=8"]}, "Add --input gamma=SHAPE"),
        ({"inputs": ["gama=8"]}, "Did you mean gamma"),
        ({"inputs": ["x=8", "x=8"]}, "x is given twice"),
        ({"inputs": ["8"] * 4}, "4 are given, but the operator has 3 inputs"),
        ({"shape": 8, "dtype": "int8"}, "no dtype row with x int8. For x it takes float16, bfloat16"),
        ({"inputs": ["8:bf16", "8:fp16"]}, "it takes float16/float16, float16/float32, bfloat16/float32"),
        ({"shape": 8, "attrs": ["eps=1"]}, "Its attributes are epsilon"),
        ({"shape": 8, "attrs": ["epsilon=small"]}, "epsilon should be a number"),
        ({"shape": 8, "attrs": ["epsilon"]}, "should be NAME=VALUE"),
        ({"shape": 8, "data": ["z=1"]}, "has no tensor z"),
        ({"shape": 8, "data": ["x=9..1"]}, "the lower first"),
        ({"shape": 8, "data": ["x=missing.npy"]}, "cannot read missing.npy"),
        ({"shape": 2**62}, "past the limit"),
    ],
)
def test_a_message_says_what_to_change(keys, words):
    with pytest.raises(InputError, match=words):
        bind(NORM, Launch(**keys))


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("bool", "True", True),
        ("int", "-0x10", -16),
        ("float", "1e-5f", 1e-5),
        ("string", "007", "007"),
        ("list_int", "3", [3]),
        ("list_int", "[]", []),
        ("list_float", "(1, 2.5)", [1.0, 2.5]),
        ("list_list_int", "[[0, 1], [2]]", [[0, 1], [2]]),
    ],
)
def test_attributes_take_their_declared_types(kind, text, value):
    declared = [Attribute("a", kind, True)]
    assert repr(typed_attributes(declared, {"a": text})) == repr({"a": value})
    with pytest.raises(InputError, match="--attr a="):
        typed_attributes(declared, {})


def test_a_launchs_keys_make_it_again():
    launch = Launch(inputs=["x=3x4:fp16", "scalar"], attrs={"a": [1, 2]}, data={"x": "0..3"}, auto_sync=False, cores=3)
    assert Launch(**launch.to_keys()) == launch


def test_every_kind_of_port_reaches_the_kernel(ports):
    attrs = {"scale": 0.5, "shifts": [1, 2], "negate": True, "skip": 1}
    report = ports(["bias=1"], {"indices": "0..11", "stride": [3]}, attrs=attrs, golden=golden)
    assert (report.ok, report.values, report.assumptions) == (True, "golden", ())
    assert report.tiling == {"picks": 6, "parts": 2, "stride": 3, "shift": 3, "hasBias": 1, "scale": -0.5}
    assert not ports(data={"indices": "0..11"}, golden=lambda parts, indices, s, counter: (parts[0][indices], None)).ok


def test_dtype_inference_chooses_among_rows(patterns):
    report = patterns("bits", shape=9, golden=lambda x: x.view(np.int32))
    assert (report.ok, report.description) == (True, "Patterns 9 float32 to 9 int32")
    assert patterns("bits", shape=9, out_dtype="fp32").description == "Patterns 9 float32"
    assert patterns("bits", shape=9, results="9:fp32").description == "Patterns 9 float32"


def test_what_is_assumed_is_said(ports):
    report = ports(golden=golden)
    assert report.ok and "left out: bias" in report.assumptions[0]


def test_a_guessed_shape_is_not_held_against_the_kernel(ports):
    report = ports(results=())
    assert (report.ending, report.failed) == (Ending.NEEDS_FLAGS, False)
    assert "--result y=SHAPE" in report.reason


def test_a_refusal_names_the_shape_that_we_guessed():
    launch = Launch(inputs=["parts=2000", "indices=6", "counter=1"], data={"stride": [1]})
    report = Operator(PORTS_FOLDER).run(launch)
    assert report.ending is Ending.REFUSED
    assert "guessed 2000 for y" in report.reason and "--result y=SHAPE" in report.reason


def test_stores_that_do_not_fit_point_at_shape_inference(twins):
    # A 16-bit offset keeps all the stores within the first fifth of z.
    [inferred] = [each for each in twins("wrap_16", shape=400_000).findings if each.code == "uncovered"]
    assert "400000, comes from the operator's shape inference" in inferred.help and "--result z=SHAPE" in inferred.help
    given = twins("wrap_16", shape=400_000, results=["z=400000"])
    assert given.failed and all("inference" not in each.help for each in given.findings)


def test_an_index_that_we_made_up_is_no_error(ports):
    made_up = ports(data={"stride": [1000]})
    assert (made_up.ending, made_up.failed) == (Ending.NEEDS_FLAGS, False)
    assert "--data indices=" in made_up.reason
    given = ports(data={"stride": [1000], "indices": "1..5"})
    assert given.failed and "gm-read-oob" in [finding.code for finding in given.findings]
    # This fault is the same whatever the indices are.
    assert [finding.code for finding in ports(results=["y=7"]).findings] == ["uncovered"]


def test_an_attribute_that_we_took_as_0_is_no_error(ports):
    # For a negative stride the host divides by skip.
    keys = {"data": {"stride": [-2], "indices": "0..5"}}
    assert "--attr skip=VALUE" in ports(**keys).reason and not ports(**keys).failed
    assert [finding.code for finding in ports(**keys, attrs={"skip": 0}).findings] == ["host-failed"]


def test_data_from_a_file(ports, tmp_path):
    np.save(tmp_path / "indices.npy", np.array([39, 0, 5, 5, 1, 2]))
    seen = []
    ports(data={"indices": tmp_path / "indices.npy"}, golden=lambda p, i, s, c: seen.append(i) or (None, c + 1))
    assert (seen[0].tolist(), seen[0].dtype) == ([39, 0, 5, 5, 1, 2], np.int32)


@pytest.mark.parametrize(
    ("values", "words"),
    [("1,2", "has the shape 6, but is given 2 values"), ("0.5", "whole numbers"), ("0..3000000000", "whole numbers")],
)
def test_data_that_does_not_fit(ports, values, words):
    with pytest.raises(InputError, match=words):
        ports(data={"indices": values})


def test_a_fault_in_a_run_that_is_cut_short_is_not_blamed_on_our_values(twins):
    # y has one element, so it might be a setting. Each run reads past it as often as its time allows.
    report = twins("slow_far_loads", shape=1, timeout=0.05)
    assert (report.ending, report.failed) == (Ending.SLOW, True)
    assert "gm-read-oob" in [finding.code for finding in report.findings]


def test_an_assertion_that_our_floats_break_is_no_error(twins):
    made_up = twins("asserts_values", shape=100)
    assert (made_up.ending, made_up.failed) == (Ending.NEEDS_FLAGS, False)
    assert "--data y=" in made_up.reason
    assert twins("asserts_values", shape=100, data={"y": "-2..-1"}).ok
    for report in (twins("asserts_values", shape=100, data={"y": "1..2"}), twins("asserts_count", shape=100)):
        assert "kernel-failed" in [finding.code for finding in report.findings]


def test_a_scalar_that_the_kernel_does_not_expect_is_no_error(twins):
    assert twins("known_scalars", shape=1).ending is Ending.NEEDS_FLAGS
    assert twins("known_scalars", shape=1, data={"y": 2}).ok
    assert twins("known_scalars", shape=1, data={"y": 3}).failed
