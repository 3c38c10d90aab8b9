"""A core that really moves and computes values: its calls in numpy, on a UB that starts with junk."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from tilecalc.formula.language.in_numpy import Array, numpy_function
from tilecalc.formula.lowering.geometry import LANES
from tilecalc.formula.lowering.tile_calls import BLOCK
from tilecalc.formula.planning.copies import Counts
from tilecalc.formula.planning.interpreter import Place
from tilecalc.formula.planning.plan import CoreMachine, Plan
from tilecalc.rules.copies import DATA_COPY_PAD, MAX_BURSTS
from tilecalc.rules.vector import MAX_REPEATS
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.numpy_dtypes import numpy_dtype

# As a float of any width it is NaN.
JUNK = 0xFF
_KEPT_VIEWS = 512
# Between the repeats of a reduction, in blocks.
_LONGEST_STEP = 2**16 - 1
_BINARY: dict[str, Any] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Max": np.maximum,
    "Min": np.minimum,
}
_UNARY: dict[str, Any] = {"Abs": np.abs, "Exp": np.exp, "Ln": np.log, "Sqrt": np.sqrt}
_TESTS = {
    "LT": np.less,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
    "EQ": np.equal,
    "NE": np.not_equal,
}


class BrokenRule(Exception):
    """A call that the chip would not take."""


def rounded(values: Array, dtype: np.dtype[Any], rounding: Callable[[Array], Array] = np.rint) -> Array:
    """As the chip casts: a whole number stops at the ends of its range, and NaN gives 0."""
    if dtype.kind not in "iu" or values.dtype.kind in "iu":
        return values.astype(dtype)
    limits = np.iinfo(dtype)
    wide = rounding(values.astype(np.float32 if dtype.itemsize < 4 and values.itemsize < 8 else np.float64))
    clipped = np.clip(wide, limits.min, min(limits.max, np.nextafter(2.0**63, 0)), out=wide)
    return np.asarray(np.where(np.isnan(clipped), 0, clipped).astype(dtype))


class InMemory(CoreMachine):
    """`memories` are bytes. `meet` returns when all cores have called it."""

    def __init__(self, plan: Plan, core: int, memories: Mapping[str, Array], meet: Callable[[], object]) -> None:
        super().__init__(plan, core)
        self._memories, self.SyncAll = memories, meet  # type: ignore[method-assign, assignment]
        # A call's last repeat may be masked past the last buffer.
        self._ub = np.full(plan.ub_bytes + LANES * 4, JUNK, np.uint8)
        self.copies, self.bytes = Counts(), Counts()
        # Every step uses the same few.
        self._view = lru_cache(_KEPT_VIEWS)(self._new_view)

    def _new_view(self, tensor: Place, shape: tuple[int, ...], steps_bytes: tuple[int, ...] | None = None) -> Array:
        if tensor.start_bytes % BLOCK_BYTES and not tensor.memory:
            raise BrokenRule(f"an operand starts at UB byte {tensor.start_bytes:,}, which is not on a block")
        memory = self._memories[tensor.memory] if tensor.memory else self._ub
        try:
            return np.ndarray(shape, numpy_dtype(tensor.dtype.name), memory, tensor.start_bytes, steps_bytes)
        except (TypeError, ValueError):
            raise BrokenRule(f"a call goes past the end of {tensor.memory or 'the UB'}") from None

    def copy(
        self, ub: Place, gm: Place, is_load: bool, bursts: int, length_bytes: int, gm_step: int, ub_step: int
    ) -> None:
        if not (0 < bursts <= MAX_BURSTS and 0 < length_bytes <= DATA_COPY_PAD.max_burst_bytes):
            raise BrokenRule(f"a copy has {bursts:,} bursts of {length_bytes:,} B")
        size = ub.dtype.bytes
        local, other = (
            self._view(*each)
            for each in (
                (ub, (bursts, length_bytes // size), (ub_step, size)),
                (gm, (bursts, length_bytes // size), (gm_step, size)),
            )
        )
        np.copyto(*((local, other) if is_load else (other, local)))
        self.copies[gm.memory, is_load] += 1
        self.bytes[gm.memory, is_load] += bursts * length_bytes

    def _repeated(
        self, tensor: Place, mask: int, repeats: int, block_step: int, repeat_step: int, longest_step: int = MAX_REPEATS
    ) -> Array:
        """A row for each repeat. With a step of 0 between blocks, only the first element of each stands for all."""
        if not (0 < mask <= LANES and 0 < repeats <= MAX_REPEATS and repeat_step <= longest_step):
            raise BrokenRule(f"a call has the mask {mask}, {repeats:,} repeats and a step of {repeat_step:,} blocks")
        return self._view(tensor, (repeats, mask if block_step else 1), (repeat_step * BLOCK_BYTES, 4))

    def vector(self, name: str, args: list[Any]) -> None:
        if isinstance(args[-1], list):
            return self._masked(_BINARY[name], *args)
        dst, *sources, count = args
        target, *rest = (
            self._view(each, (count,)) if isinstance(each, Place) else each for each in (dst, *sources[:2])
        )
        if name in _UNARY:
            _UNARY[name](*rest, out=target)
        elif name in _BINARY:
            _BINARY[name](*rest, out=target)
        else:
            _BINARY[name[:-1]](rest[0], target.dtype.type(rest[1]), out=target)
        return None

    def _masked(
        self, function: np.ufunc, dst: Place, first: Place, second: Place, mask: int, repeats: int, steps: list[int]
    ) -> None:
        target, left, right = (
            self._repeated(each, mask, repeats, steps[at], steps[at + 3])
            for at, each in enumerate((dst, first, second))
        )
        if steps[3] or repeats == 1:
            function(left, right, out=target)
        else:
            # Each repeat goes on from the result of the one before.
            function(function.reduce(left), right[0], out=target[0])

    def Cast(self, dst: Place, src: Place, mode: str, count: int) -> None:
        target, source = self._view(dst, (count,)), self._view(src, (count,))
        rounding = np.floor if mode.endswith("FLOOR") else np.rint
        target[:] = (
            rounding(source)
            if dst.dtype == src.dtype
            else rounded(source, target.dtype, rounding)
            if dst.dtype.is_integer
            else source
        )

    def Duplicate(self, dst: Place, number: float, count: int) -> None:
        self._view(dst, (count,))[:] = number

    def Tanh(self, dst: Place, src: Place, _temporary: Place, count: int) -> None:
        np.tanh(self._view(src, (count,)), out=self._view(dst, (count,)))

    def Erf(self, dst: Place, src: Place, _temporary: Place, count: int) -> None:
        self._view(dst, (count,))[:] = numpy_function("erf")(self._view(src, (count,)))

    def Compare(self, bits: Place, first: Place, second: Place | float, mode: str, count: int) -> None:
        bound = self._view(second, (count,)) if isinstance(second, Place) else np.float32(second)
        tested = _TESTS[mode[-2:]](self._view(first, (count,)), bound)
        self._view(bits, (count // 8,))[:] = np.packbits(tested, bitorder="little")

    CompareScalar = Compare

    def Select(self, dst: Place, bits: Place, first: Place, second: Place | float, _mode: str, count: int) -> None:
        chosen = np.unpackbits(self._view(bits, (-(-count // 8),)), count=count, bitorder="little")
        other = self._view(second, (count,)) if isinstance(second, Place) else np.float32(second)
        self._view(dst, (count,))[:] = np.where(chosen, self._view(first, (count,)), other)

    def Brcb(self, dst: Place, src: Place, repeats: int, _steps: list[int]) -> None:
        self._view(dst, (repeats * BLOCK, BLOCK))[:] = self._view(src, (repeats * BLOCK, 1))

    def _reduce(self, function: np.ufunc, dst: Place, src: Place, mask: int, repeats: int, *steps: Any) -> None:
        function.reduce(
            self._repeated(src, mask, repeats, steps[1], steps[2], _LONGEST_STEP),
            axis=1,
            out=self._view(dst, (repeats,)),
        )

    def _reduce_blocks(self, function: np.ufunc, dst: Place, src: Place, repeats: int, mask: int, *steps: int) -> None:
        lanes, starts = self._repeated(src, mask, repeats, steps[1], steps[2], _LONGEST_STEP), range(0, mask, BLOCK)
        target = self._view(dst, (repeats, len(starts)), (steps[0] * BLOCK_BYTES, 4))
        target[:] = lanes[:, ::BLOCK]
        for lane in (lanes[:, at::BLOCK] for at in range(1, BLOCK)):
            function(target[:, : lane.shape[1]], lane, out=target[:, : lane.shape[1]])

    def BlockReduceSum(self, *args: Any) -> None:
        self._reduce_blocks(np.add, *args)

    def BlockReduceMax(self, *args: Any) -> None:
        self._reduce_blocks(np.maximum, *args)

    def BlockReduceMin(self, *args: Any) -> None:
        self._reduce_blocks(np.minimum, *args)

    def WholeReduceSum(self, *args: Any) -> None:
        self._reduce(np.add, *args)

    def WholeReduceMax(self, *args: Any) -> None:
        self._reduce(np.maximum, *args)

    def WholeReduceMin(self, *args: Any) -> None:
        self._reduce(np.minimum, *args)

    def GatherMask(
        self, dst: Place, src: Place, pattern: int, _mode: str, _mask: int, params: list[int], _count: int
    ) -> None:
        self._view(dst, (params[1] * LANES // 2,))[:] = self._view(src, (params[1] * LANES,))[pattern - 1 :: 2]

    def Gather(self, dst: Place, src: Place, offsets: Place, base: int, count: int) -> None:
        places = (self._view(offsets, (count,)) + base) // 4
        self._view(dst, (count,))[:] = self._view(src, (int(places.max()) + 1,))[places]

    def CreateVecIndex(self, dst: Place, first: int, count: int) -> None:
        self._view(dst, (count,))[:] = np.arange(first, first + count)

    def ShiftRight(self, dst: Place, src: Place, bits: int, count: int) -> None:
        np.right_shift(self._view(src, (count,)), bits, out=self._view(dst, (count,)))
