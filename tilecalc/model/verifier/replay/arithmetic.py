"""The ops in numpy, whole and as masked vector calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tilecalc.formula.language.in_numpy import op_value
from tilecalc.model.verifier.replay.tensors import Array
from tilecalc.rules.vector import VectorCall


def cast(values: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.kind == "u" and values.dtype.kind not in "iub":
        # C leaves a negative float to unsigned undefined, and numpy's fast and slow paths then differ.
        values = values.astype(np.int64)
    return values.astype(dtype, copy=False)


def issue_calls(op: str, calls: Sequence[VectorCall], sources: Sequence[Array], result: Array) -> None:
    """Run each kind of call on every step of a batch at once. What no call covers is left as it was."""
    for offset, mask, repeat, times in calls:
        # Only a full mask is ever repeated, so the active elements of these calls are one run.
        active = slice(offset, offset + times * repeat * mask)
        result[:, active] = op_value(op, [source[:, active] for source in sources])


def differences(op: str, result: Array, expected: Array) -> Array | None:
    """Where two arrays differ, or None if nowhere."""
    bits = f"u{result.itemsize}"
    differs: Array = result.view(bits) != expected.view(bits)
    if not differs.any():
        return None
    if op == "exp":
        # numpy's exp may differ in the last place between its vector and scalar paths.
        differs &= ~np.isclose(result.astype(np.float64), expected.astype(np.float64), rtol=2**-7, atol=0)
    return differs
