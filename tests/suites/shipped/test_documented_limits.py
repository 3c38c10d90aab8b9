"""Sentences that limit sizes."""

import pytest

from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.input_limits import axis_limits
from tilecalc.suites.shipped.limits import documented_limits


def limits_in(tmp_path, text):
    (tmp_path / "README.md").write_text(text, encoding="utf-8")
    return documented_limits(Docs(tmp_path, DEFAULT_TARGET))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The last axis must be at most 8,192.", ("last axis", 8192, None, None)),
        ("The last dimension must be 32-byte aligned.", ("last axis", None, None, 32)),
        ("Each axis must be a multiple of 16.", ("any axis", None, 16, None)),
        ("The number of elements must not exceed 2^24.", ("elements", 2**24, None, None)),
        ("- 目前`x`的尾轴长度不能超过4000。", ("last axis", 4000, None, None)),
        ("<td>最后一维必须是偶数</td>", ("last axis", None, 2, None)),
        ("尾轴必须64字节对齐", ("last axis", None, None, 64)),
        ("The last axis must be in (0, 900].", ("last axis", 900, None, None)),
        # A limit, but its number cannot be compared with a case.
        ("If x is int8, the last axis must be a multiple of 4.", ("last axis", None, None, None)),
        ("The last axis of the output is at most 500.", ("last axis", None, None, None)),
        ("第二维不超过300", (None, None, None, None)),
    ],
)
def test_a_limit(tmp_path, sentence, expected):
    [limit] = limits_in(tmp_path, f"# Op\n\n{sentence}\n")
    assert (limit.line, limit[3:7]) == (3, expected)
    assert limit.text in sentence.replace("`", "")


@pytest.mark.parametrize(
    "text",
    [
        "The shape has at most 8 dims.",
        "The error is at most 100.",
        "The last axis is at most 64 KB.",
        "We recommend that the last axis be a multiple of 16.",
        "建议尾轴是32的倍数",
        "尾轴不是偶数",
        "```\nThe last axis must be at most 100.\n```",
        "## Implementation\n### Copy\nThe last axis must be at most 100.",
        "- Ascend 950:\n  - The last axis must be at most 100.",
        "<table><tr><td>ACLNN_ERR_PARAM_INVALID</td>\n<td>尾轴是3的倍数</td></table>",
    ],
)
def test_no_limit(tmp_path, text):
    assert [each.most for each in limits_in(tmp_path, f"{text}\n\n## Limits\nEach axis is at most 77.")] == [77]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- `scores`的第三维必须在$[1,900]$。", {("scores", 2): 900}),
        ("The second axis of `x` is at most 64.", {("x", 1): 64}),
        ("The first dimension of x must not exceed 70. The first axis of x is at most 90.", {("x", 0): 90}),
        ("The second axis of x is at most 64 if it is int8.", {}),
        ("x的第二维与第三维之积不超过300", {}),
    ],
)
def test_a_limit_on_a_numbered_axis(tmp_path, text, expected):
    (tmp_path / "README.md").write_text(text, encoding="utf-8")
    assert {key: limit.most for key, limit in axis_limits(Docs(tmp_path, DEFAULT_TARGET)).items()} == expected
