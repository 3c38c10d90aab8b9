"""The cases in the rows of a TTK file, or of cann-bench's cases.csv."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.files import read_text
from tilecalc.suites.csv.cases import require_enabled
from tilecalc.suites.csv.cells import (
    Group,
    Unusable,
    attributes,
    data_bounds,
    first_format,
    groups_by_position,
    output_positions,
    tensor_groups,
)
from tilecalc.suites.csv.ops import is_in_place
from tilecalc.suites.csv.table import Cells, Row
from tilecalc.suites.shipped.signatures import Signatures
from tilecalc.suites.shipped.written import ApiCall, Argument, KernelCall, WrittenCase, WrittenTensor, value_range

# PyTorch's notation, as in `schema: scale(Tensor x, Tensor? bias=None, float factor=1.0) -> Tensor y`.
_SCHEMA = re.compile(r"^\s*schema:[^(]*\((.*?)\)\s*->", re.MULTILINE | re.DOTALL)
_SCHEMA_TENSOR = re.compile(r"\bTensor\S*\s+(\w+)")


class TableCalls:
    def __init__(self, path: Path, signatures: Signatures) -> None:
        self._signatures = signatures
        self._bench_names: list[str] = []
        with suppress(InputError):
            if schema := _SCHEMA.search(read_text(path.with_name("proto.yaml"))):
                self._bench_names = _SCHEMA_TENSOR.findall(schema[1])

    def case(self, row: Row) -> WrittenCase:
        call: KernelCall | ApiCall | Unusable
        try:
            if row.damage:
                raise Unusable("unreadable", row.damage, "error")
            require_enabled(row.cells)
            call = self.call(row.cells)
        except Unusable as unusable:
            call = unusable
        return WrittenCase(row.line, row.name, call, row.cells.socs)

    def call(self, cells: Cells) -> KernelCall | ApiCall:
        """Raises Unusable."""
        attrs = attributes(cells.attributes)
        if cells.kind in ("kernel", "profile"):
            inputs, outputs = tensor_groups(cells)
            results = [[WrittenTensor(*tensor) for tensor in group] for group in outputs]
            return KernelCall(cells.op, list(_with_values(inputs, cells)), results, attrs, format=first_format(cells))
        groups = list(_with_values(groups_by_position(cells), cells))
        names, written = self._bench_names, set()
        if cells.kind == "aclnn":
            names = self._signatures.tensor_names(cells.op, len(groups)) or []
            written = set() if is_in_place(cells.op) else output_positions(cells, len(groups), in_place=False)
        arguments = [
            Argument(name, ("absent", "tensor", "tensors")[min(len(group), 2)], group, is_output=at in written)
            for at, (group, name) in enumerate(zip(groups, [*names, *[""] * len(groups)], strict=False))
        ]
        return ApiCall(cells.op, [*arguments, *(Argument(str(name), "value", value=attrs[name]) for name in attrs)])


def _with_values(groups: list[Group], cells: Cells) -> Iterator[list[WrittenTensor]]:
    bounds = data_bounds(cells.data_ranges)
    if len(bounds) == 1:
        bounds *= len(groups)
    elif len(bounds) == sum(map(bool, groups)):
        # Some files leave out the ranges of the tensors that they leave out.
        remaining = iter(bounds)
        bounds = [next(remaining) if group else None for group in groups]
    for group, pair in zip(groups, [*bounds, *[None] * len(groups)], strict=False):
        yield [WrittenTensor(*tensor, value_range(*pair) if pair else None) for tensor in group]
