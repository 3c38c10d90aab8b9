"""A kernel's own tests. Run them with `pytest examples/update_cache`."""

from pathlib import Path

import numpy as np
import pytest

import tilecalc

KERNEL = Path(__file__).with_name("update_cache.cpp")


@pytest.mark.parametrize(("tokens", "width"), [(1, 1), (49, 100), (5, 20_000)])
def test_the_cache_agrees_with_the_golden(tokens, width):
    report = tilecalc.run(
        KERNEL,
        inputs={"x": (tokens, width), "slots": f"{tokens}:int32"},
        inouts={"cache": (64, width)},
        data={"slots": "0..63"},
    )
    assert report.ok, report.findings
    assert report.values == "golden"


def test_padding_leaves_the_cache_alone():
    report = tilecalc.run(
        KERNEL,
        inputs=["x=2x16", "slots=2:int32"],
        inouts=["cache=4x16"],
        data={"slots": np.array([3, -1]), "x": 1, "cache": 4},
    )
    assert report.ok, report.findings
    assert report.tensors["cache.out"][:, 0].tolist() == [4, 4, 4, 3]
