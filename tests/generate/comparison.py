"""The generated code beside the Python planner and `trace`, for any list of generation settings."""

import ast
from collections import Counter
from itertools import takewhile
from math import prod
from pathlib import Path

from tests.generate.compiler import SANITIZERS, build, run
from tilecalc import Case, InputError
from tilecalc.generate import render_cpp
from tilecalc.model.kernel.buffers import TEMPORARY
from tilecalc.model.kernel.layout import entries
from tilecalc.model.kernel.trace import trace
from tilecalc.model.kernel.workload import workload_of
from tilecalc.model.planning.one_scheme import layout_of, proved
from tilecalc.model.schemes import SCHEMES
from tilecalc.spec.case import input_tensors
from tilecalc.spec.shapes import format_shape

# Of a core with more steps, these and the last one are compared.
SHOWN_STEPS = 12


def build_all(folder, cases):
    """One program with every case's header. `program N plan` is header N's own main; `program N walk` is walk.h."""
    files = {"walk.h": Path(__file__).with_name("walk.h").read_text()}
    includes, branches = ['#include "walk.h"', "#include <cstdlib>"], []
    for number, case in enumerate(cases):
        files[f"{number}.h"] = render_cpp(case, with_main=True, namespace=f"n{number}")
        includes += [f"#define main main{number}", f'#include "{number}.h"', "#undef main"]
        roles = layout_of(case, SCHEMES[case.scheme]).by_role
        needs_view = case.scheme == "coef" and not {"xLen", "yLen", "coef", "axis"} <= set(roles)
        view = ", {view...}" if needs_view else ""
        walker = f"[](auto &tiling, auto core, [[maybe_unused]] auto... view) {{ return Walker(tiling, core{view}); }}"
        branches.append(
            f"case {number}: {{ using namespace n{number}; "
            f"return argv[2][0] == 'p' ? main{number}() : walk<Tiling>(kInputs, {walker}); }}"
        )
    main = ["int main(int, char **argv) { switch (std::atoi(argv[1])) {", *branches, "} return 1; }"]
    return build(folder, {**files, "all.cpp": "\n".join([*includes, *main, ""])}, *SANITIZERS)


def report_on(case):
    return proved(case, workload_of(case), SCHEMES[case.scheme], case.recipe)


