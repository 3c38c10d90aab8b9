"""The cases that failed in sweeps of an operator, as a config."""

import os
from pathlib import Path
from typing import Any

from tilecalc.results.operator_sweep import (
    OperatorSweep,
    listed,
)
from tilecalc.results.run_report import RunReport
from tilecalc.results.sweep import Failure
from tilecalc.spec.shapes import format_shape


def failures_config(sweeps: list[OperatorSweep], folder: Path) -> dict[str, Any]:
    """One case for each launch that failed. Paths lead from `folder`, where the config will lie."""
    by_command: dict[str, list[Failure[RunReport]]] = {}
    for fault in (each for sweep in sweeps for each in sweep.failures if each.count):
        by_command.setdefault(fault.report.command, []).append(fault)
    cases = []
    for number, faults in enumerate(by_command.values(), 1):
        keys = faults[0].report.launch.to_keys()
        keys |= {key: format_shape(keys[key]) for key in ("shape", "bcast") if key in keys}
        if "platform" in keys:
            keys["platform"] = os.path.relpath(keys["platform"], folder)
        for name, values in keys.get("data", {}).items():
            keys["data"][name] = os.path.relpath(values, folder) if values.lower().endswith(".npy") else values
        # A config never runs code.
        keys = {key: value for key, value in keys.items() if key not in ("golden", "launcher")}
        cases.append({"name": f"{number}: {listed(fault.finding.code for fault in faults)}", **keys})
    return {"operator": sweeps[0].operator, "cases": cases}
