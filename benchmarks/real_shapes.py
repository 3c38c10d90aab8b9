"""The two-input shapes of the elementwise ops in a folder of the vendor's CSV files."""

import ast
import csv
from pathlib import Path

from tilecalc.spec.shapes import merge_axes

Shape = tuple[int, ...]

DTYPES = ("float16", "float32", "bfloat16", "int8", "int16", "int32")
_PROFILED_OPS = {"Add", "Sub", "Mul", "RealDiv", "Less", "Greater", "GreaterEqual", "LogicalOr"}


def shape_pairs(folder: Path) -> list[tuple[Shape, Shape]]:
    """Each distinct pair once, in a fixed order. Rows count whatever their dtype."""
    found = set()
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as stream:
            for row in csv.DictReader(stream):
                if "input_shapes" in row:
                    found.add(tuple(map(tuple, ast.literal_eval(row["input_shapes"]))))
                elif row.get("Type") in _PROFILED_OPS:
                    parts = row["Input Shapes"].strip('"').split(";")
                    found.add(tuple(tuple(int(axis) for axis in part.split(",") if axis) for part in parts))
    return sorted((shapes[0], shapes[1]) for shapes in found if len(shapes) == 2)


def broadcasting(pairs: list[tuple[Shape, Shape]]) -> list[tuple[Shape, Shape]]:
    """The pairs in which some input is really broadcast, and the output is not empty."""
    merged = map(merge_axes, pairs)
    return [pair for pair, (dims, has) in zip(pairs, merged, strict=True) if all(dims) and not all(map(all, has))]
