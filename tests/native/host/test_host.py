"""An operator's host and the kernel variants that it chooses."""

import struct

import numpy as np
import pytest

from tests.native.host.support import CHIP, HERE, built, line_with, needs_compiler, written_numbers
from tilecalc.errors import InputError
from tilecalc.native.failures import DoesNotCompile, HostRefusal, OperatorFault, ShapeUnknown
from tilecalc.native.source.definition import HostTensor, Port

pytestmark = needs_compiler
ECHO_TILING = HERE / "echo/op_host/echo_tiling.cpp"
SIZES = HostTensor((2,), np.array([11, 1], np.int64).tobytes())


def echo_inputs(bias=False, sizes=SIZES):
    return [[HostTensor((8,))], [HostTensor((8,))] * bias, [HostTensor((2, 3)), HostTensor((2**33,))], [sizes]]


def tile_echo(row=0, output=None, chip=None, bias=False, sizes=SIZES, **attributes):
    host, _ = built("echo")
    inputs = echo_inputs(bias, sizes)
    return host.tile(host.definition.rows[row], inputs, [[HostTensor(output)]], {"flag": True} | attributes, chip)


def tile_nested(key, extra=()):
    host, _ = built("nested")
    return host.tile(host.definition.rows[0], [[HostTensor((1,))]], [[HostTensor(None)], extra], {"key": key})


def test_the_definition_has_the_ports_and_attributes():
    definition = built("echo")[0].definition
    assert definition.inputs == (
        Port("x"),
        Port("bias", "optional", shape_of="x"),
        Port("parts", "dynamic"),
        Port("sizes", value_dependent=True),
    )
    assert definition.socs == ("ascend310p", "ascend910b")
    assert [(each.name, each.kind, each.required, each.default) for each in definition.attributes] == [
        ("fault", "string", False, "none"),
        ("mode", "int", False, 5),
        ("scale", "float", False, 1e-5),
        ("flag", "bool", True, None),
        ("axes", "list_int", False, [2, -1]),
        ("weights", "list_float", False, [0.1]),
        ("switches", "list_bool", False, [False, True]),
        ("pads", "list_list_int", False, [[1], [2, 3]]),
    ]


def test_rows_are_those_of_this_chip_combined_with_the_lists():
    assert [(row.inputs[:3], row.input_formats[:2]) for row in built("echo")[0].definition.rows] == [
        (("float16", "float16", "int32"), ("ND", "ND")),
        (("float16", "float16", "bool"), ("ND", "ND")),
        (("float32", "float32", "int32"), ("NCHW", "NCHW")),
        (("float32", "float32", "bool"), ("NCHW", "NCHW")),
    ]


def test_an_initial_value_holds_for_all_rows_or_for_one():
    assert {row.init_values for row in built("echo")[0].definition.rows} == {(-7,)}
    assert [row.init_values for row in built("nested")[0].definition.rows] == [(-1, None), (2, None)]


def test_the_host_sees_the_case_and_its_plain_struct_is_read_by_name():
    answer = tile_echo(scale=3.0, weights=[0.5], axes=[1, -4], pads=[[], [7, 8]])
    assert (answer.output_shapes, answer.block_dim, answer.workspace_bytes) == ((((11, 1),),), 1, 640)
    assert built("echo")[0].tiling_fields(answer) == {
        "hasBias": False,
        "tensors": 5,
        "chip": {"cores": 40, "ubBytes": 196_352},
        "partSizes": [6, 2**33, 0],
        "scale": 1.5,
        "lastAxis": -4,
        "secondSwitch": True,
        "grid": [[0, 15], [8, 0]],
    }


def test_an_optional_input_another_chip_and_a_given_output_shape_reach_the_host():
    answer = tile_echo(bias=True, output=(21,), chip=CHIP.model_copy(update={"cores": 3, "ub_bytes": 4096}))
    fields = built("echo")[0].tiling_fields(answer)
    assert (fields["hasBias"], fields["tensors"], fields["partSizes"][0]) == (True, 5, 6)
    assert (fields["chip"], fields["grid"][0][1]) == ({"cores": 3, "ubBytes": 4096}, 25)


def test_dtype_inference_is_run_where_there_is_one():
    echo, nested = built("echo")[0], built("nested")[0]
    assert echo.output_dtypes(echo.definition.rows[1], echo_inputs(), {"flag": True}) == ("bool",)
    assert nested.output_dtypes(nested.definition.rows[0], [[HostTensor((1,))]], {"key": 1}) == (None, None)


def test_a_negative_inferred_length_is_an_unknown_shape():
    with pytest.raises(ShapeUnknown) as raised:
        tile_echo(sizes=HostTensor((1,), struct.pack("q", -1)))
    assert raised.value.outputs == ("y",)


def test_without_inference_only_an_output_that_follows_a_shape_has_one():
    assert tile_nested(1).output_shapes == (((1,),), ())
    with pytest.raises(ShapeUnknown, match="no shape inference for the shape of extra"):
        tile_nested(1, extra=[HostTensor(None)])


@pytest.mark.parametrize(("name", "value"), [("mode", 2**63), ("scale", 1e300), ("axes", 3), ("fault", 1.5)])
def test_an_attribute_that_does_not_fit_is_refused(name, value):
    with pytest.raises(InputError, match=f"attribute {name} is of type"):
        tile_echo(**{name: value})


