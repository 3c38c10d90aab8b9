"""The user's own function as the source of the right values."""

import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from math import inf
from threading import Lock
from typing import Any

import numpy as np

from tilecalc.native.child.work import spend
from tilecalc.native.judge.goldens.apart import called_apart
from tilecalc.native.judge.goldens.arguments import accepted, as_in_old_numpy, by_port, kit_keywords, made_up_integers
from tilecalc.native.judge.goldens.lapses import lapse_of
from tilecalc.native.judge.goldens.offline import offline
from tilecalc.native.judge.goldens.pytorch import as_tensor, names_tensors, uses_pytorch
from tilecalc.native.judge.goldens.results import GoldenError, GoldenUnfit, arrays_of, flat_outputs
from tilecalc.native.judge.goldens.running import golden_code
from tilecalc.native.judge.goldens.source import Formula, folder_golden, formula_in, require_meant_for
from tilecalc.native.launch.arrays import Array, packed, widened
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.user_code import WORK_PER_LINE, ArrayLineCount, LineCount
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.results.golden_use import GoldenUse, Lapse
from tilecalc.spec.chips import Chip
from tilecalc.spec.dtypes import DType
from tilecalc.spec.launch import FunctionFile, Launch
from tilecalc.threads import HomeThread

# Counted work.
_WORK_PER_ELEMENT = 4e-9
# Of the work that a kernel may do, a golden that nobody asked for gets this part.
_SHARE_OF_WORK = 0.04
# Up to here, to weigh a golden's arrays costs more than they do.
_FEW_ELEMENTS = 2**16


class Golden:
    def __init__(
        self, given: FunctionFile | Callable[..., Any], folder: OperatorFolder, home: HomeThread, is_asked: bool
    ) -> None:
        """One that was not asked for and cannot be loaded has a `failure`. Another raises GoldenError."""
        self._home, self.is_asked, self._most_work = home, is_asked, inf
        self._path = given.path if isinstance(given, FunctionFile) else None
        self.name = self._path.name if self._path else "the golden"
        self.failure: GoldenUse | None = None
        try:
            self.formula = (
                home.call(partial(self._load, given, folder)) if isinstance(given, FunctionFile) else Formula(given)
            )
        except GoldenError as error:
            if is_asked:
                raise
            self.failure = self.unapplied(error)

    def unapplied(self, error: GoldenError) -> GoldenUse:
        lapse = lapse_of(error, self._path) if self._path and not self.is_asked else Lapse.OF_VALUES
        return GoldenUse(self.name, self.is_asked, error.reason, lapse=lapse)

    def _load(self, file: FunctionFile, folder: OperatorFolder) -> Formula:
        if not file.path.is_file():
            raise GoldenError(f"{file.path} is not a file.")
        if not self.is_asked:
            require_meant_for(folder, file.path)
        with self._guard(), golden_code(file.path):
            return formula_in(runpy.run_path(str(file.path), run_name="tilecalc_golden"), file, folder.name)

    def _guard(self) -> AbstractContextManager[None]:
        return nullcontext() if self.is_asked else offline()

    @cached_property
    def knows_formats(self) -> bool:
        """Whether its function reads the keyword that has the tensors' formats."""
        code = None if self.failure else getattr(self.formula.function, "__code__", None)
        return code is not None and "input_formats" in (*code.co_varnames, *code.co_consts)

    def within(self, most_work: float) -> "Golden":
        """For a launch whose kernel may do so much counted work."""
        limited = copy(self)
        limited._most_work = most_work
        return limited

    def values(
        self, binding: Binding, outputs: Sequence[Operand], chip: Chip, inputs: Mapping[str, Array]
    ) -> list[Array | None]:
        """Flat. None for an output that the function leaves out. Raises GoldenError."""
        function, is_for_kit = self.formula.function, self.formula.is_for_kit
        extras = kit_keywords(binding, outputs, chip) if is_for_kit or self.knows_formats else {}
        made_up = made_up_integers(binding)
        hint = f" The values of {made_up[-1]} were made up; --data {made_up[-1]}=LO..HI sets them." if made_up else ""
        elements = sum(each.size for each in inputs.values())
        count = (ArrayLineCount if elements > _FEW_ELEMENTS else LineCount)(self._path)
        most_lines = inf if self.is_asked else _SHARE_OF_WORK * self._most_work / WORK_PER_LINE

        has_indices = any(binding.row.may_hold_indices(each.dtype.name) for each in binding.inputs)

        def compute(passed: Callable[[Array], Any]) -> list[Array | None]:
            tensors = by_port(
                binding.input_ports,
                binding.inputs,
                lambda each: passed(_for_golden(inputs[each.name], each.dtype, is_for_kit)),
            )
            arguments, keywords = accepted(function, binding, tensors, extras)
            with count.counting(most_lines) if self._most_work < inf and self._path else nullcontext():
                returned = function(*arguments, **keywords)
            return _with_places(returned, binding, outputs, is_for_kit)

        def call(passed: Callable[[Array], Any]) -> list[Array | None]:
            with self._guard(), golden_code(self._path, hint):
                if has_indices and self._path and sys.modules.get("torch"):
                    return called_apart(partial(compute, passed), count, hint)
                return compute(passed)

        try:
            arrays = self._home.call(partial(self._with_arrays_or_tensors, call))
        finally:
            spend(WORK_PER_LINE * count.lines + _WORK_PER_ELEMENT * elements)
        if is_for_kit and arrays:
            # The kit compares as many outputs as it gets.
            arrays += [None] * (len(outputs) - len(arrays))
        return flat_outputs(arrays, outputs, by_size=is_for_kit)

    def _with_arrays_or_tensors(
        self, call: Callable[[Callable[[Array], Any]], list[Array | None]]
    ) -> list[Array | None]:
        function = self.formula.function
        takes_arrays = self.formula.is_for_kit or not uses_pytorch(function)
        first: Callable[[Array], Any] = as_tensor if names_tensors(function) and not takes_arrays else np.copy
        second = as_in_old_numpy if takes_arrays else np.copy if first is as_tensor else as_tensor
        try:
            return call(first)
        except GoldenError as error:
            if takes_arrays and not isinstance(error.__cause__, TypeError):
                raise
            try:
                return call(second)
            except GoldenError as other:
                # The kind of argument that it does not take gives one of these at once.
                raise (other if isinstance(error.__cause__, TypeError | AttributeError) else error) from None


