"""A launcher: the user's Python function that takes the place of a host."""

import dis
import inspect
import io
import operator
import runpy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import InputError, printable, quoted, suggestion
from tilecalc.native.child.work import spend
from tilecalc.native.failures import HostRefusal, OperatorFault
from tilecalc.native.launch.user_code import (
    WORK_PER_LINE,
    LineCount,
    OutOfLines,
    error_text,
    line_of,
    no_such_function,
    told,
    user_code,
)
from tilecalc.native.paths import shown_path
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.dtypes import TENSOR_DTYPES, find_dtype
from tilecalc.spec.launch import FunctionFile
from tilecalc.spec.shapes import Shape

CHIP = "chip"
_USUAL_NAME = "launch"
_KEYS = ("block_dim", "arguments", "entry", "tiling_key", "workspace", "data", "threads", "dynamic_ub")
_MOST_LINES = 10**6
_REFUSE_INSTEAD = "If the kernel does not support this case, raise ValueError for it."


class DTypeName(str):
    """Such as "float16". It also equals "fp16", "half", and numpy's and PyTorch's dtype."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return self.name == str(find_dtype(other) or other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    @property
    def name(self) -> str:
        return str.__str__(self)

    @property
    def itemsize(self) -> int:
        return TENSOR_DTYPES[self.name].bytes


@dataclass(frozen=True)
class TensorFacts:
    """A tensor as a launcher sees it."""

    name: str
    shape: Shape
    dtype: DTypeName

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize


class ChipFacts(NamedTuple):
    name: str
    cores: int
    # In bytes.
    ub: int


@dataclass(frozen=True)
class Answer:
    block_dim: int
    arguments: Mapping[str, Any]
    entry: str
    tiling_key: int
    # None if it asks for none.
    workspace: int | None
    data: Mapping[str, Any]
    # Three numbers each, or none.
    threads: tuple[int, ...]
    grid: tuple[int, ...]
    dynamic_ub: int | None
    printed: str
    # Those of its lines that ran, and the one that returned.
    lines: set[int] = field(repr=False)
    last_line: int | None


class LauncherError(InputError):
    """The launcher does not fit the kernel or its own interface, whatever the case."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem, key="launcher")


class UnfitNumber(Exception):
    """The launcher has computed a number that its place cannot hold. That is a fault, as in a host."""


class Launcher:
    def __init__(self, given: FunctionFile | Callable[..., Any]) -> None:
        self._function = _loaded(given) if isinstance(given, FunctionFile) else given
        # As its frames name it.
        code = getattr(inspect.unwrap(getattr(self._function, "func", self._function)), "__code__", None)
        self._file = Path(code.co_filename) if code else None
        self._imports_from = given.path if isinstance(given, FunctionFile) else None
        try:
            parameters = inspect.signature(self._function).parameters.values()
        except ValueError:
            raise LauncherError(f"{quoted(given)} does not name its parameters.") from None
        self.takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self.parameters = {
            each.name: each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        }

    def ask(self, offered: Mapping[str, Any]) -> Answer:
        """It gets those of these that it takes. Raises HostRefusal, OperatorFault or LauncherError."""
        keywords = {name: value for name, value in offered.items() if self.takes_all or name in self.parameters}
        by_position = [name for name, each in self.parameters.items() if each.kind is each.POSITIONAL_ONLY]
        arguments = [keywords.pop(name, self.parameters[name].default) for name in by_position]
        printed, count = io.StringIO(), LineCount(self._file, follows=True)
        with self.running(printed), count.counting(_MOST_LINES):
            returned = self._function(*arguments, **keywords)
        spend(WORK_PER_LINE * count.lines)
        try:
            return Answer(**_read(returned), printed=printed.getvalue(), lines=count.reached, last_line=count.last_line)
        except UnfitNumber as unfit:
            raise self.fault_of(unfit, count.last_line) from None

    @contextmanager
    def running(self, printed: io.StringIO | None = None) -> Iterator[None]:
        """For its code. A ValueError that it means refuses the case, and any other exception is a fault."""
        try:
            with user_code(self._imports_from, printed):
                yield
        except ValueError as error:
            if not _is_refusal(error):
                raise self._crash(error) from None
            line = line_of(error, self._file)
            place = f" ({shown_path(self._file)}:{line})" if self._file and line else ""
            reason = " ".join(str(error).split())[:300].rstrip(".") or "it gave no reason"
            # As with a host, a refusal that comes later has got further.
            raise HostRefusal(
                printable(f"The launcher refused this case: {reason}{place}."), 1 << (line or 0)
            ) from None
        except ImportError as error:
            raise LauncherError(told(error, self._file)) from None
        except OutOfLines as error:
            spend(WORK_PER_LINE * _MOST_LINES)
            message = f"The launcher did not return within {_MOST_LINES:,} lines."
            raise self._fault(message, "Look for a loop whose step can be 0.", line_of(error, self._file)) from None
        except (Exception, SystemExit) as error:
            raise self._crash(error) from None

    def _crash(self, error: BaseException) -> OperatorFault:
        message = f"The launcher raised {printable(error_text(error))}"
        return self._fault(message, _REFUSE_INSTEAD, line_of(error, self._file))

    def fault_of(self, unfit: UnfitNumber, line: int | None) -> OperatorFault:
        advice = f"C++ would change such a number in silence. Divide with //. {_REFUSE_INSTEAD}"
        return self._fault(f"The launcher gives {unfit}.", advice, line)

    def _fault(self, message: str, advice: str, line: int | None) -> OperatorFault:
        file = str(self._file.absolute()) if self._file and line else None
        return OperatorFault(Finding(Code.HOST_FAILED, message, advice, file=file, line=line))


