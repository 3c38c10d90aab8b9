"""What the judge has learnt of one launch."""

from dataclasses import dataclass, field

from tilecalc.native.launch.arrays import Array
from tilecalc.native.launch.setups import Setup
from tilecalc.native.run.trial import Trial
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import GoldenUse
from tilecalc.results.run_report import Ending, ValueCheck


@dataclass
class JudgeState:
    """What is known so far. The judge fills it in, so that it survives whatever stops the launch."""

    ending: Ending = Ending.JUDGED
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)
    values: ValueCheck = "none"
    values_text: str = ""
    golden: GoldenUse | None = None
    # Flat, by the output's name.
    golden_values: dict[str, Array] = field(default_factory=dict)
    # Whether the reads rule out a missing, shifted or wrapped input offset, which needs no values.
    checks_offsets: bool = False
    # How many results are NaN or infinite.
    not_finite: int = 0
    setup: Setup | None = None
    trial: Trial | None = None
    is_elementwise: bool = False
    # The golden gave no finite value to compare.
    is_void: bool = False

    def stop(self, ending: Ending, reason: str) -> None:
        self.ending, self.reason = ending, reason
