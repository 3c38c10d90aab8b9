"""Which dtype an op computes in on a chip, and the cast buffers that this takes."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tilecalc.spec.chips import Arch
from tilecalc.spec.dtypes import DTYPES, DType, promote

_COMPUTES_THROUGH = {"bfloat16": "float32", "int8": "float16", "uint8": "float16", "bool": "float16"}
# The bits of a float's significand and of its exponent.
_FLOAT_BITS = {"float16": (11, 5), "bfloat16": (8, 8), "float32": (24, 8), "float64": (53, 11)}


class Computation(NamedTuple):
    dtype: DType
    cast_buffers: tuple[DType, ...] = ()
    # What the chip lacks, worded to follow its name; empty if it can run the op.
    lacks: str = ""


@lru_cache(maxsize=1024)
def computation(op: str, inputs: tuple[DType, ...], out: DType, arch: Arch) -> Computation:
    common: DType | None = inputs[0]
    for dtype in inputs[1:]:
        common = common and promote(common, dtype)
    widest = max(inputs, key=lambda dtype: dtype.bytes)
    if op == "custom":
        return Computation(common or widest)
    if not arch.bfloat16 and DTYPES["bfloat16"] in (*inputs, out):
        return Computation(widest, lacks="has no bfloat16")
    if common is None:
        return Computation(widest, lacks=f"has no common dtype for {' and '.join(map(str, inputs))}")
    if op == "cast":
        return _cast_op(common, out, arch)
    native = arch.native.get(op, frozenset())
    compute = common if common.name in native else DTYPES[_COMPUTES_THROUGH.get(common.name, common.name)]
    if compute.name not in native:
        return Computation(common, lacks=f"has no {op} for {common}")
    # The casts run one after another, so they share one buffer for each dtype that they pass through.
    stops: dict[DType, None] = {}
    for source, target in [*((dtype, compute) for dtype in inputs), (compute, out)]:
        chain = cast_chain(source, target, arch)
        if chain is None:
            return Computation(compute, lacks=f"has no cast from {source} to {target}")
        stops |= dict.fromkeys(chain[1:-1])
    casts = sum(dtype != compute for dtype in inputs) or int(out != compute)
    return Computation(compute, (*(compute,) * casts, *stops))


def wraps_around(op: str, dtypes: Iterable[DType]) -> bool:
    """Whether the op is on 8-bit integers alone, and its result must wrap around as numpy's does."""
    return op in ("add", "sub", "mul") and {dtype.name for dtype in dtypes} in ({"int8"}, {"uint8"})


def _cast_op(source: DType, target: DType, arch: Arch) -> Computation:
    """A direct cast goes from queue to queue; each dtype in the middle of a longer chain takes a buffer."""
    chain = cast_chain(source, target, arch)
    if chain is None:
        return Computation(source, lacks=f"has no cast from {source} to {target}")
    return Computation(max(source, *chain, target, key=lambda dtype: dtype.bytes), tuple(chain[1:-1]))


def cast_chain(source: DType, target: DType, arch: Arch) -> list[DType] | None:
    """The shortest chain of direct casts, both ends included, that loses no values on the way. A bool is a uint8."""
    start, goal = ("uint8" if dtype.kind == "bool" else dtype.name for dtype in (source, target))
    stops = {name for name, stop in DTYPES.items() if _holds(stop, DTYPES[start]) or _holds(stop, DTYPES[goal])}
    chains = [[start]]
    for chain in chains:
        if chain[-1] == goal:
            return [DTYPES[name] for name in chain]
        reached = {other[-1] for other in chains}
        chains += [[*chain, after] for before, after in arch.casts if before == chain[-1] and after in stops - reached]
    return None


def _holds(wide: DType, narrow: DType) -> bool:
    """Whether every value of `narrow` is one of `wide`."""
    if wide.kind != "float":
        return narrow.is_integer and narrow.values[0] in wide.values and narrow.values[-1] in wide.values
    needed = _FLOAT_BITS.get(narrow.name, (8 * narrow.bytes, 0))
    return all(has >= needs for has, needs in zip(_FLOAT_BITS[wide.name], needed, strict=True))
