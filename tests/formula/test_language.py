"""What a formula may say, and the message for what it may not."""

import pytest

import tilecalc
from tilecalc.errors import InputError


def refusal(cli, formula, *flags):
    result = cli("plan", "--formula", formula, *(flags or ("--input", "x=6x8")))
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def marked(message):
    """The part of the formula that the carets are under."""
    line, carets = message.splitlines()[-2:]
    return line[carets.index("^") : len(carets)]


@pytest.mark.parametrize(
    ("formula", "part", "reason"),
    [
        ("y = x / sum(x)", "sum(x)", "needs its axis"),
        ("y = sigmod(x)", "sigmod", "sigmoid"),
        ("y = silu(x)", "silu", "x * sigmoid(x)"),
        ("y = np.exp(x)", "np.exp", "exp"),
        ("y = x * gamma", "gamma", "--input gamma=SHAPE"),
        ("y = x @ x", "x @ x", "cube"),
        ("y = x ^ 2", "x ^ 2", "**"),
        ("y = x[0]", "x[0]", "split"),
        ("y = x if x > 0 else 0", "x if x > 0 else 0", "where"),
        ("y = max(x, 0)", "max(x, 0)", "maximum"),
        ("y = x ** x", "x ** x", "constant"),
        ("y = x - sum(x, axis=2)", "sum(x, axis=2)", "no axis 2"),
        ("y = sum(x, axis=0) + sum(x, axis=1)", "sum(x, axis=1)", "same axes"),
        ("a, b, c = split(x, 3, axis=-1); y = a + b + c", "split(x, 3, axis=-1)", "equal parts"),
        ("a, b = split(x, 2, axis=-1); y = a + x", "a + x", "do not broadcast"),
        (
            "y = concat((sum(x, axis=1), max(x, axis=1)), axis=1)",
            "concat((sum(x, axis=1), max(x, axis=1)), axis=1)",
            "each",
        ),
        ("y = x; import os", "import os", "assign"),
        ("y = __import__('os').getcwd()", "__import__('os').getcwd", "not a function"),
        ("s = x\ny = s * * 2", "*", "line 2"),
    ],
)
def test_a_message_points_at_the_part(cli, formula, part, reason):
    message = refusal(cli, formula)
    assert marked(message) == part and reason in " ".join(message.split())


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("y = x" + " " * 5000 + "+ 1", "4,096"),
        ("y = " + "abs(" * 70 + "x" + ")" * 70, "64"),
        ("y = " + "-" * 4000 + "x", "64"),
        ("y = x;" + "y = y + 1;" * 300, "256"),
    ],
)
def test_a_formula_past_a_limit_is_refused(cli, formula, limit):
    assert f"limit of {limit}" in " ".join(refusal(cli, formula).split())


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--input 6x8", "name"),
        ("--input x=MxN", "tilecalc new"),
        ("--input x=6x8 --input w=8", "no result depends on w"),
        ("--input x=6x8 --result z", "assigns no z"),
        ("--input x=6x8 --shape 6x8", "does not go with a formula"),
        ("--input x=6x8 --dtype int64", "not int64"),
        ("--input x=6x8 --soc Ascend310P3", "910B"),
        ("--input x=65536x65536 --replay on", "2^27"),
    ],
)
def test_flags_that_do_not_suit_are_named(cli, flags, reason):
    assert reason in " ".join(refusal(cli, "y = x + x", *flags.split()).split())


@pytest.mark.parametrize(
    "saved",
    [
        b"s = sum(x, axis=-1)\r\ny = x / s\r\n",
        b"\xef\xbb\xbfs = sum(x, axis=-1)\ny = x / s",
        b"# shares\n\ns = sum(x, axis=-1)  # of a row\n\ny = x / s\n\n",
        b"    s = sum(x, axis=-1, keepdims=True)\n    y = x / s\n",
        "s = sum（x，axis=-1）；y = x / s".encode(),  # noqa: RUF001
    ],
)
def test_a_file_gives_the_same_plan_however_it_is_saved(tmp_path, saved):
    (file := tmp_path / "shares.txt").write_bytes(saved)
    plain, read = (
        tilecalc.plan(formula=each, inputs=["x=6x8"]) for each in ("s = sum(x, axis=-1); y = x / s", f"@{file}")
    )
    assert (read.tiling, read.vector_calls, read.replay) == (plain.tiling, plain.vector_calls, "passed")


@pytest.mark.parametrize(
    ("formula", "keys", "reason"),
    [
        ("y = x * (65536 * 65536)", {"inputs": ["x=4:int32"]}, "4,294,967,296"),
        ("a, b = split(x, 2, axis=1); y = a + b", {"inputs": ["x=4x0"]}, "empty"),
        ("X = x * 2", {"inputs": ["x=4"], "results": ["X:fp32"]}, "macro"),
        ("m = m + mean(x, axis=0)", {"inputs": ["m=8", "x=4x8"]}, "1x8:float16, and that input is 8:float16"),
    ],
)
def test_what_cannot_be_done_for_these_tensors(formula, keys, reason):
    with pytest.raises(InputError, match=reason):
        tilecalc.plan(formula=formula, **keys)


def test_a_repeated_statement_is_shown_twice(cli, tmp_path):
    cli("new", tmp_path / "my_op", "--formula", "y = x; y = y * x; y = y * x", "--input", "x=N")
    assert "y = x\ny = y * x\ny = y * x\n" in (tmp_path / "my_op/README.md").read_text()


def test_python_gets_an_input_error():
    with pytest.raises(InputError, match="needs its axis"):
        tilecalc.plan(formula="y = sum(x)", inputs=["x=8"])
