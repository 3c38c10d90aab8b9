"""Every operator that `tilecalc new` writes, run on the stand-in and held against numpy and against its plan."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.real_shapes import Shape
from tests.generate.new_operator import NewOperator, random_case
from tilecalc.errors import InputError
from tilecalc.generate import GENERATED_SCHEMES
from tilecalc.generate.project.design import design_operator
from tilecalc.spec.chips import DEFAULT_SOC
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.ops import INPUT_COUNTS

# A real shape with more bytes than this is run without values.
HELD_BYTES = 2**24
_SUMMED = ("float16", "bfloat16", "float32", "int8", "uint8", "int16", "int32")


class Outcome(NamedTuple):
    counts: Counter[str]
    problems: list[str]


def _asked() -> Iterator[dict[str, Any]]:
    yield from ({"op": op} for op in INPUT_COUNTS if op not in ("cast", "custom"))
    yield from ({"op": "cast", "out_dtype": dtype} for dtype in DTYPES)
    yield from ({"op": "custom", "inputs": list("abcdefghijklmnop"[:count])} for count in (1, 2, 5, 16))
    yield from ({"op": "mul", "inputs": ["a", f"b:{dtype}"]} for dtype in ("float32", "int8"))
    yield {"op": "sub", "buffer_num": "1", "out_dtype": "float32"}


def designs(scheme: str, soc: str = DEFAULT_SOC) -> Iterator[dict[str, Any]]:
    """Each op with all the dtypes that `new` takes for it."""
    for asked in _asked():
        keys = {**asked, "scheme": scheme, "soc": soc}
        written = [dtype for dtype in DTYPES if _is_written({**keys, "dtype": [dtype]})]
        # One dtype that cannot be added would take the example sum from all of a custom op's kernels.
        apart = [dtype for dtype in written if keys["op"] == "custom" and dtype not in _SUMMED]
        for dtypes in ([dtype for dtype in written if dtype not in apart], apart):
            if dtypes:
                yield {**keys, "dtype": dtypes}


def _is_written(keys: dict[str, Any]) -> bool:
    try:
        design_operator("tried", keys)
    except InputError:
        return False
    return True


def measure(keys: dict[str, Any], cases: int, real_pairs: list[tuple[Shape, Shape]]) -> Outcome:
    """Each kernel gets `cases` seeded shapes, with and without automatic ordering. Real pairs go to the default mul."""
    outcome = Outcome(Counter(), [])
    with TemporaryDirectory() as folder:
        new = NewOperator(Path(folder) / "measured", **keys)
        count = len(new.design.inputs)
        for row in new.design.rows:
            outcome.counts["kernels"] += 1
            generator = random.Random(f"{keys} {row.dtype}")
            seeded = [([()] * count, {}), ([(3, 0)] * count, {})]
            seeded += [random_case(generator, new.design) for _ in range(cases - len(seeded))]
            runs = [("runs", shapes, {**chip, "auto_sync": sync}) for shapes, chip in seeded for sync in (True, False)]
            if keys == {"op": "mul", "scheme": "strided-gather", "soc": keys["soc"], "dtype": keys["dtype"]}:
                runs += [("real", pair, {"auto_sync": False, "held_bytes": HELD_BYTES}) for pair in real_pairs]
            for kind, shapes, conditions in runs:
                problems = new.problems(row, shapes, **conditions)
                outcome.counts["refused" if problems is None else kind] += 1
                outcome.counts["real with values"] += kind == "real" and new.report.values == "golden"
                outcome.problems.extend(
                    f"{keys}, {row.dtype}, {shapes}, {conditions}: {each}" for each in problems or ()
                )
    return outcome


def all_designs(soc: str) -> list[dict[str, Any]]:
    return [keys for scheme in reversed(GENERATED_SCHEMES) for keys in designs(scheme, soc)]
