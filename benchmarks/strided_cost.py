"""The busiest core's cost under strided, against our model of the vendor's production recipe. Ascend910B1, op add."""

from math import prod

from benchmarks.real_shapes import Shape
from tilecalc import plan
from tilecalc.rules.arith import ceil_div, round_down, round_up
from tilecalc.spec.shapes import merge_axes

# The width, and the cast scratch per element.
DTYPE_BYTES = {
    "float16": (2, 0),
    "float32": (4, 0),
    "bfloat16": (2, 8),
    "int8": (1, 4),
    "int16": (2, 0),
    "int32": (4, 0),
}
_CORES, _UB_BYTES, _BUFFERS, _COPY_BYTES = 48, 196_352, 2, 8192


def baseline_cost(shapes: list[Shape], dtype: str) -> float:
    width, scratch_bytes = DTYPE_BYTES[dtype]
    dims, has_axes = merge_axes(shapes)
    element_bytes = _BUFFERS * width * (len(shapes) + 1) + scratch_bytes
    element_bytes += sum(width for has_axis in has_axes if not all(has_axis))
    element_bytes += sum(2 for has_axis in has_axes if width == 1 and len(dims) > 1 and not has_axis[-1])
    most = round_down((_UB_BYTES - 8192) // element_bytes, 32)
    operands = [*has_axes, (True,) * len(dims)]
    return min(_cost(dims, operands, width, most >> halvings) for halvings in range(6))


def _cost(dims: Shape, operands: list[tuple[bool, ...]], width: int, most: int) -> float:
    pitch = round_up(dims[-1], 32 // width)
    most_rows = most // pitch if pitch == dims[-1] else min(most // pitch, 4095)
    # Axes from `whole` on are taken whole, and the one before is split.
    whole = next((axis for axis in range(len(dims)) if prod(dims[axis:-1]) <= most_rows), len(dims))
    split = max(whole - 1, 0)
    chunk = min(dims[split], most if split == len(dims) - 1 else most_rows // prod(dims[split + 1 : -1]))
    chunks = ceil_div(dims[split], chunk)
    tiles = prod(dims[:split]) * chunks
    box = [dims[split] / chunks if tiles > _CORES else chunk, *dims[split + 1 :]]
    elements = sum(prod(size for size, has in zip(box, each[split:], strict=True) if has) for each in operands)
    return ceil_div(tiles, _CORES) * (len(operands) * _COPY_BYTES + elements * width)


def cost_ratios(pairs: list[tuple[Shape, Shape]]) -> list[float]:
    """One ratio for each dtype and each pair. Every plan must be free of errors and warnings."""
    ratios = []
    for shapes in pairs:
        for dtype in DTYPE_BYTES:
            report = plan(inputs=shapes, dtype=dtype, scheme="strided", replay="off")
            if any(finding.severity != "note" for finding in report.findings):
                raise AssertionError(f"{shapes} {dtype}: {report.findings}")
            ratios.append(report.to_dict()["movement"]["busiest_cost"] / baseline_cost(list(shapes), dtype))
    return ratios
