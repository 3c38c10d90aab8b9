import pickle

import pytest

from tilecalc import Case, InputError, plan
from tilecalc.spec.case import given_keys, overridden


def problems(**keys):
    with pytest.raises(InputError) as caught:
        Case(**keys)
    return list(caught.value.problems)


def test_the_defaults():
    assert plan(shape="32x8").to_dict()["case"] == {
        "shape": [32, 8],
        "dtype": "float16",
        "out_dtype": "float16",
        "op": "add",
        "soc": "Ascend910B1",
        "cores": 48,
        "ub": 196352,
        "buffer_num": 2,
        "in_place": False,
        "scheme": "former-tail",
        "recipe": "best",
        "min_core_bytes": 0,
        "replay": "auto",
    }


def test_spellings_make_equal_cases():
    typed = Case(shape="(32, 8)", dtype="HALF", soc="910b3", cores="8", ub="192K", scheme="Big_Small", replay=False)
    assert typed == Case(shape=[32, 8], soc="Ascend910B3", cores=8, ub=196608, scheme="big-small", replay="off")


def test_an_input_without_a_dtype_takes_the_cases():
    inputs = ["8x4:ge::DT_FLOAT", "4", [8, 1], {"shape": "scalar", "dtype": "bool"}]
    resolved = plan(inputs=inputs, dtype="int8", op="custom").to_dict()["case"]
    assert resolved["inputs"] == ["8x4:float32", "4:int8", "8x1:int8", "scalar:bool"]


@pytest.mark.parametrize("row", ["int8 float32 float32", "int16 float16 float16", "float16 int64 int64"])
def test_the_output_is_as_wide_as_the_widest_input(row):
    first, second, out = row.split()
    assert plan(inputs=[f"64:{first}", f"64:{second}"], op="custom").to_dict()["case"]["out_dtype"] == out


@pytest.mark.parametrize(
    ("scratch", "sizes"),
    [(None, [256, 256]), ("none", []), ([], []), ("fp32", [256]), (["int8", "1KiB", 33], [64, 1024, 64])],
)
def test_scratch_replaces_the_cast_buffers(scratch, sizes):
    report = plan(shape=64, dtype="bf16", cores=1, scheme="block-factor", ub_blocks=4, scratch=scratch)
    assert [buffer["bytes"] for buffer in report.to_dict()["ub"]["buffers"][3:]] == sizes


def test_every_problem_is_reported_at_once():
    found = problems(shape="8y", cores=0, dtype="fp17", ub_block=4)
    assert [problem.partition(":")[0] for problem in found] == ["shape", "dtype", "cores", "ub_block"]


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"core": 8}, "core: unknown key. Did you mean cores?"),
        ({"value": 8}, "value: unknown key."),
        ({"struct": {"feilds": []}}, "struct.feilds: unknown key. Did you mean fields?"),
        ({"struct": {"dtype": "int32"}}, "struct.dtype: unknown key. Did you mean type?"),
        (
            {"struct": {"fields": [{"name": "a", "fields": "b"}]}},
            "struct.fields[0].fields: unknown key. Did you mean field?",
        ),
        ({"struct": "Mine"}, "struct: should be a table, not 'Mine'."),
        ({"struct": {"fields": [{"value": 1}]}}, "struct.fields[0].name: is missing."),
    ],
)
def test_a_problem_names_its_key_and_the_nearest_that_is_valid_there(keys, problem):
    assert problems(shape=8, scheme="uniform", **keys) == [problem]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"soc": "310", "platform": "x.ini"}, "Give one of them"),
        ({"inputs": ["8", "8"]}, "Give one or the other"),
        ({"tiling": [1]}, "only against a scheme"),
        ({"block_dim": 4}, "use cores"),
        ({"struct": {"fields": ["a"]}}, "Name the scheme"),
        ({"op": "abs", "bcast": 1}, "abs takes 1 input, not 2"),
        ({"scratch": ["none", 64]}, "none must stand alone"),
    ],
)
def test_keys_that_disagree(keys, reason):
    [problem] = problems(shape=8, **keys)
    assert reason in problem


def test_a_case_is_frozen_and_can_be_made_again():
    struct = {"name": "Mine", "fields": ["totalLength", "tileNum:uint8"]}
    case = Case(inputs=["8:fp32", "8"], scratch=["fp32", 64], scheme="uniform", struct=struct, tiling="tileNum=1")
    assert Case(**given_keys(case)) == pickle.loads(pickle.dumps(case)) == case
    with pytest.raises(ValueError, match="frozen"):
        case.cores = 1


def test_an_override_drops_the_keys_that_it_replaces():
    below = {"shape": 8, "bcast": 1, "soc": "310", "cores": 2}
    assert overridden(below, {"inputs": ["4"], "platform": "x.ini"}) == {
        "cores": 2,
        "inputs": ["4"],
        "platform": "x.ini",
    }
