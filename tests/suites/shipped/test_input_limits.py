"""Limits on one input in a table of parameters, and optional inputs that an ATK script leaves out."""

import json

import pytest

from tests.suites.shipped.test_case_files import atk_case, given
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.input_limits import input_limits, plain_name


def table(*rows):
    return "".join(f"<tr>\n  <td>{name}</td>\n  <td>输入</td>\n  <td>{text}</td>\n</tr>\n" for name, text in rows)


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        (table(("x", "源数据。"), ("row_ids", "只有1维，且元素个数不能超过4096。")), {"rowids": 4096}),
        (table(("rowIdsOptional(aclTensor*)", "非空时，长度不大于300，数值需为正。")), {"rowids": 300}),
        (table(("w", "长度不超过64。"), ("w", "长度不超过128。")), {"w": 128}),
        ("| Name | Use |\n|---|---|\n| `ids` | Its length is at most 1,024. |\n| y | The result. |\n", {"ids": 1024}),
        ("<tr><td>ids</td><td>长度不超过512</td></tr>\n", {"ids": 512}),
        (table(("w", "当mode为1时，长度不超过64。")), {}),
        (table(("x", "最后一维的长度不超过64。"), ("ids", "取值不超过64。")), {}),
        (table(("x", "源数据。")) + "长度不超过64。\n", {}),
    ],
)
def test_the_length_of_one_input(folder, text, limits):
    folder.write("README.md", text)
    assert {name: each.most for name, each in input_limits(Docs(folder.path, DEFAULT_TARGET)).items()} == limits


def test_a_port_and_its_parameter_have_one_name():
    assert plain_name("row_ids") == plain_name("rowIdsOptional") != plain_name("rows")


@pytest.mark.parametrize(("script", "names"), [("", "x indices bias"), ("def init_by_input_data(): ...", "x indices")])
def test_an_optional_scalar_is_a_scripts_null_pointer(folder, script, names):
    case = atk_case()
    case["inputs"][2] = given("biasOptional", "tensor", "fp16", [0, 1], []) | {"required": False}
    folder.write("tests/atk.json", json.dumps([case]))
    folder.write("tests/executor.py", script)
    assert [each.name for each in folder.cases()[0].keys["inputs"]] == names.split()