def _is_refusal(error: ValueError) -> bool:
    """It comes from a `raise`, or from unpacking a shape of another rank. Python and numpy have this exception for
    faults of arithmetic too, such as a step of 0 or a negative length, and a sweep must not skip those cases."""
    last = error.__traceback__
    assert last is not None
    while last.tb_next:
        last = last.tb_next
    if str(last.tb_frame.f_globals.get("__name__")).partition(".")[0] == "numpy":
        return False
    instruction = last.tb_frame.f_code.co_code[last.tb_lasti :][:1]
    return any(dis.opname[each].startswith(("RAISE", "UNPACK")) for each in instruction)


def _loaded(file: FunctionFile) -> Callable[..., Any]:
    if not file.path.is_file():
        raise LauncherError(f"{file.path} is not a file.")
    try:
        with user_code(file.path):
            names = runpy.run_path(str(file.path), run_name="tilecalc_launcher")
    except (Exception, SystemExit) as error:
        raise LauncherError(told(error, file.path)) from None
    name = file.function or _USUAL_NAME
    function: Callable[..., Any] | None = names.get(name)
    if not callable(function):
        raise LauncherError(no_such_function(file.path, name, names))
    return function


def whole_number(value: Any, name: str) -> int:
    """Of any of Python's and numpy's kinds of number."""
    if hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, str) or not hasattr(value, "__float__"):
        raise LauncherError(f"it gives {quoted(value)} for {name}, which takes a whole number.")
    if not float(value).is_integer():
        raise UnfitNumber(f"{quoted(value)} for {name}, which takes a whole number")
    return int(value)


def _dim3(value: Any, name: str) -> tuple[int, ...]:
    """One number, or x, y and z."""
    parts = [whole_number(each, name) for each in (value if isinstance(value, tuple | list) else [value])]
    if not 1 <= len(parts) <= 3:
        raise LauncherError(f"it gives {quoted(value)} for {name}, which takes one to three numbers.")
    if not all(0 < each < 2**32 for each in parts):
        raise UnfitNumber(f"{quoted(value)} for {name}, which takes numbers from 1 to 2^32 - 1")
    return (*parts, 1, 1)[:3]


def _read(returned: Any) -> dict[str, Any]:
    """The fields of an Answer."""
    if not isinstance(returned, Mapping):
        raise LauncherError(f"it returned {quoted(returned)}, but should return a dict with block_dim and arguments.")
    for key in returned:
        if key not in _KEYS:
            hint = suggestion(key, _KEYS) or f" The keys are {', '.join(_KEYS)}."
            raise LauncherError(f"its dict has the unknown key {quoted(key)}.{hint}")
    given = {key: value for key, value in returned.items() if value is not None}
    if "block_dim" not in given:
        raise LauncherError("its dict has no block_dim.")
    for key, kind, noun in (("arguments", Mapping, "a dict"), ("data", Mapping, "a dict"), ("entry", str, "a name")):
        if key in given and not isinstance(given[key], kind):
            raise LauncherError(f"it gives {quoted(given[key])} for {key}, which takes {noun}.")
    grid = _dim3(given["block_dim"], "block_dim") if isinstance(given["block_dim"], tuple | list) else ()
    widths = {"tiling_key": 64, "workspace": 40, "dynamic_ub": 32}
    numbers = {key: whole_number(given[key], key) for key in widths if key in given}
    for key, bits in widths.items():
        if not 0 <= numbers.get(key, 0) < 2**bits:
            raise UnfitNumber(f"{quoted(numbers[key])} for {key}, which takes a number from 0 to 2^{bits} - 1")
    return {
        "block_dim": prod(grid) if grid else whole_number(given["block_dim"], "block_dim"),
        "arguments": given.get("arguments", {}),
        "entry": given.get("entry", ""),
        "tiling_key": numbers.get("tiling_key", 0),
        "workspace": numbers.get("workspace"),
        "data": given.get("data", {}),
        "threads": _dim3(given["threads"], "threads") if "threads" in given else (),
        "grid": grid,
        "dynamic_ub": numbers.get("dynamic_ub"),
    }
