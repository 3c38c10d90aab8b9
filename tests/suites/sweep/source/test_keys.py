"""An operator's tilecalc.toml."""

import pytest

from tilecalc.errors import InputError
from tilecalc.suites.sweep.source.keys import keys_for


def stored(folder, text):
    (folder / "tilecalc.toml").write_text(text)
    return keys_for(folder, {})


@pytest.mark.parametrize("number", ["30", '"30"'])
def test_the_number_of_cases_may_be_text(tmp_path, number):
    keys = stored(tmp_path, f"seed = 7\ncases = {number}")
    assert (keys.cases, keys.seed) == (30, 7)


def test_a_mistyped_number_does_not_hide_the_file(tmp_path):
    with pytest.raises(InputError, match="cases"):
        stored(tmp_path, 'cases = "many"')


def test_a_config_for_check_of_that_name_is_left_alone(tmp_path):
    assert stored(tmp_path, "[[cases]]\nshape = 8").cases is None
