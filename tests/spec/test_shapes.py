import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilecalc.spec.shapes import broadcast_shape, coordinates, format_shape, merge_axes, parse_shape

small_shapes = st.lists(st.integers(0, 3), max_size=4).map(tuple)


@pytest.mark.parametrize(
    "written",
    [
        *("32x8", "32X8", "32×8", "32*8", "32,8", "(32, 8)", "[32, 8]", " 32 x 8 ", "(32, 8,)", "{32, 8}"),
        *("（32，8）", "torch.Size([32, 8])", "32\N{NO-BREAK SPACE}x\N{NO-BREAK SPACE}8"),
        *([32, 8], (32, 8), ["32", 8.0], [np.int64(32), np.uint8(8)]),
    ],
    ids=ascii,
)
def test_spellings(written):
    assert parse_shape(written) == (32, 8)


@pytest.mark.parametrize(
    ("written", "shape"),
    [
        *((scalar, ()) for scalar in ("scalar", "Scalar", "()", "[]", "( )", [], "torch.Size([])")),
        *((line, (7,)) for line in (7, "7", "(7,)", "[7]")),
        ("1,500", (1, 500)),
        ("0x8", (0, 8)),
    ],
)
def test_short_shapes(written, shape):
    assert parse_shape(written) == shape


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("1,024", "leading zero"),
        ("8x007", "leading zero"),
        ("-1x8", "negative axis"),
        ([8, -1], "negative axis"),
        ("1x" * 32 + "1", "limit of 32"),
        *((bad, "like 32x8") for bad in ("", "32x", "(32x)", "x8", "32xx8", "32 8", "(32, 8", "3.5x8", "Nx8")),
        ("\N{FULLWIDTH DIGIT THREE}", "like 32x8"),
        *((bad, "like 32x8") for bad in (True, None, 2.5, [[32, 8]], {"n": 1}, np.array([32, 8]))),
    ],
    ids=ascii,
)
def test_refusals(written, reason):
    with pytest.raises(ValueError, match=reason):
        parse_shape(written)


@given(st.lists(st.integers(0, 2**62), max_size=32).map(tuple))
def test_a_formatted_shape_reads_back(shape):
    assert parse_shape(format_shape(shape)) == shape


@given(st.lists(small_shapes, min_size=1, max_size=3))
def test_broadcasting_is_numpys(shapes):
    try:
        expected = np.broadcast_shapes(*shapes)
    except ValueError:
        with pytest.raises(ValueError, match="do not broadcast"):
            broadcast_shape(shapes)
    else:
        assert broadcast_shape(shapes) == expected


@given(st.lists(st.integers(1, 3), max_size=5), st.data())
def test_merging_keeps_each_output_elements_source(sizes, data):
    one_input = st.tuples(*(st.sampled_from([1, size]) for size in sizes))
    shapes = data.draw(st.lists(one_input, min_size=1, max_size=3))
    dims, has_axes = merge_axes(shapes)
    for shape, has_axis in zip(shapes, has_axes, strict=True):
        indices = np.arange(math.prod(shape))
        merged = indices.reshape([size if has else 1 for size, has in zip(dims, has_axis, strict=True)])
        written = np.broadcast_to(indices.reshape(shape), np.broadcast_shapes(*shapes))
        assert np.broadcast_to(merged, dims).ravel().tolist() == written.ravel().tolist()


def test_merging_leaves_the_fewest_axes():
    assert merge_axes([(2, 3, 1, 4, 5), (4, 5)]) == ((6, 20), [(True, True), (False, True)])


def test_coordinates_go_on_past_the_end():
    assert coordinates(23, (2, 3, 4)) == [1, 2, 3]
    assert coordinates(25, (2, 3, 4)) == [2, 0, 1]
