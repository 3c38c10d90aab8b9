"""From what a golden returns to one flat array for each output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tilecalc.errors import InputError, counted
from tilecalc.native.judge.goldens.pytorch import as_array
from tilecalc.native.launch.arrays import Array, unpacked
from tilecalc.native.launch.binding import Operand
from tilecalc.native.source.definition import Port
from tilecalc.spec.entries import as_list
from tilecalc.spec.numpy_dtypes import numpy_dtype
from tilecalc.spec.shapes import format_shape


class GoldenError(InputError):
    """A golden could not be loaded, or could not be applied to a case."""

    def __init__(self, reason: str, key: str = "golden") -> None:
        super().__init__(reason, key=key)
        self.reason = reason


class GoldenUnfit(GoldenError):
    """It may be sound, but tilecalc cannot use it unasked: it may be a script, be random, or use the network."""


class GoldenOfAnother(GoldenError):
    """It is for another operator of the folder."""


class GoldenWithoutNumbers(GoldenError):
    """The inputs lie outside its domain."""


class GoldenTooSlow(GoldenError):
    """For a case of this size."""


def arrays_of(returned: Any, ports: Sequence[Port], outputs: Sequence[Operand]) -> list[Array | None]:
    if isinstance(returned, Mapping):
        returned = [returned.get(port.name) for port in ports]
    is_one = len(outputs) == 1 and isinstance(returned, list) and all(map(np.isscalar, returned))
    entries = returned if isinstance(returned, list | tuple) and not is_one else [returned]
    if len(entries) == len(ports) and not is_one:
        # An optional output that the case does not have may still have its place.
        entries = [entry for entry, port in zip(entries, ports, strict=True) if any(o.port == port for o in outputs)]
    if not is_one:
        entries = [member for entry in entries for member in as_list(entry)]
    return [None if entry is None else as_array(entry) for entry in entries]


def flat_outputs(arrays: Sequence[Array | None], outputs: Sequence[Operand], by_size: bool) -> list[Array | None]:
    """None for an output that is left out. The vendor's test kit goes `by_size`, and never looks at a shape."""
    if len(arrays) != len(outputs) or all(array is None for array in arrays):
        got = counted(sum(array is not None for array in arrays), "array")
        raise GoldenError(f"it returned {got}, but should return {', '.join(output.name for output in outputs)}.")
    pairs = zip(arrays, outputs, strict=True)
    return [None if array is None else flat_output(array, output, by_size) for array, output in pairs]


def flat_output(array: Array, output: Operand, by_size: bool = False, key: str = "golden") -> Array:
    """It keeps its dtype, which may be more exact than the output's."""
    is_narrow = output.dtype.is_narrow_float or output.dtype.per_byte > 1
    if is_narrow and array.dtype.kind in "iu" and array.itemsize == 1:
        array = _from_codes(array, output)
    # As float8 or int4 for a wider output: the attributes ask for another dtype than the case's.
    is_other = array.itemsize == 1 and array.dtype.kind not in "biu" and not is_narrow
    if is_other or array.dtype.kind not in ("biufVc" if output.dtype.kind == "complex" else "biufV"):
        raise GoldenError(f"it gives {array.dtype} for {output.name}, which is {output.dtype}.", key)
    # Whether a reduction keeps its axis as 1 says nothing about the values.
    fits = [size for size in array.shape if size != 1] == [size for size in output.shape if size != 1]
    has_room = output.port.shape_from_kernel and array.size <= output.size
    if not (fits or has_room or (by_size and array.size == output.size)):
        shapes = f"{format_shape(array.shape)} for {output.name}, which has the shape {format_shape(output.shape)}"
        raise GoldenError(f"it gives an array of {shapes}.", key)
    return array.reshape(-1)


def _from_codes(array: Array, output: Operand) -> Array:
    """Bytes stand for a narrow dtype's bits, which may be packed. Unpacked ones for int4 are its numbers."""
    codes = np.ascontiguousarray(array).view(np.uint8)
    if array.size != output.size and array.size == output.size_bytes:
        return unpacked(codes.reshape(-1), output.dtype)[: output.size].reshape(output.shape)
    if output.dtype.is_integer:
        return array
    return (codes & 255 >> 8 - 8 // output.dtype.per_byte).view(numpy_dtype(output.dtype))
