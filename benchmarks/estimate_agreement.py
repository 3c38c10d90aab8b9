"""A plan's estimate beside the estimate from running the operator that `tilecalc new` writes for it."""

import random
from collections.abc import Iterator
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tests.generate.new_operator import NewOperator
from tests.random_cases import short_rows
from tilecalc.native.run.timing import Detail
from tilecalc.spec.chips import DEFAULT_SOC
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import format_shape

DESIGNS: tuple[dict[str, Any], ...] = (
    {"scheme": "strided", "op": "mul", "dtype": ["float16", "bfloat16"]},
    {"scheme": "strided", "op": "div", "dtype": ["float32"], "buffer_num": "1"},
    {"scheme": "coef", "op": "add", "dtype": ["float16", "int8"]},
    {"scheme": "former-tail", "op": "add", "dtype": ["float32"]},
    {"scheme": "big-small", "op": "sub", "dtype": ["bfloat16"], "buffer_num": "1"},
    {"scheme": "block-factor", "op": "exp", "dtype": ["float16"], "ub_blocks": "64"},
    {"scheme": "strided", "op": "add", "dtype": ["float16"], "soc": "Ascend950PR_9589"},
    {"scheme": "former-tail", "op": "max", "dtype": ["float32"], "soc": "Ascend950PR_9589"},
    {"scheme": "strided-gather", "op": "add", "dtype": ["float16", "float32"]},
)
_MOST_ELEMENTS = 2**27


class Pair(NamedTuple):
    scheme: str
    case: str
    planned_microseconds: float
    run_microseconds: float

    @property
    def difference(self) -> float:
        return self.planned_microseconds / self.run_microseconds - 1


def _shapes(generator: random.Random, scheme: str, inputs: int) -> list[tuple[int, ...]]:
    if scheme == "strided-gather":
        return short_rows(generator, inputs, _MOST_ELEMENTS)
    rank = {"coef": 2, "strided": generator.choice((1, 2, 2, 3, 4))}.get(scheme, 1)
    while True:
        sizes = (2 ** generator.uniform(1, 32 / rank) for _ in range(rank))
        out = tuple(generator.choice((int(size), 1 << int(size).bit_length())) for size in sizes)
        if prod(out) <= _MOST_ELEMENTS:
            break
    if scheme == "coef":
        return [out, generator.choice([(out[0], 1), out[1:]])]
    if scheme == "strided":
        return [tuple(size if generator.random() < kept else 1 for size in out) for kept in (0.9, 0.5)]
    return [out] * inputs


def pairs(keys: dict[str, Any], cases: int) -> Iterator[Pair]:
    """`cases` seeded shapes for each dtype. Those with no plan are left out."""
    with TemporaryDirectory() as folder:
        new = NewOperator(Path(folder) / "timed", **keys)
        for row in new.design.rows:
            generator = random.Random(f"{keys} {row.dtype}")
            for _ in range(cases):
                shapes = _shapes(generator, keys["scheme"], len(new.design.inputs))
                cores, soc = generator.choice((1, 8, 48, 48)), keys.get("soc", DEFAULT_SOC)
                planned = new.plan(row, shapes, cores=cores)
                if planned.estimate is None:
                    continue
                inputs = [f"{format_shape(shape)}:{row.dtype}" for shape in shapes]
                launch = Launch(inputs=inputs, cores=cores, soc=soc)
                ran = new.operator.judge(launch, 0, checks_order=False, timing=Detail.TOTAL).report()
                assert ran.estimate, (ran.command, ran.reason)
                case = f"{planned.work.description} on {cores} cores of {soc}"
                yield Pair(keys["scheme"], case, planned.estimate.microseconds, ran.estimate.microseconds)
