"""socs and explain."""

import json
import shlex

import pytest

from tests.model.verifier.test_findings import ELSEWHERE
from tests.spec.test_chips import FACTS
from tilecalc.model.schemes import SCHEMES
from tilecalc.output.reference.calls import call_reference
from tilecalc.results.codes import CODES
from tilecalc.rules.target import TARGETS

CHIPS = [(f"Ascend{name}", *facts) for names, facts in FACTS.items() for name in names.split()]


def explained(cli, name):
    """The text, and the arguments of its example. Only that may be wider than the screen."""
    result = cli("explain", name)
    lines = result.stdout.splitlines()
    examples = [line for line in lines if line.startswith(("  tilecalc plan", "  tilecalc verify"))]
    assert (result.exit_code, lines[0]) == (0, name)
    assert [line for line in lines if len(line) > 80 and line not in examples] == []
    assert not any(mark in result.stdout for mark in ("```", "**", "|---"))
    return " ".join(result.stdout.split()), [shlex.split(line)[1:] for line in examples]


def test_socs(cli):
    assert [tuple(chip.values()) for chip in json.loads(cli("socs", "-f", "json").stdout)["socs"]] == CHIPS
    lines = cli("socs").stdout.splitlines()
    cells = [[("yes" if cell else "no") if isinstance(cell, bool) else str(cell) for cell in chip] for chip in CHIPS]
    assert [line.split() for line in lines[1:]] == cells and max(map(len, lines)) <= 80


@pytest.mark.parametrize("code", CODES)
def test_a_findings_example_draws_it(cli, code):
    text, examples = explained(cli, code)
    assert text.startswith(f"{code} {CODES[code].severity.capitalize()}. ")
    assert bool(examples) == (code not in ELSEWHERE)
    for example in examples:
        assert code in [finding["code"] for finding in json.loads(cli(*example, "-f", "json").stdout)["findings"]]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_scheme_has_its_fields_and_an_example_that_works(cli, scheme):
    text, [example] = explained(cli, scheme)
    report = json.loads(cli(*example, "-f", "json").stdout)
    assert (report["ok"], report["scheme"]) == (True, scheme)
    assert all(f" {field} " in text for field in report["tiling"])


def test_the_list_has_every_topic(cli):
    lines = cli("explain").stdout.splitlines()
    assert [line.split()[0] for line in lines if line[0] != " "] == [
        "auto",
        *SCHEMES,
        *CODES,
        "formula",
        "calls",
        "agents",
    ]
    assert max(map(len, lines)) <= 80 and "strided" in explained(cli, "auto")[0]


def test_names_as_people_type_them(cli):
    assert cli("explain", "UB_Overflow").stdout == cli("explain", "ub-overflow").stdout
    result = cli("explain", "ub-overflo")
    assert (result.exit_code, result.stdout) == (2, "") and "Did you mean ub-overflow?" in result.stderr


def test_every_modelled_call_is_listed_and_explained(cli):
    listed = explained(cli, "calls")[0].replace(",", " ").replace(";", " ").split()
    for family in (each for target in TARGETS.values() for each in target.call_families):
        for call, facts in family.calls.items():
            assert call in listed
            assert ", ".join(facts.get("dtypes", "").split()) in call_reference(call)


@pytest.mark.parametrize(
    ("typed", "fact"),
    [
        ("Tanh", "Temporary for float16: at least 1,024 B; 4 x the source's bytes for one pass."),
        ("AscendC::tanh", "Dtypes: float16, float32."),
        ("ArithProgression", "An arithmetic sequence."),
        ("ReduceSum", "ReduceSum<pattern> High-level reductions."),
        ("Cast", "int8 to float16: CAST_NONE."),
        ("Silu", "With dst at the address of src, the result is wrong for float16, float32."),
    ],
)
def test_what_a_call_is_said_to_need(cli, typed, fact):
    assert fact in " ".join(cli("explain", typed).stdout.split())


def test_a_call_that_is_not_modelled(cli):
    result = cli("explain", "Matmul")
    assert result.exit_code == 2 and "or a modelled call" in result.stderr
