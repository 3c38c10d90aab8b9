"""tilecalc's dtypes as numpy's. An element of fewer than 8 bits has a byte to itself there."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from tilecalc.spec.dtypes import DType

_IN_ML_DTYPES = {
    **{name: name for name in ("bfloat16", "float8_e4m3fn", "float8_e5m2", "int4")},
    "float8_e8m0": "float8_e8m0fnu",
    "float4_e2m1": "float4_e2m1fn",
}
# Neither numpy nor ml_dtypes has these.
_SUBSTITUTES: dict[str, Any] = {
    "uint1": np.bool_,
    "complex32": [("real", np.float16), ("imag", np.float16)],
    **{name: [(name, np.uint8)] for name in ("hifloat8", "float4_e1m2")},
}


@cache
def numpy_dtype(dtype: DType | str) -> np.dtype[Any]:
    name = str(dtype)
    kind = getattr(import_module("ml_dtypes"), _IN_ML_DTYPES[name]) if name in _IN_ML_DTYPES else None
    found: np.dtype[Any] = np.dtype(kind or _SUBSTITUTES.get(name, name))
    return found