def test_a_refusal_has_the_hosts_own_words():
    line = line_with(ECHO_TILING, "rank %d")
    with pytest.raises(HostRefusal, match=rf"tiling function refused this case: rank 9 is too high \(.*\.cpp:{line}\)"):
        tile_echo(fault="refuse")
    with pytest.raises(HostRefusal, match="logged no reason"):
        tile_echo(fault="silent")
    with pytest.raises(HostRefusal, match="shape inference refused"):
        tile_echo(sizes=HostTensor((2,)))


def test_a_host_that_refuses_the_plain_format_is_given_pytorchs():
    host, _ = built("echo")
    inputs = [[HostTensor((1, 2, 3, 4))], *echo_inputs()[1:]]
    answer = host.tile(host.definition.rows[0], inputs, [[HostTensor(None)]], {"flag": False, "fault": "format"})
    # NCHW is 0, and ND is 2.
    assert answer.tiling_key >> 13 == 0
    with pytest.raises(HostRefusal, match="must be NCHW"):
        tile_echo(fault="format")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("null", "bad memory access"),
        ("stack", "bad memory access"),
        ("throw", "threw an exception: vector"),
        ("assert", "failed the assertion zero > 0"),
        ("exit", "called exit"),
        ("write past", "uses the index 4, which is outside its array"),
        ("loop", "did not return within 0.5 s"),
        pytest.param(
            "divide",
            "divided an integer by zero",
            marks=pytest.mark.skipif("__import__('platform').machine() != 'x86_64'"),
        ),
    ],
)
def test_a_failing_host_is_a_finding_at_its_line(fault, words):
    with pytest.raises(OperatorFault, match=words) as raised:
        tile_echo(fault=fault)
    finding = raised.value.finding
    assert (finding.code, finding.line) == ("host-failed", line_with(ECHO_TILING, f"// {fault}"))
    assert ECHO_TILING.samefile(finding.file)


def test_a_read_past_an_array_is_a_warning():
    assert tile_echo(fault="none").warnings == ()
    (finding,) = tile_echo(fault="read past").warnings
    assert (finding.code, finding.severity) == ("array-overrun", "warning")
    assert finding.line == line_with(ECHO_TILING, "// read past")


def test_a_function_that_was_left_out_matters_only_when_it_is_called():
    with pytest.raises(DoesNotCompile, match="TileForAnotherChip"):
        tile_echo(fault="other chip")


@pytest.mark.parametrize(
    ("row", "mode", "flag", "key", "arguments"),
    [
        # 8 bits of dtype, 4 of the mode's position in its list, 1 of the flag, 8 of format.
        (0, 40, True, 1 | 3 << 8 | 1 << 12 | 2 << 13, [2, 40, 1, 2, 4, 1]),
        (3, 5, False, 0 | 1 << 8 | 0 << 12 | 0 << 13, [4, 5, 0, 0, 1, 0]),
    ],
)
def test_a_template_key_chooses_the_entrys_arguments(row, mode, flag, key, arguments):
    host, kernel = built("echo")
    answer = tile_echo(row, mode=mode, flag=flag)
    assert answer.tiling_key == key
    variant = kernel.variant(host.definition.rows[row], key)
    assert key in variant.tiling_keys
    assert len(variant.tiling_keys) == 2 * 2 * 2
    assert [each.role for each in variant.parameters] == ["input"] * 4 + ["output", "workspace", "tiling"]
    assert written_numbers(variant, "y", 11, {"tiling": answer.tiling}) == [*arguments, -1, 2**33, 40, 3, 910]


def test_a_template_argument_that_is_not_declared_fails_the_host():
    with pytest.raises(OperatorFault, match=r"mode = 7, but .* only \[4,5,6,40,9\]") as raised:
        tile_echo(mode=7)
    assert raised.value.finding.line == line_with(raised.value.finding.file, "ASCENDC_TPL_ARGS_DECL")


def test_a_key_that_the_kernel_lacks_is_a_finding():
    host, kernel = built("echo")
    with pytest.raises(OperatorFault, match="T = half, mode = 6, flag = 1") as raised:
        kernel.variant(host.definition.rows[0], tile_echo(mode=6).tiling_key)
    assert raised.value.finding.code == "kernel-failed"
    with pytest.raises(OperatorFault, match="T = float"):
        kernel.variant(host.definition.rows[0], tile_echo(row=2).tiling_key)
    host, kernel = built("nested")
    with pytest.raises(OperatorFault, match=r"key 4, but .* only 1, 2, 3\."):
        kernel.variant(host.definition.rows[0], 4)


def test_macro_classes_are_saved_aligned():
    answer = tile_nested(1)
    assert answer.tiling == struct.pack("<b7x BxHH2x H6x", -1, 2, 300, 401, 5)
    fields = {"first": -1, "inner": {"small": 2, "pair": [300, 401]}, "last": 5}
    assert built("nested")[0].tiling_fields(answer) == fields


def test_a_struct_that_is_copied_into_the_raw_buffer_is_still_named():
    assert built("nested")[0].tiling_fields(tile_nested(4)) == {"copied": 77}


@pytest.mark.parametrize(("key", "expected"), [(1, -1 + 2 + 401 + 5000), (2, -9), (3, 5)])
def test_the_kernel_reads_the_class_that_is_registered_for_its_key(key, expected):
    host, kernel = built("nested")
    variant = kernel.variant(host.definition.rows[0], key)
    assert written_numbers(variant, "y", 1, {"tiling": tile_nested(key).tiling}, key) == [expected]


def test_rows_and_keys_that_compile_alike_share_a_library():
    host, kernel = built("nested")
    first, second = host.definition.rows
    assert kernel.variant(first, 1).library == kernel.variant(second, 3).library != kernel.variant(first, 2).library
