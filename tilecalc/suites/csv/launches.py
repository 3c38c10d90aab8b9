"""The rows of a test-case CSV or a profile as launches of one operator. Rows of other ops are skipped."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from pathlib import Path
from typing import Any

from tilecalc.errors import counted
from tilecalc.native.source.definition import Port
from tilecalc.results.check import Place, Skipped
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor
from tilecalc.suites.csv.cases import jobs_of, require_enabled
from tilecalc.suites.csv.cells import (
    Group,
    Unusable,
    attributes,
    data_bounds,
    first_format,
    parse_literal,
    tensor_groups,
)
from tilecalc.suites.csv.ops import ops_of
from tilecalc.suites.csv.table import Cells, has_tensors, read_rows
from tilecalc.suites.jobs import Job, too_many_cases
from tilecalc.suites.shipped.keys import row_of_format
from tilecalc.suites.shipped.launches import LaunchMaker
from tilecalc.suites.shipped.tables import TableCalls


class CsvLaunches:
    def __init__(
        self,
        path: Path,
        is_named: bool,
        launch_maker: LaunchMaker,
        first_places: dict[str, Place],
        room_for_cases: int,
    ) -> None:
        self._path, self._launch_maker, self._first_places = path, launch_maker, first_places
        self._definition, self._settings = launch_maker.definition, launch_maker.settings
        self._calls = TableCalls(path, launch_maker.files.signatures)
        self.size = 0
        distinct: dict[str, set[int]] = {}
        # A row of totals or of units names no op.
        ops: dict[str, None] = {}
        is_profile = False
        for row in read_rows(path, self._settings.encoding):
            self.size += 1
            is_profile = row.cells.kind == "profile"
            distinct.setdefault(row.cells.op, set()).add(hash(row.cells))
            if row.cells.op and row.cells.op not in ops and has_tensors(row.cells):
                ops[row.cells.op] = None
        self._ops = ops_of(self._definition.name, list(ops or distinct), may_differ=is_named and not is_profile)
        self.case_count = sum(len(distinct[op]) for op in self._ops)
        if self.case_count > room_for_cases:
            raise too_many_cases(path)

    def jobs(self) -> Iterator[Job | Skipped]:
        return jobs_of(self._path, self._settings, self._first_places, lru_cache(maxsize=1024)(self._launch_or_reason))

    def _launch_or_reason(self, cells: Cells) -> tuple[Launch, str] | Unusable:
        try:
            if cells.op not in self._ops:
                raise self._launch_maker.another_op(cells.op)
            require_enabled(cells)
            if cells.kind in ("aclnn", "bench"):
                return self._launch_maker.of_call(self._calls.call(cells), self._path)
            return self._launch_maker.of_keys(self._keys(cells), is_exact=True)
        except Unusable as unusable:
            return Unusable(unusable.kind, unusable.reason, unusable.severity)

    def _keys(self, cells: Cells) -> dict[str, Any]:
        """A row that is meant for the kernel must fit it exactly."""
        definition = self._definition
        inputs, outputs = tensor_groups(cells)
        is_flat = cells.kind == "profile" and _has_list(definition.inputs)
        tensors = _named(inputs, None if is_flat else definition.inputs)
        fits = len(outputs) == len(definition.outputs) or len(definition.outputs) == 1
        results = (
            _named(outputs, definition.outputs if len(outputs) == len(definition.outputs) else None) if fits else []
        )
        attrs = attributes(cells.attributes)
        # The values of a constant input are listed among the attributes.
        constants = {port.name for port in definition.inputs} - {each.name for each in definition.attributes}
        data = {name: attrs.pop(name) for name in list(attrs) if name in constants}
        ranges = {} if is_flat else dict(_ranges(cells.data_ranges, definition.inputs, inputs))
        keys: dict[str, Any] = {"inputs": tensors, "results": results, "attrs": attrs, "data": ranges | data}
        if "dtype" in self._settings.flags:
            return keys
        if not results and (dtypes := _output_dtypes(cells)):
            return keys | {"out_dtype": dtypes[0]}
        return keys | row_of_format(definition, keys, first_format(cells))


def _has_list(ports: Sequence[Port]) -> bool:
    return any(port.presence == "dynamic" for port in ports)


def _named(groups: list[Group], ports: Sequence[Port] | None) -> list[Tensor]:
    """By position, so that an absent optional tensor keeps its place."""
    if ports is not None and any(groups[len(ports) :]):
        reason = f"The row has {counted(len(groups), 'input')}, but the operator has {len(ports)}."
        raise Unusable("not for this operator", reason, "error")
    return [Tensor(ports[at].name if ports else None, *tensor) for at, group in enumerate(groups) for tensor in group]


def _output_dtypes(cells: Cells) -> list[str]:
    names = parse_literal(cells.outputs) if cells.kind == "kernel" else cells.outputs.split(";")
    return [name for name in names if isinstance(name, str) and name[:1].isalpha() and name != "N/A"]


def _ranges(cell: str, ports: Sequence[Port], groups: list[Group]) -> Iterator[tuple[str, str]]:
    """Only of indices and constants. Values that tilecalc chooses allow more checks."""
    dtypes = {dtype for group in groups for _, dtype in group}
    for port, group, bounds in zip(ports, groups, data_bounds(cell), strict=False):
        if not (group and bounds):
            continue
        with suppress(ValueError):
            lowest, highest = map(float, bounds)
            if lowest == highest:
                yield port.name, bounds[0]
            elif group[0][1].is_integer and len(dtypes) > 1 and isfinite(highest - lowest):
                yield port.name, f"{bounds[0]}..{bounds[1]}"
