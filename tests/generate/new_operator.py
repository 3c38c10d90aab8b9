"""Runs an operator of `tilecalc new` on the stand-in, and holds what it did against numpy and against the plan."""

from collections import Counter
from functools import cache
from pathlib import Path

from tests.objects import compile_object
from tests.random_cases import short_rows
from tilecalc import Case, plan
from tilecalc.files import create_files
from tilecalc.generate.project import render_project
from tilecalc.generate.project.design import design_operator
from tilecalc.model.kernel.buffers import TEMPORARY
from tilecalc.model.kernel.trace import trace
from tilecalc.model.kernel.workload import RESERVE
from tilecalc.native.builds.toolchain import link
from tilecalc.native.operator import Operator
from tilecalc.native.paths import INCLUDE, STANDIN
from tilecalc.results.run_report import Ending
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import format_shape

# Beyond this many copies, only their totals are compared.
MOST_LISTED_COPIES = 20_000
_LISTS_COPIES = """
extern "C" void* dlopen(const char*, int);
extern "C" void* dlsym(void*, const char*);
int lists_copies = ((int (*)(const char*, int64_t))dlsym(dlopen("{library}", 2), "list_copies"))("{listing}", {most});
"""


@cache
def copy_list_library():
    flags = ["-std=c++17", "-fPIC", f"-I{INCLUDE}", f"-I{STANDIN / 'runtime'}"]
    flags += [f"-D{name}={value}" for name, value in DEFAULT_TARGET.kernel_macros.items()]
    return link([compile_object(Path(__file__).resolve().with_name("copy_list.cpp"), flags)], ["-shared"])


class NewOperator:
    def __init__(self, folder, edit=lambda files: files, **keys):
        self.folder, self.design = folder, design_operator(folder.name, keys)
        create_files(folder, edit(render_project(self.design)))
        self._listing = folder / "copies.txt"
        with next(folder.glob("op_kernel/*.cpp")).open("a") as kernel:
            kernel.write(
                _LISTS_COPIES.format(library=copy_list_library(), listing=self._listing, most=MOST_LISTED_COPIES)
            )
        self.operator = Operator(folder)

    def plan(self, row, shapes, **chip):
        return plan(Case(**{**row.keys, "inputs": _inputs(row, shapes)}, replay="off", **chip))

    def run(self, row, shapes, held_bytes=None, **keys):
        if self.design.op == "sqrt":
            # A few negative values would leave nothing finite to compare.
            keys = {"data": {"x": "0..100"}, **keys}
        launch = Launch(inputs=_inputs(row, shapes), golden=str(self.folder / "golden.py"), **keys)
        self._judged = self.operator.judge(launch, held_bytes)
        return self._judged.report()

    def problems(self, row, shapes, auto_sync, held_bytes=None, **chip):
        """In words, and none if all is well. None if the host refused, as it must where there is no plan."""
        planned = self.plan(row, shapes, **chip)
        movement = planned.movement
        lists_copies = movement is not None and movement.copies_in + movement.copies_out <= MOST_LISTED_COPIES
        self.report = report = self.run(row, shapes, held_bytes, auto_sync=auto_sync, **chip)
        if (report.ending is Ending.REFUSED) != (not planned.ok):
            return [f"the plan is {'ok' if planned.ok else 'refused'}, but the run is {report.ending} {report.reason}"]
        if not planned.ok:
            return None
        problems = [f"{each.code}: {each.message}" for each in report.findings if each.severity != "note"]
        if report.ending is not Ending.JUDGED:
            return [*problems, f"{report.ending}: {report.reason}"]
        if planned.work.out.size == 0:
            return problems + ["an empty tensor is copied"] * any(any(share) for share in report.shares)
        pairs = {
            "value check": (report.values, report.values if held_bytes else "golden"),
            "block dim": (report.block_dim, planned.block_dim),
            "movement": (tuple(report.movement), tuple(movement)),
            "buffers": (self._declared(), _planned_buffers(planned)),
            "copies": (self._copies(), _traced_copies(planned)) if lists_copies else (None, None),
        }
        return problems + [
            f"{what}: {ran!s:.300}, not {due!s:.300}" for what, (ran, due) in pairs.items() if ran != due
        ]

    def _declared(self):
        return Counter(
            (each.buffers, each.bytes_each) for each in self._judged.outcome.trial.first.recording.answer.buffers
        )

    def _copies(self):
        """Core by core, in the kernel's order."""
        copies = []
        for core, name, *numbers in map(str.split, self._listing.read_text().splitlines()):
            offset, bursts, length, stride = map(int, numbers)
            copies.append((int(core), self.design.operands.index(name), offset, bursts, length, stride * (bursts > 1)))
        return copies


def _inputs(row, shapes):
    return [f"{format_shape(shape)}:{each.dtype}" for shape, each in zip(shapes, row.work.inputs, strict=True)]


def _planned_buffers(planned):
    """What is only kept free is not declared. The stand-in checks that Broadcast has room."""
    return Counter(
        (each.count, each.bytes) for each in planned.fullest_ub.buffers if each.name not in (TEMPORARY, RESERVE)
    )


def _traced_copies(planned):
    operands = {each.name: (at, each.dtype.bytes) for at, each in enumerate(planned.work.operands)}
    copies = []
    for core, _, name, offset, bursts, length, stride in trace(planned.schedule):
        index, width = operands[name]
        if stride == length:
            # The stand-in lists bursts that touch in global memory as one.
            bursts, length = 1, bursts * length
        copies.append((core, index, offset * width, bursts, length * width, stride * width * (bursts > 1)))
    return copies


def random_case(generator, design):
    """Shapes that the scheme is meant for, and a chip small enough to give them several steps on several cores."""
    count = len(design.inputs)
    sizes = (1, 2, 3, 5, 8, 16, 17, 31, 32, 33, 64, 100, 257)
    if design.scheme == "coef":
        rows, columns = generator.choice(sizes[1:]) + generator.randrange(40), generator.choice(sizes[1:])
        shapes = [(rows, columns), generator.choice([(rows, 1), (rows, 1), (columns,)])]
        generator.shuffle(shapes)
    elif design.gathers and count > 1 and generator.random() < 0.5:
        shapes = generator.sample(short_rows(generator, count, 2**17), count)
    elif design.has_boxes and count > 1:
        rank = generator.choice((1, 2, 2, 3, 3, 4, 5))
        out = [generator.choice(sizes[: 3 + 16 // rank]) for _ in range(rank - 1)] + [generator.choice((*sizes, 1000))]
        shapes = [tuple(size if generator.random() < 0.6 else 1 for size in out) for _ in range(count)]
    else:
        shapes = [(int(2 ** generator.uniform(0, 17)),)] * count
    return shapes, {
        "cores": generator.choice((1, 2, 3, 7, 48)),
        "ub": generator.choice((8192, 20_000, 65_536, 196_352)),
    }
