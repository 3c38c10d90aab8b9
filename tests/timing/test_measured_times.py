"""The chip's figures and its stated errors are those that the measured times give."""

import pytest

from benchmarks import estimate
from tilecalc.timing.error import error_of

ROWS = estimate.measurements()


@pytest.mark.parametrize("arch", estimate.FITTED_BY_ARCH)
def test_the_figures_are_the_fitted_ones(arch):
    rows = estimate.measurements("fit", arch=arch)
    fitted = estimate.fit(rows)
    assert {name: estimate.figure_of(rows[0].chip, name) for name in fitted} == pytest.approx(fitted, rel=0.01)


@pytest.mark.parametrize("arch", estimate.FITTED_BY_ARCH)
def test_no_operator_that_was_set_aside_has_a_time_in_the_fit(arch):
    aside = {row.operator for row in estimate.measurements("aside", arch=arch)}
    assert len(aside) >= 8 and not aside & {row.operator for row in estimate.measurements("fit", "known", arch=arch)}


@pytest.mark.parametrize("arch", estimate.FITTED_BY_ARCH)
def test_the_stated_errors_are_those_of_the_operators_that_were_set_aside(arch):
    stated = list(estimate.stated_errors(arch))
    assert stated == [error_of(arch, kind) for kind in ("launch", "copies", "vector", "scalar")]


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
