"""Tensors for goldens that are written with PyTorch. Nothing here imports it unless a golden does."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np

from tilecalc.native.launch.arrays import Array, numpy_dtype
from tilecalc.spec.dtypes import TENSOR_DTYPES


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
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16).copy()).view(torch.bfloat16)
    return torch.from_numpy(array.copy())


def as_array(value: Any) -> Array:
    torch = sys.modules.get("torch")
    if not (torch and isinstance(value, torch.Tensor)):
        return np.asarray(value)
    if value.dtype == torch.bfloat16:
        return np.asarray(value.view(torch.int16).numpy(force=True)).view(numpy_dtype(TENSOR_DTYPES["bfloat16"]))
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
