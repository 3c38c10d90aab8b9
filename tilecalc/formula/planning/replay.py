"""Runs every call of a plan on test data, and compares the results with numpy's float64 value of the formula."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from math import prod
from threading import Barrier
from typing import Any

import numpy as np

from tilecalc.formula.language.in_numpy import Array, Disturbance, evaluate
from tilecalc.formula.language.parse import Node
from tilecalc.formula.planning.copies import Counts, Traffic
from tilecalc.formula.planning.in_memory import JUNK, BrokenRule, InMemory, rounded
from tilecalc.formula.planning.plan import WORKSPACE, Operand, Plan
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import ceil_div
from tilecalc.spec.numpy_dtypes import numpy_dtype

# Test values repeat after so many elements. It is a prime, so a wrong offset still shows.
_PERIOD = 65_521
_FLOAT32_STEP = 2.0**-23
_RESULT_STEPS = {"float16": 2.0**-10, "bfloat16": 2.0**-7}
_LEAST_STEPS = {"float16": 2.0**-24}
# The steps of float32 by which a result, or each value on the way to it, may be off.
_STEPS_OF_RESULT, _STEPS_OF_EACH = 128, 16
_DISTURBED_RUNS = 24
_PIECE, _SAMPLE = 2**16, 1000
_HELP = "This is a fault of tilecalc. Please report it, with this command."


def replay(plan: Plan, traffic: Traffic, advance: Progress) -> Iterator[Finding]:
    inputs = [each for each in plan.operands if each.tensor.is_input]
    results = plan.operands[len(inputs) :]
    arrays = _test_data(plan, inputs)
    memories = {each.tensor.name: array.reshape(-1).view(np.uint8) for each, array in zip(inputs, arrays, strict=True)}
    memories |= {each.tensor.name: np.full(each.size_bytes, JUNK, np.uint8) for each in results}
    memories[WORKSPACE] = np.full(plan.workspace_bytes, JUNK, np.uint8)
    try:
        machines = _run_cores(plan, memories, advance)
    except BrokenRule as broken:
        yield Finding(Code.INTERNAL_ERROR, f"In the replay, {broken}.", _HELP)
        return
    if (sum((each.copies for each in machines), Counts()), sum((each.bytes for each in machines), Counts())) != (
        traffic.copies,
        traffic.bytes,
    ):
        yield Finding(Code.INTERNAL_ERROR, "The replay made other copies than the plan counts.", _HELP)
    actuals = [memories[each.tensor.name].view(numpy_dtype(each.dtype.name)).reshape(each.shape) for each in results]
    yield from islice(_wrong_values(plan, arrays, actuals), 1)


def _slabs(plan: Plan, arrays: list[Array]) -> Iterator[tuple[int, list[Array]]]:
    """Each with its place on the first axis. The formula holds for each by itself, and it fits the CPU's cache."""
    signature, largest = plan.program.signature, max(arrays, key=np.size)
    first, length = -len(signature.domain), int(signature.domain[0].times) if signature.domain else 1
    if length == 1 or first in signature.reduced or (signature.cut and signature.cut.axis == first):
        yield 0, arrays
        return
    step = ceil_div(_PIECE * length, largest.size)
    for start in range(0, length, step):
        yield start, [a[start : start + step] if a.ndim == -first and len(a) == length else a for a in arrays]


def _wrong_values(plan: Plan, inputs: list[Array], actuals: list[Array]) -> Iterator[Finding]:
    count, is_exact = len(inputs), plan.program.rows[0].value.is_integer
    for start, slab in _slabs(plan, [*inputs, *actuals]):
        for at, values in enumerate(_values(plan, slab[:count])):
            result, actual, wanted = plan.operands[count + at], slab[count + at].reshape(-1), values.reshape(-1)
            misses = _misses(actual, wanted, result, is_exact)
            for first in _unexplained(plan, slab[:count], at, actual, wanted, misses)[:1] if misses.size else ():
                place = f"{result.label}[{start * prod(result.shape[1:]) + first}]"
                message = f"In the replay, {place} is {actual[first]}, but the formula gives {wanted[first]}."
                yield Finding(Code.INTERNAL_ERROR, message, _HELP, operand=result.label)


def _run_cores(plan: Plan, memories: dict[str, Array], advance: Progress) -> list[InMemory]:
    """Cores that wait for each other need a thread each."""
    meeting = Barrier(plan.block_dim)

    def run(core: int) -> InMemory:
        try:
            with np.errstate(all="ignore"):
                plan.run_core(machine := InMemory(plan, core, memories, meeting.wait))
        except BaseException:
            meeting.abort()
            raise
        advance(core + 1, plan.block_dim)
        return machine

    if not plan.workspace_bytes:
        return list(map(run, plan.cores))
    with ThreadPoolExecutor(plan.block_dim) as pool:
        futures = [pool.submit(run, core) for core in plan.cores]
    return [each.result() for each in sorted(futures, key=lambda each: not isinstance(each.exception(), BrokenRule))]


