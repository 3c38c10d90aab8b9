"""The chip's figures and its stated errors are those that the measured times give."""

import pytest

from benchmarks import estimate

ROWS = estimate.measurements()
CHIP = ROWS[0].chip


def test_the_figures_are_the_fitted_ones():
    fitted = estimate.fit(ROWS)
    assert {name: getattr(CHIP, name) for name in fitted} == pytest.approx(fitted, rel=0.01)


def test_the_vendors_tuning_steps_come_out_in_order():
    steps = [estimate.estimated(row, {}) for row in ROWS if row.kernel == "tuned_add" and row.is_modelled]
    assert len(steps) == 5 and steps == sorted(set(steps), reverse=True)


@pytest.mark.slow
def test_kernels_left_out_of_the_fit_have_the_stated_errors():
    errors = estimate.summary(estimate.model_errors(ROWS))
    assert (round(errors.median, 2), round(errors.nine_in_ten, 2)) == (CHIP.median_error, CHIP.nine_in_ten_error)
    assert errors.median <= 0.2 and errors.nine_in_ten <= 0.4
    for peak in estimate.PEAK_BYTES_PER_MICROSECOND.values():
        assert errors.median < estimate.summary(estimate.baseline_errors(ROWS, peak)).median
