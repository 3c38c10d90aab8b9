"""The user's own function, or one of tilecalc's ops, as the source of the right values."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from tilecalc.errors import InputError, counted, suggestion
from tilecalc.native.launch.arrays import Array, converted, widened
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import is_suspect
from tilecalc.native.source.files import same_name
from tilecalc.rules.target import TARGETS
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import GoldenFile
from tilecalc.spec.ops import INPUT_COUNTS
from tilecalc.spec.shapes import broadcast_shape, format_shape
from tilecalc.threads import HomeThread

# The standard output and the import path belong to the whole process.
_USER_CODE = Lock()


def _divide(dividend: Array, divisor: Array) -> Array:
    if dividend.dtype.kind in "iu" and divisor.dtype.kind in "iu":
        # Towards zero, as in C.
        return np.asarray((dividend - np.fmod(dividend, divisor)) // divisor)
    return np.asarray(dividend / divisor)


_OPS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": lambda first, second: first ^ second if first.dtype == second.dtype == bool else first - second,
    "mul": np.multiply,
    "div": _divide,
    "max": np.maximum,
    "min": np.minimum,
    "abs": np.abs,
    "relu": lambda values: np.maximum(values, 0),
    "exp": np.exp,
    "sqrt": np.sqrt,
    "cast": np.asarray,
}


def admit_op(op: str, inputs: Sequence[Operand], outputs: Sequence[Operand]) -> None:
    wanted = INPUT_COUNTS[op] or 0
    if (len(inputs), len(outputs)) != (wanted, 1):
        has = f"{counted(len(inputs), 'input')} and {counted(len(outputs), 'output')}"
        raise InputError(f"{op} has {counted(wanted, 'input')} and 1 output, but this case has {has}.", key="op")
    try:
        broadcast_shape([operand.shape for operand in inputs])
    except ValueError as error:
        raise InputError(str(error), key="op") from None


def op_values(op: str, inputs: Sequence[Array], outputs: Sequence[Operand]) -> list[Array | None]:
    with np.errstate(all="ignore"):
        return [_as_output(_OPS[op](*map(widened, inputs)), outputs[0], "op")]


class Golden:
    def __init__(self, given: GoldenFile | Callable[..., Any], operator: str, home: HomeThread) -> None:
        self._home = home
        self._path = given.path if isinstance(given, GoldenFile) else None
        self._is_vendors = False
        self._function = home.call(partial(self._load, given, operator)) if isinstance(given, GoldenFile) else given
        self.name = self._path.name if self._path else "the golden"

    def _load(self, file: GoldenFile, operator: str) -> Callable[..., Any]:
        if not file.path.is_file():
            raise InputError(f"{file.path} is not a file.", key="golden")
        with self._user_code():
            names = runpy.run_path(str(file.path), run_name="tilecalc_golden")
        table = names.get("__golden__")
        kernels = table.get("kernel") if isinstance(table, dict) else None
        self._is_vendors = isinstance(kernels, dict)
        listed = _listed_function(kernels, operator) if isinstance(kernels, dict) else None
        name = file.function or ("golden" if "golden" in names else listed) or "golden"
        function: object = name if callable(name) else names.get(name)
        if not callable(function):
            own = [key for key, value in names.items() if inspect.isfunction(value)]
            hint = suggestion(name, own) or f" Name one as {file.path}:{own[-1] if own else 'FUNCTION'}."
            raise InputError(f"{file.path} has no function {name}.{hint}", key="golden")
        return function

    @contextmanager
    def _user_code(self, hint: str = "") -> Iterator[None]:
        """What it prints must not get into a report on stdout, and what it raises is not our bug."""
        folder = str(self._path.resolve().parent) if self._path else None
        with _USER_CODE, redirect_stdout(sys.stderr), np.errstate(all="ignore"):
            sys.path[:0] = [folder] if folder else []
            try:
                yield
            except (Exception, SystemExit) as error:
                raise InputError(f"{self._place_of(error)}{_last_line(error)}{hint}", key="golden") from error
            finally:
                if folder in sys.path:
                    sys.path.remove(folder)

    def _place_of(self, error: BaseException) -> str:
        if isinstance(error, SyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno}: "
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename) == self._path]
        return f"{self._path}:{own[-1].lineno}: " if own else ""

    def values(
        self, binding: Binding, inputs: Mapping[str, Array], outputs: Sequence[Operand], chip: Chip
    ) -> list[Array | None]:
        """Flat, and in the outputs' dtypes. None for an output that the function leaves out."""
        arguments: list[Any] = []
        for port in binding.definition.inputs:
            members = [inputs[operand.name].copy() for operand in binding.inputs_of(port.name)]
            arguments.append(members if port.presence == "dynamic" else members[0] if members else None)
        keywords = {**(_vendor_keywords(binding, outputs, chip) if self._is_vendors else {}), **binding.attrs}
        arguments, keywords = self._accepted(binding, arguments, keywords)
        made_up = [each.port.name for each in binding.inputs if is_suspect(each) and each.dtype.is_integer]
        hint = f" The values of {made_up[-1]} were made up; --data {made_up[-1]}=LO..HI sets them." if made_up else ""

        def call() -> list[Array | None]:
            with self._user_code(hint):
                returned = self._function(*arguments, **keywords)
                return [each if each is None else np.asarray(each) for each in _flattened(returned, binding, outputs)]

        arrays = self._home.call(call)
        if len(arrays) != len(outputs) or all(array is None for array in arrays):
            got = counted(sum(array is not None for array in arrays), "array")
            names = ", ".join(output.name for output in outputs)
            raise InputError(f"{self.name} returned {got}, but should return {names}.", key="golden")
        pairs = zip(arrays, outputs, strict=True)
        return [None if array is None else _as_output(array, output, "golden") for array, output in pairs]

    def _accepted(
        self, binding: Binding, arguments: list[Any], keywords: dict[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """A function need not name the attributes that it does not use, nor the optional inputs at the end."""
        try:
            signature = inspect.signature(self._function)
        except ValueError:
            return arguments, {}
        parameters = signature.parameters
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
            keywords = {name: value for name, value in keywords.items() if name in parameters}
        while True:
            try:
                signature.bind(*arguments, **keywords)
                return arguments, keywords
            except TypeError as error:
                if not arguments or arguments[-1] is not None:
                    wanted = ", ".join([*(port.name for port in binding.definition.inputs), *binding.attrs])
                    problem = f"the function in {self.name} cannot be called: {error}. It should take ({wanted})."
                    raise InputError(problem, key="golden") from None
                arguments = arguments[:-1]


def _listed_function(kernels: dict[Any, Any], operator: str) -> Any:
    own = [function for name, function in kernels.items() if same_name(str(name), operator)]
    return next(iter(own or kernels.values()), None)


def _last_line(error: BaseException) -> str:
    words = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())[:300]
    return f"{type(error).__name__}: {words}".rstrip(":. ") + "."


def _vendor_keywords(binding: Binding, outputs: Sequence[Operand], chip: Chip) -> dict[str, Any]:
    """What the vendor's test tool passes to a function of a __golden__ table."""
    keywords: dict[str, Any] = {"short_soc_version": TARGETS[chip.arch.name].family_of(chip.name)}
    sides = (("input", binding.inputs, binding.row.input_formats), ("output", outputs, binding.row.output_formats))
    for side, operands, formats in sides:
        keywords[f"{side}_ori_shapes"] = tuple(operand.shape for operand in operands)
        keywords[f"{side}_dtypes"] = tuple(operand.dtype.name for operand in operands)
        keywords[f"{side}_formats"] = keywords[f"{side}_ori_formats"] = formats
    return keywords


def _flattened(returned: Any, binding: Binding, outputs: Sequence[Operand]) -> list[Any]:
    if isinstance(returned, Mapping):
        returned = [returned.get(port.name) for port in binding.definition.outputs]
    if not isinstance(returned, list | tuple):
        return [returned]
    if len(outputs) == 1 and isinstance(returned, list) and all(map(np.isscalar, returned)):
        return [returned]
    return [member for entry in returned for member in (entry if isinstance(entry, list | tuple) else [entry])]


def _as_output(values: Any, output: Operand, key: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in ("biufVc" if output.dtype.kind == "complex" else "biufV"):
        raise InputError(f"gives {array.dtype} for {output.name}, which is {output.dtype}.", key=key)
    if output.port.shape_from_kernel and array.size <= output.size:
        return converted(array.reshape(-1), output.dtype)
    # Whether a reduction keeps its axis as 1 says nothing about the values.
    if [size for size in array.shape if size != 1] != [size for size in output.shape if size != 1]:
        shapes = f"{format_shape(array.shape)} for {output.name}, which has the shape {format_shape(output.shape)}"
        raise InputError(f"gives an array of {shapes}.", key=key)
    return converted(array.reshape(-1), output.dtype)
