"""The flags keep their own word lists, so that --help imports little. These hold them to the tables."""

import pytest

from tilecalc import Case
from tilecalc.cli.main import main
from tilecalc.model.schemes import SCHEMES
from tilecalc.output.reference.calls import call_names
from tilecalc.results.codes import CODES
from tilecalc.spec.case import SCHEME_NAMES
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.ops import INPUT_COUNTS


@pytest.fixture
def completions(cli, monkeypatch):
    """What bash is offered for the last word of a command line."""

    def complete(line):
        monkeypatch.setenv("_MAIN_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", f"tilecalc {line}")
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ") + 1))
        return sorted(offer.removeprefix("plain,") for offer in cli().stdout.split())

    return complete


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("plan --scheme ", ["auto", *SCHEMES]),
        ("plan --scheme ", ["auto", *SCHEME_NAMES]),
        ("plan --op ", INPUT_COUNTS),
        ("plan --dtype ", DTYPES),
        ("plan --out-dtype ", DTYPES),
        ("plan --recipe ", {recipe for scheme in SCHEMES.values() for recipe in scheme.recipes}),
        ("plan --replay ", ["auto", "on", "off"]),
        ("explain ", ["auto", *SCHEMES, *CODES, "formula", "calls", "agents", *call_names()]),
        ("plan -o a.h --scheme block", ["block-factor", "block-former"]),
        ("plan --format c", ["c", "c-macro"]),
        ("plan --platform ", ["file,"]),
        ("verify --tiling ", ["file,"]),
        ("ver", ["verify"]),
    ],
)
def test_completion(completions, line, words):
    assert completions(line) == sorted(words)


def test_every_case_key_is_a_flag():
    flags = {parameter.name: parameter.opts[0] for parameter in main.commands["verify"].params}
    expected = {key: "--" + key.replace("_", "-") for key in Case.model_fields} | {"inputs": "--input"}
    assert flags.items() >= expected.items()


@pytest.mark.parametrize("command", main.commands)
def test_help_fits_80_columns(cli, command):
    result = cli(command, "-h")
    assert result.exit_code == 0 and max(map(len, result.stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("flag", "first", "same", "other"),
    [
        ("--dtype", "fp16", "float16", "fp32"),
        ("--ub", "192KiB", "196608", "64KiB"),
        ("--soc", "910B1", "Ascend910B1", "310P3"),
    ],
)
def test_a_flag_may_be_repeated_only_with_the_same_value(cli, flag, first, same, other):
    assert cli("plan", "--shape", 128, flag, first, flag, same).exit_code == 0
    assert "is given as both" in cli("plan", "--shape", 128, flag, first, flag, other).stderr


@pytest.mark.parametrize("command", [("check", "configs/guide.toml"), ("sweep", "--scheme", "coef")])
def test_a_timeout_needs_a_host_command(cli, command):
    result = cli(*command, "--host-timeout", 3)
    assert result.exit_code == 2 and "without --host-cmd" in result.stderr
