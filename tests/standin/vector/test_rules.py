import re
from pathlib import Path

import pytest

import tilecalc
from tests.standin.core import test_controls
from tests.standin.vector import test_arithmetic, test_cast, test_rearrange, test_reduce, test_select_and_fill
from tilecalc.rules.target import DEFAULT_TARGET

BENCHES = [module.BENCH for module in (test_arithmetic, test_cast, test_rearrange, test_reduce, test_select_and_fill)]
RULES = {name: facts for family in DEFAULT_TARGET.call_families for name, facts in family.calls.items()}
HEADERS = Path(tilecalc.__file__).parent / "standin/include/tilecalc/kernel/vector"


def calls_in(text):
    return set(re.findall(r"\w+", text)) & set(RULES) - {"LocalTensor"}


def test_every_basic_vector_call_has_a_case_that_checks_values():
    declared = calls_in(re.sub("//.*", "", "".join(path.read_text() for path in HEADERS.glob("*.h"))))
    tested = calls_in(" ".join(case.statement for bench in BENCHES for case in bench.cases if case.expect))
    assert len(declared) > 70
    # SetOverflow calls it, and the tests of saturation check the values.
    assert declared - tested == {"SetCtrlSpr"} <= calls_in(test_controls.PROGRAM)


def test_plans_and_source_are_held_to_the_same_dtypes():
    assert {
        op: set(RULES[op.title()]["dtypes"].split()) for op in DEFAULT_TARGET.arch.native
    } == DEFAULT_TARGET.arch.native
    assert (
        max(int(re.sub(r"\D", "", name)) for name in RULES["Duplicate"]["dtypes"].split())
        == 8 * DEFAULT_TARGET.arch.fill_bytes
    )
    gathered = {int(re.sub(r"\D", "", name)) // 8 for name in RULES["Gather"]["dtypes"].split()}
    assert gathered == set(DEFAULT_TARGET.arch.gather_widths)


def test_every_cast_of_a_plan_exists_for_source():
    pairs = {(source, result) for source, results in RULES["Cast"]["modes"].items() for result in results}
    assert set(DEFAULT_TARGET.arch.casts) <= pairs
    assert {source for source, _ in pairs} == set(RULES["Cast"]["dtypes"].split())


@pytest.mark.slow
@pytest.mark.parametrize("bench", BENCHES)
def test_a_run_without_values_finds_the_same(bench):
    # Gather's faults lie in its offsets, which are values.
    for case in (case for case in bench.cases if not case.statement.startswith("Gather(")):
        assert bench.run(case, holds_values=False).codes == case.codes, case
