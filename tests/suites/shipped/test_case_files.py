"""Cases from ATK, TTK and cann-bench files, and which of them are firm."""

import json
from dataclasses import replace

import pytest

from tilecalc.spec.tensors import DataRange


def given(name, kind, dtype, values, shape=None):
    return {"name": name, "type": kind, "required": True, "dtype": dtype, "shape": shape, "range_values": values}


def atk_case(rows=4, api="PickRows", **more):
    inputs = [
        given("x", "tensor", "fp16", [-2, 2], [rows, 8]),
        given("indices", "tensor", "int32", [0, rows - 1], [2]),
        given("biasOptional", "tensor", "fp16", "default", [8]),
        given("axis", "attr", "int", -2),
        given("epsilon", "attr", "double", [0.25, 1]),
        given("mode", "attr", "string", ["max", "sum"]),
        given("format", "attr", "non_param", "ND"),
    ]
    return {"id": rows, "name": "torch.pick", "aclnn_name": api, "inputs": inputs, **more}


def test_an_atk_file(folder):
    cases = [atk_case(), atk_case(), atk_case(5, expected_error_msg="too many"), 7, {"inputs": [3]}, atk_case(6)]
    folder.write("tests/st/atk.json", "\ufeff[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")
    assert folder.shown() == [
        "x=4x8:float16 indices=2:int32 -> axis=-2 epsilon=0.25 mode=max indices@0..3",
        "x=6x8:float16 indices=2:int32 -> axis=-2 epsilon=0.25 mode=max indices@0..5",
    ]
    assert [(each.source, each.line, each.is_firm, each.ranges) for each in folder.cases()] == [
        ("atk", line, True, {"x": DataRange(-2, 2)}) for line in (2, 7)
    ]


def test_an_unknown_type_is_not_taken_for_an_attribute(folder):
    folder.write("tests/atk.json", json.dumps([atk_case()]).replace('"attr"', '"atr"'))
    assert folder.cases() == []


def test_atk_lists_and_scalars(folder):
    folder.definition = folder.define("Shift", "x* alpha", "y*", [("shifts", "list_int", None), ("to", "int", 0)])
    inputs = [
        [given("x", "tensors", "fp32", ["-inf", "inf"], [3]), given("x", "tensors", "fp32", ["nan"], [])],
        given("alpha", "scalar", "fp32", "( 0, 5 ]"),
        [given("shifts", "attrs", "int", 2), given("shifts", "attrs", "int", [-1])],
        given("dtype", "attr", "torch_dtype", ["int8"]),
    ]
    folder.write("tests/atk.json", json.dumps([{"aclnn_name": "Shift", "inputs": inputs}]))
    assert folder.shown() == ["x=3:float32 x=scalar:float32 alpha=1 -> shifts=[2,-1] to=2 alpha@0.0..5.0"]


@pytest.mark.parametrize(
    ("path", "api", "beside"),
    [
        ("tests/st/arch35/atk.json", "PickRows", {}),
        ("tests/atk.json", "PickColumns", {}),
        ("tests/atk.json", "PickRows", {"op_host/op_api/aclnn_pick_rows.cpp": ""}),
        ("tests/atk.json", "PickRows", {"tests/executor.py": "    input_data.kwargs['x'] = sorted_rows"}),
    ],
)
def test_a_case_that_may_not_be_the_kernels_is_a_hint(folder, path, api, beside):
    for name, text in {path: json.dumps([atk_case(api=api)]), **beside}.items():
        folder.write(name, text)
    assert [each.is_firm for each in folder.cases()] == [False]


def test_a_ttk_file_for_the_kernel(folder):
    folder.definition = folder.define("Tile", "x multiples!:int64", "y", [("keep_dims", "bool", False)])
    folder.write(
        "tests/st/cases.csv",
        """op_name,input_shapes,input_dtypes,attributes,is_enabled,soc_series
tile,"((9,),(1,))","('float32','int64')",{'multiples': [4]},,"('Ascend950',)"
tile,"((2,3),(2,))","('float32','int64')","{'multiples': [4, 1], 'keep_dims': 1}",,
tile,"((7,),(1,))","('float32','int64')",{'multiples': [4]},False,
sort,"((8,),)","('float32',)",,,
Total,4
""",
    )
    assert folder.shown() == [
        "x=2x3:float32 multiples=2:int64 -> keep_dims=true multiples@4,1",
        "x=9:float32 multiples=1:int64 -> multiples@4",
    ]
    assert [(each.source, each.line, each.is_firm) for each in folder.cases()] == [("ttk", 3, True), ("ttk", 2, False)]


def test_the_format_of_a_ttk_case_selects_its_row(folder):
    plain = folder.define("Norm", "x", "y")
    rows = tuple(replace(row, input_formats=(name,)) for name in ("NCHW", "NHWC") for row in plain.rows)
    folder.definition = replace(plain, rows=rows)
    cases = [("float16", "NHWC"), ("float32", "NHWC"), ("float16", "NCHW"), ("float16", "ND")]
    lines = (f"""norm,"((1,2,3,4),)","('{dtype}',)","('{name}',)"\n""" for dtype, name in cases)
    folder.write("tests/cases.csv", "op_name,input_shapes,input_dtypes,input_formats\n" + "".join(lines))
    assert [each.keys.get("row") for each in folder.cases()] == [3, 2, 1, None]


def test_a_ttk_file_for_aclnn_keeps_the_place_of_an_absent_tensor(folder):
    folder.definition = folder.define("Norm", "x gamma? beta?", "y", [("epsilon", "float", None)])
    header = "api_name,tensor_view_shapes,tensor_dtypes,output_tensor_indexes,attributes"
    folder.write(
        "tests/a.csv", f"""{header}\naclnnNorm,"((2,8),None,(8,),(2,8))","('float16',)","(3,)",{{'eps': 0.5}}"""
    )
    assert folder.shown() == ["x=2x8:float16 beta=8:float16 -> y=2x8:float16 epsilon=0.5"]


def test_cann_bench_names_its_tensors_in_the_proto(folder):
    folder.write(
        "task/proto.yaml", "operator:\n  schema: pick(Tensor index, Tensor? bias=None,\n    Tensor x) -> Tensor y"
    )
    row = """PickRows,1,"[[2], null, [4, 8]]","[""int32"", null, ""float32""]","{""dim"": 1}","[[0, 7], [-1, 1]]","""
    folder.write("task/cases.csv", f"operator,case_id,input_shape,dtype,attrs,value_range,note\n{row}")
    assert folder.shown() == ["x=4x8:float32 indices=2:int32 -> axis=1 indices@0..7"]


def test_files_that_cannot_be_understood_cost_no_other_case(folder):
    whole = json.dumps([atk_case(), atk_case(5)])
    files = {"a.json": whole[:-40], "b.json": "[" * 10**5, "c.csv": '"', "d.cpp": "TEST( TilingContextPara {{{"}
    for name, text in files.items():
        folder.write(f"tests/{name}", text)
    (folder.path / "tests/e.csv").symlink_to("nowhere")
    assert [each.keys["inputs"][0].shape for each in folder.cases()] == [(4, 8)]
