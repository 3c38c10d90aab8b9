"""How the toolkit spells dtypes and describes a tensor."""

from collections.abc import Sequence
from typing import Any

from tilecalc.spec.dtypes import DType

# Where its name for a dtype is not ours.
_NAMES = {"float32": "float", "bfloat16": "bf16", "float64": "double"}


def ge_type(dtype: DType) -> str:
    return f"DT_{_NAMES.get(dtype.name, dtype.name).upper()}"


def described_port(name: str, dtypes: Sequence[DType]) -> dict[str, Any]:
    """For the file that msopgen makes a project from."""
    types = [each.name if each.name == "bfloat16" else _NAMES.get(each.name, each.name) for each in dtypes]
    return {"name": name, "param_type": "required", "format": ["ND"] * len(types), "type": types}