def wild_requests(rng, base, count):
    """Shapes, cores and UB up to the limits and past them, whether or not the scheme and the struct can take them."""
    inputs = len(input_tensors(base))

    def length(bits):
        size = rng.randrange(1, 2 << rng.randrange(max(bits, 1)))
        return rng.choice(
            (size, size, size + -size % 32, size + -size % 512, max(2 ** size.bit_length() - size % 3, 1))
        )

    for _ in range(count):
        rank = rng.choice((1, 1, 2, 2, 2, 3, 4, 6, 9)) if base.scheme != "coef" else rng.choice((2, 2, 2, 2, 2, 1, 3))
        bits = rng.choice((8, 16, 16, 24, 33, 33, 64, 70))
        dims = []
        for _ in range(rank):
            dims.append(length(min(bits - prod(dims).bit_length(), 3 * bits // rank)))
        rng.shuffle(dims)
        if base.scheme == "strided-gather" and rng.random() < 0.8:
            dims.append(rng.randint(2, 16))
        if rng.random() < 0.03:
            dims[rng.randrange(rank)] = 0
        shapes = [dims] * inputs
        if base.scheme.startswith("strided") or rng.random() < 0.03:
            shapes = [[size if rng.random() < 0.6 else 1 for size in dims][rng.random() < 0.1 :] for _ in shapes]
        elif base.scheme == "coef":
            shapes[rng.randrange(2)] = rng.choice(([*dims[:-1], 1], dims[-1:]))
        if rng.random() < 0.02:
            shapes[-1] = [length(4) for _ in dims]
        cores = rng.choice((1, 2, 8, 40, 48, length(7), length(7), length(11)))
        yield shapes, cores, rng.choice((196_352, 196_352, length(14), length(18), length(24), 2**32))


def case_for(base, shapes, cores, ub):
    """None if tilecalc refuses the request as input."""
    keys = {key: getattr(base, key) for key in base.model_fields_set - {"shape", "bcast", "inputs", "cores", "ub"}}
    inputs = [{"shape": shape, "dtype": dtype} for shape, (_, dtype) in zip(shapes, input_tensors(base), strict=True)]
    try:
        return Case(**keys, inputs=inputs, cores=cores, ub=ub)
    except InputError:
        return None


def compare_plans(program, number, base, requests):
    """Asserts that header `number` answers as Python plans. Returns the reports, with None for refused input."""
    dtype = input_tensors(base)[0][1]
    lines = [f"{dtype} {cores} {ub} {' '.join(map(format_shape, shapes))}" for shapes, cores, ub in requests]
    cases = [case_for(base, *request) for request in requests]
    reports = [case and report_on(case) for case in cases]
    for line, report, answer in zip(lines, reports, run([program, str(number), "plan"], lines), strict=True):
        expected = "skip"
        if report and report.tiling is not None:
            assert report.ok, (line, base, report.findings)
            values = [each for value in report.tiling.values() for each in entries(value)]
            expected = " ".join(map(str, [report.block_dim, *values]))
        assert answer == expected, (line, base)
    return reports


def outcomes(reports):
    """How many were planned, empty, refused as input, or had no plan for each code."""
    return Counter(
        "refused"
        if report is None
        else report.findings[0].code
        if report.tiling is None or report.schedule is None
        else "planned"
        for report in reports
    )


def compare_walks(program, number, walks):
    """Asserts that header `number` walks each (report, core) as the report's schedule does."""
    lines = []
    for report, core in walks:
        work = report.work
        short = int(work.inputs[-1].size < work.out.size)
        view = f"{work.dims[-1] % 2**64} {int(not work.inputs[short].has_axis[-1])} {short}"
        lines.append(f"{core} {SHOWN_STEPS} {view} {report.layout.pack(report.tiling).hex()}")
    for (report, core), answer in zip(walks, run([program, str(number), "walk"], lines), strict=True):
        try:
            _check_walk(report.schedule, report.scheme.startswith("strided"), core, *ast.literal_eval(answer))
        except AssertionError as error:
            raise AssertionError(f"core {core} of {report.case!r} with {report.tiling}: {answer}") from error


def _check_walk(schedule, boxed, core, step_count, buffers, steps):
    if schedule is None:
        assert step_count == 0
        return
    group = next(group for group in schedule.groups if core < group.first_core + group.cores)
    assert step_count == sum(nest.steps for nest in group.nests_of(core))
    names = [operand.name for operand in schedule.work.operands]
    walked = [
        (core, index, name, *copy[1:5])
        for index, _, copies, _ in steps[:SHOWN_STEPS]
        for name, copy in zip(names, copies, strict=True)
        if copy[0]
    ]
    assert walked == list(takewhile(lambda copy: copy.step < SHOWN_STEPS, trace(schedule, core)))
    sizes = {buffer.name: buffer.bytes for buffer in group.ub.buffers}
    assert buffers == (
        [slot.bytes for slot in group.ub.load_slots],
        [sizes.get(f"{name}-expanded", 0) for name in names[:-1]],
        sizes.get("out", 0),
        sizes.get(TEMPORARY, 0),
        group.ub.used_bytes,
    )
    for index, length, copies, box in steps[:2] + steps[-1:]:
        serial = (core - group.first_core) * group.steps_per_core + index
        (nest,) = (part for nest in group.nests for part in nest.between(serial, serial + 1))
        assert length == nest.length
        assert [[*copy[1:4], copy[5]] for copy in copies] == [
            [copy.offset_at(nest.last_indices), copy.bursts, copy.length, copy.ub_stride or copy.length]
            for copy in nest.copies
        ]
        if boxed:
            *loads, store = nest.copies
            rows = [prod(copy.extents[:-1]) for copy in nest.copies]
            assert box == [list(store.extents), rows[:-1], [copy.pitch for copy in loads], rows[-1]]
