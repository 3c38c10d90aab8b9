"""The RunReport: what one launch of an operator's source did, for every output format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tilecalc.results.findings import FORMAT_VERSION, Finding
from tilecalc.results.movement import Movement
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import BuildOptions, Launch
from tilecalc.spec.tensors import Tensor

ValueCheck = Literal["golden", "elementwise", "tiling", "none"]


class RunStatus(str, Enum):
    """Whether the launch was judged to its end. With any other status, `reason` says why not and what to do."""

    JUDGED = "judged"
    # The operator's own shape inference or tiling function turned the case down.
    REFUSED = "refused"
    SLOW = "slow"
    # The kernel's path depends on values, and the case is too large to hold them.
    TOO_LARGE = "too-large"
    # A fault may come from input values that tilecalc made up, such as indices.
    NEEDS_DATA = "needs-data"
    NOT_MODELLED = "not-modelled"

    __str__ = str.__str__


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


@dataclass(frozen=True)
class RunReport:
    """The verdict on one launch. `to_dict()` is the JSON report."""

    operator: str
    # The operator's folder or file, as the user named it.
    path: Path
    launch: Launch
    chip: Chip
    status: RunStatus = RunStatus.JUDGED
    reason: str = ""
    # Findings are real whatever the status: a run that stopped early keeps those from before the stop.
    findings: tuple[Finding, ...] = ()
    options: BuildOptions = field(default_factory=BuildOptions)
    # With their names and dtypes. The members of a list share a name.
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    attrs: Mapping[str, Any] = field(default_factory=dict)
    # Sentences on what tilecalc filled in where the operator and the flags were silent.
    assumptions: tuple[str, ...] = ()
    # From here on, None or empty where the host or the kernel did not get that far.
    block_dim: int | None = None
    tiling_key: int | None = None
    # Fields by name, where the struct is known.
    tiling: Mapping[str, Any] | None = None
    tiling_bytes: bytes = b""
    # The tiling keys that the kernel's source names.
    declared_keys: tuple[int, ...] = ()
    # Those of the core that declares most.
    buffers: tuple[UbBuffer, ...] = ()
    shares: tuple[CoreShare, ...] = ()
    movement: Movement | None = None
    values: ValueCheck = "none"
    # The sentence on which check was made, or why none.
    values_text: str = ""
    estimate: Mapping[str, Any] | None = None
    # What the host and the kernel printed.
    printed: str = ""
    # What the runner's observers recorded, by their names.
    sections: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def failed(self) -> bool:
        """Whether a finding is an error."""
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def ok(self) -> bool:
        """Whether the launch was judged to its end, and no finding is an error."""
        return self.status is RunStatus.JUDGED and not self.failed

    @property
    def ub_used_bytes(self) -> int:
        return sum(buffer.count * buffer.bytes for buffer in self.buffers)

    @property
    def command(self) -> str:
        """The shell command that gives this report again."""
        return self.launch.command(self.path, self.options)

    def to_dict(self) -> dict[str, Any]:
        buffers = [{"name": each.name, "count": each.count, "bytes": each.bytes} for each in self.buffers]
        ub = {"capacity": self.chip.ub_bytes, "used": self.ub_used_bytes, "buffers": buffers}
        return {
            "format_version": FORMAT_VERSION,
            "ok": self.ok,
            "status": str(self.status),
            "reason": self.reason or None,
            "operator": self.operator,
            "case": self._resolved_case(),
            "assumptions": list(self.assumptions),
            "block_dim": self.block_dim,
            "tiling_key": self.tiling_key,
            "tiling": None if self.tiling is None else dict(self.tiling),
            "ub": ub if self.movement else None,
            "movement": self.movement and self.movement._asdict(),
            "values": self.values,
            "estimate": None if self.estimate is None else dict(self.estimate),
            "printed": self.printed,
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def _resolved_case(self) -> dict[str, Any]:
        """The launch with its defaults filled in, as keys that `tilecalc.run` takes."""
        filled = {"inputs": self.inputs, "results": self.outputs, "shape": None, "bcast": None, "dtype": None}
        chip = {"cores": self.chip.cores, "ub": self.chip.ub_bytes}
        soc = {} if self.launch.platform else {"soc": self.chip.name}
        keys = self.launch.model_copy(update={**filled, **soc, **chip}).to_keys()
        return keys | {"attrs": {name: value for name, value in self.attrs.items() if value is not None}}
