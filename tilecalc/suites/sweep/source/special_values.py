"""Values that break things: small cases that agreed with the golden are run again with other values."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from math import inf, nan

from tilecalc.native.launch.arrays import is_inexact, part_name
from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.inputs import LARGEST_INTEGER
from tilecalc.spec.tensors import DataRange, SpecialRange
from tilecalc.suites.sweep.source.bench import Attempt, Tried
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState

_RANGES = (
    # A division by a sum, a norm or a maximum.
    SpecialRange(0, 0),
    # An epsilon in the wrong place, or squares in float16.
    SpecialRange(-1e-4, 1e-4),
    # A series that takes over below the ordinary values; ties, and the ends of a domain, which chance never gives.
    SpecialRange(-0.125, 0.125, (2.5, -2.5, 1, -1)),
    # An Exp that overflows.
    SpecialRange(-100, 100),
    # A maximum that starts from 0, or takes in the padding.
    SpecialRange(-300, -200),
    # A sum or a square in float16.
    SpecialRange(-10_000, 10_000),
    SpecialRange(-4, 4, (nan,)),
    SpecialRange(-4, 4, (inf, -inf)),
)
# Past the range of int32, where the dtype has such numbers. Their squares still fit in float32.
_HUGE, _HUGE_HALF = SpecialRange(-1e15, 1e15), SpecialRange(-60_000, 60_000)
# Enough for several rows, and for values in every part of a range.
_WANTED_ELEMENTS = 1024
_MOST_CASES = 24
_SHARE_OF_BUDGET = 0.1

_Agreed = tuple[SweptCase, Tried]
_Data = tuple[tuple[str, SpecialRange], ...]


def try_special_values(state: SweepState) -> None:
    """These cases do not count towards the number that was asked for, unless they show a new fault."""
    deadline = state.bench.costs.spent_seconds + _SHARE_OF_BUDGET * state.keys.budget
    for case, tried in _cases_to_repeat(state):
        if state.bench.costs.spent_seconds > deadline:
            return
        own = dict(case.overrides)
        inputs = state.operator.bind(state.launches.of(case)).inputs
        floats = [each for each in inputs if is_inexact(each.dtype) and not each.data]
        repeated = [
            case._replace(overrides=tuple((own | {"data": (*own.get("data", ()), *data)}).items()))
            for data in (*_special_floats(state, floats), *_large_integers(inputs, tried))
        ]
        results = state.bench.run([Attempt(each, LEAST_LIMIT_SECONDS) for each in repeated])
        for each, result in zip(repeated, results, strict=True):
            state.ledger.add_extra(each, result)
            state.ledger.golden.special_cases += bool(
                isinstance(result, Tried) and result.golden and result.golden.outputs
            )


def _cases_to_repeat(state: SweepState) -> list[_Agreed]:
    """One for each setting and tiling key. Where they are too many, each dtype row and each key comes first."""

    def distance(entry: _Agreed) -> float:
        ratio = max(entry[1].elements, 1) / _WANTED_ELEMENTS
        return max(ratio, 1 / ratio)

    nearest: dict[tuple[object, ...], _Agreed] = {}
    for case, tried in sorted(state.ledger.agreed, key=distance):
        nearest.setdefault((case.setting.row, tried.tiling_key, case.setting.attrs), (case, tried))
    seen: set[object] = set()
    firsts: list[_Agreed] = []
    others: list[_Agreed] = []
    for (row, key, _), entry in nearest.items():
        (others if {row, key} <= seen else firsts).append(entry)
        seen |= {row, key}
    return [*firsts, *others][:_MOST_CASES]


def _special_floats(state: SweepState, floats: list[Operand]) -> Iterator[_Data]:
    # Smaller inputs are weights and settings, which have their own domains.
    largest = max((each.size for each in floats), default=0)
    ports = {each.port.name: each.dtype for each in floats if each.size == largest}
    if ports:
        yield from (tuple((name, values) for name in ports) for values in _RANGES)
        yield tuple((name, _HUGE_HALF if part_name(dtype) == "float16" else _HUGE) for name, dtype in ports.items())
    stated = {
        each.port.name: _extremes(ranges) for each in floats if (ranges := state.value_ranges.get(each.port.name))
    }
    yield from dict.fromkeys(tuple(zip(stated, ranges, strict=True)) for ranges in zip(*stated.values(), strict=True))


def _large_integers(inputs: Sequence[Operand], tried: Tried) -> Iterator[_Data]:
    """Arithmetic that goes through a float loses their last digits, and a signed type loses half of the unsigned."""
    if not (inputs and tried.golden) or any(is_inexact(each.dtype) for each in inputs):
        return
    first = inputs[0]
    # Otherwise it may hold indices.
    has_result_for_each = tried.golden.compared == first.size * len(tried.golden.outputs)
    if has_result_for_each and first.dtype.kind != "bool" and not first.data:
        # Their products with the other inputs still fit. In 8 bits that would leave nothing large.
        room, held = LARGEST_INTEGER if first.dtype.bytes > 1 else 1, first.dtype.values
        yield ((first.port.name, SpecialRange(held.start // room, (held.stop - 1) // room)),)


def _extremes(ranges: list[DataRange]) -> list[SpecialRange]:
    """Those of the smallest, the middle and the largest magnitude."""
    ordered = sorted(dict.fromkeys(ranges), key=lambda each: max(abs(each.lowest), abs(each.highest)))
    return [SpecialRange(*astuple(ordered[at])) for at in (0, len(ordered) // 2, -1)]
