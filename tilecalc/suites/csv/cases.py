"""The cases of a test-case CSV or a profile. Every row becomes a case, or is skipped with its reason."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, Problem, quoted
from tilecalc.model.kernel.workload import workload_of
from tilecalc.results.check import DUPLICATE, Place, Skipped
from tilecalc.spec.case import Case, Input, input_tensors, output_dtype, overridden
from tilecalc.suites.csv.cells import Unusable, operands, overwritten_input
from tilecalc.suites.csv.ops import (
    broadcast_shapes,
    elementwise_op,
    is_in_place,
    overwrites_first_input,
    uses_the_reserve,
)
from tilecalc.suites.csv.table import Cells, read_rows
from tilecalc.suites.jobs import CheckOptions, Job, too_many_cases

_ENABLED = ("", "true", "1", "1.0", "yes", "y", "on")
_DISABLED = ("false", "0", "0.0", "no", "n", "off")


class CsvCases:
    """Streams the file twice: first to refuse a bad or huge one before any case runs, then for the cases."""

    def __init__(self, path: Path, settings: CheckOptions, first_places: dict[str, Place], room_for_cases: int) -> None:
        self._path, self._flags, self._subject = path, settings.flags, settings.subject
        self._settings = settings
        # Shared by all the CSV files of a run.
        self._first_places = first_places
        self.size = 0
        distinct = set()
        for row in read_rows(path, settings.encoding):
            self.size += 1
            if elementwise_op(row.cells.op):
                distinct.add(hash(row.cells._replace(attributes="", output_shapes="", data_ranges="", socs="")))
                if len(distinct) > room_for_cases:
                    raise too_many_cases(path)
        self.case_count = len(distinct)
        try:
            # Rows name no scheme, so the flag's serves all of them or none.
            settings.subject.admit(Case(shape=1, scheme=settings.flags.get("scheme", "auto")))
        except InputError as error:
            raise InputError(*(Problem(problem.text).at(path) for problem in error.records)) from None

    def jobs(self) -> Iterator[Job | Skipped]:
        # A profile repeats the same few rows in every step.
        return jobs_of(self._path, self._settings, self._first_places, lru_cache(maxsize=1024)(self._case_or_reason))

    def _case_or_reason(self, cells: Cells) -> tuple[Case, str] | Unusable:
        try:
            op = _op_to_check(cells)
            case = Case(**_keys(op, cells, self._flags))
            if uses_the_reserve(cells.op) and "reserve" not in self._flags:
                case = case.model_copy(update={"reserve": workload_of(case).chip.arch.api_reserve_bytes})
        except Unusable as unusable:
            return Unusable(unusable.kind, unusable.reason, unusable.severity)
        except InputError as error:
            reason = " ".join(error.problems)
            return Unusable("not a valid case", reason[0].upper() + reason[1:], "error")
        tensors = input_tensors(case)
        out_dtype = output_dtype(case, [dtype for _, dtype in tensors])
        if not self._subject.is_told_every_dtype:
            # A custom op's result, like Less's, follows from its inputs.
            is_out_known = case.op == "custom" or "out_dtype" in self._flags
            dtypes = dict.fromkeys([*(dtype for _, dtype in tensors), *([] if is_out_known else [out_dtype])])
            if len(dtypes) > 1:
                names = " and ".join(dtype.name for dtype in dtypes)
                return Unusable("mixed dtypes", f"The row has {names}, and the host is told only the first dtype.")
        return (
            case,
            f"{case.op}{[(shape, dtype.name) for shape, dtype in tensors]}{out_dtype} {case.alias} {case.reserve}",
        )


def jobs_of(
    path: Path,
    settings: CheckOptions,
    first_places: dict[str, Place],
    case_of: Callable[[Cells], tuple[Any, str] | Unusable],
) -> Iterator[Job | Skipped]:
    """`case_of` gives a row's case, with a text that is equal for equal cases."""
    file = str(path)
    for row in read_rows(path, settings.encoding):
        place, name = Place(file, row.line), row.name or f"line {row.line}"
        found = Unusable("unreadable", row.damage, "error") if row.damage else case_of(row.cells)
        yield job_or_skip(place, name, found, first_places, settings)


def job_or_skip(
    place: Place, name: str, found: tuple[Any, str] | Unusable, first_places: dict[str, Place], settings: CheckOptions
) -> Job | Skipped:
    if isinstance(found, Unusable):
        return Skipped(place, name, found.kind, found.reason, found.severity, settings.strict)
    if (first := first_places.setdefault(found[1], place)) is place:
        return Job(place, name, found[0])
    where = f"line {first.line}" if first.file == place.file else str(first)
    return Skipped(place, name, DUPLICATE, f"A duplicate of {where}.")


def require_enabled(cells: Cells) -> None:
    if cells.enabled.lower() in _DISABLED:
        raise Unusable("disabled", f"The row is disabled: is_enabled is {cells.enabled}.")
    if cells.enabled.lower() not in _ENABLED:
        raise Unusable("unreadable", f"is_enabled is {quoted(cells.enabled)}. Write True or False.", "error")


def _op_to_check(cells: Cells) -> str:
    op = elementwise_op(cells.op)
    if op or cells.enabled.lower() in _DISABLED:
        require_enabled(cells)
    if op is None:
        raise Unusable("not elementwise", f"The op {quoted(cells.op)} is not known to be elementwise.")
    return op


def _keys(op: str, cells: Cells, flags: dict[str, Any]) -> dict[str, Any]:
    tensors, out_dtype = operands(cells, is_in_place(cells.op))
    dtypes = [dtype for _, dtype in tensors]
    shapes = broadcast_shapes(cells.op, [shape for shape, _ in tensors], cells.attributes)
    tensors = list(zip(shapes, dtypes, strict=True))
    alias = 0 if overwrites_first_input(cells.op) else overwritten_input(cells)
    if "dtype" in flags:
        # The flag retypes every input, and the output with them unless it has a type of its own, as Less's has.
        tensors = [(shape, flags["dtype"]) for shape, _ in tensors]
        out_dtype = None if out_dtype in dtypes else out_dtype
    keys = {"op": op, "inputs": [Input(*tensor) for tensor in tensors], "dtype": dtypes[0], "out_dtype": out_dtype}
    return overridden(keys | {"alias": alias}, flags)
