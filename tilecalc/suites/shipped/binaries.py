"""The dtype rows that an operator's package builds for one chip. An OpDef that several chips share may list more."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError
from tilecalc.files import read_json
from tilecalc.native.source.definition import Definition, DtypeRow, Port
from tilecalc.spec.dtypes import TENSOR_DTYPES, find_dtype
from tilecalc.spec.entries import as_list


def unbuilt_rows(folder: Path, definition: Definition, socs: Iterable[str]) -> dict[DtypeRow, str]:
    """Each with the list that lacks it. A list that has none of the rows says nothing."""
    for file in (each for soc in socs for each in sorted(folder.glob(f"op_host/config/{soc}/*_binary.json"))):
        with suppress(InputError, LookupError, TypeError):
            if (document := read_json(file))["op_type"] == definition.name:
                unbuilt = [row for row in definition.rows if not _is_among(document["op_list"], definition, row)]
                if len(unbuilt) < len(definition.rows):
                    return dict.fromkeys(unbuilt, str(file.relative_to(folder)))
    return {}


def _is_among(binaries: Sequence[Any], definition: Definition, row: DtypeRow) -> bool:
    return any(
        _agree(each["inputs"], definition.inputs, row.inputs)
        and _agree(each["outputs"], definition.outputs, row.outputs)
        for each in binaries
    )


def _agree(tensors: Sequence[Any], ports: Sequence[Port], dtypes: Sequence[str]) -> bool:
    """A port's entry is a tensor, a list of them, or null."""
    wanted = {port.name: dtype for port, dtype in zip(ports, dtypes, strict=True)}
    listed = (
        (each["name"], find_dtype(each["dtype"], TENSOR_DTYPES)) for entry in tensors for each in as_list(entry) if each
    )
    return all(dtype is None or wanted.get(name, dtype.name) == dtype.name for name, dtype in listed)
