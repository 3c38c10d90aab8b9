"""The counted work of a golden."""

import numpy as np
import pytest

from tilecalc.native.launch.user_code import ArrayLineCount, OutOfLines

ROWS = np.ones((200, 4096), np.float32)


def growing():
    result = ROWS[:0]
    for at in range(len(ROWS)):
        result = np.concatenate([result, ROWS[at : at + 1]])


def row_by_row():
    result = np.empty_like(ROWS)
    for at in range(len(ROWS)):
        rest = ROWS[at:]
        result[at] = rest[0] + 1


def test_a_loop_that_copies_its_whole_result_in_each_round_is_stopped():
    """It copies 20,100 rows, where the other makes 200."""
    with ArrayLineCount(__file__).counting(2000):
        row_by_row()
    with pytest.raises(OutOfLines), ArrayLineCount(__file__).counting(2000):
        growing()
