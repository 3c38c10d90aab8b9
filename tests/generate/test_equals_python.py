"""Each generated function gives the Python planner's values, and each walker the steps of `trace`."""

from random import Random

import pytest

from tests.generate import comparison
from tests.generate.compiler import needs_compiler
from tests.random_cases import mutants
from tests.swept_cases import swept_cases
from tilecalc import Case
from tilecalc.generate import GENERATED_SCHEMES
from tilecalc.model.schemes import SCHEMES
from tilecalc.spec.case import input_tensors

pytestmark = needs_compiler

SWEPT_CASES = 5000
WILD_CASES = 900
CORES_AND_UB = ((48, 196_352), (7, 30_016))


def own_struct(scheme):
    """Other names, order and widths, with constants and without the optional fields."""
    types = ("int64", "uint32", "int32", "uint64")
    needed = [field for field in SCHEMES[scheme].fields if not field.optional]
    fields = [{"name": f"my_{each.name}", "field": each.name, "type": types[at % 4]} for at, each in enumerate(needed)]
    constants = [{"name": "mode", "type": "int8", "value": -3}, {"name": "key", "type": "uint64", "value": 2**64 - 1}]
    return {"name": "OwnTiling", "fields": [constants[0], *reversed(fields), constants[1]]}


def settings_for(scheme):
    common = [
        {},
        {"dtype": "int8", "in_place": True, "field_type": "uint64", "struct_name": "Wide", "min_core_bytes": 4096},
        {"dtype": "bfloat16", "soc": "950PR_9579", "buffer_num": 1, "struct": own_struct(scheme), "ub_blocks": 90},
        {"dtype": "float32", "scratch": ["int8", "float32", 1000], "field_type": "int16", "struct_name": "Narrow"},
    ]
    mixed = {"op": "custom", "inputs": ["1:float32", "1:int8", "1:float16"], "out_dtype": "int64", "in_place": True}
    own = {
        "former-tail": [{"soc": "310P3", "op": "abs", "ub_blocks": 3}, {"soc": "310B1", "ub_blocks": 1}],
        "coef": [{"soc": "310B1", "dtype": "int32"}, {"dtype": "int16", "buffer_num": 1, "ub_blocks": 700}],
        "big-small": [{"soc": "310P3", "op": "cast", "dtype": "int8", "out_dtype": "float32"}, mixed],
        "block-factor": [{"soc": "310B1", "op": "abs", "dtype": "float32", "buffer_num": 1}, mixed],
        "strided": [
            {"soc": "310P3", "inputs": ["1:int8", "1:float16"]},
            {"soc": "310B1", "dtype": "float32"},
            mixed,
            # Packed inputs, one too wide to fill, and room for only two expansion buffers.
            {"op": "custom", "inputs": ["1:float16"] * 4 + ["1:int64"], "scratch": [32] * 58},
        ],
        "strided-gather": [
            {"soc": "950PR_9579", **mixed},
            {"soc": "310B1", "dtype": "float32", "in_place": True},
            # Packed inputs, and room for only three more buffers.
            {"op": "custom", "inputs": ["1:float16"] * 5, "scratch": [32] * 57},
        ],
    }
    return [{"scheme": scheme, "replay": "off", **keys} for keys in common + own[scheme]]


def base_case(keys):
    return Case(**keys) if "inputs" in keys else Case(**keys, shape=1)


def swept_requests(keys, count):
    dtype = {} if "inputs" in keys else {"dtype": "float16"}
    for seed, (cores, ub) in enumerate(CORES_AND_UB):
        for case in swept_cases({**dtype, **keys, "cores": cores, "ub": ub}, count, seed):
            yield [shape for shape, _ in input_tensors(case)], cores, ub


def other_correct_values(rng, report):
    """The walker must follow the contract for any correct values, not just for those of recipe best."""
    changes = [{"tiling": tiling, "block_dim": block_dim} for tiling, block_dim in mutants(report)]
    changes = rng.sample(changes, 6) + [{"recipe": "guide"}] * ("guide" in SCHEMES[report.scheme].recipes)
    others = [comparison.report_on(report.case.model_copy(update=change)) for change in changes]
    return [other for other in others if other.ok and steps_fit_64_bits(other)]


def steps_fit_64_bits(report):
    """A 64-bit tile count can ask for more steps than steps() holds. They are then empty, which is only a warning."""
    if all(group.steps_per_core < 2**64 for group in report.schedule.groups):
        return True
    assert "zero-copy" in [finding.code for finding in report.findings]
    return False


@pytest.mark.parametrize(
    "scheme", [pytest.param(each, marks=[pytest.mark.slow] * (each != "block-factor")) for each in GENERATED_SCHEMES]
)
def test_plans_and_walks_equal_pythons(scheme, tmp_path):
    rng, settings = Random(scheme), settings_for(scheme)
    program = comparison.build_all(tmp_path, map(base_case, settings))
    swept, wild, walk_count, gathered = [], [], 0, 0
    for number, keys in enumerate(settings):
        base = base_case(keys)
        requests = list(swept_requests(keys, SWEPT_CASES // len(settings) // len(CORES_AND_UB) + 1))
        wild_requests = list(comparison.wild_requests(rng, base, WILD_CASES // len(settings)))
        reports = comparison.compare_plans(program, number, base, requests + wild_requests)
        swept += comparison.outcomes(reports[: len(requests)]).elements()
        wild += comparison.outcomes(reports[len(requests) :]).elements()

        planned = [report for report in reports if report and report.tiling is not None]
        gathered += sum(bool(report.schedule and report.fullest_ub.table_length) for report in planned)
        scheduled = [report for report in planned if report.schedule]
        walked = planned[::12] + [report for report in planned if not report.schedule]
        walked += [other for report in rng.sample(scheduled, 8) for other in other_correct_values(rng, report)]
        walks = [(each, core) for each in walked for core in {0, rng.randrange(each.block_dim), each.block_dim - 1}]
        comparison.compare_walks(program, number, walks)
        walk_count += len(walks)

    # Agreeing that there is no plan would be easy.
    assert len(swept) >= SWEPT_CASES
    assert swept.count("planned") > SWEPT_CASES // 3
    assert {"planned", "empty", "refused", "no-plan", "field-overflow"} <= set(wild)
    assert walk_count > 500
    assert gathered > 200 or scheme != "strided-gather"
