"""The RunReport: what one launch of an operator's source did, for every output format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tilecalc.results.findings import FORMAT_VERSION, Finding, has_error
from tilecalc.results.golden_use import GoldenUse
from tilecalc.results.movement import Movement
from tilecalc.results.ub_use import ub_document, used_bytes
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import BuildOptions, Launch
from tilecalc.spec.numbers import json_number
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.tensors import Tensor
from tilecalc.timing.estimate import Estimate
from tilecalc.timing.tracks import Outline, Track

ValueCheck = Literal["golden", "elementwise", "tiling", "none"]


class Ending(str, Enum):
    """Whether the launch was judged to its end. With any other ending, `reason` says why not and what to do."""

    JUDGED = "judged"
    # The operator's own shape inference or tiling function refused the case.
    REFUSED = "refused"
    SLOW = "slow"
    # The kernel's path depends on values, and the case is too large to hold them.
    TOO_LARGE = "too-large"
    # A fault may come from what tilecalc made up: input values such as indices, or an output's shape.
    NEEDS_FLAGS = "needs-flags"
    NOT_MODELLED = "not-modelled"

    __str__ = str.__str__


_SKIP_REASONS = {
    Ending.REFUSED: "the host refused",
    Ending.SLOW: "too slow",
    Ending.TOO_LARGE: "too large to hold the values that it depends on",
    Ending.NEEDS_FLAGS: "needs flags",
    Ending.NOT_MODELLED: "not modelled",
}


class UbBuffer(NamedTuple):
    # InitBuffer's first argument, as the source spells it.
    name: str
    count: int  # type: ignore[assignment]
    bytes: int
    file: str | None = None
    line: int | None = None


class CoreShare(NamedTuple):
    """What one launched core moved."""

    copies_in: int
    copies_out: int
    bytes_in: int
    bytes_out: int


class InputUse(NamedTuple):
    """How the kernel read one input, in elements."""

    longest_load: int
    # The end of its furthest load.
    reach: int
    # How many distinct ones copies and scalar reads took. None if they were too scattered to follow, which needs
    # many millions.
    read: int | None


# Start and stop in elements, and a core.
CoreRuns = tuple[tuple[int, int, int], ...]


class OutputWrites(NamedTuple):
    """Who wrote one output."""

    # By the last writer, in order. None if it is written in too many pieces.
    last: CoreRuns | None
    # The other writes: outside the tensor, or written again by another core.
    hidden: CoreRuns = ()
    # Where two cores write in no order.
    overlaps: CoreRuns = ()
    # From each core's lowest write to its highest. Only where the first two could not list all.
    extents: CoreRuns = ()


@dataclass(frozen=True)
class RunReport:
    """The verdict on one launch. `to_dict()` is the JSON report."""

    operator: str
    # The operator's folder or file, as the user named it.
    path: Path
    launch: Launch
    chip: Chip
    ending: Ending = Ending.JUDGED
    reason: str = ""
    # Findings are real whatever the ending: a run that stopped early keeps those from before the stop.
    findings: tuple[Finding, ...] = ()
    options: BuildOptions = field(default_factory=BuildOptions)
    # With their names and dtypes. The members of a list share a name.
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    attrs: Mapping[str, Any] = field(default_factory=dict)
    # Sentences on what tilecalc filled in where the operator and the flags were silent.
    assumptions: tuple[str, ...] = ()
    # The outputs whose shapes neither the operator nor the flags gave.
    guessed_outputs: tuple[str, ...] = ()
    # From here on, None or empty where the host or the kernel did not get that far.
    block_dim: int | None = None
    tiling_key: int | None = None
    # Fields by name, where the struct is known.
    tiling: Mapping[str, Any] | None = None
    tiling_bytes: bytes = b""
    # The file of the kernel's entry, as a path that opens from the working directory.
    kernel_file: str | None = None
    # The tiling keys that the kernel's source names.
    declared_keys: tuple[int, ...] = ()
    # Those of the core that declares most.
    buffers: tuple[UbBuffer, ...] = ()
    shares: tuple[CoreShare, ...] = ()
    movement: Movement | None = None
    # One for each of `inputs`.
    input_uses: tuple[InputUse, ...] = ()
    # How many distinct elements of each of `outputs` were written.
    written_counts: tuple[int, ...] = ()
    written: Mapping[str, OutputWrites] = field(default_factory=dict, repr=False)
    # False where the case was too large for the kernel to be run with values.
    held_values: bool = False
    values: ValueCheck = "none"
    # The sentence on which check was made, or why none.
    values_text: str = ""
    golden: GoldenUse | None = None
    # How many results are NaN or infinite.
    not_finite: int = 0
    # Whether the reads rule out a missing, shifted or wrapped input offset, which needs no values.
    checks_offsets: bool = False
    # None unless the kernel was timed to its end.
    estimate: Estimate | None = None
    # The estimated pipeline, where it was asked for: the first calls of a few cores, and outlines, the busiest first.
    tracks: tuple[Track, ...] = field(default=(), repr=False)
    outlines: tuple[Outline, ...] = field(default=(), repr=False)
    # Whether probes, or the op that the user named, show that each output element has its own inputs.
    is_elementwise: bool = False
    # What the host and the kernel printed.
    printed: str = ""
    # numpy arrays: NAME for each input, NAME.out for each output, and NAME.golden for the golden's.
    tensors: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def failed(self) -> bool:
        """Whether a finding is an error."""
        return has_error(self.findings)

    @property
    def ok(self) -> bool:
        """Whether the launch was judged to its end, and no finding is an error."""
        return self.ending is Ending.JUDGED and not self.failed

    @property
    def status(self) -> Literal["judged", "skipped"]:
        """An error is a verdict, even if the run did not get to its end."""
        return "judged" if self.ending is Ending.JUDGED or self.failed else "skipped"

    @property
    def skip_reason(self) -> str | None:
        if self.status == "skipped" and self.ending is Ending.REFUSED and self.launch.launcher:
            return "the launcher refused"
        return _SKIP_REASONS[self.ending] if self.status == "skipped" else None

    @property
    def description(self) -> str:
        """Such as 'RmsNorm 100x1001, 1001 float16'. The outputs are told where they are unlike the first input."""
        unlike = [each for each in self._results if not self.inputs or each[1:3] != self.inputs[0][1:3]]
        sides = (_tensors_text(self.inputs), f"to {_tensors_text(self._results)}" if unlike else "")
        return " ".join(filter(None, (self.operator, *sides)))

    @property
    def _results(self) -> tuple[Tensor, ...]:
        inouts = {each.name for each in self.inputs if each.is_inout}
        return tuple(each for each in self.outputs if each.name not in inouts)

    @property
    def ub_used_bytes(self) -> int:
        return used_bytes(self.buffers)

    @property
    def command(self) -> str:
        """The shell command that gives this report again."""
        return self.launch.command(self.path, self.options)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "ok": self.ok,
            "ending": str(self.ending),
            "reason": self.reason or None,
            "operator": self.operator,
            "case": self._resolved_case(),
            "assumptions": list(self.assumptions),
            "block_dim": self.block_dim,
            "tiling_key": self.tiling_key,
            "tiling": _as_json(self.tiling),
            "ub": ub_document(self.chip.ub_bytes, self.buffers) if self.movement else None,
            "movement": self.movement and self.movement._asdict(),
            "values": self.values,
            "golden": self.golden and self.golden.to_dict(),
            "not_finite": self.not_finite,
            "estimate": self.estimate and self.estimate.to_dict(),
            "printed": self.printed,
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def _resolved_case(self) -> dict[str, Any]:
        """The launch with its defaults filled in, as keys that `tilecalc.run` takes."""
        filled = {"inputs": self.inputs, "results": self._results, **dict.fromkeys(("shape", "bcast", "dtype"))}
        chip = {"cores": self.chip.cores, "ub": self.chip.ub_bytes}
        soc = {} if self.launch.platform else {"soc": self.chip.name}
        keys = self.launch.model_copy(update={**filled, **soc, **chip}).to_keys()
        return keys | {"attrs": _as_json(self.attrs)}


def _as_json(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become the text that --attr takes."""
    if isinstance(value, Mapping):
        return {name: _as_json(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return json_number(value)


def _tensors_text(tensors: tuple[Tensor, ...]) -> str:
    is_uniform = len({tensor.dtype for tensor in tensors}) == 1
    shapes = [format_shape(each.shape) + ("" if is_uniform else f":{each.dtype}") for each in tensors]
    listed = ", ".join(shapes[:1] if len(set(shapes)) == 1 else shapes[:6] + ["..."] * (len(shapes) > 6))
    return f"{listed} {tensors[0].dtype}" if is_uniform else listed
