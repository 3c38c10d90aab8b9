"""The first line agrees with the exit status, an OK says what it rests on, and no flag is dropped in silence."""

import pytest

VALUES = ("--shape", 4096, "--scheme", "block-factor", "--tiling", "4096,512,512", "--block-dim")


@pytest.mark.parametrize(("flags", "status", "word"), [((), 0, "OK"), (("--strict",), 1, "FAILED")])
def test_a_warning_under_strict_is_not_called_ok(cli, flags, status, word):
    result = cli("verify", *VALUES, 9, *flags)
    assert (result.exit_code, result.stdout.split()[0]) == (status, word)


def test_an_ok_on_own_values_says_what_it_assumed(cli):
    text = " ".join(cli("verify", *VALUES, 8).stdout.split())
    assert "block-factor's loop, only these buffers, and an output of 4,096 elements. `tilecalc run DIR`" in text
    assert "tilecalc run DIR" in cli("verify", *VALUES, 8, "-f", "html").stdout
    assert "Assumed" not in cli("verify", *VALUES, 7).stdout + cli("plan", "--shape", 4096).stdout


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (("plan", "--shape", 8, "--out-dtype", "fp32", "--out-dtype=fp16"), "--out-dtype"),
        (("plan", "--shape", 8, "-f", "json", "--format", "c"), "--format"),
        (("sweep", "--scheme", "uniform", "--seed", 1, "--seed", 2), "--seed"),
        (("verify", *VALUES, 8, "--recipe", "guide"), "--recipe"),
        (("verify", *VALUES, 8, "--min-core-bytes", 4096), "--min-core-bytes"),
        (("plan", "--shape", 8, "--recipe", "guide", "--min-core-bytes", 4096), "--min-core-bytes"),
        (("check", "a.toml", "--host-cmd", "./host", "--recipe", "best"), "--recipe"),
        (("codegen", "--scheme", "big-small", "--tile-multiple", 256), "--tile-multiple"),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(cli, arguments, flag):
    result = cli(*arguments)
    assert result.exit_code == 2 and result.stderr.startswith(f"error: {flag}")


def test_a_flag_may_be_repeated_with_the_same_value(cli):
    assert cli("plan", "--shape", 8, "--cores", 2, "--cores", 2).exit_code == 0