def _test_data(plan: Plan, inputs: list[Operand]) -> list[Array]:
    """Inputs have both signs, unless that gives NaN, as in a root."""
    for is_signed in (True, False):
        arrays = [_made_up(each, seed, is_signed) for seed, each in enumerate(inputs)]
        if not any(np.isnan(each).any() for each in _values(plan, next(_slabs(plan, arrays))[1])):
            break
    return arrays


def _made_up(operand: Operand, seed: int, is_signed: bool) -> Array:
    generator, dtype, count = np.random.default_rng(seed), operand.dtype, min(operand.size, _PERIOD)
    values: Array = generator.integers(dtype.kind != "bool", 2 if dtype.kind == "bool" else 9, count)
    if dtype.kind == "float":
        values = np.exp2(generator.uniform(-3, 2, count))
    if is_signed and dtype.kind in ("float", "int"):
        values = values * generator.choice((-1, 1), count)
    return np.resize(values.astype(numpy_dtype(dtype.name)), operand.shape)


def _values(plan: Plan, arrays: list[Array], disturb: Disturbance | None = None) -> list[Array]:
    signature, number = plan.program.signature, np.int32 if plan.program.rows[0].value.is_integer else np.float64
    given: dict[str, Any] = {
        port.name: array.astype(number) for port, array in zip(signature.inputs, arrays, strict=True)
    }
    with np.errstate(over="ignore"):
        given |= {name: np.float64(np.float32(value)) for name, value in signature.attrs.items()}
    return list(map(np.asarray, evaluate(signature.formula, signature.roots, given, number, disturb)))


def _as_stored(values: Array, result: Operand) -> Array:
    """Still in float64."""
    if result.dtype.kind == "bool":
        return np.asarray(values != 0, np.float64)
    return rounded(values, numpy_dtype(result.dtype.name)).astype(np.float64)


@np.errstate(all="ignore")
def _misses(actual: Array, wanted: Array, result: Operand, is_exact: bool) -> Array:
    """The positions that are further off than rounding usually is."""
    if is_exact:
        return np.flatnonzero(actual != wanted)
    relative = _RESULT_STEPS.get(result.dtype.name, 0) + _STEPS_OF_RESULT * _FLOAT32_STEP
    sample = np.abs(wanted[:_SAMPLE])
    typical = float(np.median(sample[np.isfinite(sample)])) if np.isfinite(sample).any() else 0
    absolute = _STEPS_OF_EACH * _FLOAT32_STEP * typical + 0.501 * _LEAST_STEPS.get(
        result.dtype.name, result.dtype.is_integer
    )
    found = []
    for start in range(0, wanted.size, _PIECE):
        ours, theirs = actual[start : start + _PIECE].astype(np.float64), wanted[start : start + _PIECE]
        doubted = np.flatnonzero(~(np.abs(ours - theirs) <= relative * np.abs(theirs) + absolute))
        stored = _as_stored(theirs[doubted], result)
        found.append(start + doubted[(ours[doubted] != stored) & ~(np.isnan(ours[doubted]) & np.isnan(stored))])
    return np.concatenate(found) if found else np.zeros(0, int)


@np.errstate(all="ignore")
def _unexplained(plan: Plan, arrays: list[Array], at: int, actual: Array, wanted: Array, misses: Array) -> Array:
    """A difference, a threshold or an overflow can make much of a rounding in float32. Such roundings are tried."""
    result, generator = plan.operands[len(arrays) + at], np.random.default_rng(0)
    lowest = highest = wanted[misses]

    def disturb(node: Node, value: Any, args: Sequence[Any]) -> Any:
        if node.op in ("name", "part", "join", "round", "floor"):
            return value
        size = np.abs(value)
        if node.op in ("sum", "mean"):
            size = getattr(np, node.op)(np.abs(args[0]), axis=node.axes, keepdims=True)
        if node.op == "number":
            return np.float64(np.float32(value))
        steps = _STEPS_OF_EACH * generator.uniform(-1, 1) * generator.integers(0, 2)
        return np.float64(np.float32(value + np.nan_to_num(size, posinf=0) * steps * _FLOAT32_STEP))

    for _ in range(0 if plan.program.rows[0].value.is_integer else _DISTURBED_RUNS):
        other = _values(plan, arrays, disturb)[at].reshape(-1)[misses]
        ours, stored = actual[misses].astype(np.float64), _as_stored(other, result)
        lowest, highest = np.fmin(lowest, other), np.fmax(highest, other)
        spread = highest - lowest
        is_within = (_as_stored(lowest - spread, result) <= ours) & (ours <= _as_stored(highest + spread, result))
        is_left = ~(is_within | (ours == stored) | (np.isnan(ours) & np.isnan(stored)))
        misses, lowest, highest = misses[is_left], lowest[is_left], highest[is_left]
        if not misses.size:
            break
    return misses
