"""What an operator's docs allow only one value of."""

import pytest

from tilecalc.rules.target import DEFAULT_TARGET, TARGETS
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.pinned import pinned, unsupported_layouts


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("| fast_mode | 属性 | 开关。预留参数，暂未使用。 |", {"fastmode": None}),
        ("| fast_mode | attribute | Reserved for future use. |", {"fastmode": None}),
        ("- 仅支持`mode`、`keepDim`分别取值为`static`、`false`。", {"mode": "static", "keepdim": "false"}),
        ("- It only supports `mode` set to `static`.", {"mode": "static"}),
        ("- 只支持`biasOptional`为空。", {"bias": None}),
        ("- `gaps`中的元素值仅支持1。", {"gaps": "1"}),
        ("- `gaps`中的元素值仅支持1或2。", {}),
        # Several values, a condition, another chip, and a word that is no name.
        ("- 仅支持`mode`取值为`a`、`b`。", {}),
        ("- 当x为整数时，仅支持`biasOptional`为空。", {}),
        ("- Ascend 950PR:\n  - 仅支持`biasOptional`为空。", {}),
        ("| size | attribute | Bytes that are reserved for the caller. |", {}),
    ],
)
def test_sentences(tmp_path, text, values):
    (tmp_path / "README.md").write_text(text)
    assert {name: pin.value for name, pin in pinned(Docs(tmp_path, DEFAULT_TARGET)).items()} == values


@pytest.mark.parametrize(
    ("text", "layouts"),
    [
        ("- Atlas A2: 格式不支持NHWC。", ["NHWC"]),
        ("It does not support NDHWC.", ["NDHWC"]),
        ("- Ascend 950PR: 不支持NHWC。", []),
        ("NHWC is not supported if x is int8.", []),
        ("不支持FLOAT。", []),
    ],
)
def test_layouts(tmp_path, text, layouts):
    (tmp_path / "README.md").write_text(text)
    assert list(unsupported_layouts(Docs(tmp_path, DEFAULT_TARGET))) == layouts


@pytest.mark.parametrize(("arch", "pins"), [("2201", {"mode": "static"}), ("3510", {"mode": "dynamic"})])
def test_each_chip_gets_the_lines_under_its_own_heading(tmp_path, arch, pins):
    (tmp_path / "README.md").write_text(
        "- Atlas A2:\n  - It only supports mode set to static.\n"
        "- Ascend 950PR/Ascend 950DT:\n  - It only supports mode set to dynamic.\n"
        "- Atlas 200I:\n  - It only supports mode set to old.\n"
    )
    assert {name: pin.value for name, pin in pinned(Docs(tmp_path, TARGETS[arch])).items()} == pins
