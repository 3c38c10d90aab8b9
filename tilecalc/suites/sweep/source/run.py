"""Sweeping one operator: probe it, try the edges that the probes show, and shrink each fault."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit, naming_limits, usable_cpus
from tilecalc.native.launch.skeleton import needs_launcher
from tilecalc.native.operator import Operator, chip_named_by
from tilecalc.native.source.folder import find_operator
from tilecalc.progress import Progress, no_progress
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.deep import try_deep
from tilecalc.suites.sweep.source.formats import try_other_formats
from tilecalc.suites.sweep.source.host_memory import question_hosts
from tilecalc.suites.sweep.source.key_values import check_values_of_every_key
from tilecalc.suites.sweep.source.keys import keys_for
from tilecalc.suites.sweep.source.largest import try_largest
from tilecalc.suites.sweep.source.ledger import verdict_of
from tilecalc.suites.sweep.source.ordinary import OrdinaryCases
from tilecalc.suites.sweep.source.shrink import shrink_all
from tilecalc.suites.sweep.source.special_values import try_special_values
from tilecalc.suites.sweep.source.state import SweepState
from tilecalc.suites.sweep.source.summary import summarise
from tilecalc.suites.sweep.source.survey import Ground, survey

# The parts of the budget.
_SURVEY, _LARGEST, _ORDINARY, _DEEP, _SHRINKING = 0.2, 0.35, 0.2, 0.1, 0.15
# So that the largest cases, which run beside the ordinary ones, count towards the number that was asked for.
_ROOM_FOR_LARGEST = 24


def sweep_on_each_chip(
    path: Path, flags: Mapping[str, Any], advance: Progress = no_progress, cpus: int | None = None
) -> list[OperatorSweep]:
    """Where neither a flag nor its tilecalc.toml names a chip, there is one sweep for each build that it lists."""
    socs = _listed_socs(path, flags)
    if not socs[1:]:
        return [sweep_operator(path, flags, advance, cpus)]
    return [replace(sweep_operator(path, {**flags, "soc": soc}, advance, cpus), among_socs=soc) for soc in socs]


def _listed_socs(path: Path, flags: Mapping[str, Any]) -> list[str]:
    # The sweep itself says what is wrong.
    with suppress(InputError):
        folder = find_operator(path)
        if not chip_named_by(Launch(**keys_for(folder.path, flags, folder.entry).launch)):
            folders = (find_operator(path, target=each) for each in folder.listed_targets)
            return [chip.name for each in folders for chip in each.chips_to_sweep]
    return []


def sweep_operator(
    path: Path, flags: Mapping[str, Any], advance: Progress = no_progress, cpus: int | None = None
) -> OperatorSweep:
    """Trouble with the operator, or with the flags for it, is told by the verdict."""
    name = path.resolve().name
    try:
        folder = find_operator(path)
        name = folder.name
        keys = keys_for(folder.path, flags, folder.entry)
        with naming_limits(), Operator(path, keys.build_options, chip_named_by(Launch(**keys.launch))) as operator:
            if folder.layout == "kernel" and "launcher" not in keys.launch:
                problem = f"{path} is a kernel with no host, so nothing can tile other shapes. Add --launcher FILE."
                raise needs_launcher(operator.direct_kernel, problem)
            state = SweepState(operator, keys, advance, cpus or usable_cpus())
            return operator.home.serve(lambda: sweep_with(state))
    except InputError as error:
        return OperatorSweep(name, path, verdict_of(error), error.records)


def sweep_with(state: SweepState) -> OperatorSweep:
    grounds: list[Ground] = []
    try:
        _try_cases(state, grounds)
    except MachineLimit as limit:
        # What was found so far still holds.
        state.ledger.obstacles.setdefault(Verdict.INCOMPLETE, str(limit))
    state.ledger.settle_size_limits()
    state.ledger.settle_doubts()
    if state.limits:
        state.limits.name_in_faults(state.ledger)
    return summarise(state, grounds)


def _try_cases(state: SweepState, grounds: list[Ground]) -> None:
    # Or the search would blame its guesses for a golden that cannot be loaded.
    state.operator.goldens.of(Launch(**state.keys.launch))
    state.allow(_SURVEY)
    by_attrs = survey(state)
    grounds += [ground for alike in by_attrs for ground in alike]
    ordinary, has_failed = OrdinaryCases(state, grounds), state.ledger.has_failed

    def most_ordinary(_: SweepState) -> None:
        state.allow(_ORDINARY)
        ordinary.try_until(state.count - _ROOM_FOR_LARGEST * len(by_attrs))

    def largest(branch: SweepState) -> None:
        # The verdict is then known, and its user is waiting to mend the error.
        branch.allow(_LARGEST / 4 if has_failed else _LARGEST)
        for alike in filter(None, by_attrs):
            try_largest(branch, alike, has_failed)

    state.side_by_side(most_ordinary, largest)
    state.allow(_DEEP)
    try_other_formats(state)
    try_deep(state, grounds)
    ordinary.try_until(state.count)
    state.allow(_SHRINKING)
    check_values_of_every_key(state, grounds)
    try_special_values(state)
    question_hosts(state)
    shrink_all(state)
