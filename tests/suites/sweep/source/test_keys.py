"""An operator's tilecalc.toml."""

from pathlib import Path

import pytest

from tilecalc.errors import InputError
from tilecalc.spec.axes import Dim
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


def test_settings_of_format_version_1_open_whole():
    folder = Path(__file__).parents[3] / "fixtures" / "operator_v1"
    keys = keys_for(folder, {})
    assert (keys.shape, keys.bcast, keys.dims) == ((Dim("M"), Dim("N")), (Dim("N"),), {"N": range(8, 8193, 8)})
    assert list(map(str, (*keys.inputs, *keys.results))) == ["gamma=N:float32", "y=MxN"]
    assert (keys.attrs, keys.data) == ({"epsilon": ("1e-5", "0.1")}, {"indices": "0..M-1"})
    assert (keys.max_elements, keys.cases, keys.seed, keys.budget, keys.strict) == (10**8, 50, 7, 2.5, True)
    assert ([each.resolve() for each in keys.include_dirs], keys.defines) == ([folder.parent / "common"], ("TILE=64",))
    assert [(each.code, each.line) for each in keys.accept] == [("allocator-slack", None), ("race", 88)]
    assert keys.launch == {
        "dtype": "fp16",
        "out_dtype": "fp32",
        "op": "add",
        "rtol": 0.01,
        "atol": 0.001,
        "timeout": 5,
        "auto_sync": False,
        "soc": "Ascend910B3",
        "cores": 8,
        "ub": 65536,
    }
