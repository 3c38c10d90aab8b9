"""The JSON report of a plan, read back for its values."""

from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import InputError, quoted
from tilecalc.results.findings import FORMAT_VERSION


class StoredPlan(NamedTuple):
    # The case's keys, with the block dim that the values are for.
    keys: dict[str, Any]
    tiling: Any


def stored_plan(document: object, path: Path) -> StoredPlan | None:
    """None if the document is not a report at all."""
    if not (isinstance(document, dict) and "format_version" in document):
        return None
    if (version := document["format_version"]) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"the report {path} has format version {quoted(version)}. Use a newer tilecalc.", key="tiling")
    # The report of a run has a case and a tiling too.
    if document.get("tiling") is None or not isinstance(document.get("case"), dict) or "operator" in document:
        raise InputError(
            f"the report {path} has no values of a plan. Give one that plan or verify wrote for a plan.", key="tiling"
        )
    return StoredPlan({**document["case"], "block_dim": document.get("block_dim")}, document["tiling"])
