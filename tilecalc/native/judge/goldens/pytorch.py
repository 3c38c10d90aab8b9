"""Tensors for goldens that are written with PyTorch. Nothing here imports it unless a golden does."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np

from tilecalc.native.launch.arrays import Array, widened
from tilecalc.spec.dtypes import parse_tensor_dtype
from tilecalc.spec.numpy_dtypes import numpy_dtype

# The dtypes that PyTorch and ml_dtypes both have, and that pass between them only as integers.
_BITS = {"bfloat16": "int16", **dict.fromkeys(("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"), "uint8")}


def names_tensors(function: Callable[..., Any]) -> bool:
    """Whether a parameter's annotation says so."""
    return any("Tensor" in str(each) for each in getattr(function, "__annotations__", {}).values())


def uses_pytorch(function: Callable[..., Any]) -> bool:
    known = (function, *getattr(function, "__globals__", {}).values())
    homes = (each.__name__ if isinstance(each, ModuleType) else getattr(each, "__module__", "") for each in known)
    own = getattr(getattr(function, "__code__", None), "co_names", ())
    return any(str(name).partition(".")[0] == "torch" for name in chain(own, homes))


def as_tensor(array: Array) -> Any:
    torch = import_module("torch")
    if array.dtype.name in _BITS and hasattr(torch, array.dtype.name):
        return torch.from_numpy(array.view(_BITS[array.dtype.name]).copy()).view(getattr(torch, array.dtype.name))
    return torch.from_numpy((widened(array) if array.dtype.kind == "V" else array).copy())


def as_array(value: Any) -> Array:
    torch = sys.modules.get("torch")
    if not (torch and isinstance(value, torch.Tensor)):
        return np.asarray(value)
    for name, bits in _BITS.items():
        if value.dtype == getattr(torch, name, None):
            as_bits = value.view(getattr(torch, bits)).numpy(force=True)
            return np.asarray(as_bits).view(numpy_dtype(parse_tensor_dtype(name)))
    return np.asarray(value.numpy(force=True))


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Otherwise the order of a sum would depend on the machine, and idle threads would take the kernels' CPUs."""
    if not (torch := sys.modules.get("torch")):
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