def _with_places(returned: Any, binding: Binding, outputs: Sequence[Operand], is_for_kit: bool) -> list[Array | None]:
    """A golden need not give the inputs that only a run showed to be in-outs. The kit has no place for them."""
    declared = [each for each in outputs if each.port.name not in binding.found_inouts]
    arrays = arrays_of(returned, binding.output_ports, outputs)
    if is_for_kit and not declared:
        raise GoldenUnfit("the operator has no output for its results. Give the inputs that it updates with --inout.")
    if len(declared) in (0, len(outputs)) or (len(arrays) == len(outputs) and not is_for_kit):
        return arrays
    ports = [port for port in binding.output_ports if port.name not in binding.found_inouts]
    own = iter(arrays_of(returned, ports, declared))
    return [*(next(own, None) if each in declared else None for each in outputs), *own]


def _for_golden(values: Array, dtype: DType, is_for_kit: bool) -> Array:
    """The vendor's test kit packs bit masks and has its own small floats. Else a record of bits becomes float32."""
    if is_for_kit and dtype.name == "uint1":
        return np.frombuffer(packed(values, dtype), np.uint8).copy()
    if not dtype.is_narrow_float:
        return values
    if is_for_kit and find_spec("en_dtypes") and (kind := getattr(import_module("en_dtypes"), dtype.name, None)):
        return np.asarray(values.view(kind))
    return widened(values) if values.dtype.names else values


class Goldens:
    """The goldens of one operator's launches. Each file is loaded once."""

    def __init__(self, folder: OperatorFolder, home: HomeThread) -> None:
        self._folder, self._home = folder, home
        self._lock = Lock()
        self._loaded: dict[tuple[FunctionFile, bool], Golden] = {}

    @cached_property
    def _own(self) -> tuple[FunctionFile | None, bool]:
        return folder_golden(self._folder.settings)

    def of(self, launch: Launch, most_work: float = inf) -> Golden | None:
        if callable(launch.golden):
            return Golden(launch.golden, self._folder, self._home, is_asked=True)
        if launch.op or launch.no_golden:
            return None
        if self._folder.layout == "kernel" and not (launch.golden or launch.launcher):
            return None
        file, is_asked = (launch.golden, True) if launch.golden else self._own
        if file is None:
            return None
        with self._lock:
            if (file, is_asked) not in self._loaded:
                self._loaded[file, is_asked] = Golden(file, self._folder, self._home, is_asked)
        return self._loaded[file, is_asked].within(most_work)
