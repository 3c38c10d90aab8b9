from functools import cache

import pytest

from tests.operators.table import PATTERNS_FOLDER, PORTS_FOLDER, TWINS_FOLDER
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

operator = cache(Operator)


@pytest.fixture
def twins():
    return lambda form="right", **keys: operator(TWINS_FOLDER).run(Launch(attrs={"form": form}, **keys))


@pytest.fixture
def patterns():
    def run(kind, diagonal=0, **keys):
        return operator(PATTERNS_FOLDER).run(Launch(attrs={"kind": kind, "diagonal": diagonal}, **keys))

    return run


@pytest.fixture
def ports():
    def run(inputs=(), data=None, results=("y=6",), **keys):
        tensors = ["parts=40", "parts=40", "indices=6", "counter=1", *inputs]
        launch = Launch(inputs=tensors, results=results, data={"stride": [1], **(data or {})}, **keys)
        return operator(PORTS_FOLDER).run(launch)

    return run
