"""The chip's figures and its stated errors are those that the measured times give."""

import pytest

from benchmarks import estimate
from tilecalc.timing.error import error_of

ROWS = estimate.measurements()


def test_the_figures_are_the_fitted_ones():
    fitted = estimate.fit(estimate.measurements("fit"))
    assert {name: estimate.figure_of(ROWS[0].chip, name) for name in fitted} == pytest.approx(fitted, rel=0.01)


def test_no_operator_that_was_set_aside_has_a_time_in_the_fit():
    aside = {row.operator for row in ROWS if row.use == "aside"}
    assert len(aside) > 40 and not aside & {row.operator for row in ROWS if row.use != "aside"}


def test_the_stated_errors_are_those_of_the_operators_that_were_set_aside():
    stated = list(estimate.stated_errors())
    assert stated == [error_of(kind) for kind in ("launch", "copies", "vector", "scalar")]


def test_an_operator_counts_once_however_many_times_it_has():
    rows = [row._replace(kernel=name) for name, row in zip("abc", ROWS, strict=False)]
    off = [
        row._replace(microseconds=time / ratio)
        for row, time, ratio in zip(rows, estimate.estimated(rows), (1.1, 0.8, 3), strict=True)
    ]
    assert estimate.error_among([*off, *[off[2]] * 20])[1:4] == (3, 0.2, 2)


def test_nine_in_ten_versions_are_ranked_rightly():
    pairs = list(estimate.version_pairs(ROWS))
    assert len(pairs) > 30 and sum(pair.is_right for pair in pairs) >= 0.9 * len(pairs)
