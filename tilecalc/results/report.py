"""The Report: everything known about one case, for every output format."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from tilecalc.model.kernel.buffers import UbLayout
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.movement import count_movement
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.timing import estimate_idle_launch, estimate_schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.results.findings import FORMAT_VERSION, Finding, has_error, in_report_order
from tilecalc.results.judgement import Status
from tilecalc.results.movement import Movement
from tilecalc.results.ub_use import ub_document
from tilecalc.rules.vector import VectorCall, vector_calls
from tilecalc.spec.case import Case
from tilecalc.spec.chips import CHIPS
from tilecalc.spec.numbers import json_number
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.tilings import Value
from tilecalc.timing.estimate import Estimate


@dataclass(frozen=True)
class Report:
    """The verdict on one case. `to_dict()` is the JSON report, and has the UB use, vector calls and movement too."""

    case: Case
    scheme: str
    # None for the user's own values.
    recipe: str | None
    # Both None where there are no values.
    block_dim: int | None
    tiling: dict[str, Value] | None
    # "passed", "failed" or "skipped".
    replay: str
    findings: tuple[Finding, ...]

    # The rest is for tilecalc's own renderers, and may change between releases.
    _: KW_ONLY
    status: Status = field(repr=False)
    work: Workload = field(repr=False, compare=False)
    layout: Layout = field(repr=False, compare=False)
    skip_reason: str | None = field(default=None, repr=False, compare=False)
    # What the kernel does. None where there are no values, or it returns at once, or it cannot run at all.
    schedule: Schedule | None = field(default=None, repr=False, compare=False)
    replay_skip_reason: str | None = field(default=None, repr=False, compare=False)
    # With "time", `case` has the cores, ub_blocks and buffer_num that were chosen.
    objective: str = field(default="cost", repr=False, compare=False)
    # For values that are not recipe best's: gives the estimate of those.
    plan_microseconds: Callable[[], float | None] | None = field(default=None, repr=False, compare=False)

    @property
    def ok(self) -> bool:
        """Whether the case was judged and no finding is an error."""
        return self.status == "judged" and not has_error(self.findings)

    @property
    def source(self) -> str:
        """Such as 'coef, recipe best'."""
        return f"{self.scheme}, {'your values' if self.recipe is None else 'recipe ' + self.recipe}"

    @property
    def description(self) -> str:
        return f"{self.work.description} on {self.work.chip.name}; {self.source}"

    @property
    def fullest_ub(self) -> UbLayout | None:
        layouts = [group.ub for group in self.schedule.groups] if self.schedule else []
        return max(layouts, key=lambda ub: ub.used_bytes, default=None)

    @property
    def ub_used_bytes(self) -> int:
        return ub.used_bytes if (ub := self.fullest_ub) else 0

    @property
    def vector_split(self) -> dict[int, list[VectorCall]]:
        """The calls for each distinct step length."""
        lengths = [nest.length for _, nest in self.schedule.nests] if self.schedule else []
        return {length: vector_calls(length, self.work.compute_dtype) for length in lengths if length}

    @cached_property
    def movement(self) -> Movement | None:
        """None where no kernel runs. It is counted only when it is read."""
        if self.schedule:
            return count_movement(self.schedule)
        return Movement(0, 0, 0, 0, 0, 0) if self.status == "judged" and not self.work.out.size else None

    @cached_property
    def estimate(self) -> Estimate | None:
        """None unless the values are correct and the chip has measurements. It is computed only when it is read."""
        if not self.ok or self.block_dim is None:
            return None
        if self.schedule is None:
            return estimate_idle_launch(self.work, self.block_dim)
        estimate = estimate_schedule(self.schedule)
        if estimate is None:
            return None
        planned = self.plan_microseconds() if self.plan_microseconds else estimate.microseconds
        return estimate._replace(plan_microseconds=planned)

    def to_dict(self) -> dict[str, Any]:
        ub, ran = self.fullest_ub, self.movement is not None
        vector = [
            {"length": length, "calls": [call._asdict() for call in calls]}
            for length, calls in self.vector_split.items()
        ]
        return {
            "format_version": FORMAT_VERSION,
            "ok": self.ok,
            "case": resolved_case(self),
            "scheme": self.scheme,
            "recipe": self.recipe,
            "block_dim": self.block_dim,
            "tiling": self.tiling and _json_values(self.tiling),
            "ub": ub_document(self.work.ub_bytes, ub.buffers if ub else ()) if ran else None,
            "vector": vector if ran else None,
            "movement": self.movement and self.movement._asdict(),
            "estimate": self.estimate and self.estimate.to_dict(),
            "replay": self.replay,
            "replay_skip_reason": self.replay_skip_reason,
            "findings": [finding.to_dict() for finding in self.findings],
        }


def changed(report: Report, **fields: Any) -> Report:
    """As dataclasses.replace, which would take a tenth of the time of a case."""
    result = object.__new__(Report)
    vars(result).update(vars(report), **fields)
    vars(result).pop("estimate", None)
    if "schedule" in fields:
        vars(result).pop("movement", None)
    return result


def with_findings(report: Report, *findings: Finding) -> Report:
    return changed(report, findings=in_report_order([*report.findings, *findings]))


def _json_values(values: dict[str, Value]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else json_number(value) for name, value in values.items()}


def resolved_case(report: Report) -> dict[str, Any]:
    """The case with its defaults filled in, as keys that are valid in a config."""
    case, work = report.case, report.work
    keys: dict[str, Any] = {}
    if case.shape is None:
        keys["inputs"] = [f"{format_shape(operand.shape)}:{operand.dtype}" for operand in work.inputs]
    else:
        keys["shape"] = list(case.shape)
        if case.bcast is not None:
            keys["bcast"] = list(case.bcast)
        keys["dtype"] = case.dtype.name
    keys |= {"out_dtype": work.out.dtype.name, "op": case.op}
    # A platform file for a known chip says no more than the name, the cores and the UB do.
    preset = CHIPS.get(work.chip.name)
    if case.platform and not (preset and preset.arch is work.chip.arch):
        keys["platform"] = str(case.platform.absolute())
    else:
        keys["soc"] = work.chip.name
    keys |= {"cores": work.cores, "ub": work.ub_bytes, "buffer_num": case.buffer_num, "in_place": case.in_place}
    keys |= {
        "scheme": report.scheme,
        "recipe": case.recipe,
        "min_core_bytes": case.min_core_bytes,
        "replay": case.replay,
    }
    optional = {
        "scratch": None if case.scratch is None else [e if isinstance(e, int) else str(e) for e in case.scratch],
        "reserve": case.reserve or None,
        "alias": case.alias,
        "ub_blocks": case.ub_blocks,
        "tile_multiple": case.tile_multiple,
        "struct": case.struct and case.struct.to_keys(),
        "struct_name": case.struct_name,
        "field_type": case.field_type and case.field_type.name,
    }
    if report.recipe is None and report.tiling is not None:
        optional |= {"tiling": _json_values(report.tiling), "block_dim": report.block_dim}
    return keys | {key: value for key, value in optional.items() if value is not None}
