"""A formula's case in, its report out."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any

from tilecalc import limits
from tilecalc.errors import InputError
from tilecalc.formula.language.parse import parse_formula
from tilecalc.formula.lowering.program import Program, lower
from tilecalc.formula.lowering.signature import Signature
from tilecalc.formula.planning.copies import Traffic
from tilecalc.formula.planning.plan import Plan, planned
from tilecalc.formula.planning.timing import estimate
from tilecalc.model.kernel.layout import Layout, SchemeField, lay_out
from tilecalc.progress import Progress, no_progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import FORMAT_VERSION, Finding, has_error
from tilecalc.results.judgement import Status
from tilecalc.results.movement import Movement
from tilecalc.results.ub_use import ub_document
from tilecalc.rules.target import target_of
from tilecalc.spec.chips import Chip
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.formula_case import FormulaCase
from tilecalc.spec.numbers import json_number
from tilecalc.spec.platform import chip_of
from tilecalc.spec.shapes import format_shape
from tilecalc.timing.estimate import Estimate

# About two seconds.
_AUTO_REPLAY_COPIES = 20_000
_STRUCT_NAME = "FormulaTilingData"


@dataclass(frozen=True)
class FormulaReport:
    """The plan of a formula. `to_dict()` is the JSON report, and has the UB use, movement and estimate too."""

    case: FormulaCase
    # The tiling: elementwise, rows, short or passes. These four are None where no tiling fits the UB.
    scheme: str | None
    tiling_key: int | None
    block_dim: int | None
    tiling: dict[str, int | float] | None
    # "passed", "failed" or "skipped".
    replay: str
    findings: tuple[Finding, ...]

    # The rest is for tilecalc's own renderers, and may change between releases.
    _: KW_ONLY
    plan: Plan = field(repr=False, compare=False)
    traffic: Traffic = field(repr=False, compare=False)
    replay_skip_reason: str | None = field(default=None, repr=False, compare=False)

    recipe = "best"

    @property
    def status(self) -> Status:
        return "judged" if self.plan.key else "skipped"

    @property
    def skip_reason(self) -> str | None:
        return None if self.plan.key else "no plan"

    @property
    def ok(self) -> bool:
        return not has_error(self.findings)

    @property
    def tensors_text(self) -> str:
        """Such as 'x=32x8 gamma=8 float16 to y'."""
        sides = []
        for is_input in (True, False):
            by_dtype: dict[str, list[str]] = {}
            for each in (one for one in self.plan.operands if one.tensor.is_input == is_input):
                by_dtype.setdefault(each.dtype.name, []).append(f"{each.tensor.port.name}={format_shape(each.shape)}")
            sides.append(", ".join(f"{' '.join(tensors)} {dtype}" for dtype, tensors in by_dtype.items()))
        return " to ".join(sides)

    @property
    def description(self) -> str:
        return f"formula of {self.tensors_text} on {self.plan.chip.name}"

    @property
    def layout(self) -> Layout:
        return struct_layout(self.plan.program, self.case.struct_name or _STRUCT_NAME)

    @property
    def ub_used_bytes(self) -> int:
        return self.plan.ub_bytes

    @cached_property
    def movement(self) -> Movement | None:
        return self.traffic.movement if self.plan.key else None

    @cached_property
    def estimate(self) -> Estimate | None:
        return estimate(self.plan, self.movement) if self.ok and self.movement else None

    @cached_property
    def vector_calls(self) -> dict[str, int]:
        """How often one whole step of each pass makes each call."""
        from tilecalc.formula.planning.calls import calls_of_first_steps

        return calls_of_first_steps(self.plan)

    def to_dict(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "format_version": FORMAT_VERSION,
            "ok": self.ok,
            "case": self._resolved_case(),
            "scheme": self.scheme,
            "recipe": self.recipe,
            "results": [
                f"{a.tensor.port.name}={format_shape(a.shape)}:{a.dtype}"
                for a in plan.operands
                if not a.tensor.is_input
            ],
            "block_dim": self.block_dim,
            "tiling_key": self.tiling_key,
            "tiling": self.tiling and {name: json_number(value) for name, value in self.tiling.items()},
            "workspace": plan.workspace_bytes,
            "ub": ub_document(plan.chip.ub_bytes, plan.buffers) if plan.key else None,
            "vector_calls": self.vector_calls if plan.key else None,
            "movement": self.movement and self.movement._asdict(),
            "estimate": self.estimate and self.estimate.to_dict(),
            "replay": self.replay,
            "replay_skip_reason": self.replay_skip_reason,
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def _resolved_case(self) -> dict[str, Any]:
        """With its defaults filled in, as keys that are valid in a config."""
        case, plan = self.case, self.plan
        keys = {
            "formula": case.formula,
            "inputs": [
                f"{a.tensor.port.name}={format_shape(a.shape)}:{a.dtype}" for a in plan.operands if a.tensor.is_input
            ],
            "results": [f"{each.tensor.port.name}:{each.dtype}" for each in plan.operands if not each.tensor.is_input],
            "attrs": {name: json_number(value) for name, value in case.attrs.items()},
            **({"platform": str(case.platform.absolute())} if case.platform else {"soc": plan.chip.name}),
            "cores": plan.chip.cores,
            "ub": plan.chip.ub_bytes,
            "replay": case.replay,
        }
        return keys | ({"struct_name": case.struct_name} if case.struct_name else {})


def struct_layout(program: Program, name: str) -> Layout:
    fields = [SchemeField(each, DTYPES["int64"], "") for each in program.fields]
    return lay_out(name, (*fields, *(SchemeField(each, DTYPES["float32"], "") for each in program.numbers)), None, None)


def signature_of(case: FormulaCase) -> Signature:
    return Signature(parse_formula(case.formula), case.inputs, case.attrs, case.results)


def chip_for(case: FormulaCase) -> Chip:
    chip, key = chip_of(case.soc, case.platform, case.cores, case.ub), "platform" if case.platform else "soc"
    target_of(chip, key, "A formula is planned")
    return chip


def admitted(case: FormulaCase) -> tuple[Program, Chip]:
    """Raises the InputError that planning would."""
    chip = chip_for(case)
    for each in case.inputs:
        if not all(isinstance(axis, int) for axis in each.axes):
            problem = f"{each} has a named dimension. A plan needs numbers; `tilecalc new` takes names."
            raise InputError(problem, key="inputs")
    program = lower(signature := signature_of(case), [case.dtype])
    for tensor, dtype in zip(program.tensors, program.rows[0].tensors, strict=True):
        size = prod(max(int(length.times), 1) for length in tensor.port.shape)
        if size * dtype.bytes > limits.MAX_TENSOR_BYTES:
            raise InputError(f"{tensor.port.name} is past the limit of 2^62 bytes.", key="inputs")
        if case.replay == "on" and size > limits.MAX_FORMULA_REPLAY_ELEMENTS:
            raise InputError(f"{size:,} elements are past the limit of 2^27 for a formula.", key="replay")
    if any(not signature.domain[axis].times for axis in signature.reduced):
        raise InputError("a reduced axis is empty.", key="inputs")
    return program, chip


def plan_formula(case: FormulaCase, progress: Progress | None = None) -> FormulaReport:
    program, chip = admitted(case)
    plan = planned(program, chip, {}, program.rows[0])
    traffic = Traffic(plan)
    if not plan.key:
        message = f"No tiling fits the UB of {plan.chip.ub_bytes:,} B."
        finding = Finding(Code.NO_PLAN, message, "Give a larger --ub, or make two operators of the formula.")
        return FormulaReport(case, None, None, None, None, "skipped", (finding,), plan=plan, traffic=traffic)
    findings = tuple(_broken_sums(plan, traffic))
    report = FormulaReport(
        case, plan.tiling.name, plan.key, plan.block_dim, plan.values, "skipped", findings, plan=plan, traffic=traffic
    )
    if reason := _reason_to_skip(case, plan, traffic):
        return replace(report, replay_skip_reason=reason)
    from tilecalc.formula.planning.replay import replay

    faults = tuple(replay(plan, traffic, progress or no_progress))
    return replace(report, replay="failed" if faults else "passed", findings=(*findings, *faults))


def _reason_to_skip(case: FormulaCase, plan: Plan, traffic: Traffic) -> str | None:
    if case.replay == "off":
        return "it is off"
    if not plan.has_work:
        return "no elements"
    if case.replay == "auto" and max(each.size for each in plan.operands) > limits.AUTO_REPLAY_ELEMENTS:
        return "over 2^22 elements; --replay on runs it"
    if case.replay == "auto" and traffic.copies.total() > _AUTO_REPLAY_COPIES:
        return f"over {_AUTO_REPLAY_COPIES:,} copies; --replay on runs it"
    return None


def _broken_sums(plan: Plan, traffic: Traffic) -> Iterator[Finding]:
    """What is checked at every size."""
    problems = [f"The buffers take {plan.ub_bytes:,} B"] * (plan.ub_bytes > plan.chip.ub_bytes)
    for each in plan.operands if plan.has_work else ():
        moved = traffic.bytes[each.tensor.name, each.tensor.is_input]
        if moved != each.size_bytes and not each.tensor.is_input:
            problems.append(f"The stores of {each.label} add up to {moved:,} B, not {each.size_bytes:,}")
    return (
        Finding(Code.INTERNAL_ERROR, f"{each}.", "This is a fault of tilecalc. Please report it.") for each in problems
    )
