"""What no case of a sweep reached: tiling keys, and lines of the kernel."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple

from tilecalc.errors import TilecalcError, counted, printable
from tilecalc.native.builds.line_table import LineTable
from tilecalc.native.builds.symbols import FileLine
from tilecalc.native.paths import shown_path
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import SweepCoverage, listed
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import changed
from tilecalc.suites.sweep.source.state import SweepState
from tilecalc.threads import side_by_side

_LENGTHS = (1, 64, 255, 2**12, 2**15 + 1, 2**18, 2**21 + 1, 2**25)
_MOST_QUESTIONS = 150
_CHIP_KEYS = {"cores", "ub", "soc", "platform"}


class UnreachedKeys(NamedTuple):
    # The host chooses these, but only for cases that the user's flags exclude.
    ruled_out: tuple[int, ...]
    others: tuple[int, ...]
    # Why the others may be fine, or "".
    excuse: str


def unreached_keys(state: SweepState) -> UnreachedKeys:
    keys, unreached = state.keys, state.ledger.declared_keys - state.ledger.reached_keys
    chosen = unreached & state.unchecked_keys.keys()
    others = unreached - chosen
    for _, launch in zip(range(_MOST_QUESTIONS), _excluded_launches(state), strict=False):
        if not others:
            break
        with suppress(TilecalcError):
            others.discard(state.operator.ask_host(launch).tiling_key)
    excuse = ""
    others |= chosen
    if keys.attrs or keys.data or keys.templates or "launcher" in keys.launch or keys.launch.keys() & _CHIP_KEYS:
        excuse = "The shapes, attributes or chip that you gave may rule that out."
    elif state.launches.definition.tells_chips_apart:
        excuse = "That may be for another chip, since the host asks which chip it runs on."
    return UnreachedKeys(tuple(sorted(unreached - others)), tuple(sorted(others)), "" if chosen else excuse)


def _excluded_launches(state: SweepState) -> Iterator[Launch]:
    """Like the cases that ran, but with the dtypes and the lengths that the user's limits keep out."""
    keys = state.keys
    by_path = {(tried.tiling_key, tried.host_reached): case for case, tried in state.ledger.coverage.judged()}
    cases = list(by_path.values())[:12]
    limits_lengths = keys.dims or keys.model_fields_set & {"max_elements", "cases", "budget"}
    rescaled = [other for case in cases[:1] for other in _rescaled(case)] if limits_lengths else []
    yield from map(state.launches.of, rescaled)
    if not (keys.dtypes or keys.launch.keys() & {"dtype", "out_dtype"}):
        return
    rows = {(row.inputs[:1], row.outputs[:1]) for row in state.launches.definition.rows}
    rows -= {(each.row.inputs[:1], each.row.outputs[:1]) for each in state.settings}
    for case, (inputs, outputs) in product([*cases, *rescaled], sorted(rows)):
        dtypes = [TENSOR_DTYPES.get(name) for name in (*inputs, *outputs)]
        if dtypes and None not in dtypes:
            launch = state.launches.of(case)
            tensors = tuple(each._replace(dtype=None) for each in launch.inputs)
            picks = {"dtype": dtypes[0], "out_dtype": dtypes[-1], "row": None}
            yield launch.model_copy(update={**picks, "inputs": tensors})


def _rescaled(case: SweptCase) -> Iterator[SweptCase]:
    for length, axis in product(_LENGTHS, reversed(range(len(case.lengths)))):
        yield case.at(changed(case.form.least, axis, length))


def key_finding(state: SweepState, unreached: UnreachedKeys) -> Finding:
    keys = unreached.others
    message = f"No case reached tiling key{'s' * (len(keys) > 1)} {listed(keys)}, so that code is not checked."
    advice = (
        "Give shapes or attributes for which the host chooses it. If the host never does, remove the key from the "
        "kernel."
    )
    if chosen := {key: state.unchecked_keys[key].size for key in keys if key in state.unchecked_keys}:
        message += f" The host chooses {listed(chosen)}, first for {counted(min(chosen.values()), 'element')}."
        advice = "Those cases were too large or too slow. Give more time with --budget."
    return Finding(
        Code.UNREACHED,
        f"{message} {unreached.excuse}".rstrip(),
        advice,
        severity_override=None if unreached.excuse else "warning",
    )


def measured(state: SweepState, unreached: UnreachedKeys) -> SweepCoverage:
    coverage = state.ledger.coverage
    tables = side_by_side([partial(LineTable, library) for library in coverage.by_library], state.cpus)
    lines: dict[FileLine, bool] = {}
    for table, reach in zip(tables, coverage.by_library.values(), strict=True):
        is_ruled_out = reach.declared_keys & {*unreached.ruled_out} and not reach.declared_keys & {*unreached.others}
        for line, has_run in table.lines(reach.blocks, with_other_keys=not is_ruled_out).items():
            lines[line] = has_run or lines.get(line, False)
    judged = [tried for _, tried in coverage.judged()]
    checked = [tried for tried in judged if tried.values != "none"]
    largest_with_values = max((tried.elements for tried in checked), default=0)
    return SweepCoverage(
        by_line={(shown_path(file), line): has_run for (file, line), has_run in sorted(lines.items())},
        cores=max((tried.block_dim for tried in judged), default=0),
        cores_with_values=max((tried.cores for tried in checked), default=0),
        steps=max((max(tried.steps) for tried in checked), default=0),
        largest_with_values=largest_with_values,
        largest_with_offsets=coverage.largest_with_offsets,
        largest_in_every_dtype=min(coverage.largest.values(), default=0),
    )


def line_finding(coverage: SweepCoverage) -> Finding:
    by_file: dict[str, list[str]] = {}
    for file, first, last in coverage.unreached:
        by_file.setdefault(file, []).append(f"{first}-{last}" if last > first else str(first))
    places = listed((f"{printable(file)}:{listed(spans, 6)}" for file, spans in by_file.items()), 4, "; ")
    file, line, _ = coverage.unreached[0]
    return Finding(
        Code.UNREACHED,
        f"No case reached {counted(coverage.lines - coverage.reached, 'line')} of the kernel: {places}.",
        "If that code matters, give a case that reaches it. --lcov FILE writes all the lines for a coverage viewer.",
        file=file,
        line=line,
    )
